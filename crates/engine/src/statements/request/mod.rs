//! Access requests: asking for privileges, and approving, declining, withdrawing and listing what was asked.

mod answer;
mod create;
mod listing;

use lakeward_catalog::{Action, Metastore, PrincipalId, Privilege, Right, SecurableId};
use lakeward_syntax::ast::{Object, RequestStatement};
use lakeward_types::{Class, Result};
pub use listing::{RequestInfo, RequestedGrantInfo};

use crate::context::ReadContext;
use crate::definition_ast::object_type;
use crate::planning::{Planner, StatementPlan};
use crate::state::{AccessRequest, RequestTarget, RequestedGrant};

const LONGEST_COMMENT: usize = 2000;

impl Planner<'_> {
    /// Plans any statement about access requests.
    pub(super) fn request_statement(&mut self, statement: RequestStatement) -> Result<StatementPlan> {
        self.refuse_in_procedure("A statement about access requests")?;
        self.may_assume = false;
        match statement {
            RequestStatement::Create { privileges, on, principal, comment } => {
                self.create_request(&privileges, &on, principal, checked_comment(comment)?)
            }
            RequestStatement::Answer { answer, id, comment } => {
                self.answer_request(answer, id, checked_comment(comment)?)
            }
            RequestStatement::Show => Ok(self.request_infos()?.map(listing::rows)),
        }
    }
}

fn checked_comment(comment: Option<String>) -> Result<Option<String>> {
    if comment.as_ref().is_some_and(|text| text.chars().count() > LONGEST_COMMENT) {
        let message = format!("A request's comment can have up to {LONGEST_COMMENT} characters.");
        return Err(Class::INVALID_PARAMETER_VALUE.error(message));
    }
    Ok(comment.filter(|text| !text.trim().is_empty()))
}

/// The privileges that a principal needs in order to use some on an object, each with whether it is held. What the
/// owner of a view lacks is left out, since no grant to the principal would help.
fn needed_privileges(
    metastore: &Metastore,
    who: PrincipalId,
    privileges: impl Iterator<Item = Privilege>,
    on: SecurableId,
) -> Vec<(Privilege, SecurableId, bool)> {
    let mut decision = lakeward_catalog::Decision::default();
    privileges.for_each(|privilege| decision.merge(metastore.decide(who, Action::Use(privilege), on)));
    let own = decision.checks.into_iter().filter(|check| check.through.is_none());
    own.filter_map(|check| match check.right {
        Right::Privilege(privilege) => Some((privilege, check.on, check.held)),
        _ => None,
    })
    .collect()
}

impl ReadContext<'_> {
    /// Whether the user may make a grant. If its object was dropped or never existed, that is for whoever manages the
    /// place where it would be.
    fn may_approve(self, grant: &RequestedGrant) -> bool {
        let mut live = self.metastore.self_and_ancestors(grant.on.nearest).filter(|id| self.metastore[*id].is_live());
        live.next().is_some_and(|id| self.allows(Action::Grant(grant.privilege), id))
    }

    fn is_own_request(self, request: &AccessRequest) -> bool {
        request.created.by == Some(self.user) || self.metastore.directory.is_in(self.user, request.principal)
    }

    /// Whether the user made a request, would gain by it, or may make one of its grants.
    fn may_see_request(self, request: &AccessRequest) -> bool {
        self.is_own_request(request) || request.grants.iter().any(|grant| self.may_approve(grant))
    }

    /// The object that was asked for, unless there is none now.
    fn requested_object(self, target: &RequestTarget) -> Option<SecurableId> {
        Some(target.nearest).filter(|id| target.exists && self.metastore[*id].is_live())
    }

    fn visible_object(self, target: &RequestTarget) -> Option<SecurableId> {
        self.requested_object(target).filter(|id| self.allows(Action::See, *id))
    }

    /// The object by its present name for a user who may see it, and otherwise as the requester named it.
    fn shown_target(self, target: &RequestTarget) -> Object {
        match self.visible_object(target) {
            Some(id) => self.object(id),
            None => Object::new(object_type(target.kind), &target.name),
        }
    }
}
