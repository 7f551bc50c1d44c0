//! `APPROVE REQUEST`, `DECLINE REQUEST` and `WITHDRAW REQUEST`.

use std::sync::Arc;

use lakeward_catalog::Action;
use lakeward_syntax::ast::{Ident, RequestAnswer, Statement, Verb};
use lakeward_types::{Result, quote_identifier};

use super::needed_privileges;
use crate::class;
use crate::planning::{Planner, StatementPlan, change};
use crate::state::{AccessRequest, RequestStatus};

impl Planner<'_> {
    /// Plans an answer to a pending request.
    pub(super) fn answer_request(
        &mut self,
        answer: RequestAnswer,
        id: u64,
        comment: Option<String>,
    ) -> Result<StatementPlan> {
        let (context, index) = (self.context, usize::try_from(id.wrapping_sub(1)).unwrap_or(usize::MAX));
        let found = context.api.requests.get(index).filter(|request| context.may_see_request(request));
        let missing = || class::NOT_FOUND.error(format!("There is no request {id} that you may see."));
        let mut request = AccessRequest::clone(found.ok_or_else(|| missing().with_hint("SHOW REQUESTS lists them"))?);
        if request.status != RequestStatus::Pending {
            let status = request.status.keyword().to_lowercase();
            return Err(class::INVALID_STATE.error(format!("Request {id} was {status} already.")));
        }
        let mut grants = Vec::new();
        request.status = match answer {
            RequestAnswer::Withdraw if request.created.by == Some(context.user) => RequestStatus::Withdrawn,
            RequestAnswer::Withdraw => {
                return Err(
                    class::PERMISSION_DENIED.error(format!("Only the user who made request {id} can withdraw it."))
                );
            }
            RequestAnswer::Decline => self.require_approver(id, &request).map(|()| RequestStatus::Declined)?,
            RequestAnswer::Approve => {
                self.require_approver(id, &request)?;
                grants = self.approve_grants(id, &mut request)?;
                let is_done = request.grants.iter().all(|grant| grant.is_approved);
                if is_done { RequestStatus::Approved } else { RequestStatus::Pending }
            }
        };
        change(move |transaction| {
            grants.into_iter().try_for_each(|grant| grant.run_in(transaction).map(drop))?;
            for grant in
                request.grants.iter().filter(|grant| request.status == RequestStatus::Pending && !grant.is_approved)
            {
                let (privilege, on) = (grant.privilege, transaction.read().shown_target(&grant.on));
                transaction
                    .statement
                    .remark(format!("request {id} still waits for someone who may grant {privilege} on {on}"));
            }
            request.answered = Some((transaction.read().stamp(), comment));
            *transaction.api.requests.get_mut(index) = Arc::new(request);
            Ok(())
        })
    }

    /// Fails unless the user may make one of the grants that a request still waits for.
    fn require_approver(&self, id: u64, request: &AccessRequest) -> Result<()> {
        if request.grants.iter().any(|grant| !grant.is_approved && self.context.may_approve(grant)) {
            return Ok(());
        }
        let error = class::PERMISSION_DENIED
            .error(format!("User cannot grant any of the privileges that request {id} asks for."));
        Err(error.with_hint(
            "the owner of the object, of its schema or of its catalog can answer it, and so can someone with MANAGE",
        ))
    }

    /// Plans the grants of a request that the user may make, and marks them as approved. One that the principal has
    /// come to hold in another way is marked too, and is not made.
    fn approve_grants(&mut self, id: u64, request: &mut AccessRequest) -> Result<Vec<StatementPlan>> {
        let (context, principal) = (self.context, &self.metastore.directory[request.principal]);
        let gone = |what: String| {
            class::INVALID_STATE.error(format!("{what} does not exist.")).with_hint(format!("DECLINE REQUEST {id}"))
        };
        if principal.is_dropped() {
            return Err(gone(quote_identifier(&principal.name)));
        }
        let Some(object) = context.requested_object(&request.target) else {
            return Err(gone(context.shown_target(&request.target).to_string()));
        };
        let needed = needed_privileges(self.metastore, request.principal, request.privileges.iter(), object);
        let mut plans = Vec::new();
        for grant in request.grants.iter_mut().filter(|grant| !grant.is_approved) {
            let (privilege, on) = (grant.privilege, grant.on.nearest);
            if needed.contains(&(privilege, on, true)) {
                grant.is_approved = true;
            } else if context.allows(Action::Grant(privilege), on) {
                let to = Ident::new(&principal.name);
                plans.push(self.statement(Statement::permission(
                    Verb::Grant,
                    privilege.name(),
                    context.sql_object(on),
                    to,
                ))?);
                grant.is_approved = true;
            }
        }
        Ok(plans)
    }
}
