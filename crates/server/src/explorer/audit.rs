//! The auditor's jobs. They are about everyone's access to everything, so they are for the account admin.
//!
//! Each may take seconds on a large metastore, so a page loads its answer as a part.

use lakeward_catalog::{Audience, Metastore, PrincipalId};
use lakeward_engine::Session;
use lakeward_review::SensitiveTags;
use lakeward_review::audit::{self, Leaver, Needs, Report, ReportSource, Script, UnusedGrants};
use lakeward_syntax::{Item, Source};
use lakeward_types::Result;
use maud::{Markup, html};

use super::address::Address;
use super::forms::{self, principal_field};
use super::layout::{self, Section};
use super::visit::{Visit, cancelable, html_reply};
use super::widgets::{self, icon};
use crate::class;
use crate::http::Reply;

/// A table shows this many rows. The commands and the downloads have them all.
const MOST_ROWS: usize = 200;

const TABS: [(&str, &str); 5] = [
    ("/audit", "Access review"),
    ("/audit/unused", "Unused grants"),
    ("/audit/needs", "What a job needs"),
    ("/audit/leaver", "Someone leaves"),
    ("/audit/compare", "Compare two"),
];

fn require_admin(visit: &mut Visit) -> Result<()> {
    let refusal = || {
        class::PERMISSION_DENIED.error("User is not an account admin.").with_hint("an audit shows everyone's access")
    };
    if visit.session.audience()? == Audience::Unrestricted { Ok(()) } else { Err(refusal()) }
}

fn page(visit: &mut Visit, contents: Markup) -> Result<Reply> {
    require_admin(visit)?;
    let tabs = TABS.map(|(path, label)| (Address::new(path), label, visit.address.path == path));
    let contents = html! { h1 { "Audit" } (widgets::tabs("tabs", tabs)) (contents) };
    Ok(layout::page(visit, Section::Other("/audit"), "Audit", contents))
}

/// The part of the current page, with the same query.
fn deferred(visit: &Visit, waiting: &str) -> Markup {
    widgets::deferred(&Address { path: format!("/parts{}", visit.address.path), ..visit.address.clone() }, waiting)
}

/// A part of a page. A mistake in what was typed is shown in its place.
fn part(visit: &mut Visit, draw: impl FnOnce(&Visit) -> Result<Markup>) -> Result<Reply> {
    require_admin(visit)?;
    Ok(html_reply(draw(visit).unwrap_or_else(|error| super::refusal::explained(visit, &error, None))))
}

fn section(audit::Section { title, explanation, columns, rows }: &audit::Section) -> Markup {
    let headings = Vec::from_iter(columns.iter().map(|name| widgets::capitalized(&name.to_uppercase())));
    let body = html! { @for row in rows.iter().take(MOST_ROWS) { tr { @for cell in row { td { bdi { (cell) } } } } } };
    html! {
        h2 { (title) }
        @if !explanation.is_empty() { p.muted { (explanation) } }
        @if rows.is_empty() { p { "There are none." } } @else {
            (widgets::table(&Vec::from_iter(headings.iter().map(String::as_str)), body))
        }
        @if rows.len() > MOST_ROWS { p.muted { "These are the first " (MOST_ROWS) " of " (rows.len()) "." } }
    }
}

fn script(script: &Script) -> Markup {
    html! { h2 { "The script" } p.muted { "Nothing was changed. Read it, and then run it in the SQL editor." } pre.definition { (script) } }
}

/// The principal that a field names.
fn principal(visit: &Visit, metastore: &Metastore, field: &str) -> Result<PrincipalId> {
    let name = visit.required(field, "a user, service principal or group")?;
    metastore.directory.require(name)
}

fn with_report<T>(visit: &Visit, show: impl FnOnce(&Report) -> T) -> T {
    let (snapshot, sensitive) = (visit.session.snapshot(), SensitiveTags::with(&[]));
    let made_at = chrono::Utc::now().naive_utc();
    let source = ReportSource { name: "The server".into(), made_at, unknowns: Vec::new(), changes: None };
    show(&Report::new(&snapshot, &sensitive, source))
}

pub fn review(visit: &mut Visit) -> Result<Reply> {
    let contents = html! {
        header.section-header {
            p.muted { "What needs attention. The page to download also has a matrix of groups by schema, and each principal's access." }
            div.actions {
                a.button href="/audit/review.xlsx" download { (icon("download")) "Workbook" }
                a.button.primary href="/audit/review.html" download { (icon("download")) "Full review" }
            }
        }
        (deferred(visit, "Reviewing…"))
    };
    page(visit, contents)
}

pub fn review_part(visit: &mut Visit) -> Result<Reply> {
    part(visit, |visit| {
        Ok(with_report(
            visit,
            |report| html! { @for one in report.attention.iter().chain([&report.unknowns]) { (section(one)) } },
        ))
    })
}

pub fn review_page(visit: &mut Visit) -> Result<Reply> {
    require_admin(visit)?;
    let reply = Reply::bytes("text/html; charset=utf-8", with_report(visit, |report| report.page()).into_bytes());
    Ok(reply.with_header("content-disposition", "attachment; filename=\"review.html\""))
}

pub fn review_workbook(visit: &mut Visit) -> Result<Reply> {
    require_admin(visit)?;
    let bytes = with_report(visit, |report| report.workbook()).map_err(|cause| class::invalid(cause.to_string()))?;
    let reply = Reply::bytes("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", bytes);
    Ok(reply.with_header("content-disposition", "attachment; filename=\"review.xlsx\""))
}

