//! The state of the script that is being written. The other modules add a method to [`Writer`] for each section.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use lakeward_catalog::{Kind, Metastore};
use lakeward_engine::{Clock, MetastoreSnapshot, Session};
use lakeward_syntax::ast::{self, Statement};
use lakeward_syntax::{Item, Script, ScriptKind};
use lakeward_types::is_command;

use crate::import::gaps::{ExportOrigin, Gaps};
use crate::import::inventory::Inventory;

pub const REFUSED: &str = "Left out, because Lakeward refuses it";

/// Builds the script, and runs each statement in its own session as it goes.
pub struct Writer<'a> {
    pub inventory: &'a Inventory,
    pub session: Session,
    /// A snapshot, which is let go before each statement.
    pub(super) metastore: OnceCell<MetastoreSnapshot>,
    pub sql: String,
    /// Each statement of the SQL, with the place that it stands for. They are kept only if this is set.
    pub statements: Option<super::PlacedStatements>,
    /// Whether the statements change the caller's metastore, as a deployment does, in place of building a new one.
    pub is_deployment: bool,
    pub gaps: Gaps,
    pub counts: BTreeMap<CountedItem, usize>,
}

/// The kinds of thing that the summary counts, in its order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CountedItem {
    User,
    ServicePrincipal,
    Group,
    Membership,
    Object(Kind),
    Grant,
    Tag,
    Mask,
    RowFilter,
    LoggedEvent,
    Use,
}

impl CountedItem {
    /// Its name in the singular.
    pub fn noun(self) -> String {
        let noun = match self {
            Self::Object(kind) => return kind.noun(),
            Self::User => "user",
            Self::ServicePrincipal => "service principal",
            Self::Group => "group",
            Self::Membership => "membership",
            Self::Grant => "grant",
            Self::Tag => "tag",
            Self::Mask => "mask",
            Self::RowFilter => "row filter",
            Self::LoggedEvent => "logged event",
            Self::Use => "distinct use",
        };
        noun.to_string()
    }
}

impl<'a> Writer<'a> {
    /// Starts an empty script, with a fresh metastore to run it on.
    pub fn new(inventory: &'a Inventory, gaps: Gaps) -> Self {
        let session = Session::new(Clock::Pinned(Default::default()));
        Self {
            inventory,
            session,
            metastore: OnceCell::new(),
            sql: String::new(),
            statements: None,
            is_deployment: false,
            gaps,
            counts: BTreeMap::new(),
        }
    }

    /// The metastore that the statements so far have built.
    pub fn metastore(&self) -> &Metastore {
        self.metastore.get_or_init(|| self.session.metastore())
    }

    /// Runs a statement and appends it to the SQL. Returns the reason instead if it fails, or if its text would not be
    /// read back as exactly this one statement.
    pub fn try_statement(&mut self, statement: &Statement, origin: Option<&ExportOrigin>) -> Result<(), String> {
        let line = format!("{statement};\n");
        // Control characters are escaped in strings, but cannot be in a name or a definition, and a terminal would obey
        // them.
        if line.contains(|character: char| is_command(character) && !matches!(character, '\n' | '\t')) {
            return Err("It holds a control character.".to_string());
        }
        let mut items = Script::new("import", ScriptKind::Sql, line.as_bytes());
        match (items.next(), items.next()) {
            (Some(Ok(Item::Statement(source))), None) if line.strip_suffix(";\n") == Some(source.text()) => {
                self.metastore.take();
                // Loading substitutes variables, and parses what an export gave as SQL. Such text must run as it will then.
                let result = match line.contains('$') || has_sql_of_export(statement) {
                    true => self.session.execute(&source).result.map(drop),
                    false => self.session.execute_statement(statement, &[]).result.map(drop),
                };
                result.map_err(|error| error.message)?;
            }
            _ => return Err("It holds text that a script would not read back.".to_string()),
        }
        self.sql += &line;
        self.keep(statement, origin);
        Ok(())
    }

    /// Adds a statement to those that are kept, whether or not it runs.
    pub fn keep(&mut self, statement: &Statement, origin: Option<&ExportOrigin>) {
        if let Some(statements) = &mut self.statements {
            statements.push((statement.to_string(), origin.cloned()));
        }
    }

    /// Like [`Self::try_statement`], but records a failure as a gap. A deployment keeps the statement instead, so that it
    /// fails where the user sees it. Returns whether the statement ran.
    pub fn run(&mut self, statement: &Statement, origin: Option<&ExportOrigin>) -> bool {
        match self.try_statement(statement, origin) {
            Ok(()) => return true,
            Err(_) if self.is_deployment => self.keep(statement, origin),
            Err(why) => self.gaps.add(REFUSED, format!("{statement}: {why}"), origin),
        }
        false
    }

    /// Adds to the count in the summary.
    pub fn count(&mut self, what: CountedItem, count: usize) {
        if count > 0 {
            *self.counts.entry(what).or_default() += count;
        }
    }

    /// Writes a section, and then a blank line unless it was empty.
    pub fn section(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.sql.len();
        write(self);
        if self.sql.len() > start {
            self.sql.push('\n');
        }
    }

    pub fn set_restore_mode(&mut self, on: bool) {
        self.run(&Statement::configure("lakeward.restoring", on), None);
    }

    /// Makes a schema the current one, for the short names in a definition.
    pub fn use_schema(&mut self, schema: &[&str]) {
        if self.session.schema() != schema.join(".") {
            self.run(&Statement::use_schema(schema), None);
        }
    }
}

/// Whether a statement may hold a query, an expression or an argument that an export gave as text.
fn has_sql_of_export(statement: &Statement) -> bool {
    match statement {
        Statement::Create(create) => match &create.definition {
            ast::Definition::Table(table) | ast::Definition::StreamingTable(table) => {
                table.row_filter.is_some()
                    || table.columns.iter().any(|column| column.mask.is_some() || column.fill.is_some())
            }
            other => matches!(
                other,
                ast::Definition::View(_)
                    | ast::Definition::MaterializedView(_)
                    | ast::Definition::Function(_)
                    | ast::Definition::Procedure(_)
            ),
        },
        other => matches!(other, Statement::Policy(_) | Statement::Alter { change: ast::Change::Table(_), .. }),
    }
}
