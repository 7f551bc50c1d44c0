//! The tabs that need the right to read a table: Sample data and History.

use lakeward_engine::typed::ObjectInfo;
use lakeward_syntax::ast::{Name, Statement};
use lakeward_types::{Result, Row, Value};
use maud::{Markup, html};

use crate::explorer::forms::restore::RESTORE;
use crate::explorer::visit::Visit;
use crate::explorer::{refusal, widgets};

const SAMPLE_ROWS: usize = 100;
const MOST_VERSIONS: usize = 200;

/// The first rows, as the viewer's own query gives them.
pub fn sample(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let query = super::first_rows(info, SAMPLE_ROWS)?;
    let rows = match visit.rows(&query, SAMPLE_ROWS) {
        Ok(rows) => rows,
        Err(error) => return Ok(refusal::explained(visit, &error, Some(&query))),
    };
    let (protections, rights): (Vec<_>, Vec<_>) =
        visit.session.explain(&query)?.into_iter().partition(|check| check.held.is_none());
    Ok(html! {
        p.muted {
            @if rows.rows.len() == SAMPLE_ROWS { "The first " } (lakeward_review::counted(rows.rows.len(), "row"))
            ", as " strong { bdi { (visit.viewer()) } } " gets them."
        }
        @if rows.rows.is_empty() {
            (widgets::empty("table", "No rows", html! { "There are none here, or a filter hides them all." }))
        } @else {
            (widgets::result_table(&rows))
        }
        @if !protections.is_empty() { h2 { "Masks and filters that were applied" } (refusal::check_list(&protections)) }
        details.more { summary { "Why you may read this" } (refusal::check_list(&rights)) }
    })
}

pub fn history(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let statement = Statement::DescribeHistory { table: Name::new(&info.name), limit: Some(MOST_VERSIONS as u64) };
    let history = match visit.rows(&statement, MOST_VERSIONS) {
        Ok(history) => history,
        Err(error) => return Ok(refusal::explained(visit, &error, Some(&statement))),
    };
    let cell = |row: &Row, name: &str| {
        history
            .columns
            .iter()
            .position(|column| column.name == name)
            .and_then(|at| row.get(at).cloned())
            .unwrap_or(Value::Null)
    };
    let (restore, metastore) = (RESTORE.opener(visit, info), visit.session.metastore());
    let rows = html! {
        @for (age, row) in history.rows.iter().enumerate() {
            tr {
                td { (cell(row, "version")) }
                td { @if let Value::Timestamp(at) = cell(row, "timestamp") { (widgets::time(at)) } }
                td { (widgets::principal_link(&metastore, &cell(row, "userName").to_string())) }
                td { (cell(row, "operation")) }
                td.muted.small { @for name in ["operationParameters", "operationMetrics"] {
                    @if let Value::Map(pairs) = cell(row, name) {
                        @for (key, value) in pairs { div { (key) ": " (widgets::shortened(&value.to_string(), 200)) } }
                    }
                } }
                td.end { @if age == 0 { span.status { "Current" } } @else { (restore.and("version", cell(row, "version")).button("Restore")) } }
            }
        }
    };
    Ok(html! {
        (widgets::table(&["Version", "Time", "By", "Operation", "Particulars", ""], rows))
        @if history.rows.len() == MOST_VERSIONS { (widgets::note("DESCRIBE HISTORY lists the earlier versions.")) }
    })
}
