//! The views of shares, recipients and providers.

use lakeward_catalog::{Action, Details, Kind, RemoteSource, SecurableId, SharedObject};
use lakeward_types::{Result, Row};

use super::{AUDIT, added_to_system, audit, basic_rows, if_inspectable, nulls, view};
use crate::result_table::{row, yes_no};
use crate::system::{BuiltInTable, SystemTableScan};

pub fn views() -> Vec<BuiltInTable> {
    vec![
        view("shares", format!("share_name, share_owner, comment, {AUDIT}"), |scan| basic_rows(scan, Kind::Share)),
        view(
            "recipients",
            format!(
                "recipient_name, recipient_id, recipient_owner, authentication_type, comment, cloud, region, \
                 data_recipient_global_metastore_id, {AUDIT}"
            ),
            recipients,
        ),
        view("share_recipient_privileges", "grantor, recipient_name, share_name, privilege_type", share_grants),
        view(
            "table_share_usage",
            "catalog_name, schema_name, table_name, share_name, partition_spec, cdf_enabled, start_version: BIGINT, \
             shared_as_schema, shared_as_table, comment",
            shared_tables,
        ),
        added_to_system(view(
            "schema_share_usage",
            "catalog_name, schema_name, share_name, shared_as_schema, comment",
            |scan| usage_rows(scan, |kind| kind == Kind::Schema, |shared| row![&shared.alias]),
        )),
        added_to_system(view(
            "providers",
            format!(
                "provider_name, provider_owner, authentication_type, share_credentials_version, endpoint, comment, \
                 cloud, region, data_provider_global_metastore_id, {AUDIT}"
            ),
            providers,
        )),
        added_to_system(view(
            "catalog_provider_share_usage",
            "catalog_name, provider_name, share_name",
            shared_catalogs,
        )),
    ]
}

fn recipients(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Recipient, |id| {
        let object = &scan.metastore[id];
        let sharing_id =
            if let Details::Recipient { sharing_id } = &object.details { sharing_id.as_deref() } else { None };
        // A sharing identifier has the form cloud:region:uuid.
        let (cloud, region) = match sharing_id.map(|text| text.split(':').collect::<Vec<_>>()).as_deref() {
            Some(&[cloud, region, _]) => (Some(cloud), Some(region)),
            _ => (None, None),
        };
        let owner = scan.metastore.principal_name(object.owner);
        let first = row![object.name(), id.uuid(), owner, object.authentication_type(), object.comment.clone()];
        let place = [cloud, region, sharing_id].map(|cell| if_inspectable(scan, id, cell));
        [[first, place.into(), audit(scan, id)].concat()]
    })
}

fn providers(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Provider, |id| {
        let object = &scan.metastore[id];
        let first = row![object.name(), scan.metastore.principal_name(object.owner), object.authentication_type()];
        [[first, nulls(2), row![object.comment.clone()], nulls(3), audit(scan, id)].concat()]
    })
}

fn shared_catalogs(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Catalog, |id| match scan.metastore.remote_source(id)? {
        RemoteSource::Share { provider, share } => {
            Some(row![scan.metastore[id].name(), scan.metastore[*provider].name(), share])
        }
        RemoteSource::Connection(_) => None,
    })
}

/// A grant is shown to whoever may know of either its share or its recipient.
fn share_grants(scan: &SystemTableScan) -> Result<()> {
    let metastore = scan.metastore;
    let rows = metastore.children(SecurableId::METASTORE, Kind::Share).flat_map(|id| {
        let granted = metastore[id].share().into_iter().flat_map(|share| &share.recipients);
        let shown = granted.filter(move |(to, _)| {
            metastore[*to].is_live() && (scan.allows(Action::Know, id) || scan.allows(Action::Know, *to))
        });
        shown.map(move |(to, stamp)| {
            row![metastore.principal_name(stamp.by), metastore[*to].name(), metastore[id].name(), "SELECT"]
        })
    });
    scan.emit(rows)
}

fn shared_tables(scan: &SystemTableScan) -> Result<()> {
    usage_rows(scan, Kind::is_relation, |shared| {
        let (schema, table) = shared.alias.split_once('.').unwrap_or(("", &shared.alias));
        row![shared.partitions.clone(), yes_no(shared.history), shared.history.then_some(0), schema, table]
    })
}

/// A row for each shared object of some kinds: its name, the share's name, its `cells` and its comment.
fn usage_rows(scan: &SystemTableScan, is_wanted: fn(Kind) -> bool, cells: fn(&SharedObject) -> Row) -> Result<()> {
    let metastore = scan.metastore;
    scan.rows_per_object(Kind::Share, |id| {
        let objects = metastore[id].share().into_iter().flat_map(|share| &share.objects);
        let listed = objects.filter(move |shared| {
            metastore[shared.id].is_live()
                && is_wanted(metastore[shared.id].kind)
                && scan.catalog.is_none_or(|only| metastore.enclosing(shared.id, Kind::Catalog) == Some(only))
        });
        listed.map(move |shared| {
            [scan.name(shared.id), row![metastore[id].name()], cells(shared), row![shared.comment.clone()]].concat()
        })
    })
}
