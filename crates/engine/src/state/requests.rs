//! Access requests, as they are stored.

use std::sync::Arc;

use lakeward_catalog::journal::JournaledVec;
use lakeward_catalog::{Kind, PrincipalId, Privilege, PrivilegeSet, SecurableId, Stamp};
use serde::{Deserialize, Serialize};

/// Every request, answered or not. The id that users see is one more than the index.
pub type AccessRequests = JournaledVec<Arc<AccessRequest>>;

/// Someone's request that a principal be given privileges on an object.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AccessRequest {
    pub principal: PrincipalId,
    pub privileges: PrivilegeSet,
    pub target: RequestTarget,
    /// The grants that it takes, outermost first: the privileges themselves, and the usage that is missing.
    pub grants: Vec<RequestedGrant>,
    pub comment: Option<String>,
    pub created: Stamp,
    pub status: RequestStatus,
    /// The latest answer. A request that is still pending has one if only some of its grants were approved.
    pub answered: Option<(Stamp, Option<String>)>,
}

/// An object as the requester named it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestTarget {
    pub kind: Kind,
    pub name: Vec<String>,
    /// The object, or if there was none of that name, the innermost container that did exist.
    pub nearest: SecurableId,
    pub exists: bool,
}

/// One of the grants that a request takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestedGrant {
    pub privilege: Privilege,
    pub on: RequestTarget,
    pub is_approved: bool,
}

/// What has become of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RequestStatus {
    Pending,
    Approved,
    Declined,
    Withdrawn,
}

impl RequestStatus {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Pending => "PENDING",
            Self::Approved => "APPROVED",
            Self::Declined => "DECLINED",
            Self::Withdrawn => "WITHDRAWN",
        }
    }
}
