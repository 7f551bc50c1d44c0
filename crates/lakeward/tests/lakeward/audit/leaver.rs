//! `lakeward leaver`.

use super::folder;

const STILL_WORKS: &str = "DROP USER olga; REFRESH MATERIALIZED VIEW shop.marts.daily;
    ASSERT ann CAN SELECT ON shop.marts.totals; ASSERT ann CAN SELECT ON shop.marts.on_top;
    ASSERT ann CAN SELECT ON shop.sales.people; SHOW ACCESS FOR partner";

#[test]
fn after_the_script_nothing_breaks_when_they_are_removed() {
    let folder = folder(&[]);
    let script = folder.run(&["leaver", "olga", "firm.sql", "--to", "platform"]);
    insta::assert_snapshot!(script.check(0, &[]).out);
    folder.write("handover.sql", &script.out);
    folder.run(&["firm.sql", "handover.sql", "-c", STILL_WORKS]).check(0, &["partner    SELECT"]);
    folder.run(&["firm.sql", "-c", STILL_WORKS]).check(1, &["reads it as olga"]);
}

#[test]
fn a_group_has_members_and_policies() {
    let policy =
        "CREATE GOVERNED TAG secret; CREATE POLICY hidden ON CATALOG shop COLUMN MASK shop.private.hide TO staff
        FOR TABLES MATCH COLUMNS has_tag('secret') AS c ON COLUMN c";
    let folder = folder(&[("policy.sql", policy)]);
    let leaver = |name| folder.run(&["leaver", name, "firm.sql", "policy.sql"]);
    leaver("staff")
        .check(0, &["ann       analysts", "everyone_here", "It would stop applying to the group's members."]);
    leaver("olga").check(0, &["hidden on CATALOG shop", "the tables that it covers would fail"]);
    leaver("ann").check(0, &["everyone_here  analysts > staff", "Owned objects: none.", "What would break: none."]);
}

#[test]
fn the_heir_must_be_able_to_own() {
    for (heir, why) in
        [("olga", "is the one who leaves"), ("admins", "is a workspace group"), ("nobody", "Could not find")]
    {
        assert_eq!(folder(&[]).run(&["leaver", "olga", "firm.sql", "--to", heir]).check(2, &[why]).out, "");
    }
}

#[test]
fn a_name_cannot_end_a_comment_or_a_statement() {
    let names = "CREATE GROUP `x\nDROP CATALOG main CASCADE; --` WITH USER olga; CREATE GROUP `${heir}; -- \\`";
    let folder = folder(&[("names.sql", names)]);
    folder.write(
        "handover.sql",
        &folder
            .run(&["leaver", "olga", "firm.sql", "--var", "heir=h", "names.sql", "--to", "h; -- \\"])
            .check(0, &[])
            .out,
    );
    let check = "DESCRIBE CATALOG main; DESCRIBE SHARE outbound";
    folder.run(&["firm.sql", "--var", "heir=h", "names.sql", "handover.sql", "-c", check]).check(0, &["h; -- \\"]);
}

#[test]
fn what_runs_as_them_keeps_working_after_the_script() {
    let cases = [
        (
            "GRANT MODIFY ON TABLE shop.sales.costs TO olga; GRANT USE SCHEMA ON SCHEMA shop.marts TO ann; USE shop.sales;
            CREATE PROCEDURE shop.marts.p() LANGUAGE SQL SQL SECURITY DEFINER AS BEGIN INSERT INTO `Costs` VALUES (1); END;
            ALTER PROCEDURE shop.marts.p OWNER TO olga; GRANT EXECUTE ON PROCEDURE shop.marts.p TO ann",
            "SET SESSION AUTHORIZATION ann; CALL shop.marts.p()",
            "shop.marts.p",
        ),
        (
            "CREATE SCHEMA shop.other; CREATE MATERIALIZED VIEW shop.other.mv AS SELECT id FROM shop.sales.orders;
            GRANT USE SCHEMA ON SCHEMA shop.other TO olga; ALTER MATERIALIZED VIEW shop.other.mv OWNER TO olga",
            "ASSERT platform CAN REFRESH ON shop.other.mv",
            "shop.other.mv",
        ),
    ];
    for (setup, probe, object) in cases {
        let folder = folder(&[("setup.sql", setup)]);
        let script = folder.run(&["leaver", "olga", "firm.sql", "setup.sql", "--to", "platform"]);
        folder.write("handover.sql", &script.check(0, &[&format!("{object} keeps working")]).out);
        folder.run(&["firm.sql", "setup.sql", "handover.sql", "-c", &format!("DROP USER olga; {probe}")]).check(0, &[]);
    }
}

#[test]
fn it_lists_what_no_grant_shows() {
    let leaver = |name, setup| folder(&[]).run(&["leaver", name, "firm.sql", "-c", setup, "--to", "platform"]);
    leaver("hr", "SELECT 1").check(0, &["MEMBERSHIP TEST", "shop.sales.people"]);
    leaver("cy", "CREATE GROUP solo WITH USER cy; ALTER SCHEMA shop.marts OWNER TO solo")
        .check(0, &["GROUP  solo    It owns 1 object, and would have no member left."]);
    leaver("olga", "ALTER CATALOG shop BIND WORKSPACE elsewhere; ALTER CATALOG shop SET ISOLATED")
        .check(0, &["So that SHARE outbound keeps working", "only in a workspace that it is bound to: shop."]);
}
