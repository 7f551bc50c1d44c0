//! Converts the binder's plans to terms.

use std::collections::BTreeMap;
use std::sync::Arc;

use datafusion::logical_expr::{self, JoinType};
use lakeward_types::{DataType, Result};

use super::outline::{Branch, Outline};
use super::term::{Comparison, Evaluator, Operator, Part, Scan, SubqueryKind, Term};
use crate::bind::{ACCOUNT_GROUP_TEST, CURRENT_USER, StoredSlots, WORKSPACE_GROUP_TEST};
use crate::execute::Executor;
use crate::plan::{AggregateCall, ExprKind, PlanNode, QueryPlan, ScalarExpr, Slot, Slots, Subquery, SubqueryMode};
use crate::{RelationId, limits};

/// A `VALUES` clause with more rows than this is treated as one opaque table, instead of a union of its rows.
const MAX_LISTED_ROWS: usize = 16;

/// Gives stable names, chosen by the caller, to the stored data that a plan reads.
pub trait StableNames {
    /// The first scan of a relation. Further scans of it are numbered from there.
    fn scan(&self, relation: RelationId) -> Scan;

    /// The stable key of a relation's column.
    fn column(&self, relation: RelationId, name: &str) -> Arc<str>;
}

/// A plan, a condition on its rows, and the columns to convert.
pub(crate) struct Projection {
    pub plan: QueryPlan,
    pub condition: ScalarExpr,
    pub columns: Vec<(Arc<str>, ScalarExpr)>,
    /// The assumed tables whose unlisted columns are part of the result too.
    pub assumed_tables: Vec<RelationId>,
}

/// One branch of a union, as converted up to some plan node.
#[derive(Clone)]
struct BranchState {
    condition: Term,
    slots: BTreeMap<Slot, Term>,
    /// The sort keys, which decide the rows that a limit keeps.
    order: Vec<Term>,
}

impl BranchState {
    fn of(condition: Term, slots: impl IntoIterator<Item = (Slot, Term)>) -> Self {
        Self { condition, slots: slots.into_iter().collect(), order: Vec::new() }
    }

    /// The columns as they appear on the nullable side of an outer join with this match condition.
    fn null_extended(&self, matches: &Term) -> impl Iterator<Item = (Slot, Term)> {
        let matched = |value: &Term| Term::subquery(SubqueryKind::OuterJoin, matches.clone(), vec![value.clone()]);
        self.slots.iter().map(move |(slot, value)| (*slot, matched(value)))
    }
}

/// Converts the plans of one statement, and numbers their scans.
pub(crate) struct Converter<'a> {
    executor: &'a Executor,
    naming: &'a dyn StableNames,
    /// The relation and column that each scanned slot reads.
    stored: StoredSlots,
    /// The columns of each recursive query that is being converted.
    recursions: Vec<Slots>,
    /// Each scan so far, with the relation that it reads.
    pub scans: Vec<(Scan, RelationId)>,
}

impl<'a> Converter<'a> {
    pub fn new(executor: &'a Executor, naming: &'a dyn StableNames, stored: StoredSlots) -> Self {
        Self { executor, naming, stored, recursions: Vec::new(), scans: Vec::new() }
    }

    /// Converts the projections to the branches of one outline. `parameters` are the types of a function's arguments.
    pub fn outline(&mut self, projections: &[Projection], parameters: &[DataType]) -> Result<Outline> {
        let argument = |(index, of): (usize, &DataType)| Term::argument(index, of.clone());
        let arguments: Vec<_> = parameters.iter().enumerate().map(argument).collect();
        let mut branches = Vec::new();
        for Projection { plan, condition, columns, assumed_tables: open } in projections {
            for rows in self.plan(plan, &arguments)? {
                let mut values = Vec::new();
                for (name, value) in columns {
                    values.push((name.clone(), self.scalar(value, &rows, &arguments)?));
                }
                for (scan, _) in self.scans.iter().filter(|(_, relation)| open.contains(relation)) {
                    let mut others = Term::stored(scan, Part::OtherColumns, DataType::Void);
                    if !rows.condition.own_scans().contains(scan) {
                        others = Term::subquery(SubqueryKind::OuterJoin, Term::row_of(scan), vec![others]);
                    }
                    values.push(("*".into(), others));
                }
                let condition = rows.condition.and(&self.scalar(condition, &rows, &arguments)?);
                branches.push(Branch { condition, columns: values });
            }
        }
        Ok(Outline { branches })
    }

