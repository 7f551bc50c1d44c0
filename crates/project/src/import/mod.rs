//! Turns exports of a real metastore into SQL that rebuilds it.
//!
//! Follow `table_privileges.csv` through an [`Importer`]:
//!
//! 1. `read` detects its format from its contents, and puts its rows into the `inventory`. A bad row ends the import.
//! 2. `write` turns the inventory into statements, and runs each one in a fresh session before it keeps it, so the
//!    result always loads. What is unknown or cannot be rebuilt is left out or replaced by a placeholder that
//!    fails when used, and is listed in the [`Gaps`].
//! 3. `compare` checks the inherited rows of the export against what that session computes.

mod compare;
mod declarations;
mod gaps;
mod inventory;
mod principals;
mod read;
mod write;

use std::io::Read;

pub(crate) use declarations::{Declarations, declared_resource, digest_of, unknown_value};
pub use gaps::{ExportOrigin, Gaps, ImportError};
pub use read::Side;
pub use read::api::ApiObject;
pub(crate) use read::{is_harmless, unknown_reason};

use crate::step::Step;

/// Collects exports, in any order, and then writes them as one script.
#[derive(Default)]
pub struct Importer(read::ExportReader);

/// The result of an import.
pub struct Import {
    pub sql: String,
    /// How many things of each kind the SQL creates, each under its singular noun.
    pub counts: Vec<(String, usize)>,
    pub gaps: Gaps,
    /// How many inherited rows of the export were compared with Lakeward's.
    pub compared: usize,
    /// The differences that the comparison found, ready to print.
    pub mismatches: Vec<String>,
}

impl Importer {
    /// Reads one export. `file` is its name for messages, and does not decide its format.
    pub fn add(&mut self, file: &str, bytes: &[u8]) -> Result<(), ImportError> {
        self.0.add(file, bytes)
    }

    /// Reads the rows of one view of `information_schema`. `None` is a null.
    pub fn add_view(
        &mut self,
        name: &str,
        columns: &[String],
        rows: &[Vec<Option<String>>],
    ) -> Result<(), ImportError> {
        self.0.add_view(name, columns, rows)
    }

    /// Reads what the REST API says of one object. It replaces what a view said, so the views must be added first.
    pub fn add_api_object(&mut self, source: &str, object: ApiObject) -> Result<(), ImportError> {
        read::api::read(object, &ExportOrigin::new(source), &mut self.0.inventory)
    }

    /// Records that all the principals of a workspace were added, so that any other is a gap.
    pub fn expect_no_other_principals(&mut self) {
        self.0.inventory.principals.is_whole_workspace = true;
    }

    /// Records that something could not be read.
    pub fn add_gap(&mut self, topic: &'static str, subject: String) {
        self.0.inventory.gaps.add(topic, subject, None);
    }

    /// Whether a Terraform plan is among the exports.
    pub fn has_plan(&self) -> bool {
        self.0.terraform.iter().any(|document| document.is_plan())
    }

    /// Like [`Self::add`], from a stream. A log is never held in memory as a whole. If the export is a plan, `evaluate`
    /// is given its variables, and returns the resources of its source.
    pub(crate) fn add_with_source(
        &mut self,
        file: &str,
        mut stream: impl Read,
        evaluate: &dyn Fn(&serde_json::Value) -> Vec<serde_json::Value>,
    ) -> Result<(), ImportError> {
        let known = self.0.terraform.len();
        let (origin, mut bytes) = (ExportOrigin::new(file), Vec::new());
        let unreadable = |cause: std::io::Error| origin.error(format!("it cannot be read: {cause}"));
        stream.by_ref().take(read::logs::START_LENGTH as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if let Some(format) = read::logs::LogFormat::of(&bytes) {
            return self.0.logs.read(&origin, format, bytes.chain(stream));
        }
        stream.read_to_end(&mut bytes).map_err(unreadable)?;
        self.add(file, &bytes)?;
        self.0.terraform[known..]
            .iter_mut()
            .filter(|document| document.is_plan())
            .for_each(|plan| plan.fill_in_from(evaluate));
        Ok(())
    }

    /// Like [`Self::finish`], but gives steps that point at the exports' own lines. `name` stands for the exports as a whole.
    pub(crate) fn into_steps(mut self, side: Side, name: &str) -> Result<Vec<Step>, ImportError> {
        let logs = std::mem::take(&mut self.0.logs);
        let mut inventory = self.0.inventory(side)?;
        let gaps = std::mem::take(&mut inventory.gaps);
        let written = write::write(&inventory, &logs, gaps, true);
        let fallback = lakeward_catalog::Origin { file: name.into(), line: 0 };
        let gaps = written.gaps.for_review(&fallback).into_iter().map(Step::Gap);
        Ok(gaps.chain(declarations::steps(written.statements, &fallback, &|_| Vec::new())).collect())
    }

    /// Writes the SQL. `side` chooses the state before or after each Terraform plan, and affects no other export.
    pub fn finish(mut self, side: Side) -> Result<Import, ImportError> {
        let logs = std::mem::take(&mut self.0.logs);
        let mut inventory = self.0.inventory(side)?;
        let gaps = std::mem::take(&mut inventory.gaps);
        let written = write::write(&inventory, &logs, gaps, false);
        let (compared, mismatches) = compare::inherited_rows(&inventory, &written.session.metastore());
        Ok(Import { sql: written.sql, counts: written.counts, gaps: written.gaps, compared, mismatches })
    }
}
