//! Finding data: the search results, and the Discover page.

use lakeward_catalog::Realm;
use lakeward_engine::typed::{PageRequest, SearchHit};
use lakeward_syntax::ast::{ObjectType, Review, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use super::address::Address;
use super::layout::{self, Section};
use super::visit::Visit;
use super::widgets::{self, icon};
use super::{markdown, refusal};
use crate::http::Reply;

const PAGE_SIZE: usize = 50;
const MOST_RESULTS: usize = 1000;
const CARDS: usize = 9;

/// Each filter of `SEARCH`, with its label and its choices. One without choices takes any text.
const FILTERS: [(&str, &str, &[&str]); 6] = [
    ("type", "Type", &["table", "view", "materialized_view", "volume", "function", "model", "schema", "catalog"]),
    ("certificationStatus", "Certification", &["certified", "deprecated"]),
    ("catalog", "Catalog", &[]),
    ("schema", "Schema", &[]),
    ("owner", "Owner", &[]),
    ("tag", "Tag", &[]),
];

pub fn results(visit: &mut Visit) -> Result<Reply> {
    let filters = FILTERS.iter().filter_map(|(name, ..)| {
        let value = visit.query(name)?.trim();
        Some(if value.contains(char::is_whitespace) {
            format!("{name}:\"{value}\"")
        } else {
            format!("{name}:{value}")
        })
    });
    let text = Vec::from_iter(visit.query("q").map(String::from).into_iter().chain(filters)).join(" ");
    let limit = visit.query("limit").and_then(|limit| limit.parse().ok()).unwrap_or(PAGE_SIZE).clamp(1, MOST_RESULTS);
    let found = match visit.session.search(&text, limit) {
        Err(error) => refusal::explained(visit, &error, None),
        Ok(found) if found.hits.is_empty() => widgets::empty(
            "search",
            "Nothing matches",
            html! {
                "Every word must match. Only tables, views and models are searched unless you pick another type, and only those that you may see."
            },
        ),
        Ok(found) => html! {
            ol.hits { @for hit in &found.hits { li { (hit_summary(hit)) } } }
            @if found.has_more && limit < MOST_RESULTS {
                div.pager { a.button href=(visit.address.with("limit", limit + PAGE_SIZE)) { "Show more" } }
            } @else if found.has_more {
                (widgets::note("There are more. Add a word or a filter to find them."))
            }
        },
    };
    let contents = html! {
        h1 { "Search" }
        (filter_form(visit))
        p.muted { "The same in SQL: " code { (Statement::Review(Review::Search(text))) } }
        (found)
    };
    Ok(layout::page(visit, Section::None, "Search", contents))
}

fn filter_form(visit: &Visit) -> Markup {
    html! {
        form.filters action="/search" {
            input type="hidden" name="q" value=[visit.query("q")];
            @for (name, label, choices) in FILTERS {
                label {
                    (label)
                    @if choices.is_empty() {
                        input name=(name) value=[visit.query(name)] placeholder=(if name == "tag" { "key or key:value" } else { "Any" });
                    } @else {
                        select name=(name) {
                            option value="" { "Any" }
                            @for choice in choices {
                                option value=(choice) selected[visit.query(name) == Some(choice)] { (widgets::capitalized(&choice.to_uppercase())) }
                            }
                        }
                    }
                }
            }
            button { "Filter" }
        }
    }
}

fn hit_summary(hit: &SearchHit) -> Markup {
    html! {
        div.title { (widgets::full_link(&hit.object, hit.certification.as_deref())) (widgets::popularity(hit.read_count)) }
        @if hit.comment.is_some() { p { (markdown::summary(hit.comment.as_deref())) } }
        p.muted.small {
            (widgets::kind_title(hit.object.kind)) " · Owned by " bdi { (hit.owner) }
            @if !hit.matched.is_empty() { " · Matched in " (hit.matched.join(", ")) }
        }
    }
}

pub fn discover(visit: &mut Visit) -> Result<Reply> {
    let tags = visit
        .session
        .list(ObjectType::GovernedTag, None, &PageRequest { after: None, limit: usize::MAX })
        .result?
        .items;
    let domains = Vec::from_iter(
        tags.iter()
            .filter(|tag| tag.realm == Realm::Unity && tag.comment.as_ref().is_some_and(|text| !text.is_empty())),
    );
    let certified = visit.session.search("certificationStatus:certified", CARDS)?;
    let mut used = visit.session.search("", CARDS)?.hits;
    used.retain(|hit| hit.read_count > 0);
    let cards = |hits: &[SearchHit]| html! { div.cards { @for hit in hits { div.card { (hit_summary(hit)) } } } };
    let contents = html! {
        h1 { "Discover" }
        h2 { "Domains" }
        @if domains.is_empty() {
            (widgets::empty("tag", "No domains yet", html! {
                "A domain is a governed tag with a description: " code { "CREATE GOVERNED TAG sales DESCRIPTION '...'" }
            }))
        }
        div.cards {
            @for domain in domains {
                @let address = Address::of(&domain.object());
                div.card {
                    div.title { span.named { (icon("lock")) a href=(address) { (domain.name.join(".")) } } }
                    p { (markdown::summary(domain.comment.as_deref())) }
                    div.chips { @for value in domain.allowed_values.iter().take(12) { a.chip href=(address.with("value", value)) { (value) } } }
                }
            }
        }
        header.section-header {
            h2 { "Certified" }
            @if certified.has_more { a href="/search?certificationStatus=certified" { "See all" } }
        }
        @if certified.hits.is_empty() {
            (widgets::empty("certified", "Nothing is certified", html! { "Choose Assign certification in the menu of a table that people can rely on." }))
        }
        (cards(&certified.hits))
        h2 { "Most used" }
        @if used.is_empty() { (widgets::empty("table", "Nothing has been read yet", html! { "Tables appear here as queries read them." })) }
        (cards(&used))
    };
    Ok(layout::page(visit, Section::Other("/discover"), "Discover", contents))
}
