//! Securables: everything that can be owned, granted on, commented on and tagged.

use std::collections::BTreeMap;
use std::sync::Arc;

use lakeward_types::{Class, Result, nearest};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use thin_vec::ThinVec;

use crate::built_in::BuiltInDefinition;
use crate::class;
use crate::kind::{Kind, legacy_grantable, legacy_own_privileges};
use crate::policy::Policy;
use crate::principal::PrincipalId;
use crate::privilege::{Privilege, PrivilegeSet};
use crate::routine::{Function, Procedure};
use crate::securable_id::SecurableId;
use crate::share::Share;
use crate::stamp::{Origin, Stamp};
use crate::storage::{Storage, StoragePath, StorageUse};
use crate::table::{Definition, Table};
use crate::tag::{AllowedValues, Tags};

/// One privilege that is granted, or denied, to one principal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub principal: PrincipalId,
    pub privilege: Privilege,
    pub stamp: Stamp,
}

/// Which rules govern a securable. A new one takes its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Realm {
    Unity,
    /// `hive_metastore`, with the table access control that came before Unity Catalog.
    Legacy,
    /// Read-only, and closed until granted: the `system` catalog and the system tags.
    System,
    /// Read-only, and open to whoever can use its catalog: `information_schema` and `system.lakeward`.
    Open,
    /// Read-only, open to all, and not to be granted on.
    Samples,
}

impl Realm {
    /// Whether its objects are provided by Databricks, and so are read-only.
    pub fn is_built_in(self) -> bool {
        !matches!(self, Self::Unity | Self::Legacy)
    }
}

/// The settings that a securable inherits from its parent unless it sets them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub predictive_optimization: Option<bool>,
    pub retain_dropped_hours: Option<u32>,
}

/// The data that is specific to a securable's kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Details {
    None,
    Table(Arc<Table>),
    /// It is stored as [`Self::None`], so that each release brings its own definitions.
    #[serde(rename(serialize = "None"), serialize_with = "omit_definition", skip_deserializing)]
    BuiltIn(&'static BuiltInDefinition),
    Function(Arc<Function>),
    Procedure(Arc<Procedure>),
    GovernedTag(AllowedValues),
    Location {
        credential: SecurableId,
    },
    Connection {
        connection_type: Box<str>,
    },
    Share(Box<Share>),
    Recipient {
        sharing_id: Option<Box<str>>,
    },
    /// The names of its shares. If there is none, they are not known.
    Provider {
        shares: Box<[String]>,
    },
}

fn omit_definition<S: serde::Serializer>(_: &BuiltInDefinition, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_unit()
}

// A chunk of these then fits in 32 KiB. One byte more, and the allocator rounds it up by a quarter.
const _: () = assert!(size_of::<Securable>() <= 248);

/// One object of any kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Securable {
    id: SecurableId,
    pub kind: Kind,
    pub realm: Realm,
    /// None for what Databricks itself owns, and for governed tags, which have no owner.
    pub owner: Option<PrincipalId>,
    pub comment: Option<String>,
    pub tags: Tags,
    pub properties: BTreeMap<String, String>,
    pub settings: Settings,
    pub policies: ThinVec<Policy>,
    pub details: Details,
    /// A script used it without creating it, so its contents, owner and grants are unknown.
    pub assumed: bool,
    pub created: Stamp,
    /// None until it is altered. These two are boxed, since most of a million tables have neither.
    altered: Option<Box<Stamp>>,
    /// The statement that gave it another owner than its creator, if one did.
    owner_changed_at: Option<Box<Option<Origin>>>,
    pub(crate) name: SmolStr,
    pub(crate) parent: Option<SecurableId>,
    /// Where the metastore keeps the names of its children. It is 0 until it has one.
    #[serde(skip)]
    pub(crate) child_index: u32,
    pub(crate) storage: Option<Storage>,
    /// Sorted by principal, then privilege. So are the denials, which only `hive_metastore` has.
    pub(crate) grants: ThinVec<Grant>,
    pub(crate) denials: ThinVec<Grant>,
    pub(crate) live: bool,
}

