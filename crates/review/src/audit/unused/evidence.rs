//! The recorded uses of a metastore, and which privileges they can speak for.

use std::collections::{BTreeSet, HashSet};

use chrono::NaiveDate;
use lakeward_catalog::Privilege::{self, *};
use lakeward_catalog::{Kind, Metastore, PrincipalId, PrivilegeSet, SecurableId};
use lakeward_engine::Snapshot;
use lakeward_engine::typed::RecordedUse;

use super::events::{uses_of_audit_event, uses_of_lineage};
use crate::audit::script::Permission;

/// Both the audit log and lineage record these.
const ALWAYS_RECORDED: PrivilegeSet =
    PrivilegeSet::of(&[All, UseCatalog, UseSchema, Select, Modify, Insert, Update, Delete]);

/// An export may leave these out, so a family is judged only if someone's use of it is in the log.
const FAMILIES: [&[Privilege]; 5] = [
    &[ReadVolume, WriteVolume],
    &[Execute],
    &[CreateSchema, CreateTable, CreateMaterializedView, CreateVolume, CreateFunction, CreateModel],
    &[Manage],
    &[ApplyTag],
];

/// What the logs say about a period.
pub struct Evidence {
    pub period: (NaiveDate, NaiveDate),
    /// Whether it comes from `lakeward import`, and not from this metastore's own logs.
    pub is_imported: bool,
    pub uses: BTreeSet<Permission>,
    /// Uses of objects that are gone, such as a job's scratch tables. Each is put on the container that is still here.
    pub uses_of_vanished: BTreeSet<Permission>,
    /// How many uses name a principal or an object that is not here.
    pub unknown_count: usize,
    /// The privileges whose use the logs would show.
    pub judged: PrivilegeSet,
}

impl Evidence {
    /// The evidence from a day on. There is none if no use of this metastore was recorded since.
    pub fn since(snapshot: &Snapshot, first_day: Option<NaiveDate>) -> Option<Self> {
        let metastore = snapshot.metastore();
        let is_imported = snapshot.imported_uses().next().is_some();
        let all: Box<dyn Iterator<Item = RecordedUse>> =
            if is_imported { Box::new(snapshot.imported_uses()) } else { Box::new(own_uses(snapshot)) };
        let (mut period, mut uses, mut unknown, mut seen) =
            (None, BTreeSet::new(), HashSet::new(), PrivilegeSet::default());
        let mut uses_of_vanished = BTreeSet::new();
        for one in all {
            let (first, last) = period.unwrap_or((one.first_day, one.last_day));
            period = Some((first.min(one.first_day), last.max(one.last_day)));
            seen = seen.and(&[one.privilege]);
            if first_day.is_some_and(|day| one.last_day < day) {
                continue;
            }
            let used = |on: Option<SecurableId>| {
                Some(Permission {
                    on: on?,
                    principal: metastore.directory.find(&one.principal)?,
                    privilege: one.privilege,
                })
            };
            match used(find(metastore, one.kind, &one.name)) {
                Some(known) => drop(uses.insert(known)),
                None => {
                    uses_of_vanished.extend(used(nearest_container(metastore, &one.name)));
                    unknown.insert((one.principal, one.privilege, one.name));
                }
            }
        }
        let (first, last) = period.filter(|_| !uses.is_empty() || !uses_of_vanished.is_empty())?;
        let recorded = FAMILIES.into_iter().filter(|family| family.iter().any(|privilege| seen.contains(*privilege)));
        Some(Self {
            period: (first.max(first_day.unwrap_or(first)), last),
            is_imported,
            uses,
            uses_of_vanished,
            unknown_count: unknown.len(),
            judged: recorded.fold(ALWAYS_RECORDED, PrivilegeSet::and),
        })
    }
}

/// The uses in the metastore's own audit log and lineage, apart from those of the admin who set it up.
fn own_uses(snapshot: &Snapshot) -> impl Iterator<Item = RecordedUse> {
    let audited = snapshot.audit_events().map(|(user, at, action, parameters)| {
        let parameter = |name: &str| parameters.iter().find(|(own, _)| *own == name).map(|(_, value)| value.as_str());
        (user, at, uses_of_audit_event(&action, parameter))
    });
    let traced = snapshot.lineage_events().filter_map(|(stamp, [source, target])| {
        Some((stamp.by?, stamp.at, uses_of_lineage(source.as_deref(), target.as_deref())))
    });
    audited.chain(traced).filter(|(user, ..)| *user != PrincipalId::ADMIN).flat_map(|(user, at, uses)| {
        let principal = &snapshot.metastore().directory[user].name;
        uses.into_iter().map(move |(privilege, kind, name)| RecordedUse {
            principal: principal.clone(),
            privilege,
            kind,
            name,
            first_day: at.date(),
            last_day: at.date(),
        })
    })
}

/// The object that has a full name. No part of a name in Unity Catalog can hold a period.
fn find(metastore: &Metastore, kind: Kind, name: &str) -> Option<SecurableId> {
    let mut levels = Vec::from_iter(std::iter::successors(Some(kind), |kind| kind.container()));
    let found = name.split('.').try_fold(SecurableId::METASTORE, |parent, part| {
        metastore.child(parent, levels.pop()?, part.trim_matches('`'))
    });
    found.filter(|_| levels.is_empty())
}

/// The schema that a full name lies in, or else its catalog.
fn nearest_container(metastore: &Metastore, name: &str) -> Option<SecurableId> {
    let (container, _) = name.rsplit_once('.')?;
    find(metastore, Kind::Schema, container).or_else(|| find(metastore, Kind::Catalog, name.split('.').next()?))
}
