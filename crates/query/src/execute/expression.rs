//! Translates bound expressions to DataFusion's, and evaluates them.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType as Arrow, Field, Schema};
use datafusion::common::{Column, DFSchema, ScalarValue};
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::{
    self as logical, Case, ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl,
    Signature, Volatility, binary_expr, lit,
};
use datafusion::physical_expr::create_physical_expr;
use lakeward_types::{DataType, Position, Result, Row, Value};

use super::{Executor, kernels};
use crate::cancel::CancelFlag;
use crate::datafusion_error::{MapDataFusionError, to_datafusion_error};
use crate::functions::Implementation;
use crate::limits;
use crate::plan::block::{BlockCollector, RowBlock, unknown_slot};
use crate::plan::{ExprKind, HigherOrderFunction, Lambda, ScalarExpr, Slot, Slots};
use crate::values::arrays::{arrow_type, to_array, to_values};
use crate::values::coerce::is_nested;
use crate::values::{ValueExt, estimated_bytes};

/// Computes a column from a block.
type CompiledExpression = Box<dyn Fn(&RowBlock) -> Result<ArrayRef> + Send + Sync>;
type Body = Arc<dyn Fn(&ScalarFunctionArgs) -> Result<ArrayRef> + Send + Sync>;
/// Gives the DataFusion expression for a slot.
pub(super) type ColumnResolver<'a> = &'a dyn Fn(Slot) -> Result<Expr>;

/// A reference to a DataFusion column.
pub(super) fn column(name: impl Into<String>) -> Expr {
    Expr::Column(Column::from_name(name))
}

/// A DataFusion `CASE` expression.
pub(super) fn case(branches: impl IntoIterator<Item = (Expr, Expr)>, otherwise: Expr) -> Expr {
    let branches = branches.into_iter().map(|(when, then)| (Box::new(when), Box::new(then))).collect();
    Expr::Case(Case::new(None, branches, Some(Box::new(otherwise))))
}

/// Combines the operands in a balanced tree, to keep recursion shallow. Without operands it is `TRUE`.
pub(super) fn balanced(mut operands: Vec<Expr>, join: fn(Expr, Expr) -> Expr) -> Expr {
    if operands.len() <= 1 {
        return operands.pop().unwrap_or(lit(true));
    }
    let right = operands.split_off(operands.len() / 2);
    join(balanced(operands, join), balanced(right, join))
}

/// Builds a record batch, which may have rows but no columns.
pub(super) fn record_batch(schema: Arc<Schema>, arrays: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    RecordBatch::try_new_with_options(schema, arrays, &RecordBatchOptions::new().with_row_count(Some(rows))).map_error()
}

impl Executor {
    /// Evaluates an expression on each row of the block.
    pub fn evaluate(&self, scalar: &ScalarExpr, block: &RowBlock) -> Result<ArrayRef> {
        if let Some(slot) = scalar.as_slot() {
            return block.column(slot);
        }
        if let (Some(value), 0..=1) = (scalar.as_constant(), block.rows) {
            return to_array(std::iter::repeat_n(value, block.rows), &scalar.data_type);
        }
        let mut slots = BTreeMap::new();
        scalar.collect_slots(&mut slots);
        let (compiled, mut collector) = (self.compile(scalar)?, BlockCollector::default());
        for batch in
            block.select(&slots.into_keys().collect::<Slots>())?.batches(super::batch_rows(scalar.constant_bytes))
        {
            self.check_cancel()?;
            collector.add(RowBlock::from_parameters(batch.rows, [compiled(&batch)?]))?;
        }
        collector.finish()?.column(Slot::Parameter(0))
    }

