//! An auditor's jobs. Each reads one metastore, and gives [`Section`]s to show or a [`Script`] to run.
//!
//! - [`Report`]: a periodic access review, as a web page or a workbook.
//! - [`Needs`]: the fewest grants under which a job runs.
//! - [`UnusedGrants`]: the grants that no recorded use needed, and those that could be narrower.
//! - [`Leaver`]: what a principal owns, what would break without them, and how to hand it over.
//! - [`compare`]: why one principal can do what another cannot.

mod breakage;
mod compare;
mod definitions;
mod leaver;
mod needs;
mod report;
mod script;
mod section;
mod unused;

pub use compare::{compare, object_named};
pub use leaver::Leaver;
pub use needs::{JobRun, Needs};
pub use report::{Report, ReportSource};
pub use script::Script;
pub use section::Section;
pub use unused::{LoggedUse, UnusedGrants, uses_of_audit_event, uses_of_lineage};
