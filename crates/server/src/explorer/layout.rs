//! The frame of every page: the top bar, the navigation, the tree and the notices.

use lakeward_syntax::ast::{Object, ObjectType};
use lakeward_types::Error;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::address::Address;
use super::visit::{Visit, html_reply};
use super::widgets::{self, icon};
use super::{refusal, tree};
use crate::http::Reply;

/// The part of the navigation that a page belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Section<'a> {
    /// It has the tree, opened down to the object with this name.
    Catalog(Option<&'a Object>),
    /// The objects of a kind that lie in no catalog.
    Listing(ObjectType),
    /// By its path.
    Other(&'static str),
    None,
}

const MAIN_LINKS: [(&str, &str, &str); 4] = [
    ("/discover", "discover", "Discover"),
    ("/editor", "code", "SQL editor"),
    ("/requests", "inbox", "Requests"),
    ("/changes", "changes", "Changes"),
];

/// The kinds that have a list of their own, with its title.
pub const LISTINGS: [(ObjectType, &str); 8] = [
    (ObjectType::GovernedTag, "Governed tags"),
    (ObjectType::ExternalLocation, "External locations"),
    (ObjectType::Credential, "Credentials"),
    (ObjectType::Connection, "Connections"),
    (ObjectType::ExternalMetadata, "External metadata"),
    (ObjectType::Share, "Shares"),
    (ObjectType::Recipient, "Recipients"),
    (ObjectType::Provider, "Providers"),
];

/// A whole HTML document.
pub fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Lakeward" }
                link rel="icon" href="/assets/logo.svg";
                link rel="stylesheet" href="/assets/style.css";
                script src="/assets/script.js" {}
            }
            body { (PreEscaped(include_str!("assets/icons.svg"))) (body) }
        }
    }
}

/// A page of a signed-in user.
pub fn page(visit: &mut Visit, section: Section, title: &str, contents: Markup) -> Reply {
    let notice = visit.browser.notice.lock().take();
    let body = html! {
        a.skip-link href="#main" { "Skip to the contents" }
        (top_bar(visit))
        @if visit.viewer() != visit.user { (viewing_as_banner(visit)) }
        div.frame {
            (navigation(visit, section))
            @if let Section::Catalog(current) = section { (tree::panel(visit, current)) }
            main #main tabindex="-1" {
                @if let Some(notice) = notice { (notice) }
                (contents)
            }
        }
    };
    html_reply(document(title, body))
}

/// The page for a request that failed before its own page could be drawn. It repeats what a form held.
pub fn error_page(visit: &mut Visit, error: Error) -> Reply {
    let contents = html! {
        h1 { "This page cannot be shown" }
        (refusal::explained(visit, &error, None))
        (refusal::unsent_fields(visit))
        p { a href="/" { "Go to the catalogs" } }
    };
    page(visit, Section::None, "Error", contents).failed(error)
}

fn top_bar(visit: &Visit) -> Markup {
    let searched = if visit.address.path == "/search" { visit.query("q") } else { None };
    let sign_out = html! { button.plain.icon-only title="Sign out" aria-label="Sign out" { (icon("sign-out")) } };
    html! {
        header.top-bar {
            a.brand href="/" { img src="/assets/logo.svg" alt="" width="22" height="22"; "Lakeward" }
            form.search action="/search" role="search" {
                (icon("search"))
                input #search-box type="search" name="q" value=[searched] aria-label="Search" autocomplete="off"
                    placeholder="Search tables, columns, comments and tags";
                kbd { "/" }
            }
            div.account {
                @if visit.is_admin {
                    a.button href=(Address::new("/view-as").and("next", &visit.address)) { (icon("eye")) "View as" }
                }
                a.user href=(Address::of_principal(&visit.user)) { (icon("user")) span { (visit.user) } }
                button #theme-switch .plain.icon-only type="button" title="Light or dark" aria-label="Switch between light and dark" { (icon("theme")) }
                (visit.post_form(&Address::new("/sign-out"), "", sign_out))
            }
        }
    }
}

fn viewing_as_banner(visit: &Visit) -> Markup {
    let stop = html! { input type="hidden" name="next" value=(visit.address); button { "Back to yourself" } };
    html! {
        div.viewing-as role="status" {
            (icon("eye")) span { "You are viewing as " strong { bdi { (visit.viewer()) } } ", and whatever you do runs with their rights." }
            (visit.post_form(&Address::new("/view-as"), "", stop))
        }
    }
}

fn navigation(visit: &mut Visit, section: Section) -> Markup {
    let waiting =
        visit.session.access_requests().unwrap_or_default().iter().filter(|request| request.waits_for_user()).count();
    let link = |address: &Address, symbol: &str, label: &str, is_current: bool| {
        html! {
            a href=(address) title=(label) aria-current=[is_current.then_some("page")] {
                (icon(symbol)) span.label { (label) }
                @if address.path == "/requests" && waiting > 0 { span.count title="Waiting for you" { (waiting) } }
            }
        }
    };
    let other = |(path, symbol, label): (&'static str, &str, &str)| {
        link(&Address::new(path), symbol, label, section == Section::Other(path))
    };
    html! {
        nav.side-bar aria-label="Main" {
            (link(&Address::new("/explore"), "catalog", "Catalog", matches!(section, Section::Catalog(_))))
            @for entry in MAIN_LINKS { (other(entry)) }
            h2 { span.label { "Govern" } }
            (other(("/principals", "group", "Principals")))
            @if visit.is_admin && visit.viewer() == visit.user { (other(("/audit", "report", "Audit"))) }
            @for (kind, label) in LISTINGS {
                @let address = Address::of(&Object::new(kind, [""; 0]));
                (link(&address, widgets::kind_symbol(kind), label, section == Section::Listing(kind)))
            }
        }
    }
}
