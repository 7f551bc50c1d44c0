//! `CLASSIFY`, which suggests `class.*` tags from the names of columns and a sample of the rows.

use lakeward_catalog::{Action, ColumnRef, Privilege, Realm, SecurableId};
use lakeward_syntax::ast::{Change, Ident, Object, ObjectType, Statement, TagChange};
use lakeward_types::{Class, DataType, Result, Rows, Value, quote_name};

use crate::classification::{Detection, detect};
use crate::context::ReadContext;
use crate::planning::{Planner, StatementPlan, answer};
use crate::result_table::{row, table};

const SAMPLE_ROWS: usize = 1000;
const MOST_TABLES: usize = 1000;

/// A tag that a column may deserve.
#[derive(Clone, Debug)]
pub struct Classification {
    pub table: Object,
    pub column: String,
    pub tag: &'static str,
    /// Whether most of the sampled values support it. The name alone, or a few values, do not make it certain.
    pub is_confident: bool,
    /// It counts values, and quotes none.
    pub evidence: String,
}

impl Classification {
    /// The statement that sets a suggested tag on a column.
    pub fn tag_statement(table: &Object, column: &str, tag: &str) -> Statement {
        let change = TagChange::Add { key: tag.to_string(), value: String::new() };
        let object = Object { kind: ObjectType::Table, name: table.name.clone() };
        Statement::Alter { object, change: Change::Tags { column: Some(Ident::new(column)), change } }
    }
}

impl Planner<'_> {
    /// Plans `CLASSIFY`. The sample is an ordinary query of the user's, so masks and filters apply to it.
    pub fn classify(&mut self, object: &Object) -> Result<StatementPlan<Vec<Classification>>> {
        let (root, context) = (self.resolve_object(object)?, self.context);
        self.require(Action::Describe, root);
        self.require_unity(root, "Tags")?;
        let is_scanned = |id: &SecurableId| {
            let found = &context.metastore[*id];
            found.realm == Realm::Unity && found.table().is_some() && context.allows(Action::See, *id)
        };
        let tables = Vec::from_iter(self.metastore.subtree(root).filter(is_scanned).take(MOST_TABLES + 1));
        if tables.len() > MOST_TABLES {
            let error = Class::LIMIT_EXCEEDED.error(format!("CLASSIFY scans at most {MOST_TABLES} tables at once."));
            return Err(error.with_hint("name one schema or table"));
        }
        let mut scans = Vec::new();
        for id in tables {
            let text = format!("SELECT * FROM {} LIMIT {SAMPLE_ROWS}", quote_name(self.metastore.name_parts(id)));
            let query = lakeward_syntax::parse_generated_query(&text, object.name.position)?;
            let may_read = context.allows(Action::Use(Privilege::Select), id);
            scans.push((id, may_read.then(|| self.query_step(query)).transpose()?));
        }
        answer(move |context| {
            let mut found = Vec::new();
            for (id, sample) in scans {
                let sample = sample.map_or(Err("you may not read it".to_string()), |read| {
                    read(context).map_err(|error| error.message)
                });
                context.statement.runner.check_cancel()?;
                found.extend(context.classify_table(id, sample));
            }
            Ok(found)
        })
    }
}

impl ReadContext<'_> {
    /// The suggestions for one table, from its sample or the reason why there is none.
    fn classify_table(self, id: SecurableId, sample: std::result::Result<Rows, String>) -> Vec<Classification> {
        let name = self.metastore.full_name(id);
        let sample = sample.unwrap_or_else(|why| {
            self.statement.remark(format!("only the column names of {name} were scanned: {why}"));
            Rows::default()
        });
        if !sample.columns.is_empty() && self.metastore.protections(self.user, id).is_ok_and(|found| !found.is_empty())
        {
            self.statement
                .remark(format!("{name} was scanned as you see it, so a mask or row filter may hide personal data"));
        }
        let columns = self.metastore[id].table().into_iter().flat_map(|table| &table.columns);
        let suggestions = columns.filter(|column| *column.data_type != DataType::Boolean).flat_map(|column| {
            let values = sampled_values(&sample, column);
            let detections = detect(column.name, &values, !column.data_type.is_numeric()).into_iter();
            detections.filter(move |found| !column.tags.contains_key(found.detector.tag)).map(move |found| {
                Classification {
                    table: self.object(id),
                    column: column.name.to_string(),
                    tag: found.detector.tag,
                    is_confident: found.is_confident,
                    evidence: evidence(&found, values.len()),
                }
            })
        });
        suggestions.collect()
    }
}

/// The values of a column in a sample, as text. Nulls, empty texts, times and fractions are left out.
fn sampled_values(sample: &Rows, column: ColumnRef) -> Vec<String> {
    let position = sample.columns.iter().position(|other| column.is_named(&other.name));
    let values = sample.rows.iter().filter_map(|row| row.get(position?)).filter(|value| {
        matches!(
            value,
            Value::String(_)
                | Value::Integer(_)
                | Value::Decimal { scale: 0, .. }
                | Value::Array(_)
                | Value::Map(_)
                | Value::Struct(_)
        )
    });
    values.map(ToString::to_string).filter(|text| !text.trim().is_empty()).collect()
}

fn evidence(found: &Detection, value_count: usize) -> String {
    let (noun, matches) = (found.detector.noun, found.matches);
    let checksum = if found.has_checksum { " with a valid checksum" } else { "" };
    match (matches, found.is_named) {
        (0, _) => format!("only the column's name suggests {noun}"),
        (_, true) => {
            format!("{matches} of {value_count} sampled values hold {noun}{checksum}, and the column's name agrees")
        }
        (_, false) => format!("{matches} of {value_count} sampled values hold {noun}{checksum}"),
    }
}

/// The result of `CLASSIFY`.
pub(super) fn rows(found: Vec<Classification>) -> Rows {
    let rows = found.into_iter().map(|one| {
        let (column, fix) = (
            format!("{}.{}", one.table.name.parts.join("."), one.column),
            Classification::tag_statement(&one.table, &one.column, one.tag).to_string(),
        );
        row![column, one.tag, if one.is_confident { "HIGH" } else { "LOW" }, one.evidence, fix]
    });
    table("column, tag, confidence, evidence, statement", rows)
}
