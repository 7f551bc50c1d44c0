//! Executing one statement: plan it on the latest state, authorize it, run it, and publish its changes and events.

use std::cell::RefCell;
use std::sync::Arc;

use lakeward_catalog::Origin;
use lakeward_query::QueryRunner;
use lakeward_types::{Position, Result, Timestamp};

use crate::class;
use crate::context::{EarlyEvaluations, Effects, Missing, NoteKind, ReadContext, StatementContext};
use crate::database::{Database, Published, WriteLockGuard, Written};
use crate::planning::{Planner, StatementPlan, Transaction};
use crate::session_state::SessionState;
use crate::state::{AuditEvent, State};
use crate::system;

/// The execution of one statement, which may take several attempts.
pub struct Execution<'s> {
    pub database: &'s Database,
    pub session: &'s SessionState,
    pub runner: &'s QueryRunner,
    pub origin: Option<Origin>,
    pub start: Position,
    /// What the clock showed when it began.
    pub clock_reading: Timestamp,
}

/// How an attempt to run a statement ends.
enum Attempt<T> {
    Ended(Result<T>, Option<Written>),
    /// Something was assumed for it, so it must be planned again.
    Assumed(Written),
    /// Another session wrote while the statement was being planned. It now holds the write lock, so the next attempt
    /// cannot conflict.
    Conflict,
}

impl<'s> Execution<'s> {
    /// The state to work on, and a new context for it.
    pub fn begin(&self) -> (Arc<State>, StatementContext<'s>) {
        let latest = self.database.latest();
        let now = latest.time_at(self.clock_reading);
        let Published { state, activity, mounts, model, lender, .. } = latest;
        let statement = StatementContext {
            session: self.session,
            runner: self.runner,
            activity,
            mounts,
            model,
            lender,
            built_in_rows: system::rows,
            origin: self.origin.clone(),
            start: self.start,
            now,
            input_disclosures: RefCell::default(),
            parameters: RefCell::default(),
            is_dynamic: false.into(),
            skipped_files: RefCell::default(),
            early: RefCell::default(),
            effects: RefCell::default(),
        };
        (state, statement)
    }

    /// Runs the statement to its end, and publishes its write and its events. Returns the result, and the effects that
    /// the session must apply.
    pub fn run<T>(&self, plan: impl Fn(&mut Planner) -> Result<StatementPlan<T>>) -> (Result<T>, Effects) {
        let (mut write_lock, mut kept, mut assumed) = (None, Effects::default(), Vec::new());
        let (mut early, mut input_disclosures) = Default::default();
        loop {
            let (state, mut statement) = self.begin();
            (statement.early, statement.input_disclosures) =
                (RefCell::new(EarlyEvaluations { used: 0, ..early }), input_disclosures);
            let mut planner = Planner::new(ReadContext::new(&state, &statement));
            let planned =
                self.runner.check_cancel().and_then(|()| self.check_user(&state)).and_then(|()| plan(&mut planner));
            let (planned, audit_events) = (planner.authorized(planned), planner.events);
            let attempt = self.attempt(planned, state, &statement, &mut write_lock, &mut assumed);
            let (now, mut effects) = (statement.now, statement.effects.take());
            (early, input_disclosures) = (statement.early.take(), RefCell::new(statement.input_disclosures.take()));
            // The context holds a reference to the activity, which would otherwise have to be copied before it is
            // appended to.
            drop(statement);
            match attempt {
                Attempt::Conflict => (early, input_disclosures) = Default::default(),
                Attempt::Assumed(write) => {
                    if let Err(error) = self.database.publish(Some(write), Default::default()) {
                        return (Err(error), kept);
                    }
                    kept.notes.append(&mut effects.notes);
                    kept.facts.append(&mut effects.facts);
                    // Release the write lock, since the next attempt may be a long query.
                    write_lock = None;
                }
                Attempt::Ended(result, write) => {
                    let finish =
                        |event: AuditEvent| event.finished(self.session.session_user(), now, result.as_ref().err());
                    let mut events = early.events;
                    events.extend(effects.events);
                    events.audit.extend(audit_events.into_iter().map(finish));
                    let is_recorded = self.session.mode.has_implied_effects();
                    events.lineage.retain(|event| is_recorded && (result.is_ok() || event.target.is_none()));
                    events.changes.retain(|_| result.is_ok());
                    kept.is_audited = !events.audit.is_empty();
                    let published = self.database.publish(write, events);
                    let result = result.and_then(|value| published.map(|()| value));
                    kept.notes.append(&mut effects.notes);
                    if result.is_ok() {
                        kept.facts.append(&mut effects.facts);
                        kept.session_changes = effects.session_changes;
                        kept.invocation = effects.invocation;
                        kept.depends_on_unknown_rows = effects.depends_on_unknown_rows;
                    } else {
                        kept.notes.retain(|note| note.kind == NoteKind::Assumed);
                    }
                    return (result, kept);
                }
            }
        }
    }

