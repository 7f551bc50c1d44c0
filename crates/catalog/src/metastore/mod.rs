//! The tree of securables.

mod names;
mod records;
mod recovery;

use std::ops::{Bound, Index, IndexMut};

use imbl::OrdMap;
use lakeward_types::{Result, Timestamp};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::full_name::FullName;
use crate::identity::Identities;
use crate::journal::{JournaledMap, JournaledValue, JournaledVec, Transactional};
use crate::kind::{Kind, Namespace};
use crate::path_index::PathIndex;
use crate::principal::{Directory, PrincipalId};
use crate::privilege::Privilege;
use crate::restrictions::{Restrictions, Workspace};
use crate::securable::{Details, Grant, Realm, Securable, Settings, grants_to};
use crate::securable_id::SecurableId;
use crate::stamp::Stamp;
use crate::tag::AllowedValues;

/// The children of one object by name, for each namespace in order.
type ChildNames = Vec<(Namespace, OrdMap<SmolStr, SecurableId>)>;

/// Every object and principal. It is made of [journaled](crate::journal) collections, so a clone is cheap, and each
/// change is recorded until it is committed or rolled back.
#[derive(Clone, Debug)]
pub struct Metastore {
    pub directory: Directory,
    securables: JournaledVec<Securable>,
    /// What [`Self::create_with_reserved_id`] made. Their ids count down from the highest.
    additions: JournaledVec<Securable>,
    /// Indexed by [`Securable::child_index`]. The first entry is empty, and is shared by every object without children.
    child_names: JournaledVec<ChildNames>,
    /// The dropped objects, ordered by when their recovery period ends.
    dropped: JournaledMap<(Timestamp, SecurableId), Dropped>,
    pub(crate) identities: Identities,
    pub(crate) paths: PathIndex,
    pub(crate) table_count: JournaledValue<usize>,
    /// Few objects have these, so they take no room in each [`Securable`].
    pub(crate) restrictions: JournaledMap<SecurableId, Restrictions>,
    pub(crate) workspace: JournaledValue<Option<Workspace>>,
}
crate::transactional!(Metastore {
    directory,
    securables,
    additions,
    child_names,
    dropped,
    identities,
    paths,
    table_count,
    restrictions,
    workspace
});

/// A dropped object that can still be recovered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dropped {
    pub id: SecurableId,
    pub at: Timestamp,
    pub until: Timestamp,
}

impl Index<SecurableId> for Metastore {
    type Output = Securable;

    fn index(&self, id: SecurableId) -> &Securable {
        self.securables.get(id.0 as usize).unwrap_or_else(|| &self.additions[(u32::MAX - id.0) as usize])
    }
}

impl IndexMut<SecurableId> for Metastore {
    fn index_mut(&mut self, id: SecurableId) -> &mut Securable {
        match id.index() < self.securables.len() {
            true => self.securables.get_mut(id.index()),
            false => self.additions.get_mut((u32::MAX - id.0) as usize),
        }
    }
}

impl Metastore {
    /// A metastore without catalogs, which the admin owns.
    pub fn new(now: Timestamp) -> Self {
        let stamp = Stamp { by: None, at: now, origin: None };
        let roots = [
            (Kind::Metastore, "metastore", Realm::Unity),
            (Kind::AllGovernedTags, "account", Realm::Unity),
            (Kind::AnyFile, "", Realm::Legacy),
            (Kind::AnonymousFunction, "", Realm::Legacy),
        ];
        let mut metastore = Self {
            directory: Directory::new(),
            securables: JournaledVec::default(),
            additions: JournaledVec::default(),
            child_names: JournaledVec::default(),
            dropped: JournaledMap::default(),
            identities: Identities::default(),
            paths: PathIndex::default(),
            table_count: JournaledValue::default(),
            restrictions: JournaledMap::default(),
            workspace: JournaledValue::default(),
        };
        metastore.set_workspace(Some(Workspace::default()));
        metastore.child_names.push(ChildNames::new());
        for (id, (kind, name, realm)) in Self::ROOTS.into_iter().zip(roots) {
            metastore.securables.push(Securable::new(id, kind, name, None, realm, &stamp));
        }
        metastore[SecurableId::METASTORE].owner = Some(PrincipalId::ADMIN);
        metastore.commit();
        metastore
    }

