//! The grammar of statements, with one file for each family. The rules are methods of [`Parser`].
//!
//! A rule is called after the keywords that select it have been consumed, so its comment shows only what follows them.
//! In those comments, `[x]` is optional, `(a|b)` is a choice, `x,+` is a comma-separated list and `x*` is any number in
//! any order. `id` is one identifier, `name` a dotted name, `str` a string and `n` a whole number.

mod alter;
mod alter_table;
mod audit;
mod column;
mod comment_and_tag;
mod common;
mod create;
mod declarations;
mod describe;
mod drop;
mod explorer;
mod files;
mod flow;
mod function;
mod grant;
mod maintenance;
mod metric_view;
mod object;
mod pipeline;
mod policy;
mod principal;
mod procedure;
mod review;
mod scripting;
mod session;
mod show;
mod sql;
mod table;
mod token;
mod view;
mod workspace;
mod write;

use lakeward_types::Result;

pub use files::{DATA_SOURCE_OPTION, data_source_call};
pub(crate) use session::is_set_configuration;

use crate::ast::{Statement, Verb};
use crate::cursor::Parser;

const TRANSACTIONS: &str = "transactions";
const RESOURCES: &str = "session resources (JARs, files and archives)";

/// Statements that Databricks has and Lakeward does not.
const NOT_EMULATED: [(&str, &str); 32] = [
    ("ADD ARCHIVE", RESOURCES),
    ("ADD ARCHIVES", RESOURCES),
    ("ADD FILE", RESOURCES),
    ("ADD FILES", RESOURCES),
    ("ADD JAR", RESOURCES),
    ("ADD JARS", RESOURCES),
    ("BEGIN", TRANSACTIONS),
    ("CACHE", "CACHE"),
    ("CLEAR CACHE", "CLEAR CACHE"),
    ("COMMIT", TRANSACTIONS),
    ("CONVERT TO", "CONVERT TO DELTA"),
    ("EXPLAIN", "EXPLAIN of query plans"),
    ("FSCK", "FSCK REPAIR TABLE"),
    ("GENERATE", "GENERATE of manifests"),
    ("GET", "GET of a volume's file"),
    ("LIST ARCHIVE", RESOURCES),
    ("LIST ARCHIVES", RESOURCES),
    ("LIST FILE", RESOURCES),
    ("LIST FILES", RESOURCES),
    ("LIST JAR", RESOURCES),
    ("LIST JARS", RESOURCES),
    ("LOAD DATA", "LOAD DATA"),
    ("MSCK", "MSCK REPAIR"),
    ("REORG", "REORG TABLE"),
    ("REPAIR TABLE", "REPAIR TABLE"),
    ("REPLACE TEMP", "temporary tables"),
    ("REPLACE TEMPORARY", "temporary tables"),
    ("RESET", "RESET of configuration settings"),
    ("ROLLBACK", TRANSACTIONS),
    ("START TRANSACTION", TRANSACTIONS),
    ("SYNC", "SYNC from hive_metastore"),
    ("UNCACHE", "UNCACHE TABLE"),
];

impl Parser<'_> {
    /// Parses any statement, choosing the rule by its first keywords.
    pub fn statement(&mut self) -> Result<Statement> {
        let statement = self.any_statement()?;
        self.check_streams(&statement).map(|()| statement)
    }

    fn any_statement(&mut self) -> Result<Statement> {
        let statement = self.branch(&[
            ("GRANT", |p| p.permission(Verb::Grant)),
            ("CREATE", Self::create),
            ("ALTER", Self::alter),
            ("DROP", Self::drop_statement),
            ("REVOKE", |p| p.permission(Verb::Revoke)),
            ("SHOW", Self::show),
            ("DESCRIBE", Self::describe),
            ("USE", Self::use_statement),
            ("COMMENT ON", Self::comment_on),
            ("SET", Self::set),
            ("UNSET TAG ON", Self::unset_tag),
            ("ASSERT", Self::assert),
            ("RESET SESSION AUTHORIZATION", Self::reset_authorization),
            ("DENY", |p| p.permission(Verb::Deny)),
            ("DESC", Self::describe),
            ("REPLACE TABLE", Self::replace_table),
            ("UNDROP", Self::undrop),
            ("TRUNCATE TABLE", Self::truncate),
            ("RESTORE", Self::restore),
            ("REFRESH", Self::refresh),
            ("OPTIMIZE", Self::optimize),
            ("VACUUM", Self::vacuum),
            ("ANALYZE", Self::analyze),
            ("DECLARE", Self::declare),
            ("EXECUTE IMMEDIATE", Self::execute_immediate),
            ("REMOVE WIDGET", Self::remove_widget),
            ("ADVANCE CLOCK BY", Self::advance_clock),
            ("EXPLAIN ACCESS", Self::explain_access),
            ("SEARCH", Self::search),
            ("CALL", Self::call),
            ("COPY INTO", Self::copy_into),
            ("PUT", Self::put_file),
            ("REMOVE", |p| p.string().map(Statement::RemoveFile)),
            ("APPLY CHANGES", Self::apply_changes),
            ("AUTO CDC", Self::apply_changes),
        ])?;
        if let Some(statement) = statement {
            return Ok(statement);
        }
        if self.peek_any(&["RENAME CATALOG", "RENAME SCHEMA"]) {
            return self.required("RENAME", Self::rename_container);
        }
        if let Some(write) = self.write()? {
            return Ok(Statement::Write(write.into()));
        }
        if self.at_query() {
            return self.query().map(Statement::Query);
        }
        if self.at_block() {
            return self.compound().map(Statement::Block);
        }
        if self.peek_any(&scripting::CONTROL_WORDS) || self.token(1).is(":") {
            return Err(self.error_with_hint("labels and control statements belong inside BEGIN ... END"));
        }
        if let Some(statement) = self.audit_statement()? {
            return Ok(statement);
        }
        if let Some(statement) = self.explorer_statement()? {
            return Ok(statement);
        }
        // A misspelt `RESET SESSION AUTHORIZATION` is a syntax error, and not a `RESET` of a setting.
        if !self.peek("RESET SESSION") {
            self.reject_not_emulated(&NOT_EMULATED)?;
        }
        self.reject_mistakes(&[("%", "magic commands such as %run belong in a notebook, at the start of a cell")])?;
        self.add_expected(&["SELECT", "WITH"]);
        self.required("LIST", Self::list_files)
    }
}
