//! The risks in grants, owners and shares that a review opens with.

use std::collections::BTreeMap;

use lakeward_catalog::{Grant, Kind, Metastore, PrincipalId, PrincipalKind, Privilege, SecurableId};
use lakeward_engine::exposure::Exposure;

use crate::audit::section::{Section, Tally, governed_objects, member_count, name_with_size, shown_name};
use crate::risks::{BROAD_PRIVILEGES, self_grantable};
use crate::sensitive::SensitiveTags;
use crate::wording::counted;

/// The grants that pass a test, by object and principal.
fn grants_where(
    metastore: &Metastore,
    is_wanted: impl Fn(SecurableId, &Grant) -> bool,
) -> Vec<(SecurableId, PrincipalId, Vec<&Grant>)> {
    let mut found = Vec::new();
    for on in governed_objects(metastore) {
        for grants in metastore[on].grants().chunk_by(|one, other| one.principal == other.principal) {
            let wanted = Vec::from_iter(grants.iter().filter(|grant| is_wanted(on, grant)));
            found.extend((!wanted.is_empty()).then(|| (on, grants[0].principal, wanted)));
        }
    }
    found
}

fn privilege_names(grants: &[&Grant]) -> String {
    Vec::from_iter(grants.iter().map(|grant| grant.privilege.name())).join(", ")
}

pub fn broad_grants(metastore: &Metastore) -> Section {
    let mut found = grants_where(metastore, |on, grant| {
        let is_wide = grant.principal.is_everyone() || matches!(metastore[on].kind, Kind::Catalog | Kind::AnyFile);
        is_wide && BROAD_PRIVILEGES.contains(grant.privilege)
    });
    found.sort_by_key(|(_, to, _)| !to.is_everyone());
    let rows = found.into_iter().map(|(on, to, grants)| {
        let place = grants[0].stamp.origin.as_ref().map(ToString::to_string).unwrap_or_default();
        vec![name_with_size(metastore, to), privilege_names(&grants), metastore.sql_object(on), place]
    });
    let explanation =
        "These grants give data or control to everyone, or on a whole catalog with all that is ever put in it.";
    Section::new("Broad grants", explanation, &["who", "privileges", "object", "granted at"]).with(rows)
}

pub fn self_granting(metastore: &Metastore) -> Section {
    let managers = grants_where(metastore, |_, grant| grant.privilege == Privilege::Manage);
    let managers = managers.into_iter().map(|(on, who, _)| (on, who, "has MANAGE on"));
    // The owner of a container stands for the same owner of what is in it.
    let owners = governed_objects(metastore).filter_map(|on| {
        let (object, owner) = (&metastore[on], metastore[on].owner?);
        let is_covered = metastore.self_and_ancestors(on).skip(1).any(|level| metastore[level].owner == Some(owner));
        let holds_others = object.kind.is_container() || object.kind == Kind::Metastore;
        (holds_others && !is_covered).then_some((
            on,
            owner,
            if on == SecurableId::METASTORE { "is the admin of the" } else { "owns" },
        ))
    });
    let rows = owners.chain(managers).filter_map(|(on, who, relation)| {
        let mut closed = Tally::default();
        self_grantable(metastore, who, on).for_each(|(_, id)| closed.add(|| metastore.full_name(id)));
        let because = || format!("{relation} {}", metastore.sql_object(on));
        (closed.count > 0).then(|| vec![name_with_size(metastore, who), because(), closed.text()])
    });
    let explanation = "They cannot read these objects now, but need nobody's approval to change that. An account admin \
                       can also make anyone the metastore admin.";
    Section::new("Who can grant themselves access", explanation, &["who", "because", "could then read"]).with(rows)
}

pub fn owners(metastore: &Metastore) -> Section {
    let mut owned = BTreeMap::<PrincipalId, Tally>::new();
    for id in governed_objects(metastore) {
        metastore[id].owner.inspect(|owner| owned.entry(*owner).or_default().add(|| metastore.sql_object(id)));
    }
    let mut rows = Vec::from_iter(owned.into_iter().filter_map(|(id, objects)| {
        let owner = &metastore.directory[id];
        let problem = match owner.kind {
            _ if owner.is_dropped() => "has been removed",
            _ if owner.is_deactivated => "is deactivated",
            _ if id.is_everyone() => "is everyone",
            PrincipalKind::User => "is one person",
            kind if kind.is_group() && !owner.assumed && member_count(metastore, id) == 0 => "has no members",
            _ => return None,
        };
        Some(vec![shown_name(metastore, id), problem.to_string(), counted(objects.count, "object"), objects.text()])
    }));
    rows.sort_by(|one, other| (&one[1], &one[0]).cmp(&(&other[1], &other[0])));
    let explanation = "An owner should be a group that has members. What one person owns is stranded when they leave.";
    Section::new("Personal and missing owners", explanation, &["owner", "problem", "owns", "objects"]).with(rows)
}

pub fn shared_outside(exposure: &Exposure, sensitive: &SensitiveTags) -> Section {
    let (metastore, mut rows) = (exposure.metastore(), Vec::new());
    for share in metastore.children(SecurableId::METASTORE, Kind::Share) {
        let mut read = BTreeMap::<_, [Tally; 2]>::new();
        let held = metastore[share].share().into_iter().flat_map(|share| &share.objects);
        for id in held.filter(|shared| metastore[shared.id].is_live()).flat_map(|shared| metastore.subtree(shared.id)) {
            let is_sensitive = sensitive.apply_to(exposure, id, None);
            for (recipient, ..) in metastore.recipients_reading(id).into_iter().filter(|(_, own, _)| *own == share) {
                let tallies =
                    &mut read.entry(metastore[recipient].name()).or_default()[..1 + usize::from(is_sensitive)];
                tallies.iter_mut().for_each(|tally| tally.add(|| metastore.full_name(id)));
            }
        }
        rows.extend(read.into_iter().map(|(recipient, [all, sensitive])| {
            vec![format!("recipient {recipient}"), metastore.sql_object(share), all.text(), sensitive.text()]
        }));
    }
    let is_external =
        |_, grant: &Grant| matches!(grant.privilege, Privilege::ExternalUseSchema | Privilege::ExternalUseLocation);
    rows.extend(grants_where(metastore, is_external).into_iter().map(|(on, to, grants)| {
        vec![name_with_size(metastore, to), privilege_names(&grants), metastore.sql_object(on), String::new()]
    }));
    let explanation =
        "Recipients read through Delta Sharing, and the EXTERNAL USE privileges let other engines read the files.";
    Section::new("Data shared outside", explanation, &["who", "through", "objects", "sensitive"]).with(rows)
}
