//! The log of the statements that changed a database. It is kept in memory, and only once it has been turned on.

use std::sync::Arc;

use lakeward_catalog::ChunkedVec;
use lakeward_types::Timestamp;

/// How much SQL the log holds. Past this, it holds only who made each change, and when.
const MOST_BYTES: usize = 64 << 20;

/// One statement or request that changed the database.
#[derive(Clone, Debug)]
pub struct LoggedChange {
    pub user: String,
    pub at: Timestamp,
    /// The current catalog and schema of its session, as far as they existed.
    pub namespace: Vec<String>,
    /// None if it cannot be written as SQL. The caveat then says why.
    pub sql: Option<String>,
    /// Why running the SQL again may not do the same.
    pub caveat: Option<String>,
}

/// The changes, oldest first.
#[derive(Clone, Default)]
pub struct ChangeLog {
    pub entries: ChunkedVec<Arc<LoggedChange>>,
    bytes: usize,
}

impl ChangeLog {
    pub fn append(&mut self, mut change: LoggedChange) {
        self.bytes += change.sql.as_ref().map_or(0, String::len);
        if self.bytes > MOST_BYTES {
            let caveat =
                format!("The log holds at most {} MiB of SQL, so this statement is left out.", MOST_BYTES >> 20);
            (change.sql, change.caveat) = (None, Some(caveat));
        }
        self.entries.push(Arc::new(change));
    }
}
