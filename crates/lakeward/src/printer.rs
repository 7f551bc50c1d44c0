//! Which parts of an outcome are shown, and on which stream.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use lakeward_engine::{Note, NoteKind, Outcome};
use lakeward_project::{Output, ScriptLocation, Step};
use lakeward_review::GapKind;
use lakeward_syntax::Source;
use lakeward_types::{Error, Rows};

use crate::console::Console;
use crate::options::OutputOptions;
use crate::palette::style;
use crate::render::text::{indented, labelled, printable_keeping, wrapped_message};
use crate::render::{self, Format, diagnostic, json};

/// Prints results, errors, notes and warnings in the format that the user chose.
pub struct Printer {
    pub options: OutputOptions,
    /// How many rows of a table are shown, if not all.
    pub row_limit: Option<usize>,
    /// The width of the screen that tables must fit, if any.
    pub width: Option<u16>,
    /// Whether the statements are typed in the shell, where hints must name its commands and not options.
    pub is_in_shell: bool,
    console: Console,
    /// Whether this printer is for set-up scripts. It then prints no results, only errors, warnings and assumptions.
    is_setup: bool,
    /// Whether the last output needs an empty line between it and the next.
    needs_blank_line: bool,
    /// The notes and warnings printed so far. It is set only if repeats are to be dropped.
    printed_messages: Option<Rc<RefCell<MessageSet>>>,
    /// The notes about assumed objects, collected for a summary. While this is set, no note is printed.
    deferred_assumptions: Option<Rc<RefCell<Vec<String>>>>,
    files_with_skipped_cells: BTreeSet<String>,
}

type MessageSet = BTreeSet<(MessageKind, String)>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MessageKind {
    Note,
    Warning,
}

impl Printer {
    pub fn new(console: &Console, options: OutputOptions) -> Self {
        let console = console.clone();
        Self {
            options,
            row_limit: None,
            width: None,
            is_in_shell: false,
            console,
            is_setup: false,
            needs_blank_line: false,
            printed_messages: None,
            deferred_assumptions: None,
            files_with_skipped_cells: BTreeSet::new(),
        }
    }

    /// Returns a printer that prints no results. It shares this one's record of messages and assumptions.
    pub fn for_setup(&self) -> Self {
        let options = OutputOptions { echo: false, ..self.options };
        Self {
            is_setup: true,
            printed_messages: self.printed_messages.clone(),
            deferred_assumptions: self.deferred_assumptions.clone(),
            ..Self::new(&self.console, options)
        }
    }

    /// Prints each note and warning only once. This is for a command that runs the same scripts twice.
    pub fn without_repeats(self) -> Self {
        Self { printed_messages: Some(Rc::default()), ..self }
    }

    /// Collects the notes about assumed objects instead of printing them, and drops all other notes.
    pub fn deferring_assumptions(self) -> Self {
        Self { deferred_assumptions: Some(Rc::default()), ..self }
    }

    /// The notes collected since [`Self::deferring_assumptions`], without duplicates.
    pub fn deferred_assumptions(&self) -> Vec<String> {
        let (mut all, mut seen) = (
            self.deferred_assumptions.as_ref().map(|deferred| deferred.borrow().clone()).unwrap_or_default(),
            BTreeSet::new(),
        );
        all.retain(|note| seen.insert(note.clone()));
        all
    }

    /// The warnings printed so far. They are recorded only after [`Self::without_repeats`].
    pub fn warnings(&self) -> Vec<String> {
        let printed = self.printed_messages.iter().flat_map(|printed| printed.borrow().clone());
        printed.filter(|(kind, _)| *kind == MessageKind::Warning).map(|(_, text)| text).collect()
    }

    /// Whether this printer came from [`Self::for_setup`].
    pub fn is_setup(&self) -> bool {
        self.is_setup
    }

    pub fn console(&self) -> &Console {
        &self.console
    }

    /// Drops the blank line that was due before the next output, because a prompt now separates the two.
    pub fn cancel_blank_line(&mut self) {
        self.needs_blank_line = false;
    }

    /// Prints the statement itself, if `--echo` is on.
    pub fn echo(&mut self, source: &Source) -> io::Result<()> {
        if !self.options.echo {
            return Ok(());
        }
        let statement = |indent| indented(indent, &format!("{};", source.text().trim()));
        match self.options.format {
            Format::Table | Format::Box => self.print_block(&statement(""), false),
            Format::Markdown => self.print_block(&statement("    "), true),
            // A program reads these formats and expects only results, so the statement goes to standard error.
            Format::Csv | Format::Json => self.console.print_diagnostic(&statement("")),
        }
    }

    /// Prints a statement's rows or error, then its notes, and then the elapsed time if there is one.
    pub fn outcome(&mut self, source: &Source, outcome: &Outcome, elapsed: Option<Duration>) -> io::Result<()> {
        match &outcome.result {
            Ok(_) if self.is_setup || source.is_generated() => {}
            result if self.options.format == Format::Json => {
                let line = source.position().line;
                self.console.print(&json::line(source.file(), line, result.as_ref(), &outcome.notes))?;
            }
            Ok(rows) => self.rows(rows)?,
            Err(error) => {
                let in_shell = |hint: &String| hint.replace("--assume-missing", r"\assume");
                let hint = if self.is_in_shell { error.hint.as_ref().map(in_shell) } else { error.hint.clone() };
                self.error(&diagnostic::for_statement(
                    &Error { hint, ..error.clone() },
                    source,
                    self.console.stderr_palette(),
                ))?
            }
        }
        // A generated statement's other notes would be advice about SQL that nobody wrote.
        self.notes(outcome.notes.iter().filter(|note| !source.is_generated() || note.kind == NoteKind::Assumed))?;
        elapsed.map_or(Ok(()), |elapsed| {
            self.console.print_diagnostic(&format!("Time: {:.3} ms\n", elapsed.as_secs_f64() * 1e3))
        })
    }

