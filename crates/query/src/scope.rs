//! What a statement may see, as plain data.
//!
//! The caller asks for a statement's [`References`], authorizes them and hands back a [`Scope`]. Planning sees nothing
//! else, so a name that was not authorized cannot be read.

use std::collections::BTreeSet;
use std::sync::Arc;

use lakeward_syntax::ast::{AsOf, Expression, Name, Properties, Query};
use lakeward_types::{DataType, Error, Result, ResultColumn, Row, Timestamp, Value};

use crate::{ColumnId, TableData};

/// The external names that a piece of SQL refers to, each once, in the order written. Its own CTEs and the built-in
/// functions are not included.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct References {
    pub relations: Vec<RelationName>,
    pub functions: Vec<Name>,
    /// Whether it is or contains a query.
    pub has_subquery: bool,
    /// The error for a table function that is not emulated, and so may read data that is not listed here.
    pub unknown_source: Option<lakeward_types::Error>,
}

/// What can stand in a `FROM` clause and comes from outside the query.
#[derive(Clone, Debug, PartialEq)]
pub enum RelationName {
    Named {
        name: Name,
        as_of: Option<AsOf>,
    },
    /// `(DESCRIBE HISTORY name)`
    History(Name),
    /// `table_changes(name, start, end)`
    Changes {
        name: Name,
        start: AsOf,
        end: Option<AsOf>,
    },
    /// A path query such as ``csv.`path` ``, or a call of `read_files`. Option keys are in lower case.
    Files {
        path: String,
        format: Option<String>,
        options: Properties,
        read_files: bool,
    },
}

/// The resolved [`References`] of one piece of SQL. Each view and function has its own scope.
#[derive(Clone, Default)]
pub struct Scope {
    pub relations: Vec<(RelationName, Arc<Relation>)>,
    pub functions: Vec<(Name, Arc<Function>)>,
    /// Of two variables with one name, the first hides the second.
    pub variables: Vec<Variable>,
}

/// A variable of a session, a block or a procedure. Its names are in lower case.
#[derive(Clone)]
pub struct Variable {
    /// Any suffix of this can qualify the name.
    pub qualifier: Vec<String>,
    pub name: String,
    pub value: TypedValue,
}

/// A value with its SQL type.
#[derive(Clone, Debug, PartialEq)]
pub struct TypedValue {
    pub value: Value,
    pub data_type: DataType,
}

/// The caller's own number for a relation, handed back in lineage and in requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelationId(pub usize);

/// A table, a view or a system table that a statement may read.
pub struct Relation {
    pub id: RelationId,
    /// The full name, in lower case. Any suffix of it can qualify a column.
    pub name: Vec<String>,
    pub content: Content,
}

/// Where a relation's rows come from.
pub enum Content {
    Table(Table),
    View(View),
    /// Rows that [`QueryContext::generate`] makes on demand.
    Generated {
        columns: Vec<ResultColumn>,
        /// Whether each row takes so much work that it pays to run the other side of a join first, and ask only for
        /// the rows that can match.
        is_costly: bool,
    },
}

/// A table's columns and stored rows, with the row filter and masks that apply to the reader.
pub struct Table {
    pub columns: Vec<Column>,
    pub data: TableData,
    pub row_filter: Option<Call>,
    /// Whether the table is only assumed to exist, so that it may have unlisted columns: see
    /// [`QueryError::UnlistedColumn`].
    pub assumed: bool,
}

/// A column of a [`Table`].
pub struct Column {
    pub id: ColumnId,
    pub name: String,
    pub data_type: DataType,
    /// Its arguments start with the column itself.
    pub mask: Option<Call>,
}

/// A mask or row filter. It sees the true values of its arguments.
pub struct Call {
    pub function: Arc<Function>,
    pub arguments: Vec<CallArgument>,
}

/// An argument of a mask or row filter.
pub enum CallArgument {
    Column(ColumnId),
    Literal(Expression),
}

/// A view's definition, with the scope in which its names are resolved.
pub struct View {
    /// The view's columns, each with the name of the query's column that fills it.
    pub columns: Vec<(ResultColumn, String)>,
    pub query: Query,
    pub scope: Scope,
    /// Whether a column may be cast to its type only if nothing can be lost.
    pub allows_only_widening: bool,
    pub metrics: Option<lakeward_types::Metrics>,
}

