//! Which privileges an event of Databricks' logs shows to have been used. Where an event could stand for more than one,
//! it is taken to be the one that allows more, so that a doubt keeps a grant.

use lakeward_catalog::Kind;
use lakeward_catalog::Privilege::{self, *};

/// A privilege, with the kind and the full name of the object on which it was used.
pub type LoggedUse = (Privilege, Kind, String);

/// The parameters that may hold an object's full name.
const NAME_PARAMETERS: [&str; 7] =
    ["table_full_name", "volume_full_name", "securable_full_name", "full_name_arg", "full_name", "name_arg", "name"];

/// What a successful event of `system.access.audit` used, given its action and a lookup of its request's parameters.
pub fn uses_of_audit_event<'e>(action: &str, parameter: impl Fn(&str) -> Option<&'e str>) -> Vec<LoggedUse> {
    let on_named = |privileges: &[Privilege], kind: Option<Kind>| {
        let target = kind.zip(NAME_PARAMETERS.into_iter().find_map(&parameter));
        Vec::from_iter(privileges.iter().filter_map(|one| target.map(|(kind, name)| (*one, kind, name.to_lowercase()))))
    };
    let in_container = |privileges: &[Privilege]| {
        let (kind, name) = match (parameter("catalog_name"), parameter("schema_name")) {
            (Some(catalog), Some(schema)) => (Kind::Schema, format!("{catalog}.{schema}")),
            (Some(catalog), None) => (Kind::Catalog, catalog.to_string()),
            _ => return Vec::new(),
        };
        Vec::from_iter(privileges.iter().map(|one| (*one, kind, name.to_lowercase())))
    };
    let writes = parameter("operation").is_some_and(|operation| operation.to_uppercase().contains("WRITE"));
    let securable = || parameter("securable_type").and_then(kind_named);
    let (table, volume) = (Some(Kind::Table), Some(Kind::Volume));
    match action.to_lowercase().as_str() {
        "generatetemporarytablecredential" => on_named(if writes { &[Modify] } else { &[Select] }, table),
        "generatetemporaryvolumecredential" => on_named(if writes { &[WriteVolume] } else { &[ReadVolume] }, volume),
        // The log does not tell reading a table from describing it.
        "gettable" => on_named(&[Select], table),
        "getvolume" => on_named(&[ReadVolume], volume),
        "getfunction" | "getregisteredmodel" => on_named(&[Execute], Some(Kind::Function)),
        "getschema" => on_named(&[UseSchema], Some(Kind::Schema)),
        "getcatalog" => on_named(&[UseCatalog], Some(Kind::Catalog)),
        "listschemas" => in_container(&[UseCatalog]),
        "listtables" | "listvolumes" | "listfunctions" => in_container(&[UseSchema]),
        "createschema" => in_container(&[CreateSchema]),
        "createtable" if parameter("table_type") == Some("MATERIALIZED_VIEW") => {
            in_container(&[CreateMaterializedView])
        }
        "createtable" | "createstagingtable" => in_container(&[CreateTable]),
        "createvolume" => in_container(&[CreateVolume]),
        "createfunction" => in_container(&[CreateFunction]),
        "createregisteredmodel" => in_container(&[CreateModel, CreateFunction]),
        "updatetables" => on_named(&[Modify, Manage], table),
        "updatepermissions" | "createpolicy" | "updatepolicy" | "deletepolicy" => on_named(&[Manage], securable()),
        "updatetagsecurableassignments" | "updatetagsubentityassignments" => on_named(&[ApplyTag], securable()),
        "filesget" | "fileshead" => {
            parameter("path").and_then(|path| on_volume(ReadVolume, path)).into_iter().collect()
        }
        "filesput" | "filesdelete" => {
            parameter("path").and_then(|path| on_volume(WriteVolume, path)).into_iter().collect()
        }
        other => {
            on_named(&[Manage], other.strip_prefix("update").or(other.strip_prefix("delete")).and_then(kind_named))
        }
    }
}

/// What a row of `system.access.table_lineage` or `column_lineage` used. Each end is a table's full name, or a path.
pub fn uses_of_lineage(source: Option<&str>, target: Option<&str>) -> Vec<LoggedUse> {
    let used = |end: Option<&str>, of_table, of_volume| match end? {
        path if path.contains('/') => on_volume(of_volume, path),
        name => Some((of_table, Kind::Table, name.to_lowercase())),
    };
    used(source, Select, ReadVolume).into_iter().chain(used(target, Modify, WriteVolume)).collect()
}

/// The use of the volume that a path is in, if it is in one.
fn on_volume(privilege: Privilege, path: &str) -> Option<LoggedUse> {
    let inside = path.trim_start_matches("dbfs:").strip_prefix("/Volumes/")?;
    Some((privilege, Kind::Volume, Vec::from_iter(inside.split('/').take(3)).join(".").to_lowercase()))
}

/// The kind that the log means by a word, if it is a catalog or lies in one.
fn kind_named(word: &str) -> Option<Kind> {
    let kinds = [Kind::Catalog, Kind::Schema, Kind::Table, Kind::Volume, Kind::Function];
    let word = if word.eq_ignore_ascii_case("registeredmodel") { "function" } else { word };
    kinds.into_iter().find(|kind| kind.keyword().eq_ignore_ascii_case(word))
}
