//! The audit log and lineage, which record reads as well as writes. They are append-only, and appending does not need
//! the write lock.

use std::sync::Arc;

use lakeward_catalog::{ChunkedVec, FullName, SecurableId, Stamp};
use serde::{Deserialize, Serialize};

use super::audit::{AuditLog, AuditRecord};

/// A source or target of lineage, by the name that it had at the time.
#[derive(Clone, Serialize, Deserialize)]
pub enum LineageEnd {
    Object(SecurableId, FullName),
    Path(String),
}

/// What one query or write read, and where it put it.
#[derive(Serialize, Deserialize)]
pub struct LineageEvent {
    pub stamp: Stamp,
    pub target: Option<LineageEnd>,
    pub inputs: Vec<LineageInput>,
}

/// One thing that a query or write read. A write that reads nothing has one input without a source.
#[derive(Serialize, Deserialize)]
pub struct LineageInput {
    pub source: Option<LineageEnd>,
    /// Whether the statement names it, and not only a view over it.
    pub is_direct: bool,
    /// Pairs of a source column and a target column.
    pub columns: Vec<(String, String)>,
}

/// What one statement adds to the activity.
#[derive(Default)]
pub struct Events {
    pub audit: Vec<AuditRecord>,
    pub lineage: Vec<LineageEvent>,
    pub changes: Vec<super::LoggedChange>,
}

impl Events {
    /// Adds later events after these.
    pub fn extend(&mut self, later: Self) {
        self.audit.extend(later.audit);
        self.lineage.extend(later.lineage);
        self.changes.extend(later.changes);
    }

    /// Records that the statements were undone, because the request that they belong to failed.
    pub fn mark_failed(&mut self, error: &lakeward_types::Error) {
        for record in &mut self.audit {
            record.failure.get_or_insert_with(|| Box::new(lakeward_types::Error { hint: None, ..error.clone() }));
        }
        self.lineage.retain(|event| event.target.is_none());
        self.changes.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.audit.is_empty() && self.lineage.is_empty() && self.changes.is_empty()
    }
}

/// The events of all the statements that have ended.
#[derive(Clone, Default)]
pub struct Activity {
    pub audit: AuditLog,
    pub lineage: ChunkedVec<Arc<LineageEvent>>,
    /// How often each table was read, for ranking in `SEARCH`.
    pub read_counts: imbl::OrdMap<SecurableId, u64>,
    /// None until `Database::log_changes` is called.
    pub changes: Option<super::ChangeLog>,
}

impl Activity {
    /// How many statements have read an object.
    pub fn read_count(&self, id: SecurableId) -> u64 {
        self.read_counts.get(&id).copied().unwrap_or_default()
    }

    /// Adds the events of one statement.
    pub fn append(&mut self, events: Events) {
        events.audit.into_iter().for_each(|record| self.audit.append(record));
        if let Some(log) = &mut self.changes {
            events.changes.into_iter().for_each(|change| log.append(change));
        }
        for event in events.lineage {
            for input in &event.inputs {
                if let Some(LineageEnd::Object(id, _)) = input.source {
                    *self.read_counts.entry(id).or_default() += 1;
                }
            }
            self.lineage.push(Arc::new(event));
        }
    }
}
