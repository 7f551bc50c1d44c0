//! `lakeward needs`: runs a job, and prints a script of the narrowest grants that it lacks.

use std::path::PathBuf;

use clap::Args;
use lakeward_project::Input;
use lakeward_review::audit::{JobRun, Needs};

use crate::console::Console;
use crate::error::CommandError;
use crate::metastore_source::read_data_folder;
use crate::options::{OutputOptions, ScriptArguments, SessionOptions};
use crate::printer::Printer;
use crate::script_runner::{KnownProblems, ScriptRunner};
use crate::setup;
use crate::workload::Workload;

#[derive(Args)]
#[command(mut_arg("principal", |argument| argument.required(true)))]
pub struct NeedsArguments {
    #[command(flatten)]
    job: ScriptArguments,
    /// Start from the data folder of `lakeward serve --data`. It is not changed
    #[arg(long, value_name = "DIR", conflicts_with = "demo")]
    data: Option<PathBuf>,
    #[command(flatten)]
    session: SessionOptions,
}

/// Prints the script. Fails if the job would not run to its end after it.
pub fn execute(arguments: &NeedsArguments, console: &Console) -> Result<(), CommandError> {
    let Workload { inputs, options, .. } = Workload::of(&arguments.job.0, &arguments.session)?;
    let is_stream = |input: &Input| match input {
        Input::File(path) => !path.is_file(),
        other => matches!(other, Input::Stdin),
    };
    if inputs.is_empty() || inputs.iter().any(is_stream) {
        return Err(CommandError::Usage(
            "name the job's scripts. They run more than once, so they cannot be a pipe".into(),
        ));
    }
    let printer = Printer::new(console, OutputOptions::default()).without_repeats();
    let start = match &arguments.data {
        Some(folder) => {
            setup::set_up(read_data_folder(folder)?, &options, &mut ScriptRunner::for_setup(&printer, &options))?
        }
        None => setup::session(&options, &printer)?,
    };
    let needs = Needs::of(&start, |session, run| {
        let known_problems = (run == JobRun::Repeat).then(KnownProblems::default);
        let mut runner = ScriptRunner { known_problems, ..ScriptRunner::for_setup(&printer, &options) };
        match inputs.iter().try_for_each(|input| runner.run(session, input.clone())) {
            Ok(()) => Ok(runner.known_problems.is_none_or(|known| known.failure_count == 0)),
            Err(CommandError::Failed) => Ok(false),
            Err(other) => Err(other),
        }
    })?;
    // The warnings were printed already. A job that was not all run may need more than the script says.
    let caveats =
        printer.warnings().into_iter().map(|text| lakeward_review::script_text::comment(&format!("Warning: {text}")));
    console.print(&(caveats.collect::<String>() + &needs.script.to_string()))?;
    if needs.is_enough { Ok(()) } else { Err(CommandError::Failed) }
}