    /// The objects that were created or changed since the last commit, including dropped ones.
    pub fn changed_objects(&self) -> impl Iterator<Item = SecurableId> {
        [&self.securables, &self.additions].into_iter().flat_map(|list| list.changed().map(|index| list[index].id()))
    }

    /// The objects that have no parent.
    pub const ROOTS: [SecurableId; 4] = [
        SecurableId::METASTORE,
        SecurableId::ALL_GOVERNED_TAGS,
        SecurableId::ANY_FILE,
        SecurableId::ANONYMOUS_FUNCTION,
    ];

    fn child_names(&self, parent: SecurableId) -> &ChildNames {
        &self.child_names[self[parent].child_index as usize]
    }

    fn child_names_mut(&mut self, parent: SecurableId) -> &mut ChildNames {
        if self[parent].child_index == 0 {
            self[parent].child_index = self.child_names.len() as u32;
            self.child_names.push(ChildNames::new());
        }
        self.child_names.get_mut(self[parent].child_index as usize)
    }

    /// The index of a parent's children in the namespace of `kind`.
    pub(crate) fn named_children(&self, parent: SecurableId, kind: Kind) -> Option<&OrdMap<SmolStr, SecurableId>> {
        self.child_names(parent)
            .iter()
            .find(|(namespace, _)| *namespace == kind.namespace())
            .map(|(_, children)| children)
    }

    /// The child with this stored name among the kinds that share names with `kind`.
    pub fn child(&self, parent: SecurableId, kind: Kind, name: &str) -> Option<SecurableId> {
        self.named_children(parent, kind)?.get(name).copied()
    }

    /// The children of the kinds that share names with `kind`, in order of name.
    pub fn children(&self, parent: SecurableId, kind: Kind) -> impl Iterator<Item = SecurableId> {
        self.named_children(parent, kind).into_iter().flat_map(|children| children.values().copied())
    }

    /// Like [`Self::children`], starting after the given name.
    pub fn children_after(
        &self,
        parent: SecurableId,
        kind: Kind,
        name: Option<&str>,
    ) -> impl Iterator<Item = SecurableId> {
        let range = (name.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded);
        self.named_children(parent, kind)
            .into_iter()
            .flat_map(move |children| children.range::<_, str>(range))
            .map(|(_, id)| *id)
    }

    /// Like [`Self::children`], but at most `count` of them on either side of a name.
    pub fn children_around(
        &self,
        parent: SecurableId,
        kind: Kind,
        name: &str,
        count: usize,
    ) -> impl Iterator<Item = SecurableId> {
        let range = (Bound::Unbounded, Bound::Included(name));
        let earlier = self
            .named_children(parent, kind)
            .into_iter()
            .flat_map(move |children| children.range::<_, str>(range).rev());
        let earlier = Vec::from_iter(earlier.take(count).map(|(_, id)| *id));
        earlier.into_iter().rev().chain(self.children_after(parent, kind, Some(name)).take(count))
    }

    /// The children of every kind, in order of kind and name.
    pub fn all_children(&self, parent: SecurableId) -> impl Iterator<Item = SecurableId> {
        self.child_names(parent).iter().flat_map(|(_, children)| children.values().copied())
    }

    /// The children of every kind whose names start with `prefix`.
    pub fn children_starting_with(&self, parent: SecurableId, prefix: &str) -> impl Iterator<Item = SecurableId> {
        self.child_names(parent).iter().flat_map(move |(_, children)| {
            let from = children.range::<_, str>((Bound::Included(prefix), Bound::Unbounded));
            from.take_while(move |(name, _)| name.starts_with(prefix)).map(|(_, id)| *id)
        })
    }

