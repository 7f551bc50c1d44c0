//! The small parts that many pages share.

use std::collections::BTreeMap;

use lakeward_catalog::{Metastore, PrincipalKind, Tag};
use lakeward_engine::Note;
use lakeward_syntax::ast::{Object, ObjectType};
use lakeward_types::{Rows, Timestamp, Value};
use maud::{Markup, html};

use super::address::Address;

/// A longer value is cut off in a table of results.
const LONGEST_CELL: usize = 2000;

/// One of the symbols in `assets/icons.svg`.
pub fn icon(name: &str) -> Markup {
    html! { svg.icon aria-hidden="true" { use href={ "#" (name) } {} } }
}

/// An icon that means something, and so has a name.
pub fn labelled_icon(name: &str, label: &str) -> Markup {
    html! { span class={ "mark " (name) } role="img" title=(label) aria-label=(label) { (icon(name)) } }
}

pub fn kind_symbol(kind: ObjectType) -> &'static str {
    use ObjectType::*;
    match kind {
        Metastore | Catalog => "catalog",
        Schema => "schema",
        Table | StreamingTable => "table",
        View | MaterializedView => "view",
        Volume | AnyFile => "volume",
        Function | Procedure | AnonymousFunction => "function",
        Model => "model",
        ExternalLocation => "cloud",
        Credential | StorageCredential | ServiceCredential => "key",
        Connection => "connection",
        Share => "share",
        Recipient => "recipient",
        Provider => "provider",
        ExternalMetadata => "external",
        GovernedTag | AllGovernedTags => "lock",
    }
}

/// A kind's name at the start of a sentence, such as `Materialized view`.
pub fn kind_title(kind: ObjectType) -> String {
    capitalized(kind.keyword())
}

/// Upper-case words as a title, such as `Service principal`.
pub fn capitalized(words: &str) -> String {
    let mut characters = words.chars();
    characters.next().into_iter().chain(characters.as_str().to_lowercase().replace('_', " ").chars()).collect()
}

/// A text cut to a number of characters.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_string(), |(end, _)| format!("{}…", &text[..end]))
}

/// The check mark of a certified object, or the icon of a deprecated one.
pub fn certification_mark(status: Option<&str>) -> Markup {
    match status {
        Some("certified") => labelled_icon("certified", "Certified"),
        Some("deprecated") => labelled_icon("restricted", "Deprecated"),
        _ => html! {},
    }
}

/// A link to an object's page, with its icon and its certification.
pub fn object_link(object: &Object, text: &str, certification: Option<&str>) -> Markup {
    html! {
        span.named {
            (icon(kind_symbol(object.kind))) a href=(Address::of(object)) { (text) } (certification_mark(certification))
        }
    }
}

/// Like [`object_link`], with the object's full name as its text.
pub fn full_link(object: &Object, certification: Option<&str>) -> Markup {
    let name = object.name.parts.join(".");
    object_link(object, if name.is_empty() { "metastore" } else { &name }, certification)
}

/// A principal's name, as a link to its page if it still exists.
pub fn principal_link(metastore: &Metastore, name: &str) -> Markup {
    let Some(principal) = metastore.directory.find(name).map(|id| &metastore.directory[id]) else {
        return html! { bdi { (name) } };
    };
    html! {
        span.named {
            (icon(principal_symbol(principal.kind)))
            a href=(Address::of_principal(name)) { (principal.display_name.as_deref().unwrap_or(name)) }
        }
    }
}

pub fn principal_symbol(kind: PrincipalKind) -> &'static str {
    match kind {
        PrincipalKind::User => "user",
        PrincipalKind::ServicePrincipal => "robot",
        PrincipalKind::Group | PrincipalKind::WorkspaceGroup => "group",
    }
}

/// A tag. A governed one has a lock, and leads to its page.
pub fn tag(metastore: &Metastore, key: &str, value: &str) -> Markup {
    let text = html! { bdi { (key) } @if !value.is_empty() { span.value { bdi { (value) } } } };
    match metastore.governed_tag(key) {
        Some(_) => html! {
            a.chip href=(Address::of(&Object::new(ObjectType::GovernedTag, [key]))) { (labelled_icon("lock", "Governed tag")) (text) }
        },
        None => html! { span.chip { (text) } },
    }
}

/// Tags, apart from the certification, which has a mark of its own.
pub fn tags(metastore: &Metastore, tags: &BTreeMap<String, String>) -> Markup {
    html! { @for (key, value) in tags { @if key != Tag::CERTIFICATION { (tag(metastore, key, value)) } } }
}

pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(at.format("%Y-%m-%dT%H:%M:%SZ")) title="UTC" { (at.format("%Y-%m-%d %H:%M")) } }
}

/// Up to four bars, for 1, 5, 25 and 125 reads.
pub fn popularity(read_count: u64) -> Markup {
    let (bars, label) = (
        read_count.checked_ilog(5).map_or(0, |power| power + 1),
        format!("Read {}", lakeward_review::counted(read_count as usize, "time")),
    );
    html! { span.popularity role="img" title=(label) aria-label=(label) { @for bar in 0..4 { i.on[bar < bars] {} } } }
}

/// What stands in the place of a list that has nothing.
pub fn empty(symbol: &str, title: &str, advice: Markup) -> Markup {
    html! { div.empty { (icon(symbol)) strong { (title) } p { (advice) } } }
}

pub fn note(text: &str) -> Markup {
    html! { div.notice { (icon("info")) div { (text) } } }
}

/// The notes of a statement, as sentences.
pub fn notes(notes: &[Note]) -> Markup {
    html! { @for Note { text, .. } in notes { div.notice { (icon("info")) div { (text) } } } }
}

/// A table with these headings.
pub fn table(headings: &[&str], rows: Markup) -> Markup {
    html! { div.scroll { table { thead { tr { @for heading in headings { th scope="col" { (heading) } } } } tbody { (rows) } } } }
}

/// Names with their values.
pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, Markup)>) -> Markup {
    html! { dl.facts { @for (name, value) in facts { dt { (name) } dd { (value) } } } }
}

/// The result of a statement.
pub fn result_table(rows: &Rows) -> Markup {
    html! {
        div.scroll.result tabindex="0" role="region" aria-label="Rows" {
            table {
                thead { tr { @for column in &rows.columns {
                    th.number[column.data_type.is_numeric()] scope="col" title=(column.data_type) { (column.name) }
                } } }
                tbody { @for row in &rows.rows { tr { @for (value, column) in row.iter().zip(&rows.columns) {
                    td.number[column.data_type.is_numeric()].null[*value == Value::Null] { (shortened(&value.to_string(), LONGEST_CELL)) }
                } } } }
            }
        }
    }
}

/// Links to the views of one page. Each has its address, its label and whether it is the current one.
pub fn tabs<'a>(class: &str, tabs: impl IntoIterator<Item = (Address, &'a str, bool)>) -> Markup {
    html! {
        nav class=(class) aria-label="Views" {
            @for (address, label, is_current) in tabs { a href=(address) aria-current=[is_current.then_some("page")] { (label) } }
        }
    }
}

/// A part that the script loads after the page, because it may take a while.
pub fn deferred(address: &Address, waiting: &str) -> Markup {
    html! { div data-load=(address) aria-live="polite" { p.muted.loading { a href=(address) { (waiting) } } } }
}
