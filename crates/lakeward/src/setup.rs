//! Creates the session in which a command's scripts run.

use chrono::{SubsecRound, Utc};
use lakeward_engine::{Clock, Database, Session};
use lakeward_project::{Input, LocalFolder};
use lakeward_types::{Timestamp, quote_identifier};

use crate::error::CommandError;
use crate::options::SessionOptions;
use crate::printer::Printer;
use crate::script_runner::ScriptRunner;

const DEMO: &str = include_str!("demo.sql");

/// Creates a session on a fresh metastore, and applies the options. A failure here ends the command even under
/// `--keep-going`, because results from a half-built metastore would mislead.
pub fn session(options: &SessionOptions, printer: &Printer) -> Result<Session, CommandError> {
    let mut session = Session::new(clock(options, now));
    session.discard_facts();
    set_up(session, options, &mut ScriptRunner::for_setup(printer, options))
}

/// Like [`session`], and then runs these scripts, silently. Any failure ends the command.
pub fn session_after(inputs: Vec<Input>, options: &SessionOptions, printer: &Printer) -> Result<Session, CommandError> {
    let mut session = session(options, printer)?;
    let mut runner = ScriptRunner::for_setup(printer, options);
    inputs.into_iter().try_for_each(|input| runner.run(&mut session, input))?;
    Ok(session)
}

/// The current time in UTC, to the microsecond.
pub fn now() -> Timestamp {
    Utc::now().naive_utc().trunc_subsecs(6)
}

/// Like [`session`], for `check` and `diff`. It keeps the facts that they judge, runs the set-up scripts with the
/// caller's runner, and gets the time from `time` unless `--now` is given.
pub fn session_for_review(
    options: &SessionOptions,
    time: fn() -> Timestamp,
    runner: &mut ScriptRunner,
) -> Result<Session, CommandError> {
    set_up(Session::new(clock(options, time)), options, runner)
}

/// The clock of `--now`, or else one that reads `time`.
pub fn clock(options: &SessionOptions, time: fn() -> Timestamp) -> Clock {
    options.now.map_or(Clock::Live(time), Clock::Pinned)
}

/// Shows the folders of `--mount` in a database.
pub fn mount_folders(database: &Database, options: &SessionOptions) -> Result<(), CommandError> {
    options.mounts.iter().try_for_each(|(url, folder)| {
        let mounted = database.mount(url, LocalFolder::open(folder.as_ref())?);
        mounted.map_err(|error| CommandError::Usage(format!("--mount {url}: {}", error.message)))
    })
}

/// Applies the options to a session of the admin.
pub fn set_up(
    mut session: Session,
    options: &SessionOptions,
    runner: &mut ScriptRunner,
) -> Result<Session, CommandError> {
    if let Some(name) = &options.workspace {
        runner.run(&mut session, Input::text("<workspace>", &format!("SET WORKSPACE {}", quote_identifier(name))))?;
    }
    if options.workspace_catalog {
        runner.run(&mut session, Input::text("<workspace>", "CREATE WORKSPACE CATALOG; USE CATALOG workspace"))?;
    }
    if options.demo {
        runner.run(&mut session, Input::text("<demo>", DEMO))?;
    }
    for (name, value) in &options.variables {
        session.set_variable(name, value);
    }
    mount_folders(session.database(), options)?;
    session.assume_missing(options.assume_missing);
    for input in &options.setup {
        runner.run(&mut session, input.clone())?;
        session.act_as(None).result.map_err(|error| CommandError::Usage(error.to_string()))?;
    }
    if let Some(principal) = &options.principal {
        let outcome = session.start_as(principal);
        runner.printer.notes(&outcome.notes)?;
        outcome.result.map_err(|error| {
            let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
            CommandError::Usage(format!("--as {principal}: {error}{hint}"))
        })?;
    }
    Ok(session)
}
