//! Access requests as typed values, and as the rows of `SHOW REQUESTS`.

use lakeward_catalog::{Privilege, PrivilegeSet};
use lakeward_syntax::ast::Object;
use lakeward_types::{Result, Rows, Timestamp};

use crate::context::ReadContext;
use crate::planning::{Planner, StatementPlan, answer};
use crate::result_table::{number, row, table};
use crate::state::{AccessRequest, RequestStatus};
use crate::text::joined;

/// A request, as one user may see it.
#[derive(Clone, Debug)]
pub struct RequestInfo {
    pub id: u64,
    pub status: RequestStatus,
    pub principal: String,
    pub privileges: PrivilegeSet,
    pub object: Object,
    /// That of the object, if the user may see it.
    pub certification: Option<String>,
    pub grants: Vec<RequestedGrantInfo>,
    pub comment: Option<String>,
    pub requested_by: String,
    pub requested_at: Timestamp,
    /// Who answered last, when, and with what comment.
    pub answer: Option<(String, Timestamp, Option<String>)>,
    /// Whether the user made it, or would gain by it.
    pub is_own: bool,
}

/// One of the grants that a request takes.
#[derive(Clone, Debug)]
pub struct RequestedGrantInfo {
    pub privilege: Privilege,
    pub on: Object,
    pub is_approved: bool,
    /// Whether the user may make it.
    pub may_approve: bool,
}

impl RequestInfo {
    /// Whether it waits for a grant that the user may make.
    pub fn waits_for_user(&self) -> bool {
        self.status == RequestStatus::Pending && self.grants.iter().any(|grant| grant.may_approve && !grant.is_approved)
    }
}

impl Planner<'_> {
    /// Plans a listing of the requests that the user may see, oldest first.
    pub fn request_infos(&self) -> Result<StatementPlan<Vec<RequestInfo>>> {
        answer(|context| {
            let visible =
                (1..).zip(context.api.requests.iter()).filter(|(_, request)| context.may_see_request(request));
            Ok(visible.map(|(id, request)| context.request_info(id, request)).collect())
        })
    }
}

impl ReadContext<'_> {
    fn request_info(self, id: u64, request: &AccessRequest) -> RequestInfo {
        let name = |principal| self.metastore.principal_name(principal).to_string();
        let grants = request.grants.iter().map(|grant| RequestedGrantInfo {
            privilege: grant.privilege,
            on: self.shown_target(&grant.on),
            is_approved: grant.is_approved,
            may_approve: self.may_approve(grant),
        });
        RequestInfo {
            id,
            status: request.status,
            principal: name(Some(request.principal)),
            privileges: request.privileges,
            object: self.shown_target(&request.target),
            certification: self
                .visible_object(&request.target)
                .and_then(|id| self.metastore[id].certification())
                .map(String::from),
            grants: grants.collect(),
            comment: request.comment.clone(),
            requested_by: name(request.created.by),
            requested_at: request.created.at,
            answer: request.answered.clone().map(|(stamp, comment)| (name(stamp.by), stamp.at, comment)),
            is_own: self.is_own_request(request),
        }
    }
}

/// The result of `SHOW REQUESTS`.
pub(super) fn rows(requests: Vec<RequestInfo>) -> Rows {
    let rows = requests.into_iter().map(|request| {
        let grants = joined(request.grants.iter().map(|grant| format!("{} ON {}", grant.privilege, grant.on)), "; ");
        let (answered_by, answer) = request.answer.map(|(by, _, comment)| (by, comment)).unzip();
        let (id, status) = (number(request.id), request.status.keyword());
        let asked =
            row![id, status, request.principal, grants, request.comment, request.requested_by, request.requested_at];
        [asked, row![answered_by, answer.flatten()]].concat()
    });
    let columns = "request_id: BIGINT, status, principal, grants, comment, requested_by, requested_at: TIMESTAMP, \
        answered_by, answer";
    table(columns, rows)
}
