//! What lasts for one statement, and the read-only view of the database that the statement works with.

use std::cell::{Cell, RefCell, RefMut};
use std::sync::Arc;

use crate::language_model::LanguageModel;
use lakeward_catalog::{
    Action, Audience, Kind, Metastore, Origin, PrincipalId, PrincipalKind, Role, SecurableId, Stamp, StoragePath, Table,
};
use lakeward_query::symbolic::Disclosure;
use lakeward_query::{EqualityFilter, QueryRunner, RowSink, TableData, TypedValue};
use lakeward_syntax::ast::{Compound, Name};
use lakeward_types::{DataType, Error, Position, Result, Timestamp, Value};

use crate::class;
use crate::fact::Fact;
use crate::session_state::{Mode, SessionState, VariableScope};
use crate::state::{Activity, ApiData, Events, ExternalLinks, Mounts, State, TableLog, TableStore};

/// A message for the user that accompanies a result. Databricks itself would not print it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub text: String,
}

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// A missing object or principal was assumed to exist.
    Assumed,
    Remark,
}

/// Something that a statement needs, and that is to be assumed to exist. A separate transaction adds it to the
/// metastore, and then the statement restarts. This keeps planning and reading free of writes.
#[derive(Clone, Debug, PartialEq)]
pub enum Missing {
    Principal {
        name: String,
        kind: PrincipalKind,
    },
    /// A dropped principal that a dump refers to.
    FormerPrincipal(String),
    /// A securable. `suggestion` is a similar name that does exist.
    Object {
        parent: SecurableId,
        kind: Kind,
        name: String,
        suggestion: Option<String>,
    },
    /// An assumed object turns out to be of another kind.
    Kind {
        id: SecurableId,
        kind: Kind,
    },
    Column {
        table: SecurableId,
        name: String,
    },
    /// An external location that covers the path.
    Location(StoragePath),
    /// An assumed table turns out to be external.
    ExternalStorage(SecurableId),
    SystemTag(String),
    /// A privilege or an ownership that is to be [lent](crate::lending).
    Right(lakeward_catalog::Check),
}

/// The value of a parameter marker, which is passed separately from the statement's text.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// None for a positional `?` marker.
    pub name: Option<String>,
    pub value: Value,
    pub data_type: DataType,
}

impl Parameter {
    /// The value together with its type.
    pub(crate) fn typed(&self) -> TypedValue {
        TypedValue { value: self.value.clone(), data_type: self.data_type.clone() }
    }
}

/// A change that a statement makes to its own session.
pub type SessionChange = Box<dyn FnOnce(&mut SessionState)>;

/// A block that a statement starts. The session runs it next, one statement at a time.
pub enum Invocation {
    Block(Compound),
    Call {
        procedure: SecurableId,
        parameters: VariableScope,
        /// Each `OUT` parameter, with the variable that receives its value.
        outputs: Vec<(String, Name)>,
    },
}

/// The side effects of a statement, apart from its changes to the shared state.
#[derive(Default)]
pub struct Effects {
    pub events: Events,
    /// Whether the statement, once it has ended, added to the audit log.
    pub is_audited: bool,
    pub notes: Vec<Note>,
    /// The facts and the session changes are kept only if the statement succeeds.
    pub facts: Vec<Fact>,
    pub session_changes: Vec<SessionChange>,
    pub invocation: Option<Invocation>,
    pub missing: Vec<Missing>,
    /// Whether the statement used a value from rows that Lakeward does not have, such as those of an assumed table.
    pub depends_on_unknown_rows: bool,
    /// Whether the statement read an access table from which rows may have been hidden.
    pub has_hidden_rows: bool,
    /// A table that is empty here, if the statement read one or something written from one.
    pub missing_rows_of: Option<SecurableId>,
}

/// The values that a statement had to compute before it could be planned, for `IDENTIFIER()` and `EXECUTE IMMEDIATE`.
/// They are reused when the statement restarts after an assumption, because an expression that is random or that counts
/// tables would give a different name each time.
#[derive(Default)]
pub struct EarlyEvaluations {
    pub values: Vec<TypedValue>,
    /// How many of the values this attempt has used.
    pub used: usize,
    pub events: Events,
}

/// Generates the rows of a built-in table for a reader. Some of those tables read other tables, so `system` depends on
/// `rows`. Passing this function in keeps `rows` from depending on `system` in turn.
pub type BuiltInRows = fn(ReadContext, PrincipalId, SecurableId, &[EqualityFilter], RowSink) -> Result<()>;

/// One attempt to run one statement: where and when it runs, and the effects that it gathers.
pub struct StatementContext<'s> {
    pub session: &'s SessionState,
    pub runner: &'s QueryRunner,
    /// The audit log and lineage as they were when the statement began.
    pub activity: Arc<Activity>,
    pub mounts: Mounts,
    pub model: Option<Arc<dyn LanguageModel>>,
    pub lender: Option<Arc<crate::lending::RightsLender>>,
    pub built_in_rows: BuiltInRows,
    pub origin: Option<Origin>,
    /// Where the statement starts.
    pub start: Position,
    pub now: Timestamp,
    /// The stored data that reaches the statement through variables and expressions, and not through its own query.
    pub input_disclosures: RefCell<Vec<Disclosure>>,
    /// The parameter values of a statement that was passed in already parsed.
    pub parameters: RefCell<Vec<Parameter>>,
    /// Whether the text of an `EXECUTE IMMEDIATE` is running, which cannot see the variables of a block.
    pub is_dynamic: Cell<bool>,
    /// The files that `COPY INTO` does not read.
    pub skipped_files: RefCell<std::collections::BTreeSet<String>>,
    pub early: RefCell<EarlyEvaluations>,
    pub effects: RefCell<Effects>,
}

