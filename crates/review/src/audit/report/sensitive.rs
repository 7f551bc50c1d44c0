//! Who sees sensitive columns in the clear, and by which route.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use lakeward_catalog::{Access, ColumnRef, Holder, Kind, Metastore, SecurableId};
use lakeward_engine::exposure::{ColumnVisibility, Exposure};

use super::similar::Governance;
use crate::audit::section::{Section, Tally, name_with_size};
use crate::sensitive::SensitiveTags;

/// That a reader sees one of a table's sensitive columns in the clear.
struct Sighting {
    /// The column's place among the sensitive ones.
    column: usize,
    holder: Holder,
    /// None for the table itself.
    route: Option<SecurableId>,
    is_filtered: bool,
    /// Whether the route gives something that is computed from the column, such as `upper(email)`.
    is_computed: bool,
}

pub fn seen_in_the_clear(exposure: &Exposure, sensitive: &SensitiveTags) -> Section {
    let (metastore, mut known, mut found) =
        (exposure.metastore(), HashMap::new(), BTreeMap::<_, (Tally, Access)>::new());
    for (table, columns) in sensitive_columns(exposure, sensitive) {
        let columns = Vec::from_iter(columns.into_values());
        let governance = Governance::of(metastore, table).filter(|_| !exposure.has_other_routes(table));
        let seen = match governance.map(|governance| (governance, Vec::from_iter(columns.iter().map(|it| it.name)))) {
            Some(key) => Rc::clone(known.entry(key).or_insert_with(|| sightings(exposure, table, &columns))),
            None => sightings(exposure, table, &columns),
        };
        for &Sighting { column, holder, route, is_filtered, is_computed } in seen.iter() {
            let on = route.unwrap_or(table);
            let Some(privilege) = exposure.read_privilege(on) else { continue };
            let (tally, _) = found
                .entry((holder, metastore[table].parent(), route, is_filtered, is_computed))
                .or_insert((Tally::default(), Access { holder, privilege, on }));
            tally.add(|| format!("{}.{}", metastore.full_name(table), columns[column].name));
        }
    }
    let mut found = Vec::from_iter(found);
    // Those who reach the most people come first: outsiders, then everyone, then groups.
    found.sort_by_cached_key(|((holder, schema, ..), _)| {
        let reach = match holder {
            Holder::Recipient(_) => None,
            Holder::Principal(id) => Some((!id.is_everyone(), !metastore.directory[*id].kind.is_group())),
        };
        (reach, metastore.holder_name(*holder), schema.map(|id| metastore.full_name(id)))
    });
    let rows = found.into_iter().map(|((holder, _, route, is_filtered, is_computed), (columns, access))| {
        let route = route.map_or("the table itself".to_string(), |id| metastore.sql_object(id));
        let route = if is_computed { format!("computed by {route}") } else { route };
        let rows = if is_filtered { "some" } else { "all" };
        vec![reader_name(metastore, holder), columns.text(), route, rows.to_string(), metastore.access_via(access)]
    });
    let explanation = "These readers see the true values of columns that have a sensitive tag or a mask. A group stands \
                       for its members. They see only some rows if a row filter or other data decides which. \
                       A computed value, such as a sum or a change of case, may reveal little or everything.";
    Section::new("Sensitive columns in the clear", explanation, &["who", "columns", "route", "rows", "via"]).with(rows)
}

fn reader_name(metastore: &Metastore, holder: Holder) -> String {
    match holder {
        Holder::Principal(id) => name_with_size(metastore, id),
        Holder::Recipient(id) => format!("recipient {}", metastore[id].name()),
    }
}

/// The stored columns that are masked, or that have a sensitive tag on them, above them or on a view of them.
fn sensitive_columns<'s>(
    exposure: &Exposure<'s>,
    sensitive: &SensitiveTags,
) -> BTreeMap<SecurableId, BTreeMap<u32, ColumnRef<'s>>> {
    let (metastore, mut found) = (exposure.metastore(), BTreeMap::<_, BTreeMap<_, _>>::new());
    for id in metastore.everything().filter(|id| !metastore[*id].realm.is_built_in()) {
        let Some(table) = metastore[id].table() else { continue };
        let is_whole =
            metastore.self_and_ancestors(id).any(|level| sensitive.first_match(&metastore[level].tags).is_some());
        let tagged = table.columns.iter().filter(|column| is_whole || sensitive.first_match(column.tags).is_some());
        let masked = metastore.possible_protections(id).into_iter().filter_map(|(column, _)| column);
        for column in tagged.chain(masked) {
            let stored =
                if metastore[id].kind == Kind::View { exposure.stored_columns(id, column) } else { vec![(id, column)] };
            for (table, column) in stored {
                found.entry(table).or_default().insert(column.id, column);
            }
        }
    }
    found
}

/// The readers of these columns, without the members of a group that sees the same by the same route.
fn sightings<'s>(exposure: &Exposure<'s>, table: SecurableId, columns: &[ColumnRef<'s>]) -> Rc<[Sighting]> {
    let mut readers = BTreeMap::<_, BTreeSet<_>>::new();
    for one in
        exposure.column_access(table, columns, None).into_iter().filter(|one| one.shown != ColumnVisibility::Masked)
    {
        let column = columns.iter().position(|column| column.id == one.column.id).unwrap_or_default();
        let is_computed = one.shown == ColumnVisibility::Computed;
        readers.entry((column, one.access.on, one.is_filtered, is_computed)).or_default().insert(one.access.holder);
    }
    let mut found = Vec::new();
    for ((column, route, is_filtered, is_computed), holders) in readers {
        let as_principal = |holder: &Holder| if let Holder::Principal(id) = holder { Some(*id) } else { None };
        let principals = holders.iter().filter_map(as_principal).collect();
        let outermost = exposure.metastore().directory.outermost(&principals).map(Holder::Principal);
        let recipients = holders.iter().copied().filter(|holder| as_principal(holder).is_none());
        let route = Some(route).filter(|route| *route != table);
        found.extend(outermost.chain(recipients).map(|holder| Sighting {
            column,
            holder,
            route,
            is_filtered,
            is_computed,
        }));
    }
    found.into()
}
