//! The state that Databricks keeps outside SQL: who may sign in, what they have asked for, and the fields that clients
//! gave and expect back.

use std::sync::Arc;

use lakeward_catalog::journal::JournaledMap;
use lakeward_catalog::{PrincipalId, SecurableId, Stamp};
use lakeward_types::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Tokens, attributes and access requests. None decides what a principal may do, and a dump holds none.
#[derive(Clone, Default)]
pub struct ApiData {
    pub tokens: JournaledMap<TokenId, Token>,
    pub attributes: JournaledMap<Subject, Attributes>,
    pub requests: super::AccessRequests,
}
lakeward_catalog::transactional!(ApiData { tokens, attributes, requests });

/// Fields of the REST API that Lakeward has no use for, such as the cloud role of a credential.
pub type Attributes = Arc<serde_json::Map<String, serde_json::Value>>;

/// What [`Attributes`] belong to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Subject {
    Object(SecurableId),
    /// Where the requests for access to an object go.
    Destinations(SecurableId),
    /// How clients spelled the principals that they granted something on an object.
    Spellings(SecurableId),
    Policy(SecurableId, String),
    Principal(PrincipalId),
    /// A link of external lineage, from source to target.
    Link(SecurableId, SecurableId),
}

/// The SHA-256 hash of a token, in hexadecimal. The token itself is never kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TokenId(pub String);

impl TokenId {
    pub fn of(secret: &str) -> Self {
        Self(hex::encode(Sha256::digest(secret)))
    }
}

/// What a secret is good for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TokenKind {
    /// A personal access token, which is sent with each request.
    Personal,
    /// A service principal's OAuth secret, which is only exchanged for access tokens.
    OAuthSecret,
    /// A short-lived token that works as long as the secret that it was exchanged for.
    Access { secret: TokenId },
}

/// A secret that a user or service principal signs in with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub kind: TokenKind,
    pub holder: PrincipalId,
    pub comment: Option<String>,
    pub created: Stamp,
    pub expires_at: Option<Timestamp>,
}

impl ApiData {
    /// The token with this id, unless it has expired or was revoked.
    pub fn valid_token(&self, id: &TokenId, now: Timestamp) -> Option<&Token> {
        let token = self.tokens.get(id).filter(|token| token.expires_at.is_none_or(|end| now < end))?;
        match &token.kind {
            TokenKind::Access { secret } => self.valid_token(secret, now).map(|_| token),
            TokenKind::Personal | TokenKind::OAuthSecret => Some(token),
        }
    }
}
