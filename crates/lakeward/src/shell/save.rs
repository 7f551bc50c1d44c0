//! `\save`: writes the metastore to a file as SQL.

use std::path::Path;

use lakeward_engine::Session;
use lakeward_review::dump::{Data, dump};

use crate::atomic_file::write_atomically;
use crate::error::CommandError;
use crate::printer::Printer;

/// Writes a dump, and prints its warnings.
pub fn save(session: &Session, file: &Path, printer: &Printer) -> Result<(), CommandError> {
    let warnings = write_atomically(file, |output| dump(session, Data::Included, output))
        .map_err(|cause| CommandError::Usage(format!("cannot write {}: {cause}", file.display())))?;
    Ok(warnings.iter().try_for_each(|warning| printer.warning(warning))?)
}
