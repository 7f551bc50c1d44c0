//! The statements for access requests. On Databricks these are pages of Catalog Explorer, and have no SQL.

use super::{Ident, Object, Privilege};

/// A statement that makes, answers or lists access requests.
#[derive(Clone, Debug, PartialEq)]
pub enum RequestStatement {
    /// Without privileges, it asks for the one that ordinary use of the object takes. Without a principal, it asks on
    /// behalf of the current user.
    Create {
        privileges: Vec<Privilege>,
        on: Object,
        principal: Option<Ident>,
        comment: Option<String>,
    },
    Answer {
        answer: RequestAnswer,
        id: u64,
        comment: Option<String>,
    },
    Show,
}

/// What is done with a pending request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestAnswer {
    Approve,
    Decline,
    Withdraw,
}

impl RequestAnswer {
    pub const EVERY: [Self; 3] = [Self::Approve, Self::Decline, Self::Withdraw];

    /// The words that start the statement.
    pub const fn phrase(self) -> &'static str {
        match self {
            Self::Approve => "APPROVE REQUEST",
            Self::Decline => "DECLINE REQUEST",
            Self::Withdraw => "WITHDRAW REQUEST",
        }
    }
}
