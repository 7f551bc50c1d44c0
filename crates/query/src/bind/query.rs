//! A query: its CTEs, its body, `ORDER BY` and `LIMIT`.

use lakeward_types::{Class, DataType, Value, quote_identifier};
use sqlparser::ast::{
    self, Expr, LimitClause, OrderByExpr, OrderByKind, OrderByOptions, OrderBySort, Query, SetExpr, SetOperator,
    SetQuantifier, TableAlias,
};

use super::expression::start_position;
use super::typing::require_orderable;
use super::{
    Binder, BoundColumn, BoundColumns, BoundRelation, NameEnvironment, Result, fail, increment, not_emulated,
    syntax_error,
};
use crate::class;
use crate::plan::{PlanNode, ScalarExpr, SortKey};
use crate::syntax_tree::{ident_position, span_position};
use crate::values::coerce::is_integral;

/// A bound common table expression.
pub(crate) struct Cte {
    name: String,
    rows: BoundRelation,
    level: usize,
    used: std::cell::Cell<bool>,
}

/// An `ORDER BY` clause.
#[derive(Clone, Copy)]
pub(super) enum OrderBy<'a> {
    By(&'a [OrderByExpr]),
    All(&'a OrderByOptions),
}

pub(super) fn order_of(query: &Query) -> Option<OrderBy<'_>> {
    query.order_by.as_ref().map(|order| match &order.kind {
        OrderByKind::Expressions(keys) => OrderBy::By(keys),
        OrderByKind::All(options) => OrderBy::All(options),
    })
}

/// Returns whether the order is ascending, and whether `NULL` comes first.
pub(super) fn sort_direction(options: &OrderByOptions) -> (bool, bool) {
    let ascending = options.sort != Some(OrderBySort::Desc);
    (ascending, options.nulls_first.unwrap_or(ascending))
}

/// The number, if the expression is an integer literal.
pub(super) fn position_in(written: &Expr) -> Option<i32> {
    matches!(written, Expr::Value(_) | Expr::UnaryOp { .. }).then(|| written.to_string().parse().ok())?
}

/// Resolves a position such as the `2` in `ORDER BY 2`. Returns `None` if the expression is not an integer literal.
pub(super) fn ordinal(written: &Expr, items: &BoundColumns, class: Class, clause: &str) -> Result<Option<ScalarExpr>> {
    let Some(index) = position_in(written) else { return Ok(None) };
    match usize::try_from(index).ok().and_then(|index| items.visible().nth(index.checked_sub(1)?)) {
        Some(item) => Ok(Some(item.value.clone())),
        None => fail(
            class,
            format!(
                "{clause} position {index} is not in select list (valid range is [1, {}]).",
                items.visible().count()
            ),
        ),
    }
}

