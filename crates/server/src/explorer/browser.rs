//! What the server remembers of each browser that has signed in.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cookie::Cookie;
use hyper::header::{COOKIE, HOST};
use lakeward_engine::Session;
use lakeward_engine::typed::TokenId;
use lakeward_types::Result;
use maud::Markup;
use parking_lot::Mutex;

use super::Explorer;
use crate::http::Request;
use crate::warehouse::Handle;
use crate::{Service, limits};

/// One signed-in browser. It is signed out as soon as its token stops working.
pub struct Browser {
    token: TokenId,
    /// The value of its cookie. It is good for pages alone, and not for the API.
    pub secret: String,
    /// The principal that the admin is viewing as.
    pub viewing_as: Mutex<Option<String>>,
    /// What the next page is to say about the last form.
    pub notice: Mutex<Option<Markup>>,
    pub editor: Mutex<EditorState>,
}

/// What the SQL editor keeps from one run to the next.
#[derive(Default)]
pub struct EditorState {
    pub text: String,
    /// It is taken out while it runs.
    pub session: Option<Session>,
    /// Set to stop the run that is in progress.
    pub stop: Arc<AtomicBool>,
}

impl Browser {
    fn new(token: TokenId, secret: String) -> Arc<Self> {
        Arc::new(Self {
            token,
            secret,
            viewing_as: Mutex::default(),
            notice: Mutex::default(),
            editor: Mutex::default(),
        })
    }
}

/// The signed-in browsers, oldest first, each under the hash of its cookie.
#[derive(Default)]
pub struct Browsers(Mutex<VecDeque<(TokenId, Arc<Browser>)>>);

impl Browsers {
    /// Signs a browser in, and gives the secret for its cookie.
    pub fn add(&self, token: TokenId) -> Result<String> {
        let (secret, mut all) = (hex::encode(Handle::random()?.0), self.0.lock());
        if all.len() == limits::BROWSERS {
            all.pop_front();
        }
        all.push_back((TokenId::of(&secret), Browser::new(token, secret.clone())));
        Ok(secret)
    }

    pub fn remove(&self, browser: &Arc<Browser>) {
        self.0.lock().retain(|(_, other)| !Arc::ptr_eq(other, browser));
    }
}

/// The name of the cookie. A browser sends a cookie to every port of a host, so each port has a name of its own.
pub fn cookie_name(request: &Request) -> String {
    let port = request.header(HOST).and_then(|host| host.rsplit(':').next()?.parse::<u16>().ok());
    format!("lakeward_{}", port.unwrap_or_default())
}

impl Explorer {
    /// The browser that a request comes from, and its user. A program may send a token in place of a cookie.
    pub fn signed_in(&self, service: &Service, request: &Request) -> Option<(Arc<Browser>, String)> {
        let browser = match request.bearer_token() {
            Some(token) => Browser::new(TokenId::of(token), token.to_string()),
            None => {
                let (name, mut cookies) =
                    (cookie_name(request), Cookie::split_parse(request.header(COOKIE)?).flatten());
                let hash = TokenId::of(cookies.find(|cookie| cookie.name() == name)?.value());
                self.browsers.0.lock().iter().find(|(own, _)| *own == hash)?.1.clone()
            }
        };
        service.holder_of(&browser.token).map(|user| (browser, user))
    }
}
