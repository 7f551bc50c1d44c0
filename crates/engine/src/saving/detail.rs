//! State that no SQL statement can set. A dump restores it with `SET lakeward.detail`, whose value is JSON.

use std::sync::Arc;

use lakeward_catalog::{Details, Fill, FullName, Kind, SecurableId, Storage, StoragePath, StorageUse, Table};
use lakeward_syntax::ast::Statement;
use lakeward_types::{Class, Error, Result, quote_string};
use serde::{Deserialize, Serialize};

use super::copy::SavedCopy;
use crate::names::root_of;
use crate::planning::Transaction;
use crate::state::Overwritten;

/// One piece of such state about an object. The names of the variants and fields are part of the dump format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Detail {
    /// The object was only assumed to exist, and to be of this kind. It is created as an assumed object if it is
    /// missing.
    Assumed,
    /// An import lacked its definition, one of its sources or its owner.
    Incomplete,
    /// The table may have columns that are not listed.
    MoreColumns,
    /// A view's columns as they were when it was made, each with the query's column that fills it.
    ViewColumns {
        types: Vec<String>,
        outputs: Vec<String>,
    },
    /// The path of a managed object's data, if that is not the usual path for its name.
    ManagedPath(String),
    /// The files that `COPY INTO` has loaded, and will skip.
    LoadedFiles(Vec<String>),
    /// The next value of an identity column.
    NextIdentity {
        column: String,
        value: i64,
    },
    ShallowCloneOf([String; 3]),
    /// The table's path before `SET MANAGED`, and the time of the conversion.
    ConvertedFrom {
        path: String,
        at: String,
    },
    /// The original name of a renamed table, by which copies of its data refer to it.
    Identity(String),
    /// The original name of a renamed column.
    ColumnIdentity {
        column: String,
        key: String,
    },
    /// One of the table's columns holds a copy of other data.
    Copy(SavedCopy),
    /// The table was written from this built-in table, which is empty here.
    MissingRowsOf([String; 3]),
}

/// The JSON value of `SET lakeward.detail`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Setting {
    kind: String,
    name: Vec<String>,
    detail: Detail,
}

#[rustfmt::skip]
const KINDS: [Kind; 19] = {
    use Kind::*;
    [
        Catalog, Schema, Table, View, MaterializedView, Volume, Function, Model, ExternalLocation, StorageCredential,
        ServiceCredential, Connection, Share, Recipient, ExternalMetadata, GovernedTag, Procedure,
        StreamingTable, Provider,
    ]
};

impl Detail {
    /// The key of the `SET` statement that restores a detail.
    pub(crate) const SETTING: &str = "lakeward.detail";
    /// The value of `kind` for a user, service principal or group.
    pub const PRINCIPAL: &str = "PRINCIPAL";

    /// The `SET` statement that restores this detail on the named object.
    pub fn statement(self, kind: &str, name: &[&str]) -> serde_json::Result<Statement> {
        let setting = Setting { kind: kind.into(), name: name.iter().map(ToString::to_string).collect(), detail: self };
        let value = quote_string(&serde_json::to_string(&setting)?);
        Ok(Statement::configure(Self::SETTING, value))
    }
}

fn invalid(why: impl std::fmt::Display) -> Error {
    Class::INVALID_PARAMETER_VALUE.error(format!("This is no valid {}: {why}.", Detail::SETTING))
}

