//! The explorer: pages in the manner of Databricks' Catalog Explorer.
//!
//! Follow a click on *Grant* on a table's page:
//!
//! 1. The link adds `form=grant` to the page's address. `browser` finds who is signed in, and a [`Visit`] gets a session
//!    that is confined to that user, or to whomever the admin is viewing as.
//! 2. `object` draws the page from typed reads, and over it the dialog of that form in `forms`.
//! 3. The form is posted to the same address. Its fields become statements, which the engine decides.
//! 4. If they succeed, the browser is sent back to the page, which shows the SQL that ran. If not, the dialog is drawn
//!    again, with what was typed and the reasons for the refusal.
//!
//! Pages are `maud` templates, which escape all text. They work without `assets/script.js`, which adds the tree's
//! loading, the graph's panning and zooming, suggestions and shortcuts.

mod address;
mod audit;
mod browser;
mod changes;
mod dialog;
mod editor;
mod forms;
mod impact;
mod layout;
mod listing;
mod markdown;
mod object;
mod principals;
mod refusal;
mod requests;
mod search;
mod sign_in;
mod tree;
mod visit;
mod widgets;

use std::io;

use hyper::Method;
use lakeward_engine::{Database, Session};
use lakeward_types::Result;
use parking_lot::Mutex;
pub use sign_in::sign_in_link;

use self::visit::Visit;
use crate::Service;
use crate::http::{Reply, Request};

/// Nothing but this server's own script, style sheet and icon is loaded, and no other site may frame a page.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const ASSETS: [(&str, &str, &str); 3] = [
    ("/assets/style.css", "text/css; charset=utf-8", include_str!("assets/style.css")),
    ("/assets/script.js", "text/javascript; charset=utf-8", include_str!("assets/script.js")),
    ("/assets/logo.svg", "image/svg+xml", include_str!("assets/logo.svg")),
];

/// Draws a page.
type Show = fn(&mut Visit) -> Result<Reply>;
/// Does what a posted form asks for. If it fails or gives no reply, the page is drawn again.
type Act = fn(&mut Visit) -> Result<Option<Reply>>;

/// Every address of a signed-in user. In a path, `{name}` stands for a segment and `{*name}` for all the rest.
const PAGES: &[(&str, Show, Option<Act>)] = &[
    ("/", listing::catalogs, None),
    ("/explore", listing::catalogs, None),
    ("/explore/{kind}", listing::of_kind, Some(object::act)),
    ("/explore/{kind}/{*name}", object::show, Some(object::act)),
    ("/search", search::results, None),
    ("/discover", search::discover, None),
    ("/requests", requests::list, None),
    ("/requests/new", requests::new, Some(requests::create)),
    ("/requests/{id}", requests::review, Some(requests::answer)),
    ("/changes", changes::show, None),
    ("/changes.sql", changes::script, None),
    ("/editor", editor::show, Some(editor::run)),
    ("/principals", principals::list, Some(principals::create)),
    ("/principal", principals::show, Some(principals::act)),
    ("/audit", audit::review, None),
    ("/audit/review.html", audit::review_page, None),
    ("/audit/review.xlsx", audit::review_workbook, None),
    ("/audit/unused", audit::unused, None),
    ("/audit/needs", audit::needs, Some(audit::find_needs)),
    ("/audit/leaver", audit::leaver, None),
    ("/audit/compare", audit::compare, None),
    ("/view-as", sign_in::view_as_page, Some(sign_in::view_as)),
    ("/sign-out", listing::catalogs, Some(sign_in::sign_out)),
    ("/parts/tree/{kind}/{*name}", tree::branch, None),
    ("/parts/principal-names", forms::principal_names, None),
    ("/parts/tag-value", forms::tags::value_part, None),
    ("/parts/audit", audit::review_part, None),
    ("/parts/audit/unused", audit::unused_part, None),
    ("/parts/audit/leaver", audit::leaver_part, None),
    ("/parts/audit/compare", audit::compare_part, None),
    ("/parts/changes", changes::access_part, None),
    ("/parts/requests/{id}", requests::impact_part, None),
];

/// What the pages of one server share.
pub struct Explorer {
    pages: matchit::Router<(Show, Option<Act>)>,
    browsers: browser::Browsers,
    /// A copy of the database as it was when the server started.
    start: Mutex<Session>,
}

impl Explorer {
    /// From now on, the database logs its changes.
    pub fn new(database: &Database) -> io::Result<Self> {
        database.log_changes();
        let mut pages = matchit::Router::new();
        PAGES.iter().try_for_each(|&(path, show, act)| pages.insert(path, (show, act))).map_err(io::Error::other)?;
        Ok(Self { pages, browsers: Default::default(), start: Mutex::new(database.session().fork()) })
    }

    /// Whether a request is a browser's, and not for the API.
    pub fn has_page(&self, request: &Request) -> bool {
        let path = request.path.as_str();
        let is_known =
            self.pages.at(path).is_ok() || path == sign_in::PATH || ASSETS.iter().any(|(own, ..)| *own == path);
        let wants_html = request.header("accept").is_some_and(|kinds| kinds.starts_with("text/html"));
        !request.is_thrift() && (is_known || (wants_html && !path.contains("/api/") && !path.contains("/.well-known/")))
    }

    /// Answers a request for which [`Self::has_page`] holds.
    pub fn answer(&self, service: &Service, request: &Request) -> Reply {
        let asset = ASSETS.iter().find(|(path, ..)| *path == request.path);
        let reply = match (asset, self.signed_in(service, request)) {
            (Some((_, content_type, text)), _) => Reply::bytes(content_type, text.as_bytes().to_vec()),
            (None, Some((browser, user))) if !sign_in::is_attempt(request) => {
                let visit = Visit::new(service, self, request, browser, user);
                visit.map_or_else(|error| sign_in::page(request, Some(error)), |mut visit| self.visit(&mut visit))
            }
            (None, _) => sign_in::answer(service, self, request),
        };
        reply
            .with_header("content-security-policy", CONTENT_SECURITY_POLICY)
            .with_header("referrer-policy", "same-origin")
    }

    fn visit(&self, visit: &mut Visit) -> Reply {
        let Ok(found) = self.pages.at(&visit.request.path) else { return layout::error_page(visit, visit.no_page()) };
        visit.path_parameters = found.params.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let acted = match (&visit.request.method, found.value.1) {
            (&Method::GET | &Method::HEAD, _) => Ok(None),
            (&Method::POST, Some(act)) => visit.check_form_token().and_then(|()| act(visit)),
            _ => return layout::error_page(visit, visit.no_page()),
        };
        match acted {
            Ok(Some(reply)) => return reply,
            Ok(None) => {}
            Err(error) => visit.failure = Some(error),
        }
        let reply = found.value.0(visit).unwrap_or_else(|error| layout::error_page(visit, error));
        visit.failure.take().into_iter().fold(reply, Reply::failed)
    }
}
