//! The API for programs such as servers: statements with typed parameters, results in batches, and the catalog as typed
//! values. Each call is authorized and audited like the equivalent statement. None of this is stable.

use std::sync::Arc;

use chrono::TimeDelta;
use lakeward_catalog::{Action, Privilege, Role, StoragePath};
use lakeward_syntax::Source;
use lakeward_syntax::ast::{Direction, Ident, Name, Object, ObjectType, Properties, Statement, TokenType};
use lakeward_types::{Error, Position, Result};

use super::{Attribution, Outcome, Session};
use crate::context::Parameter;
use crate::database::Database;
use crate::planning::{Planner, StatementPlan, answer};
use crate::state::{Attributes, AuditEvent, Events, TokenId, TokenKind};
use crate::statements::{
    Described, ExternalLink, FileInfo, GrantInfo, LineageEdge, ObjectInfo, Page, PageRequest, PolicyInfo, RowBatches,
    Substitutions, TokenInfo,
};

#[doc(hidden)]
impl Session {
    /// Runs a statement whose `:name` and `?` markers take these values. Widgets are not used for markers.
    pub fn execute_with(&mut self, source: &Source, parameters: &[Parameter]) -> Outcome<RowBatches> {
        self.execute_source(source, |planner| {
            let statement = lakeward_syntax::parse(source, &mut Substitutions::with(planner.context, parameters))?;
            planner.statement_in_batches(statement)
        })
    }

    /// Runs one statement as a client sent it: like [`Self::execute_with`], but `$name` is not replaced.
    pub fn execute_text(&mut self, text: &str, parameters: &[Parameter]) -> Outcome<RowBatches> {
        self.execute_with_blocks(None, Position::default(), |planner| {
            planner.context.track_named_variables(text);
            let mut substitutions = Substitutions::with(planner.context, parameters);
            planner.statement_in_batches(lakeward_syntax::parse_dynamic(text, Position::default(), &mut substitutions)?)
        })
        .without_position()
    }

    /// Like [`Self::execute_text`], for a statement that a program sent from a line of a file.
    pub fn execute_sent(&mut self, source: &Source, parameters: &[Parameter]) -> Outcome<RowBatches> {
        self.execute_source(source, |planner| {
            let mut substitutions = Substitutions::with(planner.context, parameters);
            let statement = lakeward_syntax::parse_dynamic(source.text(), source.position(), &mut substitutions)?;
            planner.statement_in_batches(statement)
        })
    }

    /// Like [`Self::execute_text`], for a question about what exists. Nothing missing is assumed.
    pub fn probe(&mut self, text: &str) -> Result<RowBatches> {
        let assumes_missing = std::mem::take(&mut self.state.assumes_missing);
        let outcome = self.execute_text(text, &[]);
        self.state.assumes_missing = assumes_missing;
        outcome.result
    }

    /// Runs statements that are all authorized before the first of them changes anything. None may depend on what
    /// another does.
    pub fn execute_together(&mut self, statements: &[Statement]) -> Result<()> {
        self.request(|planner| {
            let plans = statements.iter().map(|one| planner.statement(one.clone())).collect::<Result<Vec<_>>>()?;
            Ok(StatementPlan::Write(Box::new(|transaction| {
                plans.into_iter().try_for_each(|plan| plan.run_in(transaction).map(drop))
            })))
        })
    }

