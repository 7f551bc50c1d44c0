//! Runs plans on DataFusion, on the caller's thread and in one partition, so that rows come in a fixed order.

mod aggregate;
mod cancellable;
mod expression;
mod generated;
mod kernels;
mod lower;
mod optimize;
mod stage;
mod subquery;

use std::sync::{Arc, OnceLock};

use datafusion::execution::SessionState;
use lakeward_types::{Result, Value};

use crate::cancel::CancelFlag;
use crate::functions::Seeds;
use crate::plan::block::RowBlock;
use crate::plan::{QueryPlan, ScalarExpr, Slots};
pub(crate) use stage::redact_error;

/// The number of rows in a batch, given the size of one row.
fn batch_rows(row_bytes: usize) -> usize {
    ((32 << 20) / row_bytes.max(1)).clamp(1, 32_768)
}

/// DataFusion with its memory pool. It starts with the first query that needs it, and its clones share it.
#[derive(Clone, Default)]
pub struct QueryRuntime(Arc<OnceLock<Result<SessionState>>>);

/// Runs plans and evaluates expressions for one session.
#[derive(Clone, Default)]
pub(crate) struct Executor {
    pub seeds: Seeds,
    pub cancel: CancelFlag,
    runtime: QueryRuntime,
}

impl Executor {
    pub fn new(runtime: QueryRuntime, seeds: Seeds) -> Self {
        Self { seeds, cancel: CancelFlag::default(), runtime }
    }

    /// A copy whose random functions do not advance this executor's sequence of seeds.
    pub fn with_own_seeds(&self) -> Self {
        Self { seeds: Default::default(), ..self.clone() }
    }

    /// Runs the plan, and returns the needed columns of all its rows.
    pub fn run(&self, plan: &QueryPlan, needed: &Slots) -> Result<RowBlock> {
        stage::Stage::new(self).run(plan, needed)
    }

    /// Like [`Self::run`], for a plan whose system tables have not all been [stored](Self::store).
    pub fn run_generating(&self, plan: &QueryPlan, needed: &Slots, generate: crate::Generate) -> Result<RowBlock> {
        stage::Stage { generate: Some(generate), ..stage::Stage::new(self) }.run(plan, needed)
    }

    /// Evaluates an expression that refers to no column.
    pub fn evaluate_constant(&self, scalar: &ScalarExpr) -> Result<Value> {
        match scalar.as_constant() {
            Some(value) => Ok(value.clone()),
            None => Ok(self.evaluate_to_values(scalar, &RowBlock::new(1))?.pop().unwrap_or(Value::Null)),
        }
    }

    /// Evaluates an expression on each row of the block.
    pub fn evaluate_to_values(&self, scalar: &ScalarExpr, block: &RowBlock) -> Result<Vec<Value>> {
        crate::values::arrays::to_values(&self.evaluate(scalar, block)?, &scalar.data_type)
    }

    /// Fails if the statement has been cancelled.
    pub fn check_cancel(&self) -> Result<()> {
        self.cancel.check()
    }
}
