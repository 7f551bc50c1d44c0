//! The Overview tab: the comment, the owner and the tags, and then the columns or whatever else the object holds.

use lakeward_catalog::Kind;
use lakeward_engine::typed::{ObjectInfo, PageRequest, ProtectionInfo};
use lakeward_syntax::ast::{Ident, Object, ObjectType, Show, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use crate::explorer::address::Address;
use crate::explorer::forms::{access, comments, tags};
use crate::explorer::visit::Visit;
use crate::explorer::widgets::{self, icon};
use crate::explorer::{listing, markdown, refusal};

const COLUMNS_PER_PAGE: usize = 200;
const MOST_TAG_USES: usize = 200;

pub fn draw(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let protections = visit.session.protections(&info.object()).unwrap_or_default();
    let contents = match info.kind {
        kind if kind.is_relation() => columns(visit, info, &protections),
        Kind::Metastore | Kind::Catalog | Kind::Schema => listing::contents(visit, &info.object()),
        Kind::GovernedTag => tag_uses(visit, info)?,
        Kind::Share => shared_objects(visit, info),
        Kind::Recipient => {
            result_of(visit, "Shares", Statement::Show(Show::GrantsToRecipient(Ident::new(info.name.join("")))))
        }
        Kind::Volume => files(visit, format!("/Volumes/{}", info.name.join("/"))),
        Kind::ExternalLocation => {
            let url = info.details.as_ref().and_then(|details| details.location.clone());
            html! { @if let Some(url) = url { (files(visit, url)) } }
        }
        Kind::StorageCredential => locations_using(visit, info)?,
        _ => html! {},
    };
    Ok(html! {
        div.with-aside {
            div { (comment(visit, info)) (super::details::definition(info)) (contents) }
            (about(visit, info, &protections))
        }
    })
}

fn comment(visit: &mut Visit, info: &ObjectInfo) -> Markup {
    let text = info.comment.as_deref().filter(|text| !text.is_empty());
    html! {
        @if text.is_some() || comments::applies_to(info) {
            section.card.comment {
                header.section-header {
                    h2 { "Description" }
                    div.actions {
                        @if comments::can_be_drafted(info) { (comments::DRAFTS.opener(visit, info).icon_button("sparkle", "Draft comments")) }
                        @if comments::applies_to(info) { (comments::COMMENT.opener(visit, info).icon_button("edit", "Edit the description")) }
                    }
                }
                @match text { Some(text) => (markdown::rendered(text)), None => p.muted { "Nobody has described this yet." } }
            }
        }
    }
}

fn about(visit: &mut Visit, info: &ObjectInfo, protections: &[ProtectionInfo]) -> Markup {
    let (metastore, kind) = (visit.session.metastore(), info.object().kind);
    let mut facts = vec![("Type", html! { (super::details::type_name(info)) })];
    if access::has_owner(info) {
        let change = access::OWNER.opener(visit, info).icon_button("edit", "Change owner");
        facts.push(("Owner", html! { (widgets::principal_link(&metastore, &info.owner)) (change) }));
    }
    facts.extend(super::details::storage_facts(info).into_iter().filter(|_| !info.kind.is_relation()));
    facts.extend(info.certification().map(|status| {
        ("Status", html! { (widgets::certification_mark(Some(status))) (widgets::capitalized(&status.to_uppercase())) })
    }));
    facts.extend(info.kind.is_relation().then(|| ("Popularity", widgets::popularity(info.read_count))));
    facts.push(("Updated", widgets::time(info.updated_at)));
    html! {
        aside {
            h2 { "About this " @if kind == ObjectType::AllGovernedTags { "account" } @else { (info.kind.noun()) } }
            (widgets::facts(facts))
            @if tags::applies_to(info) {
                h2 { "Tags" }
                div.chips { (widgets::tags(&metastore, &info.tags)) (tags::TAGS.opener(visit, info).button("Add tags")) }
            }
            @for filter in protections.iter().filter(|protection| protection.column.is_none()) {
                h2 { "Row filter" } div.chips { (super::policies::protection_chip(filter)) }
            }
            @if info.details.is_none() {
                (widgets::note("You may only browse this: you see names, comments, tags and lineage, and no data."))
            }
        }
    }
}

fn columns(visit: &mut Visit, info: &ObjectInfo, protections: &[ProtectionInfo]) -> Markup {
    if info.columns.is_empty() {
        return widgets::empty("table", "Its columns are not known", html! { "No script or import has listed them." });
    }
    let (edit_comment, edit_tags) = (comments::COLUMN_COMMENT.opener(visit, info), tags::TAGS.opener(visit, info));
    let (metastore, first) =
        (visit.session.metastore(), visit.query("from").and_then(|text| text.parse().ok()).unwrap_or(0_usize));
    let rows = html! {
        @for column in info.columns.iter().skip(first).take(COLUMNS_PER_PAGE) {
            tr {
                td { bdi { (column.name) } }
                td.muted.type { (column.data_type.lower_case()) @if !column.is_nullable { " not null" } }
                td { div.editable {
                    (markdown::rendered(column.comment.as_deref().unwrap_or_default()))
                    (edit_comment.and("column", &column.name).icon_button("edit", &format!("Edit the comment of {}", column.name)))
                } }
                td { div.editable {
                    div.chips { (widgets::tags(&metastore, &column.tags)) }
                    @if tags::applies_to(info) { (edit_tags.and("column", &column.name).icon_button("tag", &format!("Add tags to {}", column.name))) }
                } }
                td { div.chips { @for mask in protections.iter().filter(|mask| mask.column.as_ref() == Some(&column.name)) {
                    (super::policies::protection_chip(mask))
                } } }
            }
        }
    };
    let next = first.saturating_add(COLUMNS_PER_PAGE);
    html! {
        h2 { "Columns" }
        (widgets::table(&["Column", "Type", "Comment", "Tags", "Mask"], rows))
        div.pager {
            @if first > 0 { a.button href=(visit.address.without(&["from"])) { "First columns" } }
            @if next < info.columns.len() { a.button href=(visit.address.with("from", next)) { "Next columns" } }
        }
    }
}

fn tag_uses(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let (page, value) = (Address::of(&info.object()), visit.query("value"));
    let uses = visit.session.tag_uses(&info.name.join(""), value, MOST_TAG_USES)?;
    let choices = info.allowed_values.iter().map(|own| (page.with("value", own), own.as_str(), value == Some(own)));
    let rows = html! {
        @for one in &uses {
            tr { td { (widgets::full_link(&one.object, one.certification.as_deref())) } td { (one.column.as_deref().unwrap_or_default()) } td { (one.value) } }
        }
    };
    Ok(html! {
        h2 { "Where it is used" }
        @if !info.allowed_values.is_empty() {
            (widgets::tabs("pills", [(page.clone(), "Any value", value.is_none())].into_iter().chain(choices)))
        }
        @if uses.is_empty() {
            (widgets::empty("tag", "Nothing that you may see has this tag", html! { "Choose Add tags on a catalog, schema, table or column." }))
        } @else {
            (widgets::table(&["Object", "Column", "Value"], rows))
        }
        @if uses.len() == MOST_TAG_USES { (widgets::note(&format!("These are the first {MOST_TAG_USES}. information_schema has them all."))) }
    })
}

fn shared_objects(visit: &mut Visit, info: &ObjectInfo) -> Markup {
    let shared = info.details.as_ref().map_or(&[][..], |details| &details.shared_objects);
    let rows = html! {
        @for one in shared {
            @let certification = visit.session.object(&one.object).result.ok().and_then(|info| info.certification().map(String::from));
            tr {
                td { (widgets::full_link(&one.object, certification.as_deref())) }
                td { code { (one.entry.alias) } }
                td { @if one.entry.history { "Shared" } @else { "Not shared" } }
                td { (one.entry.partitions.as_deref().unwrap_or("All")) }
            }
        }
    };
    html! {
        h2 { "What is shared" }
        @if shared.is_empty() {
            (widgets::empty("share", "This share is empty", html! { code { "ALTER " (Object::new(ObjectType::Share, &info.name)) " ADD TABLE name" } " adds to it." }))
        } @else {
            (widgets::table(&["Object", "Shared as", "History", "Partitions"], rows))
        }
    }
}

fn files(visit: &mut Visit, path: String) -> Markup {
    result_of(visit, "Files", Statement::List { path, credential: None, limit: Some(200) })
}

fn locations_using(visit: &mut Visit, credential: &ObjectInfo) -> Result<Markup> {
    let mut all = visit
        .session
        .list(ObjectType::ExternalLocation, None, &PageRequest { after: None, limit: usize::MAX })
        .result?
        .items;
    all.retain(|one| {
        one.details.as_ref().and_then(|details| details.credential.as_ref()).is_some_and(|(id, _)| *id == credential.id)
    });
    Ok(html! {
        h2 { "External locations that use it" }
        @if all.is_empty() { p.muted { "None that you may see." } }
        ul.rows { @for one in &all { li { (widgets::full_link(&one.object(), None)) } } }
    })
}

/// The rows of a listing, or its refusal.
fn result_of(visit: &mut Visit, title: &str, statement: Statement) -> Markup {
    html! {
        h2 { (title) }
        @match visit.rows(&statement, 200) {
            Ok(rows) if rows.rows.is_empty() => div.empty { (icon("volume")) strong { "No " (title.to_lowercase()) " yet" } },
            Ok(rows) => (widgets::result_table(&rows)),
            Err(error) => (refusal::explained(visit, &error, Some(&statement))),
        }
    }
}
