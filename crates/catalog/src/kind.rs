//! The kinds of securable, and the one table of which privilege applies to which.

use lakeward_types::{Error, quote_name};
use serde::{Deserialize, Serialize};

use crate::class;
use crate::privilege::Privilege::{self, *};
use crate::privilege::PrivilegeSet;

/// The kind of a securable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Metastore,
    Catalog,
    Schema,
    Table,
    View,
    MaterializedView,
    Volume,
    Function,
    Model,
    ExternalLocation,
    StorageCredential,
    ServiceCredential,
    Connection,
    Share,
    Recipient,
    ExternalMetadata,
    /// The account's governed tags as a whole. It is a root beside the metastore.
    AllGovernedTags,
    GovernedTag,
    AnyFile,
    AnonymousFunction,
    Procedure,
    StreamingTable,
    Provider,
}

/// A set of kinds whose names must be distinct within a parent, such as tables and views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Namespace(Kind);

const MANAGED: PrivilegeSet = PrivilegeSet::of(&[Manage, ReadMetadata]);
const TAGGED: PrivilegeSet = MANAGED.and(&[ApplyTag]);
const METASTORE: PrivilegeSet = PrivilegeSet::of(&[
    CreateCatalog,
    CreateCleanRoom,
    CreateConnection,
    CreateExternalLocation,
    CreateExternalMetadata,
    CreateForeignCatalog,
    CreateProvider,
    CreateRecipient,
    CreateServiceCredential,
    CreateShare,
    CreateStorageCredential,
    ManageAllowlist,
    ReadMetadata,
    SetSharePermission,
    UseMarketplaceAssets,
    UseProvider,
    UseRecipient,
    UseShare,
]);
const CATALOG: PrivilegeSet = TAGGED.and(&[Browse, CreateSchema, UseCatalog]);
const SCHEMA: PrivilegeSet = TAGGED.and(&[
    CreateFeature,
    CreateFunction,
    CreateMaterializedView,
    CreateModel,
    CreateSecret,
    CreateService,
    CreateTable,
    CreateVolume,
    UseSchema,
]);
const TABLE: PrivilegeSet = TAGGED.and(&[Select, Modify, Insert, Update, Delete]);
const INSIDE_SCHEMA: PrivilegeSet =
    TABLE.and(&[Refresh, Execute, ReadVolume, WriteVolume, ReadFeature, ReadSecret, WriteSecret, ReferenceSecret]);
const FILES: PrivilegeSet = MANAGED.and(&[CreateExternalTable, ReadFiles, WriteFiles]);

impl Kind {
    /// The privileges that let their holder do something to an object of this kind itself.
    pub(crate) fn own_privileges(self) -> PrivilegeSet {
        match self {
            Self::Metastore => METASTORE,
            Self::Catalog => CATALOG,
            Self::Schema => SCHEMA.and(&[ExternalUseSchema]),
            Self::Table => TABLE,
            Self::View => TAGGED.and(&[Select]),
            Self::MaterializedView => TAGGED.and(&[Select, Refresh]),
            Self::StreamingTable => TABLE.and(&[Refresh]),
            Self::Volume => TAGGED.and(&[ReadVolume, WriteVolume]),
            Self::Function | Self::Procedure => TAGGED.and(&[Execute]),
            Self::Model => TAGGED.and(&[Execute, CreateModelVersion]),
            Self::ExternalLocation => FILES.and(&[
                Browse,
                CreateExternalVolume,
                CreateForeignSecurable,
                CreateManagedStorage,
                ExternalUseLocation,
            ]),
            Self::StorageCredential => FILES.and(&[CreateExternalLocation]),
            Self::ServiceCredential => MANAGED.and(&[Access, CreateConnection]),
            Self::Connection => MANAGED.and(&[CreateForeignCatalog, UseConnection]),
            Self::Share | Self::Recipient | Self::Provider => MANAGED,
            Self::ExternalMetadata => TAGGED.and(&[Browse, Modify]),
            Self::AllGovernedTags => PrivilegeSet::of(&[Create, Assign, Manage]),
            Self::GovernedTag => PrivilegeSet::of(&[Assign, Manage]),
            Self::AnyFile | Self::AnonymousFunction => PrivilegeSet::default(),
        }
    }

    /// What `GRANT` accepts on it: its own privileges, and those that a container passes down.
    pub fn grantable(self) -> PrivilegeSet {
        match self {
            Self::Metastore | Self::AllGovernedTags | Self::GovernedTag => self.own_privileges(),
            Self::Share | Self::Recipient | Self::Provider => PrivilegeSet::default(),
            Self::Catalog => CATALOG.union(SCHEMA).union(INSIDE_SCHEMA).and(&[All]),
            Self::Schema => self.own_privileges().union(INSIDE_SCHEMA).and(&[All]),
            // A function can be tagged, but APPLY TAG reaches it only from above.
            Self::Function | Self::Procedure => {
                self.own_privileges().without(PrivilegeSet::of(&[ApplyTag])).and(&[All])
            }
            _ => self.own_privileges().and(&[All]),
        }
    }

