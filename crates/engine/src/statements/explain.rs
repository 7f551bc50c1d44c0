//! `EXPLAIN ACCESS`.

use std::collections::BTreeSet;

use lakeward_catalog::{
    Action, Argument, Audience, ColumnRef, Decision, Holder, Metastore, PrincipalId, Privilege, Protection, Right,
    SecurableId,
};
use lakeward_syntax::ast::{Ident, Object, Statement};
use lakeward_types::{Error, Result, Rows};

use crate::context::ReadContext;
use crate::planning::{Planner, StatementPlan, answer};
use crate::result_table::{row, table};
use crate::text::joined;

impl Planner<'_> {
    /// Plans `EXPLAIN ACCESS`, which plans the inner statement as some principal and lists its checks. The inner
    /// statement is not run.
    pub fn explain_access(
        &mut self,
        principal: Option<Ident>,
        statement: Statement,
    ) -> Result<StatementPlan<Vec<CheckInfo>>> {
        let who = principal.map_or(Ok(self.context.user), |name| self.principal(&name))?;
        match statement {
            Statement::Block(_) => {
                let error = Error::not_emulated("explaining a block, whose statements depend on each other");
                return Err(error.with_hint("explain its statements one by one"));
            }
            Statement::Call { .. } => {
                self.context.statement.remark("the statements in the procedure are checked only when they run".into());
            }
            _ => {}
        }
        let audience = self.context.audience();
        let mut inner_planner = Planner::new(ReadContext { user: who, assumes_missing: false, ..self.context });
        (inner_planner.may_assume, inner_planner.hides_names) = (false, audience != Audience::Unrestricted);
        let facts = self.context.statement.effects().facts.len();
        let planned = inner_planner.statement(statement).map(drop);
        self.context.statement.effects().facts.truncate(facts);

        let is_of_another = audience != Audience::Unrestricted && who != self.context.session.user;
        if is_of_another {
            let objects = Vec::from_iter(
                inner_planner.resolved.iter().copied().chain(inner_planner.requirements.iter().map(|one| one.on)),
            );
            // The names come first, so that the refusal is the same for one that exists and for one that does not.
            inner_planner.resolved.iter().for_each(|id| self.require_name_visible(*id));
            let containers = inner_planner.requirements.iter().filter(|one| one.action == Action::See);
            containers.for_each(|one| self.require(Action::See, one.on));
            let action = if planned.is_ok() { Action::ShowGrants } else { Action::See };
            objects.into_iter().for_each(|on| self.require(action, on));
        } else if planned.is_err() {
            inner_planner.require_resolved_names_visible();
        }
        let decision = inner_planner.decision();
        // A restricted user gets a refusal before any other error, as when the statement runs.
        if audience == Audience::Unrestricted || is_of_another || decision.is_allowed() {
            // A hint may suggest a name that only the other principal may see.
            planned.map_err(|error| Error { hint: error.hint.filter(|_| !is_of_another), ..error })?;
        }
        let reads_rows = inner_planner.requirements.iter().any(|requirement| {
            use Privilege::{Delete, Execute, Insert, Select, Update};
            matches!(requirement.action, Action::Use(Select | Insert | Update | Delete | Execute))
        });
        answer(move |context| Ok(check_infos(context.metastore, who, &decision, reads_rows, audience)))
    }

    /// Plans an explanation of whether a principal can use one privilege, as `ASSERT` decides it.
    pub fn explain_privilege(
        &mut self,
        name: &str,
        privilege: Privilege,
        on: &Object,
    ) -> Result<StatementPlan<Vec<CheckInfo>>> {
        let (who, on) = (self.principal(&Ident::new(name))?, self.resolve_object(on)?);
        self.require_access_question(Some(Holder::Principal(who)), Some(on));
        answer(move |context| {
            let decision = context.metastore.decide(who, Action::Use(privilege), on);
            Ok(check_infos(context.metastore, who, &decision, privilege == Privilege::Select, context.audience()))
        })
    }
}

/// One line of an explanation: a right that is needed, or a mask or filter that would apply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckInfo {
    pub privilege: String,
    pub object_type: &'static str,
    pub object: String,
    /// None for a mask or filter, which is no requirement.
    pub held: Option<bool>,
    pub reason: String,
    pub fix: Option<String>,
}

