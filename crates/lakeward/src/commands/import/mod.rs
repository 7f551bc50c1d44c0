//! `lakeward import`: reads exports or a workspace, prints SQL, and writes a summary to standard error.

mod client;
mod settings;
mod views;
mod workspace;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use lakeward_project::import::{Import, Side};
use lakeward_project::{ReadError, read_exports};
use lakeward_review::counted;

use crate::console::Console;
use crate::error::CommandError;
use crate::palette::{Palette, style};
use crate::render::text::printable;

/// How many gaps of one topic the summary shows. The SQL's comments have them all.
const MAX_GAPS_SHOWN: usize = 10;

#[derive(Args)]
pub struct ImportArguments {
    /// CSV or JSON exports, or folders of them; - is standard input
    #[arg(value_name = "PATH", required_unless_present_any = ["host", "profile"])]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    workspace: settings::WorkspaceOptions,
    /// Which side of a Terraform plan to import
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    side: PlanSide,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum PlanSide {
    Before,
    #[default]
    After,
}

/// Imports the exports. If any of them is malformed, no SQL is printed.
pub fn execute(arguments: &ImportArguments, console: &Console) -> Result<(), CommandError> {
    let mut importer = read_exports(&arguments.paths, console)?;
    if let Some(settings) = settings::Settings::of(&arguments.workspace)? {
        workspace::read(settings, &mut importer)?;
    }
    let side = match arguments.side {
        PlanSide::Before => Side::Before,
        PlanSide::After => Side::After,
    };
    let import = importer.finish(side).map_err(ReadError::from)?;
    console.print(&import.sql)?;
    Ok(console.print_diagnostic(&summary(&import, console.stderr_palette()))?)
}

fn summary(import: &Import, palette: Palette) -> String {
    let counts: Vec<_> = import.counts.iter().map(|(noun, count)| counted(*count, noun)).collect();
    let mut lines = vec![format!("Imported {}.", if counts.is_empty() { "nothing".into() } else { counts.join(", ") })];
    for (topic, subjects) in import.gaps.topics() {
        lines.push(format!("{} {topic}", palette.paint(style::WARNING, "gap:")));
        for (subject, origin) in subjects.iter().take(MAX_GAPS_SHOWN) {
            let origin = origin.as_ref().map(|origin| format!(" ({origin})")).unwrap_or_default();
            lines.push(format!("  {}", printable(&format!("{subject}{origin}"))));
        }
        if subjects.len() > MAX_GAPS_SHOWN {
            lines.push(format!("  and {} more, listed at the top of the SQL", subjects.len() - MAX_GAPS_SHOWN));
        }
    }
    for mismatch in &import.mismatches {
        lines.push(format!("{} {}", palette.paint(style::ERROR, "mismatch:"), printable(mismatch)));
    }
    if import.compared > 0 && import.mismatches.is_empty() {
        lines.push(format!("Checked {}: Lakeward computes the same.", counted(import.compared, "inherited row")));
    }
    lines.join("\n") + "\n"
}
