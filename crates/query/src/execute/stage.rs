//! Runs the plan nodes that lie between DataFusion plans: scans, and nodes that must be fully materialized.

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::arrow::array::Int64Array;
use lakeward_types::{Class, DataType, Error, Result, Row};

use super::Executor;
use super::lower::PlanLowerer;
use crate::class;
use crate::plan::block::{BlockCollector, RowBlock, unknown_slot};
use crate::plan::{PlanNode, QueryPlan, ScalarExpr, Slot, Slots, slots_read};
use crate::values::ValueExt;
use crate::values::arrays::{to_array, to_values};

/// Databricks' own limits on a recursive CTE.
const MAX_RECURSION_LEVELS: usize = 100;
const MAX_RECURSIVE_ROWS: usize = 1_000_000;

/// The context in which a plan runs.
pub(super) struct Stage<'a> {
    pub executor: &'a Executor,
    /// The argument sets of the correlated subquery that the plan belongs to.
    pub argument_sets: Option<&'a RowBlock>,
    /// The rows of the previous iteration of the recursive CTE that the plan belongs to.
    pub previous: Option<&'a RowBlock>,
    /// What makes the rows of the system tables that are not stored.
    pub generate: Option<crate::Generate<'a>>,
    /// The rows of the system table that is being streamed.
    pub batch: Option<&'a [Row]>,
}

/// The given slots, plus those that the expressions refer to.
pub(super) fn with_slots_read<'a>(
    slots: impl IntoIterator<Item = Slot>,
    scalars: impl IntoIterator<Item = &'a ScalarExpr>,
) -> Slots {
    slots.into_iter().chain(slots_read(scalars)).collect()
}

/// The slots that the input of a [`PlanNode::Extend`] must provide.
pub(super) fn extend_input_slots(needed: &Slots, values: &HashMap<Slot, ScalarExpr>) -> Slots {
    let passed = needed.iter().copied().filter(|slot| !values.contains_key(slot));
    with_slots_read(passed, needed.iter().filter_map(|slot| values.get(slot)))
}

impl<'a> Stage<'a> {
    pub fn new(executor: &'a Executor) -> Self {
        Self { executor, argument_sets: None, previous: None, generate: None, batch: None }
    }

    /// Runs the plan to completion, and returns the needed columns.
    pub fn run(&self, plan: &QueryPlan, needed: &Slots) -> Result<RowBlock> {
        self.executor.check_cancel()?;
        let per_argument_set = needed.contains(&Slot::ArgumentSet);
        let index_by_slot = |columns: &[ScalarExpr]| -> HashMap<_, _> {
            columns.iter().filter_map(ScalarExpr::as_slot).zip(0..).collect()
        };
        match &*plan.node {
            _ if per_argument_set && !plan.correlated => PlanLowerer::new(self).run(plan, needed),
            PlanNode::TableScan { data, columns, position } => {
                RowBlock::build(data.row_count() as usize, needed, |slot| {
                    if slot == *position {
                        return Ok(Arc::new(Int64Array::from_iter_values(0..data.row_count().cast_signed())));
                    }
                    let (id, data_type) = columns.get(&slot).ok_or_else(unknown_slot)?;
                    data.column(*id, data_type)
                })
            }
            PlanNode::Generated(table) => match (self.batch, table.stored.get()) {
                (Some(rows), _) => table.block(rows, needed),
                (None, Some(stored)) => stored.select(needed),
                (None, None) => self.stream(plan, needed, usize::MAX, Vec::new()),
            },
            PlanNode::Values { rows, columns } => {
                let indexes = index_by_slot(columns);
                RowBlock::build(rows.len(), needed, |slot| {
                    let index: usize = *indexes.get(&slot).ok_or_else(unknown_slot)?;
                    let values = rows
                        .iter()
                        .map(|row| self.executor.evaluate_constant(&row[index]))
                        .collect::<Result<Vec<_>>>()?;
                    to_array(&values, &columns[index].data_type)
                })
            }
            PlanNode::SecurityBarrier { input, table } => self
                .run(input, needed)
                .map_err(|error| redact_error(error, &format!("A row filter or column mask of {table}"))),
            PlanNode::Materialize { input, slots, rows } => {
                rows.get_or_init(|| self.run(input, slots)).as_ref().map_err(Clone::clone)?.select(needed)
            }
            PlanNode::Extend { input, values } => {
                let block = self.run(input, &extend_input_slots(needed, values))?;
                RowBlock::build(block.rows, needed, |slot| match values.get(&slot) {
                    Some(value) => self.executor.evaluate(value, &block),
                    None => block.column(slot),
                })
            }
            PlanNode::Limit { input, skip, fetch } if per_argument_set => {
                let block = self.run(input, needed)?;
                let mut seen = HashMap::new();
                let argument_sets = to_values(&block.column(Slot::ArgumentSet)?, &DataType::BigInt)?;
                block.take((0..block.rows).filter(|row| {
                    let count = seen.entry(argument_sets[*row].int()).or_insert(0_usize);
                    *count += 1;
                    *count > *skip && fetch.is_none_or(|fetch| *count - skip <= fetch)
                }))
            }
            PlanNode::Union(inputs) => {
                let mut collector = BlockCollector::default();
                inputs.iter().try_for_each(|input| collector.add(self.run(input, needed)?))?;
                collector.finish()
            }
            PlanNode::Recursive { first, recursive_term, slots } => {
                self.run_recursive_cte(first, recursive_term, slots)?.select(needed)
            }
            PlanNode::PreviousIteration => self
                .previous
                .and_then(|block| block.select(needed).ok())
                .ok_or_else(|| Error::not_emulated("a recursive reference in a subquery")),
            _ => PlanLowerer::new(self).run(plan, needed),
        }
    }

    fn run_recursive_cte(&self, first: &QueryPlan, recursive_term: &QueryPlan, slots: &Slots) -> Result<RowBlock> {
        let (mut round, mut collector, mut rows) = (self.run(first, slots)?, BlockCollector::default(), 0);
        for _ in 0..=MAX_RECURSION_LEVELS {
            rows += round.rows;
            if rows > MAX_RECURSIVE_ROWS {
                let message = format!("Recursion row limit {MAX_RECURSIVE_ROWS} reached but query has not exhausted.");
                return Err(class::RECURSION_ROW_LIMIT_EXCEEDED.error(message));
            }
            collector.add(round.clone())?;
            if round.rows == 0 {
                return collector.finish();
            }
            round = Stage { previous: Some(&round), argument_sets: None, ..*self }.run(recursive_term, slots)?;
        }
        let message = format!("Recursion level limit {MAX_RECURSION_LEVELS} reached but query has not exhausted.");
        Err(class::RECURSION_LEVEL_LIMIT_EXCEEDED.error(message))
    }
}

/// Replaces the message of an error that may quote a hidden value. `what` names the thing that failed.
pub(crate) fn redact_error(error: Error, what: &str) -> Error {
    if [class::QUERY_CANCELED, Class::LIMIT_EXCEEDED].contains(&error.class) {
        return error;
    }
    let concealed = error.class.error(format!("{what} failed."));
    Error { position: error.position, ..concealed }
        .with_hint("the details are withheld, since they could show hidden values")
}
