//! `SHOW ACCESS`, on objects and on columns.

use lakeward_catalog::{Action, Holder, PrincipalKind, Privilege};
use lakeward_syntax::ast::{Ident, Object};
use lakeward_types::Result;

use crate::exposure::{ColumnAccess, Exposure};
use crate::planning::{Planner, StatementPlan, answer};
use crate::result_table::{row, table};
use crate::system;

/// Some of those who can use a privilege on an object.
#[derive(Clone, Debug)]
pub struct Holders {
    pub first: Vec<HolderInfo>,
    /// How many there are in all.
    pub count: usize,
}

/// A principal or recipient who can use a privilege, and by which routes.
#[derive(Clone, Debug)]
pub struct HolderInfo {
    pub name: String,
    /// None for a recipient.
    pub kind: Option<PrincipalKind>,
    pub via: String,
}

impl Planner<'_> {
    /// Plans `SHOW ACCESS`.
    pub(super) fn show_access(&mut self, principal: Option<Ident>, on: Option<Object>) -> Result<StatementPlan> {
        let holder = principal.map(|name| self.holder(&name)).transpose()?;
        let on = on.map(|object| self.resolve_object(&object)).transpose()?;
        self.require_access_question(holder, on);
        answer(move |context| {
            let metastore = &context.metastore;
            let holders = Vec::from_iter(holder);
            let found =
                system::access(metastore, holder.map(|_| &holders[..]), system::objects_in_scope(metastore, on))?;
            let rows = found.into_iter().map(|access| {
                let (object_type, object) = (metastore[access.on].kind.keyword(), metastore.full_name(access.on));
                row![
                    metastore.holder_name(access.holder),
                    access.privilege.name(),
                    object_type,
                    object,
                    metastore.access_via(access)
                ]
            });
            Ok(table("principal, privilege, object_type, object, via", rows))
        })
    }

    /// Plans the part of `SHOW ACCESS` that is about one privilege on the object itself. It explains only the first
    /// holders whose names contain `filter`: recipients, then groups, then everyone else.
    pub fn holders(
        &mut self,
        on: &Object,
        privilege: Privilege,
        filter: &str,
        limit: usize,
    ) -> Result<StatementPlan<Holders>> {
        let (on, filter) = (self.resolve_object(on)?, filter.to_lowercase());
        self.require(Action::ShowGrants, on);
        answer(move |context| {
            let metastore = context.metastore;
            let kind =
                |holder| if let Holder::Principal(id) = holder { Some(metastore.directory[id].kind) } else { None };
            let all = metastore.holders(privilege, on);
            let mut found =
                Vec::from_iter(all.filter(|one| metastore.holder_name(one.holder).to_lowercase().contains(&filter)));
            found.sort_by_key(|one| (kind(one.holder).map(|kind| !kind.is_group()), metastore.holder_name(one.holder)));
            let first = found.iter().take(limit).map(|access| HolderInfo {
                name: metastore.holder_name(access.holder).to_string(),
                kind: kind(access.holder),
                via: metastore.access_via(*access),
            });
            Ok(Holders { first: first.collect(), count: found.len() })
        })
    }

    /// Plans `SHOW ACCESS ON COLUMN`.
    pub(super) fn show_column_access(
        &mut self,
        principal: Option<Ident>,
        on: &Object,
        column: Ident,
    ) -> Result<StatementPlan> {
        let holders = principal.map(|name| self.holder(&name)).transpose()?.map(|holder| [holder]);
        let id = self.resolve_object(on)?;
        self.require_access_question(holders.map(|[holder]| holder), Some(id));
        if self.hides_names {
            self.require(Action::See, id);
        }
        answer(move |context| {
            let (metastore, exposure, relation) = (&context.metastore, Exposure::new(context), context.emulated(id)?);
            let column = super::table::named_column(relation, &column)?;
            let audience = context.audience();
            system::remark_on_hidden_rows(context, audience);
            let mut rows = Vec::new();
            for (stored, column) in exposure.stored_columns(id, column) {
                // A view must not reveal the table behind it.
                let is_visible = audience.may(metastore, Action::See, stored);
                let name = if is_visible {
                    format!("{}.{}", metastore.full_name(stored), column.name)
                } else {
                    "(hidden)".into()
                };
                let all = exposure.column_access(stored, &[column], holders.as_ref().map(|one| &one[..]));
                let is_shown = |entry: &ColumnAccess| {
                    (is_visible || entry.access.on == id)
                        && system::is_access_visible(metastore, audience, entry.access)
                };
                for entry in all.into_iter().filter(is_shown) {
                    rows.push(
                        [
                            row![metastore.holder_name(entry.access.holder), &name],
                            system::column_access_cells(metastore, &entry),
                        ]
                        .concat(),
                    );
                }
                system::check_size(rows.len())?;
            }
            Ok(table(&format!("principal, column, {}", system::COLUMN_ACCESS_COLUMNS), rows))
        })
    }
}
