//! A titled table of text, which the terminal, the explorer, the web page and the workbook each show in their own way.

use lakeward_catalog::{Metastore, PrincipalId, PrincipalKind, SecurableId};
use lakeward_types::{DataType, ResultColumn, Rows, Value};

use crate::wording::counted;

/// How many examples a [`Tally`] names.
const EXAMPLES: usize = 3;

/// One part of an answer.
pub struct Section {
    pub title: &'static str,
    /// What the rows mean, in a sentence or two.
    pub explanation: String,
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl Section {
    pub(super) fn new(title: &'static str, explanation: impl Into<String>, columns: &'static [&'static str]) -> Self {
        Self { title, explanation: explanation.into(), columns, rows: Vec::new() }
    }

    pub(super) fn with(self, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { rows: rows.into_iter().collect(), ..self }
    }

    /// The table as the result of a statement.
    pub fn to_rows(&self) -> Rows {
        Rows {
            columns: self.columns.iter().map(|name| ResultColumn::new(*name, DataType::String)).collect(),
            rows: self.rows.iter().map(|row| row.iter().map(Value::from).collect()).collect(),
        }
    }
}

/// Counts things, and keeps the names of the first few.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub count: usize,
    examples: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, name: impl FnOnce() -> String) {
        self.count += 1;
        self.examples.extend((self.examples.len() < EXAMPLES).then(name));
    }

    /// The examples, and how many more there are.
    pub fn text(&self) -> String {
        match self.count - self.examples.len() {
            0 => self.examples.join(", "),
            more => format!("{} and {more} more", self.examples.join(", ")),
        }
    }
}

/// A principal's name, after its display name if it has one. A service principal's own name is only an id.
pub(super) fn shown_name(metastore: &Metastore, id: PrincipalId) -> String {
    let principal = &metastore.directory[id];
    principal
        .display_name
        .as_ref()
        .map_or_else(|| principal.name.clone(), |shown| format!("{shown} ({})", principal.name))
}

/// Like [`shown_name`]. A group's name is followed by the number of users and service principals in it.
pub(super) fn name_with_size(metastore: &Metastore, id: PrincipalId) -> String {
    let (directory, name) = (&metastore.directory, shown_name(metastore, id));
    match directory[id].kind {
        _ if id.is_everyone() => format!("{name} (everyone)"),
        PrincipalKind::User | PrincipalKind::ServicePrincipal => name,
        _ if directory[id].assumed => format!("{name} (members unknown)"),
        _ => format!("{name} ({})", counted(member_count(metastore, id), "member")),
    }
}

/// How many users and service principals are in a group, however deep.
pub(super) fn member_count(metastore: &Metastore, group: PrincipalId) -> usize {
    let directory = &metastore.directory;
    directory.everyone_in([group]).into_iter().filter(|id| !directory[*id].kind.is_group()).count()
}

/// Every object, apart from those that are built in and open to all.
pub(super) fn governed_objects(metastore: &Metastore) -> impl Iterator<Item = SecurableId> {
    use lakeward_catalog::Realm::{Open, Samples};
    metastore.everything().filter(|id| !matches!(metastore[*id].realm, Open | Samples))
}