    /// Runs `work` as one change. If it fails, none of its statements has any effect on the database.
    pub fn atomically<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let database = self.database.clone();
        let write_lock = database.lock_for_write(&self.runner)?;
        let forget = self.attribution.as_ref().map(Attribution::savepoint);
        let result = database.atomically(&write_lock, |draft| {
            self.database = draft;
            let result = work(self);
            self.database = database.clone();
            result
        });
        result.inspect_err(|_| forget.into_iter().for_each(|forget| forget()))
    }

    /// Sets the current catalog and schema. Unlike `USE`, it does not need them to exist.
    pub fn set_namespace(&mut self, catalog: Option<&str>, schema: Option<&str>) {
        let names = &mut self.state.name_context;
        catalog.into_iter().for_each(|catalog| names.catalog = catalog.to_lowercase());
        schema.into_iter().for_each(|schema| names.schema = schema.to_lowercase());
    }

    /// Runs a statement that is already parsed. Its queries and expressions name a parameter as `` `:name` ``.
    pub fn execute_statement(&mut self, statement: &Statement, parameters: &[Parameter]) -> Outcome<RowBatches> {
        self.execute_with_blocks(None, Position::default(), |planner| {
            *planner.context.statement.parameters.borrow_mut() = parameters.to_vec();
            planner.context.track_named_variables(statement);
            planner.statement_in_batches(statement.clone())
        })
        .without_position()
    }

    /// What the user may see of an object, as `DESCRIBE` shows it.
    pub fn object(&mut self, object: &Object) -> Outcome<ObjectInfo> {
        self.execute_request(self.database.tick(), |planner| planner.object_info(object))
    }

    /// An object as the atomic request that is running has left it, for that request's reply.
    pub fn changed_object(&mut self, object: &Object) -> Result<ObjectInfo> {
        self.request(|planner| planner.changed_object_info(object))
    }

    /// A page of the objects of a kind that the user may see, in order of name. Without `within`, a kind that has
    /// containers is listed in the current one.
    pub fn list(&mut self, kind: ObjectType, within: Option<&Name>, page: &PageRequest) -> Outcome<Page<ObjectInfo>> {
        self.execute_request(self.database.tick(), |planner| planner.object_page(kind, within.cloned(), page.clone()))
    }

    /// The objects of a kind that [`Self::list`] leaves out because they are not bound to this workspace, for a user
    /// who may bind them.
    pub fn unbound(&mut self, kind: ObjectType) -> Result<Vec<ObjectInfo>> {
        self.request(|planner| planner.unbound_objects(kind))
    }

    /// The grants that reach an object, or those of them that reach a principal, as `SHOW GRANTS` lists them.
    pub fn grants(&mut self, on: &Object, principal: Option<&str>) -> Outcome<Vec<GrantInfo>> {
        self.execute_request(self.database.tick(), |planner| planner.grant_infos(principal.map(Ident::new), on))
    }

    /// The grants that reach an object, for the reply to a request that changed them. There are none if the user may
    /// no longer list them.
    pub fn changed_grants(&mut self, on: &Object) -> Result<Vec<GrantInfo>> {
        self.request(|planner| planner.changed_grant_infos(on))
    }

    /// The lineage of an object or of one of its columns, as `SHOW LINEAGE` lists it.
    pub fn lineage(
        &mut self,
        of: &Object,
        column: Option<&str>,
        direction: Option<Direction>,
    ) -> Outcome<Vec<LineageEdge>> {
        self.execute_request(self.database.tick(), |planner| {
            planner.lineage_edges(direction, of, column.map(Ident::new))
        })
    }

    /// The links of external lineage that lead to an object, or from it.
    pub fn external_links(&mut self, of: &Object, direction: Direction) -> Result<Vec<ExternalLink>> {
        self.request(|planner| planner.external_links(of, direction))
    }

    /// The policies on an object, or with `effective`, also those that it inherits.
    pub fn policies(&mut self, on: &Object, effective: bool) -> Result<Vec<PolicyInfo>> {
        self.request(|planner| planner.policy_infos(on, effective))
    }

    /// Whether an object or one of its columns has a tag. Any privilege on it will do, such as `APPLY TAG` alone.
    pub fn has_tag(&mut self, object: &Object, column: Option<&str>, key: &str) -> Result<bool> {
        self.request(|planner| {
            let id = planner.resolve_object(object)?;
            planner.require(Action::Know, id);
            let found = &planner.metastore[id];
            let tags = column.map_or(Some(&found.tags), |name| Some(found.table()?.column(name)?.tags));
            let has_tag = tags.is_some_and(|tags| tags.contains_key(key));
            answer(move |_| Ok(has_tag))
        })
    }

    /// Replaces all the properties of a catalog, schema or recipient. Unlike `ALTER`, it reserves no key.
    pub fn replace_properties(&mut self, of: &Object, properties: &Properties) -> Result<()> {
        self.request(|planner| planner.replace_properties(of, properties.clone())).map(drop)
    }

    /// Fails unless the user may register a table at a path from outside Databricks. Creating it has its own rights.
    pub fn require_external_use(&mut self, schema: &Object, url: &str) -> Result<()> {
        self.request(|planner| {
            let schema = planner.resolve_object(schema)?;
            planner.require_use(Privilege::ExternalUseSchema, schema);
            let location = planner.location_of(&StoragePath::parse(url)?)?;
            planner.require_use(Privilege::ExternalUseLocation, location);
            answer(|_| Ok(()))
        })
    }

    /// Sets some attributes, and removes those that are null.
    pub fn set_attributes(&mut self, of: &Described, changes: &Attributes) -> Result<()> {
        self.request(|planner| planner.set_attributes(of, changes.clone())).map(drop)
    }

    /// Where the requests for access to an object go, and the object that says so.
    pub fn destinations(&mut self, of: &Object) -> Result<Option<(Object, Attributes)>> {
        self.request(|planner| planner.destinations(of))
    }

    /// The file or folder at a path in a volume.
    pub fn file(&mut self, path: &str, with_contents: bool) -> Result<FileInfo> {
        self.request(|planner| planner.file_info(path, with_contents))
    }

    /// Stores a file in a volume, as `PUT` does.
    pub fn write_file(&mut self, path: &str, bytes: &Arc<[u8]>, overwrite: bool) -> Result<()> {
        let plan = |planner: &mut Planner| {
            let plan = planner.write_file(path, bytes.clone(), overwrite);
            planner.logged_without_sql(plan, &format!("uploading {path}"))
        };
        self.request(plan).map(drop)
    }

    pub fn create_folder(&mut self, path: &str) -> Result<()> {
        self.request(|planner| planner.create_folder(path)).map(drop)
    }

    /// Removes an empty folder of a volume.
    pub fn remove_folder(&mut self, path: &str) -> Result<()> {
        self.request(|planner| planner.remove_folder(path)).map(drop)
    }

    /// The tokens or OAuth secrets of a principal, or of everyone, as `SHOW TOKENS` lists them.
    pub fn tokens(&mut self, kind: TokenType, principal: Option<&str>) -> Result<Vec<TokenInfo>> {
        self.request(|planner| planner.token_infos(kind, principal.map(Ident::new)))
    }

    /// Exchanges the user's OAuth secret for an access token, and gives that with its lifetime.
    pub fn exchange_secret(&mut self, secret: &TokenId) -> Result<(String, TimeDelta)> {
        self.request(|planner| {
            planner.events.push(AuditEvent::other("accounts", "oidcTokenAuthorization", &[]));
            planner.exchange_secret(secret)
        })
    }

    /// Fails unless the user has an admin role.
    pub fn require_role(&mut self, role: Role) -> Result<()> {
        self.request(|planner| {
            planner.require_role(role);
            answer(|_| Ok(()))
        })
    }

    /// Whether any statement of this session has added to the audit log.
    pub fn is_audited(&self) -> bool {
        self.is_audited
    }

    /// Adds an event to the audit log, for a request whose statements add none.
    pub fn audit(
        &self,
        service: &str,
        action: &str,
        parameters: &[(&str, &str)],
        failure: Option<&Error>,
    ) -> Result<()> {
        let now = self.database.latest().time_at(self.database.read_clock());
        let event = AuditEvent::other(service, action, parameters).finished(self.state.user, now, failure);
        self.database.publish(None, Events { audit: vec![event], ..Events::default() })
    }

    pub(super) fn request<T>(&mut self, plan: impl Fn(&mut Planner) -> Result<StatementPlan<T>>) -> Result<T> {
        self.execute_request(self.database.tick(), plan).result
    }
}

#[doc(hidden)]
impl Database {
    /// The metastore as it is now. Later statements do not change it.
    pub fn metastore(&self) -> crate::MetastoreSnapshot {
        crate::MetastoreSnapshot(self.latest().state)
    }

    /// The name of the principal that a token lets in. An OAuth secret is no such token, and the token of a dropped or
    /// deactivated principal lets nobody in.
    pub fn token_holder(&self, id: &TokenId) -> Option<String> {
        self.holder(id, false)
    }

    /// Like [`Self::token_holder`], for an OAuth secret.
    pub fn secret_holder(&self, id: &TokenId) -> Option<String> {
        self.holder(id, true)
    }

    fn holder(&self, id: &TokenId, is_secret: bool) -> Option<String> {
        let latest = self.latest();
        let token = latest.state.api.valid_token(id, latest.time_at(self.read_clock()))?;
        let holder = &latest.state.metastore.directory[token.holder];
        ((token.kind == TokenKind::OAuthSecret) == is_secret && !holder.is_dropped() && !holder.is_deactivated)
            .then(|| holder.name.clone())
    }
}
