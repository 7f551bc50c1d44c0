//! Translates bound plans to DataFusion's logical plans.
//!
//! In a correlated subquery every node is asked for [`Slot::ArgumentSet`], and keeps the rows of different argument
//! sets apart. The table of argument sets is joined in at the highest node that uses no parameter.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, Int64Array};
use datafusion::arrow::datatypes::{DataType as Arrow, Field, Schema};
use datafusion::common::{Column, NullEquality, NullHandling, UnnestOptions};
use datafusion::logical_expr::{
    EmptyRelation, Expr, Filter, Join, JoinConstraint, JoinType, LogicalPlan, LogicalPlanBuilder, Projection, Sort,
    SortExpr, lit,
};
use lakeward_types::Result;

use super::expression::{balanced, case, column};
use super::stage::{Stage, extend_input_slots, with_slots_read};
use crate::datafusion_error::MapDataFusionError;
use crate::plan::block::{RowBlock, unknown_slot};
use crate::plan::{PlanNode, QueryPlan, ScalarExpr, Slot, Slots, SortKey};

/// DataFusion finds a column by linear search, so a wider projection is computed in a stage of its own.
const MAX_PROJECTION_COLUMNS: usize = 500;
/// DataFusion's planning time grows faster than the plan, so nodes beyond this number run in a stage of their own.
const MAX_PLAN_NODES: usize = 100;

/// A DataFusion plan, with the column that holds each slot.
pub(super) struct LoweredPlan {
    pub plan: LogicalPlan,
    /// DataFusion's name for each slot. No two columns in one plan have the same.
    pub names: HashMap<Slot, String>,
}

impl LoweredPlan {
    /// A reference to the column that holds the slot.
    pub fn column(&self, slot: Slot) -> Result<Expr> {
        self.names.get(&slot).map(column).ok_or_else(unknown_slot)
    }

    /// Puts another node on top of the plan.
    pub fn wrap(self, step: impl FnOnce(Arc<LogicalPlan>) -> datafusion::error::Result<LogicalPlan>) -> Result<Self> {
        Ok(Self { plan: step(Arc::new(self.plan)).map_error()?, names: self.names })
    }

    pub fn sort(self, keys: Vec<SortExpr>) -> Result<Self> {
        if keys.is_empty() {
            return Ok(self);
        }
        self.wrap(|input| Ok(LogicalPlan::Sort(Sort { expr: keys, input, fetch: None })))
    }

    /// Joins two plans. A slot that both sides have refers to the left side's column.
    pub fn join(self, right: Self, kind: JoinType, filter: Option<Expr>) -> Result<Self> {
        let (sides, nulls) = ((Arc::new(self.plan), Arc::new(right.plan)), NullEquality::NullEqualsNothing);
        let join = Join::try_new(sides.0, sides.1, Vec::new(), filter, kind, JoinConstraint::On, nulls, false);
        let mut names = right.names;
        names.extend(self.names);
        Ok(Self { plan: LogicalPlan::Join(join.map_error()?), names })
    }
}

/// Whether the slot is an ordinary column, rather than a parameter or an argument set's number.
pub(super) fn is_column(slot: &Slot) -> bool {
    matches!(slot, Slot::Column(_))
}

/// Builds one DataFusion plan.
pub(super) struct PlanLowerer<'a> {
    pub stage: &'a Stage<'a>,
    names: Cell<usize>,
    steps: Cell<usize>,
    /// An estimate of the largest size of a row, which decides the batch size.
    pub row_bytes: Cell<usize>,
}

impl<'a> PlanLowerer<'a> {
    pub fn new(stage: &'a Stage<'a>) -> Self {
        Self { stage, names: Cell::new(0), steps: Cell::new(0), row_bytes: Cell::new(0) }
    }

    /// Lowers the plan and runs it.
    pub fn run(&self, plan: &QueryPlan, needed: &Slots) -> Result<RowBlock> {
        self.collect(self.lower(plan, needed)?, needed)
    }

