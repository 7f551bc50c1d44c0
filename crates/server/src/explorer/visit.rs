//! One request for a page, as its handler sees it: who is looking, their session, the address and the posted form.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use hyper::Method;
use lakeward_catalog::Audience;
use lakeward_engine::typed::TokenId;
use lakeward_engine::{Note, Session};
use lakeward_syntax::ast::{Object, Statement};
use lakeward_types::{Error, Result, Rows};
use maud::{Markup, html};

use super::address::{Address, Fields, object_at};
use super::browser::Browser;
use super::{Explorer, widgets};
use crate::http::{Reply, Request};
use crate::{Service, class, limits};

/// The field of every form that shows that it comes from one of this browser's own pages.
const FORM_TOKEN: &str = "form_token";

pub struct Visit<'a> {
    pub service: &'a Service,
    pub explorer: &'a Explorer,
    pub request: &'a Request,
    pub browser: Arc<Browser>,
    /// Who has signed in.
    pub user: String,
    /// Whether that user may view as others.
    pub is_admin: bool,
    /// It is confined to the user, or to whomever the user is viewing as.
    pub session: Session,
    pub address: Address,
    /// The values of the names in the path, with their percent escapes.
    pub path_parameters: BTreeMap<String, String>,
    pub form: Fields,
    /// Why the posted form failed, and the statement that did.
    pub failure: Option<Error>,
    pub failed_statement: Option<Statement>,
}

impl<'a> Visit<'a> {
    pub fn new(
        service: &'a Service,
        explorer: &'a Explorer,
        request: &'a Request,
        browser: Arc<Browser>,
        user: String,
    ) -> Result<Self> {
        let mut session = service.database.confined_session(&user)?;
        let is_admin = session.audience()? == Audience::Unrestricted;
        let viewing_as = browser.viewing_as.lock().clone().filter(|_| is_admin);
        match viewing_as.map(|name| service.database.confined_session(&name)) {
            Some(Ok(other)) => session = other,
            Some(Err(error)) => {
                *browser.viewing_as.lock() = None;
                *browser.notice.lock() = Some(widgets::note(&format!("You are yourself again. {}", error.message)));
            }
            None => {}
        }
        Ok(Self {
            address: Address { path: request.path.clone(), query: Fields(request.query.clone()) },
            form: Fields::posted(&request.body),
            service,
            explorer,
            request,
            browser,
            user,
            is_admin,
            session,
            path_parameters: BTreeMap::new(),
            failure: None,
            failed_statement: None,
        })
    }

    /// The principal whose rights apply.
    pub fn viewer(&self) -> &str {
        self.session.user()
    }

