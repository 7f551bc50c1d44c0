//! Stable names for stored data. External data is named by its path, and managed data by its table's identity.

use std::sync::Arc;

use lakeward_catalog::{ColumnRef, Kind, PrincipalId, SecurableId, StoragePath, Table};
use lakeward_query::symbolic::Scan;
use lakeward_query::{ColumnId, RelationId, StableNames};
use lakeward_types::{DataType, Row, Value};

use super::{DataId, Exposure, Part, Source, Viewer};
use crate::rows::{FilePath, RelationSource, ScopeBuilder};
use crate::state::TableLog;

/// The table of `system.lakeward` that this analysis makes.
pub const COLUMN_ACCESS: &str = "column_access";

/// Gives stable names to the relations and columns that a [`ScopeBuilder`] resolved. Scans are numbered from
/// `first_scan`.
pub(super) struct ScanNames<'a> {
    pub exposure: &'a Exposure<'a>,
    pub scope_builder: &'a ScopeBuilder<'a>,
    pub first_scan: u32,
}

/// The rows of a larger system table are not looked into.
const MOST_GENERATED_ROWS: usize = 2_000_000;
impl ScanNames<'_> {
    /// The table definition that a relation was read with.
    fn table(&self, relation: RelationId) -> Option<&Arc<Table>> {
        let context = self.exposure.context;
        match (self.scope_builder.relation_source(relation), self.scope_builder.version_of(relation)) {
            (RelationSource::Object(id), Some(version)) => Some(&context.log(*id)?.versions.get(version)?.table),
            (RelationSource::Object(id), None) => context.metastore[*id].table(),
            (RelationSource::Path(text), _) => {
                Some(&self.exposure.log(&self.exposure.path_data(text))?.latest()?.table)
            }
            _ => None,
        }
    }
}

impl StableNames for ScanNames<'_> {
    fn scan(&self, relation: RelationId) -> Scan {
        let data = match self.scope_builder.relation_source(relation) {
            RelationSource::Object(id) => self.exposure.data_of(*id),
            RelationSource::History(id) => DataId(format!("the history of {}", self.exposure.data_of(*id).0).into()),
            RelationSource::Path(text) => self.exposure.path_data(text),
            RelationSource::Temporary(_) | RelationSource::Draft => DataId("".into()),
        };
        Scan { data, number: self.first_scan, version: self.scope_builder.version_of(relation) }
    }

    fn column(&self, relation: RelationId, name: &str) -> Arc<str> {
        let key = self.table(relation).and_then(|table| Some(table.column_key(table.column(name)?)));
        key.unwrap_or_else(|| name.to_lowercase()).into()
    }
}

impl<'s> Exposure<'s> {
    /// The data that a table or volume holds. A view or function stands for data that is not known.
    pub fn data_of(&self, id: SecurableId) -> DataId {
        let name = match (self.context.metastore[id].external_path(), self.metastore[id].kind) {
            (Some(path), _) => return Self::data_at(path),
            (None, kind) if kind.is_relation() => self.metastore.identity(id),
            (None, kind) => format!("{} {}", kind.noun(), self.metastore.identity(id)),
        };
        DataId(name.into())
    }

    /// The data at an external path.
    pub fn data_at(path: &StoragePath) -> DataId {
        DataId(path.as_str().into())
    }

    /// The path of external data. Managed data has none.
    pub fn path_of(data: &DataId) -> Option<StoragePath> {
        data.0.contains(":/").then(|| StoragePath::parse_legacy(&data.0).ok()).flatten()
    }

    /// The data at a path as a query writes it.
    pub(super) fn path_data(&self, text: &str) -> DataId {
        let name = match (FilePath::parse_pattern(text), self.context.governing_object_at(text)) {
            (Ok((FilePath::Cloud(path), patterns)), _) => path.join(patterns).to_string(),
            (Ok((FilePath::Volumes(segments), patterns)), Some(volume)) => {
                let inside = segments.iter().skip(3).map(String::as_str).chain(patterns);
                inside.fold(self.data_of(volume).0.to_string(), |path, segment| path + "/" + segment)
            }
            _ => text.to_string(),
        };
        DataId(name.into())
    }

    /// A column of a table as a piece of data.
    pub fn source_of(&self, id: SecurableId, column: ColumnRef) -> Source {
        let key =
            self.metastore[id].table().map_or_else(|| column.name.to_lowercase(), |table| table.column_key(column));
        Source { data: self.data_of(id), part: Part::Column(key.into()) }
    }

