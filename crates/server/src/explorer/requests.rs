//! Access requests: the form that asks, the inbox, and the page on which a request is answered.

use lakeward_catalog::{Privilege, PrivilegeSet};
use lakeward_engine::typed::{RequestInfo, RequestStatus, kind_of};
use lakeward_syntax::ast::{Ident, Object, RequestAnswer, RequestStatement, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use super::address::{Address, kind_of_slug, slug};
use super::impact::access_difference;
use super::layout::{self, Section};
use super::visit::{Visit, html_reply, redirect};
use super::{forms, refusal, widgets};
use crate::class;
use crate::http::Reply;

const SECTION: Section = Section::Other("/requests");
const MOST_LISTED: usize = 200;

/// The form that asks for privileges on an object. Without any, the usual one is ticked.
pub fn form_address(object: &Object, privileges: impl Iterator<Item = Privilege>) -> Address {
    let address =
        object.name.parts.iter().fold(Address::new("/requests/new").and("kind", slug(object.kind)), |address, part| {
            address.and("part", part)
        });
    privileges.fold(address, |address, privilege| address.and("privilege", privilege))
}

fn requested_object(visit: &Visit) -> Result<Object> {
    let kind = visit.query("kind").and_then(kind_of_slug).ok_or_else(|| visit.no_page())?;
    Ok(Object::new(kind, visit.address.query.all("part")))
}

pub fn new(visit: &mut Visit) -> Result<Reply> {
    let object = requested_object(visit)?;
    let kind = kind_of(object.kind);
    let choices = visit.session.object(&object).result.map_or(kind.grantable(), |info| info.grantable);
    let fields = html! {
        (forms::failure(visit))
        (forms::privilege_boxes(visit, choices, kind.usual_privilege()))
        p.muted { "Whatever else is missing, such as USE CATALOG and USE SCHEMA, is asked for too." }
        label { "Why do you need it?" textarea name="comment" rows="3" required maxlength="2000" autofocus { (visit.typed("comment")) } }
        (forms::principal_field(visit, "principal", "For a group or someone else (optional)"))
        div.actions { a.button href="/requests" { "Cancel" } button.primary { "Send the request" } }
    };
    let contents = html! {
        h1 { "Request access" }
        p { (widgets::full_link(&object, None)) }
        (visit.post_form(&visit.address, "card stack narrow", fields))
    };
    Ok(layout::page(visit, SECTION, "Request access", contents))
}

pub fn create(visit: &mut Visit) -> Result<Option<Reply>> {
    let (on, privileges) = (requested_object(visit)?, forms::ticked_privileges(visit)?);
    let principal = Some(visit.typed("principal")).filter(|name| !name.is_empty()).map(Ident::new);
    let comment = Some(visit.required("comment", "a reason")?.to_string());
    visit.run(&[Statement::Request(RequestStatement::Create { privileges, on, principal, comment })])?;
    Ok(Some(redirect(&Address::new("/requests").and("tab", "mine"))))
}

pub fn list(visit: &mut Visit) -> Result<Reply> {
    type View = (&'static str, &'static str, fn(&RequestInfo) -> bool, &'static str);
    let views: [View; 3] = [
        (
            "inbox",
            "Waiting for you",
            RequestInfo::waits_for_user,
            "Requests appear here when you may grant what they ask for.",
        ),
        (
            "mine",
            "Your requests",
            |request| request.is_own,
            "Choose Request access on an object's page, or on any refusal.",
        ),
        ("all", "All", |_| true, "This lists every request that you made, would gain by, or may answer."),
    ];
    let all = visit.session.access_requests()?;
    let by_default = if !all.iter().any(views[0].2) && all.iter().any(views[1].2) { views[1] } else { views[0] };
    let (current, _, is_listed, advice) =
        views.into_iter().find(|(id, ..)| visit.query("tab") == Some(id)).unwrap_or(by_default);
    let (listed, metastore) =
        (Vec::from_iter(all.iter().rev().filter(|request| is_listed(request))), visit.session.metastore());
    let rows = html! {
        @for request in listed.iter().take(MOST_LISTED) {
            tr {
                td.unbroken { a href={ "/requests/" (request.id) } { "Request " (request.id) } }
                td { (status(request)) }
                td { (widgets::principal_link(&metastore, &request.principal)) }
                td { (privilege_list(request.privileges)) " on " (widgets::full_link(&request.object, request.certification.as_deref())) }
                td.muted { (widgets::shortened(request.comment.as_deref().unwrap_or_default(), 120)) }
                td { (widgets::time(request.requested_at)) }
            }
        }
    };
    let contents = html! {
        h1 { "Access requests" }
        (widgets::tabs("tabs", views.map(|(id, label, ..)| (Address::new("/requests").and("tab", id), label, id == current))))
        @if listed.is_empty() {
            (widgets::empty("inbox", "No requests", html! { (advice) }))
        } @else {
            (widgets::table(&["Request", "Status", "For", "Asks for", "Reason", "Asked"], rows))
        }
        @if listed.len() > MOST_LISTED { (widgets::note(&format!("These are the latest {MOST_LISTED}. SHOW REQUESTS lists them all."))) }
    };
    Ok(layout::page(visit, SECTION, "Access requests", contents))
}

fn privilege_list(privileges: PrivilegeSet) -> String {
    Vec::from_iter(privileges.iter().map(Privilege::name)).join(", ")
}

fn status(request: &RequestInfo) -> Markup {
    let word = request.status.keyword();
    html! { span class={ "status " (word.to_lowercase()) } { (widgets::capitalized(word)) } }
}

/// The request that the path names, if the viewer may see it.
fn find(visit: &mut Visit) -> Result<RequestInfo> {
    let id = visit.path("id").parse::<u64>().ok();
    let found = visit.session.access_requests()?.into_iter().find(|request| Some(request.id) == id);
    found.ok_or_else(|| class::RESOURCE_DOES_NOT_EXIST.error("There is no such request that you may see."))
}

pub fn review(visit: &mut Visit) -> Result<Reply> {
    let (request, metastore) = (find(visit)?, visit.session.metastore());
    let is_pending = request.status == RequestStatus::Pending;
    let mut facts = vec![
        ("For", widgets::principal_link(&metastore, &request.principal)),
        (
            "Asks for",
            html! { (privilege_list(request.privileges)) " on " (widgets::full_link(&request.object, request.certification.as_deref())) },
        ),
        ("Reason", html! { span.typed { (request.comment.as_deref().unwrap_or("None was given.")) } }),
        (
            "Asked by",
            html! { (widgets::principal_link(&metastore, &request.requested_by)) " on " (widgets::time(request.requested_at)) },
        ),
    ];
    if let Some((by, at, comment)) = &request.answer {
        facts.push(("Answered by", html! { (widgets::principal_link(&metastore, by)) " on " (widgets::time(*at)) }));
        facts.extend(comment.as_ref().map(|text| ("Answer", html! { span.typed { (text) } })));
    }
    let grants = html! {
        @for grant in &request.grants {
            tr {
                td { (grant.privilege) }
                td { (widgets::full_link(&grant.on, None)) }
                td.muted {
                    @if grant.is_approved { "Approved" } @else if !is_pending { "Not granted" }
                    @else if grant.may_approve { "You may grant it" } @else { "Waits for someone who may grant it" }
                }
            }
        }
    };
    let contents = html! {
        nav.breadcrumbs aria-label="Breadcrumbs" { a href="/requests" { "Access requests" } }
        h1 { "Request " (request.id) (status(&request)) }
        (forms::failure(visit))
        div.halves {
            section { (widgets::facts(facts)) h2 { "Requested grants" } (widgets::table(&["Privilege", "On", "State"], grants)) }
            section { (answer_section(visit, &request)) }
        }
    };
    Ok(layout::page(visit, SECTION, &format!("Request {}", request.id), contents))
}

fn answer_section(visit: &Visit, request: &RequestInfo) -> Markup {
    let may_withdraw = request.status == RequestStatus::Pending && request.requested_by == visit.viewer();
    let button = |answer: RequestAnswer, class: &str, label: &str| html! { button class=(class) name="answer" value=(answer.phrase()) { (label) } };
    let fields = html! {
        label { "Comment (optional)" textarea name="comment" rows="2" maxlength="2000" { (visit.typed("comment")) } }
        div.actions {
            @if may_withdraw { (button(RequestAnswer::Withdraw, "", "Withdraw")) }
            @if request.waits_for_user() { (button(RequestAnswer::Decline, "", "Decline")) (button(RequestAnswer::Approve, "primary", "Approve")) }
        }
    };
    html! {
        @if request.waits_for_user() {
            h2 { "Access gained by approving" }
            (widgets::deferred(&Address::new(format!("/parts/requests/{}", request.id)), "Trying it on a copy…"))
        }
        @if may_withdraw || request.waits_for_user() { (visit.post_form(&visit.address, "card stack", fields)) }
    }
}

pub fn answer(visit: &mut Visit) -> Result<Option<Reply>> {
    let answer = RequestAnswer::EVERY.into_iter().find(|answer| answer.phrase() == visit.typed("answer"));
    let (answer, id) = (answer.ok_or_else(|| class::invalid("Choose an answer."))?, find(visit)?.id);
    let comment = Some(visit.typed("comment").to_string()).filter(|text| !text.is_empty());
    visit.run(&[Statement::Request(RequestStatement::Answer { answer, id, comment })])?;
    Ok(Some(redirect(&visit.address)))
}

/// Approves the request on a copy of the database, and compares the two.
pub fn impact_part(visit: &mut Visit) -> Result<Reply> {
    let (id, before) = (find(visit)?.id, visit.service.database.session().fork());
    let (after, approval) =
        (before.fork(), RequestStatement::Answer { answer: RequestAnswer::Approve, id, comment: None });
    let outcome =
        after.database().confined_session(visit.viewer())?.execute_statement(&Statement::Request(approval), &[]);
    Ok(html_reply(match outcome.result {
        Ok(_) => {
            html! { (access_difference(before, after, visit.session.audience()?)?) (widgets::notes(&outcome.notes)) }
        }
        Err(error) => refusal::explained(visit, &error, None),
    }))
}
