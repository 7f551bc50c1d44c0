//! `lakeward needs`.

use lakeward_engine::Session;
use lakeward_review::audit::Needs;

use super::{firm, folder};
use crate::support::seeds;

fn needs(job: &str, more: &[&str]) -> crate::support::Ran {
    folder(&[("job.sql", job)]).run(&[&["needs", "job.sql", "--init", "firm.sql", "--as", "job"], more].concat())
}

#[test]
fn each_grant_is_listed_once_with_its_line() {
    let job = "CREATE TEMPORARY VIEW recent AS SELECT * FROM shop.sales.orders;
        SELECT * FROM recent;
        DESCRIBE TABLE shop.sales.costs;
        DESCRIBE TABLE shop.sales.people;
        CREATE TABLE shop.marts.copy AS SELECT id, shop.sales.double_it(total) AS total FROM recent;
        INSERT INTO shop.marts.copy SELECT id, 0 FROM shop.sales.people;
        DELETE FROM shop.sales.orders WHERE id = 2;";
    insta::assert_snapshot!(needs(job, &[]).check(0, &[]).out);
    needs("SELECT 1", &[]).check(0, &["job can run the job already"]);
}

#[test]
fn it_says_where_no_grant_will_do() {
    let owner = needs("ALTER VIEW shop.marts.totals AS SELECT 1 AS total", &[]);
    owner.check(
        0,
        &["only the owner may do this", "takes the object from olga", "ALTER VIEW shop.marts.totals OWNER TO"],
    );
    let admin = needs("CREATE GROUP new;\nSELECT * FROM shop.sales.costs", &[]);
    admin.check(1, &["job.sql:1: only an account admin will do", "GRANT SELECT ON TABLE shop.sales.costs"]);
    needs("SELECT * FROM shop.sales.costs;\nSELECT * FROM shop.sales.absent", &[])
        .check(1, &["TABLE_OR_VIEW_NOT_FOUND", "no grant would fix", "GRANT SELECT ON TABLE shop.sales.costs"]);
    needs("INSERT INTO samples.tpch.region SELECT * FROM samples.tpch.region", &[])
        .check(1, &["read-only", "no grant would fix"]);
}

#[test]
fn a_view_that_the_job_takes_over_keeps_working() {
    let folder = folder(&[(
        "job.sql",
        "ALTER VIEW shop.marts.totals RENAME TO shop.marts.sums;\nALTER SHARE outbound RENAME TO leaving",
    )]);
    folder.write(
        "grants.sql",
        &folder.run(&["needs", "job.sql", "--init", "firm.sql", "--as", "job"]).check(0, &["OWNER TO"]).out,
    );
    let probe = "ASSERT ann CAN SELECT ON shop.marts.totals; SHOW ACCESS FOR partner";
    folder.run(&["firm.sql", "grants.sql", "-c", probe]).check(0, &["partner    SELECT"]);
}

#[test]
fn a_right_on_what_the_job_makes_is_granted_on_its_container() {
    let job = "CREATE TABLE shop.marts.t (n INT);\nALTER TABLE shop.marts.t OWNER TO hr;\nSELECT * FROM shop.marts.t";
    needs(job, &[])
        .check(0, &["job.sql:3 needs it on TABLE shop.marts.t", "GRANT SELECT ON SCHEMA shop.marts TO `job`;"]);
}

#[test]
fn the_owner_of_a_view_may_be_the_one_who_lacks_a_right() {
    let folder = folder(&[
        ("job.sql", "SELECT * FROM shop.marts.totals"),
        ("revoke.sql", "REVOKE ALL PRIVILEGES ON CATALOG shop FROM olga"),
    ]);
    folder
        .run(&["needs", "job.sql", "--init", "firm.sql", "--init", "revoke.sql", "--as", "ann"])
        .check(0, &["which reads with the rights of olga", "GRANT SELECT ON TABLE shop.sales.orders TO `olga`;"]);
}