    /// Lowers a plan. Nodes that DataFusion cannot run are run at once by the stage, and become scans of their rows.
    pub fn lower(&self, plan: &QueryPlan, needed: &Slots) -> Result<LoweredPlan> {
        let per_argument_set = needed.contains(&Slot::ArgumentSet);
        // A cross join must stay in the same plan as the filter above it, which the optimizer turns into a join
        // condition.
        let is_cross = matches!(&*plan.node, PlanNode::Join { condition, .. } if condition.as_constant().is_some());
        if self.steps.replace(self.steps.get() + 1) > MAX_PLAN_NODES && !is_cross {
            return self.scan(self.stage.run(plan, needed)?);
        }
        match &*plan.node {
            _ if per_argument_set && !plan.correlated => {
                let rows = self.lower(plan, &needed.iter().copied().filter(is_column).collect())?;
                rows.join(self.scan_argument_sets()?, JoinType::Inner, None)
            }
            PlanNode::Filter { .. } if self.stage.streamed_table(plan).is_some() => {
                self.scan(self.stage.stream(plan, needed, usize::MAX, Vec::new())?)
            }
            PlanNode::Range { slot, start, end, step } => self.range(*slot, *start, *end, *step),
            PlanNode::Extend { input, values } => {
                let wanted = || needed.iter().filter_map(|slot| Some((*slot, values.get(slot)?)));
                let only_renames = wanted().all(|(_, value)| value.as_slot().is_some());
                if !only_renames && needed.len() > MAX_PROJECTION_COLUMNS {
                    return self.scan(self.stage.run(plan, needed)?);
                }
                let mut input = self.lower(input, &extend_input_slots(needed, values))?;
                if only_renames {
                    let names =
                        wanted().filter_map(|(slot, value)| Some((slot, input.names.get(&value.as_slot()?)?.clone())));
                    input.names.extend(names.collect::<Vec<_>>());
                    return Ok(input);
                }
                let computed = wanted().map(|(slot, value)| {
                    Ok((slot, self.stage.executor.prevent_inlining(self.scalar(value, &input)?, value)))
                });
                let computed = computed.collect::<Result<_>>()?;
                self.project(input, needed, computed)
            }
            PlanNode::Filter { input, condition } => {
                let input = self.lower(input, &with_slots_read(needed.clone(), [condition]))?;
                let condition = self.condition(condition, &|slot| input.column(slot))?;
                input.wrap(|input| Filter::try_new(condition, input).map(LogicalPlan::Filter))
            }
            PlanNode::Sort { input, keys } => {
                let input = self.lower(input, &with_slots_read(needed.clone(), keys.iter().map(|key| &key.value)))?;
                let keys = keys.iter().map(|key| self.sort_key(key, &input)).collect::<Result<_>>()?;
                input.sort(keys)
            }
            // The rows that a limit discards must not be computed, since that may fail.
            PlanNode::Limit { input, skip, fetch }
                if let PlanNode::Extend { input: rows, values } = &*input.node
                    && self.stage.streamed_table(input).is_some() =>
            {
                let input = PlanNode::Limit { input: rows.clone(), skip: *skip, fetch: *fetch }.into();
                self.lower(&PlanNode::Extend { input, values: values.clone() }.into(), needed)
            }
            // DataFusion's sort does not support a limit of 0.
            PlanNode::Limit { input, fetch: Some(0), .. } if self.stage.streamed_table(input).is_none() => {
                self.lower(input, needed)?.wrap(|input| {
                    Ok(LogicalPlan::EmptyRelation(EmptyRelation {
                        produce_one_row: false,
                        schema: input.schema().clone(),
                    }))
                })
            }
            PlanNode::Limit { input, skip, fetch } if !per_argument_set => {
                let input = match fetch.filter(|_| self.stage.streamed_table(input).is_some()) {
                    Some(fetch) => {
                        self.scan(self.stage.stream(input, needed, skip.saturating_add(fetch), Vec::new())?)
                    }
                    None => self.lower(input, needed),
                };
                input?.wrap(|input| LogicalPlanBuilder::from(input).limit(*skip, *fetch)?.build())
            }
            PlanNode::Aggregate { input, keys, aggregate_calls } => {
                self.aggregate(input, keys, aggregate_calls, needed)
            }
            PlanNode::Window { input, window } => self.window(input, window, needed),
            PlanNode::Join { left, right, right_slots, kind, condition } => {
                self.join([left, right], right_slots, *kind, condition, needed)
            }
            PlanNode::Unnest { input, list, element, outer } => {
                let passed = needed.iter().copied().filter(|slot| slot != element);
                let input = self.lower(input, &with_slots_read(passed, [list]))?;
                // Nested generators can multiply rows for a long time without reading any.
                let list = self.stage.executor.pass_through(self.scalar(list, &input)?, &list.data_type);
                let input = self.project(input, needed, HashMap::from([(*element, list)]))?;
                let list = Column::from_name(input.names.get(element).ok_or_else(unknown_slot)?);
                let null_handling = if *outer { NullHandling::PreserveAndExpandEmpty } else { NullHandling::Drop };
                let options = UnnestOptions { null_handling, recursions: Vec::new() };
                input.wrap(|input| {
                    LogicalPlanBuilder::from(input).unnest_columns_with_options(vec![list], options)?.build()
                })
            }
            _ => self.scan(self.stage.run(plan, needed)?),
        }
    }

