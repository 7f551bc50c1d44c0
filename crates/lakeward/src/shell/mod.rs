//! The interactive shell.

mod command;
mod command_list;
mod complete;
mod editor;
mod help;
mod lineage;
mod save;
#[cfg(test)]
mod tests;
mod tree;

use std::cell::RefCell;
use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use lakeward_engine::Session;
use lakeward_project::Input;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use self::command_list::is_command;
use self::editor::SqlHelper;
use crate::error::CommandError;
use crate::palette::style;
use crate::render::text::printable;
use crate::script_runner::ScriptRunner;

/// More rows than this would only push the earlier work off the screen.
const ROW_LIMIT: usize = 200;
const HISTORY_SIZE: usize = 5000;

const GREETING: &str = r"End a statement with ;   \? lists the commands   \h shows syntax   \q leaves";
const DEMO_GREETING: &str = r"This is the bookshop. Look around with \tree, then see why Fay cannot work:
  \as fay@example.com
  SELECT * FROM bookshop.sales.invoices;";

/// Reads and runs what the user types, until `\q` or the end of the input.
pub fn run(session: Session, runner: &mut ScriptRunner, is_demo: bool) -> Result<(), CommandError> {
    let console = runner.printer.console().clone();
    let flags = [session.cancel_flag(), Arc::clone(&runner.interrupted)];
    ctrlc::set_handler(move || flags.iter().for_each(|flag| flag.store(true, Ordering::Relaxed)))
        .map_err(|cause| CommandError::Usage(format!("cannot catch Ctrl-C: {cause}")))?;

    session.database().log_changes();
    runner.printer.is_in_shell = true;
    let session = RefCell::new(session);
    let mut editor = editor(SqlHelper::new(&session, console.stdout_palette())).map_err(terminal_error)?;
    let mut history = history_file();
    if let Some(file) = &history {
        // There is none to load the first time.
        let _ = editor.load_history(file);
    }
    if console.is_terminal() {
        runner.printer.row_limit = Some(ROW_LIMIT);
        console.print(&format!("Lakeward {}, an offline Unity Catalog\n{GREETING}\n", env!("CARGO_PKG_VERSION")))?;
        if is_demo {
            console.print(&format!("\n{DEMO_GREETING}\n\n"))?;
        }
    }

    loop {
        console.flush()?;
        runner.printer.cancel_blank_line();
        let prompt = prompt(&session.borrow());
        let typed = match editor.readline(&(&prompt, console.stdout_palette().paint(style::BOLD, &prompt))) {
            Ok(typed) if typed.trim().is_empty() => continue,
            Ok(typed) => typed,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(cause) => return Err(terminal_error(cause)),
        };
        editor.add_history_entry(typed.trim_end()).map_err(terminal_error)?;
        if let Some(Err(cause)) = history.as_ref().map(|file| editor.append_history(file)) {
            runner.printer.warning(&format!("the history is not being saved: {cause}"))?;
            history = None;
        }
        runner.printer.width = editor.dimensions().map(|(width, _)| width);
        match run_entry(&typed, &mut session.borrow_mut(), runner) {
            Ok(ControlFlow::Break(())) | Err(CommandError::BrokenPipe) => return Ok(()),
            Ok(ControlFlow::Continue(())) => {}
            Err(error) => drop(error.report(&console)),
        }
    }
}

/// Runs what was entered. Pasted text may mix backslash commands with SQL statements.
fn run_entry(typed: &str, session: &mut Session, runner: &mut ScriptRunner) -> Result<ControlFlow<()>, CommandError> {
    let mut entries = editor::entries(typed).into_iter().peekable();
    while let Some(entry) = entries.next() {
        if !is_command(entry) && !editor::is_finished(entry) && entries.peek().is_some() {
            runner.printer.warning("the SQL before the command was not run: it does not end with ;")?;
        } else if !is_command(entry) {
            runner.run(session, Input::text("<shell>", entry))?;
        } else if command::run(entry, session, runner)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}

fn editor(helper: SqlHelper) -> rustyline::Result<Editor<SqlHelper, FileHistory>> {
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_SIZE)?.build();
    let mut editor = Editor::with_history(config.clone(), FileHistory::with_config(&config))?;
    editor.set_helper(Some(helper));
    Ok(editor)
}

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("lakeward");
    // If this fails, so does saving, which is reported.
    let _ = fs::create_dir_all(&folder);
    Some(folder.join("history"))
}

fn prompt(session: &Session) -> String {
    printable(&format!("{} {}> ", session.user(), session.schema())).into_owned()
}

fn terminal_error(cause: ReadlineError) -> CommandError {
    CommandError::unreadable("the terminal", cause)
}
