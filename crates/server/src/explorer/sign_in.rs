//! Signing in and out, and viewing as someone else.

use std::net::SocketAddr;

use cookie::{Cookie, SameSite};
use hyper::Method;
use lakeward_catalog::{PrincipalId, Role};
use lakeward_engine::typed::TokenId;
use lakeward_types::{Error, Result};
use maud::html;

use super::address::{Address, Fields};
use super::browser::cookie_name;
use super::layout::{self, Section};
use super::visit::{Visit, html_reply, redirect};
use super::{Explorer, forms, widgets};
use crate::http::{Reply, Request};
use crate::{Service, class};

pub const PATH: &str = "/sign-in";
const TOKEN: &str = "token";

/// The link that signs a token's holder in.
pub fn sign_in_link(address: SocketAddr, token: &str) -> String {
    format!("http://{address}{}", Address::new("/").and(TOKEN, token))
}

/// Whether a request is for the sign-in page, or brings a token in its address.
pub fn is_attempt(request: &Request) -> bool {
    request.path == PATH || request.query.iter().any(|(name, _)| name == TOKEN)
}

/// An address that a form or link asks to go on to, if it is on this server. `//host` and `/\host` are not.
fn local_address(text: &str) -> Address {
    let is_local = text.starts_with('/')
        && !text[1..].starts_with('/')
        && text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    Address::new(if is_local { text } else { "/" })
}

/// Where a browser wants to be once it has signed in.
fn destination(request: &Request) -> Address {
    let asked =
        Address { path: request.path.clone(), query: Fields(request.query.clone()) }.without(&[TOKEN]).to_string();
    let posted = Fields::posted(&request.body);
    local_address(if request.path == PATH { posted.get("next").unwrap_or_default() } else { &asked })
}

/// Signs a browser in if it brings a token, and otherwise asks for one.
pub fn answer(service: &Service, explorer: &Explorer, request: &Request) -> Reply {
    let fields =
        if request.method == Method::POST { Fields::posted(&request.body) } else { Fields(request.query.clone()) };
    let Some(token) = fields.get(TOKEN).map(|secret| TokenId::of(secret.trim())) else {
        return Reply { status: 401, ..page(request, None) };
    };
    let invalid = || class::UNAUTHENTICATED.error("This token is unknown, has expired or was revoked.");
    match service.holder_of(&token).ok_or_else(invalid).and_then(|_| explorer.browsers.add(token)) {
        Ok(secret) => {
            let cookie =
                Cookie::build((cookie_name(request), secret)).path("/").http_only(true).same_site(SameSite::Lax);
            redirect(&destination(request)).with_header("set-cookie", &cookie.secure(request.is_tls).to_string())
        }
        Err(error) => page(request, Some(error)),
    }
}

/// The page that asks for a token.
pub fn page(request: &Request, error: Option<Error>) -> Reply {
    let body = html! {
        main.sign-in {
            form.card.stack method="post" action=(PATH) {
                h1 { img src="/assets/logo.svg" alt="" width="28" height="28"; "Sign in to Lakeward" }
                p.muted { "Open the link that " code { "lakeward serve" } " printed, or paste a token here." }
                @if let Some(error) = &error { div.notice.failure role="alert" { (widgets::icon("restricted")) (error.message) } }
                input type="hidden" name="next" value=(destination(request));
                label { "Token" input type="password" name=(TOKEN) required autofocus autocomplete="off"; }
                button.primary { "Sign in" }
            }
        }
    };
    error.into_iter().fold(html_reply(layout::document("Sign in", body)), Reply::failed)
}

pub fn sign_out(visit: &mut Visit) -> Result<Option<Reply>> {
    visit.explorer.browsers.remove(&visit.browser);
    Ok(Some(redirect(&Address::new(PATH))))
}

pub fn view_as_page(visit: &mut Visit) -> Result<Reply> {
    require_admin(visit)?;
    let fields = html! {
        (forms::failure(visit))
        input type="hidden" name="next" value=(visit.typed("next"));
        (forms::principal_field(visit, "principal", "User, service principal or group"))
        p.muted { "Every page is then as they would see it, and whatever you do runs with their rights and in their name." }
        div.actions { button.primary { "View as" } }
    };
    let form = visit.post_form(&Address::new("/view-as"), "card stack narrow", fields);
    Ok(layout::page(visit, Section::None, "View as", html! { h1 { "View as someone else" } (form) }))
}

fn require_admin(visit: &Visit) -> Result<()> {
    let mut own = visit.service.database.confined_session(&visit.user)?;
    own.require_role(Role::AccountAdmin)
        .map_err(|error| error.with_hint(format!("sign in as {}", PrincipalId::ADMIN_NAME)))
}

/// Switches to the principal of the form, or without one, back to the admin.
pub fn view_as(visit: &mut Visit) -> Result<Option<Reply>> {
    require_admin(visit)?;
    let name = Some(visit.typed("principal")).filter(|name| !name.is_empty());
    let session = name.map(|name| visit.service.database.confined_session(name)).transpose()?;
    *visit.browser.viewing_as.lock() =
        session.map(|session| session.user().to_string()).filter(|name| *name != visit.user);
    let mut editor = visit.browser.editor.lock();
    (editor.session, editor.stop) = Default::default();
    Ok(Some(redirect(&local_address(visit.typed("next")))))
}
