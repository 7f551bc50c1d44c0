//! One of the two metastores that are compared, with the record of its scripts.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lakeward_engine::Session;
use lakeward_project::{Input, Project, ReadError};
use lakeward_review::diff::{Diff, Leftovers, ScriptLog, SnapshotPair};
use lakeward_review::{SensitiveTags, abbreviated_list, counted};
use lakeward_types::Timestamp;

use crate::error::CommandError;
use crate::options::SessionOptions;
use crate::printer::Printer;
use crate::render::diagnostic;
use crate::script_runner::{KnownProblems, ScriptRunner};
use crate::setup;
use crate::workload::{self, Workload};

/// The "before" or "after" side of the comparison: its session, and the runner of its scripts.
pub struct Side {
    /// It is never dropped: the process ends with this command, and freeing a large metastore is slow.
    pub session: ManuallyDrop<Session>,
    pub runner: ScriptRunner,
    /// The sensitive tags that its `lakeward.toml` names.
    pub sensitive_tags: Vec<String>,
    /// The runner's log, once the side has run all its scripts.
    pub log: ScriptLog,
}

impl Side {
    /// Runs the workload's set-up, in which any failure ends the command.
    pub fn new(workload: &Workload, keep_going: bool, printer: &Printer) -> Result<Self, CommandError> {
        // The clock stands still, so that rows which hold the time are the same on both sides.
        static START: LazyLock<Timestamp> = LazyLock::new(setup::now);
        let mut runner =
            ScriptRunner { log: Some(ScriptLog::default()), ..ScriptRunner::for_setup(printer, &workload.options) };
        let session = ManuallyDrop::new(setup::session_for_review(&workload.options, || *START, &mut runner)?);
        let sensitive_tags = workload.settings.sensitive_tags.clone();
        Ok(Self { session, runner: ScriptRunner { keep_going, ..runner }, sensitive_tags, log: ScriptLog::default() })
    }

    /// A side whose metastore no script has made.
    pub fn of_session(session: Session, printer: &Printer) -> Self {
        let (session, runner) = (ManuallyDrop::new(session), ScriptRunner::new(printer.for_setup(), false, None));
        Self { session, runner, sensitive_tags: Vec::new(), log: ScriptLog::default() }
    }

    pub fn fork(&self) -> Self {
        let ScriptRunner { printer, keep_going, any_failed, log, python, .. } = &self.runner;
        let runner = ScriptRunner {
            any_failed: *any_failed,
            log: log.clone(),
            ..ScriptRunner::new(printer.for_setup(), *keep_going, *python)
        };
        Self {
            session: ManuallyDrop::new(self.session.fork()),
            runner,
            sensitive_tags: self.sensitive_tags.clone(),
            log: ScriptLog::default(),
        }
    }

    pub fn run(&mut self, inputs: &[Input], name: &str) -> Result<(), CommandError> {
        let ran = inputs.iter().try_for_each(|input| self.runner.run(&mut self.session, input.clone()));
        if matches!(ran, Err(CommandError::Failed)) {
            self.runner.printer.warning(&format!("a script of {name} failed, so nothing was compared"))?;
        }
        ran
    }

    /// Runs the side's remaining scripts, and prints the warnings about all its scripts.
    pub fn finish(mut self, inputs: &[Input], name: &str) -> Result<Self, CommandError> {
        self.run(inputs, name)?;
        if self.runner.any_failed {
            self.runner
                .printer
                .warning(&format!("statements of {name} failed, so what they would do is not compared"))?;
        }
        self.take_log()
    }

    /// Takes the log from the runner once every script has run, and prints its warnings.
    pub fn take_log(mut self) -> Result<Self, CommandError> {
        self.log = self.runner.log.take().unwrap_or_default();
        self.log.warnings().iter().try_for_each(|warning| self.runner.printer.warning(warning))?;
        Ok(self)
    }
}

/// The merge base and the working tree. Both go on after a failure, and only the problems that are new are printed in full.
pub fn of_revision(
    reference: &str,
    paths: &[PathBuf],
    session: &SessionOptions,
    printer: &Printer,
) -> Result<(Side, Side), CommandError> {
    let new = workload::project(paths.first().map_or(Path::new("."), |path| path), session)?;
    let old = new.at_merge_base(reference)?;
    if let Some(path) = paths.iter().find(|path| !old.has(path) && !new.has(path)) {
        return Err(CommandError::Usage(format!(
            "{} is neither in the working tree nor in {reference}",
            path.display()
        )));
    }
    let named =
        |project: &Project| if paths.is_empty() && !project.has_settings() { vec![".".into()] } else { paths.to_vec() };
    let (old_input, new_input) = (old.input(&named(&old))?, new.input(&named(&new))?);
    if old_input.is_none() && new_input.is_none() {
        return Err(
            ReadError::NoSources { paths: if paths.is_empty() { vec![".".into()] } else { paths.to_vec() } }.into()
        );
    }
    let side = |project, input: Option<Input>, failures, name| {
        let workload = Workload::new(Some(project), input.into_iter().collect(), session)?;
        let mut side = Side::new(&workload, true, printer)?;

        side.runner.known_problems = Some(KnownProblems { failures, ..KnownProblems::default() });
        side.finish(&workload.inputs, name)
    };
    let before = side(&old, old_input, None, reference)?;
    let mut after = side(&new, new_input, Some(before.log.failures().clone()), "the working tree")?;
    let KnownProblems { failure_count, mut skipped_files, has_skipped_python, .. } =
        after.runner.known_problems.take().unwrap_or_default();
    if failure_count > 0 {
        printer.warning(&format!(
            "{} failed on both sides, so what that would do is not compared; `lakeward check` has the errors",
            counted(failure_count, "statement")
        ))?;
    }
    skipped_files.dedup();
    if !skipped_files.is_empty() {
        printer.warning(&format!(
            "code that is not SQL was not run, so any grants in it are missing: {}{}",
            abbreviated_list(&skipped_files),
            if has_skipped_python { "; --python runs Python" } else { "" }
        ))?;
    }
    Ok((before, after))
}

/// Compares two sides, and hands the difference to `show`. If they are revisions, what the later scripts no longer grant
/// is first kept in the later metastore, as it would be in a live one.
pub fn compare<T>(
    [before, after]: [&mut Side; 2],
    are_revisions: bool,
    sensitive: &SensitiveTags,
    show: impl FnOnce(&Diff) -> T,
) -> Result<T, CommandError> {
    let leftovers =
        are_revisions.then(|| Leftovers::keep(&before.session, &before.log, &mut after.session)).transpose();
    let compared = leftovers
        .and_then(|leftovers| Ok((leftovers, SnapshotPair::sessions(&mut before.session, &mut after.session)?)));
    let (leftovers, compared) = compared.or_else(|error| {
        let console = before.runner.printer.console();
        console.print_diagnostic(&diagnostic::at(&error, None, console.stderr_palette()))?;
        Err(CommandError::Failed)
    })?;
    let mut diff = Diff::of(&compared, sensitive).with_scripts(&before.log, &after.log);
    if let Some(leftovers) = &leftovers {
        diff = diff.with_leftovers(leftovers, &before.log);
    }
    Ok(show(&diff))
}
