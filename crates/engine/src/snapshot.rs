//! One state of a database, as `diff`, `check` and `dump` read it. It sees everything, whoever the session's user is.

use std::sync::Arc;

use crate::state::{LineageEnd, RecordedUse};
use lakeward_catalog::{ColumnRef, Metastore, Origin, SecurableId, StoragePath, Table};
use lakeward_catalog::{PrincipalId, Stamp};
use lakeward_query::{ColumnId, References, TableData, TypedValue};
use lakeward_types::Timestamp;
use lakeward_types::{Result, Value};

use crate::context::{ReadContext, StatementContext};
use crate::exposure::Exposure;
use crate::fact::{Assumption, Fact};
use crate::names::NameContext;
use crate::rows::ScopeBuilder;
use crate::state::{Attributes, State, Subject};

/// The rows of a table, to which no mask or filter applies.
pub struct TrueRows(TableData);

impl TrueRows {
    /// Each row's values in these columns, as SQL.
    pub fn literals(&self, columns: &[ColumnRef]) -> Result<impl Iterator<Item = Vec<String>> + use<>> {
        let columns: Vec<_> = columns.iter().map(|column| (ColumnId(column.id), column.data_type.clone())).collect();
        Ok(self.0.rows(&columns)?.into_iter().map(move |row| {
            let literal = |(value, (_, data_type)): (Value, &(_, lakeward_types::DataType))| match value {
                Value::Null => "NULL".to_string(),
                value => lakeward_query::literal(&TypedValue { value, data_type: data_type.clone() }),
            };
            row.into_iter().zip(&columns).map(literal).collect()
        }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.row_count() == 0
    }
}

/// A metastore as it was at one moment.
pub struct MetastoreSnapshot(pub(crate) Arc<State>);

impl MetastoreSnapshot {
    /// The fields that a client gave for a principal.
    pub fn attributes_of(&self, principal: PrincipalId) -> Attributes {
        self.0.api.attributes.get(&Subject::Principal(principal)).cloned().unwrap_or_default()
    }
}

impl std::ops::Deref for MetastoreSnapshot {
    type Target = Metastore;

    fn deref(&self) -> &Metastore {
        &self.0.metastore
    }
}

/// A database as it was at one moment, with what one session's scripts did to it. Its shape may change in any release.
pub struct Snapshot<'s> {
    state: Arc<State>,
    statement: StatementContext<'s>,
    facts: &'s [(Origin, Fact)],
}

impl<'s> Snapshot<'s> {
    /// A review is about every workspace at once, so a snapshot belongs to none of them.
    pub(crate) fn new(mut state: Arc<State>, statement: StatementContext<'s>, facts: &'s [(Origin, Fact)]) -> Self {
        if state.metastore.restricted_objects().next().is_some() {
            Arc::make_mut(&mut state).metastore.set_workspace(None);
        }
        Self { state, statement, facts }
    }

    /// The files that `COPY INTO` has loaded into a table, in order.
    pub fn loaded_files(&self, id: SecurableId) -> Vec<String> {
        let files = self.context().log(id).into_iter().flat_map(|log| log.loaded_files());
        std::collections::BTreeSet::from_iter(files).into_iter().cloned().collect()
    }

    /// How many access requests wait for an answer.
    pub fn pending_request_count(&self) -> usize {
        self.state.api.requests.iter().filter(|request| request.status == crate::state::RequestStatus::Pending).count()
    }

    /// The uses that `RECORD USE` has added to the audit log.
    pub fn imported_uses(&self) -> impl Iterator<Item = RecordedUse> {
        let succeeded = self.statement.activity.audit.iter().filter(|(.., failure)| failure.is_none());
        succeeded.filter_map(|(entry, words, _)| RecordedUse::of_entry(entry, &words))
    }

    /// The audit log's events that succeeded: who and when, with Databricks' action name and request parameters.
    pub fn audit_events(&self) -> impl Iterator<Item = (PrincipalId, Timestamp, String, Vec<(&str, String)>)> {
        self.statement.activity.audit.iter().filter(|(.., failure)| failure.is_none()).map(|(entry, words, _)| {
            let (action, parameters) = crate::system::audit_request(entry.action, entry.kind, words[0], &words[1..]);
            (entry.user, entry.at, action, parameters)
        })
    }

    /// The rows of table lineage: who and when, with the full names or paths of the source and the target.
    pub fn lineage_events(&self) -> impl Iterator<Item = (&Stamp, [Option<String>; 2])> {
        let name = |end: &Option<LineageEnd>| match end.as_ref()? {
            LineageEnd::Object(_, name) => Some(name.to_string()),
            LineageEnd::Path(path) => Some(path.clone()),
        };
        self.statement.activity.lineage.iter().flat_map(move |event| {
            event.inputs.iter().map(move |input| (&event.stamp, [name(&input.source), name(&event.target)]))
        })
    }

