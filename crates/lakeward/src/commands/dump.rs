//! `lakeward dump`: runs scripts, and prints the resulting metastore as SQL.

use std::io::{self, BufWriter, Write};

use clap::Args;
use lakeward_review::dump::{Data, dump};

use crate::console::Console;
use crate::error::CommandError;
use crate::metastore_source::MetastoreSource;
use crate::options::OutputOptions;
use crate::printer::Printer;

#[derive(Args)]
pub struct DumpArguments {
    /// Leave the rows out. Without this, the dump holds them all, unmasked
    #[arg(long)]
    no_data: bool,
    #[command(flatten)]
    source: MetastoreSource,
}

/// Runs the scripts without printing their results, and then writes the dump to standard output.
pub fn execute(arguments: &DumpArguments, console: &Console) -> Result<(), CommandError> {
    let printer = Printer::new(console, OutputOptions::default());
    arguments.source.read(&printer, |session| {
        let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let warnings = dump(session, if arguments.no_data { Data::Omitted } else { Data::Included }, &mut output)?;
        output.flush()?;
        Ok(warnings.iter().try_for_each(|warning| printer.warning(warning))?)
    })
}
