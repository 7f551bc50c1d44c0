//! Tests that a SQL script cannot express: requests for generated rows, cancellation, and very large inputs.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use lakeward_syntax::parse_query;
use lakeward_types::{DataType, Result, ResultColumn, Row, Value};

use crate::cancel::CHECKS_UNTIL_CANCEL;
use crate::{
    Content, EqualityFilter, Generate, QueryContext, QueryRunner, References, Relation, RelationId, Scope, View,
};

/// Every table is generated, with the string columns `a` and `b`.
fn run(runner: &QueryRunner, sql: &str, generate: Generate) -> Result<Vec<Row>> {
    let content = || Content::Generated {
        columns: ["a", "b"].map(|name| ResultColumn::new(name, DataType::String)).into(),
        is_costly: true,
    };
    run_over(runner, sql, &content, generate)
}

/// Every table has this content.
fn run_over(runner: &QueryRunner, sql: &str, content: &dyn Fn() -> Content, generate: Generate) -> Result<Vec<Row>> {
    let query = parse_query(sql)?;
    let table = |name| (name, Arc::new(Relation { id: RelationId(0), name: vec!["t".into()], content: content() }));
    let relations = References::of_query(&query).relations.into_iter().map(table).collect();
    let context = QueryContext {
        user: "reader".into(),
        account_groups: Default::default(),
        workspace_groups: Default::default(),
        metastore: String::new(),
        catalog: String::new(),
        schema: String::new(),
        now: Default::default(),
        generate,
    };
    Ok(runner.query(&query, &Scope { relations, ..Scope::default() }, &context)?.0.into_rows()?.rows)
}

fn run_alone(sql: &str) -> Result<Vec<Row>> {
    run(&QueryRunner::default(), sql, &|_, _, _| Ok(()))
}

/// Runs the query, and sets the cancel flag once it has been checked this many times.
fn with_cancel_after(checks: usize, sql: &str) -> Result<Vec<Row>> {
    CHECKS_UNTIL_CANCEL.set(checks);
    let outcome = run_alone(sql);
    CHECKS_UNTIL_CANCEL.set(usize::MAX);
    outcome
}

