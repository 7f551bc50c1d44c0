//! `RECORD USE`, with which an import carries what a workspace's logs say into the audit log.

use chrono::NaiveDate;
use lakeward_catalog::{Privilege, Role};
use lakeward_syntax::ast::{self, Ident, Object};
use lakeward_types::{Class, Result};

use crate::names::kind_of;
use crate::planning::{Planner, StatementPlan, nothing};
use crate::state::RecordedUse;

impl Planner<'_> {
    /// Plans `RECORD USE`. As in any log, the names need not exist any more.
    pub(super) fn record_use(
        &mut self,
        privilege: &ast::Privilege,
        on: &Object,
        principal: &Ident,
        days: [&str; 2],
    ) -> Result<StatementPlan> {
        self.require_role(Role::AccountAdmin);
        let invalid = |message: String| Class::INVALID_PARAMETER_VALUE.error(message);
        let unknown =
            || invalid(format!("Privilege {} is not a known privilege.", privilege.text)).at(privilege.position);
        let [first_day, last_day] = days.map(|day| {
            day.parse::<NaiveDate>().map_err(|_| invalid(format!("'{day}' is not a date, such as '2026-01-31'.")))
        });
        let (kind, first_day, last_day) = (kind_of(on.kind), first_day?, last_day?);
        if last_day < first_day {
            return Err(invalid(format!("The last day, {last_day}, is before the first, {first_day}.")));
        }
        let path = self.context.session.name_context.name_path(kind, &on.name)?;
        let recorded = RecordedUse {
            principal: principal.text.clone(),
            privilege: Privilege::named(&privilege.text).ok_or_else(unknown)?,
            kind,
            name: Vec::from_iter(path.into_iter().map(|(_, part)| part)).join("."),
            first_day,
            last_day,
        };
        self.events.push(recorded.event());
        nothing()
    }
}