/// The result of `EXPLAIN ACCESS`.
pub(super) fn rows(checks: Vec<CheckInfo>) -> Rows {
    let row = |CheckInfo { privilege, object_type, object, held, reason, fix }| {
        row![privilege, object_type, object, held, reason, fix]
    };
    table("privilege, object_type, object, held: BOOLEAN, reason, fix", checks.into_iter().map(row))
}

/// The checks of a decision that the audience may know, and then the masks and filters of the tables that it reads.
fn check_infos(
    metastore: &Metastore,
    who: PrincipalId,
    decision: &Decision,
    reads_rows: bool,
    audience: Audience,
) -> Vec<CheckInfo> {
    let visible = audience.visible_checks(metastore, decision);
    let mut checks = Vec::from_iter(visible.iter().map(|check| CheckInfo {
        privilege: metastore.required_right_name(check),
        object_type: metastore[check.on].kind.keyword(),
        object: metastore.full_name(check.on),
        held: Some(check.held),
        reason: metastore.reason(check, audience),
        fix: metastore.fix(check, audience),
    }));
    // The privileges that MODIFY stands for give the same row.
    checks.dedup();
    let read = visible.iter().filter(|check| reads_rows && check.right == Right::Privilege(Privilege::Select));
    let tables: BTreeSet<_> =
        read.map(|check| check.on).filter(|id| audience.may(metastore, Action::Inspect, *id)).collect();
    checks.extend(tables.into_iter().flat_map(|id| protections(metastore, who, id, audience)));
    checks
}

/// A line for the row filter and for each mask that would apply.
fn protections(metastore: &Metastore, who: PrincipalId, id: SecurableId, audience: Audience) -> Vec<CheckInfo> {
    let (found, name) = (metastore.protections(who, id).unwrap_or_default(), metastore.full_name(id));
    let info = |masked: Option<ColumnRef>, protection| {
        let (privilege, object_type, object) = match masked {
            Some(column) => ("COLUMN MASK", "COLUMN", format!("{name}.{}", column.name)),
            None => ("ROW FILTER", metastore[id].kind.keyword(), name.clone()),
        };
        let reason = protection_reason(metastore, id, masked, protection, audience);
        CheckInfo { privilege: privilege.into(), object_type, object, held: None, reason, fix: None }
    };
    let masks = found.masks.iter().map(|(column, mask)| info(Some(*column), mask));
    found.row_filter.iter().map(|filter| info(None, filter)).chain(masks).collect()
}

/// Explains why a mask or filter applies: its function, its policy, and the tags that the policy matched.
fn protection_reason(
    metastore: &Metastore,
    id: SecurableId,
    masked: Option<ColumnRef>,
    protection: &Protection,
    audience: Audience,
) -> String {
    if !protection.is_visible_to(metastore, audience, id) {
        return "a policy".to_string();
    }
    let place = protection.call.origin.as_ref().map(|origin| format!(" ({origin})")).unwrap_or_default();
    let Some((level, policy)) = protection.policy else { return format!("{}{place}", protection.source()) };
    let tag =
        |key: &str, value: &str| if value.is_empty() { format!("tag {key}") } else { format!("tag {key} = {value}") };
    let on_objects = policy.when.iter().flat_map(|when| when.tags()).filter_map(|(key, _)| {
        metastore
            .inherited_tag(id, key)
            .map(|(holder, value)| format!("{} on {}", tag(key, value), metastore.sql_object(holder)))
    });
    let arguments = protection.call.arguments.iter().filter(|argument| matches!(argument, Argument::Column(_)));
    let columns =
        masked.into_iter().chain(arguments.filter_map(|argument| metastore[id].table()?.column(argument.text())));
    let tested: BTreeSet<_> = policy.matches.iter().flat_map(|(test, _)| test.tags()).map(|(key, _)| key).collect();
    let on_columns = columns.flat_map(|column| {
        tested.iter().filter_map(move |key| {
            Some(format!("{} on column {}", tag(key, &column.tags.get(key)?.value), column.name))
        })
    });
    let matched = Some(joined(on_objects.chain(on_columns), " and ")).filter(|tags| !tags.is_empty());
    format!(
        "{} on {}{place}{}",
        protection.source(),
        metastore.sql_object(level),
        matched.map(|tags| format!(", by {tags}")).unwrap_or_default()
    )
}
