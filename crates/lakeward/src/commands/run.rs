//! `lakeward` without a subcommand: runs scripts and prints their results, or opens the shell.

use std::io::{self, IsTerminal};

use clap::Args;
use lakeward_project::Input;

use crate::console::Console;
use crate::error::CommandError;
use crate::options::{OutputOptions, ScriptArguments, SessionOptions};
use crate::printer::Printer;
use crate::script_runner::ScriptRunner;
use crate::workload::Workload;
use crate::{setup, shell};

#[derive(Args)]
pub struct RunArguments {
    #[command(flatten)]
    inputs: ScriptArguments,
    /// Open the shell after the scripts
    #[arg(short, long)]
    interactive: bool,
    /// Go on after a statement fails
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    session: SessionOptions,
    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    model: crate::model::ModelOptions,
}

/// Runs the scripts in order. The shell opens after them with `--interactive`, or if there are none and the input is a
/// terminal.
pub fn execute(arguments: &RunArguments, console: &Console) -> Result<(), CommandError> {
    let Workload { mut inputs, options, .. } = Workload::of(&arguments.inputs.0, &arguments.session)?;
    let typed = io::stdin().is_terminal();
    let opens_shell = arguments.interactive || (inputs.is_empty() && typed);
    if inputs.is_empty() && !opens_shell {
        inputs.push(Input::Stdin);
    }

    let printer = Printer::new(console, arguments.output);
    let mut session = setup::session(&options, &printer)?;
    arguments.model.apply_to(session.database())?;
    let mut runner = ScriptRunner::new(printer, arguments.keep_going, options.python_settings());
    let mut result = inputs.into_iter().try_for_each(|input| runner.run(&mut session, input));
    // The shell opens even if a script failed, so that the user can find out why.
    if opens_shell && matches!(result, Ok(()) | Err(CommandError::Failed)) {
        result = shell::run(session, &mut runner, arguments.session.demo);
        // A user at a terminal has already seen each error, so errors do not affect the exit status.
        runner.any_failed &= !typed;
    } else {
        // The process is about to end, and freeing a large metastore is slow.
        std::mem::forget(session);
    }
    match result {
        Ok(()) | Err(CommandError::BrokenPipe) if runner.any_failed => Err(CommandError::Failed),
        result => result,
    }
}
