//! One scan of a built-in table, and the objects that it covers.

use lakeward_catalog::{Action, Audience, Kind, Metastore, PrincipalId, Realm, SecurableId};
use lakeward_query::{EqualityFilter, RowSink};
use lakeward_types::{Result, Row};

use crate::context::ReadContext;
use crate::names::root_of;

/// With more names than this, it is quicker to go through a container than to look each one up.
const MOST_LOOKUPS: usize = 100;

/// A scan of a built-in table: who reads it, and the query's equality filters.
pub struct SystemTableScan<'a> {
    pub context: ReadContext<'a>,
    pub metastore: &'a Metastore,
    pub reader: PrincipalId,
    /// The catalog whose `information_schema` is read, unless that is `system`.
    pub catalog: Option<SecurableId>,
    pub equalities: &'a [EqualityFilter],
    pub sink: RowSink<'a>,
}

/// Whether a column holds the name of an object of this kind.
fn is_name_column(kind: Kind, column: &str) -> bool {
    match kind {
        // These name the key that a foreign key refers to, which may be anywhere.
        _ if column.starts_with("unique_constraint_") => false,
        Kind::Catalog => column == "catalog_name" || column.ends_with("_catalog"),
        Kind::Schema => column == "schema_name" || column.ends_with("_schema"),
        Kind::Table => column == "table_name",
        Kind::Volume => column == "volume_name",
        Kind::Function => column == "routine_name" || column == "specific_name",
        _ => false,
    }
}

impl SystemTableScan<'_> {
    /// The values that the query's equality filter allows in a column, if it has such a filter.
    pub fn filter_values(&self, is_column: impl Fn(&str) -> bool) -> Option<std::collections::BTreeSet<&str>> {
        let equality = self.equalities.iter().find(|equality| is_column(&equality.column))?;
        Some(equality.values.iter().map(String::as_str).collect())
    }

    /// How much the rows may reveal. It depends on the reader, who for a materialized view's query is the view's owner.
    pub fn audience(&self) -> Audience {
        if self.context.is_restricted(self.reader) { Audience::Only(self.reader) } else { Audience::Unrestricted }
    }

    /// Whether the reader may do something.
    pub fn allows(&self, action: Action, id: SecurableId) -> bool {
        self.metastore.allows(self.reader, action, id)
    }

    /// The objects of a kind that pass the query's filters, in every catalog and regardless of the reader's privileges.
    pub fn all_matching_objects(&self, kind: Kind) -> Vec<SecurableId> {
        self.wanted_objects(kind, &|_| true)
    }

    /// The objects that pass the query's filters, in the catalogs that this `information_schema` covers.
    fn candidates(&self, kind: Kind) -> Vec<SecurableId> {
        self.wanted_objects(kind, &|id| {
            self.metastore[id].realm != Realm::Legacy && self.catalog.is_none_or(|only| only == id)
        })
    }

    fn wanted_objects(&self, kind: Kind, is_wanted_catalog: &dyn Fn(SecurableId) -> bool) -> Vec<SecurableId> {
        let metastore = self.metastore;
        let parents = kind
            .container()
            .map_or_else(|| vec![root_of(kind)], |container| self.wanted_objects(container, is_wanted_catalog));
        let found: Vec<_> = match self.filter_values(|column| is_name_column(kind, column)) {
            _ if kind == Kind::Metastore => parents,
            Some(names) if names.len() <= MOST_LOOKUPS => parents
                .iter()
                .flat_map(|parent| names.iter().filter_map(|name| metastore.child(*parent, kind, name)))
                .collect(),
            Some(names) => {
                let children = parents.iter().flat_map(|parent| metastore.children(*parent, kind));
                children.filter(|id| names.contains(metastore[*id].name())).collect()
            }
            None => parents.iter().flat_map(|parent| metastore.children(*parent, kind)).collect(),
        };
        found.into_iter().filter(|id| kind != Kind::Catalog || is_wanted_catalog(*id)).collect()
    }

    /// Hands rows to the query, until it has enough.
    pub fn emit(&self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        rows.into_iter().map(self.sink).find(|is_wanted| !matches!(is_wanted, Ok(true))).transpose().map(drop)
    }

    /// Emits the rows about each object in the namespace of `kind` that the reader may know of.
    pub fn rows_per_object<R: IntoIterator<Item = Row>>(
        &self,
        kind: Kind,
        rows: impl Fn(SecurableId) -> R,
    ) -> Result<()> {
        let known = self.candidates(kind).into_iter().filter_map(|id| {
            // Most objects have no rows in most views, and finding that out is cheaper than the access check.
            let mut rows = rows(id).into_iter().peekable();
            (rows.peek().is_some() && self.allows(Action::Know, id)).then_some(rows)
        });
        self.emit(known.flatten())
    }

    /// An object's name, with one value for each part.
    pub fn name(&self, id: SecurableId) -> Row {
        self.metastore.name_parts(id).into_iter().map(Into::into).collect()
    }
}
