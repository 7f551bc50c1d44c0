//! Binds sqlparser's syntax trees to plans: it resolves names, applies Databricks' type rules and inserts masks.

mod access;
mod aggregate;
mod call;
mod conditional;
mod correlation;
mod display;
mod expression;
mod from;
mod generator;
mod grouping;
mod lambda;
mod list_aggregate;
mod literal;
mod metric_view;
mod names;
mod pipe;
mod pivot;
mod query;
mod regression;
mod routine;
mod select;
mod set_operation;
mod star;
mod strict_arguments;
mod subquery;
mod table;
mod typing;
mod values;
mod window;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use lakeward_types::{Class, DataType, Error, Position, Value};

use crate::execute::Executor;
use crate::functions::{self, Implementation};
use crate::plan::block::RowBlock;
use crate::plan::{ExprKind, GeneratedTable, QueryPlan, ScalarExpr, Slot, Slots};
use crate::{QueryContext, QueryError, RelationId, limits};
pub(crate) use access::struct_field_index;
pub use call::order_arguments;
pub(crate) use call::{ACCOUNT_GROUP_TEST, CURRENT_USER, WORKSPACE_GROUP_TEST, built_in_name};
pub(crate) use names::{BoundColumn, BoundColumns, NameEnvironment};
pub(crate) use table::BoundTableScan;
pub(crate) use values::is_default;

pub(crate) type Result<T> = std::result::Result<T, QueryError>;

/// A plan with its named columns. Each column's value is a slot of the plan.
#[derive(Clone)]
pub(crate) struct BoundRelation {
    pub plan: QueryPlan,
    pub columns: BoundColumns,
}

/// The state for binding one statement.
pub(crate) struct Binder<'a> {
    pub context: &'a QueryContext<'a>,
    pub executor: &'a Executor,
    next_slot: Cell<u32>,
    /// The arguments of each function body, lambda and subquery that is being bound, the innermost last.
    enclosing_arguments: RefCell<Vec<Vec<ScalarExpr>>>,
    /// The source position to report in errors.
    position: Cell<Option<Position>>,
    /// How many stored definitions enclose what is being bound. Positions inside them do not refer to the user's
    /// script.
    definition_depth: Cell<usize>,
    depth: Cell<usize>,
    /// How many queries and tables have been bound.
    relation_count: Cell<usize>,
    /// How many operations have been bound inside stored definitions.
    expanded_operation_count: Cell<usize>,
    /// How many SQL functions, aggregates, windows, limits and volatile calls have been bound.
    complex_construct_count: Cell<usize>,
    /// The system tables that the statement reads.
    generated_tables: RefCell<Vec<Arc<GeneratedTable>>>,
    /// An error to raise if the statement is run and not just described, as when it calls a Python function.
    execution_error: RefCell<Option<Error>>,
    /// Set if the plan is to be analysed instead of run, so that the current user and time stay symbolic.
    pub symbolic: Option<RefCell<StoredSlots>>,
}

/// The relation and column that each scanned slot reads. The slot for a row's position has no column.
pub(crate) type StoredSlots = HashMap<Slot, (RelationId, Option<String>)>;

static EMULATED: LazyLock<BTreeSet<&str>> = LazyLock::new(|| functions::names().chain(call::names()).collect());

/// The built-in functions that can be called, in alphabetical order.
pub fn function_names() -> Vec<&'static str> {
    EMULATED.iter().copied().collect()
}

/// Whether Lakeward implements the built-in function with this lower-case name.
pub(crate) fn is_emulated(name: &str) -> bool {
    EMULATED.contains(name)
}

/// Whether this lower-case name is a built-in function, emulated or not.
pub(crate) fn is_built_in(name: &str) -> bool {
    // `LIKE ALL (...)` is read as a call.
    name == "all" || functions::is_databricks_function(name) || is_emulated(name)
}

fn fail<T>(class: Class, message: impl Into<String>) -> Result<T> {
    Err(class.error(message).into())
}

fn not_emulated<T>(feature: impl Display) -> Result<T> {
    Err(Error::not_emulated(feature).into())
}

/// The error for syntax that sqlparser accepts and Databricks does not.
fn syntax_error<T>(near: impl Display) -> Result<T> {
    let near: String = near.to_string().trim().chars().take(40).collect();
    fail(Class::PARSE_SYNTAX_ERROR, format!("Syntax error at or near '{near}'."))
}

/// Adds one to the counter, and returns the new value.
fn increment(counter: &Cell<usize>) -> usize {
    counter.replace(counter.get() + 1) + 1
}

