//! `lakeward unused`.

use lakeward_catalog::{Action, Metastore, PrincipalId, Privilege};
use lakeward_review::audit::UnusedGrants;

use super::{firm, folder};
use crate::support::seeds;

const USES: &str = "
RECORD USE OF SELECT ON TABLE shop.sales.orders BY ann FROM '2026-01-05' TO '2026-03-01';
RECORD USE OF SELECT ON TABLE shop.marts.totals BY bo FROM '2026-01-02' TO '2026-01-09';
RECORD USE OF SELECT ON TABLE shop.sales.orders BY bo FROM '2026-01-02' TO '2026-01-09';
RECORD USE OF SELECT ON TABLE shop.sales.gone BY ann FROM '2026-02-02' TO '2026-02-02';";

#[test]
fn the_script_states_its_period_and_its_limits() {
    let folder = folder(&[("uses.sql", USES)]);
    insta::assert_snapshot!(folder.run(&["unused", "firm.sql", "uses.sql"]).check(0, &[]).out);
    let later = folder.run(&["unused", "firm.sql", "uses.sql", "--since", "2026-02-01"]);
    later.check(0, &["From 2026-02-01 to 2026-03-01", "REVOKE USE SCHEMA ON SCHEMA shop.marts FROM `staff`;"]);
    folder
        .run(&["unused", "firm.sql", "uses.sql", "--since", "2026-04-01"])
        .check(2, &["no use of this metastore is recorded since 2026-04-01"]);
}

#[test]
fn without_an_import_the_metastores_own_logs_are_used() {
    let work = "GRANT MODIFY ON TABLE shop.sales.costs TO ann; GRANT MODIFY ON TABLE shop.sales.orders TO ann;
        SET SESSION AUTHORIZATION ann; INSERT INTO shop.sales.costs VALUES (1)";
    let ran = folder(&[("work.sql", work)]).run(&["unused", "firm.sql", "work.sql"]);
    ran.check(0, &["this metastore's own logs", "REVOKE MODIFY ON TABLE shop.sales.orders FROM `ann`;"]);
    assert!(!ran.out.contains("REVOKE MODIFY ON TABLE shop.sales.costs"), "{}", ran.out);
}

/// Whether the views, the mask, the pipeline and the share of the firm all work.
fn stored_sql_works(metastore: &Metastore) -> bool {
    let works = |id| {
        let privilege =
            if metastore[id].kind.is_refreshed() { Privilege::Refresh } else { metastore[id].kind.use_privilege()? };
        Some(metastore.decide(PrincipalId::ADMIN, Action::Use(privilege), id).gaps().all(|gap| gap.through.is_none()))
    };
    let shared = metastore.everything().filter(|id| !metastore.recipients_reading(*id).is_empty()).count();
    shared == 1 && metastore.everything().filter_map(works).all(|works| works)
}