    /// Prints the error of a `%run` that could not be followed, or of a source that is not valid.
    pub fn failed_step(&mut self, location: &ScriptLocation, error: &Error) -> io::Result<()> {
        match self.options.format {
            Format::Json => self.console.print(&json::line(&location.file, location.position.line, Err(error), &[])),
            _ => self.error(&diagnostic::at(error, Some(location), self.console.stderr_palette())),
        }
    }

    /// Prints what there is to say about a step that is no statement and no failure.
    pub fn other_step(&mut self, step: &Step) -> io::Result<()> {
        match step {
            Step::Skipped { location, language, .. } => self.skipped(location, language),
            Step::Gap(gap) if gap.kind != GapKind::OnlyIfChanged => self.warning(&format!("{}: {gap}", gap.origin)),
            Step::Ran(source, notes) => self.echo(source).and_then(|()| self.notes(notes)),
            // The code has dealt with any other error as it would on Databricks.
            Step::Caught(source, error) if lakeward_python::is_only_in_lakeward(error) => {
                let (file, line) = (source.file(), source.position().line);
                self.warning(&format!(
                    "{file}:{line}: the code caught an error that Databricks would not raise: {error}"
                ))
            }
            Step::Output(output) if !self.is_setup => self.output(output),
            _ => Ok(()),
        }
    }

    /// Warns that a cell in another language was not run, once for each file.
    fn skipped(&mut self, ScriptLocation { file, position }: &ScriptLocation, language: &str) -> io::Result<()> {
        if !self.files_with_skipped_cells.insert(file.clone()) {
            return Ok(());
        }
        self.warning(&format!(
            "{file}:{}: a {language} cell was not run; any grants in this file's code are missing (--python runs Python)",
            position.line
        ))
    }

    fn output(&mut self, output: &Output) -> io::Result<()> {
        let format = self.options.format;
        match output {
            Output::Note(text) => self.print_message(MessageKind::Note, text),
            Output::Table(at, rows) if format == Format::Json => {
                self.console.print(&json::line(&at.file, at.position.line, Ok(rows), &[]))
            }
            Output::Table(_, rows) => self.rows(rows),
            Output::Text { text, is_error } => {
                let text = printable_keeping(text, &['\n', '\t']);
                // The other formats are for programs and documents, which expect only results.
                match !is_error && matches!(format, Format::Table | Format::Box) {
                    true => self.print_block(&text, false),
                    false => self.console.print_diagnostic(&text),
                }
            }
        }
    }

    pub fn warning(&self, text: &str) -> io::Result<()> {
        self.print_message(MessageKind::Warning, text)
    }

    /// Prints an error that belongs to no statement.
    pub fn failure(&self, text: &str) -> io::Result<()> {
        self.console.print_diagnostic(&labelled(self.console.stderr_palette().paint(style::ERROR, "error:"), text))
    }

    /// Prints the notes of a statement, or collects them if assumptions are deferred.
    pub fn notes<'n>(&self, notes: impl IntoIterator<Item = &'n Note>) -> io::Result<()> {
        if let Some(deferred) = &self.deferred_assumptions {
            deferred
                .borrow_mut()
                .extend(notes.into_iter().filter(|note| note.kind == NoteKind::Assumed).map(|note| note.text.clone()));
            return Ok(());
        }
        let mut shown = notes.into_iter().filter(|note| !self.is_setup || matches!(note.kind, NoteKind::Assumed));
        shown.try_for_each(|note| self.print_message(MessageKind::Note, &note.text))
    }

    fn print_message(&self, kind: MessageKind, text: &str) -> io::Result<()> {
        if self.printed_messages.as_ref().is_some_and(|printed| !printed.borrow_mut().insert((kind, text.to_string())))
        {
            return Ok(());
        }
        let (style, label) = match kind {
            MessageKind::Note => (style::HINT, "note:"),
            MessageKind::Warning => (style::WARNING, "warning:"),
        };
        self.console.print_diagnostic(&wrapped_message(
            &labelled(self.console.stderr_palette().paint(style, label), text),
            self.width,
        ))
    }

    fn rows(&mut self, rows: &Rows) -> io::Result<()> {
        let format = self.options.format;
        if rows.columns.is_empty() {
            let unwanted = self.options.quiet || format == Format::Csv;
            return if unwanted { Ok(()) } else { self.print_block(render::OK, format == Format::Markdown) };
        }
        match self.row_limit.and_then(|limit| rows.rows.get(..limit).filter(|_| rows.rows.len() > limit)) {
            None => self.print_block(&render::rows_for_width(rows, format, self.width), true),
            Some(first) => {
                let shown = Rows { columns: rows.columns.clone(), rows: first.to_vec() };
                self.print_block(&render::rows_for_width(&shown, format, self.width), true)?;
                self.console.print(&format!("({} of {} rows shown)\n", first.len(), rows.rows.len()))
            }
        }
    }

    fn error(&mut self, text: &str) -> io::Result<()> {
        self.needs_blank_line |= self.options.echo && self.options.format != Format::Csv;
        self.console.print_diagnostic(&wrapped_message(text, self.width))
    }

    fn print_block(&mut self, text: &str, blank_line_after: bool) -> io::Result<()> {
        if std::mem::replace(&mut self.needs_blank_line, blank_line_after) {
            self.console.print("\n")?;
        }
        self.console.print(text)
    }
}
