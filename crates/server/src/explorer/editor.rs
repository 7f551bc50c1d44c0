//! The SQL editor. Its session lasts from one run to the next, as in the shell.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use lakeward_engine::Session;
use lakeward_review::counted;
use lakeward_syntax::{Item, Script, ScriptKind, Source};
use lakeward_types::{Error, Result, Rows};
use maud::{Markup, html};

use super::address::Address;
use super::layout::{self, Section};
use super::visit::{Visit, cancelable, redirect};
use super::widgets::{self, icon};
use super::{forms, refusal};
use crate::http::Reply;
use crate::{class, limits};

/// The file that explanations name for a statement from here.
const FILE: &str = "<editor>";
const MOST_ROWS: usize = 1000;
/// Of a longer script, only the last results are shown.
const MOST_RESULTS: usize = 50;

pub fn show(visit: &mut Visit) -> Result<Reply> {
    let advice = html! { "Statements run in order, up to the first error. Try " code { "SHOW CATALOGS" } ", or put " code { "EXPLAIN ACCESS" } " before any statement." };
    Ok(page(visit, widgets::empty("code", "No results yet", advice)))
}

fn page(visit: &mut Visit, results: Markup) -> Reply {
    let (text, user, schema) = {
        let editor = visit.browser.editor.lock();
        let session = editor.session.as_ref().unwrap_or(&visit.session);
        (visit.fields().get("sql").unwrap_or(&editor.text).to_string(), session.user().to_string(), session.schema())
    };
    let fields = html! {
        (forms::failure(visit))
        textarea #sql .code name="sql" rows="9" aria-label="SQL" spellcheck="false" autofocus placeholder="SELECT current_user();" { "\n" (text) }
        div.toolbar {
            button.primary data-runs { (icon("run")) "Run" }
            button name="reset" value="" title="Stop what is running, and forget the schema, variables and temporary views" { "Stop and reset" }
            span.muted { kbd { "Ctrl" } " " kbd { "Enter" } " runs" }
            span.muted.end { "As " strong { bdi { (user) } } " in " code { (schema) } }
        }
    };
    let contents = html! { h1 { "SQL editor" } (visit.post_form(&Address::new("/editor"), "stack", fields)) div.results { (results) } };
    layout::page(visit, Section::Other("/editor"), "SQL editor", contents)
}

/// Runs what was posted. A run that is still in progress is stopped, and its session is given up.
pub fn run(visit: &mut Visit) -> Result<Option<Reply>> {
    let (text, stop) = (visit.form.get("sql").unwrap_or_default().to_string(), Arc::new(AtomicBool::new(false)));
    let kept = {
        let mut editor = visit.browser.editor.lock();
        std::mem::replace(&mut editor.stop, stop.clone()).store(true, Ordering::Relaxed);
        editor.text.clone_from(&text);
        editor.session.take()
    };
    if visit.form.get("reset").is_some() {
        return Ok(Some(redirect(&Address::new("/editor"))));
    }
    let mut session = kept.map_or_else(|| visit.service.database.confined_session(visit.viewer()), Ok)?;
    let (results, error) = cancelable(&mut session, &stop, |session| run_script(session, &text, &stop));
    let mut editor = visit.browser.editor.lock();
    if Arc::ptr_eq(&editor.stop, &stop) {
        editor.session = Some(session);
    }
    drop(editor);
    Ok(Some(Reply { error, ..page(visit, results) }))
}

/// The results of a script's statements, and the error that ended it.
fn run_script(session: &mut Session, text: &str, stop: &AtomicBool) -> (Markup, Option<Error>) {
    let (mut results, mut count, mut error) = (std::collections::VecDeque::new(), 0, None);
    for item in Script::new(FILE, ScriptKind::Sql, text.as_bytes()) {
        let (result, failure) = match item {
            _ if stop.load(Ordering::Relaxed) => {
                let message =
                    format!("The rest was not run. A run may take {} seconds.", limits::PAGE_QUERY_TIME.as_secs());
                plain_failure(session, class::OPERATION_CANCELED.error(message))
            }
            Ok(Item::Statement(source)) => run_statement(session, &source),
            Ok(_) => plain_failure(session, Error::not_emulated("notebook cells other than SQL in the editor")),
            Err(cause) => plain_failure(session, class::invalid(cause.to_string())),
        };
        results.push_back(result);
        results.drain(..results.len().saturating_sub(MOST_RESULTS));
        (count, error) = (count + 1, failure);
        if error.is_some() {
            break;
        }
    }
    let markup = html! {
        @if count == 0 { (widgets::note("There was no statement to run.")) }
        @if count > MOST_RESULTS { (widgets::note(&format!("{} ran before these.", counted(count - MOST_RESULTS, "statement")))) }
        @for result in results { section.outcome { (result) } }
    };
    (markup, error)
}

fn plain_failure(session: &mut Session, error: Error) -> (Markup, Option<Error>) {
    (refusal::explained_by(session, &error, None, html! {}), Some(error))
}

fn run_statement(session: &mut Session, source: &Source) -> (Markup, Option<Error>) {
    let (started, outcome) = (Instant::now(), session.execute_in_batches(source));
    let result = outcome.result.and_then(|mut batches| {
        Ok((Rows { rows: batches.next_batch(MOST_ROWS)?, columns: batches.columns().to_vec() }, batches.row_count()))
    });
    let markup = html! {
        header {
            code { (widgets::shortened(source.text().trim(), 200)) }
            span.muted.small {
                @if let Some((_, count)) = result.as_ref().ok().filter(|(rows, _)| !rows.columns.is_empty()) {
                    @if *count > MOST_ROWS { "The first " (MOST_ROWS) " of " } (counted(*count, "row")) " · "
                }
                (format!("{:.1} ms", started.elapsed().as_secs_f64() * 1e3))
            }
        }
        @match &result {
            Ok((rows, _)) if rows.columns.is_empty() => p.ok { (icon("check")) "OK" },
            Ok((rows, _)) => (widgets::result_table(rows)),
            Err(error) => {
                @let statement = session.parse(source).ok();
                (refusal::explained_by(session, error, statement.as_ref(), excerpt(source, error)))
            }
        }
        (widgets::notes(&outcome.notes))
    };
    (markup, result.err())
}

/// The line of an error, with the word at its position marked.
fn excerpt(source: &Source, error: &Error) -> Markup {
    let position = error.position.unwrap_or(source.position());
    let line = source.line(position.line).unwrap_or_default();
    let start = line.char_indices().nth((position.column as usize).saturating_sub(1)).map_or(line.len(), |(at, _)| at);
    let (before, rest) = line.split_at(start);
    let (word, after) = rest.split_at(rest.find([' ', ';', ',']).unwrap_or(rest.len()));
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(100))..];
    html! { pre { span.muted { "line " (position.line) ": " } (before) mark { (widgets::shortened(word, 100)) } (widgets::shortened(after, 100)) } }
}
