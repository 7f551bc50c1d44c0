//! Builds the scope in which `lakeward-query` runs a statement. Every table gets there through
//! [`ScopeBuilder::stored_relation`], which adds the reader's masks and row filter.

mod definitions;
mod relations;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use lakeward_catalog::{Kind, PrincipalId, PrincipalKind, SecurableId};
use lakeward_query::{
    self as query, Content, EqualityFilter, QueryContext, QueryError, QueryRunner, References, Relation, RelationId,
    Scope,
};
use lakeward_types::{Class, Result};

use crate::context::{Missing, Parameter, ReadContext};
use crate::names::NameContext;
use crate::session_state::VariableScope;

pub use relations::missing_argument;

const DEEPEST_NESTING: usize = 100;

/// What a relation stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RelationSource {
    Object(SecurableId),
    History(SecurableId),
    Path(String),
    Temporary(String),
    /// A table that is not stored yet.
    Draft,
}

/// The principal who reads rows, and whether unknown columns may be assumed for the read.
#[derive(Clone, Copy)]
pub struct Reader {
    pub who: PrincipalId,
    pub may_assume: bool,
}

/// Resolves the names in a statement to relations and functions for one reader. It checks no privileges, because the
/// statement's requirements have already been met.
pub struct ScopeBuilder<'s> {
    context: ReadContext<'s>,
    reader: PrincipalId,
    /// What each relation stands for, indexed by [`RelationId`].
    relation_sources: Vec<RelationSource>,
    /// The earlier version that each relation with `VERSION AS OF` or `TIMESTAMP AS OF` stands for.
    versions: HashMap<RelationId, usize>,
    relations: HashMap<RelationSource, Arc<Relation>>,
    functions: HashMap<RelationSource, Arc<query::Function>>,
    depth: usize,
    /// False in an analysis, and while a dump is written or loaded, when the functions of masks and filters may be
    /// missing.
    applies_protections: bool,
}

impl ReadContext<'_> {
    /// Runs `work` with a new scope builder. If it fails on a missing column of a table whose columns are unknown, that
    /// column is assumed.
    pub fn with_scope_builder<T>(
        self,
        reader: Reader,
        work: impl FnOnce(&mut ScopeBuilder) -> std::result::Result<T, QueryError>,
    ) -> Result<T> {
        let mut scope_builder = ScopeBuilder::new(self, reader.who);
        let result = work(&mut scope_builder);
        if let Err(QueryError::UnlistedColumn { table, column, .. }) = &result
            && let RelationSource::Object(table) = scope_builder.relation_sources[table.0]
            && reader.may_assume
            && self.may_assume_column(table, column)
        {
            self.statement.assume(Missing::Column { table, name: column.clone() });
        }
        Ok(result?)
    }

    /// The current user as a reader, for whom columns may be assumed.
    pub fn reader(self) -> Reader {
        Reader { who: self.reading_user(), may_assume: true }
    }
}

impl<'s> ScopeBuilder<'s> {
    pub fn new(context: ReadContext<'s>, reader: PrincipalId) -> Self {
        let (relation_sources, versions, relations, functions) = Default::default();
        Self {
            context,
            reader,
            relation_sources,
            versions,
            relations,
            functions,
            depth: 0,
            applies_protections: context.mode.applies_masks(),
        }
    }

    /// Reads without masks and filters.
    pub fn without_protections(self) -> Self {
        Self { applies_protections: false, ..self }
    }

    /// Calls `work` with the query runner, and with a query context that has the reader's identity and the time.
    pub fn run<T>(&self, work: impl FnOnce(&QueryRunner, &QueryContext) -> T) -> T {
        let (context, directory) = (self.context, &self.context.metastore.directory);
        let groups = |kind| {
            let identities = directory.identities(self.reader).iter().map(|id| &directory[*id]);
            identities.filter(|group| group.kind == kind).map(|group| group.name.clone()).collect()
        };
        let generate = |id: RelationId, equalities: &[EqualityFilter], sink: query::RowSink| match self.relation_sources
            [id.0]
        {
            RelationSource::Object(id) => (context.statement.built_in_rows)(context, self.reader, id, equalities, sink),
            RelationSource::History(id) => context.history(id).rows.into_iter().try_for_each(|row| sink(row).map(drop)),
            _ => Ok(()),
        };
        let query_context = QueryContext {
            user: directory[self.reader].name.clone(),
            account_groups: groups(PrincipalKind::Group),
            workspace_groups: groups(PrincipalKind::WorkspaceGroup),
            metastore: SecurableId::METASTORE.uuid(),
            catalog: context.session.name_context.catalog.clone(),
            schema: context.session.name_context.schema.clone(),
            now: context.statement.now,
            generate: &generate,
        };
        work(context.statement.runner, &query_context)
    }

