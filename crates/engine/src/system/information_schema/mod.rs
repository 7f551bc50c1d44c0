//! The views of `information_schema`.

mod constraints;
mod definitions;
mod governance;
mod objects;
mod sharing;

use lakeward_catalog::{Action, ColumnRef, Kind, SecurableId};
use lakeward_types::{Result, Row, Value};

use super::{BuiltInTable, INFORMATION_SCHEMA, SystemTableScan};
use crate::result_table::row;

const AUDIT: &str = "created: TIMESTAMP, created_by, last_altered: TIMESTAMP, last_altered_by";
const TABLE: &str = "table_catalog, table_schema, table_name";
const VOLUME: &str = "volume_catalog, volume_schema, volume_name";
const SPECIFIC: &str = "specific_catalog, specific_schema, specific_name";
const ROUTINE: &str = "routine_catalog, routine_schema, routine_name";

/// The definitions of all the views.
pub fn views() -> Vec<BuiltInTable> {
    [objects::views(), sharing::views(), definitions::views(), constraints::views(), governance::views()]
        .into_iter()
        .flatten()
        .collect()
}

fn view(name: &'static str, columns: impl AsRef<str>, rows: fn(&SystemTableScan) -> Result<()>) -> BuiltInTable {
    BuiltInTable::new(INFORMATION_SCHEMA, name, columns.as_ref(), rows)
}

/// Marks a view that the first release lacked.
fn added(view: BuiltInTable) -> BuiltInTable {
    BuiltInTable { is_addition: true, ..view }
}

/// Like [`added`], for a view about the metastore. Databricks has those in the catalog `system` alone.
fn added_to_system(view: BuiltInTable) -> BuiltInTable {
    BuiltInTable { is_only_in_system: true, ..added(view) }
}

fn nulls(count: usize) -> Row {
    vec![Value::Null; count]
}

/// The name, owner, comment and audit columns of each object of a kind.
fn basic_rows(scan: &SystemTableScan, kind: Kind) -> Result<()> {
    scan.rows_per_object(kind, |id| [[scan.name(id), ownership(scan, id), audit(scan, id)].concat()])
}

fn ownership(scan: &SystemTableScan, id: SecurableId) -> Row {
    row![scan.metastore.principal_name(scan.metastore[id].owner), scan.metastore[id].comment.clone()]
}

fn audit(scan: &SystemTableScan, id: SecurableId) -> Row {
    let (metastore, object) = (scan.metastore, &scan.metastore[id]);
    row![
        object.created.at,
        metastore.principal_name(object.created.by),
        object.altered().at,
        metastore.principal_name(object.altered().by)
    ]
}

/// The value, or null for a reader who may only browse the object.
fn if_inspectable(scan: &SystemTableScan, id: SecurableId, value: impl Into<Value>) -> Value {
    if scan.allows(Action::Inspect, id) { value.into() } else { Value::Null }
}

fn columns_of<'a>(scan: &SystemTableScan<'a>, id: SecurableId) -> impl Iterator<Item = ColumnRef<'a>> + use<'a> {
    scan.metastore[id].table().into_iter().flat_map(|table| &table.columns)
}
