//! Views of containers, storage, credentials and connections.

use lakeward_catalog::{Kind, SecurableId};
use lakeward_types::{Result, Row, Value};

use super::{AUDIT, VOLUME, added, added_to_system, audit, basic_rows, if_inspectable, nulls, ownership, view};
use crate::result_table::{row, yes_no};
use crate::system::{BuiltInTable, SystemTableScan, table_type};

pub fn views() -> Vec<BuiltInTable> {
    let credential = format!("credential_type, credential, used_for_managed_storage, comment, {AUDIT}");
    vec![
        view(
            "metastores",
            format!(
                "metastore_id, metastore_name, metastore_owner, storage_root, storage_root_credential_id, \
                 storage_root_credential_name, delta_sharing_scope, delta_sharing_recipient_token_lifetime: BIGINT, \
                 delta_sharing_organization_name, privilege_model_version, cloud, region, global_metastore_id, {AUDIT}"
            ),
            metastores,
        ),
        view("catalogs", format!("catalog_name, catalog_owner, comment, {AUDIT}"), |scan| {
            basic_rows(scan, Kind::Catalog)
        }),
        added(view("information_schema_catalog_name", "catalog_name", |scan| {
            scan.emit([row![scan.catalog.map_or("system", |id| scan.metastore[id].name())]])
        })),
        view("schemata", format!("catalog_name, schema_name, schema_owner, comment, {AUDIT}"), |scan| {
            basic_rows(scan, Kind::Schema)
        }),
        view("volumes", format!("{VOLUME}, volume_type, volume_owner, comment, {AUDIT}, storage_location"), volumes),
        view(
            "external_locations",
            format!(
                "external_location_name, external_location_owner, url, storage_credential_id, storage_credential_name, read_only, comment, {AUDIT}"
            ),
            locations,
        ),
        view(
            "storage_credentials",
            format!("storage_credential_id, storage_credential_name, storage_credential_owner, {credential}"),
            |scan| credentials(scan, |kind| (kind == Kind::StorageCredential).then(Row::new)),
        ),
        added_to_system(view(
            "credentials",
            format!("credential_id, credential_name, credential_owner, credential_purpose, {credential}"),
            |scan| {
                credentials(scan, |kind| {
                    Some(row![if kind == Kind::ServiceCredential { "SERVICE" } else { "STORAGE" }])
                })
            },
        )),
        view(
            "connections",
            "connection_name, connection_type, connection_owner, comment, created: TIMESTAMP, created_by, \
             credential_type, last_altered: TIMESTAMP, last_altered_by, connection_options, url",
            connections,
        ),
    ]
}

fn metastores(scan: &SystemTableScan) -> Result<()> {
    let (id, metastore) = (SecurableId::METASTORE, scan.metastore);
    let first =
        row![id.uuid(), metastore[id].name(), metastore.principal_name(metastore[id].owner), metastore[id].url()];
    let settings = row!["INTERNAL_AND_EXTERNAL", Value::Null, Value::Null, "1.0"];
    scan.emit([[first, nulls(2), settings, nulls(3), audit(scan, id)].concat()])
}

fn volumes(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Volume, |id| {
        let object = &scan.metastore[id];
        let location = vec![if_inspectable(scan, id, object.url())];
        [[scan.name(id), row![table_type(scan.metastore, object)], ownership(scan, id), audit(scan, id), location]
            .concat()]
    })
}

/// The rows of storage and service credentials. `purpose` gives the cells that say which it is, or leaves it out.
fn credentials(scan: &SystemTableScan, purpose: fn(Kind) -> Option<Row>) -> Result<()> {
    scan.rows_per_object(Kind::StorageCredential, |id| {
        let object = &scan.metastore[id];
        let first = row![id.uuid(), object.name(), scan.metastore.principal_name(object.owner)];
        Some([first, purpose(object.kind)?, nulls(2), row!["NO", object.comment.clone()], audit(scan, id)].concat())
    })
}

fn connections(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Connection, |id| {
        let (object, audit) = (&scan.metastore[id], audit(scan, id));
        let (created, altered) = audit.split_at(2);
        let first = [row![object.name(), object.connection_type()], ownership(scan, id)].concat();
        let options = if_inspectable(scan, id, serde_json::json!(object.properties).to_string());
        [[&first, created, &[Value::Null], altered, &[options, Value::Null]].concat()]
    })
}

fn locations(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::ExternalLocation, |id| {
        let (metastore, object) = (scan.metastore, &scan.metastore[id]);
        let credential = row![
            object.credential().map(SecurableId::uuid),
            object.credential().map(|credential| metastore[credential].name())
        ];
        [[
            row![object.name(), metastore.principal_name(object.owner), object.url()],
            credential,
            row![yes_no(metastore.restrictions(id).is_read_only), object.comment.clone()],
            audit(scan, id),
        ]
        .concat()]
    })
}
