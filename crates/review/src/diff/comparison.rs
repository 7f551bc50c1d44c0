//! Walks both metastores, and collects the changes that the other modules find.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use lakeward_catalog::{Action, Audience, Kind, Metastore, Realm, SecurableId};
use lakeward_engine::{Session, Snapshot};
use lakeward_types::Result;

use super::assumed::AssumptionAnalysis;
use super::both::{Both, Side};
use super::causes::Causes;
use super::change::{AccessKind, Change, ChangeSet, Direction, Explanation, Target};
use super::edits::Edits;
use super::impact::{Impact, ImpactAnalysis};
use super::pairing::ObjectPair;
use super::people::People;
use super::scripts::{self, ScriptLog};
use super::sides::Sides;
use crate::sensitive::SensitiveTags;

/// The two states that a diff compares.
pub struct SnapshotPair<'s>(Both<Snapshot<'s>>);

impl<'s> SnapshotPair<'s> {
    /// Takes a snapshot of each session. If only one of them assumed that something exists, the other is first made to
    /// assume it too, so that it is not reported as new or gone.
    pub fn sessions(before: &'s mut Session, after: &'s mut Session) -> Result<Self> {
        before.assume_like(after)?;
        after.assume_like(before)?;
        Ok(Self(Both { before: before.snapshot(), after: after.snapshot() }))
    }
}

/// The difference in effective access between two metastores.
pub struct Diff<'a> {
    pub(super) sides: Sides<'a>,
    pub(super) changes: Vec<Change>,
    pub(super) sensitive: &'a SensitiveTags,
    /// The number of new objects whose creators' privileges are left out of the changes.
    pub(super) created: usize,
}

impl<'a> Diff<'a> {
    /// Compares the two metastores. The sensitive tags decide only what [`Self::folded`] lists first.
    pub fn of(SnapshotPair(snapshots): &'a SnapshotPair<'a>, sensitive: &'a SensitiveTags) -> Self {
        let sides = Sides::new(snapshots.as_ref());
        let edits = Edits::new(&sides);
        let mut comparison = Comparison::new(&sides, &edits);
        Metastore::ROOTS.into_iter().for_each(|root| comparison.walk(Both::same(Some(root))));
        let (mut found, created) = (ChangeSet::default(), comparison.created);
        sides.compare_files(&edits, &mut found);
        sides.compare_bindings(&mut found);
        if let Some(assumed) = &comparison.assumed {
            assumed.compare_memberships(&mut found);
            assumed.report_removals(&mut found);
        }
        let changes = merge_duplicates(comparison.changes.into_iter().chain(found.into_changes()).collect());
        Self { sides, changes, sensitive, created }
    }

    /// Adds what only the scripts can say: what was not run, and which gains their comments allow.
    pub fn with_scripts(mut self, before: &ScriptLog, after: &ScriptLog) -> Self {
        let logs = Both { before, after };
        self.changes.extend(scripts::unanalysed(logs, self.sides.snapshots));
        self.changes.extend(super::undone::undone(logs, self.sides.snapshots.after));
        let allowed = scripts::allowances(logs);
        if !allowed.is_empty() {
            let causes = Causes::new(&self.sides);
            self.changes = std::mem::take(&mut self.changes)
                .into_iter()
                .flat_map(|change| causes.accept(change, &allowed))
                .collect();
        }
        self
    }

    /// Keeps only the changes that the audience may know of: those to objects whose grants it may list, together with
    /// the grants of what they read.
    pub fn for_audience(mut self, audience: Audience) -> Self {
        let metastore = self.sides.metastores.after;
        let may_know = |object: Option<ObjectPair>| {
            let id = object.and_then(|object| object.after);
            id.is_some_and(|id| {
                metastore.with_sources(id).into_iter().all(|id| audience.may(metastore, Action::ShowGrants, id))
            })
        };
        if audience != Audience::Unrestricted {
            self.created = 0;
            self.changes.retain(|change| match change.explanation {
                Explanation::Exposure { route, .. } => may_know(Some(route)) && may_know(change.target.object()),
                _ => may_know(change.target.object()),
            });
        }
        self
    }

    /// Whether there is a row that goes in one of these directions.
    pub fn has(&self, is_wanted: impl Fn(Direction) -> bool) -> bool {
        self.changes.iter().any(|change| is_wanted(change.direction))
    }
}

/// Merges the changes that differ only in their explanation, since several routes may show a person the same new data.
/// An explanation that names the table itself is preferred.
fn merge_duplicates(mut changes: Vec<Change>) -> Vec<Change> {
    let is_indirect = |change: &Change| match &change.explanation {
        Explanation::Exposure { route, .. } => Some(*route) != change.target.object(),
        _ => false,
    };
    changes.sort_by_key(is_indirect);
    let mut already_reported = HashMap::<(Direction, AccessKind, Target), Rc<People>>::new();
    changes.retain_mut(|change| {
        match already_reported.entry((change.direction, change.access_kind, change.target.clone())) {
            Entry::Vacant(entry) => drop(entry.insert(change.people.clone())),
            Entry::Occupied(mut earlier) => {
                Rc::make_mut(&mut change.people).remove(earlier.get());
                Rc::make_mut(earlier.get_mut()).add(&change.people);
            }
        }
        !change.people.is_empty()
    });
    changes
}