    fn plan(&mut self, plan: &QueryPlan, arguments: &[Term]) -> Result<Vec<BranchState>> {
        self.executor.check_cancel()?;
        let always = Term::boolean(true);
        let unknown_columns = |name: &str, slots: &mut dyn Iterator<Item = Slot>, from: &[Term]| {
            let column = |(index, slot)| (slot, Term::unknown(&format!("{name} {index}"), from.to_vec()));
            vec![BranchState::of(always.clone(), slots.enumerate().map(column))]
        };
        let all = match &*plan.node {
            PlanNode::TableScan { columns, position, .. } => {
                let typed = columns.iter().map(|(slot, (_, data_type))| (*slot, data_type.clone()));
                self.scan(typed.chain([(*position, DataType::BigInt)]).collect())
            }
            PlanNode::Generated(table) => {
                self.scan(table.columns.iter().map(|(slot, column)| (*slot, column.data_type.clone())).collect())
            }
            PlanNode::Values { rows, columns } => {
                let (none, mut listed) = (BranchState::of(always.clone(), []), Vec::new());
                for row in rows {
                    listed.push(self.scalars(row, &none, arguments)?);
                }
                let slots = || columns.iter().filter_map(ScalarExpr::as_slot);
                match rows.len() {
                    ..=MAX_LISTED_ROWS => {
                        listed.into_iter().map(|row| BranchState::of(always.clone(), slots().zip(row))).collect()
                    }
                    _ => unknown_columns("unknown values", &mut slots(), &listed.concat()),
                }
            }
            PlanNode::Range { slot, start, end, step } => {
                unknown_columns(&format!("range {start} {end} {step}"), &mut [*slot].into_iter(), &[])
            }
            PlanNode::SecurityBarrier { input, .. } | PlanNode::Materialize { input, .. } => {
                self.plan(input, arguments)?
            }
            PlanNode::Extend { input, values } => self.map_branches(input, arguments, |converter, rows| {
                // In order of slot, so that the scans of subqueries get the same numbers every time.
                let mut computed = Vec::new();
                for (slot, value) in BTreeMap::from_iter(values) {
                    computed.push((*slot, converter.scalar(value, rows, arguments)?));
                }
                rows.slots.extend(computed);
                Ok(())
            })?,
            PlanNode::Filter { input, condition } => self.map_branches(input, arguments, |converter, rows| {
                rows.condition = rows.condition.and(&converter.scalar(condition, rows, arguments)?);
                Ok(())
            })?,
            PlanNode::Sort { input, keys } => self.map_branches(input, arguments, |converter, rows| {
                let values = converter.scalars(keys.iter().map(|key| &key.value), rows, arguments)?;
                let directions = keys.iter().map(|key| format!("order {} {}", key.ascending, key.nulls_first));
                rows.order = directions.zip(values).map(|(name, value)| Term::unknown(&name, vec![value])).collect();
                Ok(())
            })?,
            PlanNode::Limit { input, skip, fetch } => {
                let mut all = self.plan(input, arguments)?;
                let ranked = all
                    .iter()
                    .map(|rows| Term::subquery(SubqueryKind::All, rows.condition.clone(), rows.order.clone()));
                let is_kept = Term::unknown(&format!("limit {skip} {fetch:?}"), ranked.collect());
                all.iter_mut().for_each(|rows| rows.condition = rows.condition.and(&is_kept));
                all
            }
            PlanNode::Aggregate { input, keys, aggregate_calls } => {
                let mut all = self.plan(input, arguments)?;
                let values: Vec<_> = keys.iter().map(|(_, key)| key).collect();
                let results = self.aggregate_results(aggregate_calls, "", &values, &all, arguments)?;
                if keys.is_empty() {
                    return Ok(vec![BranchState::of(always, results)]);
                }
                for rows in &mut all {
                    let values = self.scalars(values.iter().copied(), rows, arguments)?;
                    let results = results.iter().map(|(slot, result)| (*slot, in_each_row(result, rows)));
                    rows.slots = keys.iter().map(|(slot, _)| *slot).zip(values).chain(results).collect();
                }
                all
            }
            PlanNode::Window { input, window } => {
                let mut all = self.plan(input, arguments)?;
                let keys: Vec<_> = window.partition.iter().chain(window.order.iter().map(|key| &key.value)).collect();
                let directions: Vec<_> = window.order.iter().map(|key| (key.ascending, key.nulls_first)).collect();
                let results = self.aggregate_results(
                    &window.aggregate_calls,
                    &format!("{} {directions:?}", window.frame),
                    &keys,
                    &all,
                    arguments,
                )?;
                for rows in &mut all {
                    let results: Vec<_> =
                        results.iter().map(|(slot, result)| (*slot, in_each_row(result, rows))).collect();
                    rows.slots.extend(results);
                }
                all
            }
            PlanNode::Join { left, right, kind, condition, .. } => {
                let (left, right) = (self.plan(left, arguments)?, self.plan(right, arguments)?);
                limits::UNION_BRANCHES.check(left.len() * right.len())?;
                match kind {
                    JoinType::Right => self.join(&right, &left, JoinType::Left, condition, arguments)?,
                    JoinType::Full => {
                        let unmatched = self.join(&right, &left, JoinType::LeftAnti, condition, arguments)?;
                        [self.join(&left, &right, JoinType::Left, condition, arguments)?, unmatched].concat()
                    }
                    _ => self.join(&left, &right, *kind, condition, arguments)?,
                }
            }
            PlanNode::Unnest { input, list, element, outer } => {
                self.map_branches(input, arguments, |converter, rows| {
                    let list = converter.scalar(list, rows, arguments)?;
                    if !outer {
                        rows.condition = rows.condition.and(&Term::unknown("has elements", vec![list.clone()]));
                    }
                    rows.slots.insert(*element, Term::unknown("element", vec![list]));
                    Ok(())
                })?
            }
            PlanNode::Union(inputs) => {
                inputs.iter().map(|input| self.plan(input, arguments)).collect::<Result<Vec<_>>>()?.concat()
            }
            PlanNode::Recursive { first, recursive_term, slots } => {
                let mut rounds = self.plan(first, arguments)?;
                self.recursions.push(slots.clone());
                rounds.extend(self.plan(recursive_term, arguments)?);
                self.recursions.pop();
                let round = |rows: &BranchState| {
                    let values = slots.iter().filter_map(|slot| rows.slots.get(slot).cloned());
                    Term::subquery(SubqueryKind::All, rows.condition.clone(), values.collect())
                };
                unknown_columns("unknown rounds", &mut slots.iter().copied(), &Vec::from_iter(rounds.iter().map(round)))
            }
            PlanNode::PreviousIteration => {
                unknown_columns("previous round", &mut self.recursions.last().into_iter().flatten().copied(), &[])
            }
        };
        limits::UNION_BRANCHES.check(all.len())?;
        Ok(all)
    }

