//! The entry points that describe and run queries, expressions and writes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use lakeward_syntax::ast;
use lakeward_types::{DataType, ResultColumn};

use crate::bind::{Binder, BoundColumn, BoundRelation, NameEnvironment, Result};
use crate::execute::{Executor, QueryRuntime};
use crate::functions::Seeds;
use crate::limits::{self, with_deep_stack};
use crate::query_result::QueryResult;
use crate::table_data::Batch;
use crate::values::to_external;
use crate::write::{self, WriteTarget};
use crate::{
    ColumnId, Function, Output, QueryContext, QueryError, Relation, Scope, Signature, TableData, TypedValue,
    WriteResult, WriteRules,
};

/// Describes and runs statements. DataFusion starts with the first one that needs it.
#[derive(Default)]
pub struct QueryRunner {
    pub(crate) executor: Executor,
}

impl QueryRunner {
    /// A runner for one session. Two runners give the same random values only if their seeds are the same.
    pub fn new(runtime: QueryRuntime, seed: i64) -> Self {
        Self { executor: Executor::new(runtime, Seeds::starting_at(seed)) }
    }

    /// Creates a runner that continues the same sequence of random values, and has its own cancel flag.
    pub fn fork(&self, runtime: QueryRuntime) -> Self {
        Self { executor: Executor::new(runtime, self.executor.seeds.fork()) }
    }

    /// A statement that is running ends with an error once this flag is set. The caller clears it.
    pub fn cancel_flag(&self) -> &Arc<AtomicBool> {
        &self.executor.cancel.0
    }

    /// Fails if the cancel flag is set.
    pub fn check_cancel(&self) -> lakeward_types::Result<()> {
        self.executor.check_cancel()
    }

    /// Returns the query's columns, without reading any rows.
    pub fn describe(&self, query: &ast::Query, scope: &Scope, context: &QueryContext) -> Result<Vec<Output>> {
        self.bind(context, |binder| Ok(outputs(&binder.query(&query.tree, &NameEnvironment::new(scope))?)))
    }

    /// Like [`Self::describe`], for the query of a view that exists already. It may use forms that a new one may not.
    pub fn describe_stored(&self, query: &ast::Query, scope: &Scope, context: &QueryContext) -> Result<Vec<Output>> {
        let environment = NameEnvironment::new(scope);
        self.bind(context, |binder| binder.in_definition(|| Ok(outputs(&binder.query(&query.tree, &environment)?))))
    }

    /// Checks a function's body and defaults, and says what it returns.
    pub fn describe_function(&self, function: &Function, context: &QueryContext) -> Result<Signature> {
        self.bind(context, |binder| binder.signature(function))
    }

    /// Checks that a table's rules, masks and row filter fit its columns. Nothing is read.
    pub fn describe_table(&self, table: &Arc<Relation>, rules: &WriteRules, context: &QueryContext) -> Result<()> {
        self.bind(context, |binder| {
            binder.in_definition(|| WriteTarget::new(binder, table, rules)?.check_masks_and_filter(binder))
        })
    }

    /// Runs the query, and returns its rows with the lineage of each column.
    pub fn query(
        &self,
        query: &ast::Query,
        scope: &Scope,
        context: &QueryContext,
    ) -> Result<(QueryResult, Vec<Output>)> {
        let (data, outputs) = self.materialize(query, scope, context)?;
        limits::RESULT_CELLS.check((data.row_count() as usize).saturating_mul(outputs.len()))?;
        let columns: Vec<_> = outputs.iter().map(|output| output.heading.clone()).collect();
        Ok((with_deep_stack(|| QueryResult::new(columns, &data, self.executor.cancel.clone()))?, outputs))
    }

    /// Runs the query, and stores its rows as table data in which column `i` is `ColumnId(i)`.
    pub fn materialize(
        &self,
        query: &ast::Query,
        scope: &Scope,
        context: &QueryContext,
    ) -> Result<(TableData, Vec<Output>)> {
        self.bind(context, |binder| {
            let rows = binder.query(&query.tree, &NameEnvironment::new(scope))?;
            let block = binder.run(&rows)?;
            let column = |(id, field): (u32, &BoundColumn)| {
                Ok((ColumnId(id), (field.value.data_type.clone(), self.executor.evaluate(&field.value, &block)?)))
            };
            let columns = (0..).zip(rows.columns.visible()).map(column).collect::<Result<_>>()?;
            Ok((TableData::default().append(Arc::new(Batch { rows: block.rows, columns })), outputs(&rows)))
        })
    }

    /// The value of an expression that names no column, cast to the type if one is given.
    pub fn evaluate(
        &self,
        expression: &ast::Expression,
        to: Option<&DataType>,
        scope: &Scope,
        context: &QueryContext,
    ) -> Result<TypedValue> {
        self.bind(context, |binder| {
            let value = binder.expression(&expression.tree, &NameEnvironment::new(scope))?;
            let value = to.map_or(Ok(value.clone()), |to| binder.cast(value, to))?;
            binder.prepare()?;
            let data_type = value.data_type.clone();
            Ok(TypedValue { value: to_external(self.executor.evaluate_constant(&value)?, &data_type)?, data_type })
        })
    }

    /// Runs an `INSERT`, `UPDATE`, `DELETE` or `MERGE`, and returns the table's next version.
    pub fn write(
        &self,
        write: &ast::Write,
        table: &Arc<Relation>,
        rules: &WriteRules,
        scope: &Scope,
        context: &QueryContext,
    ) -> Result<WriteResult> {
        self.bind(context, |binder| {
            let target = binder.with_position(Some(write.table.position), || {
                binder.in_definition(|| WriteTarget::new(binder, table, rules))
            })?;
            write::write(binder, write, &target, scope)
        })
    }

    /// Checks every stored row against the rules.
    pub fn verify(&self, table: &Arc<Relation>, rules: &WriteRules, context: &QueryContext) -> Result<()> {
        self.bind(context, |binder| {
            Ok(binder.in_definition(|| WriteTarget::new(binder, table, rules))?.verify(&self.executor)?)
        })
    }

    fn bind<T>(&self, context: &QueryContext, work: impl FnOnce(&Binder) -> Result<T>) -> Result<T> {
        self.run_guarded(|| work(&Binder::new(context, &self.executor)))
    }

    /// Runs `work` on a deep stack, and turns a panic into an error. It fails if the cancel flag is set by the end.
    pub(crate) fn run_guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // Arrow panics on some arrays of more than 2 GiB. Nothing has been changed by then, and the session can go on.
        let result = with_deep_stack(|| catch_unwind(AssertUnwindSafe(work)))
            .unwrap_or_else(|_| Err(crate::class::INTERNAL_ERROR.error("The query could not be run.").into()));
        // Constant folding ignores errors, so a cancelled call can lead to another error, or to a different plan.
        if !matches!(&result, Err(QueryError::Error(error)) if error.class == crate::class::QUERY_CANCELED) {
            self.check_cancel()?;
        }
        result
    }
}

fn outputs(rows: &BoundRelation) -> Vec<Output> {
    let output = |field: &BoundColumn| Output {
        heading: ResultColumn::new(&field.name, field.value.data_type.clone()),
        sources: field.value.sources.as_deref().cloned().unwrap_or_default(),
    };
    rows.columns.visible().map(output).collect()
}
