//! Objects as typed values, limited to what the user may see.

use std::collections::BTreeMap;
use std::sync::Arc;

use lakeward_catalog::{
    self as catalog, Action, Details, Function, Kind, Realm, SecurableId, SharedObject, Table, Tags,
};
use lakeward_syntax::ast::{Constraint, Ident, Name, Object, ObjectType, RemoteSource, Statement};
use lakeward_types::{DataType, Result, Timestamp};

use super::listing::is_of_listed_type;
use crate::context::ReadContext;
use crate::definition_ast;
use crate::names::kind_of;
use crate::planning::{Planner, StatementPlan, answer};
use crate::state::{Attributes, Subject};
use crate::system::table_type;

/// What `BROWSE` shows of an object, and more if the user may inspect it.
#[derive(Clone, Debug)]
pub struct ObjectInfo {
    /// The UUID that users see.
    pub id: String,
    pub kind: Kind,
    /// Its catalog, schema and name, as far as it has those.
    pub name: Vec<String>,
    pub owner: String,
    pub comment: Option<String>,
    pub tags: BTreeMap<String, String>,
    pub created_at: Timestamp,
    pub created_by: String,
    pub updated_at: Timestamp,
    pub updated_by: String,
    pub columns: Vec<ColumnInfo>,
    pub realm: Realm,
    /// The type of a relation, volume or connection, such as `MANAGED` or `POSTGRESQL`.
    pub subtype: String,
    /// Where the contents of a foreign or shared catalog come from.
    pub remote: Option<RemoteSource>,
    /// The values that a governed tag allows.
    pub allowed_values: Vec<String>,
    /// What `GRANT` accepts on it.
    pub grantable: catalog::PrivilegeSet,
    /// How many statements have read it.
    pub read_count: u64,
    /// None for a user who may only browse.
    pub details: Option<ObjectDetails>,
}

impl ObjectInfo {
    /// The object as a statement would name it.
    pub fn object(&self) -> Object {
        let parts = if crate::names::is_root(self.kind) { &[] } else { &self.name[..] };
        Object::new(definition_ast::object_type(self.kind), parts)
    }

    /// `certified` or `deprecated`, if it is either.
    pub fn certification(&self) -> Option<&str> {
        self.tags.get(catalog::Tag::CERTIFICATION).map(String::as_str)
    }
}

/// A column of an [`ObjectInfo`].
#[derive(Clone, Debug)]
pub struct ColumnInfo {
    pub name: String,
    pub data_type: DataType,
    pub is_nullable: bool,
    pub comment: Option<String>,
    pub tags: BTreeMap<String, String>,
}

/// The attributes of an object that `BROWSE` alone does not show.
#[derive(Clone, Debug)]
pub struct ObjectDetails {
    pub location: Option<String>,
    pub properties: BTreeMap<String, String>,
    /// The definition of a table or view, with its masks, filter and constraints.
    pub table: Option<Arc<Table>>,
    pub function: Option<Arc<Function>>,
    pub constraints: Vec<Constraint>,
    pub is_isolated: bool,
    pub is_read_only: bool,
    pub settings: catalog::Settings,
    /// The id and the name of an external location's credential.
    pub credential: Option<(String, String)>,
    pub sharing_id: Option<String>,
    pub shared_objects: Vec<SharedObjectInfo>,
    pub attributes: Attributes,
}

/// Something in a share.
#[derive(Clone, Debug)]
pub struct SharedObjectInfo {
    pub object: Object,
    pub entry: SharedObject,
    pub added_by: String,
}

/// Which part of a listing is wanted.
#[derive(Clone, Debug)]
pub struct PageRequest {
    /// The [`Page::next`] of the previous page. It is a name and not an offset, so changes between pages do not repeat
    /// or skip other objects.
    pub after: Option<String>,
    /// At least one item is returned, if there is one.
    pub limit: usize,
}

/// One page of a listing.
#[derive(Clone, Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// None on the last page.
    pub next: Option<String>,
}

