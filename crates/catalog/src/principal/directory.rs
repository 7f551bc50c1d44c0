//! The directory of principals: finding them by name, and who is in which group.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::{Bound, Index};
use std::sync::{Arc, OnceLock};

use lakeward_types::{Class, Error, Result, nearest, quote_identifier};
use smol_str::SmolStr;

use super::{Principal, PrincipalId, PrincipalKind};
use crate::chunked::ChunkedVec;
use crate::class;
use crate::journal::{JournaledMap, JournaledVec, Transactional};
use crate::records::{RecordReader, RecordWriter};

/// Every principal, and who is in which group.
#[derive(Clone, Debug)]
pub struct Directory {
    principals: JournaledVec<Principal>,
    by_name: JournaledMap<SmolStr, PrincipalId>,
    /// Each display name that a principal has or had.
    display_names: JournaledMap<SmolStr, ()>,
    /// The dropped principals that a dump has brought back.
    former: JournaledMap<String, PrincipalId>,
    /// A cache of [`Self::identities`]. A clone shares an entry only while both would compute the same.
    identities: ChunkedVec<OnceLock<Arc<[PrincipalId]>>>,
}

impl Transactional for Directory {
    fn commit(&mut self) {
        let Self { principals, by_name, display_names, former, identities: _ } = self;
        principals.commit();
        by_name.commit();
        display_names.commit();
        former.commit();
    }

    fn roll_back(&mut self) {
        let Self { principals, by_name, display_names, former, identities } = self;
        let has_changed = principals.is_changed();
        principals.roll_back();
        by_name.roll_back();
        display_names.roll_back();
        former.roll_back();
        if has_changed {
            *identities = principals.iter().map(|_| OnceLock::new()).collect();
        }
    }
}

impl Index<PrincipalId> for Directory {
    type Output = Principal;

    fn index(&self, id: PrincipalId) -> &Principal {
        &self.principals[id.index()]
    }
}

impl Directory {
    pub(crate) fn new() -> Self {
        let (principals, by_name, display_names, former, identities) = Default::default();
        let mut directory = Self { principals, by_name, display_names, former, identities };
        directory.insert(PrincipalId::ADMIN_NAME, PrincipalKind::User);
        directory.insert("account users", PrincipalKind::Group);
        directory.insert("users", PrincipalKind::WorkspaceGroup);
        directory.insert("admins", PrincipalKind::WorkspaceGroup);
        directory.add_member(PrincipalId::ADMINS, PrincipalId::ADMIN);
        directory
    }

    pub(crate) fn save(&self, writer: &mut impl RecordWriter) -> Result<()> {
        self.principals.save("principals", writer)?;
        self.former.save("former_principals", writer)
    }

    pub(crate) fn load(reader: &impl RecordReader) -> Result<Self> {
        let principals = JournaledVec::<Principal>::load("principals", reader)?;
        let (mut by_name, mut display_names) = (JournaledMap::default(), JournaledMap::default());
        for principal in principals.iter().filter(|principal| !principal.dropped) {
            by_name.insert(principal.name.as_str().into(), principal.id);
            if let Some(name) = &principal.display_name {
                display_names.insert(name.into(), ());
            }
        }
        let identities = principals.iter().map(|_| OnceLock::new()).collect();
        Ok(Self {
            principals,
            by_name,
            display_names,
            former: JournaledMap::load("former_principals", reader)?,
            identities,
        })
    }

    /// The principal that has this [number](PrincipalId::number), unless it was dropped.
    pub fn with_number(&self, number: u32) -> Option<PrincipalId> {
        let principal = self.principals.get((number as usize).checked_sub(1)?)?;
        (!principal.dropped).then_some(principal.id)
    }

    pub fn get_mut(&mut self, id: PrincipalId) -> &mut Principal {
        self.principals.get_mut(id.index())
    }

    /// Looks up a principal by name. E-mail addresses and application ids ignore case, and group names do not.
    pub fn find(&self, name: &str) -> Option<PrincipalId> {
        let folded = || self.by_name.get(name.to_lowercase().as_str()).filter(|id| !self[**id].kind.is_group());
        self.by_name.get(name).or_else(folded).copied()
    }

