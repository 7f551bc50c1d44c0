//! `ALTER` and `COMMENT ON`: the changes that work alike on every kind of securable.

use lakeward_catalog::{Action, AllowedValues, Details, Kind, Metastore, SecurableId};
use lakeward_syntax::ast::{Change, Ident, Name, Object, ObjectType, Predictive, Properties, Statement, TableChange};
use lakeward_types::{Class, Result, quote_identifier};

use super::create::recovery_hours;
use crate::class;
use crate::planning::{Planner, StatementPlan, Transaction, change};
use crate::state::Operation;

impl Planner<'_> {
    /// Plans `ALTER`, `COMMENT ON`, `SET TAG` and `UNSET TAG`.
    pub(super) fn alter_object(&mut self, object: &Object, what: Change) -> Result<StatementPlan> {
        let is_tag_statement = matches!(&what, Change::Tags { change, .. } if super::tag::is_tag_statement(change));
        let id = self
            .resolve_object(object)
            .map_err(|error| if is_tag_statement { class::as_service_error(error) } else { error })?;
        // `ALTER TABLE` also accepts a view, but `ALTER VIEW` does not accept a table.
        match object.kind {
            ObjectType::View if is_tag_statement && !self.metastore[id].assumed => {}
            ObjectType::Table if matches!(what, Change::Table(TableChange::AlterColumns(_))) => {
                self.expect_table(id, "ALTER TABLE")?
            }
            ObjectType::View => self.expect_kind(id, &[Kind::View, Kind::MaterializedView], "ALTER VIEW")?,
            ObjectType::MaterializedView | ObjectType::StreamingTable => self.expect_kind(
                id,
                &[crate::names::kind_of(object.kind)],
                &format!("ALTER {}", object.kind.keyword()),
            )?,
            ObjectType::Table if matches!(what, Change::Table(_) | Change::Rename(_)) => {
                self.refuse_on_streaming_table(id, "ALTER TABLE")?
            }
            _ => {}
        }
        if matches!(what, Change::SetProperties(_) | Change::UnsetProperties { .. }) {
            self.refuse_on_streaming_table(id, "ALTER ... TBLPROPERTIES")?;
            if self.metastore[id].kind == Kind::MaterializedView && !self.context.mode.is_loading_dump() {
                self.require(Action::See, id);
                let error = class::MATERIALIZED_VIEW_OPERATION_NOT_ALLOWED
                    .error("ALTER cannot change the properties of a materialized view.");
                return Err(error.with_hint("write them in CREATE OR REPLACE MATERIALIZED VIEW"));
            }
        }
        match what {
            Change::SchemaMode(mode) => self.set_schema_mode(id, mode),
            Change::DefaultCollation => {
                self.require(Action::Edit, id);
                crate::planning::nothing()
            }
            Change::Schedule(schedule) => self.set_schedule(id, schedule),
            Change::Owner(owner) => self.alter_owner(id, &owner),
            Change::Rename(name) => self.rename(id, &name),
            Change::Comment(comment) => self.comment(id, comment),
            Change::Tags { column, change } => self.tag(id, column, change),
            Change::SetProperties(properties) => self.set_properties(id, properties),
            Change::Options(options) if self.metastore[id].kind == Kind::Connection => {
                self.require(Action::Administer, id);
                change(move |transaction| {
                    transaction.alter(id).properties = super::storage::without_secrets(options).into_iter().collect();
                    Ok(())
                })
            }
            Change::Options(options) => self.set_properties(id, options),
            Change::UnsetProperties { keys, .. } => self.unset_properties(id, keys),
            Change::PredictiveOptimization(setting) => self.administer(id, move |transaction| {
                let enabled = (setting != Predictive::Inherit).then_some(setting == Predictive::Enable);
                transaction.alter(id).settings.predictive_optimization = enabled;
                Ok(())
            }),
            Change::RetainDropped(span) => self.administer(id, move |transaction| {
                let hours = recovery_hours(span)?;
                transaction.alter(id).settings.retain_dropped_hours = Some(hours);
                Ok(())
            }),
            Change::AllowedValues(values) => self.administer(id, move |transaction| {
                let values = AllowedValues::new(&values)?;
                transaction.alter(id).details = Details::GovernedTag(values);
                Ok(())
            }),
            Change::ManagedLocation(url) => self.set_managed_location(id, &url),
            Change::Url { url, force } => self.set_url(id, &url, force),
            Change::Credential(credential) => self.set_credential(id, credential),
            Change::Restriction(restriction) => self.restrict(id, restriction),
            Change::ColumnComments(comments) => self.comment_on_columns(id, comments),
            Change::Table(change) => self.alter_table(id, change),
            Change::ViewQuery(query) => self.alter_view(id, query, None, &[]),
            Change::MetricView(view) => self.alter_view(id, view.query, Some(view.metrics), &view.columns),
            Change::Share(change) => self.alter_share(id, change),
        }
    }

    fn administer(
        &mut self,
        id: SecurableId,
        apply: impl FnOnce(&mut Transaction) -> Result<()> + 'static,
    ) -> Result<StatementPlan> {
        self.require(Action::Administer, id);
        change(apply)
    }

    fn alter_owner(&mut self, id: SecurableId, owner: &Ident) -> Result<StatementPlan> {
        self.require(Action::Transfer, id);
        let owner = self.grantee(owner, id)?;
        self.require(Action::TransferTo(owner), id);
        change(move |transaction| {
            transaction.set_owner(id, owner);
            Ok(())
        })
    }

    fn rename(&mut self, id: SecurableId, name: &Name) -> Result<StatementPlan> {
        let kind = self.metastore[id].kind;
        self.require(Action::Administer, id);
        let old_parent = self.metastore[id].parent().unwrap_or(id);
        let (parent, stored) = match &name.parts[..] {
            // Spark puts an unqualified new name in the current schema, and Databricks does the same.
            [_] if kind.is_relation() && !self.is_legacy(id) => self.resolve_new_name(kind, name)?,
            [bare] => (old_parent, bare.to_lowercase()),
            _ => self.resolve_new_name(kind, name)?,
        };
        if kind.is_container() {
            self.require_unity(id, "New names for catalogs and schemas")?;
        }
        if kind != Kind::Catalog
            && self.metastore.enclosing(parent, Kind::Catalog) != self.metastore.enclosing(id, Kind::Catalog)
        {
            let message = format!("{} cannot be moved to another catalog.", self.metastore.name_in_errors(id));
            let hint = format!(
                "a short name is taken to be in the current schema, {}",
                self.context.session.name_context.schema_name()
            );
            return Err(Class::INVALID_PARAMETER_VALUE.error(message).with_hint(hint).at(name.position));
        }
        let creates = kind
            .create_privilege()
            .filter(|_| kind.container().is_some() || matches!(kind, Kind::Catalog | Kind::Share | Kind::Provider));
        let is_like_creating = kind.is_relation() || kind.is_container() || kind.is_for_sharing();
        if let Some(privilege) = creates.filter(|_| is_like_creating || parent != old_parent) {
            self.require_use(privilege, parent);
        }
        change(move |transaction| {
            kind.check_name(&stored)?;
            if let Some(other) = transaction.metastore.child(parent, kind, &stored) {
                return Err(kind.already_exists(&transaction.metastore.name_parts(other)));
            }
            if parent != old_parent {
                transaction.metastore.check_room(parent, kind)?;
            }
            transaction.alter(id);
            transaction.metastore.rename(id, parent, &stored);
            Ok(())
        })
    }

    fn comment(&mut self, id: SecurableId, comment: Option<String>) -> Result<StatementPlan> {
        self.require(Action::Edit, id);
        change(move |transaction| {
            Metastore::check_comment(comment.as_deref())?;
            let properties = vec![("comment".to_string(), comment.clone().unwrap_or_default())];
            transaction.add_metadata_version(id, Operation::set_properties(properties));
            transaction.alter(id).comment = comment;
            Ok(())
        })
    }

    fn set_properties(&mut self, id: SecurableId, properties: Properties) -> Result<StatementPlan> {
        self.require(Action::Edit, id);
        change(move |transaction| {
            // `CREATE` accepts any property key for a catalog, schema or recipient, so a dump must be able to restore
            // any key.
            if transaction.mode.is_loading_dump() && !transaction.metastore[id].kind.is_relation() {
                transaction.alter(id).properties.extend(properties);
                return Ok(());
            }
            check_properties(&properties)?;
            transaction.add_metadata_version(id, Operation::set_properties(properties.clone()));
            let object = transaction.alter(id);
            object.properties.extend(properties);
            if let Some(comment) = object.properties.remove("comment") {
                object.comment = Some(comment);
            }
            Ok(())
        })
    }

    /// Plans replacing all the properties of something that is not a table, as the REST API does.
    pub fn replace_properties(&mut self, object: &Object, properties: Properties) -> Result<StatementPlan> {
        self.audit(&Statement::Alter { object: object.clone(), change: Change::SetProperties(Vec::new()) });
        let id = self.resolve_object(object)?;
        self.require(Action::Edit, id);
        let plan = change(move |transaction| {
            transaction.alter(id).properties = properties.into_iter().collect();
            Ok(())
        });
        self.logged_without_sql(plan, &format!("replacing all the properties of {object}"))
    }

    fn unset_properties(&mut self, id: SecurableId, keys: Vec<String>) -> Result<StatementPlan> {
        self.require(Action::Edit, id);
        change(move |transaction| {
            transaction.add_metadata_version(id, "UNSET TBLPROPERTIES".into());
            transaction.alter(id).properties.retain(|key, _| !keys.contains(key));
            Ok(())
        })
    }
}

/// Refuses the property keys that have a clause of their own. Storing them would look like success, and have no effect.
pub fn check_properties(properties: &Properties) -> Result<()> {
    if properties.iter().any(|(key, _)| key.to_lowercase().starts_with("delta.constraints.")) {
        let error = lakeward_types::Error::not_emulated("a constraint that is given as a property");
        return Err(error.with_hint("write ALTER TABLE ... ADD CONSTRAINT name CHECK (...)"));
    }
    match properties.iter().find(|(key, _)| matches!(key.as_str(), "owner" | "location" | "provider" | "external")) {
        Some((key, _)) => {
            let message = format!("{} is a reserved property, and has a clause of its own.", quote_identifier(key));
            Err(class::SET_TABLE_PROPERTY.error(message))
        }
        None => Ok(()),
    }
}
