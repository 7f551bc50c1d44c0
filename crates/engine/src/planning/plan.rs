//! What a statement does once it is authorized.

use lakeward_types::{Result, Rows};

use super::transaction::Transaction;
use crate::context::ReadContext;
use crate::session_state::SessionState;

/// Work that reads the database and cannot change it.
pub type ReadStep<T> = Box<dyn FnOnce(ReadContext) -> Result<T>>;
type WriteStep<T> = Box<dyn FnOnce(&mut Transaction) -> Result<T>>;

/// The work of a statement. Only a write waits for other sessions.
pub enum StatementPlan<T = Rows> {
    Read(ReadStep<T>),
    Write(WriteStep<T>),
}

impl<T: 'static> StatementPlan<T> {
    /// Does the work as part of a write.
    pub fn run_in(self, transaction: &mut Transaction) -> Result<T> {
        match self {
            Self::Read(read) => read(transaction.read()),
            Self::Write(write) => write(transaction),
        }
    }

    /// The same work, with its result converted.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U + 'static) -> StatementPlan<U> {
        match self {
            Self::Read(read) => StatementPlan::Read(Box::new(|context| read(context).map(convert))),
            Self::Write(write) => StatementPlan::Write(Box::new(|transaction| write(transaction).map(convert))),
        }
    }
}

/// Boxes a closure as a [`ReadStep`].
pub fn read_step<T>(read: impl FnOnce(ReadContext) -> Result<T> + 'static) -> Result<ReadStep<T>> {
    Ok(Box::new(read))
}

/// The plan of a statement that has a result, and changes no shared state.
pub fn answer<T>(read: impl FnOnce(ReadContext) -> Result<T> + 'static) -> Result<StatementPlan<T>> {
    Ok(StatementPlan::Read(Box::new(read)))
}

/// The plan of a statement that has no result, and changes no shared state. It may change its own session.
pub fn read_only(read: impl FnOnce(ReadContext) -> Result<()> + 'static) -> Result<StatementPlan> {
    answer(|context| read(context).map(|()| Rows::default()))
}

/// The plan of a statement that changes shared state, and has a result.
pub fn change_and_answer(write: impl FnOnce(&mut Transaction) -> Result<Rows> + 'static) -> Result<StatementPlan> {
    Ok(StatementPlan::Write(Box::new(write)))
}

/// The plan of a statement that changes shared state, and has no result.
pub fn change(write: impl FnOnce(&mut Transaction) -> Result<()> + 'static) -> Result<StatementPlan> {
    change_and_answer(|transaction| write(transaction).map(|()| Rows::default()))
}

/// The plan of a statement that only changes its own session.
pub fn change_session(change: impl FnOnce(&mut SessionState) + 'static) -> Result<StatementPlan> {
    read_only(|context| {
        context.statement.change_session(change);
        Ok(())
    })
}

/// The plan of a statement that has nothing to do.
pub fn nothing() -> Result<StatementPlan> {
    read_only(|_| Ok(()))
}