    pub fn context(&self) -> ReadContext<'s> {
        self.context
    }

    /// What a relation that this builder made stands for.
    pub fn relation_source(&self, id: RelationId) -> &RelationSource {
        &self.relation_sources[id.0]
    }

    /// The table version that a relation reads, if it uses time travel.
    pub fn version_of(&self, id: RelationId) -> Option<usize> {
        self.versions.get(&id).copied()
    }

    /// Whether anything built so far refers to this view or function.
    pub fn has_reached(&self, id: SecurableId) -> bool {
        self.relations.contains_key(&RelationSource::Object(id))
            || self.functions.contains_key(&RelationSource::Object(id))
    }

    /// Whether a table whose columns are unknown was read.
    pub fn has_unknown_columns(&self) -> bool {
        self.relations.values().any(|relation| matches!(&relation.content, Content::Table(table) if table.assumed))
    }

    /// The scope of the statement itself: its names in the session's namespace, and its parameters.
    pub fn statement_scope(&mut self, references: References) -> Result<Scope> {
        let mut scope = self.scope(&self.context.session.name_context, references)?;
        let parameters = self.context.statement.parameters.borrow();
        let variable = |one: &Parameter| {
            let name = format!(":{}", one.name.as_ref()?.to_lowercase());
            Some(query::Variable { qualifier: Vec::new(), name, value: one.typed() })
        };
        scope.variables.extend(parameters.iter().filter_map(variable));
        Ok(scope)
    }

    /// The scope of some SQL: the relations, functions and variables that its names refer to.
    pub fn scope(&mut self, name_context: &NameContext, references: References) -> Result<Scope> {
        if self.depth == DEEPEST_NESTING {
            return Err(
                Class::LIMIT_EXCEEDED.error(format!("Views and functions nest more than {DEEPEST_NESTING} deep."))
            );
        }
        self.depth += 1;
        let mut scope = Scope { variables: self.variables(name_context), ..Scope::default() };
        for name in references.relations {
            let relation = self.relation(name_context, &name)?;
            scope.relations.push((name, relation));
        }
        for name in references.functions {
            let function = match self.context.session.temporaries.function(name_context, &name) {
                Some((key, function)) => {
                    self.function(RelationSource::Temporary(key.clone()), vec![key.clone()], Some(function))?
                }
                None => self.stored_function(&name_context.full_name(Kind::Function, &name)?)?,
            };
            scope.functions.push((name, function));
        }
        self.depth -= 1;
        Ok(scope)
    }

    /// The variables that names can refer to, innermost first.
    fn variables(&self, name_context: &NameContext) -> Vec<query::Variable> {
        let scopes = self.context.variable_scopes();
        let visible = match (name_context.sees_temporaries, name_context.sees_block_variables) {
            (false, _) => &[],
            (true, false) => &scopes[..1],
            (true, true) => scopes,
        };
        let of_scope = |scope: &'s VariableScope| {
            scope.variables.iter().map(|(name, variable)| query::Variable {
                qualifier: scope.qualifier.clone(),
                name: name.clone(),
                value: variable.current.clone(),
            })
        };
        visible.iter().rev().flat_map(of_scope).collect()
    }

    fn register(&mut self, source: RelationSource, name: Vec<String>, content: Content) -> Arc<Relation> {
        self.relation_sources.push(source);
        Arc::new(Relation { id: RelationId(self.relation_sources.len() - 1), name, content })
    }

    /// Everything that a scope reads, and whether it names each directly. What masks and filters read is left out.
    pub fn sources(&self, scope: &Scope) -> BTreeMap<RelationSource, bool> {
        let (mut found, mut seen, mut pending) =
            (BTreeMap::new(), std::collections::HashSet::new(), vec![(scope, true)]);
        while let Some((scope, direct)) = pending.pop() {
            if !seen.insert((std::ptr::from_ref(scope), direct)) {
                continue;
            }
            for (_, relation) in &scope.relations {
                let source = self.relation_source(relation.id);
                *found.entry(source.clone()).or_default() |= direct;
                if let Content::View(view) = &relation.content {
                    pending.push((&view.scope, direct && matches!(source, RelationSource::Temporary(_))));
                }
            }
            pending.extend(scope.functions.iter().map(|(_, function)| (&function.scope, direct)));
        }
        found.retain(|source, _| matches!(source, RelationSource::Object(_) | RelationSource::Path(_)));
        found
    }
}