    /// A parameter of the query, unless it is blank.
    pub fn query(&self, name: &str) -> Option<&'a str> {
        let found = self.request.query.iter().find(|(own, _)| own == name);
        found.map(|(_, value)| value.as_str()).filter(|value| !value.trim().is_empty())
    }

    pub fn path(&self, name: &str) -> &str {
        self.path_parameters.get(name).map_or("", String::as_str)
    }

    /// The object that the path names with `{kind}` and `{*name}`.
    pub fn object(&self) -> Result<Object> {
        object_at(self.path("kind"), self.path("name")).ok_or_else(|| self.no_page())
    }

    pub fn no_page(&self) -> Error {
        class::ENDPOINT_NOT_FOUND.error("There is no page at this address.")
    }

    pub fn is_posted(&self) -> bool {
        self.request.method == Method::POST
    }

    /// What the fields of a form are to show: what was posted, or else what the link to it gave.
    pub fn fields(&self) -> &Fields {
        if self.is_posted() { &self.form } else { &self.address.query }
    }

    /// The text of one of those fields, without white space around it.
    pub fn typed(&self, name: &str) -> &str {
        self.fields().get(name).unwrap_or_default().trim()
    }

    /// Like [`Self::typed`], for a field that must be filled in.
    pub fn required(&self, name: &str, what: &str) -> Result<&str> {
        Some(self.typed(name)).filter(|text| !text.is_empty()).ok_or_else(|| class::invalid(format!("Enter {what}.")))
    }

    /// It also depends on the viewer, so a form that was drawn for one principal cannot run as another.
    fn form_token(&self) -> String {
        TokenId::of(&format!("{}\n{}", self.browser.secret, self.viewer())).0
    }

    /// A form that is posted to an address.
    pub fn post_form(&self, to: &Address, class: &str, contents: Markup) -> Markup {
        html! {
            form method="post" action=(to) class=(class) {
                input type="hidden" name=(FORM_TOKEN) value=(self.form_token());
                (contents)
            }
        }
    }

    /// Refuses a form that no page of this browser's holds.
    pub fn check_form_token(&self) -> Result<()> {
        match self.form.get(FORM_TOKEN).map(TokenId::of) == Some(TokenId::of(&self.form_token())) {
            true => Ok(()),
            false => Err(class::PERMISSION_DENIED.error(format!(
                "This form is not from a current page, so nothing was done. Send it again to run it as {}.",
                self.viewer()
            ))),
        }
    }

    /// Runs statements as one change, and has the next page show their SQL and their notes.
    pub fn run(&mut self, statements: &[Statement]) -> Result<()> {
        let (mut notes, mut current) = (Vec::<Note>::new(), None);
        let result = self.session.atomically(|session| {
            statements.iter().try_for_each(|statement| {
                current = Some(statement);
                let outcome = session.execute_statement(statement, &[]);
                notes.extend(outcome.notes);
                outcome.result.map(drop)
            })
        });
        self.failed_statement = current.filter(|_| result.is_err()).cloned();
        result?;
        self.notify(html! {
            div.notice.success role="status" {
                (widgets::icon("check"))
                div {
                    strong { @if statements.is_empty() { "There was nothing to change." } @else { "Done. This ran:" } }
                    @if !statements.is_empty() { pre { @for statement in statements { (statement) ";\n" } } }
                }
            }
            (widgets::notes(&notes))
        });
        Ok(())
    }

    /// Adds to what the next page is to say.
    pub fn notify(&self, more: Markup) {
        let mut notice = self.browser.notice.lock();
        *notice = Some(html! { @if let Some(earlier) = &*notice { (earlier) } (more) });
    }

    /// The first rows of a statement that only reads.
    pub fn rows(&mut self, statement: &Statement, most: usize) -> Result<Rows> {
        let mut batches = self.with_time_limit(|session| session.execute_statement(statement, &[]).result)?;
        Ok(Rows { rows: batches.next_batch(most)?, columns: batches.columns().to_vec() })
    }

    /// Runs work that may read rows, and cancels it if it takes too long.
    pub fn with_time_limit<T>(&mut self, work: impl FnOnce(&mut Session) -> T) -> T {
        cancelable(&mut self.session, &AtomicBool::new(false), work)
    }
}

/// Runs work on a session. Its statements are canceled once `stop` is set, which happens when the time is up.
pub fn cancelable<T>(session: &mut Session, stop: &AtomicBool, work: impl FnOnce(&mut Session) -> T) -> T {
    let (cancel, started, (running, ended)) = (session.cancel_flag(), Instant::now(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(20)) == Err(mpsc::RecvTimeoutError::Timeout) {
                stop.fetch_or(started.elapsed() > limits::PAGE_QUERY_TIME, Ordering::Relaxed);
                cancel.fetch_or(stop.load(Ordering::Relaxed), Ordering::Relaxed);
            }
        });
        let _running = running;
        work(session)
    })
}

/// Sends the browser to another page.
pub fn redirect(to: &Address) -> Reply {
    Reply { status: 303, ..Reply::bytes("text/plain", Vec::new()) }.with_header("location", &to.to_string())
}

/// A page, or a part that a page loads.
pub fn html_reply(markup: Markup) -> Reply {
    Reply::bytes("text/html; charset=utf-8", markup.into_string().into_bytes())
}
