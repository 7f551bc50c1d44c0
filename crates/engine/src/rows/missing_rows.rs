//! Reads of tables that have rows on Databricks and none here.
//!
//! Such a read gets a note. A table that the statement writes is then marked in its log, and reading that table counts
//! the same, until all its rows are replaced.

use std::collections::HashSet;

use lakeward_catalog::{Action, Kind, SecurableId, StoragePath};
use lakeward_query::{Content, Scope};

use super::scope_builder::{RelationSource, ScopeBuilder};
use crate::context::ReadContext;

impl ScopeBuilder<'_> {
    /// Notes the missing rows of all that a scope reads, which includes what masks, filters and variables read.
    pub(super) fn note_missing_rows(&self, scope: &Scope) {
        let context = self.context();
        let (mut seen, mut pending) = (HashSet::new(), vec![scope]);
        while let Some(scope) = pending.pop() {
            if !seen.insert(std::ptr::from_ref(scope)) {
                continue;
            }
            for (_, relation) in &scope.relations {
                match self.relation_source(relation.id) {
                    RelationSource::Object(id) => context.note_missing_rows(*id, self.version_of(relation.id)),
                    RelationSource::Path(path) => context.note_missing_rows_at(path),
                    _ => {}
                }
                match &relation.content {
                    Content::View(view) => pending.push(&view.scope),
                    Content::Table(table) => {
                        let masks = table.columns.iter().filter_map(|column| column.mask.as_ref());
                        pending.extend(masks.chain(&table.row_filter).map(|call| &call.function.scope));
                    }
                    Content::Generated { .. } => {}
                }
            }
            pending.extend(scope.functions.iter().map(|(_, function)| &function.scope));
        }
        let inputs = context.statement.input_disclosures.borrow();
        let tables =
            inputs.iter().filter_map(|input| context.metastore.find_identity(Kind::Table, &input.source.data.0));
        tables.for_each(|id| context.note_missing_rows(id, None));
    }
}

impl ReadContext<'_> {
    /// Notes that a table is empty here, or that this version of it was filled from such a table. `None` means the
    /// latest version.
    pub fn note_missing_rows(self, id: SecurableId, version: Option<usize>) {
        let source = self.log(id).and_then(|log| log.missing_rows_at(version));
        // A data set whose query cannot run here is marked as written from itself.
        if self.metastore[id].is_empty_here() || source == Some(id) {
            self.note_empty_table(id, format!("{} is empty here", self.name_for_audience(id)));
        } else if let Some(empty) = source {
            self.note_copy(&self.name_for_audience(id), empty);
        }
    }

    fn note_missing_rows_at(self, path: &str) {
        let log = StoragePath::parse_legacy(path).ok().and_then(|path| self.tables.at_path(&path));
        if let Some(empty) = log.and_then(|log| log.missing_rows_at(None)) {
            self.note_copy("the data at a path", empty);
        }
    }

    fn note_copy(self, copy: &str, empty: SecurableId) {
        let text = format!("{copy} was written from {}, which is empty here", self.name_for_audience(empty));
        self.note_empty_table(empty, text);
    }

    fn note_empty_table(self, empty: SecurableId, text: String) {
        self.statement.effects().missing_rows_of.get_or_insert(empty);
        self.statement.remark(text + ": only Databricks has its rows");
    }

    /// A table's name, unless that would tell the user of a table behind a view that they may not see.
    pub fn name_for_audience(self, id: SecurableId) -> String {
        match self.audience().may(self.metastore, Action::See, id) {
            true => self.metastore.sql_name(id),
            false => "a hidden table".to_string(),
        }
    }
}
