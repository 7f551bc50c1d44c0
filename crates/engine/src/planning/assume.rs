//! `--assume-missing`: placeholders for what a script uses and never creates. The admin owns them, and nothing is
//! granted on them.

use std::sync::Arc;

use lakeward_catalog::Right;
use lakeward_catalog::{
    AllowedValues, Column, Details, Kind, PrincipalId, PrincipalKind, SecurableId, Stamp, Storage, StoragePath,
    StorageUse, Table,
};
use lakeward_types::{DataType, Result, quote_identifier, quoted_if_needed};

use super::transaction::Transaction;
use crate::bootstrap;
use crate::context::Missing;
use crate::fact::{Assumption, Fact};

impl Transaction<'_> {
    /// Adds what a statement found missing, and tells the user.
    pub fn assume(&mut self, missing: &Missing) -> Result<()> {
        match missing {
            // A statement may name the same missing principal twice.
            Missing::Principal { name, .. } if self.metastore.directory.find(name).is_some() => {}
            Missing::Principal { name, kind } => {
                self.assume_principal(name, *kind)?;
                self.statement.note_assumed(format!("{} {}", kind.keyword().to_lowercase(), quote_identifier(name)));
            }
            Missing::FormerPrincipal(name) => self.metastore.directory.add_former(name),
            Missing::Object { parent, kind, name, suggestion } => {
                let id = self.assume_object(*parent, *kind, name)?;
                let suggestion = suggestion.as_ref().map(|text| format!("; {text}")).unwrap_or_default();
                self.statement.note_assumed(format!("{} {}{suggestion}", kind.noun(), self.metastore.sql_name(id)));
            }
            Missing::Kind { id, kind } => self.assume_kind(*id, *kind),
            Missing::Column { table, name } => self.assume_column(*table, name),
            Missing::Location(path) => self.assume_location(path)?,
            Missing::ExternalStorage(id) => self.assume_external(*id)?,
            Missing::SystemTag(key) => self.assume_system_tag(key),
            Missing::Right(check) => {
                let stamp = self.read().stamp();
                match check.right {
                    Right::Privilege(privilege) => self.metastore[check.on].grant(check.principal, privilege, &stamp),
                    _ => self.set_owner(check.on, check.principal),
                }
            }
        }
        Ok(())
    }

    fn assume_system_tag(&mut self, key: &str) {
        let is_new = self.metastore.governed_tag(key).is_none();
        let Some(values) = AllowedValues::of_system_key(key).filter(|_| is_new) else { return };
        bootstrap::add_system_tag(self.metastore, key, values, self.statement.now);
        if !self.mode.is_loading_dump() {
            self.statement.remark(format!("{} is taken to be one of Databricks' system tags", quote_identifier(key)));
        }
    }

    /// Creates a placeholder for a principal.
    pub fn assume_principal(&mut self, name: &str, kind: PrincipalKind) -> Result<PrincipalId> {
        let id = self.metastore.directory.create(name, kind)?;
        self.metastore.directory.get_mut(id).assumed = true;
        self.statement.record(Fact::Assumed(Assumption::Principal(name.to_string(), kind)));
        Ok(id)
    }

    /// Creates a placeholder for an object.
    pub fn assume_object(&mut self, parent: SecurableId, kind: Kind, name: &str) -> Result<SecurableId> {
        kind.check_name(name)?;
        let details = match kind {
            _ if kind.is_relation() => Details::Table(Arc::new(Table { columns_assumed: true, ..Table::default() })),
            Kind::GovernedTag => Details::GovernedTag(AllowedValues::Any),
            Kind::Share => Details::Share(Box::default()),
            _ => Details::None,
        };
        let stamp = Stamp { by: Some(PrincipalId::ADMIN), ..self.read().stamp() };
        let id = bootstrap::create_object(self.metastore, parent, kind, name, &stamp);
        self.metastore[id].assumed = true;
        self.statement.record(Fact::Assumed(Assumption::object(self.metastore, id)));
        self.metastore[id].details = details;
        if matches!(kind, Kind::Table | Kind::MaterializedView | Kind::StreamingTable | Kind::Volume) {
            self.metastore.assign_managed_path(id);
            self.add_version_stamped(id, &stamp, "CREATE TABLE".into(), Default::default());
        }
        Ok(id)
    }

    /// Changes the kind of an assumed object. A view has no managed path, and the other relations have one.
    pub fn assume_kind(&mut self, id: SecurableId, kind: Kind) {
        self.metastore[id].kind = kind;
        match self.metastore[id].storage().map(|storage| storage.usage) {
            Some(StorageUse::Managed) if kind == Kind::View => self.metastore.set_storage(id, None),
            None if kind.is_relation() && kind != Kind::View => self.metastore.assign_managed_path(id),
            _ => {}
        }
    }

    /// Adds a column to a table whose columns are unknown.
    fn assume_column(&mut self, id: SecurableId, name: &str) {
        if self.read().may_assume_column(id, name)
            && let Details::Table(table) = &mut self.metastore[id].details
        {
            Arc::make_mut(table).add_column(Column::new(name, DataType::Void));
            self.statement.note_assumed(format!("column {}.{}", self.metastore.sql_name(id), quoted_if_needed(name)));
        }
    }

    /// Assumes an external location for a path that none covers. It is put on the whole bucket or container, unless
    /// that would overlap another location.
    fn assume_location(&mut self, path: &StoragePath) -> Result<()> {
        let location = |path| Storage { path, usage: StorageUse::Location };
        let storage = Some(location(path.root())).filter(|root| self.metastore.check_overlap(root, None).is_ok());
        let storage = storage.unwrap_or_else(|| location(path.clone()));
        self.metastore.check_overlap(&storage, None)?;
        let words = storage.path.as_str().split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = crate::text::joined(words, "_").to_lowercase();
        while self.metastore.child(SecurableId::METASTORE, Kind::ExternalLocation, &name).is_some() {
            name.push('_');
        }
        let id = self.assume_object(SecurableId::METASTORE, Kind::ExternalLocation, &name)?;
        self.statement.note_assumed(format!("external location {} on {}", self.metastore.sql_name(id), storage.path));
        self.statement.record(Fact::Assumed(Assumption::Url { location: name, url: storage.path.clone() }));
        self.metastore.set_storage(id, Some(storage));
        Ok(())
    }

    /// Moves an assumed table to external storage, for a statement that only works on external tables.
    fn assume_external(&mut self, id: SecurableId) -> Result<()> {
        let path = StoragePath::parse("s3://assumed-external")?.join(self.metastore.name_parts(id));
        if self.metastore.location_covering(&path).is_none() {
            self.assume_location(&path)?;
        }
        self.statement.note_assumed(format!("that table {} is external, at {path}", self.metastore.sql_name(id)));
        self.move_table(id, Some(path));
        Ok(())
    }
}
