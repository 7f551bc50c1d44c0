//! Resolving the names in a statement to principals and securables.

use lakeward_catalog::{Action, AllowedValues, Kind, Metastore, PrincipalId, Realm, SecurableId};
use lakeward_syntax::ast::{Ident, Name, Object, ObjectType};
use lakeward_types::{Error, Result, nearest, quote_identifier, quote_name};

use super::planner::Planner;
use crate::bootstrap;
use crate::class;
use crate::context::Missing;
use crate::names::{is_root, kind_of, root_of};

/// In a dump, a principal's name with this ending stands for a dropped principal.
pub const DROPPED_SUFFIX: &str = " (dropped)";
const ASSUME_HINT: &str = "if it exists outside this script, --assume-missing stands in for it";

/// How many names on either side of an assumed one may be suggested in its place.
const SUGGESTION_NEIGHBOURS: usize = 50;

/// Follows a path as far as it exists. Returns the last object found, and the index of the first missing part if there
/// is one.
fn longest_existing_prefix(
    metastore: &Metastore,
    root: SecurableId,
    path: &[(Kind, String)],
) -> (SecurableId, Option<usize>) {
    let mut reached = root;
    for (at, (kind, name)) in path.iter().enumerate() {
        match metastore.child(reached, *kind, name) {
            Some(child) => reached = child,
            None => return (reached, Some(at)),
        }
    }
    (reached, None)
}