pub fn unused(visit: &mut Visit) -> Result<Reply> {
    let contents = html! {
        form.filters action="/audit/unused" {
            label { "Count uses since" input type="date" name="since" value=(visit.typed("since")); }
            button { "Apply" }
        }
        (deferred(visit, "Reading the logs…"))
    };
    page(visit, contents)
}

pub fn unused_part(visit: &mut Visit) -> Result<Reply> {
    part(visit, |visit| {
        let since =
            visit.query("since").map(|day| day.parse().map_err(|_| class::invalid(format!("'{day}' is not a date."))));
        Ok(match UnusedGrants::of(&visit.session.snapshot(), since.transpose()?) {
            None => widgets::empty(
                "report",
                "No use is recorded",
                html! {
                    "Run queries as other users, or serve the SQL that " code { "lakeward import" } " writes for an export of the audit log."
                },
            ),
            Some(unused) => html! {
                p { strong { (unused.summary) } }
                (section(&unused.findings))
                h2 { "What the logs cannot show" }
                ul { @for caveat in &unused.caveats { li { (caveat) } } }
                (script(&unused.script))
            },
        })
    })
}

pub fn needs(visit: &mut Visit) -> Result<Reply> {
    let advice = html! { "The job runs on a copy of the metastore, and you get the narrowest grants that it lacks." };
    needs_page(visit, widgets::empty("code", "No job yet", advice))
}

fn needs_page(visit: &mut Visit, result: Markup) -> Result<Reply> {
    let fields = html! {
        (forms::failure(visit))
        (principal_field(visit, "principal", "Who runs the job"))
        label { "Its SQL" textarea.code name="sql" rows="8" spellcheck="false" { "\n" (visit.typed("sql")) } }
        div.toolbar { button.primary { "Find the grants" } }
    };
    let contents = html! { (visit.post_form(&Address::new("/audit/needs"), "stack", fields)) div.results { (result) } };
    page(visit, contents)
}

pub fn find_needs(visit: &mut Visit) -> Result<Option<Reply>> {
    require_admin(visit)?;
    let (text, mut start) = (visit.required("sql", "the job's SQL")?, visit.service.database.session().fork());
    start.start_as(visit.required("principal", "who runs the job")?).result?;
    let (stop, mut failure) = (Default::default(), None);
    let needs = Needs::of(&start, |session, _| {
        let result = cancelable(session, &stop, |session| run_job(session, text));
        Ok::<_, lakeward_types::Error>(result.map_err(|error| failure.get_or_insert(error)).is_ok())
    })?;
    let failure = failure.filter(|_| !needs.is_enough).map(|error| super::refusal::explained(visit, &error, None));
    needs_page(visit, html! { (failure.unwrap_or_default()) (script(&needs.script)) }).map(Some)
}

/// Runs a script up to its first error. Its lines are named as those of a file.
fn run_job(session: &mut Session, text: &str) -> Result<()> {
    let run = |session: &mut Session, source: &Source| session.execute_in_batches(source).result.map(drop);
    lakeward_syntax::Script::new("job", lakeward_syntax::ScriptKind::Sql, text.as_bytes()).try_for_each(|item| {
        match item {
            Ok(Item::Statement(source)) => run(session, &source),
            _ => Err(class::invalid("This page runs only SQL. `lakeward needs` runs notebooks and Python too.")),
        }
    })
}

pub fn leaver(visit: &mut Visit) -> Result<Reply> {
    let contents = html! {
        form.filters action="/audit/leaver" {
            (principal_field(visit, "principal", "Who leaves"))
            (principal_field(visit, "heir", "Hand over to"))
            button.primary { "Show" }
        }
        @if visit.query("principal").is_some() { (deferred(visit, "Trying the metastore without them…")) } @else {
            (widgets::empty("user", "Choose who leaves", html! { "You will see what they own, and what would break without them." }))
        }
    };
    page(visit, contents)
}

pub fn leaver_part(visit: &mut Visit) -> Result<Reply> {
    part(visit, |visit| {
        let (metastore, snapshot) = (visit.session.metastore(), visit.session.snapshot());
        let leaver = Leaver::new(&snapshot, principal(visit, &metastore, "principal")?);
        let handover =
            visit.query("heir").map(|_| leaver.handover(principal(visit, &metastore, "heir")?)).transpose()?;
        Ok(html! {
            @for one in leaver.memberships().iter().chain(&leaver.consequences()) { (section(one)) }
            @if let Some(handover) = &handover { (script(handover)) }
        })
    })
}

pub fn compare(visit: &mut Visit) -> Result<Reply> {
    let contents = html! {
        form.filters action="/audit/compare" {
            (principal_field(visit, "principal", "Compare"))
            (principal_field(visit, "other", "With"))
            label { "On" input name="on" value=(visit.typed("on")) placeholder="Everything"; }
            button.primary { "Compare" }
        }
        @if visit.query("other").is_some() { (deferred(visit, "Comparing…")) } @else {
            (widgets::empty("group", "Choose two principals", html! { "You will see what only one of them can do or see, and why." }))
        }
    };
    page(visit, contents)
}

pub fn compare_part(visit: &mut Visit) -> Result<Reply> {
    part(visit, |visit| {
        let snapshot = visit.session.snapshot();
        let metastore = snapshot.metastore();
        let pair = [principal(visit, metastore, "principal")?, principal(visit, metastore, "other")?];
        let within = visit.query("on").map(|name| audit::object_named(metastore, name)).transpose()?;
        Ok(section(&audit::compare(&snapshot, pair, within)))
    })
}