#[test]
fn every_recorded_use_succeeds_after_the_script_and_nobody_gains_by_it() {
    let tables = ["shop.sales.orders", "shop.sales.costs", "shop.sales.people", "shop.private.allowed"];
    let (start, mut revokes) = (firm(), 0);
    for seed in seeds(0..150) {
        let (mut random, mut session) = (fastrand::Rng::with_seed(seed), start.fork());
        for _ in 0..random.usize(..25) {
            let privilege = random.choice([
                "SELECT",
                "MODIFY",
                "INSERT",
                "ALL PRIVILEGES",
                "USE SCHEMA",
                "USE CATALOG",
                "MANAGE",
                "READ VOLUME",
                "BROWSE",
            ]);
            let table = format!("TABLE {}", random.choice(tables).unwrap());
            let on = random.choice([&table, &table, "SCHEMA shop.sales", "SCHEMA shop.private", "CATALOG shop"]);
            let to = random.choice(["ann", "bo", "cy", "analysts", "staff", "`account users`"]);
            // Not every privilege applies to every object.
            drop(session.run(&format!("GRANT {} ON {} TO {}", privilege.unwrap(), on.unwrap(), to.unwrap())));
        }
        let mut allowed = Vec::new();
        for _ in 0..random.usize(1..12) {
            let (who, table) =
                (random.choice(["ann", "bo", "cy"]).unwrap(), format!("TABLE {}", random.choice(tables).unwrap()));
            let choices = [
                ("SELECT", &*table),
                ("MODIFY", &table),
                ("MANAGE", &table),
                ("READ VOLUME", "VOLUME shop.sales.files"),
            ];
            let (privilege, on) = random.choice(choices).unwrap();
            session
                .run(&format!("RECORD USE OF {privilege} ON {on} BY {who} FROM '2026-01-01' TO '2026-01-02'"))
                .unwrap();
            let any_write = if privilege == "MODIFY" { &["MODIFY", "INSERT"][..] } else { &[privilege] };
            allowed.extend(
                any_write
                    .iter()
                    .map(|one| format!("ASSERT {who} CAN {one} ON {on}"))
                    .filter(|it| session.run(it).is_ok()),
            );
        }
        let (before, script) =
            (session.metastore(), UnusedGrants::of(&session.snapshot(), None).unwrap().script.to_string());
        session.run(&script).unwrap();
        for assertion in &allowed {
            assert!(session.run(assertion).is_ok(), "seed {seed}: {assertion} fails after\n{script}");
        }
        let after = session.metastore();
        assert!(stored_sql_works(&after), "seed {seed}:\n{script}");
        for access in after.everything().filter(|id| !after[*id].realm.is_built_in()).flat_map(|id| after.access_to(id))
        {
            assert!(
                before.access_to(access.on).any(|old| old == access),
                "seed {seed}: {access:?} is gained by\n{script}"
            );
        }
        revokes += script.matches("REVOKE").count();
    }
    assert!(revokes > 500, "{revokes}");
}

#[test]
fn what_the_logs_cannot_show_keeps_its_grants() {
    const USAGE: &str = "CREATE USER dee; GRANT USE CATALOG, USE SCHEMA ON CATALOG shop TO dee";
    let procedure = |security| {
        format!(
            "GRANT SELECT ON TABLE shop.sales.costs TO dee;
            CREATE PROCEDURE shop.sales.p() LANGUAGE SQL SQL SECURITY {security} AS BEGIN SELECT * FROM shop.sales.costs; END;
            ALTER PROCEDURE shop.sales.p OWNER TO dee"
        )
    };
    let used = |what| format!("RECORD USE OF {what} BY dee FROM '2026-01-01' TO '2026-01-02'");
    let cases = [
        (procedure("DEFINER"), "SELECT ON shop.sales.costs"),
        (
            format!("{}; {}", procedure("INVOKER"), used("EXECUTE ON FUNCTION shop.sales.p")),
            "SELECT ON shop.sales.costs",
        ),
        ("GRANT READ VOLUME ON CATALOG shop TO dee".into(), "READ VOLUME ON VOLUME shop.sales.files"),
        ("ALTER VOLUME shop.sales.files OWNER TO dee".into(), "READ VOLUME ON VOLUME shop.sales.files"),
        (
            format!("GRANT SELECT ON SCHEMA shop.sales TO dee; {}", used("SELECT ON TABLE shop.sales.scratch")),
            "SELECT ON shop.sales.costs",
        ),
        (
            format!("GRANT SELECT ON SCHEMA shop.sales TO dee; {}", used("SELECT ON TABLE shop.sales.costs")),
            "SELECT ON shop.sales.costs",
        ),
    ];
    for (setup, access) in cases {
        let mut session = firm();
        session.run(&format!("{USAGE}; {setup}; {USES}")).unwrap();
        let script = UnusedGrants::of(&session.snapshot(), None).unwrap().script.to_string();
        assert_eq!(session.run(&format!("{script}\nASSERT dee CAN {access}")).err(), None, "{setup}\n{script}");
    }
}

#[test]
fn the_logs_of_another_metastore_revoke_nothing() {
    let uses = "RECORD USE OF SELECT ON TABLE far.away.t BY ann FROM '2026-01-01' TO '2026-01-02'";
    assert_eq!(folder(&[]).run(&["unused", "firm.sql", "-c", uses]).check(2, &["no use of this metastore"]).out, "");
}
