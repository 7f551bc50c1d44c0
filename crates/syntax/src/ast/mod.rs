//! The syntax trees of statements. Names are not resolved, so a name may refer to an object that does not exist.
//!
//! Variables, parameter markers and `IDENTIFIER()` have already been replaced in these trees.

mod build;
mod create;
mod keyword;
mod name;
mod pipeline;
mod policy;
mod request;
mod scripting;
mod sql;
mod table;
mod token;
mod write;

pub(crate) use build::query_of;
pub use create::*;
pub use name::*;
pub use pipeline::*;
pub use policy::*;
pub use request::*;
pub use scripting::*;
pub use sql::*;
pub use table::*;
pub use token::*;
pub use write::*;

use lakeward_types::DataType;

/// Keys and values in the order written, as in `TBLPROPERTIES` and `OPTIONS`. No key is repeated.
pub type Properties = Vec<(String, String)>;

/// One parsed statement. Its `Display` gives SQL that parses back to an equal statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// `GRANT`, `REVOKE` or `DENY`. On a share, the principal is a recipient.
    Permission {
        verb: Verb,
        privileges: Vec<Privilege>,
        on: Object,
        principal: Ident,
    },
    Create(Box<Create>),
    /// `ALTER`, and the other statements that change an object: `COMMENT ON`, `SET TAG` and `UNSET TAG`.
    Alter {
        object: Object,
        change: Change,
    },
    Drop {
        object: Object,
        if_exists: bool,
        temporary: bool,
        behavior: DropBehavior,
    },
    Undrop {
        kind: ObjectType,
        target: UndropTarget,
    },
    Principal(PrincipalStatement),
    Token(TokenStatement),
    Request(RequestStatement),
    CreateWorkspaceCatalog(Ident),
    /// `CREATE FOREIGN SCHEMA` or `CREATE FOREIGN TABLE`, which says what a foreign or shared catalog holds.
    CreateForeign(Box<Create>),
    Policy(Box<PolicyStatement>),
    /// `CREATE EXTERNAL LINEAGE`, or `DROP EXTERNAL LINEAGE`.
    ExternalLineage {
        create: bool,
        from: Object,
        to: Object,
    },
    Show(Show),
    /// `DESCRIBE`. `column` is a column of a relation, or a field inside one.
    Describe {
        object: Object,
        extended: bool,
        column: Option<Name>,
    },
    DescribeQuery(Query),
    DescribeAsJson(Name),
    CopyInto(Box<CopyInto>),
    /// `PUT` of a local file into a volume.
    PutFile {
        local: String,
        path: String,
        overwrite: bool,
    },
    RemoveFile(String),
    DescribeHistory {
        table: Name,
        limit: Option<u64>,
    },
    DescribeDetail(Name),
    /// `LIST`, which shows the files at a path.
    List {
        path: String,
        credential: Option<Ident>,
        limit: Option<u64>,
    },
    Query(Query),
    Write(Box<Write>),
    Truncate(Name),
    Restore {
        table: Name,
        to: AsOf,
    },
    /// `REFRESH MATERIALIZED VIEW`, or `REFRESH TABLE`.
    Refresh {
        object: Object,
        is_full: bool,
    },
    /// `CREATE FLOW`, or `APPLY CHANGES`, which takes the name of its table.
    CreateFlow {
        name: Ident,
        table: Name,
        flow: Box<Flow>,
    },
    /// `OPTIMIZE`, `VACUUM` or `ANALYZE`, none of which changes the table's rows.
    Maintain {
        table: Name,
        work: Maintenance,
    },
    Block(Compound),
    /// `CALL`. An argument has a name if one is written, and no value if it is `DEFAULT`.
    Call {
        procedure: Name,
        arguments: Vec<(Option<Ident>, Option<Expression>)>,
    },
    Session(SessionStatement),
    Review(Review),
}

/// Which statement a [`Statement::Permission`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Grant,
    Revoke,
    Deny,
}

/// A privilege's words in upper case, joined by single spaces, underscores kept. The parser accepts any words.
pub type Privilege = Ident;

