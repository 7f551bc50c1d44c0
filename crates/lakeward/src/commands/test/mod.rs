//! `lakeward test`: scripts with their expected results in comments under each statement.

mod expectation;
mod junit;
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};

use chrono::{NaiveDate, NaiveTime};
use clap::{Args, ValueEnum};
use lakeward_project::find_transcripts;
use lakeward_types::Timestamp;
use similar::TextDiff;

use self::transcript::TranscriptReport;
use crate::atomic_file::write_atomically;
use crate::console::Console;
use crate::error::CommandError;
use crate::options::{OutputOptions, SessionOptions};
use crate::palette::{Palette, style};
use crate::printer::Printer;
use crate::render::text::{printable, printable_keeping};
use crate::setup;
use crate::workload::Workload;

/// Where the clock starts without `--now`, so that no result depends on the day.
const START: Option<NaiveDate> = NaiveDate::from_ymd_opt(2026, 1, 1);

#[derive(Args)]
pub struct TestArguments {
    /// Transcripts, or folders to search for .sql files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write the results into the `-->` lines; `--!` lines are never changed
    #[arg(long)]
    update: bool,
    /// junit is the XML that CI systems show as test results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    session: SessionOptions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Junit,
}

/// What came of one transcript.
struct TestResult {
    path: PathBuf,
    status: Status,
    /// Why it failed. It is empty if it did not.
    details: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed,
    Updated,
    Failed,
    /// There is no statement in the file, so it tests nothing.
    Empty,
}

/// Runs each transcript and prints a summary. Fails if a transcript fails, or if there is none.
pub fn execute(arguments: &TestArguments, console: &Console) -> Result<(), CommandError> {
    let start: Option<Timestamp> = START.map(|day| day.and_time(NaiveTime::MIN));
    // Without a start of their own, transcripts run on what the project builds.
    let read = if arguments.session.has_start() { Workload::of } else { Workload::of_or_settings };
    let Workload { mut options, inputs, .. } = read(&[], &arguments.session)?;
    options.setup.extend(inputs);
    options.now = options.now.or(start);
    let results = find_transcripts(&arguments.paths, &options.init)?
        .iter()
        .map(|path| run_transcript(path, &options, arguments, console))
        .collect::<Result<Vec<_>, _>>()
        // A closed pipe stops the run, and the tests that did not run must not count as passed.
        .map_err(|error| if matches!(error, CommandError::BrokenPipe) { CommandError::Failed } else { error })?;

    let count = |status| results.iter().filter(|result| result.status == status).count();
    if count(Status::Empty) == results.len() {
        CommandError::Usage("no tests found: a transcript is a .sql file with at least one statement".into())
            .report(console);
        return Err(CommandError::Failed);
    }
    let updated = if arguments.update { format!(", {} updated", count(Status::Updated)) } else { String::new() };
    let printed = console.print(&match arguments.format {
        Format::Text => format!("{} passed{updated}, {} failed\n", count(Status::Passed), count(Status::Failed)),
        Format::Junit => junit::report(&results),
    });
    if count(Status::Failed) > 0 { Err(CommandError::Failed) } else { Ok(printed?) }
}

fn run_transcript(
    path: &Path,
    options: &SessionOptions,
    arguments: &TestArguments,
    console: &Console,
) -> Result<TestResult, CommandError> {
    let text = fs::read_to_string(path).map_err(|cause| CommandError::unreadable(path.display(), cause))?;
    let printer = Printer::new(console, OutputOptions::default()).for_setup();
    let mut session = setup::session(options, &printer)?;
    let TranscriptReport { statement_count, failures, corrected, recorded } =
        transcript::run(path, &text, &mut session, &printer, options.python_settings())?;

    // Once a statement has wrongly failed or succeeded, later results are unreliable, so none is recorded.
    let status = match () {
        _ if !failures.is_empty() => Status::Failed,
        _ if statement_count == 0 => Status::Empty,
        _ if arguments.update && recorded != text => Status::Updated,
        _ if corrected != text => Status::Failed,
        _ => Status::Passed,
    };
    if status == Status::Updated {
        write_atomically(path, |file| file.write_all(recorded.as_bytes()))
            .map_err(|cause| CommandError::Usage(format!("cannot write {}: {cause}", path.display())))?;
    }
    let (style, word) = match status {
        Status::Passed => (style::SUCCESS, "ok     "),
        Status::Updated => (style::WARNING, "updated"),
        Status::Failed => (style::ERROR, "FAILED "),
        Status::Empty => (style::WARNING, "empty  "),
    };
    let palette = console.stdout_palette();
    let details = if status == Status::Failed {
        format!("{}{}\n", failures.concat(), unified_diff(&text, &corrected, palette))
    } else {
        String::new()
    };
    if arguments.format == Format::Text {
        console.print(&format!(
            "{} {}\n{details}",
            palette.paint(style, word),
            printable(&path.display().to_string())
        ))?;
    }
    Ok(TestResult { path: path.into(), status, details })
}

/// A coloured diff, in which `-` marks the expected lines and `+` the actual ones.
fn unified_diff(expected: &str, actual: &str, palette: Palette) -> String {
    let unified = TextDiff::from_lines(expected, actual).unified_diff().missing_newline_hint(false).to_string();
    let painted = unified.lines().map(|line| {
        let style = match line.chars().next() {
            Some('-') => style::ERROR,
            Some('+') => style::SUCCESS,
            _ => style::DIM,
        };
        // The space keeps the sign apart from the dashes of `-->`.
        let (sign, rest) = line.split_at_checked(1).filter(|(sign, _)| *sign != "@").unwrap_or((line, ""));
        palette.paint(style, printable_keeping(&format!("{sign} {rest}"), &['\t']).trim_end()) + "\n"
    });
    painted.collect()
}