    fn join(
        &self,
        sides: [&QueryPlan; 2],
        of_right: &Slots,
        kind: JoinType,
        on: &ScalarExpr,
        needed: &Slots,
    ) -> Result<LoweredPlan> {
        let (mut for_right, for_left): (Slots, Slots) =
            with_slots_read(needed.clone(), [on]).into_iter().partition(|slot| of_right.contains(slot));
        let keeps_right = matches!(kind, JoinType::Right | JoinType::Full);
        let both_per_argument_set = needed.contains(&Slot::ArgumentSet) && (keeps_right || sides[1].correlated);
        let arguments: Slots =
            for_left.iter().copied().filter(|slot| both_per_argument_set && !is_column(slot)).collect();
        for_right.extend(&arguments);
        let inputs = [(sides[0], &for_left), (sides[1], &for_right)];
        let narrowed = self.stage.narrowed_join_input(inputs, kind, on)?;
        let input = |side: usize| match &narrowed {
            Some((own, rows)) if *own == side => self.scan(rows.clone()),
            _ => self.lower(inputs[side].0, inputs[side].1),
        };
        let (left, right) = (input(0)?, input(1)?);
        let mut on = self.condition(on, &|slot| if of_right.contains(&slot) { &right } else { &left }.column(slot))?;
        if both_per_argument_set {
            on = left.column(Slot::ArgumentSet)?.eq(right.column(Slot::ArgumentSet)?).and(on);
        }
        let mut merged = HashMap::new();
        for slot in arguments.into_iter().filter(|_| keeps_right) {
            let from_left = (left.column(Slot::ArgumentSet)?.is_not_null(), left.column(slot)?);
            merged.insert(slot, case([from_left], right.column(slot)?));
        }
        // A CTE that is joined with itself has the same inner slots on both sides.
        let keep = |side: LoweredPlan, slots: &Slots| LoweredPlan {
            names: side.names.into_iter().filter(|(slot, _)| slots.contains(slot)).collect(),
            plan: side.plan,
        };
        let on = Some(on).filter(|on| kind != JoinType::Inner || *on != lit(true));
        let joined = keep(left, &for_left).join(keep(right, &for_right), kind, on)?;
        if merged.is_empty() { Ok(joined) } else { self.project(joined, needed, merged) }
    }

