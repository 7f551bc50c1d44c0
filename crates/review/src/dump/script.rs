//! Writes the statements of a dump, with its headings and its changes of user.

use std::io::{self, Write};

use lakeward_catalog::{Metastore, PrincipalId};
use lakeward_engine::saving::{DROPPED, Detail};
use lakeward_syntax::Style;
use lakeward_syntax::ast::{Ident, SessionStatement, Statement};
use lakeward_types::is_command;

use crate::script_text;

/// The output of a dump, with its section headings, blank lines and changes of user.
pub struct ScriptWriter<'a> {
    metastore: &'a Metastore,
    output: &'a mut dyn Write,
    /// Who runs the next statement.
    user: PrincipalId,
    /// The heading to write before the next statement. An empty section gets no heading.
    section: Option<&'static str>,
    needs_blank_line: bool,
    warnings: Vec<String>,
}

impl<'a> ScriptWriter<'a> {
    pub fn new(metastore: &'a Metastore, output: &'a mut dyn Write) -> Self {
        Self {
            metastore,
            output,
            user: PrincipalId::ADMIN,
            section: None,
            needs_blank_line: false,
            warnings: Vec::new(),
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings
    }

    /// Starts a section, whose title is written before its first statement.
    pub fn section(&mut self, title: &'static str) {
        self.section = Some(title);
    }

    /// Drops the title of a section that turned out to be empty.
    pub fn end_section(&mut self) {
        self.section = None;
    }

    /// Asks for a blank line before the next statement.
    pub fn blank_line(&mut self) {
        self.needs_blank_line = true;
    }

    /// Writes a statement for the admin to run.
    pub fn statement(&mut self, statement: Statement) -> io::Result<()> {
        self.statement_by(None, statement)
    }

    /// Writes a statement to be run by `author`, or by the admin, for things such as grants that record who made them.
    pub fn statement_by(&mut self, author: Option<PrincipalId>, statement: Statement) -> io::Result<()> {
        self.become_user(author.unwrap_or(PrincipalId::ADMIN))?;
        self.write(statement)
    }

    /// Writes a `SET lakeward.detail` statement for the named object or principal.
    pub fn detail(&mut self, kind: &str, name: &[&str], detail: Detail) -> io::Result<()> {
        self.statement(detail.statement(kind, name)?)
    }

    /// Writes a comment about something that the rebuilt metastore will lack, and keeps it as a warning.
    pub fn warn(&mut self, text: String) -> io::Result<()> {
        let shown = |c: char| if is_command(c) { c.escape_default().to_string() } else { c.to_string() };
        self.line(&format!("-- Warning: {}", text.chars().map(shown).collect::<String>()))?;
        self.warnings.push(text);
        Ok(())
    }

    /// The name under which the dump refers to a principal. A dropped one gets a suffix.
    pub fn principal(&self, id: PrincipalId) -> Ident {
        let directory = &self.metastore.directory;
        let mut name = directory[id].name.clone();
        if directory[id].is_dropped() {
            name += DROPPED;
            // The name must not be that of a principal that exists.
            while directory.find(&name).is_some() {
                name += DROPPED;
            }
        }
        Ident::new(name)
    }

    fn become_user(&mut self, user: PrincipalId) -> io::Result<()> {
        let authorization = |name| Statement::Session(SessionStatement::Authorization(name));
        match std::mem::replace(&mut self.user, user) {
            before if before == user => Ok(()),
            // The reset belongs to the previous block, so it goes before any pending blank line or heading.
            _ if user == PrincipalId::ADMIN => writeln!(self.output, "{};", authorization(None)),
            _ => self.write(authorization(Some(self.principal(user)))),
        }
    }

    fn write(&mut self, statement: Statement) -> io::Result<()> {
        self.line(&script_text::statement(&statement, Style::Dump))
    }

    fn line(&mut self, text: &str) -> io::Result<()> {
        match (self.section.take(), std::mem::take(&mut self.needs_blank_line)) {
            (Some(title), _) => writeln!(self.output, "\n-- {title}\n\n{text}"),
            (None, true) => writeln!(self.output, "\n{text}"),
            (None, false) => writeln!(self.output, "{text}"),
        }
    }
}