impl Securable {
    pub(crate) fn new(
        id: SecurableId,
        kind: Kind,
        name: &str,
        parent: Option<SecurableId>,
        realm: Realm,
        stamp: &Stamp,
    ) -> Self {
        Self {
            id,
            kind,
            realm,
            owner: stamp.by.filter(|_| kind != Kind::GovernedTag),
            comment: None,
            tags: Tags::default(),
            properties: BTreeMap::new(),
            settings: Settings::default(),
            policies: ThinVec::new(),
            details: Details::None,
            assumed: false,
            created: stamp.clone(),
            altered: None,
            owner_changed_at: None,
            name: name.into(),
            parent,
            child_index: 0,
            storage: None,
            grants: ThinVec::new(),
            denials: ThinVec::new(),
            live: true,
        }
    }

    pub fn id(&self) -> SecurableId {
        self.id
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its last change, or its creation if there was none.
    pub fn altered(&self) -> &Stamp {
        self.altered.as_deref().unwrap_or(&self.created)
    }

    pub fn set_altered(&mut self, stamp: Stamp) {
        self.altered = Some(Box::new(stamp));
    }

    /// The statement that gave it its owner.
    pub fn owned_since(&self) -> &Option<Origin> {
        self.owner_changed_at.as_deref().unwrap_or(&self.created.origin)
    }

    /// Changes the owner, and records the statement that did it.
    pub fn set_owner(&mut self, owner: PrincipalId, origin: Option<Origin>) {
        (self.owner, self.owner_changed_at) = (Some(owner), Some(Box::new(origin)));
    }

    pub fn parent(&self) -> Option<SecurableId> {
        self.parent
    }

    /// False once it is dropped.
    pub fn is_live(&self) -> bool {
        self.live
    }

    pub fn storage(&self) -> Option<&Storage> {
        self.storage.as_ref()
    }

    /// `certified` or `deprecated`, if it is either.
    pub fn certification(&self) -> Option<&str> {
        self.tags.get(crate::Tag::CERTIFICATION).map(|tag| tag.value.as_str())
    }

    pub fn is_shallow_clone(&self) -> bool {
        self.table().is_some_and(|table| table.shallow_clone_of.is_some())
    }

    /// Its storage path as text.
    pub fn url(&self) -> Option<&str> {
        self.storage.as_ref().map(|storage| storage.path.as_str())
    }

    /// Whether it is an external table or volume.
    pub fn is_external(&self) -> bool {
        self.storage.as_ref().is_some_and(|storage| storage.usage == StorageUse::External)
    }

    /// The path of an external table or volume.
    pub fn external_path(&self) -> Option<&StoragePath> {
        self.storage().filter(|_| self.is_external()).map(|storage| &storage.path)
    }

    /// The grants made on this object itself, without those that it inherits.
    pub fn grants(&self) -> &[Grant] {
        &self.grants
    }

    /// Whether exactly this grant was made on this object. Groups and inheritance are not considered.
    pub fn is_granted(&self, principal: PrincipalId, privilege: Privilege) -> bool {
        grants_to(&self.grants, principal).any(|grant| grant.privilege == privilege)
    }

    pub fn denials(&self) -> &[Grant] {
        &self.denials
    }

    /// The columns and definition of a table, view or materialized view.
    pub fn table(&self) -> Option<&Arc<Table>> {
        match &self.details {
            Details::Table(table) => Some(table),
            Details::BuiltIn(definition) => Some(definition.table()),
            _ => None,
        }
    }

    pub fn function(&self) -> Option<&Arc<Function>> {
        if let Details::Function(function) = &self.details { Some(function) } else { None }
    }

    pub fn procedure(&self) -> Option<&Arc<Procedure>> {
        if let Details::Procedure(procedure) = &self.details { Some(procedure) } else { None }
    }

    /// The SQL of a view, materialized view, function or procedure.
    pub fn definition(&self) -> Option<&Definition> {
        match &self.details {
            Details::Function(function) => Some(&function.definition),
            Details::Procedure(procedure) => Some(&procedure.definition),
            _ => self.table()?.definition.as_deref(),
        }
    }

    pub fn share(&self) -> Option<&Share> {
        if let Details::Share(share) = &self.details { Some(share) } else { None }
    }

    /// An external location's storage credential.
    pub fn credential(&self) -> Option<SecurableId> {
        if let Details::Location { credential } = self.details { Some(credential) } else { None }
    }

    pub fn connection_type(&self) -> Option<&str> {
        if let Details::Connection { connection_type } = &self.details { Some(connection_type) } else { None }
    }

    /// How a recipient proves who it is.
    pub fn authentication_type(&self) -> &'static str {
        if matches!(self.details, Details::Recipient { sharing_id: Some(_) }) { "DATABRICKS" } else { "TOKEN" }
    }