    /// Everyone, in order of name.
    pub fn all(&self) -> impl Iterator<Item = PrincipalId> {
        self.by_name.values().copied()
    }

    pub fn names_starting_with(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let from = self.by_name.range::<_, str>((Bound::Included(prefix), Bound::Unbounded));
        from.map(|(name, _)| name.as_str()).take_while(move |name| name.starts_with(prefix))
    }

    /// The service principal whose display name is `name`.
    pub fn displayed_as(&self, name: &str) -> Option<PrincipalId> {
        self.display_names.get(name)?;
        self.all().find(|id| self[*id].display_name.as_deref() == Some(name))
    }

    pub fn set_display_name(&mut self, id: PrincipalId, name: String) {
        self.display_names.insert(name.as_str().into(), ());
        self.get_mut(id).display_name = Some(name);
    }

    /// The principal of this name, or the error that says that there is none.
    pub fn require(&self, name: &str) -> lakeward_types::Result<PrincipalId> {
        self.find(name).ok_or_else(|| self.not_found(name))
    }

    /// The error for a name that [`Self::find`] does not know.
    pub fn not_found(&self, name: &str) -> Error {
        let error = class::PRINCIPAL_DOES_NOT_EXIST.error(format!("Could not find principal with name {name}."));
        if let Some(id) = self.displayed_as(name) {
            let id = quote_identifier(&self[id].name);
            return error.with_hint(format!("a service principal goes by its application id: {id}"));
        }
        // A shared domain makes any two addresses look alike.
        let local = |address: &str| address.split('@').next().unwrap_or_default().to_string();
        match nearest(name, self.by_name.keys()) {
            Some(other) if self.find(name).is_none() && nearest(&local(name), [local(other)]).is_some() => {
                error.with_hint(format!("did you mean {}?", quote_identifier(other)))
            }
            _ => error,
        }
    }

    /// Creates a principal. It fails if the name is empty or taken.
    pub fn create(&mut self, name: &str, kind: PrincipalKind) -> Result<PrincipalId> {
        if name.trim().is_empty() {
            return Err(Class::INVALID_PARAMETER_VALUE.error("A principal's name cannot be empty."));
        }
        let name = if kind.is_group() { name.to_string() } else { name.to_lowercase() };
        if self.find(&name).is_some() {
            return Err(class::PRINCIPAL_ALREADY_EXISTS.error(format!("Principal '{name}' already exists.")));
        }
        Ok(self.insert(&name, kind))
    }

    /// The dropped principal of this name that a dump has brought back. It is not whoever has the name now.
    pub fn find_former(&self, name: &str) -> Option<PrincipalId> {
        self.former.get(name).copied()
    }

    /// Adds a principal that is already dropped, for [`Self::find_former`] to find.
    pub fn add_former(&mut self, name: &str) {
        let id = self.push(name, PrincipalKind::guess(name));
        self.get_mut(id).dropped = true;
        self.former.insert(name.to_string(), id);
    }

    fn insert(&mut self, name: &str, kind: PrincipalKind) -> PrincipalId {
        let id = self.push(name, kind);
        self.by_name.insert(name.into(), id);
        id
    }

    fn push(&mut self, name: &str, kind: PrincipalKind) -> PrincipalId {
        let id = PrincipalId::at(self.principals.len());
        self.principals.push(Principal {
            id,
            name: name.to_string(),
            kind,
            display_name: None,
            assumed: false,
            is_deactivated: false,
            dropped: false,
            groups: Vec::new(),
            members: Vec::new(),
        });
        self.identities.push(OnceLock::new());
        id
    }

    /// Marks a principal as dropped, frees its name, and removes its memberships.
    pub(crate) fn remove(&mut self, id: PrincipalId) {
        for member in self[id].members.clone() {
            self.remove_member(id, member);
        }
        for group in self[id].groups.clone() {
            self.remove_member(group, id);
        }
        self.forget_identities(id);
        self.get_mut(id).dropped = true;
        self.by_name.remove(self.principals[id.index()].name.as_str());
    }