/// A user-defined function, with the scope in which the names in its body are resolved.
pub struct Function {
    /// The full name, in lower case.
    pub name: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub body: Body,
    pub scope: Scope,
}

/// A parameter of a user-defined function.
pub struct Parameter {
    pub name: String,
    pub data_type: DataType,
    pub default: Option<Expression>,
}

/// A function's body. `returns` is `None` only while a function is being created without a declared return type or
/// column list.
pub enum Body {
    Scalar {
        expression: Expression,
        returns: Option<DataType>,
    },
    Table {
        query: Query,
        returns: Option<Vec<ResultColumn>>,
    },
    /// Python, or assumed to exist. It can be planned, as in a view's definition; running it fails with `error`.
    Opaque {
        returns: DataType,
        /// Text that distinguishes it from other opaque functions: its code, or its name if the code is unknown.
        text: String,
        error: Error,
    },
}

/// The constraints and column defaults of a write's target. It lists every column, in the order of [`Table::columns`].
#[derive(Default)]
pub struct WriteRules {
    pub columns: Vec<ColumnRule>,
    /// `CHECK` constraints and their names.
    pub checks: Vec<(String, Expression)>,
    /// The partition columns, if an overwrite replaces only the partitions that it writes to.
    pub dynamic_partitions: Vec<ColumnId>,
}

/// The constraint and the default of one column.
pub struct ColumnRule {
    pub not_null: bool,
    pub fill: Option<Fill>,
}

/// How a column gets its value when a write does not provide one.
pub enum Fill {
    Default(Expression),
    Generated(Expression),
    Identity { always: bool, next: i64, step: i64 },
}

/// The current user, catalog, schema and time. They are the same inside views, functions and masks.
pub struct QueryContext<'a> {
    pub user: String,
    pub account_groups: BTreeSet<String>,
    pub workspace_groups: BTreeSet<String>,
    pub metastore: String,
    pub catalog: String,
    pub schema: String,
    pub now: Timestamp,
    /// Makes the rows of a [`Content::Generated`]. It may ignore any of the equalities.
    pub generate: Generate<'a>,
}

/// Produces the rows of a system table, given the equalities that the query requires of them.
pub type Generate<'a> = &'a dyn Fn(RelationId, &[EqualityFilter], RowSink) -> Result<()>;

/// Takes the next row of a system table, and returns whether more are wanted.
pub type RowSink<'a> = &'a dyn Fn(Row) -> Result<bool>;

/// A hint that the query keeps only rows whose string column has one of these values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EqualityFilter {
    pub column: String,
    pub values: Vec<String>,
}

/// Why a statement could not be bound or run.
#[derive(Debug)]
pub enum QueryError {
    Error(Error),
    /// The statement names a column that only this assumed table could have. The caller may add it and try again;
    /// otherwise `error` stands.
    UnlistedColumn {
        table: RelationId,
        column: String,
        error: Box<Error>,
    },
}

/// A result column, with the columns that its values come from.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub heading: ResultColumn,
    pub sources: BTreeSet<Source>,
}

/// A column that was read. Reading a view's column gives that column as `direct`, and the columns that it is computed
/// from as not `direct`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub relation: RelationId,
    pub column: String,
    pub direct: bool,
}

/// The result of a write. The target's data is untouched until the caller stores this.
pub struct WriteResult {
    pub data: TableData,
    pub inserted: u64,
    pub updated: u64,
    pub deleted: u64,
    /// The position of each stored row that was changed one by one, and whether it was updated and not deleted.
    pub replaced: Vec<(usize, bool)>,
    /// The next value of each identity column.
    pub identities: Vec<(ColumnId, i64)>,
    /// Where the values written to each column come from.
    pub lineage: Vec<(ColumnId, BTreeSet<Source>)>,
}

/// What a function returns.
#[derive(Clone, Debug, PartialEq)]
pub enum Signature {
    Scalar(DataType),
    Table(Vec<ResultColumn>),
}

impl From<Error> for QueryError {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<QueryError> for Error {
    fn from(failure: QueryError) -> Self {
        match failure {
            QueryError::Error(error) => error,
            QueryError::UnlistedColumn { error, .. } => *error,
        }
    }
}