    /// Fails every statement of a confined session once its user has been dropped or deactivated.
    fn check_user(&self, state: &State) -> Result<()> {
        let user = &state.metastore.directory[self.session.first_user];
        match self.session.is_confined {
            true if user.is_dropped() => {
                Err(class::PERMISSION_DENIED.error(format!("The session's user '{}' no longer exists.", user.name)))
            }
            true => state.metastore.directory.check_active(user.id()),
            false => Ok(()),
        }
    }

    /// Runs a plan, or first assumes what it found missing. `assumed` is what the previous attempt asked for.
    fn attempt<T>(
        &self,
        plan: Result<StatementPlan<T>>,
        state: Arc<State>,
        statement: &StatementContext,
        write_lock: &mut Option<WriteLockGuard<'s>>,
        assumed: &mut Vec<Missing>,
    ) -> Attempt<T> {
        let is_complete = || statement.effects().missing.is_empty();
        let ended = match plan {
            _ if !is_complete() => None,
            Err(error) => Some(Attempt::Ended(Err(error), None)),
            Ok(StatementPlan::Read(read)) => {
                // An earlier attempt may have taken the write lock, which a read does not need.
                *write_lock = None;
                Some(Attempt::Ended(read(ReadContext::new(&state, statement)), None))
            }
            Ok(StatementPlan::Write(write)) => {
                return match self.write(state, statement, write_lock, write) {
                    Ok(Some((result, written))) => Attempt::Ended(Ok(result), Some(written)),
                    Ok(None) => Attempt::Conflict,
                    Err(error) if is_complete() => Attempt::Ended(Err(error), None),
                    // The write was rolled back and the lock is still held, so the latest state is the one that it was
                    // planned on.
                    Err(_) => self.assume(self.database.latest().state, statement, write_lock, assumed),
                };
            }
        };
        ended.filter(|_| is_complete()).unwrap_or_else(|| self.assume(state, statement, write_lock, assumed))
    }

    /// Throws away an attempt's effects, and adds what it found missing.
    fn assume<T>(
        &self,
        state: Arc<State>,
        statement: &StatementContext,
        write_lock: &mut Option<WriteLockGuard<'s>>,
        assumed: &mut Vec<Missing>,
    ) -> Attempt<T> {
        let missing = statement.effects.take().missing;
        if let Some(first) = missing.first().filter(|_| missing == *assumed) {
            // The same things were assumed last time and it did not help, so stop instead of looping.
            return Attempt::Ended(Err(statement.assume(first.clone())), None);
        }
        match self.write(state, statement, write_lock, |transaction| {
            missing.iter().try_for_each(|one| transaction.assume(one))
        }) {
            Ok(Some(((), written))) => {
                *assumed = missing;
                Attempt::Assumed(written)
            }
            Ok(None) => Attempt::Conflict,
            Err(error) => Attempt::Ended(Err(error), None),
        }
    }

    /// Takes the write lock and applies a change. Returns `None` if the state that it was planned on is no longer the
    /// latest.
    fn write<T>(
        &self,
        planned_on: Arc<State>,
        statement: &StatementContext,
        write_lock: &mut Option<WriteLockGuard<'s>>,
        change: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<Option<(T, Written)>> {
        let write_lock = match write_lock {
            Some(write_lock) => write_lock,
            None => write_lock.insert(self.database.lock_for_write(self.runner)?),
        };
        if !self.database.is_latest(&planned_on) {
            return Ok(None);
        }
        // While this reference is held, the state would have to be copied before it is changed.
        drop(planned_on);
        self.database
            .write(write_lock, statement.now, |state| change(&mut Transaction::new(state, statement)))
            .map(Some)
    }
}
