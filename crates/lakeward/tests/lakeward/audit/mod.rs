//! The auditor's commands: `report`, `needs`, `unused`, `leaver` and `compare`.

mod leaver;
mod logs;
mod needs;
mod report;
mod unused;

use lakeward_engine::{Clock, Session};

use crate::support::{Scratch, run};

/// A firm with nested groups, a mask, views that run as Olga, a share and a pipeline.
const FIRM: &str = include_str!("firm.sql");

fn firm() -> Session {
    let mut session = Session::new(Clock::Pinned(Default::default()));
    session.run(FIRM).unwrap();
    session
}

/// A folder with `firm.sql` and these other files.
fn folder(files: &[(&str, &str)]) -> Scratch {
    Scratch::with(&[&[("firm.sql", FIRM)], files].concat())
}

#[test]
fn compare_groups_the_differences_by_cause() {
    let folder = folder(&[("more.sql", "ALTER GROUP hr ADD USER cy; GRANT SELECT ON TABLE shop.sales.costs TO bo")]);
    let compared = |arguments: &[&str]| folder.run(&[&["compare"], arguments, &["--format", "csv"]].concat());
    insta::assert_snapshot!(compared(&["ann", "bo", "firm.sql", "more.sql"]).check(0, &[]).out);
    // Both can read the table, and only one sees through its mask.
    let masked = compared(&["cy", "ann", "firm.sql", "more.sql", "--on", "shop.sales.people"]);
    masked.check(0, &["cy,member of hr,UNMASKED,1,", "sees more of column shop.sales.people.email"]);
    assert_eq!(masked.out.lines().count(), 2, "{}", masked.out);
    folder.run(&["compare", "ann", "cy", "firm.sql"]).check(0, &["ann and cy can do and see the same today."]);
    let blocked = compared(&["ann", "cy", "firm.sql", "-c", "ALTER USER cy DEACTIVATE"]);
    blocked.check(0, &["ann,cy is blocked,", "Principal 'cy' is deactivated."]);
    compared(&["ann", "anne", "firm.sql"]).check(2, &["Could not find principal with name anne"]);
    compared(&["ann", "bo", "firm.sql", "--on", "shop.x"]).check(2, &["Nothing has the full name shop.x"]);
}

#[test]
fn every_command_names_what_it_lacks_to_start() {
    run(&["needs", "--demo", "-c", "SELECT 1"]).check(2, &["--as <PRINCIPAL>"]);
    run(&["needs", "--demo", "--as", "finance", "-"]).check(2, &["they cannot be a pipe"]);
    run(&["unused", "--demo"]).check(2, &["no use of this metastore is recorded, so no grant can be judged"]);
    run(&["report", "--demo", "--output", "review.pdf"]).check(2, &["must end in .html or .xlsx"]);
    run(&["report", "--demo", "--output", "absent/review.html"]).check(2, &["cannot write absent/review.html"]);
    run(&["leaver", "ann", "--data", "absent"]).check(2, &["absent"]);
}