/// What a [`Statement::Alter`] changes about its object.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Owner(Ident),
    Rename(Name),
    Comment(Option<String>),
    /// Changes the tags of `column` if it is given, and otherwise those of the object.
    Tags {
        column: Option<Ident>,
        change: TagChange,
    },
    /// `TBLPROPERTIES`, a schema's `DBPROPERTIES` or a recipient's `PROPERTIES`.
    SetProperties(Properties),
    UnsetProperties {
        keys: Vec<String>,
        if_exists: bool,
    },
    PredictiveOptimization(Predictive),
    ManagedLocation(String),
    RetainDropped(Span),
    /// `COMMENT ON COLUMN` and `COMMENT ON TABLE ... COLUMN`. Both also work on views.
    ColumnComments(Vec<(Ident, Option<String>)>),
    Table(TableChange),
    ViewQuery(Query),
    /// A governed tag's allowed values. Its description is a [`Change::Comment`].
    AllowedValues(Vec<String>),
    Url {
        url: String,
        force: bool,
    },
    Credential(Ident),
    Restriction(Restriction),
    MetricView(MetricView),
    SchemaMode(lakeward_types::SchemaMode),
    /// `DEFAULT COLLATION UTF8_BINARY`, which is what every object has here.
    DefaultCollation,
    /// `ADD SCHEDULE` or `ALTER SCHEDULE`, or with `None`, `DROP SCHEDULE`.
    Schedule(Option<Schedule>),
    Options(Properties),
    Share(ShareChange),
}

/// A change to the tags of an object or a column.
#[derive(Clone, Debug, PartialEq)]
pub enum TagChange {
    /// `SET TAG ON`, which fails if the key is already set. `value` is empty if none was written.
    Add { key: String, value: String },
    /// `SET TAGS`, which overwrites.
    Set(Properties),
    /// `UNSET TAG ON`.
    Remove(String),
    /// `UNSET TAGS`.
    Unset(Vec<String>),
}

/// What `ALTER SHARE` does to the share's contents.
#[derive(Clone, Debug, PartialEq)]
pub enum ShareChange {
    /// `ADD`, or `ALTER` if `existing` is true.
    Put {
        existing: bool,
        object: Object,
        comment: Option<String>,
        /// The text of the `PARTITION` clause, without that word.
        partitions: Option<String>,
        alias: Option<Name>,
        history: Option<bool>,
    },
    Remove(Object),
}

/// The setting of `PREDICTIVE OPTIMIZATION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predictive {
    Enable,
    Disable,
    Inherit,
}

/// A length of time, such as `7 DAYS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub hours: u32,
}

/// The keyword at the end of a `DROP`, which says what to do if other objects depend on the one dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DropBehavior {
    #[default]
    Restrict,
    Cascade,
    Force,
}

/// How `UNDROP` identifies the dropped object: by name, or `WITH ID`.
#[derive(Clone, Debug, PartialEq)]
pub enum UndropTarget {
    Name(Name),
    Id(String),
}

/// Which statement a [`Statement::Maintain`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maintenance {
    Optimize,
    Vacuum { retain: Option<Span>, dry_run: bool },
    Analyze,
}

/// A change to where a catalog, external location or credential can be used, or to whether it can be written.
#[derive(Clone, Debug, PartialEq)]
pub enum Restriction {
    Isolated(bool),
    Bind { workspace: Ident, is_read_only: bool },
    Unbind(Ident),
    ReadOnly(bool),
}