    fn compile(&self, scalar: &ScalarExpr) -> Result<CompiledExpression> {
        let mut slots = BTreeMap::new();
        scalar.collect_slots(&mut slots);
        let fields = slots.iter().map(|(slot, data_type)| Field::new(format!("{slot:?}"), arrow_type(data_type), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let logical = self.lower_expression(scalar, &|slot| Ok(column(format!("{slot:?}"))))?;
        let named = DFSchema::try_from(schema.clone()).map_error()?;
        let physical =
            create_physical_expr(&logical, &named, &ExecutionProps::new(), &Default::default()).map_error()?;
        Ok(Box::new(move |block| {
            let arrays = slots.keys().map(|slot| block.column(*slot)).collect::<Result<_>>()?;
            let batch = record_batch(schema.clone(), arrays, block.rows)?;
            physical.evaluate(&batch).and_then(|value| value.into_array(block.rows)).map_error()
        }))
    }

    /// Translates an expression to DataFusion's.
    pub(super) fn lower_expression(&self, scalar: &ScalarExpr, columns: ColumnResolver) -> Result<Expr> {
        // A row function holds its constant arguments itself, so DataFusion passes only the others.
        let by_row = matches!(
            scalar.kind,
            ExprKind::Call { implementation: Implementation::Rows(_), .. } | ExprKind::HigherOrder { .. }
        );
        let passed = scalar.arguments.iter().filter(|argument| !by_row || argument.as_constant().is_none());
        let arguments = passed.map(|argument| self.lower_expression(argument, columns));
        let mut arguments = arguments.collect::<Result<Vec<_>>>()?;
        let mut last = || arguments.pop().ok_or_else(unknown_slot);
        let body: Body = match &scalar.kind {
            ExprKind::Constant(value) => {
                return Ok(lit(ScalarValue::try_from_array(&to_array([value], &scalar.data_type)?, 0).map_error()?));
            }
            ExprKind::Slot(slot) => return columns(*slot),
            ExprKind::Compare(operator) => return last().and_then(|right| Ok(binary_expr(last()?, *operator, right))),
            ExprKind::Not => return Ok(!last()?),
            ExprKind::IsNull => return Ok(last()?.is_null()),
            ExprKind::Widen if matches!(scalar.data_type, DataType::Decimal { .. }) => {
                // Arrow's own cast takes several times as long.
                let returns = arrow_type(&scalar.data_type);
                with_kernel(
                    "cast",
                    scalar,
                    Arc::new(move |call| cast(&parameters(call)?.column(Slot::Parameter(0))?, &returns).map_error()),
                )?
            }
            ExprKind::Widen => return Ok(logical::cast(last()?, arrow_type(&scalar.data_type))),
            ExprKind::And | ExprKind::Or => return Ok(short_circuit(scalar, arguments)),
            ExprKind::Case => {
                let (otherwise, mut rest) = (last()?, arguments.into_iter());
                return Ok(case(std::iter::from_fn(|| rest.next().zip(rest.next())), otherwise));
            }
            ExprKind::Grouping => return Err(unknown_slot()),
            ExprKind::Call { name, implementation: Implementation::Rows(function), position, .. } => {
                let (function, position) = (function.clone(), *position);
                let by_row = self.row_function_body(scalar, move |row| {
                    function(row).map_err(|error| with_default_position(error, position))
                });
                with_kernel(name, scalar, by_row)?
            }
            ExprKind::Call { implementation: Implementation::DataFusion(function), position, .. } => {
                let (function, returns, position) = (function.clone(), arrow_type(&scalar.data_type), *position);
                Arc::new(move |call| {
                    let result = invoke_datafusion_function(&function, call, &returns).map_error();
                    result.map_err(|error| with_default_position(error, position))
                })
            }
            ExprKind::Routine { body, .. } => {
                let body = self.compile(body)?;
                Arc::new(move |call| body(&parameters(call)?))
            }
            ExprKind::HigherOrder { lambdas, function, .. } => self.higher_order(scalar, lambdas, function.clone())?,
            ExprKind::Subquery(subquery) => {
                let (executor, subquery, scalar) = (self.clone(), subquery.clone(), scalar.clone());
                Arc::new(move |call| executor.evaluate_subquery(&subquery, &scalar, &parameters(call)?))
            }
        };
        Ok(self.function(body, arguments, &scalar.data_type, scalar.volatile))
    }

    /// A condition that is always true, and fails once the statement is cancelled.
    pub(super) fn not_cancelled(&self) -> Expr {
        let body =
            |call: &ScalarFunctionArgs| ScalarValue::Boolean(Some(true)).to_array_of_size(call.number_rows).map_error();
        self.function(Arc::new(body), Vec::new(), &DataType::Boolean, true)
    }

    /// The same value, behind a function that checks the cancel flag and that the optimizer treats as volatile.
    pub(super) fn pass_through(&self, value: Expr, data_type: &DataType) -> Expr {
        self.function(Arc::new(|call| parameters(call)?.column(Slot::Parameter(0))), vec![value], data_type, true)
    }

    /// Wraps a computed column, so that the optimizer does not copy its expression into the filters that use it.
    pub(super) fn prevent_inlining(&self, value: Expr, of: &ScalarExpr) -> Expr {
        if of.as_slot().is_some() { value } else { self.pass_through(value, &of.data_type) }
    }

    /// Wraps a closure as a DataFusion function, which checks the cancel flag before each batch.
    fn function(&self, body: Body, arguments: Vec<Expr>, returns: &DataType, volatile: bool) -> Expr {
        let volatility = if volatile { Volatility::Volatile } else { Volatility::Stable };
        let signature = match arguments.len() {
            0 => Signature::nullary(volatility),
            count => Signature::any(count, volatility),
        };
        // DataFusion tells some expressions apart by their names.
        let name = format!("{:p}", Arc::as_ptr(&body).cast::<()>());
        let (returns, cancel) = (arrow_type(returns), self.cancel.clone());
        ScalarUDF::new_from_impl(ClosureFunction { name, body, signature, returns, cancel }).call(arguments)
    }

    fn row_function_body(
        &self,
        scalar: &ScalarExpr,
        function: impl Fn(&[Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> Body {
        let (executor, scalar) = (self.clone(), scalar.clone());
        Arc::new(move |call| {
            let mut row: Row = scalar.arguments.iter().map(|part| part.as_constant().cloned().into()).collect();
            let passed = scalar.arguments.iter().enumerate().filter(|(_, argument)| argument.as_constant().is_none());
            let arrays = call.args.iter().map(|given| given.to_array(call.number_rows).map_error());
            let columns: Vec<_> = passed.zip(arrays.collect::<Result<Vec<_>>>()?).collect();
            // One list can hold a whole window frame, so lists are converted to values a few at a time.
            let has_lists = columns.iter().any(|((_, argument), _)| is_nested(&argument.data_type));
            let chunk_rows = if has_lists { 16 } else { call.number_rows.max(1) };
            let (mut results, mut size) = (Vec::with_capacity(call.number_rows), 0);
            for start in (0..call.number_rows).step_by(chunk_rows) {
                let (rows, mut varying) = (chunk_rows.min(call.number_rows - start), Vec::new());
                for ((index, argument), array) in &columns {
                    varying.push((*index, to_values(&array.slice(start, rows), &argument.data_type)?.into_iter()));
                }
                for _ in 0..rows {
                    executor.check_cancel()?;
                    varying.iter_mut().for_each(|(index, values)| row[*index] = values.next().into());
                    let result = function(&row)?;
                    size += estimated_bytes(&result);
                    limits::MEMORY.check(size)?;
                    results.push(result);
                }
            }
            to_array(&results, &scalar.data_type)
        })
    }

    fn higher_order(&self, scalar: &ScalarExpr, lambdas: &[Lambda], function: HigherOrderFunction) -> Result<Body> {
        let compile = |lambda: &Lambda| {
            let mut slots = BTreeMap::new();
            lambda.body.collect_slots(&mut slots);
            Ok((self.compile(&lambda.body)?, slots, lambda.clone()))
        };
        let lambdas = lambdas.iter().map(compile).collect::<Result<Vec<_>>>()?;
        let cancel = self.cancel.clone();
        Ok(self.row_function_body(scalar, move |row| {
            let (arguments, captured) = row.split_at(row.len() - lambdas.len());
            function(arguments, &|number, rows| {
                let (body, slots, lambda) = &lambdas[number];
                let mut results = Vec::with_capacity(rows.len());
                // The captured values are repeated for each row, so large ones need small batches.
                for rows in rows.chunks(super::batch_rows(estimated_bytes(&captured[number]))) {
                    cancel.check()?;
                    let mut block = RowBlock::new(rows.len());
                    for (slot, data_type) in slots {
                        let Slot::Parameter(index) = *slot else { return Err(unknown_slot()) };
                        let outer =
                            index.checked_sub(lambda.declared_parameters).map(|index| captured[number].field(index));
                        let values = rows.iter().map(|row| outer.unwrap_or_else(|| &row[index]));
                        block.columns.insert(*slot, to_array(values, data_type)?);
                    }
                    results.extend(to_values(&body(&block)?, &lambda.body.data_type)?);
                }
                Ok(results)
            })
        }))
    }
}

/// A body that first tries the function's kernel, if it has one. DataFusion passes only the arguments that vary.
fn with_kernel(name: &str, scalar: &ScalarExpr, general: Body) -> Result<Body> {
    let is_varying = |argument: &ScalarExpr| argument.as_constant().is_none();
    let Some(kernel) = kernels::kernel(name, scalar).filter(|_| scalar.arguments.iter().any(is_varying)) else {
        return Ok(general);
    };
    let constant =
        |argument: &ScalarExpr| argument.as_constant().map(|value| to_array([value], &argument.data_type)).transpose();
    let constants = scalar.arguments.iter().map(constant).collect::<Result<Vec<_>>>()?;
    let (name, expression) = (name.to_string(), scalar.clone());
    Ok(Arc::new(move |call| {
        let mut varying = parameters(call)?.columns.into_values();
        let arguments =
            Vec::from_iter(constants.iter().filter_map(|constant| constant.clone().or_else(|| varying.next())));
        let has_our_types = arguments
            .iter()
            .zip(&expression.arguments)
            .all(|(array, it)| *array.data_type() == arrow_type(&it.data_type));
        let batch = kernels::Call { name: &name, expression: &expression, arguments, rows: call.number_rows };
        has_our_types.then(|| kernel(&batch)).flatten().map_or_else(|| general(call), Ok)
    }))
}

/// Gives the error this position, unless it has one already.
pub(super) fn with_default_position(error: lakeward_types::Error, position: Option<Position>) -> lakeward_types::Error {
    lakeward_types::Error { position: error.position.or(position), ..error }
}

/// Lowers `AND` or `OR`. DataFusion evaluates both operands on every row, so a `CASE` protects those that can fail.
fn short_circuit(scalar: &ScalarExpr, operands: Vec<Expr>) -> Expr {
    let is_or = matches!(scalar.kind, ExprKind::Or);
    let whole = balanced(operands.clone(), if is_or { Expr::or } else { Expr::and });
    let Some(last @ 1..) = scalar.arguments.iter().rposition(|operand| operand.fallible) else { return whole };
    let decisive = operands.into_iter().take(last).map(|operand| if is_or { operand } else { !operand });
    case(decisive.map(|condition| (condition, lit(is_or))), whole)
}

fn parameters(call: &ScalarFunctionArgs) -> Result<RowBlock> {
    let arrays = call.args.iter().map(|argument| argument.to_array(call.number_rows).map_error());
    Ok(RowBlock::from_parameters(call.number_rows, arrays.collect::<Result<Vec<_>>>()?))
}

/// Calls one of DataFusion's own functions, and casts its result to our Arrow type.
fn invoke_datafusion_function(
    function: &ScalarUDF,
    call: &ScalarFunctionArgs,
    returns: &Arrow,
) -> datafusion::error::Result<ArrayRef> {
    let constants = call.args.iter().map(|argument| match argument {
        ColumnarValue::Scalar(value) => Some(value),
        ColumnarValue::Array(_) => None,
    });
    let given = ReturnFieldArgs { arg_fields: &call.arg_fields, scalar_arguments: &constants.collect::<Vec<_>>() };
    let call = ScalarFunctionArgs { return_field: function.return_field_from_args(given)?, ..call.clone() };
    let rows = call.number_rows;
    Ok(cast(&function.invoke_with_args(call)?.into_array(rows)?, returns)?)
}

/// A DataFusion function that runs a closure, for any operation that DataFusion has no expression for.
struct ClosureFunction {
    name: String,
    body: Body,
    signature: Signature,
    returns: Arrow,
    cancel: CancelFlag,
}

impl ScalarUDFImpl for ClosureFunction {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[Arrow]) -> datafusion::error::Result<Arrow> {
        Ok(self.returns.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        if call.number_rows == 0 {
            return Ok(ColumnarValue::Array(datafusion::arrow::array::new_empty_array(&self.returns)));
        }
        self.cancel.check().and_then(|()| (self.body)(&call)).map(ColumnarValue::Array).map_err(to_datafusion_error)
    }
}

impl fmt::Debug for ClosureFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl PartialEq for ClosureFunction {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.body, &other.body)
    }
}

impl Eq for ClosureFunction {}

impl Hash for ClosureFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.returns.hash(state);
    }
}
