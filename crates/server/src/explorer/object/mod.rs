//! The page of an object: its header, its menu and its tabs. Each tab has a file of its own.

mod details;
mod graph;
mod lineage;
mod overview;
mod permissions;
mod policies;
mod rows;

use lakeward_catalog::Kind;
use lakeward_engine::typed::ObjectInfo;
use lakeward_syntax::ast::{Object, ObjectType, Statement};
use lakeward_types::{Result, quote_name};
use maud::{Markup, html};

use super::address::{Address, slug};
use super::layout::{self, LISTINGS, Section};
use super::visit::Visit;
use super::widgets::{self, icon};
use super::{dialog, forms, refusal, requests};
use crate::http::Reply;

/// A tab: the value of `tab` in the address, its label, the kinds that have it, and what draws it.
type Tab = (&'static str, &'static str, fn(Kind) -> bool, fn(&mut Visit, &ObjectInfo) -> Result<Markup>);

const TABS: [Tab; 7] = [
    ("overview", "Overview", |_| true, overview::draw),
    ("sample", "Sample data", Kind::is_relation, rows::sample),
    ("details", "Details", |_| true, details::draw),
    ("permissions", "Permissions", |_| true, permissions::draw),
    (
        "policies",
        "Policies",
        |kind| kind.is_relation() || kind.is_container() || kind == Kind::Metastore,
        policies::draw,
    ),
    ("history", "History", Kind::is_table, rows::history),
    ("lineage", "Lineage", |kind| kind.is_relation() || kind == Kind::ExternalMetadata, lineage::draw),
];

pub fn show(visit: &mut Visit) -> Result<Reply> {
    let named = visit.object()?;
    let info = match visit.session.object(&named).result {
        Ok(info) => info,
        Err(error) => {
            let statement = Statement::Describe { object: named.clone(), extended: false, column: None };
            let contents = html! {
                (breadcrumbs(&named))
                h1 { (icon(widgets::kind_symbol(named.kind))) bdi { (short_name(&named)) } }
                (refusal::explained(visit, &error, Some(&statement)))
                (refusal::unsent_fields(visit))
            };
            return Ok(layout::page(visit, section(&named), short_name(&named), contents).failed(error));
        }
    };
    let (object, tabs) = (info.object(), TABS.iter().filter(|(_, _, applies, _)| applies(info.kind)));
    let (current, .., draw) = tabs.clone().find(|(id, ..)| visit.query("tab") == Some(id)).unwrap_or(&TABS[0]);
    let contents = html! {
        (breadcrumbs(&object))
        (header(visit, &info))
        (widgets::tabs("tabs", tabs.map(|(id, label, ..)| (Address::of(&object).and("tab", id), *label, id == current))))
        (draw(visit, &info).unwrap_or_else(|error| refusal::explained(visit, &error, None)))
        (dialog::draw(visit, &forms::OF_OBJECTS, &info))
    };
    Ok(layout::page(visit, section(&object), short_name(&object), contents))
}

pub fn act(visit: &mut Visit) -> Result<Option<Reply>> {
    let named = visit.object()?;
    let info = visit.session.object(&named).result?;
    dialog::submit(visit, &forms::OF_OBJECTS, &info)
}

fn short_name(object: &Object) -> &str {
    let unnamed = if object.kind == ObjectType::Metastore { "Metastore" } else { "All governed tags" };
    object.name.parts.last().map_or(unnamed, String::as_str)
}

/// The list that an object is in, with its title, if it lies in no catalog.
fn listing_of(object: &Object) -> Option<(ObjectType, &'static str)> {
    let kind = if object.kind == ObjectType::AllGovernedTags { ObjectType::GovernedTag } else { object.kind };
    LISTINGS.into_iter().find(|(listed, _)| slug(*listed) == slug(kind))
}

fn section(object: &Object) -> Section<'_> {
    listing_of(object).map_or(Section::Catalog(Some(object)), |(kind, _)| Section::Listing(kind))
}

fn breadcrumbs(object: &Object) -> Markup {
    let parts = &object.name.parts;
    let containers = [ObjectType::Catalog, ObjectType::Schema].into_iter().zip(1..parts.len());
    html! {
        nav.breadcrumbs aria-label="Breadcrumbs" {
            @match listing_of(object) {
                Some((kind, title)) => a href=(Address::of(&Object::new(kind, [""; 0]))) { (title) },
                None => a href="/explore" { "Catalogs" },
            }
            @for (kind, depth) in containers { a href=(Address::of(&Object::new(kind, &parts[..depth]))) { (parts[depth - 1]) } }
        }
    }
}

fn header(visit: &mut Visit, info: &ObjectInfo) -> Markup {
    let object = info.object();
    let mut items = Vec::new();
    for (applies, dialog, symbol) in [
        (forms::tags::applies_to(info), &forms::tags::CERTIFICATION, "certified"),
        (forms::tags::applies_to(info), &forms::tags::TAGS, "tag"),
        (forms::comments::can_be_drafted(info), &forms::comments::DRAFTS, "sparkle"),
        (forms::classification::applies_to(info), &forms::classification::CLASSIFICATION, "shield"),
        (forms::access::has_owner(info), &forms::access::OWNER, "user"),
    ] {
        items.extend(applies.then(|| dialog.opener(visit, info).menu_item(symbol, dialog.title)));
    }
    html! {
        header.page-header {
            h1 { (icon(widgets::kind_symbol(object.kind))) bdi { (short_name(&object)) } (widgets::certification_mark(info.certification())) }
            div.actions {
                @if !items.is_empty() {
                    details.menu {
                        summary.button.plain.icon-only role="button" aria-label="More actions" title="More actions" { (icon("more")) }
                        div.items { @for item in items { (item) } }
                    }
                }
                @if info.grantable != Default::default() {
                    a.button href=(requests::form_address(&object, std::iter::empty())) { "Request access" }
                }
                @if info.kind.is_relation() {
                    a.button.primary href=(Address::new("/editor").and("sql", format!("SELECT * FROM {} LIMIT 100;", object.name))) { "Query" }
                }
            }
        }
        @if info.certification() == Some("deprecated") { (widgets::note("This is deprecated. Do not build anything new on it.")) }
    }
}

/// The query for the first rows of a table.
fn first_rows(info: &ObjectInfo, count: usize) -> Result<Statement> {
    let text = format!("SELECT * FROM {} LIMIT {count}", quote_name(&info.name));
    lakeward_syntax::parse_generated_query(&text, Default::default()).map(Statement::Query)
}
