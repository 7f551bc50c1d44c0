//! Errors with their reasons and their fix.

use lakeward_engine::typed::{CheckInfo, http_status};
use lakeward_syntax::ast::Statement;
use lakeward_types::Error;
use maud::{Markup, html};

use super::visit::Visit;
use super::widgets::{self, icon, labelled_icon};
use super::{address::Address, requests};

/// An error. If it is the refusal of a statement, it comes with every check that was made, and a way to ask for access.
pub fn explained(visit: &mut Visit, error: &Error, statement: Option<&Statement>) -> Markup {
    explained_by(&mut visit.session, error, statement, html! {})
}

/// Like [`explained`], in any session. The excerpt shows the place of the error.
pub fn explained_by(
    session: &mut lakeward_engine::Session,
    error: &Error,
    statement: Option<&Statement>,
    excerpt: Markup,
) -> Markup {
    let refused = statement.filter(|_| http_status(error) == 403);
    let checks = refused.and_then(|statement| session.explain(statement).ok()).unwrap_or_default();
    let request = refused.and_then(|statement| request_for(session, statement, &checks));
    html! {
        div.refusal role="alert" {
            div.notice.failure {
                (icon("restricted"))
                div {
                    strong { (error.message) }
                    p.muted { code { (error.class.name) } " SQLSTATE " (error.class.sqlstate) }
                    (excerpt)
                    // The checks have the fixes, each beside its reason.
                    @if let Some(hint) = error.hint.as_ref().filter(|_| checks.iter().all(|check| check.fix.is_none())) {
                        p.hint { (hint) }
                    }
                }
                @if let Some(address) = request { a.button.primary href=(address) { "Request access" } }
            }
            @if !checks.is_empty() { (check_list(&checks)) }
        }
    }
}

/// The form that asks for what a statement lacks, if a grant would help.
fn request_for(session: &mut lakeward_engine::Session, statement: &Statement, checks: &[CheckInfo]) -> Option<Address> {
    let missing = checks.iter().filter(|check| check.held == Some(false));
    let missing = Vec::from_iter(
        missing.filter_map(|check| Some((lakeward_catalog::Privilege::named(&check.privilege)?, &check.object))),
    );
    let object = session.refused_object(statement).filter(|_| !missing.is_empty())?;
    let name = object.name.parts.join(".");
    Some(requests::form_address(
        &object,
        missing.into_iter().filter(|(_, on)| **on == name).map(|(privilege, _)| privilege),
    ))
}

/// The rows of `EXPLAIN ACCESS`.
pub fn check_list(checks: &[CheckInfo]) -> Markup {
    html! {
        ul.checks {
            @for check in checks {
                li {
                    (match check.held {
                        Some(true) => labelled_icon("check", "Held"),
                        Some(false) => labelled_icon("cross", "Missing"),
                        None => labelled_icon("mask", "Applies"),
                    })
                    div {
                        strong { (check.privilege) } " on " (check.object_type.to_lowercase()) " " code { (check.object) }
                        p.muted { (check.reason) }
                        @if let Some(fix) = &check.fix { p.fix { strong { "Fix: " } code { (fix) } } }
                    }
                }
            }
        }
    }
}

/// What a posted form held, for when its page can no longer be drawn.
pub fn unsent_fields(visit: &Visit) -> Markup {
    let typed = visit.form.0.iter().filter(|(name, value)| name != "form_token" && !value.is_empty());
    let facts = Vec::from_iter(typed.map(|(name, value)| (name.as_str(), html! { pre { (value) } })));
    html! { @if !facts.is_empty() { h2 { "What you had entered" } (widgets::facts(facts)) } }
}