    /// The privilege that ordinary use of it needs, such as `SELECT` for a table.
    pub fn use_privilege(self) -> Option<Privilege> {
        match self {
            Self::Catalog => Some(UseCatalog),
            Self::Schema => Some(UseSchema),
            Self::Table | Self::View | Self::MaterializedView | Self::StreamingTable => Some(Select),
            Self::Volume => Some(ReadVolume),
            Self::Function | Self::Procedure | Self::Model => Some(Execute),
            _ => None,
        }
    }

    /// The privilege that people usually ask for and ask about. Unlike [`Self::use_privilege`], it is no access rule.
    pub fn usual_privilege(self) -> Option<Privilege> {
        let others = [ReadFiles, Access, UseConnection, Assign, Browse];
        self.use_privilege().or_else(|| others.into_iter().find(|privilege| self.grantable().contains(*privilege)))
    }

    /// The privilege on the parent that creating one takes.
    pub fn create_privilege(self) -> Option<Privilege> {
        Some(match self {
            Self::Catalog => CreateCatalog,
            Self::Schema => CreateSchema,
            Self::Table | Self::View | Self::StreamingTable => CreateTable,
            Self::MaterializedView => CreateMaterializedView,
            Self::Volume => CreateVolume,
            Self::Function | Self::Procedure => CreateFunction,
            Self::Model => CreateModel,
            Self::ExternalLocation => CreateExternalLocation,
            Self::StorageCredential => CreateStorageCredential,
            Self::ServiceCredential => CreateServiceCredential,
            Self::Connection => CreateConnection,
            Self::Share => CreateShare,
            Self::Recipient => CreateRecipient,
            Self::Provider => CreateProvider,
            Self::ExternalMetadata => CreateExternalMetadata,
            Self::GovernedTag => Create,
            Self::Metastore | Self::AllGovernedTags | Self::AnyFile | Self::AnonymousFunction => return None,
        })
    }

    /// The kind of its parent, where that is a catalog or schema.
    pub fn container(self) -> Option<Self> {
        match self.namespace().0 {
            Self::Schema => Some(Self::Catalog),
            Self::Table | Self::Volume | Self::Function => Some(Self::Schema),
            _ => None,
        }
    }

    /// Whether it is a catalog or a schema.
    pub fn is_container(self) -> bool {
        matches!(self, Self::Catalog | Self::Schema)
    }

    /// Whether it is an object of Delta Sharing. Nothing is granted on these: privileges on the metastore cover them.
    pub fn is_for_sharing(self) -> bool {
        matches!(self, Self::Share | Self::Recipient | Self::Provider)
    }

    /// Whether an object of this kind runs with its owner's rights.
    pub fn runs_as_owner(self) -> bool {
        self.is_refreshed() || matches!(self, Self::View | Self::Function | Self::Procedure | Self::Model)
    }

    /// Whether it stores the rows of a query, which a refresh runs as its owner.
    pub fn is_refreshed(self) -> bool {
        matches!(self, Self::MaterializedView | Self::StreamingTable)
    }

