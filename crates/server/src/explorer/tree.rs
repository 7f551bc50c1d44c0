//! The tree of catalogs, schemas and objects. The script loads a branch when it is opened.

use lakeward_engine::typed::{ObjectInfo, PageRequest};
use lakeward_syntax::ast::{Object, ObjectType};
use lakeward_types::Result;
use maud::{Markup, html};

use super::address::{Address, slug};
use super::listing::kinds_within;
use super::visit::{Visit, html_reply};
use super::widgets::{certification_mark, icon, kind_symbol};
use crate::http::Reply;

/// Past this many of one kind, a branch ends with a link to its container's page.
const MOST_CHILDREN: usize = 200;

/// The whole tree, opened down to the current object.
pub fn panel(visit: &mut Visit, current: Option<&Object>) -> Markup {
    html! {
        nav.tree aria-label="Catalogs" {
            h2 { "Catalog" }
            ul { (children(visit, &Object::new(ObjectType::Metastore, [""; 0]), current)) }
        }
    }
}

/// The children of one catalog or schema.
pub fn branch(visit: &mut Visit) -> Result<Reply> {
    let parent = visit.object()?;
    Ok(html_reply(children(visit, &parent, None)))
}

fn children(visit: &mut Visit, parent: &Object, current: Option<&Object>) -> Markup {
    let (within, mut nodes) = (Some(&parent.name).filter(|name| !name.parts.is_empty()), Vec::new());
    for &(kind, title) in kinds_within(parent.kind) {
        let page = visit.session.list(kind, within, &PageRequest { after: None, limit: MOST_CHILDREN }).result;
        let Ok(page) = page else { continue };
        nodes.extend(page.items.iter().map(|info| node(visit, info, current)));
        nodes.extend(page.next.map(|last| {
            let list = if within.is_some() { Address::of(parent).and("kind", title) } else { Address::new("/explore") };
            html! { li { a.row.muted href=(list.and("after", last)) { "More " (title.to_lowercase()) "…" } } }
        }));
    }
    html! { @if nodes.is_empty() { li.muted.row { "Nothing that you may see" } } @for node in nodes { (node) } }
}

fn node(visit: &mut Visit, info: &ObjectInfo, current: Option<&Object>) -> Markup {
    let object = info.object();
    let is_current =
        current.is_some_and(|current| current.name == object.name && slug(current.kind) == slug(object.kind));
    let link = html! {
        a.row href=(Address::of(&object)) aria-current=[is_current.then_some("page")] {
            (icon(kind_symbol(object.kind))) span.name { (info.name.last().map_or("", String::as_str)) } (certification_mark(info.certification()))
        }
    };
    if !info.kind.is_container() {
        return html! { li { (link) } };
    }
    let is_open = current.is_some_and(|current| current.name.parts.starts_with(&info.name));
    html! {
        li.branch {
            button.toggle type="button" aria-expanded=(is_open) aria-label={ "Contents of " (info.name.join(".")) }
                data-branch=[(!is_open).then(|| Address::under("/parts/tree", &object))] { (icon("chevron")) }
            (link)
            ul hidden[!is_open] { @if is_open { (children(visit, &object, current)) } }
        }
    }
}
