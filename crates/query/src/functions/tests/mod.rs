//! Runs the case files in `tests/cases`, whose format `record.py` there describes.

mod edges;
mod kernels;

use std::collections::BTreeSet;
use std::path::Path;

use lakeward_syntax::parse_query;
use lakeward_types::{Result, Rows, Timestamp, Value};

use crate::{QueryContext, QueryRunner, Scope, function_names};

struct Case {
    place: String,
    sql: String,
    answer: String,
}

fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let paths: BTreeSet<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let mut cases = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "sql")) {
        let text = std::fs::read_to_string(path).unwrap();
        let tables: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("-- with: ")).collect();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with("--")) {
            let place = format!("{}:{number}", path.file_name().unwrap().display());
            let parts = line.split_once(" ==> ").or(line.split_once(" --> "));
            let (sql, answer) = parts.unwrap_or_else(|| panic!("{place} has no answer"));
            cases.push(Case { place, sql: with_tables(sql, &tables.join(", ")), answer: answer.into() });
        }
    }
    cases
}

fn with_tables(case: &str, tables: &str) -> String {
    match ["WITH RECURSIVE ", "WITH "].into_iter().find(|start| case.starts_with(start)) {
        _ if tables.is_empty() => case.into(),
        Some(start) => case.replacen(start, &format!("{start}{tables}, "), 1),
        None => format!("WITH {tables} {case}"),
    }
}

fn manual() -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference/functions.md")).unwrap()
}

fn run(runner: &QueryRunner, case: &str) -> Result<Rows> {
    let is_query = case.starts_with("SELECT ") || case.starts_with("WITH ");
    let query = parse_query(&if is_query { case.into() } else { format!("SELECT {case}") })?;
    let context = QueryContext {
        user: "admin@example.com".into(),
        account_groups: BTreeSet::new(),
        workspace_groups: BTreeSet::new(),
        metastore: "metastore".into(),
        catalog: "main".into(),
        schema: "default".into(),
        now: Timestamp::default(),
        generate: &|_, _, _| Ok(()),
    };
    runner.query(&query, &Scope::default(), &context)?.0.into_rows()
}

fn joined<T>(items: &[T], separator: &str, spell: impl Fn(&T) -> String) -> String {
    items.iter().map(spell).collect::<Vec<_>>().join(separator)
}

fn format_answer(value: &Value) -> String {
    match value {
        Value::String(text) => format!("\"{}\"", text.replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t")),
        Value::Binary(_) => format!("0x{value}"),
        Value::Array(items) => format!("[{}]", joined(items, ", ", format_answer)),
        Value::Map(entries) => {
            format!("{{{}}}", joined(entries, ", ", |(k, v)| format_answer(k) + ": " + &format_answer(v)))
        }
        Value::Struct(fields) => format!("({})", joined(fields, ", ", |(_, value)| format_answer(value))),
        _ => value.to_string(),
    }
}

/// What went wrong, if anything.
fn check(runner: &QueryRunner, case: &Case) -> Option<String> {
    let found = match run(runner, &case.sql) {
        Ok(Rows { columns, rows }) => {
            let types = joined(&columns, ", ", |column| column.data_type.lower_case());
            format!("{types}: {}", joined(&rows, "; ", |row| joined(row, " | ", format_answer)))
        }
        Err(error) if case.answer == "!*" && !error.class.matches("NOT_EMULATED") => return None,
        Err(error) if case.answer.strip_prefix('!').is_some_and(|class| error.class.matches(class)) => return None,
        Err(error) => error.to_string(),
    };
    let Case { place, sql, answer } = case;
    (found.trim_end() != answer).then(|| format!("{place}: {sql}\n  expected {answer}\n     found {found}"))
}

#[test]
fn every_case_has_its_recorded_answer() {
    let runner = QueryRunner::default();
    let failures: Vec<_> = cases().iter().filter_map(|case| check(&runner, case)).collect();
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn the_examples_in_the_manual_hold() {
    let (manual, runner) = (manual(), QueryRunner::default());
    let examples: Vec<_> = manual.lines().filter_map(|line| line.split_once(" --> ")).collect();
    assert!(!examples.is_empty());
    for (sql, answer) in examples {
        let case = Case { place: "functions.md".into(), sql: sql.trim().into(), answer: answer.into() };
        assert_eq!(check(&runner, &case), None);
    }
}

#[test]
fn random_values_repeat_between_sessions_but_not_within_one() {
    let two_statements = |runner: QueryRunner| [(); 2].map(|()| run(&runner, "uuid(), rand()").unwrap().rows);
    let [first, second] = two_statements(QueryRunner::default());
    assert_ne!(first, second);
    assert_eq!(two_statements(QueryRunner::default()), [first, second]);
}

#[test]
fn built_in_names_ignore_case() {
    let query = parse_query("SELECT UPPER('a'), Count(*), Hide('a')").unwrap();
    let outside = crate::References::of_query(&query).functions;
    assert_eq!(joined(&outside, " ", |name| name.parts.join(".").to_lowercase()), "hide");
}

#[test]
fn every_function_has_a_case() {
    let sql = joined(&cases(), "\n", |case| case.sql.to_lowercase());
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let called: BTreeSet<_> = sql.split('(').filter_map(|before| before.rsplit(|c| !is_in_name(c)).next()).collect();
    // Spark has no metric views, so a story tests the functions that read them.
    let is_tested = |name: &&str| called.contains(name) || ["agg", "measure"].contains(name);
    let missing: Vec<_> = function_names().into_iter().filter(|name| !is_tested(name)).collect();
    assert!(missing.is_empty(), "no case calls {missing:?}");
}

#[test]
fn the_manual_lists_exactly_the_functions() {
    let manual = manual();
    let list = manual.split("\n## ").find(|section| section.starts_with("The list")).unwrap();
    let rows = list.lines().filter(|line| line.starts_with('|'));
    let listed: BTreeSet<_> = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    let emulated: BTreeSet<_> = function_names().into_iter().collect();
    assert_eq!(listed.symmetric_difference(&emulated).collect::<Vec<_>>(), Vec::<&&str>::new());
}
