//! Writing each change to the log of changes, and `SHOW CHANGES`.

use std::sync::Arc;

use lakeward_catalog::{Audience, Kind, SecurableId};
use lakeward_syntax::ast::{Change, Definition, Statement};
use lakeward_types::{Result, Rows};

use super::{Substitutions, without_secrets};
use crate::class;
use crate::context::ReadContext;
use crate::planning::{StatementPlan, answer};
use crate::result_table::{row, table};
use crate::state::LoggedChange;

/// A longer statement is logged without its SQL.
const LONGEST_STATEMENT: usize = 1 << 20;

impl ReadContext<'_> {
    /// The entry that a statement gets if it changes something. There is none while the log is off.
    pub(super) fn logged_change(self, statement: &Statement) -> Option<LoggedChange> {
        self.statement.activity.changes.as_ref()?;
        let mut statement = match statement {
            // An approval and an `EXECUTE IMMEDIATE` are logged as the statements that they run.
            Statement::Request(_) | Statement::Session(_) | Statement::Token(_) => return None,
            Statement::Query(_) | Statement::Show(_) | Statement::Review(_) | Statement::Block(_) => return None,
            other => other.clone(),
        };
        let has_secrets = remove_secrets(&mut statement);
        let sql = statement.to_string();
        if sql.len() > LONGEST_STATEMENT {
            let start = &sql[..sql.floor_char_boundary(80)];
            return self.change_without_sql(&format!("a statement that is too long to keep: {start}..."));
        }
        let source = lakeward_syntax::Source::new("", &sql);
        if lakeward_syntax::parse(&source, &mut Substitutions::new(self)).is_err() {
            return self.change_without_sql(&sql);
        }
        let caveat = match self.session_object_in(&sql) {
            _ if has_secrets => Some("Its secret options are left out.".to_string()),
            name => name.map(|name| format!("It may use {name}, which belonged to its session alone.")),
        };
        Some(self.log_entry(Some(sql), caveat))
    }

    /// The entry for a change that no statement can repeat. There is none while the log is off.
    fn change_without_sql(self, what: &str) -> Option<LoggedChange> {
        self.statement.activity.changes.as_ref()?;
        Some(self.log_entry(None, Some(format!("There is no SQL here for this change: {what}"))))
    }

    fn log_entry(self, sql: Option<String>, caveat: Option<String>) -> LoggedChange {
        let (metastore, names) = (self.metastore, &self.session.name_context);
        let catalog = metastore.child(SecurableId::METASTORE, Kind::Catalog, &names.catalog);
        let innermost = catalog.map(|id| metastore.child(id, Kind::Schema, &names.schema).unwrap_or(id));
        let namespace = innermost.into_iter().flat_map(|id| metastore.name_parts(id)).map(String::from).collect();
        LoggedChange {
            user: metastore.directory[self.user].name.clone(),
            at: self.statement.now,
            namespace,
            sql,
            caveat,
        }
    }

    /// A temporary view, temporary function or variable whose name is a word of some SQL.
    fn session_object_in(self, sql: &str) -> Option<String> {
        let temporaries = &self.session.temporaries;
        let words = sql.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.map(str::to_lowercase).find(|word| {
            temporaries.views.contains_key(word)
                || temporaries.functions.contains_key(word)
                || self.session.variables.iter().any(|scope| scope.variables.contains_key(word))
        })
    }
}

/// Redacts the options of a connection, as the metastore does. Returns whether the statement has any.
fn remove_secrets(statement: &mut Statement) -> bool {
    let options = match statement {
        Statement::Alter { change: Change::Options(options), .. } => options,
        Statement::Create(create) => match &mut create.definition {
            Definition::Connection { options, .. } => options,
            _ => return false,
        },
        _ => return false,
    };
    let given = std::mem::take(options);
    *options = without_secrets(given.clone());
    *options != given
}

impl crate::planning::Planner<'_> {
    /// The same plan, which logs a change that no statement can repeat.
    pub fn logged_without_sql(&self, plan: Result<StatementPlan>, what: &str) -> Result<StatementPlan> {
        Ok(with_log_entry(plan?, self.context.change_without_sql(what)))
    }
}

/// The same plan, which logs the entry if it is a write.
pub(super) fn with_log_entry(plan: StatementPlan, entry: Option<LoggedChange>) -> StatementPlan {
    match (plan, entry) {
        (StatementPlan::Write(write), Some(entry)) => StatementPlan::Write(Box::new(|transaction| {
            transaction.statement.effects().events.changes.push(entry);
            write(transaction)
        })),
        (plan, _) => plan,
    }
}

/// Plans `SHOW CHANGES`. A statement may hold rows, so a restricted user gets only their own.
pub fn plan() -> Result<StatementPlan<Vec<Arc<LoggedChange>>>> {
    answer(|context| {
        let log = context.statement.activity.changes.as_ref().ok_or_else(|| {
            class::INVALID_STATE.error("Changes are logged only in the shell and under lakeward serve.")
        })?;
        let (audience, user) = (context.audience(), &context.metastore.directory[context.user].name);
        let is_visible = |change: &&Arc<LoggedChange>| audience == Audience::Unrestricted || change.user == *user;
        Ok(log.entries.iter().filter(is_visible).cloned().collect())
    })
}

/// The result of `SHOW CHANGES`.
pub(super) fn rows(changes: Vec<Arc<LoggedChange>>) -> Rows {
    let row = |change: &Arc<LoggedChange>| {
        row![change.at, &change.user, change.namespace.join("."), change.sql.clone(), change.caveat.clone()]
    };
    table("changed_at: TIMESTAMP, changed_by, current_schema, statement, caveat", changes.iter().map(row))
}
