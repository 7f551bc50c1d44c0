//! Lists of objects: the catalogs, what a catalog or schema holds, and the kinds that lie in no catalog.

use lakeward_catalog::{Kind, Realm};
use lakeward_engine::typed::{ObjectInfo, PageRequest};
use lakeward_syntax::ast::{Name, Object, ObjectType, Show, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use super::address::Address;
use super::layout::{self, LISTINGS, Section};
use super::visit::Visit;
use super::{markdown, object, refusal, widgets};
use crate::http::Reply;

const PAGE_SIZE: usize = 100;

/// The kinds that a container holds, with the title of each list.
pub fn kinds_within(container: ObjectType) -> &'static [(ObjectType, &'static str)] {
    use ObjectType::*;
    match container {
        Metastore => &[(Catalog, "Catalogs")],
        Catalog => &[(Schema, "Schemas")],
        Schema => &[
            (Table, "Tables"),
            (Volume, "Volumes"),
            (Function, "Functions"),
            (Model, "Models"),
            (Procedure, "Procedures"),
        ],
        _ => &[],
    }
}

/// The first page: every catalog that the viewer may see.
pub fn catalogs(visit: &mut Visit) -> Result<Reply> {
    let contents = html! {
        header.page-header {
            h1 { "Catalogs" }
            div.actions { a.button href="/explore/metastore" { "Metastore" } }
        }
        (objects(visit, ObjectType::Catalog, "Catalogs", None))
    };
    Ok(layout::page(visit, Section::Catalog(None), "Catalogs", contents))
}

/// The list of a kind that lies in no catalog. For a kind of which there is only one object, it is that one's page.
pub fn of_kind(visit: &mut Visit) -> Result<Reply> {
    let kind = visit.object()?.kind;
    let Some((_, title)) = LISTINGS.into_iter().find(|(listed, _)| *listed == kind) else {
        let is_root = matches!(kind, ObjectType::Metastore | ObjectType::AllGovernedTags);
        return if is_root { object::show(visit) } else { catalogs(visit) };
    };
    let all_tags = Address::of(&Object::new(ObjectType::AllGovernedTags, [""; 0])).and("tab", "permissions");
    let contents = html! {
        header.page-header {
            h1 { (title) }
            @if kind == ObjectType::GovernedTag { div.actions { a.button href=(all_tags) { "Permissions on all tags" } } }
        }
        (objects(visit, kind, title, None))
    };
    Ok(layout::page(visit, Section::Listing(kind), title, contents))
}

/// What a catalog or schema holds, one kind at a time.
pub fn contents(visit: &mut Visit, container: &Object) -> Markup {
    let kinds = kinds_within(container.kind);
    let Some(&(kind, title)) = kinds.iter().find(|(_, title)| visit.query("kind") == Some(title)).or(kinds.first())
    else {
        return html! {};
    };
    let choices = kinds.iter().map(|&(_, own)| (Address::of(container).and("kind", own), own, own == title));
    html! {
        @if kinds.len() > 1 { (widgets::tabs("pills", choices)) } @else { h2 { (title) } }
        (objects(visit, kind, title, Some(&container.name).filter(|name| !name.parts.is_empty())))
    }
}

/// One page of the objects of a kind.
fn objects(visit: &mut Visit, kind: ObjectType, title: &str, within: Option<&Name>) -> Markup {
    let after = visit.query("after").map(String::from);
    let mut page =
        match visit.session.list(kind, within, &PageRequest { after: after.clone(), limit: PAGE_SIZE }).result {
            Ok(page) => page,
            Err(error) => {
                let listing = Statement::Show(Show::Objects { kind, within: within.cloned(), pattern: None });
                return refusal::explained(visit, &error, Some(&listing));
            }
        };
    if page.items.is_empty() {
        let advice = html! { "There are none, or " (visit.viewer()) " may not see them. " a href="/editor" { "The SQL editor" } " can create one." };
        return widgets::empty(widgets::kind_symbol(kind), &format!("No {} to show", title.to_lowercase()), advice);
    }
    page.items.sort_by_key(|info| info.realm != Realm::Unity);
    let (metastore, has_owners) = (visit.session.metastore(), kind != ObjectType::GovernedTag);
    let rows = html! {
        @for info in &page.items {
            tr {
                td { (widgets::object_link(&info.object(), info.name.last().map_or("", String::as_str), info.certification())) }
                td.muted { (markdown::summary(info.comment.as_deref())) }
                td { div.chips { (particulars(info)) (widgets::tags(&metastore, &info.tags)) } }
                @if has_owners { td { (widgets::principal_link(&metastore, &info.owner)) } }
            }
        }
    };
    let third = match kind {
        ObjectType::GovernedTag => "Allowed values",
        ObjectType::ExternalLocation => "URL",
        ObjectType::Credential | ObjectType::Connection => "Type",
        ObjectType::Share | ObjectType::Recipient | ObjectType::Provider => "",
        _ => "Tags",
    };
    html! {
        (widgets::table(&["Name", "Comment", third, "Owner"][..if has_owners { 4 } else { 3 }], rows))
        div.pager {
            @if after.is_some() { a.button href=(visit.address.without(&["after"])) { "First page" } }
            @if let Some(last) = page.next { a.button href=(visit.address.with("after", last)) { "Next page" } }
        }
    }
}

/// What tells the objects of a kind without tags apart.
fn particulars(info: &ObjectInfo) -> Markup {
    let url = info.details.as_ref().and_then(|details| details.location.as_ref());
    html! {
        @match info.kind {
            Kind::GovernedTag => @for value in info.allowed_values.iter().take(10) { span.chip { (value) } },
            Kind::ExternalLocation => @if let Some(url) = url { code { (url) } },
            Kind::Connection => (info.subtype),
            Kind::StorageCredential | Kind::ServiceCredential => (widgets::kind_title(info.object().kind)),
            _ => {}
        }
    }
}