    fn map_branches(
        &mut self,
        input: &QueryPlan,
        arguments: &[Term],
        change: impl Fn(&mut Self, &mut BranchState) -> Result<()>,
    ) -> Result<Vec<BranchState>> {
        let mut all = self.plan(input, arguments)?;
        all.iter_mut().try_for_each(|rows| change(self, rows))?;
        Ok(all)
    }

    /// A new scan of the relation that fills these slots.
    fn scan(&mut self, slots: Vec<(Slot, DataType)>) -> Vec<BranchState> {
        let Some(&(relation, _)) = slots.iter().find_map(|(slot, _)| self.stored.get(slot)) else { return Vec::new() };
        let mut scan = self.naming.scan(relation);
        scan.number += self.scans.iter().filter(|(earlier, _)| earlier.data == scan.data).count() as u32;
        let value = |(slot, data_type)| match self.stored.get(&slot) {
            Some((_, Some(name))) => {
                (slot, Term::stored(&scan, Part::Column(self.naming.column(relation, name)), data_type))
            }
            _ => (slot, Term::unknown("place of the row", Vec::new())),
        };
        let rows = BranchState::of(Term::row_of(&scan), slots.into_iter().map(value));
        self.scans.push((scan, relation));
        vec![rows]
    }

    /// The result of each aggregate or window function, over all the branches of its input.
    fn aggregate_results(
        &mut self,
        aggregate_calls: &[AggregateCall],
        frame: &str,
        keys: &[&ScalarExpr],
        input: &[BranchState],
        arguments: &[Term],
    ) -> Result<Vec<(Slot, Term)>> {
        let mut results = Vec::new();
        for aggregate_call in aggregate_calls {
            let mut branches = Vec::new();
            for rows in input {
                let mut values = self.scalars(&aggregate_call.arguments, rows, arguments)?;
                let others = self.scalars(keys.iter().copied().chain(&aggregate_call.filter), rows, arguments)?;
                values.extend((!others.is_empty()).then(|| Term::unknown("count by", others)));
                branches.push(Term::subquery(SubqueryKind::All, rows.condition.clone(), values));
            }
            let name = format!(
                "{:?} {} {} {} {frame}",
                aggregate_call.primitive,
                keys.len(),
                aggregate_call.distinct,
                aggregate_call.ignore_nulls
            );
            results.extend(aggregate_call.result.as_slot().map(|slot| (slot, Term::unknown(&name, branches))));
        }
        Ok(results)
    }

