//! Reads system tables as streams. Each batch of rows is filtered and cut down to the needed columns as it is generated,
//! and a `LIMIT` stops the generator.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use datafusion::logical_expr::{JoinType, Operator};
use lakeward_types::{DataType, Error, Result, Row};

use super::Executor;
use super::stage::Stage;
use crate::plan::block::{BlockCollector, RowBlock};
use crate::plan::{ExprKind, GeneratedTable, PlanNode, QueryPlan, ScalarExpr, Slot, Slots};
use crate::values::ValueExt;
use crate::values::arrays::to_values;
use crate::{EqualityFilter, Generate};

/// The first batch is small, so that a small `LIMIT` is met at once. Each next one is twice as large, up to the most.
const FIRST_BATCH_ROWS: usize = 64;
const MOST_BATCH_ROWS: usize = 8192;

impl Executor {
    /// Generates all of a table's rows now, for the plan to read later.
    pub fn store(&self, table: &GeneratedTable, generate: Generate) -> Result<()> {
        let slots = table.columns.iter().map(|(slot, _)| *slot).collect();
        let rows = stream(table, generate, Vec::new(), usize::MAX, &|rows| {
            self.check_cancel().and(table.block(rows, &slots))
        })?;
        table.stored.get_or_init(|| rows);
        Ok(())
    }
}

impl Stage<'_> {
    /// The system table of a plan that only filters and extends its rows, if they are still to be generated.
    pub fn streamed_table<'p>(&self, plan: &'p QueryPlan) -> Option<&'p GeneratedTable> {
        match &*plan.node {
            _ if self.batch.is_some() || plan.correlated => None,
            PlanNode::Generated(table) => table.stored.get().is_none().then_some(table),
            PlanNode::Filter { input, .. } | PlanNode::Extend { input, .. } => self.streamed_table(input),
            _ => None,
        }
    }

    /// Runs such a plan on each batch of its table, until it has given at least `most` rows.
    pub fn stream(
        &self,
        plan: &QueryPlan,
        needed: &Slots,
        most: usize,
        hints: Vec<EqualityFilter>,
    ) -> Result<RowBlock> {
        let (table, generate) =
            self.streamed_table(plan).zip(self.generate).ok_or_else(|| Error::not_emulated("a system table here"))?;
        stream(table, generate, hints, most, &|rows| Stage { batch: Some(rows), ..*self }.run(plan, needed))
    }

    /// Generates a side of a join that is a costly system table, with only the rows whose keys the other side has.
    /// Returns the side's number with its rows. The other side is run here for its keys, and again for the join.
    pub fn narrowed_join_input(
        &self,
        sides: [(&QueryPlan, &Slots); 2],
        kind: JoinType,
        condition: &ScalarExpr,
    ) -> Result<Option<(usize, RowBlock)>> {
        // An outer join keeps the rows of its outer side that match nothing.
        let may_narrow =
            [matches!(kind, JoinType::Inner | JoinType::Right), !matches!(kind, JoinType::Right | JoinType::Full)];
        let is_repeatable = |plan: &QueryPlan| !plan.correlated && !plan.volatile;
        let costly = (0..2).filter(|side| may_narrow[*side] && is_repeatable(sides[1 - side].0)).find_map(|side| {
            let is_bare = matches!(*sides[side].0.node, PlanNode::Generated(_));
            Some((side, self.streamed_table(sides[side].0).filter(|table| is_bare && table.is_costly)?))
        });
        let Some((side, table)) = costly else { return Ok(None) };
        let ((plan, needed), (other, of_other)) = (sides[side], sides[1 - side]);
        let conjuncts = condition.conjuncts();
        let pairs = conjuncts.iter().filter_map(equal_strings).flat_map(|(a, b)| [(a, b), (b, a)]);
        let pairs = Vec::from_iter(pairs.filter(|(own, key)| needed.contains(own) && of_other.contains(key)));
        if pairs.is_empty() {
            return Ok(None);
        }
        // The other side may fail by itself and not in the join, where a filter from above removes rows first.
        let Ok(keys) = self.run(other, &pairs.iter().map(|(_, key)| *key).collect()) else { return Ok(None) };
        let mut hints = Vec::new();
        for (own, key) in pairs {
            let keys = to_values(&keys.column(key)?, &DataType::String)?;
            let distinct = BTreeSet::from_iter(keys.iter().filter(|key| !key.is_null()).map(ValueExt::text));
            hints.extend(table.equality(own, || distinct.into_iter().map(String::from).collect()));
        }
        Ok(Some((side, self.stream(plan, needed, usize::MAX, hints)?)))
    }
}

/// The slots of a condition that says that two columns of strings are equal.
fn equal_strings(condition: &ScalarExpr) -> Option<(Slot, Slot)> {
    match (&condition.kind, &condition.arguments[..]) {
        (ExprKind::Compare(Operator::Eq), [left, right]) if left.data_type == DataType::String => {
            left.as_slot().zip(right.as_slot())
        }
        _ => None,
    }
}

/// Generates the rows that meet the table's equalities and the hints, and collects what `process` makes of each batch.
fn stream(
    table: &GeneratedTable,
    generate: Generate,
    hints: Vec<EqualityFilter>,
    most: usize,
    process: &dyn Fn(&[Row]) -> Result<RowBlock>,
) -> Result<RowBlock> {
    let equalities = [table.equalities(), hints].concat();
    let tests = Vec::from_iter(equalities.iter().filter_map(|EqualityFilter { column, values }| {
        let index = table.columns.iter().position(|(_, own)| own.name == *column)?;
        Some((index, HashSet::<&str>::from_iter(values.iter().map(String::as_str))))
    }));
    let progress = RefCell::new((Vec::new(), FIRST_BATCH_ROWS, BlockCollector::default()));
    generate(table.relation, &equalities, &|row| {
        let (batch, batch_rows, collector) = &mut *progress.borrow_mut();
        if tests
            .iter()
            .all(|(index, values)| row.get(*index).is_some_and(|cell| !cell.is_null() && values.contains(cell.text())))
        {
            batch.push(row);
        }
        if batch.len() == *batch_rows {
            collector.add(process(batch)?)?;
            batch.clear();
            *batch_rows = MOST_BATCH_ROWS.min(*batch_rows * 2);
        }
        Ok(collector.row_count() < most)
    })?;
    let (batch, _, mut collector) = progress.into_inner();
    collector.add(process(&batch)?)?;
    collector.finish()
}
