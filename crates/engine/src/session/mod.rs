//! A session: one user's connection to a database. This is the crate's entry point.

mod alignment;
mod attribution;
mod browse;
mod execution;
mod explorer;
mod interpreter;
mod notebooks;
mod thread_bound;
mod typed;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lakeward_catalog::Origin;
use lakeward_query::QueryRunner;
use lakeward_syntax::ast::Ident;
use lakeward_syntax::{Item, Script, ScriptKind, Source};
use lakeward_types::{Class, Error, Position, Result, Rows, Timestamp};

use crate::context::{Effects, Note};
use crate::database::{Clock, Database};
use crate::fact::Fact;
use crate::planning::{Planner, StatementPlan};
use crate::session_state::SessionState;
use crate::snapshot::{MetastoreSnapshot, Snapshot};
use crate::state::Folder;
use crate::statements::Substitutions;
use execution::Execution;
use thread_bound::ThreadBoundFolder;

pub use attribution::Attribution;
pub use browse::{Node, privileges};
pub use notebooks::CallerScope;

/// The result of a statement, with any notes for the user.
#[derive(Debug)]
pub struct Outcome<T = Rows> {
    pub result: Result<T>,
    pub notes: Vec<Note>,
}

impl<T> Outcome<T> {
    /// For a request that has no text, and so no place for an error.
    fn without_position(self) -> Self {
        Self { result: self.result.map_err(|error| Error { position: None, ..error }), ..self }
    }
}

/// A connection to a database, with its own user, namespace, variables and temporary objects.
pub struct Session {
    database: Database,
    state: SessionState,
    /// The name of the current user. It can be cached because principals are never renamed.
    user_name: String,
    runner: QueryRunner,
    /// What its scripts did that the database does not show.
    facts: Vec<(Origin, Fact)>,
    keeps_facts: bool,
    /// Whether any of its statements has added to the audit log.
    is_audited: bool,
    /// The state before the first of a series of consecutive notebooks.
    before_notebooks: Option<SessionState>,
    /// The script that this session of a server works for.
    attribution: Option<Attribution>,
}

impl Database {
    /// An unconfined session of the admin. Whoever it acts as may switch user, advance the clock, and ask about
    /// anyone's access. The command line uses one.
    pub fn session(&self) -> Session {
        let (state, runner) = (SessionState::new(), self.new_runner());
        let user_name = self.latest().state.metastore.directory[state.user].name.clone();
        Session {
            database: self.clone(),
            state,
            user_name,
            runner,
            facts: Vec::new(),
            keeps_facts: true,
            is_audited: false,
            before_notebooks: None,
            attribution: None,
        }
    }

    /// A session that is confined to a principal. Unless that is an account admin, it cannot switch user, move the
    /// clock or load a dump, and it learns about access only what the principal may know.
    pub fn confined_session(&self, principal: &str) -> Result<Session> {
        let mut session = self.session();
        session.start_as(principal).result?;
        session.state.is_confined = true;
        session.discard_facts();
        Ok(session)
    }
}

impl Session {
    /// A session of the admin on a fresh database.
    pub fn new(clock: Clock) -> Self {
        Database::new(clock).session()
    }

    /// The database, for opening more sessions on it.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// A copy of this session on a copy of the database. It is much faster than running the same scripts again.
    #[doc(hidden)]
    pub fn fork(&self) -> Self {
        let database = self.database.fork();
        Self {
            runner: self.runner.fork(database.runtime()),
            database,
            state: self.state.clone(),
            user_name: self.user_name.clone(),
            facts: self.facts.clone(),
            keeps_facts: self.keeps_facts,
            is_audited: self.is_audited,
            before_notebooks: self.before_notebooks.clone(),
            attribution: None,
        }
    }

