//! The views of primary, unique and foreign keys.

use lakeward_catalog::{Action, Constraint, ConstraintRule, Kind, SecurableId};
use lakeward_types::{Result, Row};

use super::{TABLE, added, view};
use crate::result_table::{number, row};
use crate::system::{BuiltInTable, SystemTableScan};

const CONSTRAINT: &str = "constraint_catalog, constraint_schema, constraint_name";

pub fn views() -> Vec<BuiltInTable> {
    vec![
        view(
            "table_constraints",
            format!("{CONSTRAINT}, {TABLE}, constraint_type, is_deferrable, initially_deferred, enforced"),
            table_constraints,
        ),
        added(view(
            "key_column_usage",
            format!("{CONSTRAINT}, {TABLE}, column_name, ordinal_position: INT, position_in_unique_constraint: INT"),
            key_columns,
        )),
        added(view(
            "referential_constraints",
            format!(
                "{CONSTRAINT}, unique_constraint_catalog, unique_constraint_schema, unique_constraint_name, \
                 match_option, update_rule, delete_rule"
            ),
            references,
        )),
        added(view("constraint_table_usage", format!("{TABLE}, {CONSTRAINT}"), |scan| {
            usage_rows(scan, |_| vec![Row::new()])
        })),
        added(view("constraint_column_usage", format!("{TABLE}, column_name, {CONSTRAINT}"), |scan| {
            usage_rows(scan, |columns| columns.iter().map(|column| row![column]).collect())
        })),
        // Databricks reserves this view for future use, and lists no CHECK in it.
        added(view("check_constraints", format!("{CONSTRAINT}, check_clause, sql_path"), |_| Ok(()))),
    ]
}

fn keys_of<'a>(scan: &SystemTableScan<'a>, id: SecurableId) -> impl Iterator<Item = &'a Constraint> + use<'a> {
    let constraints = scan.metastore[id].table().into_iter().flat_map(|table| &table.constraints);
    constraints.filter(|constraint| !constraint.is_check())
}

/// Collects the rows about each key of each table that the reader may know of.
fn rows_per_key<R: IntoIterator<Item = Row>>(
    scan: &SystemTableScan,
    rows: impl Fn(SecurableId, &Constraint) -> R,
) -> Result<()> {
    let rows = &rows;
    scan.rows_per_object(Kind::Table, |id| keys_of(scan, id).flat_map(move |key| rows(id, key)))
}

/// The catalog, schema and name of a table's key.
fn key_name(scan: &SystemTableScan, table: SecurableId, key: &Constraint) -> Row {
    [scan.name(table)[..2].to_vec(), row![&key.name]].concat()
}

/// The table and columns that a foreign key refers to, if the reader may know of that table.
fn parent_of<'k>(scan: &SystemTableScan, key: &'k Constraint) -> Option<(SecurableId, &'k [String])> {
    let ConstraintRule::ForeignKey { table, referenced, .. } = &key.rule else { return None };
    (scan.metastore[*table].is_live() && scan.allows(Action::Know, *table)).then_some((*table, referenced))
}

fn is_foreign(key: &Constraint) -> bool {
    matches!(key.rule, ConstraintRule::ForeignKey { .. })
}

fn table_constraints(scan: &SystemTableScan) -> Result<()> {
    rows_per_key(scan, |id, key| {
        let kind = match key.rule {
            ConstraintRule::PrimaryKey(_) => "PRIMARY KEY",
            ConstraintRule::Unique(_) => "UNIQUE",
            _ => "FOREIGN KEY",
        };
        [[key_name(scan, id, key), scan.name(id), row![kind, "YES", "YES", "NO"]].concat()]
    })
}

fn key_columns(scan: &SystemTableScan) -> Result<()> {
    rows_per_key(scan, |id, key| {
        let rows = key.rule.columns().iter().zip(1..).map(|(column, position)| {
            // A foreign key lists its columns in the order of the key that it refers to.
            let positions = row![column, number(position), is_foreign(key).then(|| number(position))];
            [key_name(scan, id, key), scan.name(id), positions].concat()
        });
        rows.collect::<Vec<_>>()
    })
}

fn references(scan: &SystemTableScan) -> Result<()> {
    rows_per_key(scan, |id, key| {
        let (parent, columns) = parent_of(scan, key)?;
        let matching = keys_of(scan, parent).filter(|other| !is_foreign(other) && other.rule.columns() == columns);
        let unique = matching.min_by_key(|other| !matches!(other.rule, ConstraintRule::PrimaryKey(_)))?;
        Some([key_name(scan, id, key), key_name(scan, parent, unique), row!["FULL", "NO ACTION", "NO ACTION"]].concat())
    })
}

/// Rows about the table that each key uses, which for a foreign key is the one that it refers to. `cells` gives the
/// middle of each row, from the columns that are used.
fn usage_rows(scan: &SystemTableScan, cells: impl Fn(&[String]) -> Vec<Row>) -> Result<()> {
    // A filter on the used table says nothing of where the key is.
    let on_keys = scan.equalities.iter().filter(|equality| equality.column.starts_with("constraint_"));
    let scan = &SystemTableScan { equalities: &Vec::from_iter(on_keys.cloned()), ..*scan };
    rows_per_key(scan, |id, key| {
        let used = if is_foreign(key) { parent_of(scan, key) } else { Some((id, key.rule.columns())) };
        let Some((table, columns)) = used else { return Vec::new() };
        cells(columns).into_iter().map(|cells| [scan.name(table), cells, key_name(scan, id, key)].concat()).collect()
    })
}