/// The state of the walk through the two trees of objects.
struct Comparison<'s, 'a> {
    sides: &'s Sides<'a>,
    edits: &'s Edits<'s, 'a>,
    impact: ImpactAnalysis<'s, 'a>,
    assumed: Option<AssumptionAnalysis<'s, 'a>>,
    /// The objects that are in a share, directly or through their schema.
    shared: Both<HashSet<SecurableId>>,
    /// The changes already found for tables of the current schema, by [`Sides::governance_fingerprint`].
    changes_by_fingerprint: HashMap<String, Vec<Change>>,
    changes: Vec<Change>,
    created: usize,
}

impl<'s, 'a> Comparison<'s, 'a> {
    fn new(sides: &'s Sides<'a>, edits: &'s Edits<'s, 'a>) -> Self {
        let shared = sides.metastores.map(|metastore| {
            let shares = metastore.children(SecurableId::METASTORE, Kind::Share).filter_map(|id| metastore[id].share());
            shares.flat_map(|share| &share.objects).flat_map(|shared| metastore.subtree(shared.id)).collect()
        });
        let has_assumptions = sides.is_partly_known
            || Side::BOTH.into_iter().any(|side| {
                sides.metastores[side].directory.all().any(|id| sides.metastores[side].directory[id].assumed)
            });
        let assumed = has_assumptions.then(|| AssumptionAnalysis::new(sides, edits));
        Self {
            sides,
            edits,
            impact: ImpactAnalysis::new(sides, edits),
            assumed,
            shared,
            changes_by_fingerprint: HashMap::new(),
            changes: Vec::new(),
            created: 0,
        }
    }

    /// Compares an object and everything inside it.
    fn walk(&mut self, object: ObjectPair) {
        let sides = self.sides;
        // Built-in objects that everyone can read are left out, as in `SHOW ACCESS`.
        if sides
            .existing_sides(object)
            .any(|(side, id)| matches!(sides.metastores[side][id].realm, Realm::Open | Realm::Samples))
        {
            return;
        }
        let (start, impact, mut found) = (self.changes.len(), self.impact.of(object), ChangeSet::default());
        self.compare_principals(object, &impact);
        if sides.existing_sides(object).any(|(side, id)| self.shared[side].contains(&id)) {
            for recipient in sides.compare_recipients(object, &mut found).iter().filter(|_| self.is_route(object)) {
                sides.compare_class(object, recipient, &People::from_iter([recipient]), &mut found);
            }
        }
        sides.compare_policies(object, self.edits, &mut self.impact, &mut found);
        if let Some(assumed) = self
            .assumed
            .as_ref()
            .filter(|_| impact.privileges.is_some() || impact.contents_may_differ || self.is_share(object))
        {
            assumed.compare_object(object, impact.contents_may_differ, &mut found);
        }
        self.changes.extend(found.into_changes());
        let children = sides.children(object);
        if !children.is_empty() {
            children.into_iter().for_each(|child| self.walk(child));
            self.changes_by_fingerprint.clear();
        }
        if impact.privileges.is_some() || self.is_share(object) {
            let idle = sides.unreported_grants(object, &self.changes[start..]);
            self.changes.extend(idle);
        }
    }

    fn is_share(&self, object: ObjectPair) -> bool {
        self.sides.existing_sides(object).any(|(side, id)| self.sides.metastores[side][id].kind == Kind::Share)
    }

    /// Whether the object returns rows or values. Volumes and external locations are compared by path, in `files`.
    fn is_route(&self, object: ObjectPair) -> bool {
        let exposure = &self.sides.exposures.after;
        object.after.is_some_and(|id| exposure.read_privilege(id).is_some() && !exposure.is_storage(id))
    }

    /// Compares the privileges on an object, and what it shows, for the principals who may be affected.
    fn compare_principals(&mut self, object: ObjectPair, impact: &Impact) {
        if impact.privileges.is_none() && impact.contents.is_none() {
            return;
        }
        let (sides, fingerprint) = (self.sides, self.sides.governance_fingerprint(object, impact));
        if let Some(known) = fingerprint.as_ref().and_then(|text| self.changes_by_fingerprint.get(text)) {
            return self.changes.extend(known.iter().map(|change| change.for_table(object)));
        }
        let mut found = ChangeSet::default();
        let creators = impact.privileges.as_ref().map(|people| sides.compare_privileges(object, people, &mut found));
        let creators = creators.filter(|creators| !creators.is_empty());
        self.created += usize::from(creators.is_some());
        if let Some(people) = impact.contents.as_deref().or(creators.as_ref()).filter(|_| self.is_route(object)) {
            sides.compare_contents(object, people, &mut found);
        }
        let changes: Vec<_> = found.into_changes().collect();
        // A mask may reveal data from a table that it looks up. Such a change cannot be reused for another table.
        let is_own = changes.iter().all(|change| change.target.object() == Some(object));
        self.changes_by_fingerprint.extend(fingerprint.filter(|_| is_own).map(|text| (text, changes.clone())));
        self.changes.extend(changes);
    }
}