    /// The live object that holds some data, if one does.
    pub fn object_with(&self, data: &DataId) -> Option<SecurableId> {
        if let Some(path) = Self::path_of(data) {
            let holder =
                self.metastore.object_containing(&path).filter(|id| self.metastore[*id].external_path() == Some(&path));
            return holder.or_else(|| self.legacy_tables_at(data).first().copied());
        }
        let routine = data.0.strip_prefix("function ").or_else(|| data.0.strip_prefix("procedure "));
        let function = routine.and_then(|name| self.metastore.find_identity(Kind::Function, name));
        function.or_else(|| self.metastore.find_identity(Kind::Table, &data.0))
    }

    /// The table and column that hold a piece of data, if they are still there.
    pub fn column_with(&self, source: &Source) -> Option<(SecurableId, ColumnRef<'s>)> {
        let (id, Part::Column(key)) = (self.object_with(&source.data)?, &source.part) else { return None };
        Some((id, self.metastore[id].table()?.column_with_key(key)?))
    }

    /// The version log of the table or path that holds some data.
    pub(super) fn log(&self, data: &DataId) -> Option<&'s TableLog> {
        match Self::path_of(data) {
            Some(path) => self.context.tables.at_path(&path),
            None => self.context.log(self.object_with(data)?),
        }
    }

    /// Whether a live object holds this data, or a write to it was recorded.
    pub fn knows(&self, data: &DataId) -> bool {
        self.object_with(data).is_some() || self.log(data).is_some()
    }

    /// Whether a table shares its stored rows with a table in another metastore. If it does not, the rows may still be
    /// equal.
    pub fn has_rows_of(&self, id: SecurableId, other: &Self, other_id: SecurableId) -> bool {
        let edits = |exposure: &Self, id| exposure.context.log(id).map_or(0, |log| log.edit_digests().of_assumed);
        self.context.data(id).has_same_stored_values(&other.context.data(other_id))
            && edits(self, id) == edits(other, other_id)
    }

    /// For a table with unknown rows, a text that changes whenever the scripts write to those rows differently.
    pub(super) fn unknown_rows(&self, scan: &Scan) -> Option<String> {
        let id = self
            .object_with(&scan.data)
            .filter(|id| self.metastore[*id].assumed || self.metastore[*id].is_empty_here())?;
        Some(format!("written by {:x}", self.context.log(id).map_or(0, |log| log.edit_digests().of_assumed)))
    }

    /// Whether it is a built-in table, whose rows are generated from the metastore for each reader.
    pub fn is_generated(&self, id: SecurableId) -> bool {
        self.metastore[id].realm.is_built_in()
            && self.metastore[id].kind.is_relation()
            && !self.metastore[id].is_empty_here()
    }

    /// The rows of a scan that a viewer finds, in the columns with these keys.
    pub(super) fn rows_for(&self, viewer: Viewer, scan: &Scan, keys: &[Arc<str>]) -> Arc<[Row]> {
        let Some(id) = self.object_with(&scan.data).filter(|id| self.is_generated(*id)) else {
            return self.rows(scan, keys);
        };
        // This analysis generates that table, so reading it here would recurse forever.
        if self.metastore[id].name() == COLUMN_ACCESS {
            return Arc::default();
        }
        let table = self.metastore[id].table();
        let positions: Vec<_> = keys.iter().map(|key| table?.position(key)).collect();
        let (reader, rows) = (viewer.subject().unwrap_or(PrincipalId::ADMIN), std::cell::RefCell::new(Vec::new()));
        let generated = (self.context.statement.built_in_rows)(self.context, reader, id, &[], &|row| {
            rows.borrow_mut().push(positions.iter().map(|at| at.map_or(Value::Null, |at| row[at].clone())).collect());
            Ok(rows.borrow().len() <= MOST_GENERATED_ROWS)
        });
        let rows = rows.into_inner();
        if generated.is_ok() && rows.len() <= MOST_GENERATED_ROWS { rows.into() } else { Arc::default() }
    }

    /// The known rows of a scan, in the columns with these keys.
    pub(super) fn rows(&self, scan: &Scan, keys: &[Arc<str>]) -> Arc<[Row]> {
        let read = || {
            let log = self.log(&scan.data)?;
            let version = scan.version.map_or(log.latest(), |number| log.versions.get(number))?;
            let column = |key: &Arc<str>| match version.table.column_with_key(key) {
                Some(column) => (ColumnId(column.id), column.data_type.clone()),
                None => (ColumnId(u32::MAX), DataType::String),
            };
            version.data.rows(&Vec::from_iter(keys.iter().map(column))).ok()
        };
        if scan.version.is_some() {
            return read().unwrap_or_default().into();
        }
        let mut row_cache = self.row_cache.borrow_mut();
        row_cache.entry((scan.data.clone(), keys.to_vec())).or_insert_with(|| read().unwrap_or_default().into()).clone()
    }
}
