//! Who gets in: the checks of a request's host, origin and token, which come before its body is read.

use std::net::IpAddr;

use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;
use lakeward_catalog::PrincipalId;
use lakeward_engine::typed::TokenId;
use lakeward_engine::{Database, Session};
use lakeward_syntax::ast::{Statement, TokenStatement, TokenType};
use lakeward_types::Result;

use crate::http::Request;
use crate::{Service, class};

/// The comment of the tokens that are made when a server starts, and how many of them keep working.
const START_COMMENT: &str = "Printed by lakeward serve";
const KEPT_START_TOKENS: usize = 10;

/// Whom a request comes from.
#[derive(Clone)]
pub struct Caller {
    pub user: String,
    pub token: TokenId,
}

impl Service {
    /// Refuses a request that a web page elsewhere may have caused. Such a page either sends its own origin, or has
    /// pointed its own host name at this address.
    pub(crate) fn check_host_and_origin(&self, request: &Request) -> Result<()> {
        let authority = request.header(HOST).and_then(|text| text.parse::<Authority>().ok());
        let host = authority.as_ref().filter(|whole| !whole.as_str().contains('@')).map_or("", Authority::host);
        let is_own_name = |name: &str| name.eq_ignore_ascii_case(host);
        let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        if !(is_address || is_own_name("localhost") || self.host_names.iter().any(|name| is_own_name(name))) {
            let error = class::PERMISSION_DENIED.error(format!("This server is not called '{host}'."));
            return Err(error.with_hint("call it by its address, or start it with --allow-host NAME"));
        }
        match request.headers.get(ORIGIN) {
            Some(origin) if *origin != request.base_url() => {
                Err(class::PERMISSION_DENIED.error("Requests from other web sites are not allowed."))
            }
            _ => Ok(()),
        }
    }

    /// The holder of the request's token.
    pub(crate) fn authenticate(&self, request: &Request) -> Result<Caller> {
        let secret = request.bearer_token().ok_or_else(|| {
            let error = class::UNAUTHENTICATED.error("Credential was not sent or was of an unsupported type.");
            error.with_hint("send the header Authorization: Bearer TOKEN")
        })?;
        let token = TokenId::of(secret);
        let user = self.holder_of(&token).ok_or_else(|| {
            class::UNAUTHENTICATED
                .error("Invalid access token.")
                .with_hint("it is unknown, expired or revoked, or its principal was dropped or deactivated")
        })?;
        Ok(Caller { user, token })
    }

    /// The principal that a token lets in at this moment.
    pub(crate) fn holder_of(&self, token: &TokenId) -> Option<String> {
        let Some(name) = self.temporary_tokens.lock().get(token).cloned() else {
            return self.database.token_holder(token);
        };
        let directory = &self.database.metastore().directory;
        directory.find(&name).is_some_and(|id| !directory[id].is_deactivated).then_some(name)
    }
}

/// Runs a `CREATE TOKEN` or `CREATE OAUTH SECRET`, and gives the secret.
pub(crate) fn create_secret(session: &mut Session, statement: TokenStatement) -> Result<String> {
    let rows = session.execute_statement(&Statement::Token(statement), &[]).result?.next_batch(1)?;
    rows.first().and_then(|row| row.last()).map(ToString::to_string).ok_or_else(|| class::internal("no token was made"))
}

/// Makes the token that a server prints when it starts. Only the latest of these keep working.
pub fn create_admin_token(database: &Database) -> Result<String> {
    let kind = TokenType::Token;
    database.session().atomically(|session| {
        let mut earlier = session.tokens(kind, Some(PrincipalId::ADMIN_NAME))?;
        earlier.retain(|token| token.comment.as_deref() == Some(START_COMMENT));
        for old in earlier.into_iter().rev().skip(KEPT_START_TOKENS - 1) {
            session.execute_together(&[Statement::Token(TokenStatement::Drop { kind, id: old.id.0 })])?;
        }
        let comment = Some(START_COMMENT.to_string());
        create_secret(session, TokenStatement::Create { kind, principal: None, comment, lifetime_seconds: None })
    })
}
