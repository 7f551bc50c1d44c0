//! `lakeward report`: writes an access review as a web page or a workbook.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use lakeward_project::Input;
use lakeward_review::audit::{Report, ReportSource};

use crate::console::Console;
use crate::error::CommandError;
use crate::metastore_source::MetastoreSource;
use crate::options::{OutputOptions, SensitivityOptions, SessionOptions};
use crate::printer::Printer;
use crate::render::text::printable;
use crate::setup;
use crate::side::{self, Side};
use crate::workload::Workload;

#[derive(Args)]
pub struct ReportArguments {
    /// The file to write: FILE.html for a page to read and print, or FILE.xlsx for a workbook to mark
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Start with the changes since this dump or import
    #[arg(long, value_name = "SNAPSHOT")]
    since: Option<PathBuf>,
    /// Start with the changes since the commit at which the working tree branched from this one
    #[arg(long, value_name = "REF", conflicts_with_all = ["since", "data", "sql"])]
    base: Option<String>,
    #[command(flatten)]
    sensitivity: SensitivityOptions,
    #[command(flatten)]
    source: MetastoreSource,
}

#[derive(Clone, Copy)]
enum FileKind {
    Page,
    Workbook,
}

impl FileKind {
    fn of(path: &Path) -> Result<Self, CommandError> {
        match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("html" | "htm") => Ok(Self::Page),
            Some("xlsx") => Ok(Self::Workbook),
            _ => Err(CommandError::Usage("--output must end in .html or .xlsx".into())),
        }
    }
}

/// Writes the file, and says what needs attention. Fails if a statement did.
pub fn execute(arguments: &ReportArguments, console: &Console) -> Result<(), CommandError> {
    let (ReportArguments { output, source, .. }, kind) = (arguments, FileKind::of(&arguments.output)?);
    let printer = Printer::new(console, OutputOptions::default()).without_repeats().deferring_assumptions();
    let (earlier, mut present) = sides(arguments, &printer)?;
    let sensitive = arguments.sensitivity.tags(&present.sensitive_tags);
    let changes = earlier.map(|(name, mut earlier)| {
        side::compare([&mut earlier, &mut present], arguments.base.is_some(), &sensitive, |diff| (name, diff.folded()))
    });
    let described = ReportSource {
        name: source.name(),
        made_at: source.session.now.unwrap_or_else(setup::now),
        unknowns: present.log.unknowns().map(|(what, why)| (what.to_string(), why.to_string())).collect(),
        changes: changes.transpose()?,
    };
    let snapshot = present.session.snapshot();
    let report = Report::new(&snapshot, &sensitive, described);
    let unwritable =
        |cause: &dyn std::fmt::Display| CommandError::Usage(format!("cannot write {}: {cause}", output.display()));
    let bytes = match kind {
        FileKind::Page => report.page().into_bytes(),
        FileKind::Workbook => report.workbook().map_err(|cause| unwritable(&cause))?,
    };
    fs::write(output, bytes).map_err(|cause| unwritable(&cause))?;
    console.print(&format!("Wrote {}.\n", printable(&output.display().to_string())))?;
    for section in report.changes.iter().chain(&report.attention) {
        console.print(&format!("{:>6}  {}\n", section.rows.len(), section.title))?;
    }
    if present.runner.any_failed { Err(CommandError::Failed) } else { Ok(()) }
}

/// The earlier metastore with its name, if changes are wanted, and the present one.
fn sides(arguments: &ReportArguments, printer: &Printer) -> Result<(Option<(String, Side)>, Side), CommandError> {
    let ReportArguments { source, since, base, .. } = arguments;
    if let Some(reference) = base {
        let files = source
            .inputs
            .0
            .iter()
            .filter_map(|input| if let Input::File(path) = input { Some(path.clone()) } else { None });
        let (before, after) = side::of_revision(reference, &Vec::from_iter(files), &source.session, printer)?;
        return Ok((Some((reference.clone(), before)), after));
    }
    let earlier = since.as_ref().map(|path| {
        // A snapshot holds the whole metastore, so nothing is set up before it.
        let start = SessionOptions {
            demo: false,
            init: Vec::new(),
            principal: None,
            workspace_catalog: false,
            ..source.session.clone()
        };
        let workload = Workload::of(&[Input::from_argument(path)], &start)?;
        Side::new(&workload, false, printer)?
            .finish(&workload.inputs, "--since")
            .map(|side| (path.display().to_string(), side))
    });
    Ok((earlier.transpose()?, source.side(printer)?))
}
