//! Views of grants, tags, masks, row filters and policies.

use lakeward_catalog::{Action, Argument, Attachment, Effect, Kind, Policy, SecurableId, Table, Tags, seeded_uuid};
use lakeward_types::{Result, Row, Value};

use super::{ROUTINE, SPECIFIC, TABLE, VOLUME, added_to_system, columns_of, view};
use crate::result_table::row;
use crate::system::{BuiltInTable, SystemTableScan};
use crate::text::joined;

pub fn views() -> Vec<BuiltInTable> {
    let granted = |name: &str| format!("grantor, grantee, {name}, privilege_type, is_grantable, inherited_from");
    let tagged = |name: &str| format!("catalog_name{name}, tag_name, tag_value");
    vec![
        view("column_masks", format!("{TABLE}, column_name, mask_name, using_columns"), |scan| {
            definition_rows(scan, |table| {
                table
                    .columns
                    .iter()
                    .filter_map(|column| Some([row![column.name], call(column.mask?)].concat()))
                    .collect()
            })
        }),
        view("row_filters", format!("{TABLE}, filter_name, target_columns"), |scan| {
            definition_rows(scan, |table| table.row_filter.as_deref().map(call).into_iter().collect())
        }),
        view(
            "abac_policy_definitions",
            "policy_id, policy_name, policy_type, catalog_name, schema_name, securable_name, on_securable_type, to_principals: ARRAY<STRING>, except_principals: ARRAY<STRING>, for_securable_type, privileges: ARRAY<STRING>, when_condition, match_columns: ARRAY<STRING>, created_by",
            policies,
        ),
        view("metastore_privileges", granted("metastore_id"), |scan| privileges(scan, Kind::Metastore)),
        view("catalog_privileges", granted("catalog_name"), |scan| privileges(scan, Kind::Catalog)),
        view("schema_privileges", granted("catalog_name, schema_name"), |scan| privileges(scan, Kind::Schema)),
        view("table_privileges", granted(TABLE), |scan| privileges(scan, Kind::Table)),
        view("volume_privileges", granted(VOLUME), |scan| privileges(scan, Kind::Volume)),
        view("routine_privileges", granted(&format!("{SPECIFIC}, {ROUTINE}")), |scan| privileges(scan, Kind::Function)),
        view("external_location_privileges", granted("external_location_name"), |scan| {
            privileges(scan, Kind::ExternalLocation)
        }),
        view("storage_credential_privileges", granted("storage_credential_name"), |scan| {
            privileges_where(scan, Kind::StorageCredential, |kind| kind == Kind::StorageCredential)
        }),
        added_to_system(view("credential_privileges", granted("credential_name"), |scan| {
            privileges(scan, Kind::StorageCredential)
        })),
        view("connection_privileges", granted("connection_name"), |scan| privileges(scan, Kind::Connection)),
        view("catalog_tags", tagged(""), |scan| tags(scan, Kind::Catalog)),
        view("schema_tags", tagged(", schema_name"), |scan| tags(scan, Kind::Schema)),
        view("table_tags", tagged(", schema_name, table_name"), |scan| tags(scan, Kind::Table)),
        view("volume_tags", tagged(", schema_name, volume_name"), |scan| tags(scan, Kind::Volume)),
        view("column_tags", tagged(", schema_name, table_name, column_name"), |scan| {
            scan.rows_per_object(Kind::Table, |id| {
                columns_of(scan, id)
                    .flat_map(|column| tag_rows(|| [scan.name(id), row![column.name]].concat(), column.tags))
                    .collect::<Vec<_>>()
            })
        }),
    ]
}

fn call(attachment: &Attachment) -> Row {
    row![attachment.function.to_string(), joined(attachment.arguments.iter().map(Argument::text), ", ")]
}

/// Rows about the definition of each table that the reader may inspect. Each row starts with the table's name.
fn definition_rows(scan: &SystemTableScan, rows: impl Fn(&Table) -> Vec<Row>) -> Result<()> {
    scan.rows_per_object(Kind::Table, |id| {
        let rows = scan.metastore[id].table().map(|table| rows(table)).unwrap_or_default();
        rows.into_iter()
            .filter(move |_| scan.allows(Action::Inspect, id))
            .map(move |rest| [scan.name(id), rest].concat())
    })
}

