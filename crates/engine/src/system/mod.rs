//! The built-in tables. Their rows are made when they are read, except for those that are empty here.

mod access;
mod audit;
mod column_access;
mod empty_tables;
mod information_schema;
mod lineage;
mod scan;

use std::sync::LazyLock;

use lakeward_catalog::{
    BuiltInDefinition, Column, Details, Kind, Metastore, PrincipalId, Realm, Securable, SecurableId, Stamp, Table,
};
use lakeward_query::{EqualityFilter, RowSink};
use lakeward_types::Result;

use crate::context::ReadContext;
use crate::result_table::result_columns;
use scan::SystemTableScan;

pub use access::{access, check_size, is_access_visible, objects_in_scope, remark_on_hidden_rows};
pub use audit::{http_status, request as audit_request};
pub use column_access::{COLUMN_ACCESS_COLUMNS, column_access_cells};
pub use empty_tables::add_empty_tables;

pub const INFORMATION_SCHEMA: &str = "information_schema";
/// The fixed ids of the emulated account and workspace.
pub const ACCOUNT_ID: &str = "00000000-0000-4000-a000-000000000000";
pub const WORKSPACE_ID: &str = "1";

struct BuiltInTable {
    schema: &'static str,
    name: &'static str,
    definition: BuiltInDefinition,
    rows: fn(&SystemTableScan) -> Result<()>,
    /// Whether the first release lacked it. See [`Metastore::create_with_reserved_id`].
    is_addition: bool,
    /// Whether only the catalog `system` has it.
    is_only_in_system: bool,
}

impl BuiltInTable {
    fn new(schema: &'static str, name: &'static str, columns: &str, rows: fn(&SystemTableScan) -> Result<()>) -> Self {
        let columns = columns.to_string();
        let definition = BuiltInDefinition::generated(move || {
            let columns = result_columns(&columns).into_iter();
            Table::with_columns(columns.map(|column| Column::new(column.name, column.data_type)))
        });
        Self { schema, name, definition, rows, is_addition: false, is_only_in_system: false }
    }
}

static TABLES: LazyLock<Vec<BuiltInTable>> = LazyLock::new(|| {
    information_schema::views()
        .into_iter()
        .chain(lineage::tables())
        .chain([audit::table(), access::table(), column_access::table()])
        .collect()
});

/// Adds a built-in schema with its tables.
pub fn add_schema(metastore: &mut Metastore, catalog: SecurableId, name: &str, realm: Realm, stamp: &Stamp) {
    let schema = metastore.create(catalog, Kind::Schema, name, stamp);
    metastore[schema].realm = realm;
    add_tables(metastore, schema, false, stamp);
}

/// Gives the tables of a built-in schema their definitions, and creates those that it lacks.
fn add_tables(metastore: &mut Metastore, schema: SecurableId, reserves_ids: bool, stamp: &Stamp) {
    let is_system = metastore[schema].parent().is_some_and(|catalog| metastore[catalog].realm == Realm::System);
    let name = metastore[schema].name().to_string();
    for table in TABLES.iter().filter(|table| table.schema == name && (is_system || !table.is_only_in_system)) {
        let create =
            if table.is_addition || reserves_ids { Metastore::create_with_reserved_id } else { Metastore::create };
        let existing = metastore.child(schema, Kind::Table, table.name);
        let id = existing.unwrap_or_else(|| create(metastore, schema, kind_in(&name), table.name, stamp));
        metastore[id].details = Details::BuiltIn(&table.definition);
    }
}

/// Gives a metastore that was loaded from a store the built-in tables of this release.
pub fn restore_tables(metastore: &mut Metastore, stamp: &Stamp) {
    let catalogs = metastore.children(SecurableId::METASTORE, Kind::Catalog);
    let schemas = catalogs.flat_map(|catalog| metastore.children(catalog, Kind::Schema));
    for schema in Vec::from_iter(schemas.filter(|schema| metastore[*schema].realm.is_built_in())) {
        add_tables(metastore, schema, true, stamp);
    }
    add_empty_tables(metastore, stamp);
}

/// The kind of the relations in a built-in schema.
fn kind_in(schema: &str) -> Kind {
    if schema == INFORMATION_SCHEMA { Kind::View } else { Kind::Table }
}

/// Hands the rows of a built-in table for one reader to a sink. The equality filters only save work, so the caller must still apply
/// them.
pub fn rows(
    context: ReadContext,
    reader: PrincipalId,
    id: SecurableId,
    equalities: &[EqualityFilter],
    sink: RowSink,
) -> Result<()> {
    let [_, schema, name] = context.metastore.reference_to(id).0;
    let catalog = context
        .metastore
        .enclosing(id, Kind::Catalog)
        .filter(|catalog| context.metastore[*catalog].realm != Realm::System);
    let scan = SystemTableScan { context, metastore: context.metastore, reader, catalog, equalities, sink };
    TABLES.iter().find(|table| table.schema == schema && table.name == name).map_or(Ok(()), |table| (table.rows)(&scan))
}

/// The type of a relation or volume.
pub fn table_type(metastore: &lakeward_catalog::Metastore, object: &Securable) -> &'static str {
    let is_shallow = object.is_shallow_clone();
    match (object.kind, object.is_external(), is_shallow) {
        (Kind::View, ..) if object.definition().is_some_and(|view| view.metrics.is_some()) => "METRIC_VIEW",
        (Kind::Table, ..)
            if matches!(metastore.remote_source(object.id()), Some(lakeward_catalog::RemoteSource::Connection(_))) =>
        {
            "FOREIGN"
        }
        (Kind::View, ..) => "VIEW",
        (Kind::MaterializedView, ..) => "MATERIALIZED_VIEW",
        (Kind::StreamingTable, ..) => "STREAMING_TABLE",
        (_, true, true) => "EXTERNAL_SHALLOW_CLONE",
        (_, true, false) => "EXTERNAL",
        (_, false, true) => "MANAGED_SHALLOW_CLONE",
        (_, false, false) => "MANAGED",
    }
}