    /// The privileges that let their holder do something to this object itself.
    pub fn own_privileges(&self) -> PrivilegeSet {
        if self.realm == Realm::Legacy { legacy_own_privileges(self.kind) } else { self.kind.own_privileges() }
    }

    /// The privileges that `GRANT` accepts on it.
    pub fn grantable(&self) -> PrivilegeSet {
        if self.realm == Realm::Legacy { legacy_grantable(self.kind) } else { self.kind.grantable() }
    }

    /// The privileges that mean something on it or inside it.
    pub fn applicable(&self) -> PrivilegeSet {
        self.own_privileges().union(self.grantable())
    }

    /// The privileges that a catalog or schema takes only for the things inside it.
    pub fn passed_down(&self) -> PrivilegeSet {
        let inside = self.grantable().without(self.own_privileges()).without(PrivilegeSet::of(&[Privilege::All]));
        if self.kind.is_container() { inside } else { PrivilegeSet::default() }
    }

    /// The privilege itself, or for `ALL PRIVILEGES`, what that stands for here.
    pub fn expand(&self, privilege: Privilege) -> impl Iterator<Item = Privilege> + use<> {
        let all = self.applicable().iter().filter(|other| other.is_in_all() && *other != Privilege::All).collect();
        if privilege == Privilege::All { all } else { PrivilegeSet::of(&[privilege]) }.iter()
    }

    /// The privilege to test in order to learn whether a grant works. For `ALL PRIVILEGES`, it is the kind's
    /// [`Kind::use_privilege`].
    pub fn representative_privilege(&self, granted: Privilege) -> Option<Privilege> {
        if granted == Privilege::All { self.kind.use_privilege() } else { Some(granted) }
    }

