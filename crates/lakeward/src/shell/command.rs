//! Runs the shell's backslash commands.

use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::ValueEnum;
use lakeward_engine::Session;
use lakeward_project::Input;
use lakeward_types::{Error, nearest};
use rustyline::completion::unescape;

use super::command_list::{COMMANDS, expand_alias};
use super::{complete, help, lineage, save, tree};
use crate::console::Console;
use crate::error::CommandError;
use crate::render::text::printable;
use crate::render::{Format, diagnostic};
use crate::script_runner::ScriptRunner;

/// Runs one command. Returns `Break` if the shell should exit.
pub fn run(line: &str, session: &mut Session, runner: &mut ScriptRunner) -> Result<ControlFlow<()>, CommandError> {
    let line = expand_alias(line).unwrap_or(line.trim().trim_end_matches(';'));
    let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let argument = argument.trim();
    let console = runner.printer.console().clone();
    match name.to_lowercase().as_str() {
        r"\q" => return Ok(ControlFlow::Break(())),
        r"\?" => console.print(&overview())?,
        r"\h" | r"\help" | "help" => console.print(&help::about(argument).map_err(CommandError::Usage)?)?,
        r"\as" => {
            let outcome = session.act_as(Some(unquoted(argument).as_str()).filter(|name| !name.is_empty()));
            runner.printer.notes(&outcome.notes)?;
            outcome.result.map_err(|error| report_error(&error, &console))?;
        }
        r"\i" | r"\save" if argument.is_empty() => return Err(CommandError::Usage(format!("{name} needs a file"))),
        r"\i" => {
            let input = Input::File(file_path(argument));
            input.check_readable()?;
            runner.run(session, input)?;
        }
        r"\save" => {
            let file = file_path(argument);
            save::save(session, &file, &runner.printer)?;
            console.print(&format!("Saved {}.\n", printable(&file.display().to_string())))?;
        }
        r"\lineage" if argument.is_empty() => {
            return Err(CommandError::Usage(r"\lineage needs the name of a table".into()));
        }
        r"\lineage" => {
            let drawn = lineage::draw(argument, session, runner.printer.row_limit, console.stdout_palette());
            console.print(&drawn.map_err(|error| report_error(&error, &console))?)?;
        }
        r"\tree" => {
            let nodes =
                session.tree(&complete::name_parts(argument)).map_err(|error| report_error(&error, &console))?;
            console.print(&tree::draw(&nodes, runner.printer.row_limit, console.stdout_palette()))?;
        }
        r"\format" => {
            if !argument.is_empty() {
                runner.printer.options.format = Format::from_str(argument, true)
                    .map_err(|_| CommandError::Usage(format!("the formats are {}", complete::formats().join(", "))))?;
            }
            console.print(&format!("The format is {}.\n", runner.printer.options.format.name()))?;
        }
        r"\timing" => {
            runner.timing = switch(name, argument, runner.timing)?;
            console.print(if runner.timing { "Timing is on.\n" } else { "Timing is off.\n" })?;
        }
        r"\assume" => {
            let is_on = switch(name, argument, session.assumes_missing())?;
            session.assume_missing(is_on);
            console.print(if is_on {
                "Missing objects and principals are now assumed to exist.\n"
            } else {
                "Nothing more is assumed.\n"
            })?;
        }
        r"\d" | r"\dt" | r"\dn" | r"\l" => {
            return Err(CommandError::Usage(format!(
                r"there is no command {name}; try \tree, SHOW TABLES or DESCRIBE"
            )));
        }
        _ => {
            let close = nearest(name, COMMANDS.map(|(name, ..)| name)).map(|close| format!("did you mean {close}? "));
            return Err(CommandError::Usage(format!(
                r"there is no command {name}; {}\? lists them",
                close.unwrap_or_default()
            )));
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// The new state of a setting. With no argument, it is the opposite of the present one.
fn switch(command: &str, argument: &str, is_on: bool) -> Result<bool, CommandError> {
    match argument.to_lowercase().as_str() {
        "" => Ok(!is_on),
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err(CommandError::Usage(format!("{command} takes on or off"))),
    }
}

fn overview() -> String {
    let line = |(name, argument, purpose)| format!("{:<25}{purpose}\n", format!("{name} {argument}"));
    COMMANDS.map(line).concat() + "\nTab completes keywords and names. Ctrl-C drops the line or cancels a query.\n"
}

fn report_error(error: &Error, console: &Console) -> CommandError {
    console
        .print_diagnostic(&diagnostic::at(error, None, console.stderr_palette()))
        .map_or_else(CommandError::from, |()| CommandError::Failed)
}

/// The path that an argument names, without quotes or escapes, and with `~` expanded.
fn file_path(argument: &str) -> PathBuf {
    // Tab puts a backslash before a space, except where backslashes separate folders.
    let path = PathBuf::from(unescape(&unquoted(argument), cfg!(unix).then_some('\\')).as_ref());
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(within), Some(home)) => home.join(within),
        _ => path,
    }
}

/// Removes the quotes around an argument. They are not needed, but users of SQL often type them.
fn unquoted(argument: &str) -> String {
    let within =
        |quote: &str| Some(argument.strip_prefix(quote)?.strip_suffix(quote)?.replace(&quote.repeat(2), quote));
    ["`", "'", "\""].into_iter().find_map(within).unwrap_or_else(|| argument.to_string())
}