fn policies(scan: &SystemTableScan) -> Result<()> {
    let metastore = scan.metastore;
    let scopes = metastore
        .subtree(scan.catalog.unwrap_or(SecurableId::METASTORE))
        .filter(|id| !metastore[*id].policies.is_empty());
    let scopes = scopes.filter(|id| scan.allows(Action::Use(lakeward_catalog::Privilege::ReadMetadata), *id));
    let rows = scopes.flat_map(|id| {
        metastore[id].policies.iter().map(move |policy| {
            let names = |ids: &[lakeward_catalog::PrincipalId]| {
                Value::Array(ids.iter().map(|id| Value::from(&metastore.directory[*id].name)).collect())
            };
            let mut place = if id == SecurableId::METASTORE { Vec::new() } else { scan.name(id) };
            place.resize(3, Value::Null);
            let matches = Value::Array(policy.matches.iter().map(|(test, _)| test.to_string().into()).collect());
            let (when, creator) =
                (policy.when.as_ref().map(ToString::to_string), metastore.principal_name(policy.created.by));
            let rest = row![
                metastore[id].kind.object_type(),
                names(&policy.to),
                names(&policy.except),
                policy.applies_to.keyword(),
                policy_privileges(policy),
                when,
                policy.effect.attachment().map(|_| matches),
                creator
            ];
            [row![policy_id(id, policy), &policy.name, policy.effect.keyword()], place, rest].concat()
        })
    });
    scan.emit(rows)
}

/// An id that follows from the policy's place and name, since a policy is no securable and has none of its own.
fn policy_id(on: SecurableId, policy: &Policy) -> String {
    let add = |seed: u64, byte: u8| seed.wrapping_mul(0x0100_0000_01b3) ^ u64::from(byte);
    seeded_uuid(on.uuid().bytes().chain(policy.name.bytes()).fold(0, add))
}

/// The privileges that a policy grants or denies.
fn policy_privileges(policy: &Policy) -> Value {
    match policy.effect {
        Effect::Grant(privileges) => Value::Array(privileges.iter().map(|one| one.underscored().into()).collect()),
        Effect::DenyAccessControl => Value::Array(row!["MANAGE_ACCESS_CONTROL"]),
        Effect::RowFilter(_) | Effect::ColumnMask { .. } => Value::Null,
    }
}

/// The rows of a `*_privileges` view. A reader who may not list all the grants on an object sees only their own.
fn privileges(scan: &SystemTableScan, kind: Kind) -> Result<()> {
    privileges_where(scan, kind, |_| true)
}

/// Like [`privileges`], for only some of the kinds that share names with `kind`.
fn privileges_where(scan: &SystemTableScan, kind: Kind, is_listed: fn(Kind) -> bool) -> Result<()> {
    let metastore = scan.metastore;
    scan.rows_per_object(kind, |id| {
        let name = match kind {
            Kind::Metastore => row![id.uuid()],
            Kind::Function => [scan.name(id), scan.name(id)].concat(),
            _ => scan.name(id),
        };
        let lists_all = scan.allows(Action::ListGrants, id);
        let shown = metastore
            .grants_reaching(id)
            .filter(move |(_, grant)| lists_all || metastore.directory.is_in(scan.reader, grant.principal));
        shown.filter(move |_| is_listed(metastore[id].kind)).map(move |(level, grant)| {
            let from = if level == id { "NONE" } else { metastore[level].kind.keyword() };
            let people = row![metastore.principal_name(grant.stamp.by), &metastore.directory[grant.principal].name];
            [people, name.clone(), row![grant.privilege.underscored(), "NO", from]].concat()
        })
    })
}

fn tag_rows(name: impl Fn() -> Row, tags: &Tags) -> Vec<Row> {
    tags.iter().map(|(key, tag)| [name(), row![key, &tag.value]].concat()).collect()
}

fn tags(scan: &SystemTableScan, kind: Kind) -> Result<()> {
    scan.rows_per_object(kind, |id| tag_rows(|| scan.name(id), &scan.metastore[id].tags))
}
