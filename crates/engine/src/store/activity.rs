//! The records of the audit log and of lineage. Each event is kept under its number.

use lakeward_catalog::records::{RecordReader, RecordWriter};
use lakeward_types::{Class, Error, Result};
use serde::{Deserialize, Serialize};

use super::{Reader, Writer, constant};
use crate::state::{Activity, AuditEntry, AuditRecord, Events, LineageEvent};

const AUDIT: &str = "audit_events";
const LINEAGE: &str = "lineage_events";

#[derive(Serialize, Deserialize)]
struct SavedAuditEvent {
    entry: AuditEntry,
    words: Vec<String>,
    failure: Option<SavedError>,
}

#[derive(Serialize, Deserialize)]
struct SavedError {
    class: String,
    sqlstate: String,
    message: String,
}

impl Writer {
    /// Writes all the events there are.
    pub(super) fn activity(&mut self, activity: &Activity) -> Result<()> {
        for (number, (entry, words, failure)) in activity.audit.iter().enumerate() {
            self.audit_event(number, entry, words, failure)?;
        }
        activity.lineage.iter().enumerate().try_for_each(|(number, event)| self.write(LINEAGE, &number, Some(event)))
    }

    /// Writes the events that come after the earlier ones.
    pub(super) fn events(&mut self, events: &Events, earlier: &Activity) -> Result<()> {
        for (number, record) in (earlier.audit.event_count..).zip(&events.audit) {
            self.audit_event(number, &record.entry, record.words().collect(), record.failure.as_deref())?;
        }
        let mut lineage = (earlier.lineage.len()..).zip(&events.lineage);
        lineage.try_for_each(|(number, event)| self.write(LINEAGE, &number, Some(event)))
    }

    fn audit_event(
        &mut self,
        number: usize,
        entry: &AuditEntry,
        words: Vec<&str>,
        failure: Option<&Error>,
    ) -> Result<()> {
        let failure = failure.map(|Error { class, message, .. }| SavedError {
            class: class.name.into(),
            sqlstate: class.sqlstate.into(),
            message: message.clone(),
        });
        let words = words.into_iter().map(String::from).collect();
        self.write(AUDIT, &number, Some(&SavedAuditEvent { entry: entry.clone(), words, failure }))
    }
}

impl Reader<'_> {
    pub(super) fn activity(&self) -> Result<Activity> {
        let restored = |(_, SavedAuditEvent { entry, words, failure }): (usize, SavedAuditEvent)| {
            let error = |SavedError { class, sqlstate, message }| {
                Class { name: constant(&class), sqlstate: constant(&sqlstate) }.error(message)
            };
            AuditRecord::new(entry, &words, failure.map(error))
        };
        let audit = self.read(AUDIT)?.into_iter().map(restored).collect();
        let lineage = self.read::<usize, LineageEvent>(LINEAGE)?.into_iter().map(|(_, event)| event).collect();
        let mut activity = Activity::default();
        activity.append(Events { audit, lineage, changes: Vec::new() });
        Ok(activity)
    }
}