impl Planner<'_> {
    /// Resolves an object that a statement names with its type, such as `TABLE t` or `METASTORE`.
    pub fn resolve_object(&mut self, object: &Object) -> Result<SecurableId> {
        let kind = kind_of(object.kind);
        if is_root(kind) {
            return Ok(root_of(kind));
        }
        let id = self.resolve_name(kind, &object.name)?;
        let exact =
            matches!(object.kind, ObjectType::StorageCredential | ObjectType::ServiceCredential | ObjectType::Model);
        if kind == Kind::Procedure {
            self.expect_kind(id, &[kind], "on a procedure")?;
        } else if exact && self.metastore[id].kind != kind {
            return Err(kind.not_found(&object.name.parts).at(object.name.position));
        }
        Ok(id)
    }

    /// Resolves a name among the kinds that share a namespace with `kind`.
    pub fn resolve_name(&mut self, kind: Kind, name: &Name) -> Result<SecurableId> {
        if kind.is_relation() && matches!(&name.parts[..], [_, path] if path.contains('/')) {
            return Err(Error::not_emulated("naming a table by its path, except to read it").at(name.position));
        }
        let path = self.context.session.name_context.name_path(kind, name)?;
        self.position = Some(name.position);
        if let Some(names) = &mut self.names {
            let parts = path.iter().map(|(_, part)| part.clone()).collect();
            names.push(Object {
                kind: crate::definition_ast::object_type(kind),
                name: Name { parts, position: name.position },
            });
        }
        self.resolve_path(kind, &path).map_err(|error| {
            let temporary = kind.is_relation()
                && self.context.session.temporaries.view(&self.context.session.name_context, name).is_some();
            if temporary {
                error.with_hint("a temporary view is no securable, and holds no rows of its own")
            } else {
                error
            }
            .at(name.position)
        })
    }

    /// Resolves a name under `IF EXISTS`. A missing object gives `None`, and is never assumed.
    pub fn resolve_if_exists(&mut self, kind: Kind, name: &Name) -> Result<Option<SecurableId>> {
        let path = self.context.session.name_context.name_path(kind, name)?;
        self.position = Some(name.position);
        match longest_existing_prefix(self.metastore, root_of(kind), &path) {
            (id, None) => Ok(Some(self.note_resolved(id))),
            (_, Some(0)) if path.len() > 1 && !self.context.assumes_missing => self.resolve_name(kind, name).map(Some),
            (parent, Some(_)) => {
                self.require_container_visible(parent);
                Ok(None)
            }
        }
    }

    /// Resolves the name of an object that is to be created. Returns its parent and its stored name.
    pub fn resolve_new_name(&mut self, kind: Kind, name: &Name) -> Result<(SecurableId, String)> {
        let mut path = self.context.session.name_context.name_path(kind, name)?;
        let (_, last) = path.pop().unwrap_or((kind, String::new()));
        self.position = Some(name.position);
        let parent =
            self.resolve_path(kind.container().unwrap_or(kind), &path).map_err(|error| error.at(name.position))?;
        Ok((parent, last))
    }

    /// Resolves a qualified path. A missing part is assumed if that is allowed, and is an error otherwise.
    pub fn resolve_path(&mut self, kind: Kind, path: &[(Kind, String)]) -> Result<SecurableId> {
        let (parent, missing) = longest_existing_prefix(self.metastore, root_of(kind), path);
        let Some(at) = missing else { return Ok(self.note_resolved(parent)) };
        let (missing_kind, name) = &path[at];
        if *missing_kind == Kind::GovernedTag
            && let Some(restart) = self.assume_system_tag(name)
        {
            return Err(restart);
        }
        let assumable = self.may_assume && !self.metastore[parent].realm.is_built_in();
        if assumable && self.context.assumes_missing {
            missing_kind.check_name(name)?;
            // A script may assume thousands of names, so each is compared only with its neighbours in the alphabet.
            let neighbours = self.metastore.children_around(parent, *missing_kind, name, SUGGESTION_NEIGHBOURS);
            let suggestion = self.suggestion(neighbours, name);
            let missing = Missing::Object { parent, kind: *missing_kind, name: name.clone(), suggestion };
            return Err(self.context.statement.assume(missing));
        }
        self.require_container_visible(parent);
        if *missing_kind == Kind::Table && bootstrap::is_unemulated_table(self.metastore, parent, name) {
            return Err(Error::not_emulated(format!("the table {}.{name}", self.metastore.full_name(parent))));
        }
        // If a table's schema is missing, Spark reports the table as not found. If its catalog is missing, it reports
        // the catalog.
        let blamed = if kind.is_relation() && at == 1 { path.len() - 1 } else { at };
        let names: Vec<_> = path[..=blamed].iter().map(|(_, name)| name).collect();
        let mut hints =
            Vec::from_iter((blamed != at).then(|| format!("there is no schema {}", quote_name(&names[..=at]))));
        hints.extend(self.suggestion(self.metastore.children(parent, *missing_kind), name));
        hints.extend((assumable && !self.context.session.is_confined).then(|| ASSUME_HINT.to_string()));
        Err(Error { hint: (!hints.is_empty()).then(|| hints.join("\n")), ..path[blamed].0.not_found(&names) })
    }

    /// The governed tag with this key, if there is one.
    pub fn governed_tag(&self, key: &str) -> Option<SecurableId> {
        let found = self.metastore.child(SecurableId::ALL_GOVERNED_TAGS, Kind::GovernedTag, key);
        if found.is_none() {
            self.assume_system_tag(key);
        }
        found
    }

    /// Databricks keeps adding to the families of system tags, so any key in such a family is assumed to exist. For
    /// such a key, this requests the assumption and returns the error that ends the attempt.
    fn assume_system_tag(&self, key: &str) -> Option<Error> {
        AllowedValues::of_system_key(key)
            .filter(|_| self.may_add_system_tag())
            .map(|_| self.context.statement.assume(Missing::SystemTag(key.into())))
    }

    /// Assumes that these columns exist, if the table's columns are unknown.
    pub fn assume_columns<'a>(&mut self, id: SecurableId, names: impl IntoIterator<Item = &'a Ident>) {
        for name in names.into_iter().filter(|name| self.may_assume && self.context.may_assume_column(id, &name.text)) {
            self.context.statement.assume(Missing::Column { table: id, name: name.text.clone() });
        }
    }

    /// Requires the right to see a container, before an error says that a name is not in it.
    fn require_container_visible(&mut self, parent: SecurableId) {
        if self.hides_names {
            self.require(Action::See, parent);
        }
    }

    /// A hint that names the candidate which is most like a missing name.
    fn suggestion(&self, candidates: impl Iterator<Item = SecurableId>, name: &str) -> Option<String> {
        let known = candidates.filter(|id| !self.metastore[*id].assumed);
        let visible = Vec::from_iter(known.filter(|id| !self.hides_names || self.context.allows(Action::See, *id)));
        let other = nearest(name, visible.iter().map(|id| self.metastore[*id].name()))?;
        let id = visible.iter().find(|id| self.metastore[**id].name() == other)?;
        Some(format!("did you mean {}?", self.metastore.sql_name(*id)))
    }

    /// Resolves a principal of any kind, including a workspace group.
    pub fn principal(&mut self, name: &Ident) -> Result<PrincipalId> {
        self.principal_or_assumed(name, lakeward_catalog::PrincipalKind::guess(&name.text))
    }

    /// Resolves a principal of any kind. If it has to be assumed, it gets the given kind.
    pub fn principal_or_assumed(&mut self, name: &Ident, kind: lakeward_catalog::PrincipalKind) -> Result<PrincipalId> {
        let directory = &self.metastore.directory;
        if let Some(id) = directory.find(&name.text) {
            return Ok(id);
        }
        if let Some(former) = name.text.strip_suffix(DROPPED_SUFFIX).filter(|_| self.context.mode.is_loading_dump()) {
            let missing = || self.context.statement.assume(Missing::FormerPrincipal(former.into()));
            return directory.find_former(former).ok_or_else(missing);
        }
        let assumable = self.may_assume && directory.displayed_as(&name.text).is_none();
        if assumable && self.context.assumes_missing {
            return Err(self.context.statement.assume(Missing::Principal { name: name.text.clone(), kind }));
        }
        let mut error = directory.not_found(&name.text).at(name.position);
        if assumable && !self.context.session.is_confined {
            error.hint = Some(error.hint.map_or(ASSUME_HINT.to_string(), |hint| format!("{hint}\n{ASSUME_HINT}")));
        }
        Err(error)
    }

    /// Resolves a principal that can receive a grant on this object, or own it.
    pub fn grantee(&mut self, name: &Ident, on: SecurableId) -> Result<PrincipalId> {
        let id = self.principal(name)?;
        if self.metastore.is_known_at(id, on) {
            return Ok(id);
        }
        let instead = if id == PrincipalId::USERS { "everyone is in `account users`" } else { "use an account group" };
        let hint = format!(
            "{} is a workspace group, which Unity Catalog does not know; {instead}",
            quote_identifier(&name.text)
        );
        Err(self.metastore.directory.not_found(&name.text).with_hint(hint).at(name.position))
    }

    /// Refuses an object that is not of a kind that the statement is for.
    pub fn expect_kind(&mut self, id: SecurableId, kinds: &[Kind], operation: &str) -> Result<()> {
        let (found, wanted) = (self.metastore[id].kind, kinds.first().copied().unwrap_or(Kind::Table));
        if kinds.contains(&found) {
            return Ok(());
        }
        // The kind of an assumed object was a guess, so it becomes the kind that the statement needs.
        if self.metastore[id].assumed && self.may_assume && self.context.assumes_missing {
            return Err(self.context.statement.assume(Missing::Kind { id, kind: wanted }));
        }
        self.require(Action::See, id);
        let (name, found) = (quote_name(self.metastore.name_parts(id)), found.keyword());
        let message = format!("The operation {operation} requires a {}. But {name} is a {found}.", wanted.keyword());
        Err(Error { position: self.position, ..class::WRONG_COMMAND_FOR_OBJECT_TYPE.error(message) })
    }

    /// Resolves a table whose rows or columns are to change. A view is an error.
    pub fn resolve_table(&mut self, name: &Name, operation: &str) -> Result<SecurableId> {
        let id = self.resolve_name(Kind::Table, name)?;
        self.expect_table(id, operation)?;
        Ok(id)
    }

    /// Refuses a relation that is not a table.
    pub fn expect_table(&mut self, id: SecurableId, operation: &str) -> Result<()> {
        // A dump restores the rows and keys of a materialized view, and of an assumed object that was thought to be a
        // view.
        let object = &self.metastore[id];
        let is_query = object.kind == Kind::View && object.table().is_some_and(|view| view.definition.is_some());
        if self.context.mode.is_loading_dump() && !is_query {
            return Ok(());
        }
        self.refuse_on_streaming_table(id, operation)?;
        self.expect_kind(id, &[Kind::Table], operation).map_err(|error| {
            let name = quote_name(self.metastore.name_parts(id));
            let message = format!("'{operation}' expects a table but {name} is a view.");
            Error { class: class::NO_ALTERNATIVE, message, ..error }
        })
    }

    /// Like [`Self::expect_table`], for an operation that a streaming table allows too.
    pub fn expect_any_table(&mut self, id: SecurableId, operation: &str) -> Result<()> {
        if self.metastore[id].kind.is_table() { Ok(()) } else { self.expect_table(id, operation) }
    }

    /// Refuses an operation if the object is a streaming table.
    pub fn refuse_on_streaming_table(&mut self, id: SecurableId, operation: &str) -> Result<()> {
        if self.metastore[id].kind != Kind::StreamingTable || self.context.mode.is_loading_dump() {
            return Ok(());
        }
        self.require(Action::See, id);
        let (class, why, hint) = match operation.starts_with("ALTER") {
            true => (
                class::INVALID_ALTER,
                "a streaming table's columns and properties come from its definition",
                Some(
                    "ALTER STREAMING TABLE sets masks, filters, tags and schedules, and CREATE OR REFRESH the rest"
                        .into(),
                ),
            ),
            false => (class::UNSUPPORTED_OPERATION, "it is not supported on streaming tables", None),
        };
        Err(Error {
            position: self.position,
            hint,
            ..class.error(format!("The operation {operation} is not allowed: {why}."))
        })
    }

    /// Whether an object is in `hive_metastore`.
    pub fn is_legacy(&self, id: SecurableId) -> bool {
        self.metastore[id].realm == Realm::Legacy
    }
}