    /// Runs a script up to its first error, and gives the last statement's result.
    pub fn run(&mut self, sql: &str) -> Result<Rows> {
        Script::new("<sql>", ScriptKind::Sql, sql.as_bytes()).try_fold(Rows::default(), |_, item| match item {
            Ok(Item::Statement(source)) => self.execute(&source).result,
            Ok(Item::Run { position, .. } | Item::Skipped { position, .. }) => {
                Err(Error::not_emulated("notebook cells other than SQL in Session::run").at(position))
            }
            Err(cause) => Err(Class::INVALID_PARAMETER_VALUE.error(cause.to_string())),
        })
    }

    /// Runs one statement of a script.
    pub fn execute(&mut self, source: &Source) -> Outcome {
        self.execute_source(source, |planner| {
            let statement = lakeward_syntax::parse(source, &mut Substitutions::new(planner.context))?;
            planner.statement(statement)
        })
    }

    /// Runs a statement that has a source position, which its errors and its grants record.
    fn execute_source<T: From<Rows>>(
        &mut self,
        source: &Source,
        plan: impl Fn(&mut Planner) -> Result<StatementPlan<T>>,
    ) -> Outcome<T> {
        let origin = Origin { file: source.file().clone(), line: source.position().line };
        let outcome = self.execute_with_blocks(Some(origin.clone()), source.position(), |planner| {
            planner.context.track_named_variables(source.text());
            plan(planner)
        });
        if outcome.result.is_ok() && self.keeps_facts && source.has_doubled_quote() {
            let reason = "Databricks has been seen to drop a doubled quote inside a string";
            self.facts.push((origin, Fact::NotPortable { reason, fix: "escape it with a backslash" }));
        }
        Outcome { result: outcome.result.map_err(|error| error.at(source.position())), ..outcome }
    }

    /// Runs a request that has no text.
    fn execute_request<T>(
        &mut self,
        time: Timestamp,
        plan: impl Fn(&mut Planner) -> Result<StatementPlan<T>>,
    ) -> Outcome<T> {
        self.runner.cancel_flag().store(false, Ordering::Relaxed);
        let (result, effects) = self.perform(None, Position::default(), time, plan);
        Outcome { result, notes: effects.notes }.without_position()
    }

    /// Runs a statement, and then the block or procedure that it starts, if it starts one.
    fn execute_with_blocks<T: From<Rows>>(
        &mut self,
        origin: Option<Origin>,
        start: Position,
        plan: impl Fn(&mut Planner) -> Result<StatementPlan<T>>,
    ) -> Outcome<T> {
        self.runner.cancel_flag().store(false, Ordering::Relaxed);
        let (result, effects) = self.perform(origin.clone(), start, self.database.tick(), plan);
        let Some(invocation) = effects.invocation else { return Outcome { result, notes: effects.notes } };
        let Outcome { result, notes } = interpreter::run(self, invocation, origin, effects.notes);
        Outcome { result: result.map(T::from), notes }
    }

    /// Runs one statement, and applies its changes to the session. Returns its result and its other effects.
    fn perform<T>(
        &mut self,
        origin: Option<Origin>,
        start: Position,
        clock_reading: Timestamp,
        plan: impl Fn(&mut Planner) -> Result<StatementPlan<T>>,
    ) -> (Result<T>, Effects) {
        let origin = origin.or_else(|| self.attribution.as_ref()?.origin());
        let (result, mut effects) =
            Execution { origin: origin.clone(), start, ..self.execution(clock_reading) }.run(plan);
        match (origin, &self.attribution) {
            (Some(origin), Some(attribution)) => attribution.record(&origin, &mut effects),
            (Some(origin), None) if self.keeps_facts => {
                self.facts.extend(effects.facts.drain(..).map(|fact| (origin.clone(), fact)))
            }
            _ => {}
        }
        self.is_audited |= effects.is_audited;
        effects.session_changes.drain(..).for_each(|change| self.change_state(change));
        (result, effects)
    }