    /// Lowers an expression over the columns of `input`.
    pub fn scalar(&self, scalar: &ScalarExpr, input: &LoweredPlan) -> Result<Expr> {
        self.add_bytes(scalar.constant_bytes);
        self.stage.executor.lower_expression(scalar, &|slot| input.column(slot))
    }

    pub fn sort_key(&self, key: &SortKey, input: &LoweredPlan) -> Result<SortExpr> {
        Ok(SortExpr::new(self.scalar(&key.value, input)?, key.ascending, key.nulls_first))
    }

    /// Lowers a condition to a plain `AND`, which the optimizer can split and push down.
    fn condition(&self, condition: &ScalarExpr, columns: super::expression::ColumnResolver) -> Result<Expr> {
        self.add_bytes(condition.constant_bytes);
        let conjuncts =
            condition.conjuncts().iter().map(|conjunct| self.stage.executor.lower_expression(conjunct, columns));
        Ok(balanced(conjuncts.collect::<Result<_>>()?, Expr::and))
    }

    fn add_bytes(&self, bytes: usize) {
        self.row_bytes.set(self.row_bytes.get().saturating_add(bytes));
    }

    /// A column name that the plan does not use yet.
    pub fn fresh_name(&self) -> String {
        format!("c{}", self.names.replace(self.names.get() + 1))
    }

    /// Adds a projection of the computed slots and the other needed ones.
    pub fn project(
        &self,
        input: LoweredPlan,
        needed: &Slots,
        mut computed: HashMap<Slot, Expr>,
    ) -> Result<LoweredPlan> {
        let (mut names, mut columns) = (HashMap::new(), Vec::new());
        for slot in needed.iter().chain(computed.keys()).copied().collect::<Slots>() {
            let name = self.fresh_name();
            columns.push(computed.remove(&slot).map_or_else(|| input.column(slot), Ok)?.alias(&name));
            names.insert(slot, name);
        }
        LoweredPlan { plan: input.plan, names }
            .wrap(|input| Projection::try_new(columns, input).map(LogicalPlan::Projection))
    }

    /// Scans the argument sets of the correlated subquery that is being run.
    pub fn scan_argument_sets(&self) -> Result<LoweredPlan> {
        self.scan(self.stage.argument_sets.ok_or_else(unknown_slot)?.clone())
    }

    /// A plan that reads rows that have already been computed.
    pub fn scan(&self, block: RowBlock) -> Result<LoweredPlan> {
        let columns = block.columns.iter().map(|(slot, array)| (*slot, array.data_type().clone())).collect();
        self.add_bytes(block.bytes_per_row());
        self.source(columns, move |most| block.clone().batches(most))
    }

    fn range(&self, slot: Slot, start: i64, end: i64, step: i64) -> Result<LoweredPlan> {
        self.source(vec![(slot, Arrow::Int64)], move |most| {
            let numbers = std::iter::successors(Some(start), move |number| number.checked_add(step));
            let mut numbers =
                numbers.take_while(move |number| if step > 0 { *number < end } else { *number > end }).fuse();
            std::iter::from_fn(move || {
                let array: ArrayRef = Arc::new(Int64Array::from(numbers.by_ref().take(most).collect::<Vec<_>>()));
                (!array.is_empty()).then(|| RowBlock { rows: array.len(), columns: [(slot, array)].into() })
            })
        })
    }

    fn source<I: Iterator<Item = RowBlock> + Send + 'static>(
        &self,
        columns: Vec<(Slot, Arrow)>,
        blocks: impl Fn(usize) -> I + Send + Sync + 'static,
    ) -> Result<LoweredPlan> {
        let fields: Vec<_> =
            columns.iter().map(|(_, stored)| Field::new(self.fresh_name(), stored.clone(), true)).collect();
        let names = columns.iter().zip(&fields).map(|((slot, _), field)| (*slot, field.name().clone())).collect();
        let plan = self.stage.executor.source(Schema::new(fields), Box::new(move |most| Box::new(blocks(most))))?;
        Ok(LoweredPlan { plan, names })
    }
}
