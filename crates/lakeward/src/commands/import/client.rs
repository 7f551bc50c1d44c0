//! Calls to a workspace's REST API, with signing in, retries and paging. It calls that host and no other.

use std::time::Duration;
use std::{io, thread};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use ureq::http::Response;
use ureq::{Agent, Body};

use super::settings::{Credentials, Settings};
use crate::error::CommandError;
use crate::render::text::printable;

const ATTEMPTS: u32 = 7;
/// The wait after the first failure. It doubles each time, unless the workspace says how long to wait.
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const REQUEST_TIME: Duration = Duration::from_secs(120);
const LARGEST_REPLY: u64 = 256 << 20;

/// A call that did not succeed.
pub struct Failure {
    /// The HTTP status, if the workspace answered.
    pub status: Option<u16>,
    pub message: String,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { status: None, message: message.into() }
    }

    /// Whether the user may not read this, or the workspace does not have it. The import goes on without it.
    pub fn is_refusal(&self) -> bool {
        matches!(self.status, Some(400 | 403 | 404 | 501))
    }
}

impl From<Failure> for CommandError {
    fn from(failure: Failure) -> Self {
        Self::Usage(printable(&failure.message).into_owned())
    }
}

/// A connection to one workspace.
pub struct Client {
    agent: Agent,
    settings: Settings,
    access_token: String,
}

impl Client {
    /// Signs in, if the credentials are those of OAuth.
    pub fn new(settings: Settings) -> Result<Self, Failure> {
        let agent = crate::http_client::agent(REQUEST_TIME, settings.host.is_loopback);
        let mut client = Self { agent, settings, access_token: String::new() };
        client.sign_in().map(|()| client)
    }

    pub fn warehouse(&self) -> Option<&str> {
        self.settings.warehouse.as_deref()
    }

    fn sign_in(&mut self) -> Result<(), Failure> {
        self.access_token = match &self.settings.credentials {
            Credentials::Token(token) => token.clone(),
            Credentials::OAuth { client_id, secret } => {
                let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{client_id}:{secret}")));
                let reply = self.send("/oidc/v1/token", |url| {
                    let request = self.agent.post(url).header("Authorization", &basic);
                    request.send_form([("grant_type", "client_credentials"), ("scope", "all-apis")])
                });
                let reply = reply.map_err(|failure| Failure::new(failure.message))?;
                reply["access_token"]
                    .as_str()
                    .ok_or_else(|| Failure::new("the workspace gave no access token"))?
                    .to_string()
            }
        };
        Ok(())
    }

    pub fn get(&mut self, path: &str, query: &[(&str, &str)]) -> Result<Value, Failure> {
        self.call(path, |agent, url, bearer| {
            agent.get(url).query_pairs(query.iter().copied()).header("Authorization", bearer).call()
        })
    }

    pub fn post(&mut self, path: &str, body: &Value) -> Result<Value, Failure> {
        self.call(path, |agent, url, bearer| agent.post(url).header("Authorization", bearer).send_json(body))
    }

    /// All the items of a listing, which are under `key` in each of its pages.
    pub fn list(&mut self, path: &str, query: &[(&str, &str)], key: &str) -> Result<Vec<Value>, Failure> {
        let (mut items, mut tokens) = (Vec::new(), Vec::<String>::new());
        loop {
            let token = tokens.last().map(|token| ("page_token", token.as_str()));
            let page = self.get(path, &Vec::from_iter(query.iter().copied().chain(token)))?;
            items.extend(page[key].as_array().into_iter().flatten().cloned());
            match page["next_page_token"].as_str().filter(|token| !token.is_empty()) {
                Some(token) if tokens.iter().any(|seen| seen == token) => {
                    return Err(Failure::new(format!("{path} gives the same page again")));
                }
                Some(token) => tokens.push(token.to_string()),
                None => return Ok(items),
            }
        }
    }

    /// Makes a call with the access token, and gets a new one if that has expired.
    fn call(
        &mut self,
        path: &str,
        request: impl Fn(&Agent, &str, &str) -> Result<Response<Body>, ureq::Error>,
    ) -> Result<Value, Failure> {
        let send = |client: &Self| {
            client.send(path, |url| request(&client.agent, url, &format!("Bearer {}", client.access_token)))
        };
        match send(self) {
            Err(Failure { status: Some(401), .. })
                if matches!(self.settings.credentials, Credentials::OAuth { .. }) =>
            {
                self.sign_in().and_then(|()| send(self))
            }
            reply => reply,
        }
    }

    /// Sends a request, again and again while the workspace is busy or the connection breaks.
    fn send(
        &self,
        path: &str,
        request: impl Fn(&str) -> Result<Response<Body>, ureq::Error>,
    ) -> Result<Value, Failure> {
        let url = format!("{}{path}", self.settings.host.url);
        let mut attempt = 0;
        loop {
            let reply = request(&url).and_then(|mut response| {
                let bytes = response.body_mut().with_config().limit(LARGEST_REPLY).read_to_vec()?;
                let pause = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
                Ok((
                    response.status().as_u16(),
                    serde_json::from_slice::<Value>(&bytes).ok(),
                    pause.map(Duration::from_secs),
                ))
            });
            let (status, problem, pause) = match reply {
                Ok((200, Some(json), _)) => return Ok(json),
                Ok((200, None, _)) => {
                    return Err(Failure::new(format!("{url} did not answer with JSON: is it a workspace?")));
                }
                Ok((status, json, pause)) => {
                    let keys = ["message", "detail", "error_description"];
                    let said = json.as_ref().and_then(|json| keys.iter().find_map(|key| json[key].as_str()));
                    (Some(status), format!("status {status}: {}", said.unwrap_or("it gave no reason")), pause)
                }
                Err(cause) if is_passing(&cause) => (None, cause.to_string(), None),
                Err(cause) => return Err(Failure::new(self.without_secrets(&format!("cannot reach {url}: {cause}")))),
            };
            attempt += 1;
            if attempt == ATTEMPTS || !matches!(status, None | Some(429 | 500 | 502..=504)) {
                return Err(Failure { status, message: self.without_secrets(&format!("{url}: {problem}")) });
            }
            thread::sleep(pause.unwrap_or(FIRST_WAIT * (1 << (attempt - 1))).min(LONGEST_WAIT));
        }
    }

    /// A workspace, or a proxy before it, may repeat what it was sent.
    pub fn without_secrets(&self, text: &str) -> String {
        let (Credentials::Token(secret) | Credentials::OAuth { secret, .. }) = &self.settings.credentials;
        let secrets = [secret, &self.access_token].into_iter().filter(|secret| !secret.is_empty());
        secrets.fold(text.to_string(), |text, secret| text.replace(secret, "[REDACTED]"))
    }
}

/// Whether trying again may help.
fn is_passing(cause: &ureq::Error) -> bool {
    use io::ErrorKind::*;
    match cause {
        ureq::Error::Io(cause) => {
            matches!(cause.kind(), ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof | TimedOut)
        }
        other => matches!(other, ureq::Error::Timeout(_)),
    }
}