fn listed(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

/// CTEs that each read the one before, which is `@` in `step`.
fn chain(length: usize, step: &str) -> String {
    let steps = listed(length, ", ", |at| format!("c{} AS ({})", at + 1, step.replace('@', &format!("c{at}"))));
    format!("WITH c0 AS (SELECT id AS x FROM range(2)), {steps} SELECT * FROM c{length} WHERE x > 0")
}

#[test]
fn only_equalities_that_every_row_must_meet_narrow_generated_rows() {
    let asked = |sql: &str| {
        let asked = RefCell::new(Vec::new());
        let generate = |_, equalities: &[EqualityFilter], _: crate::RowSink| {
            asked.borrow_mut().extend(equalities.iter().map(|one| format!("{}={}", one.column, one.values.join("|"))));
            Ok(())
        };
        run(&QueryRunner::default(), sql, &generate).unwrap();
        asked.take().join(" ")
    };
    assert_eq!(asked("SELECT * FROM t WHERE A IN ('x', 'y') AND current_user() = b"), "a=x|y b=reader");
    assert_eq!(asked("SELECT * FROM t WHERE a = 'x' OR b = 'y'"), "");
    assert_eq!(asked("SELECT * FROM t WHERE NOT a = 'x' AND upper(b) = 'Y'"), "");
    assert_eq!(asked("SELECT * FROM (SELECT * FROM t LIMIT 1) WHERE a = 'x'"), "");
    assert_eq!(asked("SELECT * FROM t WHERE NOT EXISTS (SELECT 1 WHERE a = 'x')"), "");
    let keys = "(VALUES ('y'), ('x'), (NULL), ('x')) AS keys(k)";
    assert_eq!(asked(&format!("SELECT * FROM t JOIN {keys} ON k = a")), "a=x|y");
    assert_eq!(asked(&format!("SELECT * FROM {keys} LEFT JOIN t ON k = a")), "a=x|y");
    for kind in ["LEFT", "FULL", "LEFT ANTI"] {
        assert_eq!(asked(&format!("SELECT * FROM t {kind} JOIN {keys} ON k = a")), "", "{kind}");
    }
    assert_eq!(asked(&format!("SELECT * FROM t JOIN {keys} ON k <=> a")), "");
}

#[test]
fn a_limit_stops_a_generator_that_would_never_end() {
    let endless = |_, _: &[EqualityFilter], sink: crate::RowSink| {
        (0..)
            .map(|number| sink(vec![format!("A{number}").into(), Value::Null]))
            .find(|more| *more != Ok(true))
            .transpose()
            .map(drop)
    };
    let first = |sql| run(&QueryRunner::default(), sql, &endless).unwrap().concat();
    assert_eq!(first("SELECT a FROM t LIMIT 2 OFFSET 100"), ["A100".into(), "A101".into()]);
    assert_eq!(first("SELECT lower(a) FROM t WHERE lower(a) = 'a20000' LIMIT 1"), ["a20000".into()]);
    assert_eq!(first("SELECT a FROM t LIMIT 0"), []);
}

#[test]
fn a_query_that_would_never_end_can_be_cancelled() {
    let (runner, started) = (QueryRunner::default(), std::sync::Barrier::new(2));
    let cancel = runner.cancel_flag();
    let sql = "SELECT count(*) FROM t, range(1000000) x, range(1000000000000) y WHERE x.id < -y.id";
    let outcome = std::thread::scope(|threads| {
        threads.spawn(|| {
            started.wait();
            cancel.store(true, Ordering::Relaxed);
        });
        run(&runner, sql, &|_, _, _| {
            started.wait();
            Ok(())
        })
    });
    assert_eq!(outcome.unwrap_err().class.name, "QUERY_CANCELED");
}

/// Each query does nearly all its work inside one call or one batch. The flag is set after more checks than the rest
/// of the query makes, so the query is cancelled only if that loop checks the flag.
#[test]
fn a_long_loop_in_one_call_or_batch_can_be_cancelled() {
    let many = "array_repeat(1, 80000)";
    let window = |call: &str, frame: &str, rows: usize| {
        format!("SELECT count(w) FROM (SELECT {call} OVER (ORDER BY id {frame}) AS w FROM range({rows}))")
    };
    let one_row = |call: &str| format!("SELECT {call} FROM (SELECT repeat('ab', 500) AS s)");
    let cases = [
        window("max(id)", "", 1_000),
        window("min(id)", "ROWS BETWEEN 100 PRECEDING AND 100 FOLLOWING", 1_000),
        window("count(id)", "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", 1_000),
        window("percentile(id, 0.5)", "", 1_000),
        window("lag(id, 500) IGNORE NULLS", "", 1_000),
        window("last(id) IGNORE NULLS", "", 30_000),
        "SELECT levenshtein(repeat('a', 1000), 'b')".into(),
        one_row("levenshtein(s, s)"),
        one_row("levenshtein(s, s, 5)"),
        one_row("substring_index(s, 'c', -1)"),
        one_row("regexp_count(s, 'a')"),
        one_row("regexp_replace(s, 'a', 'c')"),
        one_row("split(s, 'a')"),
        one_row("mask(s)"),
        one_row("sequence(1, length(s))"),
        one_row("aggregate(array_repeat(0, length(s)), 0, (x, y) -> y)"),
        one_row("array_distinct(array_repeat(0, length(s)))"),
        one_row("array_except(array_repeat(0, length(s)), array(1))"),
        format!("SELECT size(shuffle(concat({many}, {many}, {many})))"),
        format!("SELECT size(sort_array(concat({many}, {many}, {many})))"),
    ];
    for sql in cases {
        let outcome = with_cancel_after(200, &sql);
        assert_eq!(outcome.map(drop).map_err(|error| error.class.name), Err("QUERY_CANCELED"), "{sql}");
    }
    for sql in [one_row("length(s)"), format!("SELECT size(concat({many}, {many}, {many}))")] {
        assert!(with_cancel_after(200, &sql).is_ok(), "{sql}");
    }
}

/// These read their input once, and then multiply its rows.
#[test]
fn a_join_or_a_generator_that_multiplies_rows_can_be_cancelled() {
    let side = "(SELECT 1 AS k FROM range(3000))";
    let explode = |name| format!("LATERAL VIEW explode(array_repeat(1, 400)) {name}");
    for sql in [
        format!("SELECT count(*) FROM {side} x JOIN {side} y ON x.k = y.k"),
        format!("SELECT count(*) FROM range(4) {}", ["x", "y", "z"].map(explode).join(" ")),
    ] {
        assert_eq!(with_cancel_after(100, &sql).map_err(|error| error.class.name), Err("QUERY_CANCELED"), "{sql}");
    }
}

#[test]
fn a_number_of_very_many_digits_is_cast_like_a_short_one() {
    let cast = |text: &str| run_alone(&format!("SELECT string(try_cast({text} AS DECIMAL(5, 2)))")).unwrap();
    assert_eq!(cast("'-1.' || repeat('5', 3000000)"), [[Value::from("-1.56")]]);
    assert_eq!(cast("repeat('0', 5000) || '12.5'"), [[Value::from("12.50")]]);
    assert_eq!(cast("'7' || repeat('0', 5000) || 'e-4999'"), [[Value::from("70.00")]]);
    assert_eq!(cast("repeat('9', 3000000)"), [[Value::Null]]);
    assert_eq!(cast("'1.' || repeat('0', 5000) || 'x'"), [[Value::Null]]);
}

#[test]
fn what_is_too_large_names_its_limit() {
    let aliases = |count, step: &str| {
        let steps = listed(count, ", ", |at| format!("{} AS a{}", step.replace('@', &format!("a{at}")), at + 1));
        format!("SELECT id AS a0, {steps} FROM range(2)")
    };
    let cases = [
        (chain(40, "SELECT x FROM @ JOIN @ other USING (x)"), "queries and tables"),
        (chain(3_000, "SELECT x FROM @"), "levels of nesting"),
        (aliases(40, "@ + @"), "operations in an expression"),
        (aliases(3_000, "-@"), "levels of nesting"),
        (aliases(110, "array(@)"), "nesting in a type"),
        (chain(40, "SELECT struct(x AS a, x AS b) AS x FROM @"), "fields in a type"),
        (
            format!("SELECT 1 FROM range(2) GROUP BY CUBE ({})", listed(9, ", ", |at| format!("id + {at}"))),
            "grouping sets",
        ),
        (
            format!("SELECT DISTINCT * FROM VALUES ({})", listed(2_001, ", ", |at| at.to_string())),
            "keys and aggregates",
        ),
        ("SELECT * FROM range(1000000000000)".into(), "values in a result"),
    ];
    for (sql, limit) in cases {
        let error = run_alone(&sql).unwrap_err();
        assert!(error.class.matches("LIMIT_EXCEEDED") && error.message.contains(limit), "{limit}: {error}");
    }
}

#[test]
fn long_chains_within_the_limits_run() {
    assert_eq!(run_alone(&chain(40, "SELECT x + x AS x FROM @")).unwrap(), [[Value::Integer(1 << 40)]]);
    assert_eq!(run_alone(&chain(1_200, "SELECT x FROM @")).unwrap(), [[Value::Integer(1)]]);
    assert_eq!(run_alone(&listed(900, " UNION ALL ", |at| format!("SELECT {at}"))).unwrap().len(), 900);
}

#[test]
fn a_stored_view_may_hold_what_a_new_query_may_not() {
    let sql = "SELECT datediff('DAY', DATE'2026-01-01', DATE'2026-01-01' + '3') AS days";
    assert!(run_alone(sql).is_err());
    let columns = vec![(ResultColumn::new("days", DataType::BigInt), "days".into())];
    let view = || {
        Content::View(View {
            columns: columns.clone(),
            query: parse_query(sql).unwrap(),
            scope: Scope::default(),
            metrics: None,
            allows_only_widening: false,
        })
    };
    let rows = run_over(&QueryRunner::default(), "SELECT * FROM t", &view, &|_, _, _| Ok(()));
    assert_eq!(rows.unwrap(), [[Value::Integer(3)]]);
}
