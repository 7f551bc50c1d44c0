//! A use of a privilege that a log has recorded, and how `RECORD USE` keeps one in the audit log.

use chrono::NaiveDate;
use lakeward_catalog::{Kind, Privilege};

use super::{AuditAction, AuditEntry, AuditEvent};

const SERVICE: &str = "lakeward";
const ACTION: &str = "recordUse";

/// That a principal used a privilege on an object, on two days and perhaps between them. Both are known only by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedUse {
    pub principal: String,
    pub privilege: Privilege,
    pub kind: Kind,
    /// The full name, without backticks.
    pub name: String,
    pub first_day: NaiveDate,
    pub last_day: NaiveDate,
}

impl RecordedUse {
    pub(crate) fn event(&self) -> AuditEvent {
        let (first_day, last_day) = (self.first_day.to_string(), self.last_day.to_string());
        AuditEvent::new(AuditAction::Other, self.kind, [])
            .and([SERVICE, ACTION, "principal", &self.principal, "privilege", self.privilege.name()])
            .and(["securable_full_name", &self.name, "first_day", &first_day, "last_day", &last_day])
    }

    /// The use that an entry of the audit log holds, if [`Self::event`] made it.
    pub(crate) fn of_entry(entry: &AuditEntry, words: &[&str]) -> Option<Self> {
        let [_, SERVICE, ACTION, _, principal, _, privilege, _, name, _, first_day, _, last_day] = *words else {
            return None;
        };
        (entry.action == AuditAction::Other).then_some(Self {
            principal: principal.into(),
            privilege: Privilege::named(privilege)?,
            kind: entry.kind,
            name: name.into(),
            first_day: first_day.parse().ok()?,
            last_day: last_day.parse().ok()?,
        })
    }
}
