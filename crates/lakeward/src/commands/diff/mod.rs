//! `lakeward diff`: build two metastores, and print who gains or loses access.

mod report;
mod sides;

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use lakeward_review::diff::Direction;

use crate::console::Console;
use crate::error::CommandError;
use crate::options::{OutputOptions, SensitivityOptions, SessionOptions};
use crate::printer::Printer;
use crate::render::Format;
use crate::side;

#[derive(Args)]
#[command(group = ArgGroup::new("sides").args(["base", "after", "paths"]).required(true).multiple(true))]
pub struct DiffArguments {
    /// With --base, the files and folders to compare; with none, lakeward.toml says. Without --base, the JSON of a Terraform plan, and any exports
    #[arg(value_name = "PATH", conflicts_with_all = ["before", "after"])]
    paths: Vec<PathBuf>,
    /// Compare the working tree with the commit at which it branched from this one
    #[arg(long, value_name = "REF", conflicts_with_all = ["before", "after"])]
    base: Option<String>,
    /// The scripts as they were; without any, the state that --init leaves
    #[arg(long, value_name = "FILE", num_args = 1..)]
    before: Vec<PathBuf>,
    /// The scripts as they will be; they run in place of those of --before, not after them
    #[arg(long, value_name = "FILE", num_args = 1..)]
    after: Vec<PathBuf>,
    /// Exit with 1 if there is such a change. To allow a gain, write `-- lakeward: allow gain (why)` above its statement
    #[arg(long, value_enum, value_name = "CHANGE", ignore_case = true)]
    fail_on: Option<FailOn>,
    /// Compare even if statements fail; the exit status is then 1
    #[arg(long)]
    keep_going: bool,
    /// csv and json list every change; the others fold them
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    sensitivity: SensitivityOptions,
    #[command(flatten)]
    session: SessionOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Gain,
    Loss,
    Any,
}

impl FailOn {
    fn is_met_by(self, direction: Direction) -> bool {
        match self {
            Self::Gain => direction.counts_as_gain(),
            Self::Loss => direction.counts_as_loss(),
            Self::Any => direction.counts_as_gain() || direction.counts_as_loss(),
        }
    }
}

/// Builds both sides and prints the difference. Fails if a statement failed or `--fail-on` is met.
pub fn execute(arguments: &DiffArguments, console: &Console) -> Result<(), CommandError> {
    // Errors go to standard error in every format, so standard output holds either a complete result or nothing.
    let mut printer = Printer::new(console, OutputOptions::default()).without_repeats();
    if !matches!(arguments.format, Format::Csv | Format::Json) {
        printer = printer.deferring_assumptions();
    }
    let (mut before, mut after) = match &arguments.base {
        Some(reference) => side::of_revision(reference, &arguments.paths, &arguments.session, &printer)?,
        None if arguments.paths.is_empty() => sides::of_scripts(arguments, &printer)?,
        None => sides::of_plan(arguments, &printer)?,
    };
    let sensitive = arguments.sensitivity.tags(&[&before.sensitive_tags[..], &after.sensitive_tags].concat());
    let (printed, is_met) = side::compare([&mut before, &mut after], arguments.base.is_some(), &sensitive, |diff| {
        let is_met = arguments.fail_on.is_some_and(|level| diff.has(|direction| level.is_met_by(direction)));
        (report::print(diff, arguments.format, &printer), is_met)
    })?;
    if is_met || before.runner.any_failed || after.runner.any_failed { Err(CommandError::Failed) } else { Ok(printed?) }
}
