//! Planning: a statement states what it requires as data, and then those requirements are decided.

use lakeward_catalog::{Action, Audience, Decision, Kind, Metastore, Privilege, Realm, Role, SecurableId};
use lakeward_syntax::ast::Object;
use lakeward_types::{Error, Position, Result, quote_identifier};

use super::plan::ReadStep;
use crate::class;
use crate::context::ReadContext;
use crate::state::AuditEvent;

/// Something that the user must be allowed to do.
#[derive(Clone, Copy)]
pub struct Requirement {
    pub action: Action,
    pub on: SecurableId,
    /// The position of the name in the statement that caused the requirement.
    position: Option<Position>,
}

/// Gathers the requirements and audit events of one statement.
pub struct Planner<'a> {
    pub context: ReadContext<'a>,
    /// The context's metastore.
    pub metastore: &'a Metastore,
    pub requirements: Vec<Requirement>,
    pub events: Vec<AuditEvent>,
    /// Whether missing names may be assumed. It is false for `ASSERT`, `SHOW ACCESS` and the like, which must be about
    /// things that exist.
    pub may_assume: bool,
    /// Whether a "not found" error needs the right to see the parent container. It is false for the statements that see
    /// everything.
    pub hides_names: bool,
    /// The position of the name that was resolved last.
    pub position: Option<Position>,
    /// The objects that the statement's names resolved to. It is filled only for a restricted user.
    pub resolved: Vec<SecurableId>,
    /// Each name that was looked up, in full. They are kept only if this is set, to say what a refusal was about.
    pub names: Option<Vec<Object>>,
    /// Whether the statement is a query. A block gives the result of its last one.
    pub is_query: bool,
}

impl<'a> Planner<'a> {
    pub fn new(context: ReadContext<'a>) -> Self {
        let (metastore, requirements, events) = (context.metastore, Vec::new(), Vec::new());
        Self {
            context,
            metastore,
            requirements,
            events,
            may_assume: true,
            hides_names: true,
            position: None,
            resolved: Vec::new(),
            names: None,
            is_query: false,
        }
    }

    /// Plans, authorizes, runs and audits a read whose result is needed before the statement can be planned.
    pub fn read_now<T>(context: ReadContext, plan: impl FnOnce(&mut Planner) -> Result<ReadStep<T>>) -> Result<T> {
        let mut planner = Planner::new(context);
        let step = plan(&mut planner);
        let result = planner.authorized(step).and_then(|read| read(context));
        let finish =
            |event: AuditEvent| event.finished(context.reading_user(), context.statement.now, result.as_ref().err());
        context.statement.effects().events.audit.extend(planner.events.into_iter().map(finish));
        result
    }

    /// Requires that the user may do something.
    pub fn require(&mut self, action: Action, on: SecurableId) {
        self.requirements.push(Requirement { action, on, position: self.position });
    }

    /// Requires that the user can use a privilege, with all that this needs on containers and dependencies.
    pub fn require_use(&mut self, privilege: Privilege, on: SecurableId) {
        self.require(Action::Use(privilege), on);
    }

    /// Drops the positions of all but the first `count` requirements, when those came from stored text.
    pub fn forget_positions_after(&mut self, count: usize) {
        self.requirements.iter_mut().skip(count).for_each(|requirement| requirement.position = None);
        self.position = None;
    }

    /// Requires that the user has an admin role.
    pub fn require_role(&mut self, role: Role) {
        self.require(Action::ActAs(role), SecurableId::METASTORE);
    }

    /// Refuses a feature that `hive_metastore` lacks.
    pub fn require_unity(&self, on: SecurableId, feature: &str) -> Result<()> {
        if self.metastore[on].realm != Realm::Legacy {
            return Ok(());
        }
        Err(class::HIVE_METASTORE
            .error(format!("{feature} need Unity Catalog, and are not supported in hive_metastore.")))
    }

    /// Every check of every requirement.
    pub fn decision(&self) -> Decision {
        let mut all = Decision::default();
        for requirement in &self.requirements {
            all.merge(self.metastore.decide(self.context.user, requirement.action, requirement.on));
        }
        all
    }

    /// Returns the plan if the requirements are met. A refusal takes precedence over any planning error, so that errors
    /// reveal nothing that the user may not see.
    pub fn authorized<T>(&mut self, plan: Result<T>) -> Result<T> {
        if plan.is_err() {
            self.require_resolved_names_visible();
        }
        let is_met = |requirement: &&Requirement| {
            let Requirement { action, on, .. } = **requirement;
            self.context.mode.waives(self.metastore, action, on)
                || self.context.allows(action, on)
                || self.context.borrow_rights(action, on)
        };
        self.requirements.iter().find(|requirement| !is_met(requirement)).map_or(plan, |unmet| Err(self.refusal(unmet)))
    }

    fn refusal(&self, unmet: &Requirement) -> Error {
        use Privilege::{Delete, Insert, Modify, Select, Update};
        let touches_rows = matches!(unmet.action, Action::Use(Select | Modify | Insert | Update | Delete))
            && self.metastore[unmet.on].kind != Kind::ExternalMetadata;
        let (decision, audience) = (self.decision(), self.context.audience());
        let error = self.metastore.refusal(&decision, touches_rows, audience);
        let error = error.unwrap_or_else(|| class::PERMISSION_DENIED.error("Permission denied."));
        let membership = self.unknown_membership(unmet.on).filter(|_| audience == Audience::Unrestricted);
        let lines =
            error.hint.clone().into_iter().chain(unmet.action.explanation().map(String::from)).chain(membership);
        Error { position: unmet.position, hint: lines.reduce(|fixes, more| format!("{fixes}\n{more}")), ..error }
    }

    /// A hint for when the owner is an assumed group. Scripts often give an object to a group that the deploying user
    /// is in, but an assumed group has no members.
    fn unknown_membership(&self, on: SecurableId) -> Option<String> {
        let (metastore, directory) = (&self.metastore, &self.metastore.directory);
        let mut owners = metastore.self_and_ancestors(on).filter_map(|level| metastore[level].owner);
        let group = owners.find(|id| {
            directory[*id].assumed && directory[*id].kind.is_group() && !directory.is_in(self.context.user, *id)
        })?;
        let [group, user] = [group, self.context.user].map(|id| quote_identifier(&directory[id].name));
        Some(format!(
            "{group} is assumed to be empty; if it is not, say so in --init: CREATE GROUP {group} WITH USER {user}"
        ))
    }
}