impl StatementContext<'_> {
    /// The effects so far, to add to.
    pub fn effects(&self) -> RefMut<'_, Effects> {
        self.effects.borrow_mut()
    }

    /// Adds a note for the user, which is shown if the statement succeeds.
    pub fn remark(&self, text: String) {
        let (note, mut effects) = (Note { kind: NoteKind::Remark, text }, self.effects());
        if !effects.notes.contains(&note) {
            effects.notes.push(note);
        }
    }

    /// Tells the user that something is assumed to exist.
    pub fn note_assumed(&self, what: String) {
        self.effects().notes.push(Note { kind: NoteKind::Assumed, text: format!("assumed {what}") });
    }

    /// Records a fact for `check` and `diff`. It is kept only if the statement succeeds.
    pub fn record(&self, fact: Fact) {
        self.effects().facts.push(fact);
    }

    /// Changes the session once the statement has succeeded.
    pub fn change_session(&self, change: impl FnOnce(&mut SessionState) + 'static) {
        self.effects().session_changes.push(Box::new(change));
    }

    /// Asks for something to be assumed, after which the statement restarts. The rest of this attempt is discarded, so
    /// the returned error only serves to end it early.
    pub fn assume(&self, missing: Missing) -> Error {
        self.effects().missing.push(missing);
        class::INVALID_STATE.error("Something that the statement needs could not be assumed to exist.")
    }
}

/// One consistent state of the database, as one statement reads it.
#[derive(Clone, Copy)]
pub struct ReadContext<'a> {
    pub metastore: &'a Metastore,
    pub tables: &'a TableStore,
    pub external_links: &'a ExternalLinks,
    pub api: &'a ApiData,
    pub session: &'a SessionState,
    pub statement: &'a StatementContext<'a>,
    pub mode: Mode,
    /// The principal whose rights are checked. It is the session's user, except in `EXPLAIN ACCESS FOR`.
    pub user: PrincipalId,
    pub assumes_missing: bool,
}

impl<'a> ReadContext<'a> {
    /// A view of a state for one statement, as the session's current user.
    pub fn new(state: &'a State, statement: &'a StatementContext<'a>) -> Self {
        Self::of_parts(&state.metastore, &state.tables, &state.external_links, &state.api, statement)
    }

    /// Like [`Self::new`], for a transaction, which borrows the parts of a state separately.
    pub fn of_parts(
        metastore: &'a Metastore,
        tables: &'a TableStore,
        external_links: &'a ExternalLinks,
        api: &'a ApiData,
        statement: &'a StatementContext<'a>,
    ) -> Self {
        let session = statement.session;
        let SessionState { user, mode, assumes_missing, .. } = *session;
        Self { metastore, tables, external_links, api, session, statement, mode, user, assumes_missing }
    }

    /// The current user, time and statement.
    pub fn stamp(self) -> Stamp {
        Stamp { by: Some(self.user), at: self.statement.now, origin: self.statement.origin.clone() }
    }

    /// Whether the current user may do something.
    pub fn allows(self, action: Action, on: SecurableId) -> bool {
        self.metastore.allows(self.user, action, on)
    }

    /// Whether this is a confined session, and the principal is no account admin.
    pub fn is_restricted(self, who: PrincipalId) -> bool {
        self.session.is_confined
            && !self.metastore.allows(who, Action::ActAs(Role::AccountAdmin), SecurableId::METASTORE)
    }

    /// Who will read hints and explanations, which limits what they may reveal.
    pub fn audience(self) -> Audience {
        let user = self.session.session_user();
        if self.is_restricted(user) { Audience::Only(user) } else { Audience::Unrestricted }
    }

    /// The principal whose masks and row filters apply, and whom `current_user()` names.
    pub fn reading_user(self) -> PrincipalId {
        self.session.call.and_then(|call| call.caller).unwrap_or(self.user)
    }

    /// The scopes whose variables the statement can name, outermost first.
    pub fn variable_scopes(self) -> &'a [VariableScope] {
        if self.statement.is_dynamic.get() { &self.session.variables[..1] } else { &self.session.variables }
    }

    /// Whether there may be grants, members and objects that no script shows.
    pub fn is_partly_known(self) -> bool {
        let catalogs = self.metastore.children(SecurableId::METASTORE, Kind::Catalog);
        let mut containers = catalogs.flat_map(|id| self.metastore.children(id, Kind::Schema).chain([id]));
        self.session.assumes_missing
            || containers.any(|id| self.metastore[id].assumed || self.metastore.remote_source(id).is_some())
    }

    /// The versions of a table, if it has any.
    pub fn log(self, id: SecurableId) -> Option<&'a TableLog> {
        self.tables.of(&self.metastore[id])
    }

    /// The rows of a table's latest version. No mask or filter applies to them.
    pub fn data(self, id: SecurableId) -> TableData {
        self.log(id).and_then(TableLog::latest).map(|version| version.data.clone()).unwrap_or_default()
    }

    /// A copy of a relation's definition, to edit.
    pub fn definition_of(self, id: SecurableId) -> Table {
        self.metastore[id].table().map(|table| (**table).clone()).unwrap_or_default()
    }

    /// A relation's definition. It is an error if the relation is built in and only its name is known.
    pub fn emulated(self, id: SecurableId) -> Result<&'a Arc<Table>> {
        let not_emulated = || Error::not_emulated(format!("the table {}", self.metastore.full_name(id)));
        self.metastore[id].table().ok_or_else(not_emulated)
    }

    /// Whether a column that a statement names may be added to a table, because its columns are unknown.
    pub fn may_assume_column(self, id: SecurableId, name: &str) -> bool {
        self.assumes_missing
            && self.metastore[id].table().is_some_and(|table| table.columns_assumed && table.column(name).is_none())
    }
}
