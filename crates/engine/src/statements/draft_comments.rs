//! `DRAFT COMMENTS`, which proposes comments and saves none. A model sees names, types and comments, and never a row.

use std::collections::BTreeMap;

use super::lineage::LineageStep;
use lakeward_catalog::{Action, ColumnRef, SecurableId};
use lakeward_syntax::ast::{Direction, Object};
use lakeward_types::{Class, Error, Result, Rows};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::class;
use crate::context::ReadContext;
use crate::language_model::LanguageModel;
use crate::planning::{Planner, StatementPlan, answer};
use crate::result_table::{row, table};
use crate::rows::LineageNode;

const MOST_COLUMNS: usize = 200;
/// Small models lose track of more, and Databricks' model serving takes at most 64 keys in a schema.
const COLUMNS_PER_QUESTION: usize = 25;
/// How many names of a container's contents the model is told.
const MOST_CONTENTS: usize = 50;
const LONGEST_DRAFT: usize = 300;

const INSTRUCTIONS: &str = "You document a data catalog. Describe the given object, and each of its columns, in one \
    short, plain sentence each. Do not invent facts. Answer with one JSON object and nothing else, like this one \
    for a table of parcels: {\"comment\": \"The parcels that were shipped.\", \"columns\": \
    {\"sent_on\": \"The day on which the parcel was sent.\", \"kg\": \"The weight of the parcel in kilograms.\"}}";

/// A comment that is proposed for an object or one of its columns.
#[derive(Clone, Debug)]
pub struct CommentDraft {
    pub column: Option<String>,
    pub current: Option<String>,
    pub text: String,
    pub source: DraftSource,
}

/// Where a draft comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DraftSource {
    /// The name of the model that wrote it.
    Model(String),
    /// The full name of the upstream column whose comment it is.
    Copied(String),
}

impl std::fmt::Display for DraftSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Model(name) => write!(f, "drafted by {name}"),
            Self::Copied(column) => write!(f, "copied from {column}"),
        }
    }
}

#[derive(Deserialize)]
struct Answer {
    comment: String,
    #[serde(default)]
    columns: BTreeMap<String, String>,
}

impl Planner<'_> {
    /// Plans `DRAFT COMMENTS`, which takes the right to comment.
    pub fn draft_comments(&mut self, object: &Object) -> Result<StatementPlan<Vec<CommentDraft>>> {
        let parameters = [("securable_full_name", &*object.name.parts.join("."))];
        self.events.push(crate::state::AuditEvent::other("lakeward", "draftComments", &parameters));
        let id = self.resolve_object(object)?;
        self.require(Action::Edit, id);
        answer(move |context| match &context.statement.model {
            Some(model) => context.drafts_by(&**model, id),
            None => {
                let how = "start Lakeward with --model-url URL --model NAME to have a model draft comments";
                context
                    .statement
                    .remark(format!("no model is set, so only upstream columns' comments are offered; {how}"));
                Ok(context.copied_drafts(id))
            }
        })
    }
}

