//! Restoring an earlier version of a table.

use lakeward_engine::typed::ObjectInfo;
use lakeward_syntax::ast::{AsOf, Name, Statement};
use lakeward_types::Result;
use maud::html;

use super::subject_line;
use crate::class;
use crate::explorer::dialog::{self, Dialog, submit_button};
use crate::explorer::visit::Visit;

pub static RESTORE: Dialog<ObjectInfo> = Dialog {
    id: "restore",
    title: "Restore a version",
    probe: |_, info| restore(info, 0),
    fields: |visit, info| {
        Ok(html! {
            (subject_line(info, None))
            p { "The table gets the rows and columns of version " (version(visit)?) " again. This adds a version, so it can be undone." }
            (submit_button(visit, "Restore"))
        })
    },
    submit: |visit, info| dialog::run(visit, &[restore(info, version(visit)?)]),
};

fn version(visit: &Visit) -> Result<u64> {
    visit
        .query("version")
        .and_then(|text| text.parse().ok())
        .ok_or_else(|| class::invalid("The version must be a number."))
}

fn restore(info: &ObjectInfo, version: u64) -> Statement {
    Statement::Restore { table: Name::new(&info.name), to: AsOf::Version(version) }
}
