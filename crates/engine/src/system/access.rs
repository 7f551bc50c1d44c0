//! Effective access as rows, for `SHOW ACCESS` and `system.lakeward.access`.

use lakeward_catalog::{Access, Action, Audience, Holder, Kind, Metastore, Realm, SecurableId};
use lakeward_types::{Class, Result};

use super::{BuiltInTable, SystemTableScan};
use crate::context::ReadContext;
use crate::result_table::row;

const MOST_ROWS: usize = 2_000_000;

/// Fails if a listing has grown past the row limit.
pub fn check_size(rows: usize) -> Result<()> {
    if rows <= MOST_ROWS {
        return Ok(());
    }
    let error = Class::LIMIT_EXCEEDED.error(format!("The listing exceeds the limit of {MOST_ROWS} rows."));
    Err(error.with_hint("name a principal, catalog, schema or object"))
}

/// An object and its contents, or with `None`, every object. Objects that are open to everyone are left out unless they
/// are asked for.
pub fn objects_in_scope(metastore: &Metastore, on: Option<SecurableId>) -> impl Iterator<Item = SecurableId> {
    let is_open = |id: SecurableId| matches!(metastore[id].realm, Realm::Open | Realm::Samples);
    let roots = on.map_or(Metastore::ROOTS.to_vec(), |id| vec![id]);
    roots.into_iter().flat_map(move |root| metastore.subtree(root).filter(move |id| is_open(root) || !is_open(*id)))
}

/// The access to these objects of these holders, or of everyone. It is in order of object, holder and privilege.
pub fn access(
    metastore: &Metastore,
    holders: Option<&[Holder]>,
    objects: impl Iterator<Item = SecurableId>,
) -> Result<Vec<Access>> {
    let mut found = Vec::new();
    for on in objects {
        let start = found.len();
        for holder in holders.unwrap_or_default() {
            match *holder {
                Holder::Principal(who) if metastore.is_known_at(who, on) => found.extend(metastore.access_of(who, on)),
                Holder::Principal(_) => {}
                Holder::Recipient(_) => {
                    found.extend(metastore.access_of_recipients(on).filter(|access| access.holder == *holder))
                }
            }
        }
        if holders.is_none() {
            found.extend(metastore.access_to(on));
        }
        found.extend(inherited_access(metastore, holders, on));
        found[start..].sort_by_key(|access| (metastore.holder_name(access.holder), access.privilege));
        check_size(found.len())?;
    }
    Ok(found)
}

/// Access to the privileges that a catalog or schema passes down. It is listed when the contents' own rows cannot show
/// it, because the container is empty, or is assumed and may hold unknown objects.
fn inherited_access(metastore: &Metastore, holders: Option<&[Holder]>, on: SecurableId) -> Vec<Access> {
    let object = &metastore[on];
    let is_empty = || metastore.all_children(on).all(|id| metastore[id].realm.is_built_in());
    if !object.kind.is_container() || object.realm.is_built_in() || !(object.assumed || is_empty()) {
        return Vec::new();
    }
    let all = object.passed_down().iter().flat_map(|privilege| metastore.holders(privilege, on));
    all.filter(|access| holders.is_none_or(|named| named.contains(&access.holder))).collect()
}

/// Whether a row of an access table may be shown: it is the reader's own, or they may list the object's grants.
pub fn is_access_visible(metastore: &Metastore, audience: Audience, access: Access) -> bool {
    let principal = if let Holder::Principal(id) = access.holder { Some(id) } else { None };
    audience.may_know_access(metastore, principal, access.on)
}

/// Tells a restricted user that an answer about access may be incomplete. It does so whether or not a row was hidden,
/// which would itself reveal something.
pub fn remark_on_hidden_rows(context: ReadContext, audience: Audience) {
    if audience != Audience::Unrestricted && !std::mem::replace(&mut context.statement.effects().has_hidden_rows, true)
    {
        let text = "this leaves out objects that you may not see, and others' access where you may not list the grants";
        context.statement.remark(text.to_string());
    }
}

/// The definition of `system.lakeward.access`.
pub fn table() -> BuiltInTable {
    BuiltInTable::new("lakeward", "access", "principal, principal_type, privilege, object_type, object, via", rows)
}

/// The objects of any kind that have this full name.
fn named(metastore: &Metastore, name: &str) -> Vec<SecurableId> {
    let children = |parent: SecurableId, part: &str| -> Vec<_> {
        metastore.children_starting_with(parent, part).filter(|id| metastore[*id].name() == part).collect()
    };
    let nested = name.split('.').fold(vec![SecurableId::METASTORE], |parents, part| {
        parents.iter().flat_map(|parent| children(*parent, part)).collect()
    });
    let roots = Metastore::ROOTS.into_iter().filter(|root| metastore[*root].name() == name);
    let all = nested.into_iter().chain(roots).chain(children(SecurableId::ALL_GOVERNED_TAGS, name));
    all.filter(|id| !matches!(metastore[*id].realm, Realm::Open | Realm::Samples)).collect()
}

/// The principals and recipients that the query filters on, if it has such a filter.
pub fn wanted_holders(scan: &SystemTableScan) -> Option<Vec<Holder>> {
    let metastore = scan.metastore;
    scan.filter_values(|column| column == "principal").map(|names| {
        let principals = names
            .iter()
            .filter_map(|name| metastore.directory.find(name).filter(|id| metastore.directory[*id].name == *name));
        let recipients = names.iter().filter_map(|name| metastore.child(SecurableId::METASTORE, Kind::Recipient, name));
        principals.map(Holder::Principal).chain(recipients.map(Holder::Recipient)).collect()
    })
}

fn rows(scan: &SystemTableScan) -> Result<()> {
    let (metastore, holders) = (scan.metastore, wanted_holders(scan));
    let mut objects: Vec<_> = match scan.filter_values(|column| column == "object") {
        Some(names) => names.into_iter().flat_map(|name| named(metastore, name)).collect(),
        None => objects_in_scope(metastore, None).collect(),
    };
    let (types, privileges) =
        (scan.filter_values(|column| column == "object_type"), scan.filter_values(|column| column == "privilege"));
    objects.retain(|id| types.as_ref().is_none_or(|types| types.contains(metastore[*id].kind.keyword())));
    let mut found = access(metastore, holders.as_deref(), objects.into_iter())?;
    found.retain(|access| privileges.as_ref().is_none_or(|privileges| privileges.contains(access.privilege.name())));
    let audience = scan.audience();
    let is_listable = |name| {
        let all = named(metastore, name);
        !all.is_empty() && all.iter().all(|id| scan.allows(Action::ShowGrants, *id))
    };
    let is_complete = holders.as_deref() == Some(&[Holder::Principal(scan.reader)])
        || scan.filter_values(|column| column == "object").is_some_and(|names| names.into_iter().all(is_listable));
    if !is_complete {
        remark_on_hidden_rows(scan.context, audience);
    }
    found.retain(|access| is_access_visible(metastore, audience, *access));
    let rows = found.into_iter().map(|access| {
        let (name, kind) = (metastore.holder_name(access.holder), metastore.holder_type(access.holder));
        row![
            name,
            kind,
            access.privilege.name(),
            metastore[access.on].kind.keyword(),
            metastore.full_name(access.on),
            metastore.access_via(access)
        ]
    });
    scan.emit(rows)
}