#[test]
fn assumed_objects_get_their_grants_too() {
    let ran = needs("SELECT * FROM elsewhere.raw.events", &["--assume-missing"]);
    ran.check(
        0,
        &["after 3 statements", "GRANT USE CATALOG ON CATALOG elsewhere", "GRANT SELECT ON TABLE elsewhere.raw.events"],
    );
}

const STATEMENTS: [&str; 24] = [
    "SELECT * FROM @",
    "DESCRIBE TABLE @",
    "DESCRIBE TABLE EXTENDED @",
    "SHOW GRANTS ON TABLE @",
    "INSERT INTO @ (id) VALUES (7)",
    "DELETE FROM @ WHERE id = 9",
    "COMMENT ON TABLE @ IS 'changed'",
    "ALTER TABLE @ SET TAGS ('a' = 'b')",
    "GRANT SELECT ON TABLE @ TO hr",
    "CREATE OR REPLACE TEMPORARY VIEW temporary AS SELECT id FROM @",
    "CREATE TABLE shop.marts.new# AS SELECT id FROM @",
    "CREATE VIEW shop.private.new# AS SELECT id FROM @",
    "CREATE TABLE shop.sales.new# (n INT); ALTER TABLE shop.sales.new# OWNER TO hr; INSERT INTO shop.sales.new# VALUES (1)",
    "CREATE SCHEMA shop.new#; CREATE TABLE shop.new#.t (n INT); DROP SCHEMA shop.new# CASCADE",
    "CREATE CATALOG new#",
    "SELECT * FROM shop.marts.on_top",
    "SELECT shop.sales.double_it(2)",
    "SHOW TABLES IN shop.private",
    "USE shop.sales",
    "LIST '/Volumes/shop/sales/files'",
    "COMMENT ON SCHEMA shop.sales IS 'changed'",
    "REFRESH MATERIALIZED VIEW shop.marts.daily",
    "ALTER VIEW shop.marts.totals AS SELECT sum(total) AS total FROM shop.sales.orders",
    "BEGIN SELECT * FROM @; EXECUTE IMMEDIATE 'SELECT * FROM shop.private.allowed'; END",
];

#[test]
fn with_its_grants_a_job_runs_and_without_any_one_it_does_not() {
    let (start, mut grant_count) = (firm(), 0);
    for seed in seeds(0..60) {
        let mut random = fastrand::Rng::with_seed(seed);
        let user = random.choice(["job", "bo", "ann"]).unwrap();
        let statement = |number: usize| {
            let table = format!("shop.sales.{}", random.choice(["orders", "costs", "people"]).unwrap());
            random.choice(STATEMENTS).unwrap().replace('@', &table).replace('#', &number.to_string())
        };
        let job = Vec::from_iter((0..1 + seed as usize % 6).map(statement)).join(";\n");
        let after = |grants: &[&str]| {
            let mut session = start.fork();
            grants.iter().for_each(|grant| drop(session.run(grant).unwrap()));
            session.start_as(user).result.unwrap();
            session
        };
        let found = Needs::of(&after(&[]), |session: &mut Session, _| Ok::<_, ()>(session.run(&job).is_ok())).unwrap();
        let script = found.script.to_string();
        // The grants that keep other objects working come last, and are not for the job.
        let for_job = script.lines().take_while(|line| !line.starts_with("-- So that"));
        let grants = Vec::from_iter(for_job.filter(|line| line.ends_with(';') && !line.starts_with("--")));
        let story = format!("seed {seed}, as {user}:\n{job}\n{script}");
        assert!(found.is_enough, "{story}");
        assert_eq!(after(&grants).run(&job).err(), None, "{story}");
        for left_out in 0..grants.len() {
            let others = [&grants[..left_out], &grants[left_out + 1..]].concat();
            assert!(after(&others).run(&job).is_err(), "{} is needless in {story}", grants[left_out]);
        }
        grant_count += grants.len();
    }
    assert!(grant_count > 100, "{grant_count}");
}