    /// The volumes that hold files from `PUT`.
    pub fn volumes_with_files(&self) -> std::collections::BTreeSet<SecurableId> {
        self.state
            .tables
            .volume_files
            .keys()
            .map(|(volume, _)| *volume)
            .filter(|id| self.state.metastore[*id].is_live())
            .collect()
    }

    /// A read-only view of the snapshot, as the session's user.
    pub(crate) fn context(&self) -> ReadContext<'_> {
        ReadContext::new(&self.state, &self.statement)
    }

    pub fn metastore(&self) -> &Metastore {
        &self.state.metastore
    }

    /// A new analysis of what each reader sees.
    pub fn exposure(&self) -> Exposure<'_> {
        Exposure::new(self.context())
    }

    /// What the session's statements did that the metastore does not show, oldest first.
    pub fn facts(&self) -> &'s [(Origin, Fact)] {
        self.facts
    }

    /// The dropped objects that `UNDROP` would still find.
    pub fn recoverable(&self) -> impl Iterator<Item = SecurableId> {
        self.metastore().recoverable(self.statement.now).map(|dropped| dropped.id)
    }

    /// The links of external lineage, from source to target.
    pub fn external_lineage(&self) -> impl Iterator<Item = (SecurableId, SecurableId)> {
        self.context().external_lineage()
    }

    /// The rows of a table, to which no mask or filter applies.
    pub fn true_rows(&self, id: SecurableId) -> TrueRows {
        TrueRows(self.context().data(id))
    }

    /// A built-in table that is empty here, if this table was written from one.
    pub fn missing_rows_of(&self, id: SecurableId) -> Option<SecurableId> {
        self.context().log(id)?.missing_rows_at(None)
    }

    /// Whether a table's rows are those of a mounted folder.
    pub fn reads_mounted_files(&self, id: SecurableId) -> bool {
        self.metastore()[id].external_path().is_some_and(|path| self.context().is_mounted(path))
    }

    /// The definition and rows at each external path, in order of path. They remain when the table is dropped.
    pub fn external_data(&self) -> impl Iterator<Item = (&StoragePath, &Arc<Table>, TrueRows)> {
        let latest = self.state.tables.paths().filter_map(|(path, log)| Some((path, log.latest()?)));
        latest.map(|(path, version)| (path, &version.table, TrueRows(version.data.clone())))
    }

    /// Whether re-creating a view would give it the columns that it has now. Its sources may have changed or been
    /// dropped.
    pub fn would_describe_alike(&self, view: &Table) -> bool {
        let Some(definition) = &view.definition else { return false };
        let compare = || -> Result<bool> {
            let query = lakeward_syntax::parse_query(&definition.text)?;
            let mut scope_builder =
                ScopeBuilder::new(self.context(), self.statement.session.user).without_protections();
            let scope = scope_builder.scope(&NameContext::of(definition, false), References::of_query(&query))?;
            let outputs =
                scope_builder.run(|runner, query_context| runner.describe_stored(&query, &scope, query_context))?;
            let found = outputs.iter().map(|output| (&output.heading.name, &output.heading.data_type));
            let stored = definition.outputs.iter().zip(view.columns.iter().map(|column| column.data_type));
            Ok(found.eq(stored) && !view.columns_assumed && !scope_builder.has_unknown_columns())
        };
        compare().unwrap_or(false)
    }

    /// Whether there may be grants, members and objects that no script shows.
    pub fn is_partly_known(&self) -> bool {
        self.context().is_partly_known()
    }

    /// The statements that wrote a table's versions from this number on. Also gives how many versions it has.
    pub fn writes_since(&self, id: SecurableId, first: usize) -> (usize, Vec<&Origin>) {
        let Some(log) = self.context().log(id) else { return (0, Vec::new()) };
        let writes = log.versions.iter().skip(first);
        let writes = writes.filter(|one| one.operation.replaces_files() || !one.operation.metrics().is_empty());
        (log.versions.len(), writes.filter_map(|version| version.stamp.origin.as_ref()).collect())
    }

    /// Everything that the session's statements assumed to exist.
    pub(crate) fn assumptions(&self) -> impl Iterator<Item = &Assumption> {
        self.facts.iter().filter_map(|(_, fact)| if let Fact::Assumed(what) = fact { Some(what) } else { None })
    }
}