    /// An inner, left, semi or anti join.
    fn join(
        &mut self,
        left: &[BranchState],
        right: &[BranchState],
        kind: JoinType,
        on: &ScalarExpr,
        arguments: &[Term],
    ) -> Result<Vec<BranchState>> {
        let mut joined = Vec::new();
        for one in left {
            // Each pair, with the condition under which the right row matches.
            let mut pairs = Vec::new();
            for other in right {
                let mut pair = one.clone();
                pair.slots.extend(other.slots.clone());
                let matches = other.condition.and(&self.scalar(on, &pair, arguments)?);
                pairs.push((pair, other, matches));
            }
            let has_match = Term::any(pairs.iter().map(|(.., matches)| Term::exists(matches.clone())));
            let only_left = |test: &Term| BranchState { condition: one.condition.and(test), ..one.clone() };
            match kind {
                JoinType::LeftSemi => joined.push(only_left(&has_match)),
                JoinType::LeftAnti => joined.push(only_left(&has_match.not())),
                JoinType::Left => joined.extend(pairs.into_iter().map(|(mut pair, other, mut matches)| {
                    // Whether the right side is missing depends on all its branches.
                    if right.len() > 1 {
                        matches = matches.and(&Term::unknown("one of", vec![has_match.clone()]));
                    }
                    pair.slots.extend(other.null_extended(&matches));
                    pair
                })),
                _ => joined.extend(
                    pairs
                        .into_iter()
                        .map(|(pair, _, matches)| BranchState { condition: pair.condition.and(&matches), ..pair }),
                ),
            }
        }
        Ok(joined)
    }

