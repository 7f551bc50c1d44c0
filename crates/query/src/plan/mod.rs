//! The logical plan of a statement, with names resolved, types checked and masks applied.
//!
//! A node's columns are [`Slot`]s. No node drops a column: the caller says which slots it needs, and only those are
//! computed. That keeps wide tables cheap.

pub(crate) mod block;
mod generated;
mod scalar;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use datafusion::logical_expr::{JoinType, WindowFrame};
use lakeward_types::{DataType, Result};

use crate::{ColumnId, TableData};
use block::RowBlock;
pub(crate) use generated::GeneratedTable;
pub(crate) use scalar::*;

pub(crate) type Slots = BTreeSet<Slot>;

/// The slots that the expressions refer to.
pub(crate) fn slots_read<'a>(scalars: impl IntoIterator<Item = &'a ScalarExpr>) -> Slots {
    let mut read = std::collections::BTreeMap::new();
    scalars.into_iter().for_each(|scalar| scalar.collect_slots(&mut read));
    read.into_keys().collect()
}

/// A tree of relational operators, with properties of the whole tree.
#[derive(Clone)]
pub(crate) struct QueryPlan {
    pub node: Arc<PlanNode>,
    /// Whether it uses a [`Slot::Parameter`].
    pub correlated: bool,
    /// Whether it calls a non-deterministic function.
    pub volatile: bool,
    /// How many tables and other leaves it reads, including those of its subqueries.
    pub size: usize,
    pub depth: usize,
}

/// A relational operator.
pub(crate) enum PlanNode {
    /// Reads a table's stored rows. The slot `position` gets the index of each row.
    TableScan {
        data: TableData,
        columns: HashMap<Slot, (ColumnId, DataType)>,
        position: Slot,
    },
    /// Reads a system table.
    Generated(Arc<GeneratedTable>),
    /// An inline table. Its expressions refer to no slot.
    Values {
        rows: Vec<Vec<ScalarExpr>>,
        columns: Vec<ScalarExpr>,
    },
    Range {
        slot: Slot,
        start: i64,
        end: i64,
        step: i64,
    },
    /// A table with its row filter and masks. It is fully materialized on its own, so no expression above it is ever
    /// evaluated on a hidden value.
    SecurityBarrier {
        input: QueryPlan,
        table: String,
    },
    /// Computes a non-deterministic CTE once, so that every reference to it sees the same rows.
    Materialize {
        input: QueryPlan,
        slots: Slots,
        rows: OnceLock<Result<RowBlock>>,
    },
    /// Computes these slots, and passes the input's other columns through.
    Extend {
        input: QueryPlan,
        values: HashMap<Slot, ScalarExpr>,
    },
    Filter {
        input: QueryPlan,
        condition: ScalarExpr,
    },
    Sort {
        input: QueryPlan,
        keys: Vec<SortKey>,
    },
    Limit {
        input: QueryPlan,
        skip: usize,
        fetch: Option<usize>,
    },
    Aggregate {
        input: QueryPlan,
        keys: Vec<(Slot, ScalarExpr)>,
        aggregate_calls: Vec<AggregateCall>,
    },
    Window {
        input: QueryPlan,
        window: Window,
    },
    Join {
        left: QueryPlan,
        right: QueryPlan,
        right_slots: Slots,
        kind: JoinType,
        condition: ScalarExpr,
    },
    /// Produces one row for each element of a list. With `outer`, an empty list produces one row.
    Unnest {
        input: QueryPlan,
        list: ScalarExpr,
        element: Slot,
        outer: bool,
    },
    /// `UNION ALL`. All inputs fill the same slots.
    Union(Vec<QueryPlan>),
    /// A recursive CTE: runs `first`, then runs `recursive_term` on the previous iteration's rows until
    /// there are none.
    Recursive {
        first: QueryPlan,
        recursive_term: QueryPlan,
        slots: Slots,
    },
    /// The rows of the previous iteration of a recursive CTE.
    PreviousIteration,
}

/// One key of an `ORDER BY`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SortKey {
    pub value: ScalarExpr,
    pub ascending: bool,
    pub nulls_first: bool,
}

/// Window function calls that share one `OVER` clause.
#[derive(Clone)]
pub(crate) struct Window {
    pub partition: Vec<ScalarExpr>,
    pub order: Vec<SortKey>,
    pub frame: WindowFrame,
    pub aggregate_calls: Vec<AggregateCall>,
}

/// A call of one of DataFusion's aggregate or window functions. Databricks' functions are built from these.
#[derive(Clone)]
pub(crate) struct AggregateCall {
    /// The slot that receives the result.
    pub result: ScalarExpr,
    pub primitive: PrimitiveFunction,
    pub arguments: Vec<ScalarExpr>,
    pub filter: Option<ScalarExpr>,
    pub distinct: bool,
    pub ignore_nulls: bool,
}