impl Binder<'_> {
    /// Binds a whole query.
    pub fn query(&self, query: &Query, env: &NameEnvironment) -> Result<BoundRelation> {
        let rows = self.query_with_table_names(query, env)?;
        Ok(BoundRelation { columns: rows.columns.qualified(&[]), ..rows })
    }

    /// Binds a query. A column that is passed through keeps its table's name, which a later step or order may use.
    fn query_with_table_names(&self, query: &Query, env: &NameEnvironment) -> Result<BoundRelation> {
        self.with_ctes(query, env, |env| {
            if query.fetch.is_some() || !query.locks.is_empty() || query.for_clause.is_some() {
                return syntax_error(if query.fetch.is_some() { "FETCH" } else { "FOR" });
            }
            if !query.pipe_operators.is_empty() {
                return self.pipe(query, env);
            }
            self.limit(self.query_body(&query.body, order_of(query), env)?, query.limit_clause.as_ref(), env)
        })
    }

    /// Binds a `SELECT`, `VALUES` or set operation, with the query's `ORDER BY`.
    pub(super) fn query_body(
        &self,
        body: &SetExpr,
        order: Option<OrderBy>,
        env: &NameEnvironment,
    ) -> Result<BoundRelation> {
        let position = body.as_select().map(|select| span_position(select.select_token.0.span));
        self.with_position(position, || {
            let rows = match body {
                SetExpr::Select(select) => return self.select(select, order, env),
                SetExpr::Query(query) => self.query_with_table_names(query, env)?,
                SetExpr::Values(values) => self.values(values, env, &|_| None)?,
                SetExpr::SetOperation { left, op, set_quantifier, right } => {
                    let sides = [self.query_body(left, None, env)?, self.query_body(right, None, env)?];
                    self.set_operation(sides, *op, *set_quantifier)?
                }
                other => return syntax_error(other),
            };
            self.sorted(rows, order, env)
        })
        .and_then(|rows| self.check_plan(&rows.plan).map(|()| rows))
    }

    /// Applies an `ORDER BY` that can use only the columns of these rows.
    pub(super) fn sorted(
        &self,
        rows: BoundRelation,
        order: Option<OrderBy>,
        env: &NameEnvironment,
    ) -> Result<BoundRelation> {
        let keys = self.order_by(order, &rows.columns, &self.with_columns(env, &rows.columns))?;
        Ok(BoundRelation { plan: rows.plan.sort(keys), columns: rows.columns })
    }

    /// Binds the query's CTEs, and calls `bind` with an environment in which they are visible.
    pub fn with_ctes<T>(
        &self,
        query: &Query,
        env: &NameEnvironment,
        bind: impl FnOnce(&NameEnvironment) -> Result<T>,
    ) -> Result<T> {
        let Some(with) = &query.with else { return bind(env) };
        let mut ctes: Vec<Cte> = Vec::new();
        for cte in &with.cte_tables {
            let name = cte.alias.name.value.to_lowercase();
            let mut rows = self.with_position(Some(ident_position(&cte.alias.name)), || {
                if ctes.iter().any(|earlier| earlier.name == name) {
                    return fail(
                        class::DUPLICATED_CTE_NAMES,
                        format!("CTE definition can't have duplicate names: {}.", quote_identifier(&name)),
                    );
                }
                let env = NameEnvironment { ctes: &ctes, ..env.child() };
                let recursive = if with.recursive { self.recursive_cte(cte, &env)? } else { None };
                recursive.map_or_else(|| self.aliased(self.query(&cte.query, &env)?, Some(&cte.alias)), Ok)
            })?;
            if rows.plan.volatile && !rows.plan.correlated {
                rows.plan =
                    PlanNode::Materialize { slots: rows.slots(), input: rows.plan, rows: Default::default() }.into();
            }
            ctes.push(Cte { name, rows, level: self.capture_level(), used: false.into() });
        }
        bind(&NameEnvironment { ctes: &ctes, ..env.child() })
    }

    /// Binds a recursive CTE. Returns `None` unless it is a union whose right side refers to the CTE itself.
    fn recursive_cte(&self, cte: &ast::Cte, env: &NameEnvironment) -> Result<Option<BoundRelation>> {
        let SetExpr::SetOperation { left, op: SetOperator::Union, set_quantifier, right } = &*cte.query.body else {
            return Ok(None);
        };
        let mut inner = cte.query.with.iter().flat_map(|with| &with.cte_tables);
        if inner.any(|inner| inner.alias.name.value.to_lowercase() == cte.alias.name.value.to_lowercase()) {
            return Ok(None);
        }
        self.with_ctes(&cte.query, env, |env| {
            let first = self.aliased(self.query_body(left, None, env)?, Some(&cte.alias))?;
            let previous = BoundRelation { plan: PlanNode::PreviousIteration.into(), columns: first.columns.clone() };
            let own = [Cte {
                name: cte.alias.name.value.to_lowercase(),
                rows: previous,
                level: self.capture_level(),
                used: false.into(),
            }];
            let recursive_term = self.query_body(right, None, &NameEnvironment { ctes: &own, ..env.child() })?;
            if !own[0].used.get() {
                return Ok(None);
            }
            if *set_quantifier != SetQuantifier::All {
                let message = "The UNION operator is not yet supported within recursive common table expressions. \
                    Use UNION ALL instead.";
                return fail(class::UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE, message);
            }
            if first.plan.correlated
                || recursive_term.plan.correlated
                || cte.query.order_by.is_some()
                || cte.query.limit_clause.is_some()
                || !cte.query.pipe_operators.is_empty()
            {
                return not_emulated("a recursive CTE that is correlated, ordered, limited or piped");
            }
            super::set_operation::check_column_counts("UNION", &first, &recursive_term)?;
            let pairs = first.columns.fields().iter().zip(recursive_term.columns.fields());
            let values = pairs
                .map(|(to, from)| match (&from.value.data_type, &to.value.data_type) {
                    (from, DataType::Void) if *from != DataType::Void => {
                        Err(crate::values::cast::unsupported_cast(from, &DataType::Void).into())
                    }
                    (_, to) => self.cast(from.value.clone(), to),
                })
                .collect::<Result<Vec<_>>>()?;
            let slots = first.columns.fields().iter().filter_map(|field| field.value.as_slot());
            self.store_system_tables_of(&recursive_term.plan);
            let step = PlanNode::Recursive {
                slots: first.slots(),
                recursive_term: recursive_term.plan.extend(slots.zip(values)),
                first: first.plan,
            };
            Ok(Some(BoundRelation { plan: step.into(), columns: first.columns }))
        })
    }

    /// Binds a reference to a CTE, or returns `None` if no CTE has this name.
    pub(super) fn cte(&self, name: &str, env: &NameEnvironment) -> Result<Option<BoundRelation>> {
        let Some(cte) = env.self_and_ancestors().flat_map(|env| env.ctes).find(|cte| cte.name == name) else {
            return Ok(None);
        };
        if cte.rows.plan.correlated && cte.level != self.capture_level() {
            return not_emulated("a correlated CTE that a subquery reads");
        }
        cte.used.set(true);
        let mut rows = self.project(cte.rows.plan.clone(), cte.rows.columns.fields().to_vec());
        rows.columns.assumed = cte.rows.columns.assumed.clone();
        Ok(Some(rows))
    }

    /// Applies `AS name (columns)`.
    pub(super) fn aliased(&self, rows: BoundRelation, alias: Option<&TableAlias>) -> Result<BoundRelation> {
        let Some(alias) = alias else { return Ok(rows) };
        let mut columns: BoundColumns = rows.columns.visible().cloned().collect();
        if alias.columns.is_empty() {
            (columns.assumed, columns.measures) = (rows.columns.assumed, rows.columns.measures);
        } else if alias.columns.len() == columns.fields().len() {
            let renamed = columns.fields().iter().zip(&alias.columns);
            columns =
                renamed.map(|(field, column)| BoundColumn::new(&column.name.value, field.value.clone())).collect();
        } else {
            let message = format!(
                "The number of columns or variables assigned or aliased: {} does not match the number of source \
                 expressions: {}.",
                alias.columns.len(),
                columns.fields().len()
            );
            return fail(class::ASSIGNMENT_ARITY_MISMATCH, message);
        }
        Ok(BoundRelation { plan: rows.plan, columns: columns.qualified(std::slice::from_ref(&alias.name.value)) })
    }

    /// Binds the keys of an `ORDER BY`, which may be positions in `items`.
    pub(super) fn order_by(
        &self,
        order: Option<OrderBy>,
        items: &BoundColumns,
        env: &NameEnvironment,
    ) -> Result<Vec<SortKey>> {
        let key = |key: &OrderByExpr| {
            self.with_position(start_position(&key.expr), || {
                let item = ordinal(&key.expr, items, class::ORDER_BY_POS_OUT_OF_RANGE, "ORDER BY")?;
                self.sort_key(item.map_or_else(|| self.expression(&key.expr, env), Ok)?, &key.options)
            })
        };
        match order {
            None => Ok(Vec::new()),
            Some(OrderBy::By(keys)) => keys.iter().map(key).collect(),
            Some(OrderBy::All(options)) if let Some(column) = env.column_named_all() => {
                Ok(vec![self.sort_key(self.expression(&column, env)?, options)?])
            }
            Some(OrderBy::All(options)) => {
                items.visible().map(|item| self.sort_key(item.value.clone(), options)).collect()
            }
        }
    }

    /// Builds a sort key, or fails if the type cannot be ordered.
    pub(super) fn sort_key(&self, value: ScalarExpr, options: &OrderByOptions) -> Result<SortKey> {
        let (ascending, nulls_first) = sort_direction(options);
        Ok(SortKey { value: require_orderable("ORDER BY", value)?, ascending, nulls_first })
    }

    pub(super) fn limit(
        &self,
        rows: BoundRelation,
        clause: Option<&LimitClause>,
        env: &NameEnvironment,
    ) -> Result<BoundRelation> {
        let (fetch, skip) = match clause {
            None => return Ok(rows),
            Some(LimitClause::LimitOffset { limit, offset, limit_by }) if limit_by.is_empty() => {
                (limit.as_ref(), offset.as_ref().map(|offset| &offset.value))
            }
            Some(other) => return syntax_error(other),
        };
        increment(&self.complex_construct_count);
        let [fetch, skip] = [fetch, skip].map(|amount| amount.map(|amount| self.row_count(amount, env)).transpose());
        Ok(BoundRelation {
            plan: PlanNode::Limit { input: rows.plan, skip: skip?.unwrap_or(0), fetch: fetch? }.into(),
            columns: rows.columns,
        })
    }

    /// Evaluates the constant of a `LIMIT`, `OFFSET` or `TABLESAMPLE`.
    pub(super) fn row_count(&self, written: &Expr, env: &NameEnvironment) -> Result<usize> {
        let value = self.expression(written, &env.child())?;
        self.with_position(start_position(written), || match value.as_constant() {
            Some(Value::Integer(count)) if is_integral(&value.data_type) && (0..=i32::MAX.into()).contains(count) => {
                Ok(*count as usize)
            }
            // While a function is being created, the values of its parameters are not known yet.
            None if value.correlated && self.capture_level() == 0 => Ok(0),
            _ => fail(
                class::INVALID_LIMIT_LIKE_EXPRESSION,
                format!(
                    "The limit like expression \"{written}\" is invalid. \
                     It must be a constant integer that is not negative."
                ),
            ),
        })
    }
}
