//! `lakeward leaver`: what a principal is in and owns, what would break without them, and a script that hands it over.

use clap::Args;
use lakeward_review::audit::{Leaver, Section};
use lakeward_review::script_text::comment;

use crate::console::Console;
use crate::error::CommandError;
use crate::metastore_source::{MetastoreSource, principal};
use crate::options::OutputOptions;
use crate::printer::Printer;
use crate::render::{table, text};

#[derive(Args)]
pub struct LeaverArguments {
    /// The user, service principal or group that is to be removed
    #[arg(value_name = "PRINCIPAL")]
    leaver: String,
    /// Print the script that hands their objects to this group. The lists then become its comments
    #[arg(long, value_name = "GROUP")]
    to: Option<String>,
    #[command(flatten)]
    source: MetastoreSource,
}

/// Prints the lists, and with `--to` the script.
pub fn execute(arguments: &LeaverArguments, console: &Console) -> Result<(), CommandError> {
    arguments.source.read(&Printer::new(console, OutputOptions::default()), |session| {
        let (metastore, snapshot) = (session.metastore(), session.snapshot());
        let leaver = Leaver::new(&snapshot, principal(&metastore, &arguments.leaver)?);
        let sections = leaver.memberships().into_iter().chain(leaver.consequences());
        let Some(heir) = &arguments.to else {
            return Ok(console.print(&Vec::from_iter(sections.map(|one| listing(&one, console.width()))).join("\n"))?);
        };
        let script = leaver.handover(principal(&metastore, heir)?).map_err(CommandError::outside_script)?;
        let width = console.width().map(|width| width.saturating_sub(3).max(1));
        for section in sections {
            console.print(&(listing(&section, width).lines().map(comment).collect::<String>() + "\n"))?;
        }
        Ok(console.print(&script.to_string())?)
    })
}

fn listing(section: &Section, width: Option<u16>) -> String {
    if section.rows.is_empty() {
        return format!("{}: none.\n", section.title);
    }
    let heading = text::wrapped(
        &format!("{}. {}", section.title, section.explanation),
        "",
        width.map_or(usize::MAX, usize::from),
    );
    heading + &table::with_last_column_beneath(&section.to_rows(), width)
}