    /// The privilege that these upper-case words stand for here, which must be among `allowed`.
    pub(crate) fn privilege(
        &self,
        words: &str,
        allowed: PrivilegeSet,
        full_name: impl Fn() -> String,
    ) -> Result<Privilege> {
        let modern = match (words, self.kind) {
            _ if self.realm == Realm::Legacy => words,
            ("USAGE", Kind::Catalog) => "USE CATALOG",
            ("USAGE", Kind::Schema) => "USE SCHEMA",
            ("CREATE", Kind::Catalog) => "CREATE SCHEMA",
            ("CREATE", Kind::Schema) => "CREATE TABLE",
            _ => words,
        };
        let known = Privilege::named(modern);
        if let Some(privilege) = known.filter(|privilege| allowed.contains(*privilege)) {
            return Ok(privilege);
        }
        let words = words.replace('_', " ");
        let takes = match allowed.iter().map(Privilege::name).collect::<Vec<_>>().join(", ") {
            list if list.is_empty() => format!("this {} takes no privileges: its owner controls it", self.kind.noun()),
            list => format!("this {} takes {list}", self.kind.noun()),
        };
        let advice = match (words.as_str(), self.kind) {
            ("CREATE VIEW", _) => Some("creating a view takes CREATE TABLE"),
            ("USAGE", Kind::Connection) => Some("write USE CONNECTION"),
            ("MANAGE ACCESS CONTROL", _) => Some("it comes with MANAGE, and can only be denied, by a policy"),
            ("BROWSE" | "USE CATALOG" | "CREATE SCHEMA", kind) if kind.container().is_some() => {
                Some("grant it on the catalog")
            }
            ("USE SCHEMA" | "EXTERNAL USE SCHEMA" | "CREATE TABLE", _) if self.realm == Realm::Unity => {
                Some("grant it on the schema")
            }
            _ => None,
        };
        if known.is_none() && advice.is_none() {
            let guess =
                nearest(&words, allowed.iter().map(Privilege::name)).map(|name| format!("did you mean {name}?"));
            let error = Class::INVALID_PARAMETER_VALUE.error(format!("Privilege {words} is not a known privilege."));
            return Err(error.with_hint(guess.unwrap_or(takes)));
        }
        let message =
            format!("Privilege {words} is not applicable to this entity [{}:{}].", full_name(), self.entity());
        Err(class::PRIVILEGE_NOT_APPLICABLE_TO_ENTITY.error(message).with_hint(advice.map_or(takes, Into::into)))
    }

    /// Its type and subtype, as the catalog service writes them: `SCHEMA/SCHEMA_STANDARD`.
    fn entity(&self) -> String {
        let object_type = self.kind.object_type().replace(' ', "_");
        let subtype = match self.kind {
            Kind::Table => "DELTA",
            Kind::View => "VIEW",
            Kind::MaterializedView => "MATERIALIZED_VIEW",
            Kind::StreamingTable => "STREAMING_LIVE_TABLE",
            _ => "STANDARD",
        };
        format!("{object_type}/{object_type}_{subtype}")
    }

    /// Adds a grant. Repeating a grant changes nothing, not even its stamp.
    pub fn grant(&mut self, principal: PrincipalId, privilege: Privilege, stamp: &Stamp) {
        insert_grant(&mut self.grants, principal, privilege, stamp);
    }

    /// Adds a denial, which only `hive_metastore` has.
    pub fn deny(&mut self, principal: PrincipalId, privilege: Privilege, stamp: &Stamp) {
        insert_grant(&mut self.denials, principal, privilege, stamp);
    }

    /// Removes that principal's grant or denial on this object, and no other.
    pub fn revoke(&mut self, principal: PrincipalId, privilege: Privilege) {
        let legacy = self.realm == Realm::Legacy;
        let covered =
            |other: Privilege| other == privilege || privilege == Privilege::All && (legacy || other.is_in_all());
        for list in [&mut self.grants, &mut self.denials] {
            list.retain(|grant| !(grant.principal == principal && covered(grant.privilege)));
        }
    }

    /// Forgets whom it was granted to and how it was tagged, as when it is replaced by a new object.
    pub fn clear_governance(&mut self) {
        self.grants.clear();
        self.denials.clear();
        self.tags = Tags::default();
    }
}

fn insert_grant(list: &mut ThinVec<Grant>, principal: PrincipalId, privilege: Privilege, stamp: &Stamp) {
    if let Err(at) = list.binary_search_by_key(&(principal, privilege), |grant| (grant.principal, grant.privilege)) {
        // Most objects have one grant, and there may be a million of them.
        list.reserve_exact(usize::from(list.is_empty()));
        list.insert(at, Grant { principal, privilege, stamp: stamp.clone() });
    }
}

/// The entries of a sorted list that name one principal.
pub(crate) fn grants_to(list: &[Grant], principal: PrincipalId) -> impl Iterator<Item = &Grant> {
    let start = list.partition_point(|grant| grant.principal < principal);
    list[start..].iter().take_while(move |grant| grant.principal == principal)
}