    /// An object and everything inside it, each parent before its children.
    pub fn subtree(&self, root: SecurableId) -> impl Iterator<Item = SecurableId> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            let start = pending.len();
            pending.extend(self.all_children(id));
            pending[start..].reverse();
            Some(id)
        })
    }

    /// The governed tag with this key, and its allowed values.
    pub fn governed_tag(&self, key: &str) -> Option<(SecurableId, &AllowedValues)> {
        let id = self.child(SecurableId::ALL_GOVERNED_TAGS, Kind::GovernedTag, key)?;
        if let Details::GovernedTag(values) = &self[id].details { Some((id, values)) } else { None }
    }

    /// Every live securable.
    pub fn everything(&self) -> impl Iterator<Item = SecurableId> {
        Self::ROOTS.into_iter().flat_map(|root| self.subtree(root))
    }

    /// An object, then its parent, and so on up.
    pub fn self_and_ancestors(&self, id: SecurableId) -> impl Iterator<Item = SecurableId> + Clone {
        std::iter::successors(Some(id), |id| self[*id].parent)
    }

    /// Whether an object or anything above it is assumed, so that there may be grants on it that no script shows.
    pub fn is_within_assumed(&self, id: SecurableId) -> bool {
        self.self_and_ancestors(id).any(|level| self[level].assumed)
    }

    /// The object itself if it is of this kind, or else its ancestor that is.
    pub fn enclosing(&self, id: SecurableId, kind: Kind) -> Option<SecurableId> {
        self.self_and_ancestors(id).find(|id| self[*id].kind == kind)
    }

    /// Looks up an object by its three-part name, in the namespace of `kind`.
    pub fn find(&self, kind: Kind, name: &FullName) -> Option<SecurableId> {
        let [catalog, schema, name] = &name.0;
        let catalog = self.child(SecurableId::METASTORE, Kind::Catalog, catalog)?;
        self.child(self.child(catalog, Kind::Schema, schema)?, kind, name)
    }

    /// The privilege that a `GRANT` on this object means by these upper-case words.
    pub fn grantable_privilege(&self, words: &str, on: SecurableId) -> Result<Privilege> {
        self[on].privilege(words, self[on].grantable(), || self.full_name(on))
    }

    /// Like [`Self::grantable_privilege`], but it also accepts a privilege that the object can only inherit.
    pub fn applicable_privilege(&self, words: &str, on: SecurableId) -> Result<Privilege> {
        self[on].privilege(words, self[on].applicable(), || self.full_name(on))
    }

    /// The object and those above it whose grants of `privilege` reach it.
    pub(crate) fn inheritance_levels(
        &self,
        privilege: Privilege,
        on: SecurableId,
    ) -> impl Iterator<Item = SecurableId> {
        let from_metastore = privilege == Privilege::ReadMetadata && self[on].realm != Realm::Legacy;
        self.self_and_ancestors(on)
            .filter(move |level| *level == on || *level != SecurableId::METASTORE || from_metastore)
    }

    /// The grants on an object and those that it inherits, each with the object that it was made on.
    pub fn grants_reaching(&self, on: SecurableId) -> impl Iterator<Item = (SecurableId, &Grant)> {
        let applicable = self[on].applicable();
        let all =
            self.self_and_ancestors(on).flat_map(|level| self[level].grants.iter().map(move |grant| (level, grant)));
        all.filter(move |(level, grant)| {
            applicable.contains(grant.privilege)
                && self.inheritance_levels(grant.privilege, on).any(|reaching| reaching == *level)
        })
    }

    /// The nearest setting, with the object that has it.
    pub fn setting<T>(&self, id: SecurableId, pick: impl Fn(Settings) -> Option<T>) -> Option<(SecurableId, T)> {
        self.self_and_ancestors(id).find_map(|level| Some((level, pick(self[level].settings)?)))
    }

    /// The id that the next new object will have.
    pub fn next_id(&self) -> SecurableId {
        SecurableId(self.securables.len() as u32)
    }

    /// Adds an object that the stamp's author owns. The name must be free and in its stored form.
    pub fn create(&mut self, parent: SecurableId, kind: Kind, name: &str, stamp: &Stamp) -> SecurableId {
        let id = self.next_id();
        self.securables.push(Securable::new(id, kind, name, Some(parent), self[parent].realm, stamp));
        self.attach(id);
        id
    }

    /// Adds a built-in object without using the next id. Ids are visible to users and appear in their saved
    /// transcripts, so a built-in object that is new in a release must not shift the ids of users' objects.
    pub fn create_with_reserved_id(
        &mut self,
        parent: SecurableId,
        kind: Kind,
        name: &str,
        stamp: &Stamp,
    ) -> SecurableId {
        let id = SecurableId(u32::MAX - self.additions.len() as u32);
        self.additions.push(Securable::new(id, kind, name, Some(parent), self[parent].realm, stamp));
        self.attach(id);
        id
    }

    /// Renames an object, or moves it to another parent. The new name must be free. It keeps its identity, or if it
    /// is a catalog or schema, its tables and volumes keep theirs.
    pub fn rename(&mut self, id: SecurableId, parent: SecurableId, name: &str) {
        // What holds data is followed through the rename of its container, even while it waits for `UNDROP`.
        let dropped = self.dropped.values().map(|dropped| dropped.id);
        let dropped = dropped.filter(|other| self.self_and_ancestors(*other).any(|level| level == id));
        let moved = self.subtree(id).chain(dropped).filter(|other| match self[*other].kind {
            _ if self[*other].realm.is_built_in() => false,
            Kind::Catalog | Kind::Schema => false,
            kind => *other == id || kind.is_relation() || kind == Kind::Volume,
        });
        for other in Vec::from_iter(moved) {
            self.set_identity(other, self.identity(other));
        }
        self.detach(id);
        self[id].parent = Some(parent);
        self[id].name = name.into();
        self.attach(id);
    }

    fn attach(&mut self, id: SecurableId) {
        let Securable { kind, parent: Some(parent), ref name, .. } = self[id] else { return };
        let name = name.clone();
        self.table_count.value += usize::from(self.counts_as_table(id));
        let children = self.child_names_mut(parent);
        let at = children.binary_search_by_key(&kind.namespace(), |(namespace, _)| *namespace).unwrap_or_else(|at| {
            children.insert(at, (kind.namespace(), OrdMap::new()));
            at
        });
        children[at].1.insert(name, id);
    }

    fn detach(&mut self, id: SecurableId) {
        let Securable { kind, parent: Some(parent), ref name, .. } = self[id] else { return };
        let name = name.clone();
        self.table_count.value -= usize::from(self.counts_as_table(id));
        if let Some((_, children)) =
            self.child_names_mut(parent).iter_mut().find(|(space, _)| *space == kind.namespace())
        {
            children.remove(&name);
        }
    }

    fn counts_as_table(&self, id: SecurableId) -> bool {
        self[id].kind.is_relation() && self[id].realm == Realm::Unity
    }

    /// Drops a principal and its grants. It remains the recorded owner of its objects, but nobody can act as that
    /// owner.
    pub fn drop_principal(&mut self, principal: PrincipalId) {
        self.directory.remove(principal);
        let names_it = |grants: &[Grant]| grants_to(grants, principal).next().is_some();
        let objects = self.securables.iter().chain(self.additions.iter());
        let granted_on = objects.filter(|object| names_it(&object.grants) || names_it(&object.denials));
        for id in Vec::from_iter(granted_on.map(Securable::id)) {
            let object = &mut self[id];
            object.grants.retain(|grant| grant.principal != principal);
            object.denials.retain(|denial| denial.principal != principal);
        }
    }
}