impl Transaction<'_> {
    /// Applies `SET lakeward.detail`. The value is a SQL string literal that holds JSON.
    pub(crate) fn restore_detail(&mut self, value: &str) -> Result<()> {
        let value = lakeward_syntax::parse_expression(value).map_err(|error| invalid(error.message))?;
        let json = value.string_literal().ok_or_else(|| invalid("it takes a string"))?;
        let Setting { kind, name, detail } = serde_json::from_str(json).map_err(invalid)?;
        if let (Detail::PRINCIPAL, [name], Detail::Assumed) = (kind.as_str(), &name[..], &detail) {
            let directory = &mut self.metastore.directory;
            let id = directory.require(name)?;
            directory.get_mut(id).assumed = true;
            return Ok(());
        }
        let kind = KINDS.into_iter().find(|known| known.keyword() == kind).ok_or_else(|| invalid("unknown kind"))?;
        let id = self.detail_target(kind, &name, matches!(detail, Detail::Assumed))?;
        match detail {
            Detail::Assumed => {
                self.metastore[id].assumed = true;
                self.assume_kind(id, kind);
            }
            Detail::Incomplete => {
                let definition = match &mut self.metastore[id].details {
                    Details::Function(function) => Some(&mut Arc::make_mut(function).definition),
                    Details::Procedure(procedure) => Some(&mut Arc::make_mut(procedure).definition),
                    Details::Table(table) => Arc::make_mut(table).definition.as_deref_mut(),
                    _ => None,
                };
                definition.ok_or_else(|| invalid("the object is no view or function"))?.incomplete = true;
            }
            Detail::ManagedPath(url) => {
                if self.metastore[id].storage().is_none_or(|storage| storage.usage != StorageUse::Managed) {
                    return Err(invalid("the object is not managed"));
                }
                let path = StoragePath::parse_legacy(&url)?;
                self.metastore.set_storage(id, Some(Storage { path, usage: StorageUse::Managed }));
            }
            _ if !kind.is_relation() => return Err(invalid("the object is no table or view")),
            Detail::LoadedFiles(files) => {
                self.add_metadata_version(id, crate::state::Operation::from("COPY INTO").with_loaded_files(files))
            }
            Detail::Identity(identity) => self.metastore.set_identity(id, identity),
            Detail::Copy(copy) => {
                let copy = copy.restored().ok_or_else(|| invalid("the copy has an unknown form, part or digest"))?;
                self.log_mut(id).store_copies(vec![copy], &Overwritten::Nothing);
            }
            Detail::MissingRowsOf(name) => {
                let empty = self.metastore.find(Kind::Table, &FullName(name));
                // The source may come later in the dump. The table then stands for it.
                let empty = empty.unwrap_or(id);
                self.log_mut(id).missing_rows.start(0, empty);
            }
            detail => {
                let mut table = self.read().definition_of(id);
                self.add_detail(&mut table, detail)?;
                self.redefine(id, table.clone());
                let versions = &mut self.log_mut(id).versions;
                if let Some(last) = versions.len().checked_sub(1) {
                    versions.get_mut(last).table = Arc::new(table);
                }
            }
        }
        Ok(())
    }

    /// Finds the object that a detail is about. If `may_assume` is true, a missing object is assumed.
    fn detail_target(&mut self, kind: Kind, name: &[String], may_assume: bool) -> Result<SecurableId> {
        let mut levels: Vec<_> = std::iter::successors(Some(kind), |kind| kind.container()).collect();
        if levels.len() != name.len() {
            return Err(invalid(format!("the name of a {} has {} parts", kind.noun(), levels.len())));
        }
        levels.reverse();
        let mut id = root_of(kind);
        for (level, part) in levels.into_iter().zip(name) {
            id = match self.metastore.child(id, level, part) {
                Some(child) if self.metastore[child].realm.is_built_in() => return Err(invalid("it is built in")),
                Some(child) => child,
                // No note is shown, since the user was told when the object was first assumed.
                None if may_assume && level == kind => self.assume_object(id, kind, part)?,
                None => return Err(level.not_found(name)),
            };
        }
        let is_fit = self.metastore[id].kind == kind || (may_assume && kind.is_relation());
        if is_fit { Ok(id) } else { Err(kind.not_found(name)) }
    }

    /// Applies a detail that is stored in the table's definition.
    fn add_detail(&mut self, table: &mut Table, detail: Detail) -> Result<()> {
        match detail {
            Detail::MoreColumns => table.columns_assumed = true,
            Detail::ViewColumns { types, outputs } => {
                table.definition.as_mut().ok_or_else(|| invalid("the object is no view"))?.outputs = outputs;
                table.columns.rearrange(|columns| columns.truncate(types.len()));
                table.columns_assumed = false;
                for (position, written) in (0..table.columns.len()).zip(types) {
                    table.columns.get_mut(position).data_type = lakeward_syntax::parse_data_type(&written)?;
                }
            }
            Detail::NextIdentity { column, value } => {
                let found = table.position(&column).map(|at| table.columns.get_mut(at));
                match found.and_then(|column| column.fill.as_deref_mut()) {
                    Some(Fill::Identity { next, .. }) => *next = value,
                    _ => return Err(invalid("the table has no such identity column")),
                }
            }
            Detail::ShallowCloneOf(name) => {
                let source = self.metastore.find(Kind::Table, &FullName(name.clone()));
                table.shallow_clone_of = Some(source.ok_or_else(|| Kind::Table.not_found(&name))?);
            }
            Detail::ConvertedFrom { path, at } => {
                table.converted_from = Some(Box::new((StoragePath::parse(&path)?, at.parse().map_err(invalid)?)));
            }
            Detail::ColumnIdentity { column, key } => {
                table.set_column_key(
                    table.column(&column).ok_or_else(|| invalid("the table has no such column"))?.id,
                    key,
                );
            }
            Detail::Assumed
            | Detail::Incomplete
            | Detail::ManagedPath(_)
            | Detail::Identity(_)
            | Detail::Copy(_)
            | Detail::LoadedFiles(_)
            | Detail::MissingRowsOf(_) => {}
        }
        Ok(())
    }
}