    fn execution(&self, clock_reading: Timestamp) -> Execution<'_> {
        let (database, session, runner) = (&self.database, &self.state, &self.runner);
        Execution { database, session, runner, origin: None, start: Position::default(), clock_reading }
    }

    fn change_state(&mut self, change: impl FnOnce(&mut SessionState)) {
        let user = self.state.user;
        change(&mut self.state);
        if self.state.user != user {
            self.user_name = self.metastore().directory[self.state.user].name.clone();
        }
    }

    /// Switches to another principal, or with `None`, back to the one that the session started as.
    pub fn act_as(&mut self, principal: Option<&str>) -> Outcome {
        let principal = principal.map(|text| Ident { text: text.to_string(), position: Position::default() });
        self.execute_request(self.database.read_clock(), |planner| planner.authorization(principal.clone()))
    }

    /// Switches to another principal, and makes it the one that `RESET SESSION AUTHORIZATION` returns to.
    pub fn start_as(&mut self, principal: &str) -> Outcome {
        let outcome = self.act_as(Some(principal));
        self.state.first_user = self.state.user;
        outcome
    }

    /// Gives `${name}`, `$name` and `:name` a value, which overrides a widget's default.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.state.widgets.given.insert(name.to_string(), value.to_string());
    }

    /// The text that `${name}` stands for.
    #[doc(hidden)]
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.state.widgets.value(name)
    }

    /// Whether to create the principals and objects that a statement needs and does not find.
    pub fn assume_missing(&mut self, on: bool) {
        self.state.assumes_missing = on;
    }

    /// Whether [`Self::assume_missing`] is on.
    #[doc(hidden)]
    pub fn assumes_missing(&self) -> bool {
        self.state.assumes_missing
    }

    /// Like [`Database::mount`], for a folder that cannot be shared between threads. Only this thread can read it.
    pub fn mount(&mut self, url: &str, folder: Box<dyn Folder>) -> Result<()> {
        self.database.mount(url, ThreadBoundFolder::new(folder))
    }

    /// The name of the current user.
    pub fn user(&self) -> &str {
        &self.user_name
    }

    /// The current schema, with its catalog.
    pub fn schema(&self) -> String {
        self.state.name_context.schema_name()
    }

    /// Setting this flag from another thread stops the query that is running.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.runner.cancel_flag().clone()
    }

    /// The database as it is now, with all that the session knows. Later statements do not change it.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Snapshot<'_> {
        let (state, statement) = self.execution(self.database.read_clock()).begin();
        Snapshot::new(state, statement, &self.facts)
    }

    /// The metastore as it is now. Later statements do not change it.
    #[doc(hidden)]
    pub fn metastore(&self) -> MetastoreSnapshot {
        self.database.metastore()
    }

    /// Stops recording facts. Only `check` and `diff` need them, and they grow with the length of the scripts.
    #[doc(hidden)]
    pub fn discard_facts(&mut self) {
        (self.facts, self.keeps_facts) = (Vec::new(), false);
    }

    /// Whether a dump has turned restore mode on, and not yet off.
    #[doc(hidden)]
    pub fn is_restoring(&self) -> bool {
        self.state.mode.is_loading_dump()
    }

    /// Runs statements as a dump's are run, whoever owns what they name. The session itself stays as it is.
    #[doc(hidden)]
    pub fn restore<'a>(&self, statements: impl IntoIterator<Item = &'a lakeward_syntax::ast::Statement>) -> Result<()> {
        let mut admin = self.database.session();
        admin.state.mode = crate::session_state::Mode::from_setting(true);
        admin.assume_missing(self.state.assumes_missing);
        statements.into_iter().try_for_each(|statement| admin.execute_statement(statement, &[]).result.map(drop))
    }

    /// Leaves restore mode and returns to the first user, after a dump has stopped halfway.
    #[doc(hidden)]
    pub fn abandon_restoring(&mut self) {
        self.change_state(|state| (state.mode, state.user) = (Default::default(), state.first_user));
    }
}