impl BoundRelation {
    /// The slots of all its columns, including hidden ones.
    pub fn slots(&self) -> Slots {
        self.columns.fields().iter().filter_map(|field| field.value.as_slot()).collect()
    }

    /// Gives each column the name of the table that it comes from.
    fn of_tables(self, tables: Vec<names::Qualifier>) -> Self {
        let mut tables = tables.into_iter();
        let columns = self.columns.map(|field| BoundColumn { qualifier: tables.next().unwrap_or_default(), ..field });
        Self { columns, ..self }
    }
}

impl<'a> Binder<'a> {
    pub fn new(context: &'a QueryContext<'a>, executor: &'a Executor) -> Self {
        Self {
            context,
            executor,
            next_slot: Cell::default(),
            enclosing_arguments: RefCell::default(),
            position: Cell::default(),
            definition_depth: Cell::default(),
            depth: Cell::default(),
            relation_count: Cell::default(),
            expanded_operation_count: Cell::default(),
            complex_construct_count: Cell::default(),
            generated_tables: RefCell::default(),
            execution_error: RefCell::default(),
            symbolic: None,
        }
    }

    /// A binder for plans that are analysed and not run.
    pub fn symbolic(context: &'a QueryContext<'a>, executor: &'a Executor) -> Self {
        Self { symbolic: Some(RefCell::default()), ..Self::new(context, executor) }
    }

    /// Stores the rows of system tables, or fails if the statement cannot be run. Call it between binding and running.
    pub fn prepare(&self) -> Result<()> {
        self.prepare_tables(|_| true)
    }

    /// Notes that the system tables of this plan cannot be streamed.
    fn store_system_tables_of(&self, plan: &crate::plan::QueryPlan) {
        if !self.generated_tables.borrow().is_empty() {
            plan.for_each_generated(&|table| table.must_be_stored.store(true, std::sync::atomic::Ordering::Relaxed));
        }
    }

    /// Runs a query. It streams the system tables that need not be stored.
    pub fn run(&self, rows: &BoundRelation) -> Result<RowBlock> {
        self.prepare_tables(|table| table.must_be_stored.load(std::sync::atomic::Ordering::Relaxed))?;
        Ok(self.executor.run_generating(&rows.plan, &rows.slots(), self.context.generate)?)
    }

    fn prepare_tables(&self, is_stored: fn(&GeneratedTable) -> bool) -> Result<()> {
        if let Some(error) = self.execution_error.take() {
            return Err(error.into());
        }
        let mut stored = self.generated_tables.take().into_iter().filter(|table| is_stored(table));
        Ok(stored.try_for_each(|table| self.executor.store(&table, self.context.generate))?)
    }

    pub fn new_slot(&self) -> Slot {
        Slot::Column(self.next_slot.replace(self.next_slot.get() + 1))
    }

    /// A reference to a new slot of this type.
    pub fn new_column(&self, data_type: DataType) -> ScalarExpr {
        ScalarExpr::from_slot(self.new_slot(), data_type)
    }

    /// Computes each column into a new slot.
    fn project(&self, plan: QueryPlan, fields: impl IntoIterator<Item = BoundColumn>) -> BoundRelation {
        let (mut values, mut columns) = (Vec::new(), BoundColumns::default());
        for field in fields {
            let slot = self.new_slot();
            let value = field.value.stored_in(slot);
            values.push((slot, field.value));
            columns.push(BoundColumn { value, ..field });
        }
        BoundRelation { plan: plan.extend(values), columns }
    }

    /// Runs `bind` one nesting level deeper. Errors without a position get this one, both while binding and at run
    /// time.
    pub fn with_position<T>(&self, position: Option<Position>, bind: impl FnOnce() -> Result<T>) -> Result<T> {
        let outer = self.position.get();
        let position = position.filter(|position| position.line > 0 && self.definition_depth.get() == 0).or(outer);
        self.position.set(position);
        let result = limits::NESTING.check(increment(&self.depth)).map_err(QueryError::from).and_then(|()| bind());
        self.depth.set(self.depth.get() - 1);
        self.position.set(outer);
        result.map_err(|mut failure| {
            let error = match &mut failure {
                QueryError::Error(error) => error,
                QueryError::UnlistedColumn { error, .. } => error.as_mut(),
            };
            error.position = error.position.or(position);
            failure
        })
    }

    /// Runs `bind` on a stored definition: a view, a function or a constraint.
    pub fn in_definition<T>(&self, bind: impl FnOnce() -> Result<T>) -> Result<T> {
        increment(&self.definition_depth);
        let result = self.with_position(None, bind);
        self.definition_depth.set(self.definition_depth.get() - 1);
        result
    }

