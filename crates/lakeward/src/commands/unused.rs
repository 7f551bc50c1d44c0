//! `lakeward unused`: prints a script that revokes or narrows the grants that no recorded use needed.

use clap::Args;
use lakeward_review::audit::UnusedGrants;
use lakeward_types::Timestamp;

use crate::console::Console;
use crate::error::CommandError;
use crate::metastore_source::MetastoreSource;
use crate::options::OutputOptions;
use crate::printer::Printer;

#[derive(Args)]
pub struct UnusedArguments {
    /// Count only the uses on this day or later
    #[arg(long, value_name = "DATE", value_parser = crate::options::parse_timestamp)]
    since: Option<Timestamp>,
    #[command(flatten)]
    source: MetastoreSource,
}

/// Prints the script. Without a recorded use every grant would look unused, so that is an error.
pub fn execute(arguments: &UnusedArguments, console: &Console) -> Result<(), CommandError> {
    arguments.source.read(&Printer::new(console, OutputOptions::default()), |session| {
        let first_day = arguments.since.map(|time| time.date());
        let Some(unused) = UnusedGrants::of(&session.snapshot(), first_day) else {
            let since = first_day.map(|day| format!(" since {day}")).unwrap_or_default();
            return Err(CommandError::Usage(format!(
                "no use of this metastore is recorded{since}, so no grant can be judged\nhint: give `lakeward import` an export of \
                 system.access.audit or system.access.table_lineage, and name its SQL here too"
            )));
        };
        Ok(console.print(&unused.script.to_string())?)
    })
}