/// The DataFusion functions that are used. The variant names are hashed into digests that dumps store, so they must not
/// be renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PrimitiveFunction {
    Count,
    Sum,
    Min,
    Max,
    First,
    Last,
    List,
    SampleVariance,
    PopulationVariance,
    SampleCovariance,
    PopulationCovariance,
    Correlation,
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile(i64),
    /// The value from that many rows earlier, or later if the number is negative.
    Lag(i64),
    Nth(i64),
}

impl AggregateCall {
    pub fn new(result: ScalarExpr, primitive: PrimitiveFunction, arguments: Vec<ScalarExpr>) -> Self {
        Self { result, primitive, arguments, filter: None, distinct: false, ignore_nulls: false }
    }

    /// The arguments and the filter.
    pub fn inputs(&self) -> impl Iterator<Item = &ScalarExpr> {
        self.arguments.iter().chain(&self.filter)
    }
}

impl Window {
    /// The partition keys, the sort keys, and the inputs of each call.
    pub fn inputs(&self) -> impl Iterator<Item = &ScalarExpr> {
        let keys = self.partition.iter().chain(self.order.iter().map(|key| &key.value));
        keys.chain(self.aggregate_calls.iter().flat_map(AggregateCall::inputs))
    }

    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut ScalarExpr> {
        let keys = self.partition.iter_mut().chain(self.order.iter_mut().map(|key| &mut key.value));
        keys.chain(
            self.aggregate_calls
                .iter_mut()
                .flat_map(|aggregate_call| aggregate_call.arguments.iter_mut().chain(&mut aggregate_call.filter)),
        )
    }
}

impl PlanNode {
    /// The node's inputs, and the expressions that it evaluates on them.
    fn children(&self) -> (Vec<&QueryPlan>, Vec<&ScalarExpr>) {
        match self {
            Self::TableScan { .. } | Self::Generated(_) | Self::Range { .. } | Self::PreviousIteration => {
                (vec![], vec![])
            }
            Self::Values { rows, .. } => (vec![], rows.iter().flatten().filter(|value| value.fallible).collect()),
            Self::SecurityBarrier { input, .. } | Self::Materialize { input, .. } | Self::Limit { input, .. } => {
                (vec![input], vec![])
            }
            Self::Extend { input, values } => (vec![input], values.values().collect()),
            Self::Filter { input, condition: one } | Self::Unnest { input, list: one, .. } => (vec![input], vec![one]),
            Self::Sort { input, keys } => (vec![input], keys.iter().map(|key| &key.value).collect()),
            Self::Aggregate { input, keys, aggregate_calls } => (
                vec![input],
                keys.iter().map(|(_, key)| key).chain(aggregate_calls.iter().flat_map(AggregateCall::inputs)).collect(),
            ),
            Self::Window { input, window } => (vec![input], window.inputs().collect()),
            Self::Join { left, right, condition, .. } => (vec![left, right], vec![condition]),
            Self::Union(inputs) => (inputs.iter().collect(), vec![]),
            Self::Recursive { first, recursive_term, .. } => (vec![first, recursive_term], vec![]),
        }
    }
}

impl From<PlanNode> for QueryPlan {
    fn from(step: PlanNode) -> Self {
        let (inputs, scalars) = step.children();
        let subqueries = scalars.iter().map(|scalar| scalar.plan_size);
        let size = inputs.iter().map(|input| input.size).chain(subqueries).fold(0, usize::saturating_add);
        let depths = inputs.iter().map(|input| input.depth).chain(scalars.iter().map(|scalar| scalar.depth));
        Self {
            correlated: inputs.iter().any(|input| input.correlated) || scalars.iter().any(|scalar| scalar.correlated),
            volatile: inputs.iter().any(|input| input.volatile) || scalars.iter().any(|scalar| scalar.volatile),
            size: size.max(1),
            depth: depths.max().unwrap_or(0) + 1,
            node: Arc::new(step),
        }
    }
}

impl QueryPlan {
    /// A plan that produces one row with no columns.
    pub fn single_row() -> Self {
        PlanNode::Values { rows: vec![vec![]], columns: vec![] }.into()
    }

    /// Visits the system tables that it reads, apart from those of its subqueries.
    pub fn for_each_generated(&self, visit: &impl Fn(&GeneratedTable)) {
        match &*self.node {
            PlanNode::Generated(table) => visit(table),
            other => other.children().0.into_iter().for_each(|input| input.for_each_generated(visit)),
        }
    }

    /// Adds computed columns.
    pub fn extend(self, values: impl IntoIterator<Item = (Slot, ScalarExpr)>) -> Self {
        let values: HashMap<_, _> = values.into_iter().collect();
        if values.is_empty() { self } else { PlanNode::Extend { input: self, values }.into() }
    }

    /// Keeps the rows for which the condition is true.
    pub fn filter(self, condition: ScalarExpr) -> Self {
        if condition == ScalarExpr::boolean(true) { self } else { PlanNode::Filter { input: self, condition }.into() }
    }

    /// Sorts by the keys that are not constant.
    pub fn sort(self, mut keys: Vec<SortKey>) -> Self {
        keys.retain(|key| key.value.as_constant().is_none());
        if keys.is_empty() { self } else { PlanNode::Sort { input: self, keys }.into() }
    }
}