    /// Runs a check for something that Lakeward can run and Databricks refuses. A stored definition is exempt, so that
    /// a mask, a function or a constraint from an older dump keeps working.
    fn unless_stored(&self, check: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.definition_depth.get() == 0 { check() } else { Ok(()) }
    }

    /// Fails if `is_refused` holds, on the terms of [`Self::unless_stored`].
    fn refuse_if(&self, is_refused: bool, class: Class, message: impl Display) -> Result<()> {
        self.unless_stored(|| if is_refused { fail(class, message.to_string()) } else { Ok(()) })
    }

    /// Binds a function body, lambda or subquery. Also returns its arguments: the given ones, then the outer values
    /// that it captured.
    fn with_captures<T>(
        &self,
        arguments: Vec<ScalarExpr>,
        bind: impl FnOnce() -> Result<T>,
    ) -> Result<(T, Vec<ScalarExpr>)> {
        self.enclosing_arguments.borrow_mut().push(arguments);
        let result = bind();
        let arguments = self.enclosing_arguments.borrow_mut().pop().unwrap_or_default();
        Ok((result?, arguments))
    }

    /// How many function bodies, lambdas and subqueries enclose what is being bound.
    fn capture_level(&self) -> usize {
        self.enclosing_arguments.borrow().len()
    }

    /// Passes a value from an outer level into each enclosed body as an argument, and returns the innermost parameter.
    fn capture(&self, mut value: ScalarExpr, level: usize) -> ScalarExpr {
        for arguments in self.enclosing_arguments.borrow_mut().iter_mut().skip(level) {
            if value.as_constant().is_some() {
                break;
            }
            let index = arguments.iter().position(|known| *known == value).unwrap_or_else(|| {
                arguments.push(value.clone());
                arguments.len() - 1
            });
            value = value.stored_in(Slot::Parameter(index));
        }
        value
    }

    fn check_plan(&self, plan: &QueryPlan) -> Result<()> {
        self.executor.check_cancel()?;
        limits::PLAN_SIZE.check(increment(&self.relation_count).max(plan.size))?;
        Ok(limits::NESTING.check(plan.depth)?)
    }

    /// Builds a call that is computed one row at a time. The name identifies the function: two calls with the same
    /// name, type and arguments are treated as equal.
    pub fn row_call(
        &self,
        name: impl Into<String>,
        arguments: Vec<ScalarExpr>,
        returns: DataType,
        function: impl Fn(&[Value]) -> lakeward_types::Result<Value> + Send + Sync + 'static,
    ) -> ScalarExpr {
        self.fold_or_call(name.into(), arguments, returns, Implementation::Rows(Arc::new(function)), false)
    }

    /// Builds a placeholder for a call that depends on the current user or time, in a plan that is only analysed.
    fn symbolic_call(&self, name: &str, arguments: Vec<ScalarExpr>, returns: DataType) -> ScalarExpr {
        let implementation = Implementation::Rows(Arc::new(|_| Err(Error::not_emulated("running a symbolic plan"))));
        ScalarExpr::new(
            ExprKind::Call { name: name.into(), implementation, volatile: false, position: None },
            arguments,
            returns,
        )
    }

    /// Builds a call, or folds it to a constant if it is deterministic and its arguments are constants.
    fn fold_or_call(
        &self,
        name: String,
        arguments: Vec<ScalarExpr>,
        returns: DataType,
        implementation: Implementation,
        volatile: bool,
    ) -> ScalarExpr {
        let constants: Option<Vec<_>> = arguments.iter().map(|part| part.as_constant().filter(|_| !volatile)).collect();
        let constants: Option<Vec<_>> = constants.map(|constants| constants.into_iter().cloned().collect());
        let is_constant = constants.is_some() && !volatile;
        let folded = match (&implementation, constants) {
            (Implementation::Rows(function), Some(constants)) if !volatile => Some(function(&constants)),
            _ => None,
        };
        let kind = ExprKind::Call { name, implementation, volatile, position: self.position.get() };
        let call = ScalarExpr::new(kind, arguments, returns.clone());
        // A call that fails is kept, so that it raises its error only if a row reaches it.
        match folded.or_else(|| is_constant.then(|| self.executor.evaluate_constant(&call))) {
            Some(Ok(value)) => ScalarExpr::literal(value, returns).with_sources(call.sources.clone()),
            _ => call,
        }
    }
}
