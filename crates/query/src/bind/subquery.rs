//! Subqueries in expressions.

use std::sync::{Arc, OnceLock};

use datafusion::logical_expr::Operator;
use lakeward_types::{DataType, Value};
use sqlparser::ast::{Expr, Query};

use super::names::Clause;
use super::typing::{require_orderable, type_mismatch};
use super::{Binder, BoundRelation, NameEnvironment, Result, fail};
use crate::class;
use crate::plan::{ExprKind, PlanNode, QueryPlan, ScalarExpr, Subquery, SubqueryMode};
use crate::values::array_of;

/// What the text of an `EXISTS` subquery starts with.
pub(super) const EXISTS_PREFIX: &str = "EXISTS ";

/// Gives `[NOT] IN (query)` the value that Spark does. It plans the test as a join that finds a row or does not, so in
/// a list the result is `false` where the standard has `NULL`. A filter treats those two alike.
pub(super) fn membership(test: ScalarExpr, env: &NameEnvironment) -> ScalarExpr {
    if is_in_select_list(env) && is_join(&test) { is_true(test) } else { test }
}

/// `NOT value`. Spark moves it inwards before it plans the join, so both `IN` and its negation can be `false`.
pub(super) fn negation(value: ScalarExpr, env: &NameEnvironment) -> ScalarExpr {
    let negated_parts = || value.arguments.iter().map(|part| negation(part.clone(), env));
    match (&value.kind, &value.arguments[..]) {
        _ if value.plan_size == 0 || !is_in_select_list(env) => value.negate(),
        (ExprKind::And, _) => ScalarExpr::any(negated_parts()),
        (ExprKind::Or, _) => ScalarExpr::all(negated_parts()),
        (ExprKind::Compare(Operator::IsNotDistinctFrom), [test, _]) if is_join(test) => match &test.kind {
            ExprKind::Not => is_true(test.arguments[0].clone()),
            _ => is_true(test.clone().negate()),
        },
        _ => value.negate(),
    }
}

/// Whether the clause is a `SELECT` list, or one whose expressions may have to match those of the list.
fn is_in_select_list(env: &NameEnvironment) -> bool {
    !matches!(env.clause, Clause::Plain | Clause::Where)
}

/// Whether the value is `[NOT] IN (query)`, and seeks something other than a constant `NULL`.
fn is_join(test: &ScalarExpr) -> bool {
    match (&test.kind, test.arguments.last()) {
        (ExprKind::Not, Some(inner)) => is_join(inner),
        (ExprKind::Subquery(subquery), Some(sought)) => {
            subquery.mode == SubqueryMode::In && sought.as_constant() != Some(&Value::Null)
        }
        _ => false,
    }
}

fn is_true(test: ScalarExpr) -> ScalarExpr {
    test.compare(Operator::IsNotDistinctFrom, ScalarExpr::boolean(true))
}

impl Binder<'_> {
    /// Binds a subquery, and also returns the outer values that it refers to.
    fn query_with_captures(&self, query: &Query, env: &NameEnvironment) -> Result<(BoundRelation, Vec<ScalarExpr>)> {
        self.with_captures(Vec::new(), || self.query(query, env))
    }

    /// Builds a subquery expression that computes `value` on the rows of `plan`.
    pub(super) fn subquery(
        &self,
        text: String,
        plan: QueryPlan,
        value: ScalarExpr,
        wanted: SubqueryMode,
        arguments: Vec<ScalarExpr>,
    ) -> ScalarExpr {
        let data_type = match wanted {
            SubqueryMode::Scalar => value.data_type.clone(),
            SubqueryMode::Array => array_of(value.data_type.clone()),
            SubqueryMode::In => DataType::Boolean,
        };
        let slot = self.new_slot();
        let (value, plan) = (value.stored_in(slot), plan.extend([(slot, value)]));
        self.store_system_tables_of(&plan);
        let subquery =
            Subquery { text, plan, value, mode: wanted, position: self.position.get(), cached_result: OnceLock::new() };
        ScalarExpr::new(ExprKind::Subquery(Arc::new(subquery)), arguments, data_type)
    }

    pub(super) fn scalar_subquery(&self, query: &Query, env: &NameEnvironment) -> Result<ScalarExpr> {
        let (rows, arguments) = self.query_with_captures(query, env)?;
        let [only] = rows.columns.fields() else {
            let message =
                format!("Scalar subquery must return only one column, but got {}.", rows.columns.fields().len());
            return fail(class::SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN, message);
        };
        Ok(self.subquery(query.to_string(), rows.plan, only.value.clone(), SubqueryMode::Scalar, arguments))
    }

    /// Binds `EXISTS` as a scalar subquery that returns `TRUE` or no row.
    pub(super) fn exists(&self, query: &Query, env: &NameEnvironment) -> Result<ScalarExpr> {
        let (BoundRelation { plan: input, .. }, arguments) = self.query_with_captures(query, env)?;
        let at_most_one = match input.correlated {
            true => PlanNode::Aggregate {
                input,
                keys: vec![(self.new_slot(), ScalarExpr::boolean(true))],
                aggregate_calls: Vec::new(),
            },
            false => PlanNode::Limit { input, skip: 0, fetch: Some(1) },
        };
        let text = format!("{EXISTS_PREFIX}{query}");
        Ok(self
            .subquery(text, at_most_one.into(), ScalarExpr::boolean(true), SubqueryMode::Scalar, arguments)
            .is_not_null())
    }

    /// Binds `sought IN (query)`.
    pub(super) fn in_subquery(&self, sought: &Expr, query: &Query, env: &NameEnvironment) -> Result<ScalarExpr> {
        let sought = match sought {
            Expr::Tuple(values) => self.expressions(values, env)?,
            _ => vec![self.expression(sought, env)?],
        };
        let (rows, mut arguments) = self.query_with_captures(query, env)?;
        let (left, right) = (sought.len(), rows.columns.fields().len());
        if left != right {
            let why = format!("The left hand side has {left} column(s), and the subquery has {right}");
            return type_mismatch(class::IN_SUBQUERY_LENGTH_MISMATCH, "IN", why);
        }
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for (value, field) in sought.into_iter().zip(rows.columns.fields()) {
            let mut pair = self.unify("IN", vec![value, field.value.clone()])?;
            right.extend(pair.pop().map(|value| require_orderable("IN", value)).transpose()?);
            left.extend(pair);
        }
        let [left, right] =
            [left, right].map(|mut side| if side.len() == 1 { side.remove(0) } else { self.tuple(side) });
        arguments.push(left);
        Ok(self.subquery(query.to_string(), rows.plan, right, SubqueryMode::In, arguments))
    }
}