impl Planner<'_> {
    /// Plans `DESCRIBE`, with a typed value as the result.
    pub fn object_info(&mut self, object: &Object) -> Result<StatementPlan<ObjectInfo>> {
        self.audit(&Statement::Describe { object: object.clone(), extended: true, column: None });
        let id = self.resolve_object(object)?;
        self.require(Action::Describe, id);
        answer(move |context| Ok(context.info(id)))
    }

    /// Like [`Self::object_info`], for the reply to an atomic request. If the request has changed the object, the
    /// user sees it whole, even if the change took away that right.
    pub fn changed_object_info(&mut self, object: &Object) -> Result<StatementPlan<ObjectInfo>> {
        let id = self.resolve_object(object)?;
        let is_changed = self.metastore.changed_objects().any(|changed| changed == id);
        if !is_changed {
            self.require(Action::Describe, id);
        }
        answer(move |context| Ok(context.info_within(id, |action| is_changed || context.allows(action, id))))
    }

    /// Plans a listing of the objects of a kind that this workspace may not use, and that the user may bind to it.
    pub fn unbound_objects(&mut self, written: ObjectType) -> Result<StatementPlan<Vec<ObjectInfo>>> {
        answer(move |context| {
            let unbound = context.metastore.restricted_objects().filter(|id| {
                context.metastore[*id].kind == kind_of(written)
                    && !context.allows(Action::See, *id)
                    && context.allows(Action::Bind, *id)
            });
            Ok(unbound.map(|id| context.info_within(id, |_| true)).collect())
        })
    }

    /// Plans one page of a listing of objects, as typed values.
    pub fn object_page(
        &mut self,
        written: ObjectType,
        within: Option<Name>,
        page: PageRequest,
    ) -> Result<StatementPlan<Page<ObjectInfo>>> {
        let parent = self.listed_parent(kind_of(written), within)?;
        answer(move |context| {
            let metastore = context.metastore;
            let later = metastore.children_after(parent, kind_of(written), page.after.as_deref());
            let mut visible =
                later.filter(|id| is_of_listed_type(written, metastore[*id].kind) && context.allows(Action::See, *id));
            let items: Vec<_> = visible.by_ref().take(page.limit.max(1)).map(|id| context.info(id)).collect();
            let next = visible.next().and_then(|_| items.last()?.name.last().cloned());
            Ok(Page { items, next })
        })
    }
}

impl ReadContext<'_> {
    /// Describes an object that the user may see.
    pub fn info(self, id: SecurableId) -> ObjectInfo {
        self.info_within(id, |action| self.allows(action, id))
    }

    fn info_within(self, id: SecurableId, allows: impl Fn(Action) -> bool) -> ObjectInfo {
        let (metastore, object) = (self.metastore, &self.metastore[id]);
        let tags = |tags: &Tags| tags.iter().map(|(key, tag)| (key.clone(), tag.value.clone())).collect();
        let shown = object.table().filter(|_| allows(Action::Describe));
        let columns = shown.into_iter().flat_map(|table| &table.columns).map(|column| ColumnInfo {
            name: column.name.to_string(),
            data_type: column.data_type.clone(),
            is_nullable: !column.not_null,
            comment: column.comment.map(String::from),
            tags: tags(column.tags),
        });
        ObjectInfo {
            id: id.uuid(),
            kind: object.kind,
            name: metastore.name_parts(id).into_iter().map(String::from).collect(),
            owner: metastore.principal_name(object.owner).to_string(),
            comment: object.comment.clone(),
            tags: tags(&object.tags),
            created_at: object.created.at,
            created_by: metastore.principal_name(object.created.by).to_string(),
            updated_at: object.altered().at,
            updated_by: metastore.principal_name(object.altered().by).to_string(),
            columns: columns.collect(),
            realm: object.realm,
            subtype: object.connection_type().unwrap_or_else(|| table_type(metastore, object)).to_string(),
            remote: metastore.restrictions(id).remote.as_ref().map(|source| match source {
                catalog::RemoteSource::Connection(id) => RemoteSource::Connection(Ident::new(metastore[*id].name())),
                catalog::RemoteSource::Share { provider, share } => {
                    RemoteSource::Share { provider: Ident::new(metastore[*provider].name()), share: Ident::new(share) }
                }
            }),
            allowed_values: if let Details::GovernedTag(values) = &object.details { values.listed() } else { &[] }
                .to_vec(),
            grantable: object.grantable(),
            read_count: self.statement.activity.read_count(id),
            details: allows(Action::Inspect).then(|| self.details(id)),
        }
    }

    fn details(self, id: SecurableId) -> ObjectDetails {
        let (metastore, object, restrictions) = (self.metastore, &self.metastore[id], self.metastore.restrictions(id));
        let constraints = object.table().into_iter().flat_map(|table| &table.constraints);
        let shared = object.share().into_iter().flat_map(|share| &share.objects);
        let shared = shared.filter(|entry| metastore[entry.id].is_live()).map(|entry| SharedObjectInfo {
            object: self.object(entry.id),
            entry: entry.clone(),
            added_by: metastore.principal_name(entry.added.by).to_string(),
        });
        ObjectDetails {
            location: object.url().map(String::from),
            properties: object.properties.clone(),
            table: object.table().cloned(),
            function: object.function().cloned(),
            constraints: constraints.map(|one| definition_ast::constraint(metastore, one)).collect(),
            is_isolated: restrictions.is_isolated,
            is_read_only: restrictions.is_read_only,
            settings: object.settings,
            credential: object.credential().map(|id| (id.uuid(), metastore[id].name().to_string())),
            sharing_id: if let Details::Recipient { sharing_id } = &object.details {
                sharing_id.as_deref()
            } else {
                None
            }
            .map(String::from),
            shared_objects: shared.collect(),
            attributes: self.attributes(&Subject::Object(id)),
        }
    }
}
