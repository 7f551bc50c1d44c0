//! The only way in which a statement changes shared state.

use std::sync::Arc;

use chrono::TimeDelta;
use lakeward_catalog::{
    Details, Kind, Metastore, PrincipalId, Securable, SecurableId, Stamp, Storage, StoragePath, StorageUse, Table,
};
use lakeward_query::TableData;

use crate::context::{ReadContext, StatementContext};
use crate::session_state::Mode;
use crate::state::{ApiData, ExternalLinks, Operation, State, TableLog, TableStore, Version};

/// The shared state, open for one statement to change. A statement may fail at any point, because all its changes are
/// then rolled back.
pub struct Transaction<'a> {
    pub metastore: &'a mut Metastore,
    pub tables: &'a mut TableStore,
    pub external_links: &'a mut ExternalLinks,
    pub api: &'a mut ApiData,
    pub clock_offset: &'a mut TimeDelta,
    pub statement: &'a StatementContext<'a>,
    pub mode: Mode,
    pub user: PrincipalId,
}

impl<'a> Transaction<'a> {
    /// Opens a state for one statement to change, as the session's current user.
    pub fn new(state: &'a mut State, statement: &'a StatementContext<'a>) -> Self {
        let State { metastore, tables, external_links, api, clock_offset } = state;
        let (clock_offset, mode, user) = (&mut clock_offset.value, statement.session.mode, statement.session.user);
        Self { metastore, tables, external_links, api, clock_offset, statement, mode, user }
    }

    /// The state as the transaction has left it so far.
    pub fn read(&self) -> ReadContext<'_> {
        ReadContext::of_parts(self.metastore, self.tables, self.external_links, self.api, self.statement)
    }

    /// Requires a right that planning could not know would be needed.
    pub fn require_now(&self, action: lakeward_catalog::Action, on: SecurableId) -> lakeward_types::Result<()> {
        let refusal =
            || self.metastore.refusal(&self.metastore.decide(self.user, action, on), true, self.read().audience());
        self.mode.validate(|| refusal().filter(|_| !self.read().borrow_rights(action, on)).map_or(Ok(()), Err))
    }

    /// An object to change. It is stamped as altered by this statement.
    pub fn alter(&mut self, id: SecurableId) -> &mut Securable {
        let stamp = self.read().stamp();
        self.metastore[id].set_altered(stamp);
        &mut self.metastore[id]
    }

    /// The log of a table, to change.
    pub fn log_mut(&mut self, id: SecurableId) -> &mut TableLog {
        self.tables.of_mut(&self.metastore[id])
    }

    /// Adds a version with these rows and the table's present columns.
    pub fn add_version(&mut self, id: SecurableId, operation: Operation, data: TableData) {
        self.add_version_stamped(id, &self.read().stamp(), operation, data);
    }

    /// Like [`Self::add_version`], with the given author and time.
    pub fn add_version_stamped(&mut self, id: SecurableId, stamp: &Stamp, operation: Operation, data: TableData) {
        let Some(table) = self.metastore[id].table().filter(|_| self.metastore[id].kind != Kind::View).cloned() else {
            return;
        };
        let empty = self.statement.effects().missing_rows_of;
        let (is_loaded, log) = (self.mode.is_loading_dump(), self.log_mut(id));
        empty.into_iter().for_each(|empty| log.missing_rows.start(log.versions.len(), empty));
        log.versions.push(Version { stamp: stamp.clone(), operation, table, data });
        if is_loaded {
            log.mark_loaded(log.versions.len());
        }
        log.close_dropped_copies();
    }

    /// Adds a version that changes no row. Only tables have versions.
    pub fn add_metadata_version(&mut self, id: SecurableId, operation: Operation) {
        self.add_version(id, operation, self.read().data(id));
    }

    /// Gives a relation a new definition, without a new version.
    pub fn redefine(&mut self, id: SecurableId, table: Table) {
        self.alter(id).details = Details::Table(Arc::new(table));
    }

    /// Makes a table's existing versions unreadable if its next definition drops a masked column. Time travel would
    /// otherwise show that column without its mask.
    pub fn expire_versions_if_mask_is_lost(&mut self, id: SecurableId, next: &Table) {
        let mut columns = self.metastore[id].table().into_iter().flat_map(|table| &table.columns);
        if columns.any(|column| column.mask.is_some() && next.column(column.name).is_none()) {
            let log = self.log_mut(id);
            log.close_versions_before(log.versions.len());
        }
    }

    /// Replaces a table's columns with those of stored data. Columns whose names remain keep their masks and tags.
    pub fn adopt_columns(&mut self, id: SecurableId, found: &Table) {
        let mut table = self.read().definition_of(id);
        let mut adopted = found.ungoverned();
        adopted.keep_governance_of(&table);
        table.next_column = table.next_column.max(adopted.next_column);
        (table.columns, table.column_keys) = (adopted.columns, adopted.column_keys);
        table.constraints.retain(|constraint| !constraint.is_check());
        table.constraints.extend(adopted.constraints);
        self.redefine(id, table);
    }

    /// Moves a table and its history to an external path, or to managed storage if there is no path. An external path
    /// that it leaves keeps a copy of the data, which is no longer updated.
    pub fn move_table(&mut self, id: SecurableId, path: Option<StoragePath>) {
        let log = self.read().log(id).cloned().unwrap_or_default();
        self.tables.purge(id);
        match path {
            Some(path) => self.metastore.set_storage(id, Some(Storage { path, usage: StorageUse::External })),
            None => self.metastore.assign_managed_path(id),
        }
        if self.metastore[id].kind != Kind::View {
            *self.log_mut(id) = log;
        }
    }

    /// Changes an object's owner, and records the statement that did it.
    pub fn set_owner(&mut self, id: SecurableId, owner: PrincipalId) {
        let origin = self.statement.origin.clone();
        self.alter(id).set_owner(owner, origin);
    }
}
