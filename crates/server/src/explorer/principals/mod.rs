//! Users, service principals and groups. As on Databricks, anyone may list them and their members.

mod forms;

use lakeward_catalog::{Membership, Principal, PrincipalId, PrincipalKind};
use lakeward_types::Result;
use maud::{Markup, html};

use super::address::Address;
use super::dialog;
use super::layout::{self, Section};
use super::visit::Visit;
use super::widgets::{self, icon};
use crate::http::Reply;

const SECTION: Section = Section::Other("/principals");
const PAGE_SIZE: usize = 100;

type KindTest = fn(PrincipalKind) -> bool;

const KINDS: [(&str, KindTest); 3] = [
    ("Users", |kind| kind == PrincipalKind::User),
    ("Groups", PrincipalKind::is_group),
    ("Service principals", |kind| kind == PrincipalKind::ServicePrincipal),
];

pub fn list(visit: &mut Visit) -> Result<Reply> {
    let (title, is_listed) = KINDS.into_iter().find(|(title, _)| visit.query("tab") == Some(title)).unwrap_or(KINDS[0]);
    let (metastore, filter, after) =
        (visit.session.metastore(), visit.query("q").unwrap_or_default().trim().to_lowercase(), visit.query("after"));
    let directory = &metastore.directory;
    let has_filter = |one: &Principal| {
        [Some(&one.name), one.display_name.as_ref()]
            .into_iter()
            .flatten()
            .any(|name| name.to_lowercase().contains(&filter))
    };
    let all = directory.all().map(|id| &directory[id]);
    let mut found =
        all.filter(|one| is_listed(one.kind) && after.is_none_or(|after| one.name.as_str() > after) && has_filter(one));
    let page = Vec::from_iter(found.by_ref().take(PAGE_SIZE));
    let rows = html! {
        @for one in &page {
            tr {
                td { (widgets::principal_link(&metastore, &one.name)) " " (status(one)) }
                td { div.chips { @for group in one.groups().iter().take(8) { (widgets::principal_link(&metastore, &directory[*group].name)) } } }
                td.muted { @if one.id().is_everyone() { "Everyone" } @else if one.kind.is_group() { (one.members().len()) } }
                td.end { (view_as_button(visit, &one.name)) }
            }
        }
    };
    let contents = html! {
        header.page-header { h1 { "Principals" } div.actions { (forms::CREATE.opener(visit, &()).primary_button("Add principal")) } }
        (widgets::tabs("tabs", KINDS.map(|(own, _)| (Address::new("/principals").and("tab", own), own, own == title))))
        form.filters action="/principals" {
            input type="hidden" name="tab" value=(title);
            label { "Name" input name="q" value=[visit.query("q")] placeholder="Any"; }
            button { "Filter" }
        }
        @if page.is_empty() {
            (widgets::empty("group", &format!("No {} to show", title.to_lowercase()), html! { "The account admin can add one." }))
        } @else {
            (widgets::table(&["Name", "Member of", if title == KINDS[1].0 { "Members" } else { "" }, ""], rows))
        }
        @if let Some(last) = found.next().and(page.last()) { div.pager { a.button href=(visit.address.with("after", &last.name)) { "Next page" } } }
        (dialog::draw(visit, &[&forms::CREATE], &()))
    };
    Ok(layout::page(visit, SECTION, "Principals", contents))
}

pub fn create(visit: &mut Visit) -> Result<Option<Reply>> {
    dialog::submit(visit, &[&forms::CREATE], &())
}

fn status(principal: &Principal) -> Markup {
    html! {
        @if principal.is_deactivated { span.status.declined { "Deactivated" } }
        @if principal.assumed { span.status title="A script used it without creating it, so its members are unknown" { "Assumed" } }
        @if principal.kind == PrincipalKind::WorkspaceGroup { span.status title="Unity Catalog does not know workspace groups" { "Workspace group" } }
    }
}

fn view_as_button(visit: &Visit, name: &str) -> Markup {
    let fields = html! { input type="hidden" name="principal" value=(name); button aria-label={ "View as " (name) } { (icon("eye")) "View as" } };
    html! { @if visit.is_admin && name != visit.viewer() { (visit.post_form(&Address::new("/view-as"), "", fields)) } }
}

/// The principal that the address names.
fn find(visit: &Visit) -> Result<Principal> {
    let (metastore, name) = (visit.session.metastore(), visit.address.query.get("name").unwrap_or_default());
    metastore
        .directory
        .find(name)
        .map(|id| metastore.directory[id].clone())
        .ok_or_else(|| metastore.directory.not_found(name))
}

pub fn show(visit: &mut Visit) -> Result<Reply> {
    let principal = find(visit)?;
    let contents = html! {
        nav.breadcrumbs aria-label="Breadcrumbs" { a href="/principals" { "Principals" } }
        header.page-header {
            h1 { (icon(widgets::principal_symbol(principal.kind))) bdi { (principal.display_name.as_ref().unwrap_or(&principal.name)) } (status(&principal)) }
            div.actions {
                @if visit.is_admin && visit.viewer() == visit.user {
                    a.button href=(Address::new("/audit/compare").and("principal", &principal.name)) { "Compare" }
                    a.button href=(Address::new("/audit/leaver").and("principal", &principal.name)) { "What they own" }
                }
                (view_as_button(visit, &principal.name))
            }
        }
        (memberships(visit, &principal))
        (dialog::draw(visit, &forms::OF_GROUPS, &principal))
    };
    Ok(layout::page(visit, SECTION, &principal.name, contents))
}

pub fn act(visit: &mut Visit) -> Result<Option<Reply>> {
    let principal = find(visit)?;
    dialog::submit(visit, &forms::OF_GROUPS, &principal)
}

/// The groups of a principal and the members of a group, each with the groups in between.
fn memberships(visit: &mut Visit, principal: &Principal) -> Markup {
    let (metastore, id) = (visit.session.metastore(), principal.id());
    let directory = &metastore.directory;
    let cells = |other: PrincipalId, membership: &Membership| {
        html! {
            td { (widgets::principal_link(&metastore, &directory[other].name)) }
            td.muted { @if membership.group.is_everyone() { "Everyone is in it" } @else if membership.through.is_empty() { "Directly" } @else { "Through " bdi { (directory.chain(membership)) } } }
        }
    };
    let after = visit.query("after").unwrap_or_default();
    let mut later = directory.members_of(id).skip_while(|one| directory[one.member].name.as_str() <= after);
    let (members, remove) =
        (Vec::from_iter(later.by_ref().take(PAGE_SIZE)), forms::REMOVE_MEMBER.opener(visit, principal));
    let member_rows = html! { @for one in &members {
        @let name = &directory[one.member].name;
        tr { (cells(one.member, one)) td.end { @if one.through.is_empty() && !id.is_everyone() {
            (remove.and("principal", name).icon_button("cross", &format!("Remove {name}")))
        } } }
    } };
    html! {
        h2 { "Member of" }
        (widgets::table(&["Group", "How"], html! { @for one in directory.groups_of(id) { tr { (cells(one.group, &one)) } } }))
        @if principal.kind.is_group() {
            header.section-header { h2 { "Members" } div.actions { (forms::ADD_MEMBER.opener(visit, principal).button("Add member")) } }
            @if members.is_empty() {
                (widgets::empty("group", "No members", html! { "The account admin can add one." }))
            } @else { (widgets::table(&["Member", "How", ""], member_rows)) }
            @if let Some(last) = later.next().and(members.last()) {
                div.pager { a.button href=(visit.address.with("after", &directory[last.member].name)) { "Next page" } }
            }
        }
    }
}
