//! `lakeward report`. The tests in `tests/server` open its files in a browser and with a reader of workbooks.

use lakeward_review::SensitiveTags;
use lakeward_review::audit::{Report, ReportSource};

use super::{firm, folder};

const RISKS: &str = "ALTER GROUP hr ADD USER cy;
    CREATE TABLE shop.marts.copy (email STRING); CREATE TABLE shop.marts.twin (email STRING); CREATE TABLE shop.marts.odd (email STRING);
    SET TAG ON COLUMN shop.marts.copy.email pii; SET TAG ON COLUMN shop.marts.twin.email pii; SET TAG ON COLUMN shop.marts.odd.email pii;
    GRANT SELECT ON TABLE shop.marts.odd TO `account users`; GRANT USE CATALOG, USE SCHEMA ON CATALOG shop TO job;
    CREATE VIEW shop.marts.mails AS SELECT email FROM shop.sales.people;
    CREATE VIEW shop.private.loud AS SELECT upper(email) AS email FROM shop.marts.twin;
    GRANT MANAGE ON SCHEMA shop.private TO bo; ALTER SCHEMA shop.private OWNER TO everyone_here;
    CREATE USER left; ALTER VOLUME shop.sales.files OWNER TO left; DROP USER left;
    CREATE GROUP nobody; ALTER FUNCTION shop.sales.double_it OWNER TO nobody; SET TAG ON TABLE shop.sales.costs pii";

#[test]
fn it_opens_with_what_needs_attention() {
    let mut session = firm();
    session.run(RISKS).unwrap();
    let (snapshot, sensitive) = (session.snapshot(), SensitiveTags::with(&[]));
    let source = ReportSource { name: "Firm".into(), made_at: Default::default(), unknowns: Vec::new(), changes: None };
    let report = Report::new(&snapshot, &sensitive, source);
    let lines = report
        .attention
        .iter()
        .flat_map(|one| [format!("# {}", one.title)].into_iter().chain(one.rows.iter().map(|row| row.join(" | "))));
    insta::assert_snapshot!(Vec::from_iter(lines).join("\n"));
}

#[test]
fn changes_come_first_and_no_row_of_a_table_is_in_it() {
    let folder = folder(&[(
        "grant.sql",
        "GRANT SELECT ON TABLE shop.sales.people TO bo; INSERT INTO shop.private.allowed VALUES ('all')",
    )]);
    folder.write("then.sql", folder.run(&["dump", "firm.sql"]).out);
    folder
        .run(&["report", "firm.sql", "grant.sql", "--since", "then.sql", "--output", "r.html"])
        .check(0, &["Wrote r.html.", "Changes"]);
    let page = folder.read("r.html");
    let places =
        ["Since then.sql.", "<td>gained</td>", "<h2>Sensitive columns", "<h2>Groups by schema", "<h2>What could not"];
    assert!(places.map(|text| page.find(text).unwrap()).is_sorted());
    assert!(!page.contains("canary") && !page.contains("918273645"));
}

#[test]
fn it_says_what_could_not_be_known() {
    let notebook = "-- Databricks notebook source\nGRANT SELECT ON far.away.t TO strangers;\n\n-- COMMAND ----------\n\n-- MAGIC %python\n-- MAGIC grant()\n";
    let folder = folder(&[("job.sql", notebook)]);
    folder.run(&["report", "job.sql", "--assume-missing", "--output", "R.HTML"]).check(0, &[]);
    let page = folder.read("R.HTML");
    for text in
        ["far.away.t", "their owners, other grants and masks are unknown", "strangers (members unknown)", "job.sql:6"]
    {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn base_compares_with_a_revision() {
    let folder = folder(&[]);
    let commit = "git init -q -b main && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start";
    assert!(
        std::process::Command::new("sh").args(["-c", commit]).current_dir(folder.path()).status().unwrap().success()
    );
    folder.write("firm.sql", format!("{}GRANT SELECT ON TABLE shop.sales.costs TO bo;", super::FIRM));
    folder.run(&["report", "firm.sql", "--base", "main", "--output", "r.html"]).check(0, &["     1  Changes"]);
    assert!(folder.read("r.html").contains("Since main. 1 change: 1 gained. Access widens for bo."));
}
