//! Statements and comments as the text of a script, which reads them back unchanged whatever names they hold.

use lakeward_syntax::ast::{Expression, SessionStatement, Statement};
use lakeward_syntax::{Print, Style, escape_dollar_signs};
use lakeward_types::{is_command, quote_string};

/// On a line of their own, these would make the script a notebook.
const NOTEBOOK_MARKERS: [&str; 2] = ["COMMAND ----------", "Databricks notebook source"];

/// A statement with its semicolon.
pub fn statement(statement: &Statement, style: Style) -> String {
    let sql = statement.print(style);
    // Names and stored SQL cannot escape control characters or notebook markers. A string can, so such a statement
    // is wrapped in `EXECUTE IMMEDIATE`.
    let needs_escape = |c: char| c == '\u{feff}' || (is_command(c) && c != '\n' && c != '\t');
    let is_marked = sql.contains('\n') && NOTEBOOK_MARKERS.iter().any(|mark| sql.contains(mark));
    let sql = if is_marked || sql.contains(needs_escape) {
        let (sql, into, using) = (Expression::unparsed(quote_string(&sql)), Vec::new(), Vec::new());
        SessionStatement::ExecuteImmediate { sql, into, using }.print(style)
    } else if sql.contains('$') {
        escape_dollar_signs(&sql)
    } else {
        sql
    };
    sql + ";"
}

/// A text as a one-line SQL comment, which nothing in the text can end early.
pub fn comment(text: &str) -> String {
    format!("-- {}", text.replace(is_command, " ")).trim_end_matches(['\\', ' ']).to_string() + "\n"
}
