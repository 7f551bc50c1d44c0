//! Who sees each column, as rows: `SHOW ACCESS ON COLUMN` and `system.lakeward.column_access`.

use lakeward_catalog::{Action, Audience, Kind, Metastore};
use lakeward_types::{Result, Row};

use super::access::{is_access_visible, remark_on_hidden_rows, wanted_holders};
use super::{BuiltInTable, SystemTableScan};
use crate::exposure::{COLUMN_ACCESS, ColumnAccess, Exposure};
use crate::result_table::row;

/// The trailing columns that the statement and the table have in common.
pub const COLUMN_ACCESS_COLUMNS: &str = "shown, filtered: BOOLEAN, route_type, route, route_column, via";

/// The values of those trailing columns.
pub fn column_access_cells(metastore: &Metastore, entry: &ColumnAccess) -> Row {
    let route = entry.access.on;
    row![
        entry.shown.name(),
        entry.is_filtered,
        metastore[route].kind.keyword(),
        metastore.full_name(route),
        entry.shown_as.clone(),
        metastore.access_via(entry.access)
    ]
}

/// Whether a row may be shown to the audience. A view must not reveal the table behind it.
fn is_column_access_visible(metastore: &Metastore, audience: Audience, entry: &ColumnAccess) -> bool {
    audience.may(metastore, Action::See, entry.table) && is_access_visible(metastore, audience, entry.access)
}

/// The definition of `system.lakeward.column_access`.
pub fn table() -> BuiltInTable {
    let columns = format!(
        "principal, principal_type, catalog_name, schema_name, table_name, column_name, {COLUMN_ACCESS_COLUMNS}"
    );
    BuiltInTable { is_addition: true, ..BuiltInTable::new("lakeward", COLUMN_ACCESS, &columns, rows) }
}

fn rows(scan: &SystemTableScan) -> Result<()> {
    let (metastore, exposure, holders) = (scan.metastore, Exposure::new(scan.context), wanted_holders(scan));
    let (names, shown) =
        (scan.filter_values(|column| column == "column_name"), scan.filter_values(|column| column == "shown"));
    let audience = scan.audience();
    remark_on_hidden_rows(scan.context, audience);
    let types = scan.filter_values(|column| column == "principal_type");
    let entries = scan.all_matching_objects(Kind::Table).into_iter().flat_map(|id| {
        let object = &metastore[id];
        let is_stored = !object.realm.is_built_in() && (object.kind != Kind::View || object.definition().is_none());
        let columns = object.table().filter(|_| is_stored).into_iter().flat_map(|table| &table.columns);
        let columns =
            Vec::from_iter(columns.filter(|column| names.as_ref().is_none_or(|names| names.contains(column.name))));
        if columns.is_empty() { Vec::new() } else { exposure.column_access(id, &columns, holders.as_deref()) }
    });
    let wanted = entries.filter(|entry| {
        shown.as_ref().is_none_or(|shown| shown.contains(entry.shown.name()))
            && types.as_ref().is_none_or(|types| types.contains(metastore.holder_type(entry.access.holder)))
            && is_column_access_visible(metastore, audience, entry)
    });
    scan.emit(wanted.map(|entry| {
        let reader = row![metastore.holder_name(entry.access.holder), metastore.holder_type(entry.access.holder)];
        [reader, scan.name(entry.table), row![entry.column.name], column_access_cells(metastore, &entry)].concat()
    }))
}
