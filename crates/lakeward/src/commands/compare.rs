//! `lakeward compare`: what one principal can do or see and another cannot, by cause.

use clap::Args;
use lakeward_review::audit::{compare, object_named};

use crate::console::Console;
use crate::error::CommandError;
use crate::metastore_source::{MetastoreSource, principal};
use crate::options::OutputOptions;
use crate::printer::Printer;
use crate::render::text::{printable, wrapped};
use crate::render::{self, Format};

#[derive(Args)]
pub struct CompareArguments {
    /// A user, service principal or group
    #[arg(value_name = "PRINCIPAL")]
    one: String,
    /// The one to compare them with
    #[arg(value_name = "OTHER")]
    other: String,
    /// Compare only on this catalog, schema or table, and what is in it
    #[arg(long, value_name = "NAME")]
    on: Option<String>,
    /// How the result is written
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    source: MetastoreSource,
}

/// Prints the differences.
pub fn execute(arguments: &CompareArguments, console: &Console) -> Result<(), CommandError> {
    let printer = Printer::new(console, OutputOptions::default());
    arguments.source.read(&printer, |session| {
        let snapshot = session.snapshot();
        let metastore = snapshot.metastore();
        let pair = [principal(metastore, &arguments.one)?, principal(metastore, &arguments.other)?];
        let within = arguments.on.as_deref().map(|name| object_named(metastore, name)).transpose();
        let section = compare(&snapshot, pair, within.map_err(CommandError::outside_script)?);
        if snapshot.is_partly_known() {
            printer.warning("parts of the metastore are only assumed, so there may be other differences")?;
        }
        let width = console.width();
        let summary = wrapped(&printable(&section.explanation), "", width.map_or(usize::MAX, usize::from));
        Ok(console.print(&match arguments.format {
            Format::Table if section.rows.is_empty() => summary,
            Format::Table => {
                format!("{summary}\n{}", render::table::with_last_column_beneath(&section.to_rows(), width))
            }
            format => render::rows_for_width(&section.to_rows(), format, width),
        })?)
    })
}
