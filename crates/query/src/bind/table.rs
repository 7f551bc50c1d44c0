//! Tables and views. [`Binder::table`] is the only place where stored rows enter a plan, and it applies the table's
//! row filter and masks.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use datafusion::logical_expr::Operator;
use lakeward_types::{DataType, ResultColumn, Value, quote_identifier, quote_name};

use super::{Binder, BoundColumn, BoundColumns, BoundRelation, NameEnvironment, Result, fail};
use crate::plan::{ExprKind, GeneratedTable, PlanNode, QueryPlan, ScalarExpr, Slot};
use crate::values::coerce::can_cast;
use crate::values::plain;
use crate::{Call, CallArgument, ColumnId, Content, Relation, RelationName, Source, Table, View, class};

/// A table scan, with the reader's row filter and masks applied.
pub(crate) struct BoundTableScan {
    pub rows: BoundRelation,
    /// The index of each row in the stored table.
    pub position: ScalarExpr,
    /// Whether a mask or the filter calls another SQL function, aggregates, has a window or a limit, or is random.
    pub has_complex_policy: bool,
}

pub(super) fn column_with_lineage(relation: &Relation, name: &str, value: ScalarExpr) -> BoundColumn {
    let beneath = value
        .sources
        .iter()
        .flat_map(|sources| sources.iter())
        .map(|source| Source { direct: false, ..source.clone() });
    let own = Source { relation: relation.id, column: name.into(), direct: true };
    let sources: BTreeSet<_> = beneath.chain([own]).collect();
    BoundColumn::new(name, value.with_sources(Some(Arc::new(sources))))
}

/// Recognizes a condition that restricts a column to a list of strings, and returns the column and the strings.
fn equality(condition: &ScalarExpr) -> Option<(Slot, Vec<String>)> {
    let parts = &condition.arguments[..];
    let string = |value: &ScalarExpr| {
        if let Some(Value::String(text)) = value.as_constant() { Some(text.clone()) } else { None }
    };
    match (&condition.kind, parts) {
        (ExprKind::Compare(Operator::Eq), [left, right]) => left
            .as_slot()
            .zip(string(right))
            .or(right.as_slot().zip(string(left)))
            .map(|(slot, text)| (slot, vec![text])),
        (ExprKind::Or, _) => {
            let (slots, texts): (BTreeSet<_>, Vec<_>) =
                parts.iter().map(equality).collect::<Option<Vec<_>>>()?.into_iter().unzip();
            slots.first().filter(|_| slots.len() == 1).map(|slot| (*slot, texts.concat()))
        }
        _ => None,
    }
}

