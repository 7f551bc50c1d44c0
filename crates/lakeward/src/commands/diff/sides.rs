//! Builds the two metastores of a diff of scripts, or of a Terraform plan.

use std::path::{Path, PathBuf};

use lakeward_project::import::Side as PlanSide;
use lakeward_project::{Input, Project, exports_as_input, read_exports};

use super::DiffArguments;
use crate::error::CommandError;
use crate::printer::Printer;
use crate::side::Side;
use crate::workload::{self, Workload};

/// The sides of `--before` and `--after`.
pub fn of_scripts(arguments: &DiffArguments, printer: &Printer) -> Result<(Side, Side), CommandError> {
    let DiffArguments { before, after, keep_going, session, .. } = arguments;
    let workload = |paths: &[PathBuf]| Workload::of(&Vec::from_iter(paths.iter().map(Input::from_argument)), session);
    let (old, new) = (workload(before)?, workload(after)?);
    if before.iter().chain(after).any(|path| Project::is_source(path)) {
        // Each folder may have settings of its own. With no --before, the start is that of the new settings.
        let first = Side::new(if before.is_empty() { &new } else { &old }, *keep_going, printer)?
            .finish(&old.inputs, "--before")?;
        return Ok((first, Side::new(&new, *keep_going, printer)?.finish(&new.inputs, "--after")?));
    }
    let shared = before.iter().zip(after).take_while(|(one, other)| one == other).count();
    let mut read_twice = before[shared..].iter().filter(|path| after[shared..].contains(path));
    if let Some(stream) = read_twice.find(|path| *path == Path::new("-") || !path.is_file()) {
        return Err(CommandError::Usage(format!(
            "{} is run on both sides, so it must be a file, not a pipe",
            stream.display()
        )));
    }
    // The scripts that both sides start with are run only once.
    let mut first = Side::new(&old, *keep_going, printer)?;
    first.run(&old.inputs[..shared], "--before")?;
    let second = first.fork();
    Ok((first.finish(&old.inputs[shared..], "--before")?, second.finish(&new.inputs[shared..], "--after")?))
}

/// The sides of a Terraform plan, on top of any other exports.
pub fn of_plan(arguments: &DiffArguments, printer: &Printer) -> Result<(Side, Side), CommandError> {
    let no_plan = "give --base REF to compare with a git revision, or name the JSON of a Terraform plan";
    let plan = arguments
        .paths
        .iter()
        .find(|path| workload::is_json(path))
        .ok_or_else(|| CommandError::Usage(no_plan.to_string()))?;
    let start = Side::new(&Workload::of(&[], &arguments.session)?, arguments.keep_going, printer)?;
    let side = |side, name| match read_exports(&arguments.paths, printer.console())? {
        importer if importer.has_plan() => start.fork().finish(&[exports_as_input(importer, side, plan)?], name),
        _ => Err(CommandError::Usage(no_plan.to_string())),
    };
    Ok((side(PlanSide::Before, "the state before the plan")?, side(PlanSide::After, "the plan")?))
}