impl<'a> ReadContext<'a> {
    fn columns_of(self, id: SecurableId) -> Vec<ColumnRef<'a>> {
        self.metastore[id].table().into_iter().flat_map(|table| &table.columns).collect()
    }

    /// For each column without a comment, that of the nearest upstream column that the user may see. What is computed
    /// from several columns is described by none of their comments.
    fn copied_drafts(self, id: SecurableId) -> Vec<CommentDraft> {
        let (metastore, edges) = (self.metastore, self.direct_lineage_edges(true));
        let bare = self.columns_of(id).into_iter().filter(|column| column.comment.is_none_or(str::is_empty));
        let drafts = bare.filter_map(|column| {
            let start = LineageNode::Object(id, Some(column.name.to_string()));
            let steps = self.walk_lineage(&edges, &start, Direction::Upstream);
            let has_one_source =
                |step: &&LineageStep| steps.iter().filter(|other| other.depth == step.depth).count() == 1;
            steps.iter().take_while(has_one_source).find_map(|step| {
                let LineageNode::Object(table, Some(name)) = step.far else { return None };
                let text =
                    metastore[*table].table()?.column(name)?.comment.filter(|text| !text.is_empty())?.to_string();
                let source = DraftSource::Copied(self.visible_name(step.far)?);
                Some(CommentDraft { column: Some(column.name.to_string()), current: None, text, source })
            })
        });
        drafts.collect()
    }

    fn drafts_by(self, model: &dyn LanguageModel, id: SecurableId) -> Result<Vec<CommentDraft>> {
        let columns = self.columns_of(id);
        if columns.len() > MOST_COLUMNS {
            return Err(Class::LIMIT_EXCEEDED
                .error(format!("Comments are drafted for tables of up to {MOST_COLUMNS} columns.")));
        }
        let draft = |column: Option<&str>, current: Option<&str>, text: &str| {
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let (column, current, source) =
                (column.map(String::from), current.map(String::from), DraftSource::Model(model.name().into()));
            Some(CommentDraft { column, current, text, source })
                .filter(|draft| (1..=2 * LONGEST_DRAFT).contains(&draft.text.chars().count()))
        };
        let mut drafts = Vec::new();
        for (number, some) in
            columns.chunks(COLUMNS_PER_QUESTION).chain(columns.is_empty().then_some(&[][..])).enumerate()
        {
            self.statement.runner.check_cancel()?;
            let Answer { comment, columns: texts } = ask(model, &self.question(id, some), &schema(some))?;
            drafts.extend(draft(None, self.metastore[id].comment.as_deref(), &comment).filter(|_| number == 0));
            drafts.extend(some.iter().filter_map(|column| {
                let (_, text) = texts.iter().find(|(name, _)| column.is_named(name))?;
                // Small models often repeat what they were told.
                let is_echo = column.is_named(text) || text.eq_ignore_ascii_case(&column.data_type.to_string());
                draft(Some(column.name), column.comment, text).filter(|_| !is_echo)
            }));
        }
        match columns.len() + 1 - drafts.len() {
            _ if drafts.is_empty() => return Err(model_failed("Every draft of the model was empty or far too long.")),
            0 => {}
            missing => self
                .statement
                .remark(format!("the model gave no usable draft for {missing} of the {} comments", columns.len() + 1)),
        }
        Ok(drafts)
    }

    /// All that the model is told about an object.
    fn question(self, id: SecurableId, columns: &[ColumnRef]) -> String {
        let (metastore, object) = (self.metastore, &self.metastore[id]);
        let existing = |comment: Option<&str>| {
            comment.map(|text| format!(": {}", text.chars().take(1000).collect::<String>())).unwrap_or_default()
        };
        let mut lines = vec![format!(
            "The {} {}{}",
            object.kind.noun(),
            metastore.full_name(id),
            existing(object.comment.as_deref())
        )];
        lines.extend(
            columns
                .iter()
                .map(|column| format!("- column {} ({}){}", column.name, column.data_type, existing(column.comment))),
        );
        let contents = metastore
            .all_children(id)
            .filter(|id| !metastore[*id].realm.is_built_in() && self.allows(Action::See, *id));
        lines.extend(
            contents
                .take(MOST_CONTENTS)
                .map(|id| format!("- holds the {} {}", metastore[id].kind.noun(), metastore[id].name())),
        );
        lines.join("\n")
    }
}

/// The JSON schema of an answer about these columns.
fn schema(columns: &[ColumnRef]) -> Value {
    let sentence = json!({ "type": "string", "maxLength": LONGEST_DRAFT });
    let object = |properties: serde_json::Map<String, Value>| {
        let required = Vec::from_iter(properties.keys().cloned());
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    };
    let of_columns = object(columns.iter().map(|column| (column.name.to_string(), sentence.clone())).collect());
    object([("comment".to_string(), sentence), ("columns".to_string(), of_columns)].into_iter().collect())
}

/// Asks a model, and reads the first JSON object of the right shape in its answer. Many models put text around it.
fn ask(model: &dyn LanguageModel, question: &str, schema: &Value) -> Result<Answer> {
    let text = model.answer(INSTRUCTIONS, question, schema).map_err(model_failed)?;
    let read = |(start, _)| serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok();
    text.match_indices('{').take(100).find_map(read).ok_or_else(|| {
        let start: String = text.trim().chars().take(120).collect();
        model_failed(format!("The model did not answer with the JSON that it was asked for. It began: {start:?}"))
            .with_hint("try again, or use a model that supports structured output")
    })
}

fn model_failed(message: impl Into<String>) -> Error {
    class::MODEL_FAILED.error(message)
}

/// The result of `DRAFT COMMENTS`.
pub(super) fn rows(drafts: Vec<CommentDraft>) -> Rows {
    let row = |CommentDraft { column, current, text, source }| row![column, current, text, source.to_string()];
    table("column, current_comment, draft, source", drafts.into_iter().map(row))
}