impl Binder<'_> {
    /// Looks up a table or view in the scope, and binds it.
    pub(super) fn relation_named(&self, name: &RelationName, env: &NameEnvironment) -> Result<BoundRelation> {
        match (env.scope.relations.iter().find(|(known, _)| known == name), name) {
            (Some((_, relation)), _) => self.relation(relation),
            (
                None,
                RelationName::Named { name, .. } | RelationName::History(name) | RelationName::Changes { name, .. },
            ) => fail(
                class::TABLE_OR_VIEW_NOT_FOUND,
                format!("The table or view {} cannot be found.", quote_name(&name.parts)),
            ),
            (None, RelationName::Files { path, .. }) => fail(
                class::TABLE_OR_VIEW_NOT_FOUND,
                format!("The table or view {} cannot be found.", quote_identifier(path)),
            ),
        }
    }

    fn relation(&self, relation: &Arc<Relation>) -> Result<BoundRelation> {
        let rows = match &relation.content {
            Content::Table(table) => return Ok(self.table(relation, table)?.rows),
            Content::View(view @ View { metrics: Some(metrics), .. }) => {
                self.in_definition(|| self.metric_view(relation, view, metrics))?
            }
            Content::View(view) => self.in_definition(|| self.view(relation, view))?,
            Content::Generated { columns, is_costly } => self.generated(relation, columns, *is_costly),
        };
        Ok(BoundRelation { plan: rows.plan, columns: rows.columns.qualified(&relation.name) })
    }

    /// Scans a table, and applies its row filter and masks.
    pub fn table(&self, relation: &Relation, table: &Table) -> Result<BoundTableScan> {
        let position = self.new_slot();
        let stored: Vec<_> = table.columns.iter().map(|column| (self.new_slot(), plain(&column.data_type))).collect();
        let pairs = || table.columns.iter().zip(&stored);
        let true_values: HashMap<_, _> =
            pairs().map(|(column, (slot, of))| (column.id, ScalarExpr::from_slot(*slot, of.clone()))).collect();
        let columns = pairs().map(|(column, (slot, of))| (*slot, (column.id, of.clone()))).collect();
        let mut plan: QueryPlan = PlanNode::TableScan { data: table.data.clone(), columns, position }.into();
        self.record_stored_slots(
            relation,
            pairs().map(|(column, (slot, _))| (*slot, Some(&column.name))).chain([(position, None)]),
        );

        let (before, mut calls) = (self.complex_construct_count.get(), 0);
        if let Some(filter) = &table.row_filter {
            plan = plan.filter(self.row_filter(filter, &true_values)?);
            calls += 1;
        }
        let (mut masks, mut columns) = (Vec::new(), BoundColumns::default());
        for (column, (slot, data_type)) in pairs() {
            let mut value = ScalarExpr::from_slot(*slot, data_type.clone());
            if let Some(mask) = &column.mask {
                let (masked, slot) = (self.mask(mask, &true_values, data_type)?, self.new_slot());
                value = ScalarExpr::from_slot(slot, masked.data_type.clone());
                masks.push((slot, masked));
                calls += 1;
            }
            columns.push(column_with_lineage(
                relation,
                &column.name,
                value.with_padding(matches!(column.data_type, DataType::Char(_))),
            ));
        }
        if calls > 0 {
            plan = PlanNode::SecurityBarrier { input: plan.extend(masks), table: quote_name(&relation.name) }.into();
        }
        columns.assumed.extend(table.assumed.then(|| (Arc::default(), relation.id)));
        let (rows, position) = (
            BoundRelation { plan, columns: columns.qualified(&relation.name) },
            ScalarExpr::from_slot(position, DataType::BigInt),
        );
        Ok(BoundTableScan { rows, position, has_complex_policy: self.complex_construct_count.get() - before > calls })
    }

    /// Records which relation and columns these slots read, if the binder is symbolic.
    fn record_stored_slots<'n>(&self, relation: &Relation, slots: impl Iterator<Item = (Slot, Option<&'n String>)>) {
        if let Some(stored) = &self.symbolic {
            stored.borrow_mut().extend(slots.map(|(slot, name)| (slot, (relation.id, name.cloned()))));
        }
    }

    /// Binds a row filter as a condition on the unmasked values.
    pub fn row_filter(&self, filter: &Call, true_values: &HashMap<ColumnId, ScalarExpr>) -> Result<ScalarExpr> {
        let verdict = self.policy_call(filter, true_values)?;
        if !matches!(verdict.data_type, DataType::Boolean | DataType::Void) {
            let name = quote_name(&filter.function.name);
            let message = format!("The row filter {name} returns \"{}\", not a boolean.", verdict.data_type);
            return fail(class::FILTER_NOT_BOOLEAN, message);
        }
        Ok(self.convert(verdict, &DataType::Boolean))
    }

    /// Binds a mask on the unmasked values, and casts its result to the column's type.
    pub fn mask(
        &self,
        mask: &Call,
        true_values: &HashMap<ColumnId, ScalarExpr>,
        data_type: &DataType,
    ) -> Result<ScalarExpr> {
        let masked = self.policy_call(mask, true_values)?;
        if *data_type == DataType::Void { Ok(masked) } else { self.cast(masked, data_type) }
    }

    /// Binds a call of a mask or row filter function on the unmasked values.
    fn policy_call(&self, call: &Call, true_values: &HashMap<ColumnId, ScalarExpr>) -> Result<ScalarExpr> {
        let argument = |argument: &CallArgument| match argument {
            CallArgument::Column(id) => true_values.get(id).cloned().map_or_else(
                || {
                    fail(
                        class::WITHOUT_SUGGESTION,
                        format!("A column that {} takes no longer exists.", quote_name(&call.function.name)),
                    )
                },
                Ok,
            ),
            CallArgument::Literal(literal) => {
                self.in_definition(|| self.expression(&literal.tree, &NameEnvironment::new(&crate::Scope::default())))
            }
        };
        let given = call.arguments.iter().map(|given| Ok((None, argument(given)?))).collect::<Result<_>>()?;
        self.call_routine(&call.function, self.with_defaults(&call.function, given, |value, to| self.cast(value, to))?)
    }

    fn view(&self, relation: &Relation, view: &View) -> Result<BoundRelation> {
        let rows = self.query(&view.query.tree, &NameEnvironment::new(&view.scope))?;
        let (mut seen, mut fields) = (HashMap::<_, usize>::new(), Vec::new());
        for (ResultColumn { name, data_type }, filled_by) in &view.columns {
            let earlier = seen.entry(filled_by.to_lowercase()).or_default();
            let Some(index) = rows.columns.indexes_of(filled_by).get(*earlier) else {
                let message = format!(
                    "The SQL query of view {} has an incompatible schema change and column {} cannot be resolved.",
                    quote_name(&relation.name),
                    quote_identifier(filled_by)
                );
                return fail(class::INCOMPATIBLE_VIEW_SCHEMA_CHANGE, message);
            };
            *earlier += 1;
            let (value, to) = (rows.columns.fields()[*index].value.clone(), plain(data_type));
            let is_wider = || {
                to == DataType::String
                    || crate::values::coerce::common(&value.data_type, &to).as_ref() == Some(&to)
                        && value.data_type != DataType::String
            };
            if to != DataType::Void && (!can_cast(&value.data_type, &to) || view.allows_only_widening && !is_wider()) {
                return fail(
                    class::CANNOT_UP_CAST_DATATYPE,
                    format!("Cannot up cast {} from \"{}\" to \"{to}\".", quote_identifier(name), value.data_type),
                );
            }
            fields.push(column_with_lineage(
                relation,
                name,
                if to == DataType::Void { value } else { self.convert(value, &to) },
            ));
        }
        // A view's `*` over an assumed table also includes the columns that were assumed after the view was created.
        let later = rows
            .columns
            .fields()
            .iter()
            .filter(|field| !rows.columns.assumed.is_empty() && !seen.contains_key(&field.name.to_lowercase()));
        fields.extend(later.map(|field| column_with_lineage(relation, &field.name, field.value.clone())));
        let mut stored = self.project(rows.plan, fields);
        stored.columns.assumed = rows.columns.assumed;
        Ok(stored)
    }

    fn generated(&self, relation: &Relation, result_columns: &[ResultColumn], is_costly: bool) -> BoundRelation {
        let slotted =
            |column: &ResultColumn| (self.new_slot(), ResultColumn::new(&column.name, plain(&column.data_type)));
        let table = Arc::new(GeneratedTable::new(relation.id, result_columns.iter().map(slotted).collect(), is_costly));
        let field = |(slot, column): &(Slot, ResultColumn)| {
            column_with_lineage(relation, &column.name, ScalarExpr::from_slot(*slot, column.data_type.clone()))
        };
        self.record_stored_slots(relation, table.columns.iter().map(|(slot, column)| (*slot, Some(&column.name))));
        self.generated_tables.borrow_mut().push(table.clone());
        BoundRelation { columns: table.columns.iter().map(field).collect(), plan: PlanNode::Generated(table).into() }
    }

    /// Tells the system tables of the equalities in a `WHERE` clause.
    pub(super) fn push_down_equalities(&self, condition: &ScalarExpr) {
        for (slot, values) in condition.conjuncts().iter().filter_map(equality) {
            self.generated_tables.borrow().iter().for_each(|table| table.restrict(slot, &values));
        }
    }
}