    fn scalars<'s>(
        &mut self,
        values: impl IntoIterator<Item = &'s ScalarExpr>,
        rows: &BranchState,
        arguments: &[Term],
    ) -> Result<Vec<Term>> {
        values.into_iter().map(|value| self.scalar(value, rows, arguments)).collect()
    }

    fn scalar(&mut self, scalar: &ScalarExpr, rows: &BranchState, arguments: &[Term]) -> Result<Term> {
        let (mut operands, data_type) = (self.scalars(&scalar.arguments, rows, arguments)?, scalar.data_type.clone());
        let operator = match &scalar.kind {
            ExprKind::Constant(value) => Operator::Constant(value.clone()),
            ExprKind::Slot(slot) => {
                let known =
                    if let Slot::Parameter(index) = slot { arguments.get(*index) } else { rows.slots.get(slot) };
                return Ok(known.cloned().unwrap_or_else(|| Term::unknown("stored value", Vec::new())));
            }
            ExprKind::Compare(operator) => Operator::Compare(comparison(*operator)),
            ExprKind::And => Operator::And,
            ExprKind::Or => Operator::Or,
            ExprKind::Not => Operator::Not,
            ExprKind::IsNull => Operator::IsNull,
            ExprKind::Case => Operator::Case,
            ExprKind::Call { name, .. } if name == CURRENT_USER => Operator::CurrentUser,
            ExprKind::Call { name, .. } if name == ACCOUNT_GROUP_TEST => Operator::IsMember { of_account: true },
            ExprKind::Call { name, .. } if name == WORKSPACE_GROUP_TEST => Operator::IsMember { of_account: false },
            ExprKind::Call { name, .. } if name == "in" => {
                return Ok(Term::any(operands.iter().skip(1).map(|listed| operands[0].equals(listed))));
            }
            ExprKind::Call { name, volatile, .. } => {
                Operator::Call { name: name.as_str().into(), evaluator: (!volatile).then(|| self.evaluator(scalar)) }
            }
            ExprKind::Widen => Operator::Call { name: "widen".into(), evaluator: Some(self.evaluator(scalar)) },
            ExprKind::Routine { body, .. } => return self.scalar(body, rows, &operands),
            ExprKind::Subquery(subquery) => return self.subquery(subquery, &operands, data_type),
            ExprKind::HigherOrder { name, lambdas, .. } => {
                for lambda in lambdas {
                    let mut used = BTreeMap::new();
                    lambda.body.collect_slots(&mut used);
                    let count =
                        used.keys().filter_map(|slot| if let Slot::Parameter(at) = slot { Some(at + 1) } else { None });
                    let parameter = |index| Term::unknown(&format!("parameter {index}"), Vec::new());
                    operands.push(self.scalar(
                        &lambda.body,
                        rows,
                        &Vec::from_iter((0..count.max().unwrap_or(0)).map(parameter)),
                    )?);
                }
                Operator::Call { name: name.as_str().into(), evaluator: None }
            }
            ExprKind::Grouping => Operator::Call { name: "grouping".into(), evaluator: None },
        };
        let term = Term::build(operator, operands, data_type);
        limits::NESTING.check(term.depth()).map(|()| term)
    }

    /// Computes a call as a query would, once its arguments turn out to be constants.
    fn evaluator(&self, call: &ScalarExpr) -> Evaluator {
        let (executor, kind, returns) = (self.executor.clone(), call.kind.clone(), call.data_type.clone());
        let types: Vec<_> = call.arguments.iter().map(|argument| argument.data_type.clone()).collect();
        Arc::new(move |operands| {
            let values: Vec<_> =
                operands.iter().map(|operand| operand.as_constant().cloned()).collect::<Option<_>>()?;
            if let ExprKind::Call { implementation: crate::functions::Implementation::Rows(function), .. } = &kind {
                return function(&values).ok();
            }
            let constants =
                values.into_iter().zip(&types).map(|(value, data_type)| ScalarExpr::literal(value, data_type.clone()));
            executor.evaluate_constant(&ScalarExpr::new(kind.clone(), constants.collect(), returns.clone())).ok()
        })
    }

    fn subquery(&mut self, subquery: &Subquery, arguments: &[Term], data_type: DataType) -> Result<Term> {
        let mut branches = Vec::new();
        for rows in self.plan(exists_input(subquery).unwrap_or(&subquery.plan), arguments)? {
            branches.push((self.scalar(&subquery.value, &rows, arguments)?, rows.condition));
        }
        let exists = |test: &dyn Fn(&Term) -> Term| {
            Term::any(branches.iter().map(|(value, condition)| Term::exists(condition.and(&test(value)))))
        };
        let each = |kind| {
            branches.iter().map(move |(value, condition)| Term::subquery(kind, condition.clone(), vec![value.clone()]))
        };
        Ok(match (subquery.mode, arguments.last()) {
            _ if exists_input(subquery).is_some() => {
                Term::case([(exists(&|_| Term::boolean(true)), Term::boolean(true))], Term::null(data_type))
            }
            (SubqueryMode::In, Some(sought)) => {
                let is_unknown = exists(&|value| value.equals(sought).is_null());
                Term::any([exists(&|value| value.equals(sought)), is_unknown.and(&Term::null(data_type))])
            }
            (SubqueryMode::Scalar, _) if let [(value, condition)] = &branches[..] => {
                Term::subquery(SubqueryKind::Scalar, condition.clone(), vec![value.clone()])
            }
            _ => Term::unknown("list", each(SubqueryKind::All).collect()),
        })
    }
}

/// The input of an `EXISTS`, which the binder plans as a scalar subquery that returns `TRUE` or no row.
fn exists_input(subquery: &Subquery) -> Option<&QueryPlan> {
    let PlanNode::Extend { input, values } = &*subquery.plan.node else { return None };
    let is_test =
        subquery.mode == SubqueryMode::Scalar && values.values().all(|value| *value == ScalarExpr::boolean(true));
    match &*input.node {
        PlanNode::Limit { input, skip: 0, fetch: Some(1) } if is_test => Some(input),
        PlanNode::Aggregate { input, keys, aggregate_calls }
            if is_test && !keys.is_empty() && aggregate_calls.is_empty() =>
        {
            Some(input)
        }
        _ => None,
    }
}

/// Ties the result of an aggregate or window function to these rows, so that it counts as a value of each of them.
fn in_each_row(result: &Term, rows: &BranchState) -> Term {
    let scans = rows.condition.own_scans();
    Term::unknown("element", [result.clone()].into_iter().chain(scans.iter().map(Term::row_of)).collect())
}

fn comparison(operator: logical_expr::Operator) -> Comparison {
    match operator {
        logical_expr::Operator::Eq => Comparison::Equal,
        logical_expr::Operator::NotEq => Comparison::NotEqual,
        logical_expr::Operator::Lt => Comparison::Less,
        logical_expr::Operator::LtEq => Comparison::LessOrEqual,
        logical_expr::Operator::Gt => Comparison::Greater,
        logical_expr::Operator::GtEq => Comparison::GreaterOrEqual,
        _ => Comparison::Same,
    }
}
