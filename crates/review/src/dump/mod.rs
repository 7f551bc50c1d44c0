//! A metastore as SQL that rebuilds it.
//!
//! 1. [`dump`] writes the sections in an order in which they can run, and sorts each by name.
//! 2. Each object gets one block: its `CREATE` (`catalogs`, `objects`, `tables`, `definitions`), then its owner, tags,
//!    policies and grants (`governance`). For an object that a fresh metastore already has, only changes are written.
//! 3. `script` has `lakeward-syntax` print each statement, escapes it, and keeps track of who runs it.
//!
//! All of it runs under `lakeward.restoring`, so no statement needs rights, and a broken definition loads as it is.

mod catalogs;
mod copies;
mod definitions;
mod governance;
mod objects;
mod principals;
mod restrictions;
mod script;
mod shares;
mod tables;
mod writer;

use std::collections::HashMap;
use std::io::{self, Write};

use lakeward_engine::{Clock, Session};
use lakeward_syntax::ast::Statement;

use self::script::ScriptWriter;
pub use self::writer::Data;
use self::writer::DumpWriter;

const FORMAT: u64 = 1;
const HEADING: &str = "-- Lakeward dump, format ";
const NOT_KEPT: &str = "-- Table history, the audit log, lineage events, dropped tables and secrets are not kept.";
const RESTORING: &str = "lakeward.restoring";

/// The first line of a dump.
pub fn heading() -> String {
    format!("{HEADING}{FORMAT}")
}

/// Says whether a script's first line is that of a dump, and refuses a dump in a later format.
pub fn check_format(first_line: &str) -> Result<bool, String> {
    let Some(rest) = first_line.trim().strip_prefix(HEADING) else { return Ok(false) };
    let digits: String = rest.chars().take_while(char::is_ascii_digit).collect();
    if digits.is_empty() || digits.parse().is_ok_and(|format: u64| format <= FORMAT) {
        return Ok(true);
    }
    Err(format!("it is a dump in format {digits}, and this Lakeward knows only format {FORMAT}; use a later Lakeward"))
}

/// Writes the dump. Returns a warning for each thing that it will not rebuild.
pub fn dump(session: &Session, data: Data, output: &mut dyn Write) -> io::Result<Vec<String>> {
    writeln!(output, "{}\n{NOT_KEPT}\n", heading())?;
    let (snapshot, fresh) = (&session.snapshot(), Session::new(Clock::Pinned(Default::default())).metastore());
    let metastore = snapshot.metastore();
    let script = ScriptWriter::new(metastore, output);
    let mut dump = DumpWriter {
        snapshot,
        metastore,
        fresh: &fresh,
        data,
        script,
        paths: HashMap::new(),
        exposure: snapshot.exposure(),
    };
    dump.script.statement(Statement::configure(RESTORING, true))?;
    dump.write_principals()?;
    dump.write_unregistered_data()?;
    dump.write_metastore_and_tags()?;
    dump.write_metastore_objects()?;
    dump.write_catalogs()?;
    dump.write_definitions()?;
    dump.write_links()?;
    dump.write_copies()?;
    dump.write_shares()?;
    dump.write_restrictions()?;
    dump.script.end_section();
    dump.script.blank_line();
    dump.script.statement(Statement::configure(RESTORING, false))?;

    let mut warnings = dump.script.into_warnings();
    // These warnings are not written into the dump. Its heading covers them, and without them a dump of the rebuilt
    // metastore is the same as this one.
    let dropped = snapshot.recoverable().map(|id| metastore.sql_object(id));
    warnings.extend(dropped.map(|object| format!("the dropped {object} is not kept, so UNDROP will not find it")));
    let volumes = snapshot.volumes_with_files().into_iter().map(|id| metastore.sql_object(id));
    warnings.extend(volumes.map(|volume| format!("the files that PUT stored in {volume} are not kept")));
    let pending = Some(snapshot.pending_request_count()).filter(|count| *count > 0);
    warnings
        .extend(pending.map(|count| format!("{} will not be kept", crate::counted(count, "pending access request"))));
    Ok(warnings)
}