/// A statement that creates or drops a user, service principal or group, or changes a group's members.
#[derive(Clone, Debug, PartialEq)]
pub enum PrincipalStatement {
    Create {
        kind: PrincipalType,
        name: Ident,
        if_not_exists: bool,
        display_name: Option<String>,
        members: Members,
    },
    /// `DROP GROUP` has the kind [`PrincipalType::Group`], whichever kind of group it names.
    Drop {
        kind: PrincipalType,
        name: Ident,
        if_exists: bool,
    },
    AddMembers {
        group: Ident,
        members: Members,
    },
    DropMembers {
        group: Ident,
        members: Members,
    },
    SetActive {
        kind: PrincipalType,
        name: Ident,
        is_active: bool,
    },
    /// Changes the display name of a service principal.
    SetDisplayName {
        name: Ident,
        display_name: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrincipalType {
    User,
    ServicePrincipal,
    Group,
    WorkspaceGroup,
}

/// The users and groups listed in `CREATE GROUP` or `ALTER GROUP`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Members {
    pub users: Vec<Ident>,
    pub groups: Vec<Ident>,
}

/// A `SHOW` statement. `within` is the name after `IN` or `FROM`, and `pattern` is the string after `LIKE`.
#[derive(Clone, Debug, PartialEq)]
pub enum Show {
    Grants {
        principal: Option<Ident>,
        on: Object,
    },
    GrantsToRecipient(Ident),
    /// A listing of one kind of object, such as `SHOW CATALOGS` or `SHOW TABLES IN s LIKE 'a*'`.
    Objects {
        kind: ObjectType,
        within: Option<Name>,
        pattern: Option<String>,
    },
    Functions {
        which: FunctionSet,
        within: Option<Name>,
        pattern: Option<String>,
    },
    TableExtended {
        within: Option<Name>,
        pattern: String,
    },
    Dropped {
        kind: ObjectType,
        within: Option<Name>,
        limit: Option<u64>,
    },
    /// `SHOW COLUMNS`. In the form `IN t IN s`, the schema is added to the table's name.
    Columns(Name),
    CreateTable(Name),
    Properties {
        table: Name,
        key: Option<String>,
    },
    Partitions(Name),
    AllInShare(Ident),
    Bindings(Object),
    SharesInProvider {
        provider: Ident,
        pattern: Option<String>,
    },
    /// A listing across schemas, as drivers ask for it.
    Metadata(MetadataListing),
    Users {
        pattern: Option<String>,
    },
    /// `member` is what follows `WITH USER` or `WITH GROUP`.
    Groups {
        member: Option<(PrincipalType, Ident)>,
        pattern: Option<String>,
    },
    CurrentSchema,
}

/// Which functions `SHOW FUNCTIONS` lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionSet {
    User,
    System,
    All,
}

/// A statement about the session: its current schema, user, clock, settings, widgets or variables.
#[derive(Clone, Debug, PartialEq)]
pub enum SessionStatement {
    /// `USE CATALOG` or `USE SCHEMA`.
    Use(Object),
    /// `SET SESSION AUTHORIZATION`, or `RESET SESSION AUTHORIZATION` if there is no principal.
    Authorization(Option<Ident>),
    AdvanceClock(Span),
    Workspace(Ident),
    /// `SET key = value`, a configuration setting. The value is the rest of the statement, trimmed.
    Configure {
        key: String,
        value: String,
    },
    CreateWidget {
        name: String,
        default: String,
    },
    RemoveWidget(String),
    Declare {
        names: Vec<Ident>,
        or_replace: bool,
        data_type: Option<DataType>,
        default: Option<Expression>,
    },
    /// `SET VAR`. An expression of `None` means `DEFAULT`.
    SetVariables(Vec<(Name, Option<Expression>)>),
    SetVariablesFromQuery {
        names: Vec<Name>,
        query: Query,
    },
    DropVariable {
        name: Ident,
        if_exists: bool,
    },
    ExecuteImmediate {
        sql: Expression,
        into: Vec<Name>,
        using: Vec<(Expression, Option<Ident>)>,
    },
}

/// The statements that Lakeward adds for reviewing access and lineage. Databricks does not have them.
#[derive(Clone, Debug, PartialEq)]
pub enum Review {
    Assert { principal: Ident, can: bool, privileges: Vec<Privilege>, on: Object },
    AssertOnly { principals: Vec<Ident>, privilege: Privilege, on: Object },
    AssertEmpty(Query),
    ExplainAccess { principal: Option<Ident>, statement: Box<Statement> },
    ShowAccess { principal: Option<Ident>, on: Option<Object> },
    ShowColumnAccess { principal: Option<Ident>, table: Object, column: Ident },
    Search(String),
    ShowLineage { direction: Option<Direction>, of: Object, column: Option<Ident> },
    Classify(Object),
    DraftComments(Object),
    ShowChanges,
    ShowMemberships(Ident),
    RecordUse { privilege: Privilege, on: Object, principal: Ident, first_day: String, last_day: String },
}

/// The direction in which `SHOW LINEAGE` follows the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Upstream,
    Downstream,
}

/// `SHOW SCHEMAS IN ALL CATALOGS`, or `SHOW TABLES` or `SHOW COLUMNS` with `IN CATALOG` or `IN ALL CATALOGS`.
#[derive(Clone, Debug, PartialEq)]
pub struct MetadataListing {
    pub level: MetadataLevel,
    /// `None` for all catalogs.
    pub catalog: Option<Ident>,
    /// The patterns for the schema, the table and the column.
    pub patterns: [Option<String>; 3],
}

/// What a [`MetadataListing`] has a row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetadataLevel {
    Schemas,
    Tables,
    Columns,
}