    /// Whether its rows can be written, and it keeps their history.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Table | Self::StreamingTable)
    }

    /// Whether it is a table or a view, of any kind.
    pub fn is_relation(self) -> bool {
        self.namespace().0 == Self::Table
    }

    /// The namespace in which the names of this kind must be distinct.
    pub fn namespace(self) -> Namespace {
        Namespace(match self {
            Self::View | Self::MaterializedView | Self::StreamingTable => Self::Table,
            Self::Procedure | Self::Model => Self::Function,
            Self::ServiceCredential => Self::StorageCredential,
            other => other,
        })
    }

    /// Its SQL keyword, as Lakeward's statements and results write it.
    pub fn keyword(self) -> &'static str {
        self.words().0
    }

    /// Its name in `SHOW GRANTS`, where a view is a table and a model a function.
    pub fn object_type(self) -> &'static str {
        if self.container().is_some() { self.namespace().0.keyword() } else { self.keyword() }
    }

    /// Its name in Databricks' refusals.
    pub fn title(self) -> &'static str {
        self.words().1
    }

    /// Its name in a sentence.
    pub fn noun(self) -> String {
        self.keyword().to_lowercase()
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Metastore => ("METASTORE", "Metastore"),
            Self::Catalog => ("CATALOG", "Catalog"),
            Self::Schema => ("SCHEMA", "Schema"),
            Self::Table => ("TABLE", "Table"),
            Self::View => ("VIEW", "Table"),
            Self::MaterializedView => ("MATERIALIZED VIEW", "Table"),
            Self::StreamingTable => ("STREAMING TABLE", "Table"),
            Self::Volume => ("VOLUME", "Volume"),
            Self::Function => ("FUNCTION", "Routine or Model"),
            Self::Procedure => ("PROCEDURE", "Routine or Model"),
            Self::Model => ("MODEL", "Routine or Model"),
            Self::ExternalLocation => ("EXTERNAL LOCATION", "External Location"),
            Self::StorageCredential => ("STORAGE CREDENTIAL", "Storage Credential"),
            Self::ServiceCredential => ("SERVICE CREDENTIAL", "Credential"),
            Self::Connection => ("CONNECTION", "Connection"),
            Self::Share => ("SHARE", "Share"),
            Self::Recipient => ("RECIPIENT", "Recipient"),
            Self::Provider => ("PROVIDER", "Provider"),
            Self::ExternalMetadata => ("EXTERNAL METADATA", "External Metadata"),
            Self::AllGovernedTags => ("ALL GOVERNED TAGS", "Account"),
            Self::GovernedTag => ("GOVERNED TAG", "Governed Tag"),
            Self::AnyFile => ("ANY FILE", "Any File"),
            Self::AnonymousFunction => ("ANONYMOUS FUNCTION", "Anonymous Function"),
        }
    }

    /// Databricks' error for a missing object of this kind.
    pub fn not_found<S: AsRef<str>>(self, name: &[S]) -> Error {
        let (quoted, plain) = (quote_name(name), name.last().map_or("", AsRef::as_ref));
        let class = match self {
            Self::Catalog => {
                return class::NO_SUCH_CATALOG_EXCEPTION.error(format!("Catalog '{plain}' was not found."));
            }
            Self::Schema => return class::SCHEMA_NOT_FOUND.error(format!("The schema {quoted} cannot be found.")),
            Self::Table | Self::View | Self::MaterializedView | Self::StreamingTable => {
                return class::TABLE_OR_VIEW_NOT_FOUND.error(format!("The table or view {quoted} cannot be found."));
            }
            Self::Volume => return class::UC_VOLUME_NOT_FOUND.error(format!("Volume {quoted} does not exist.")),
            Self::Function | Self::Procedure | Self::Model => {
                return class::ROUTINE_NOT_FOUND.error(format!("The routine {quoted} cannot be found."));
            }
            Self::GovernedTag => {
                return class::NOT_FOUND.error(format!("Tag policy with name {plain} not found in the account."));
            }
            Self::ExternalLocation => class::NO_SUCH_EXTERNAL_LOCATION_EXCEPTION,
            Self::StorageCredential => class::NO_SUCH_STORAGE_CREDENTIAL_EXCEPTION,
            Self::ServiceCredential => class::NO_SUCH_CREDENTIAL_EXCEPTION,
            Self::Connection => class::CONNECTION_NOT_FOUND,
            Self::Share => class::NO_SUCH_SHARE_EXCEPTION,
            Self::Recipient => class::NO_SUCH_RECIPIENT_EXCEPTION,
            _ => class::NOT_FOUND,
        };
        class.error(format!("{} '{plain}' does not exist.", self.title()))
    }

    /// Databricks' error for a name of this kind that is already taken.
    pub fn already_exists<S: AsRef<str>>(self, name: &[S]) -> Error {
        let (class, noun) = match self.namespace().0 {
            Self::Schema => (class::SCHEMA_ALREADY_EXISTS, Some("schema")),
            Self::Table => (class::TABLE_OR_VIEW_ALREADY_EXISTS, Some("table or view")),
            Self::Volume => (class::VOLUME_ALREADY_EXISTS, Some("volume")),
            Self::Function => (class::ROUTINE_ALREADY_EXISTS, Some("routine")),
            Self::Catalog => (class::CATALOG_ALREADY_EXISTS, None),
            Self::ExternalLocation => (class::EXTERNAL_LOCATION_ALREADY_EXISTS, None),
            Self::Connection => (class::CONNECTION_ALREADY_EXISTS, None),
            Self::Share => (class::SHARE_ALREADY_EXISTS, None),
            Self::Recipient => (class::RECIPIENT_ALREADY_EXISTS, None),
            _ => (class::ALREADY_EXISTS, None),
        };
        class.error(match noun {
            Some(noun) => format!("Cannot create {noun} {} because it already exists.", quote_name(name)),
            None => format!("{} '{}' already exists.", self.title(), name.last().map_or("", AsRef::as_ref)),
        })
    }
}

/// The privileges that apply to an object of this kind itself, in `hive_metastore`.
pub(crate) fn legacy_own_privileges(kind: Kind) -> PrivilegeSet {
    PrivilegeSet::of(match kind {
        Kind::Catalog => &[Create, ModifyClasspath],
        Kind::Schema => &[Usage, Create, CreateNamedFunction, ReadMetadata],
        Kind::Table => &[Select, Modify, ReadMetadata],
        Kind::View => &[Select, ReadMetadata],
        Kind::AnyFile => &[Select, Modify],
        _ => &[Select],
    })
}

/// The privileges that `GRANT` accepts on this kind in `hive_metastore`.
pub(crate) fn legacy_grantable(kind: Kind) -> PrivilegeSet {
    let inside = PrivilegeSet::of(&[Usage, Select, Modify, ReadMetadata, CreateNamedFunction]);
    legacy_own_privileges(kind).and(&[All]).union(if kind.is_container() { inside } else { PrivilegeSet::default() })
}
