//! Identifiers, dotted names and the kinds of object that they refer to.

use std::fmt;

use lakeward_types::{Position, quoted_if_needed};

/// One identifier, without its backticks and in the case it was written.
#[derive(Clone, Debug)]
pub struct Ident {
    pub text: String,
    pub position: Position,
}

/// A dotted name, each part without its backticks and in the case it was written.
#[derive(Clone, Debug)]
pub struct Name {
    pub parts: Vec<String>,
    pub position: Position,
}

// Equality ignores the position, so that a printed and reparsed statement equals the original.
impl PartialEq for Ident {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl From<Ident> for Name {
    fn from(ident: Ident) -> Self {
        Self { parts: vec![ident.text], position: ident.position }
    }
}

/// A reference to a securable. The name has no parts if none is written, as in `METASTORE`, `ANY FILE`, or `CATALOG`
/// for the current catalog.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: ObjectType,
    pub name: Name,
}

/// The kind of a securable, as a statement writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectType {
    Metastore,
    Catalog,
    Schema,
    /// Also used when the keyword is left out, and for the relation in `COLUMN name.id`.
    Table,
    View,
    MaterializedView,
    StreamingTable,
    Volume,
    Function,
    Model,
    ExternalLocation,
    /// `CREDENTIAL` alone, which may be a storage or a service credential.
    Credential,
    StorageCredential,
    ServiceCredential,
    Connection,
    Share,
    Recipient,
    Provider,
    ExternalMetadata,
    GovernedTag,
    AllGovernedTags,
    AnyFile,
    AnonymousFunction,
    Procedure,
}

impl ObjectType {
    /// The kinds that `COMMENT ON` takes.
    pub const COMMENTABLE: [Self; 12] = {
        use ObjectType::*;
        [
            Table,
            Schema,
            Catalog,
            View,
            MaterializedView,
            Volume,
            Model,
            Connection,
            Share,
            Recipient,
            Provider,
            ExternalMetadata,
        ]
    };
    /// The kinds that `SET TAG ON` takes.
    pub const TAGGABLE: [Self; 9] = {
        use ObjectType::*;
        [Table, Schema, Catalog, View, MaterializedView, Volume, Function, Model, ExternalMetadata]
    };

    /// The kind that Databricks' `GRANT` has for it.
    pub const fn in_grants(self) -> Self {
        match self {
            Self::Model => Self::Function,
            Self::StreamingTable => Self::Table,
            other => other,
        }
    }

    /// The words that name the kind in SQL, such as `EXTERNAL LOCATION`.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Metastore => "METASTORE",
            Self::Catalog => "CATALOG",
            Self::Schema => "SCHEMA",
            Self::Table => "TABLE",
            Self::View => "VIEW",
            Self::MaterializedView => "MATERIALIZED VIEW",
            Self::StreamingTable => "STREAMING TABLE",
            Self::Volume => "VOLUME",
            Self::Function => "FUNCTION",
            Self::Procedure => "PROCEDURE",
            Self::Model => "MODEL",
            Self::ExternalLocation => "EXTERNAL LOCATION",
            Self::Credential => "CREDENTIAL",
            Self::StorageCredential => "STORAGE CREDENTIAL",
            Self::ServiceCredential => "SERVICE CREDENTIAL",
            Self::Connection => "CONNECTION",
            Self::Share => "SHARE",
            Self::Recipient => "RECIPIENT",
            Self::Provider => "PROVIDER",
            Self::ExternalMetadata => "EXTERNAL METADATA",
            Self::GovernedTag => "GOVERNED TAG",
            Self::AllGovernedTags => "ALL GOVERNED TAGS",
            Self::AnyFile => "ANY FILE",
            Self::AnonymousFunction => "ANONYMOUS FUNCTION",
        }
    }

    /// The plural keyword, as in `SHOW EXTERNAL LOCATIONS` and a policy's `FOR TABLES`.
    pub(crate) const fn plural(self) -> &'static str {
        match self {
            Self::Catalog => "CATALOGS",
            Self::Schema => "SCHEMAS",
            Self::Table => "TABLES",
            Self::View => "VIEWS",
            Self::MaterializedView => "MATERIALIZED VIEWS",
            Self::StreamingTable => "STREAMING TABLES",
            Self::Volume => "VOLUMES",
            Self::Function => "FUNCTIONS",
            Self::Procedure => "PROCEDURES",
            Self::Model => "MODELS",
            Self::ExternalLocation => "EXTERNAL LOCATIONS",
            Self::Credential => "CREDENTIALS",
            Self::StorageCredential => "STORAGE CREDENTIALS",
            Self::ServiceCredential => "SERVICE CREDENTIALS",
            Self::Connection => "CONNECTIONS",
            Self::Share => "SHARES",
            Self::Recipient => "RECIPIENTS",
            Self::Provider => "PROVIDERS",
            Self::GovernedTag => "GOVERNED TAGS",
            _ => self.keyword(),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.iter().map(|part| quoted_if_needed(part)).collect::<Vec<_>>().join("."))
    }
}

/// The kind and the name: `SCHEMA shop.marts`.
impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.name.parts.is_empty() { "" } else { " " };
        write!(f, "{}{separator}{}", self.kind.keyword(), self.name)
    }
}