    /// Checks that `member` may be put in a group of this kind. `group` is `None` for one that is not yet created.
    pub fn check_member(&self, group: Option<PrincipalId>, kind: PrincipalKind, member: PrincipalId) -> Result<()> {
        let name = &self[member].name;
        let problem = if group.is_some_and(|group| PrincipalId::mirrored_by(&self[group].name) == Some(member)) {
            return Ok(());
        } else if member.is_everyone() {
            format!("Group '{name}' holds everyone, and cannot be put in another group.")
        } else if kind == PrincipalKind::Group && self[member].kind == PrincipalKind::WorkspaceGroup {
            format!("Workspace group '{name}' cannot be put in an account group.")
        } else if let Some(group) = group.filter(|group| self.is_in(*group, member)) {
            format!("Adding group '{name}' to '{}' would make it a member of itself.", self[group].name)
        } else {
            return Ok(());
        };
        Err(Class::INVALID_PARAMETER_VALUE.error(problem))
    }

    /// Adds a member to a group, without validation. See [`Self::check_member`].
    pub fn add_member(&mut self, group: PrincipalId, member: PrincipalId) {
        let insert = |sorted: &mut Vec<PrincipalId>, id| {
            if let Err(at) = sorted.binary_search(&id) {
                sorted.insert(at, id);
            }
        };
        insert(&mut self.get_mut(group).members, member);
        insert(&mut self.get_mut(member).groups, group);
        self.forget_identities(member);
    }

    pub fn remove_member(&mut self, group: PrincipalId, member: PrincipalId) {
        self.get_mut(group).members.retain(|other| *other != member);
        self.get_mut(member).groups.retain(|other| *other != group);
        self.forget_identities(member);
    }

    fn forget_identities(&mut self, changed: PrincipalId) {
        for id in self.everyone_in([changed]) {
            self.identities.get_mut(id.index()).take();
        }
    }

    /// Whom a principal acts as: itself and every group that it is in, however deep. Sorted.
    pub fn identities(&self, id: PrincipalId) -> &[PrincipalId] {
        self.identities[id.index()].get_or_init(|| {
            if self[id].dropped {
                return Arc::default();
            }
            let start = [id, PrincipalId::ACCOUNT_USERS, PrincipalId::USERS];
            self.reachable(start, |principal| &principal.groups).into_iter().collect()
        })
    }

    /// Whether `id` is `group` or is in it.
    pub fn is_in(&self, id: PrincipalId, group: PrincipalId) -> bool {
        self.identities(id).binary_search(&group).is_ok()
    }

    /// These principals and all who are in them.
    pub fn everyone_in(&self, roots: impl IntoIterator<Item = PrincipalId>) -> BTreeSet<PrincipalId> {
        let found = self.reachable(roots.into_iter().filter(|id| !self[*id].dropped), |principal| &principal.members);
        if found.iter().any(|id| id.is_everyone()) { self.all().collect() } else { found }
    }

    fn reachable(
        &self,
        start: impl IntoIterator<Item = PrincipalId>,
        next: impl Fn(&Principal) -> &[PrincipalId],
    ) -> BTreeSet<PrincipalId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(start));
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(next(&self[id]));
            }
        }
        found
    }

    /// The groups between `member` and `group` on the shortest way up, nearest first.
    pub(super) fn groups_between(&self, member: PrincipalId, group: PrincipalId) -> Vec<PrincipalId> {
        let (mut came_from, mut pending) = (HashMap::new(), VecDeque::from([member]));
        while let Some(id) = pending.pop_front() {
            // By name, so that the answer does not depend on which group was created first.
            let mut parents = Vec::from_iter(self[id].groups.iter().copied());
            parents.sort_by_key(|parent| &self[*parent].name);
            for parent in parents {
                came_from.entry(parent).or_insert_with(|| {
                    pending.push_back(parent);
                    id
                });
            }
        }
        let down = std::iter::successors(came_from.get(&group), |id| came_from.get(id));
        let mut between: Vec<_> = down.copied().take_while(|id| *id != member).collect();
        between.reverse();
        between
    }
}
