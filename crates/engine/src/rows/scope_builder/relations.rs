//! Building the relations of a scope: stored tables with the reader's masks and row filter, past versions and files.

use std::sync::Arc;

use lakeward_catalog::{self as catalog, Argument, Attachment, Kind, Protections, SecurableId};
use lakeward_query::{
    self as query, Call, CallArgument, ColumnId, Content, Relation, RelationId, RelationName, Scope, TableData,
};
use lakeward_syntax::ast::{AsOf, Name};
use lakeward_syntax::parse_expression;
use lakeward_types::{Class, DataType, Result, Value, quote_name};

use super::{RelationSource, ScopeBuilder};
use crate::class;
use crate::names::NameContext;
use crate::rows::protection::{UnmaskedAccess, check_maskable};
use crate::rows::versions::history_columns;

impl ScopeBuilder<'_> {
    fn find(&self, name_context: &NameContext, name: &Name) -> Result<SecurableId> {
        let name = name_context.full_name(Kind::Table, name)?;
        self.context.metastore.find(Kind::Table, &name).ok_or_else(|| Kind::Table.not_found(&name.0))
    }

    /// Builds the relation for a name in a query: a table, a view, a past version, a history or files.
    pub(super) fn relation(&mut self, name_context: &NameContext, name: &RelationName) -> Result<Arc<Relation>> {
        let context = self.context;
        let (name, as_of) = match name {
            RelationName::Named { name, as_of } => (name, as_of),
            RelationName::History(name) => {
                let id = self
                    .find(name_context, name)
                    .and_then(|id| context.check_versioned(id, "DESCRIBE HISTORY").map(|()| id))?;
                if self.applies_protections {
                    context.check_unprotected(self.reader, id, UnmaskedAccess::History)?;
                }
                return Ok(self.register(
                    RelationSource::History(id),
                    Vec::new(),
                    Content::Generated { columns: history_columns(), is_costly: false },
                ));
            }
            RelationName::Changes { name, start, end } => {
                return self.changes(self.find(name_context, name)?, start, end.as_ref());
            }
            RelationName::Files { path, format, options, read_files } => {
                let (table, data) = context.rows_at(
                    self.applies_protections.then_some(self.reader),
                    path,
                    format.as_deref(),
                    options,
                    *read_files,
                )?;
                return self.table(
                    RelationSource::Path(path.clone()),
                    Vec::new(),
                    &table,
                    data,
                    &Protections::default(),
                );
            }
        };
        match (context.session.temporaries.view(name_context, name), as_of) {
            (Some((key, view)), None) => self
                .cached_relation(RelationSource::Temporary(key.clone()), |scope_builder, source| {
                    scope_builder.view(source, vec![key.clone()], view)
                }),
            (Some(_), Some(_)) => {
                Err(class::TIME_TRAVEL.error(format!("Cannot time travel on the view {}.", quote_name(&name.parts))))
            }
            (None, None) => self.stored_relation(self.find(name_context, name)?),
            (None, Some(as_of)) => {
                let id = self.find(name_context, name)?;
                let version = self.version(id, as_of, UnmaskedAccess::TimeTravel)?;
                // Only a stored view or function resolves names without the session's temporary objects.
                if self.applies_protections && !name_context.sees_temporaries {
                    context.check_true_version(id, version)?;
                }
                self.versions.insert(RelationId(self.relation_sources.len()), version);
                let version = context
                    .log(id)
                    .and_then(|log| log.versions.get(version))
                    .ok_or_else(|| Kind::Table.not_found(&name.parts))?;
                self.table(
                    RelationSource::Object(id),
                    self.name_of(id),
                    &version.table,
                    version.data.clone(),
                    &Protections::default(),
                )
            }
        }
    }

    /// Builds the relation for `table_changes`.
    fn changes(&mut self, id: SecurableId, start: &AsOf, end: Option<&AsOf>) -> Result<Arc<Relation>> {
        let context = self.context;
        context.check_versioned(id, "table_changes")?;
        // An analysis cannot tell which earlier rows the feed shows, so it must treat the query as unknown code.
        if !self.applies_protections || !context.metastore.protections(self.reader, id)?.is_empty() {
            return Err(lakeward_types::Error::not_emulated(
                "the change data feed of a table with a mask or row filter",
            ));
        }
        let versions = context.log(id).map(|log| &log.versions);
        let latest = versions.map_or(0, |versions| versions.len().saturating_sub(1));
        let first = match start {
            &AsOf::Version(number) if number > latest as u64 => {
                let message =
                    format!("Start version {number} for change data feed exceeds the latest table version {latest}.");
                return Err(class::DELTA_CDC_START_VERSION_AFTER_LATEST.error(message));
            }
            AsOf::Version(_) => self.version(id, start, UnmaskedAccess::TimeTravel)?,
            AsOf::Timestamp(time) => {
                let time = self.timestamp(time)?;
                let first = versions.and_then(|versions| versions.iter().position(|version| version.stamp.at >= time));
                first
                    .map_or_else(|| context.version_at(id, time), |first| context.version_numbered(id, first as u64))?
            }
        };
        let last = end.map_or(Ok(latest), |end| self.version(id, end, UnmaskedAccess::TimeTravel))?;
        let (table, data) = context.change_feed(id, first, last)?;
        self.table(RelationSource::Object(id), Vec::new(), &table, data, &Protections::default())
    }

    /// Resolves `VERSION AS OF` or `TIMESTAMP AS OF` to a version number, if the reader may read past versions.
    pub fn version(&self, id: SecurableId, as_of: &AsOf, access: UnmaskedAccess) -> Result<usize> {
        self.context.check_versioned(id, "Time travel")?;
        if self.applies_protections {
            self.context.check_unprotected(self.reader, id, access)?;
        }
        match as_of {
            AsOf::Version(number) => self.context.version_numbered(id, *number),
            AsOf::Timestamp(time) => self.context.version_at(id, self.timestamp(time)?),
        }
    }

    fn timestamp(&self, time: &lakeward_syntax::ast::Expression) -> Result<lakeward_types::Timestamp> {
        let scope = Scope { variables: self.variables(&self.context.session.name_context), ..Scope::default() };
        match self
            .run(|runner, query_context| runner.evaluate(time, Some(&DataType::Timestamp), &scope, query_context))?
            .value
        {
            Value::Timestamp(time) => Ok(time),
            _ => Err(Class::INVALID_PARAMETER_VALUE.error(format!("The time travel timestamp {} is null.", time.text))),
        }
    }

    fn name_of(&self, id: SecurableId) -> Vec<String> {
        self.context.metastore.reference_to(id).0.into()
    }

    /// Builds a relation on first use and caches it, since many views may share it.
    fn cached_relation(
        &mut self,
        source: RelationSource,
        build: impl FnOnce(&mut Self, RelationSource) -> Result<Arc<Relation>>,
    ) -> Result<Arc<Relation>> {
        if let Some(known) = self.relations.get(&source) {
            return Ok(known.clone());
        }
        let relation = build(self, source.clone())?;
        self.relations.insert(source, relation.clone());
        Ok(relation)
    }

    /// The current state of a table or view, with this reader's masks and row filter.
    pub fn stored_relation(&mut self, id: SecurableId) -> Result<Arc<Relation>> {
        let (context, name) = (self.context, self.name_of(id));
        let object = &context.metastore[id];
        let table = context.emulated(id)?;
        self.cached_relation(RelationSource::Object(id), |scope_builder, source| {
            if object.realm.is_built_in() {
                // The tables of `system.lakeward` decide access for each row.
                let content = Content::Generated { columns: table.result_columns(), is_costly: name[1] == "lakeward" };
                return Ok(scope_builder.register(source, name, content));
            }
            if object.kind == Kind::View && table.definition.is_some() {
                return scope_builder.view(source, name, table);
            }
            let mut protections = Protections::default();
            if scope_builder.applies_protections {
                context.check_path_not_taken_over(scope_builder.reader, id, table)?;
                protections = context.metastore.protections(scope_builder.reader, id)?;
            }
            match context.metastore[id].external_path().filter(|path| context.is_mounted(path)) {
                Some(path) => context
                    .read_mounted(path, table)
                    .and_then(|(table, data)| scope_builder.table(source, name, &table, data, &protections)),
                None => scope_builder.table(source, name, table, context.data(id), &protections),
            }
        })
    }

    /// A relation over unmasked rows, for validating or filling a table. Its rows must never be returned to the user.
    pub fn draft(&mut self, name: Vec<String>, table: &catalog::Table, data: TableData) -> Result<Arc<Relation>> {
        self.table(RelationSource::Draft, name, table, data, &Protections::default())
    }

    fn table(
        &mut self,
        source: RelationSource,
        name: Vec<String>,
        table: &catalog::Table,
        data: TableData,
        protections: &Protections,
    ) -> Result<Arc<Relation>> {
        protections.masks.iter().try_for_each(|(column, _)| check_maskable(table, column.name))?;
        let mut columns = Vec::new();
        for column in &table.columns {
            let id = ColumnId(column.id);
            let mask = protections.mask(column).map(|mask| self.call(table, Some(id), &mask.call)).transpose()?;
            columns.push(query::Column {
                id,
                name: column.name.to_string(),
                data_type: column.data_type.clone(),
                mask,
            });
        }
        let row_filter =
            protections.row_filter.as_ref().map(|filter| self.call(table, None, &filter.call)).transpose()?;
        Ok(self.register(
            source,
            name,
            Content::Table(query::Table { columns, data, row_filter, assumed: table.columns_assumed }),
        ))
    }

    fn call(&mut self, table: &catalog::Table, masked: Option<ColumnId>, attachment: &Attachment) -> Result<Call> {
        let arguments = attachment.arguments.iter().map(|argument| match argument {
            Argument::Literal(text) => parse_expression(text).map(CallArgument::Literal),
            Argument::Column(name) => table
                .column(name)
                .map(|column| CallArgument::Column(ColumnId(column.id)))
                .ok_or_else(|| missing_argument(attachment, name)),
        });
        let arguments =
            masked.map(|id| Ok(CallArgument::Column(id))).into_iter().chain(arguments).collect::<Result<_>>()?;
        Ok(Call { function: self.stored_function(&attachment.function)?, arguments })
    }
}

/// The error for a mask or row filter that takes a column which its table no longer has.
pub fn missing_argument(call: &Attachment, column: &str) -> lakeward_types::Error {
    let message = format!("The function {} is applied to the column `{column}`, which is gone.", call.function);
    class::WITH_SUGGESTION.error(message).with_hint("set or drop the mask or row filter")
}
