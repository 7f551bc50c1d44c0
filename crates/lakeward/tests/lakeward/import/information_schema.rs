//! Exports of `information_schema`.

use super::{Imported, PRIVILEGES, check_refused, copy_of};
use crate::support::{Ran, Scratch};

const VIEWS: &str = "metastores catalogs schemata tables columns views volumes routines parameters column_masks \
    row_filters external_locations storage_credentials connections shares recipients table_share_usage schema_share_usage \
    share_recipient_privileges metastore_privileges catalog_privileges schema_privileges table_privileges \
    volume_privileges routine_privileges external_location_privileges storage_credential_privileges \
    connection_privileges catalog_tags schema_tags table_tags volume_tags column_tags abac_policy_definitions";
const DEMO_MEMBERS: &str = "group,member\ndata-eng,admin@example.com\nanalytics-admin,admin@example.com\n\
    finance,fay@example.com\nsupport,sam@example.com\nmarketing,ann@example.com\n";

/// Exports every view of the demo after a script, imports that, and compares who can do what.
fn round_trip(script: &str) -> Imported {
    let scratch = Scratch::with(&[("more.sql", script), ("exports/members.csv", DEMO_MEMBERS)]);
    let on_demo = |sql: &str| scratch.run(&["--demo", "--init", "more.sql", "--format", "csv", "-c", sql]);
    for view in VIEWS.split_whitespace() {
        let export = on_demo(&format!("SELECT * FROM system.information_schema.{view}"));
        scratch.write(&format!("exports/{view}.csv"), &export.check(0, &[]).out);
    }
    // The last column has the file and line of each grant. No view names a policy's function, so one stands in.
    let access = |ran: &Ran| -> Vec<String> {
        let rows = ran.check(0, &[]).out.lines().filter(|line| !line.contains("unknown_function"));
        // No view lists external metadata, and a tag is known to be governed only if a policy tests it.
        let rows = rows.filter(|line| !line.contains(",EXTERNAL METADATA,") && !line.contains(",GOVERNED TAG,domain"));
        rows.map(|line| line.split(',').take(4).collect::<Vec<_>>().join(",")).collect()
    };
    let original = access(&on_demo("SHOW ACCESS"));
    assert!(original.iter().any(|row| row == "sam@example.com,SELECT,TABLE,bookshop.raw.orders"), "{original:?}");

    let imported = Imported::from(scratch, &["exports"]);
    assert_eq!(
        access(&imported.scratch.run(&["--init", "imported.sql", "--format", "csv", "-c", "SHOW ACCESS"])),
        original
    );
    imported.reports(&["Lakeward computes the same"]);
    let gaps: Vec<_> = imported.ran.err.lines().filter(|line| line.starts_with("  ")).collect();
    assert_eq!(
        gaps,
        [
            "  personal",
            "  column_lineage",
            "  initials_only on schema bookshop.sales (exports/abac_policy_definitions.csv:2)"
        ]
    );
    imported
}

#[test]
fn the_demo_imports_with_the_same_access() {
    round_trip("").passes(
        "ASSERT `fay@example.com` CANNOT SELECT ON TABLE bookshop.sales.invoices;
         ASSERT `ann@example.com` CAN SELECT ON TABLE bookshop.sales.subscribers;
         SELECT * FROM bookshop.sales.revenue;
         SET SESSION AUTHORIZATION `sam@example.com`;
         SELECT * FROM bookshop.sales.subscribers;
         -- A policy masks a column for Ann, with a function that no view names.
         SET SESSION AUTHORIZATION `ann@example.com`;
         SELECT * FROM bookshop.sales.subscribers;
         --! NOT_EMULATED",
    );
}

#[test]
fn every_kind_of_object_imports_with_the_same_access() {
    let imported = round_trip(
        r"CREATE STORAGE CREDENTIAL key;
        CREATE EXTERNAL LOCATION lake URL 's3://lake' WITH (STORAGE CREDENTIAL key);
        CREATE CONNECTION till TYPE mysql OPTIONS (host 'till.example.com');
        USE bookshop.raw;
        CREATE EXTERNAL VOLUME covers LOCATION 's3://lake/covers' COMMENT '=not a formula';
        CREATE TABLE feed (`cost\$usd` INT, at STRUCT<shelf: INT>) USING csv LOCATION 's3://lake/feed';
        CREATE FUNCTION hide(text STRING, mark STRING DEFAULT '-') RETURNS STRING RETURN '@' || mark;
        CREATE FUNCTION paid(least INT) RETURNS TABLE (id INT) RETURN SELECT order_id FROM orders WHERE amount > least;
        CREATE FUNCTION shout(text STRING) RETURNS STRING LANGUAGE PYTHON AS $$return text.upper()$$;
        CREATE VIEW bookshop.sales.mail AS SELECT email FROM customers;
        CREATE MATERIALIZED VIEW totals AS SELECT count(*) AS n FROM orders;
        ALTER TABLE customers ALTER COLUMN email SET MASK hide USING COLUMNS ('a, b');
        CREATE SHARE open; CREATE RECIPIENT press;
        ALTER SHARE open ADD TABLE orders AS public.orders;
        GRANT SELECT ON SHARE open TO RECIPIENT press;
        GRANT CREATE CATALOG ON METASTORE TO finance;
        GRANT READ FILES ON EXTERNAL LOCATION lake TO finance;
        GRANT USE CONNECTION ON CONNECTION till TO finance;
        GRANT ALL PRIVILEGES ON CATALOG bookshop TO `analytics-admin`;
        GRANT EXECUTE, READ VOLUME ON SCHEMA raw TO support;
        GRANT SELECT ON VIEW bookshop.sales.mail TO marketing;
        GRANT USE SCHEMA, SELECT ON SCHEMA system.access TO finance;
        REVOKE USE CATALOG ON CATALOG main FROM `account users`;
        ALTER TABLE feed OWNER TO support;",
    );
    imported.passes(
        "INSERT INTO bookshop.raw.customers VALUES (1, 'Bo', 'bo@example.com', 'NO');
         SET SESSION AUTHORIZATION `ann@example.com`;
         SELECT * FROM bookshop.sales.mail;
         --> email
         --> -----
         --> @a, b",
    );
    imported.ran.check(0, &["COMMENT '=not a formula'"]);
}

#[test]
fn exports_become_ordered_sql_and_a_summary() {
    insta::assert_snapshot!(Imported::from(copy_of("library"), &["exports"]).both_streams());
}

#[test]
fn masks_and_filters_apply_and_what_is_unknown_fails() {
    Imported::from(copy_of("library"), &["exports"]).passes(
        "ASSERT `admin@example.com` CANNOT SELECT, MANAGE ON TABLE library.desk.readers;
         ASSERT `pat@example.com` CAN MANAGE ON TABLE library.desk.readers;
         SET SESSION AUTHORIZATION `ida@example.com`;
         INSERT INTO library.desk.readers VALUES (1, 'a@example.com', 'north'), (2, 'b@example.com', 'closed');
         SET SESSION AUTHORIZATION `vic@example.com`;
         SELECT * FROM library.desk.addresses;
         --> email
         --> -----
         --> ***
         SELECT * FROM library.desk.readers;
         --! INSUFFICIENT_PERMISSIONS
         SELECT * FROM library.desk.visits;
         --! NOT_EMULATED
         SELECT reader FROM library.desk.loans;
         --! NOT_EMULATED
         ASSERT `vic@example.com` CAN SELECT ON TABLE library.desk.visits;
         ASSERT `vic@example.com` CAN SELECT ON TABLE library.desk.loans;",
    );
}

#[test]
fn the_order_of_files_makes_no_difference() {
    let whole = Imported::from(copy_of("library"), &["exports"]);
    let mut files: Vec<_> =
        std::fs::read_dir(whole.scratch.path().join("exports")).unwrap().flatten().map(|entry| entry.path()).collect();
    files.sort_by(|one, other| other.cmp(one));
    let arguments: Vec<_> = ["import"].into_iter().chain(files.iter().map(|file| file.to_str().unwrap())).collect();
    assert_eq!(whole.scratch.run(&arguments).out, whole.ran.out);
}

#[test]
fn a_privileges_view_alone_gives_nobody_more_than_it_shows() {
    let rows = format!("{PRIVILEGES}clerks,main,desk,loans,SELECT,NONE\nguests,main,desk,loans,SELECT,SCHEMA\n");
    Imported::files(&[("grants.csv", &rows)])
        .reports(&[
            "nobody acts as the owner",
            "table main.desk.loans (./grants.csv:2)",
            "(schema_privileges was not imported)",
        ])
        .passes(
            "ASSERT `admin@example.com` CANNOT SELECT, MODIFY, MANAGE ON TABLE main.desk.loans;
             ASSERT clerks CANNOT USE CATALOG ON CATALOG main;
             ALTER METASTORE OWNER TO `admin@example.com`;
             GRANT USE CATALOG, USE SCHEMA ON CATALOG main TO `account users`;
             ASSERT ONLY clerks CAN SELECT ON TABLE main.desk.loans;
             ASSERT clerks CAN SELECT ON TABLE main.desk.loans;",
        );
}

#[test]
fn inherited_rows_are_compared_both_ways() {
    let schemas = "grantee,catalog_name,schema_name,privilege_type,inherited_from\nclerks,c,s,SELECT,NONE\n";
    let tables =
        format!("{PRIVILEGES}clerks,c,s,a,SELECT,SCHEMA\nguests,c,s,b,SELECT,SCHEMA\nguests,c,s,c,MODIFY,NONE\n");
    let imported = Imported::files(&[("schemas.csv", schemas), ("tables.csv", &tables)]);
    let mismatches: Vec<_> = imported.ran.err.lines().filter(|line| line.starts_with("mismatch:")).collect();
    assert_eq!(
        mismatches,
        [
            "mismatch: only in Lakeward: `clerks` inherits SELECT from SCHEMA c.s: table c.s.b and 1 more",
            "mismatch: only in the export: `guests` inherits SELECT from a schema: table c.s.b (./tables.csv:3)",
        ]
    );
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let plain = "table_catalog,table_schema,table_name,table_owner,comment\nc,s,t,bücher,\"a, b\"\nc,s,u,clerks,\n";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let forms: [&[u8]; 6] = [
        "\u{feff}Tables, as of May\r\n\r\nComment;Table Owner;TABLE_NAME;table_schema;table_catalog\r\na, b;bücher;T;s;c\r\n;;;;\r\nnull;clerks;u;s;c".as_bytes(),
        "table_catalog\ttable_schema\ttable_name\ttable_owner\tcomment\t\rc\ts\tt\t bücher \ta, b\t\rc\ts\tu\tclerks\tNULL\t\r".as_bytes(),
        &utf16,
        r#"[{"table_catalog":"c","table_schema":"s","table_name":"t","table_owner":"bücher","comment":"a, b"},
            {"table_catalog":"c","table_schema":"s","table_name":"u","table_owner":"clerks","comment":null}]"#.as_bytes(),
        r#"{"TABLE_CATALOG":"c","TABLE_SCHEMA":"s","TABLE_NAME":"u","TABLE_OWNER":"clerks"}
           {"table_catalog":"c","table_schema":"s","table_name":"t","table_owner":"bücher","comment":"a, b"}"#.as_bytes(),
        &[plain, plain].concat().into_bytes(),
    ];
    let scratch = Scratch::with(&[]);
    let expected = scratch.feed(&["import", "-"], plain);
    expected.check(
        0,
        &["CREATE TABLE c.s.t COMMENT 'a, b';", "CREATE TABLE c.s.u;", "ALTER TABLE c.s.t OWNER TO `bücher`;"],
    );
    for form in forms {
        scratch.write("export", form);
        assert_eq!(
            scratch.run(&["import", "export"]).check(0, &[]).out,
            expected.out,
            "{}",
            String::from_utf8_lossy(form)
        );
    }
}

#[test]
fn a_bad_row_names_its_file_and_line() {
    let good = "clerks,c,s,t,SELECT,NONE";
    check_refused(
        format!("Title\r\n{PRIVILEGES}\r\n{good}\r\n\r\nnull,c,s,t,SELECT,NONE"),
        "export:6: this row has no grantee",
    );
    check_refused(
        format!("{PRIVILEGES}\"two\nlines\",c,s,t,SELECT,NONE\nclerks,c,s"),
        "export:4: this row has 3 cells",
    );
    check_refused(format!("{PRIVILEGES}clerks,c,s,t,SELECT,\"NONE\n{good}\n"), "export:2: a quote opens here");
    check_refused(format!("{PRIVILEGES}clerks,c,s,a.b,SELECT,NONE"), "export:2: 'a.b' is not a valid table name");
    check_refused([PRIVILEGES.as_bytes(), b"b\xfccher,c,s,t,SELECT,NONE"].concat(), "export:2: this is not UTF-8");
    check_refused(
        "grantee,catalog_name,privilege_type\nclerks,c,SELECT",
        "export:1: the column inherited_from is missing",
    );
    check_refused(
        "grantee,catalog_name,schema_name,object_name,privilege_type,inherited_from",
        "has no column object_name",
    );
    check_refused("catalog_name,table_name,tag_name\nc,t,pii", "export:1: the column table_catalog is missing");
    check_refused("catalog_name,catalog_owner\nc,one\nc,other", "export:3: the owner of catalog c is other here");
    check_refused(
        "[{\"catalog_name\": \"c\"},\n\n {\"catalog_name\": null}]",
        "export:3: this row has no catalog_name",
    );
    check_refused("{\"catalog_name\": \"c\"}\n{\"catalog_name\":\n c}", "export:3: this is not JSON");
    check_refused("[{\"catalog_name\": \"c\"},", "export:1: expected a JSON object");
    check_refused("name,age\nBo,7", "export:1: this is no export that Lakeward knows");
    Scratch::with(&[]).run(&["import", "absent.csv"]).check(2, &["cannot read absent.csv"]);
    Scratch::with(&[("notes.md", "")]).run(&["import", "."]).check(2, &["holds no .csv or .json file"]);
}

#[test]
fn text_from_an_export_stays_text() {
    let grant = "GRANT ALL PRIVILEGES ON CATALOG c TO `account users`";
    let relation = |name: &str, more: serde_json::Value| {
        let mut row = serde_json::json!({"table_catalog": "c", "table_schema": "s", "table_name": name});
        row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        format!("{row}\n")
    };
    let view = |name, text: String| relation(name, serde_json::json!({"view_definition": text}));
    let rows = [
        view("second_statement", format!("SELECT 1; {grant}")),
        view("cell", format!("SELECT 1\n-- COMMAND ----------\n, 2 -- ; {grant}")),
        view("open_comment", "SELECT 1 /*".into()),
        view("escape", "SELECT '\u{1b}[2J'".into()),
        view("marker", "SELECT :who".into()),
        view("${name}", "SELECT '${text}' AS `${alias}` -- the end".into()),
        relation("t", serde_json::json!({"column_name": "a`); --", "full_data_type": format!("INT); {grant}; --")})),
        relation("t", serde_json::json!({"table_owner": format!("x`;\n{grant}; --"), "comment": "'; \\"})),
    ];
    Imported::files(&[("rows.json", &rows.concat())])
        .reports(&["view c.s.second_statement", "view c.s.cell", "view c.s.marker", "view c.s.escape"])
        .passes(
            r"ASSERT `account users` CANNOT USE CATALOG ON CATALOG c;
          ALTER METASTORE OWNER TO `admin@example.com`;
          SELECT view_definition AS v FROM system.information_schema.views WHERE table_name = '\${name}';
          --> v
          --> -------------------------------
          --> SELECT '\${text}' AS `${alias}`
          SELECT count(*) AS n FROM system.information_schema.tables WHERE table_schema = 's';
          --> n
          --> -
          --> 7",
        );
}

#[test]
fn what_lakeward_refuses_or_lacks_is_listed_and_the_rest_loads() {
    let tables = "table_catalog,table_schema,table_name,table_type,table_owner,storage_path\n\
        c,s,a,EXTERNAL,clerks,s3://lake/a\nc,s,b,EXTERNAL,clerks,s3://lake/a/b\nc,s,f,FOREIGN,users,\nc,s,m,MATERIALIZED_VIEW,clerks,\n";
    let grants = format!(
        "{PRIVILEGES}users,c,s,a,SELECT,NONE\nclerks,c,s,a,EXECUTE,NONE\nclerks,system,billing,novelties,SELECT,NONE\n"
    );
    Imported::files(&[
        ("tables.csv", tables),
        ("grants.csv", &grants),
        ("empty.json", "[]"),
        ("catalogs.csv", "catalog_name,catalog_owner\nc,clerks"),
        ("schemata.csv", "catalog_name,schema_name,schema_owner\nc,s,clerks"),
        ("policies.csv", "policy_name,policy_type,catalog_name\nno_regrants,DENY,c"),
        ("locations.csv", "grantee,external_location_name,privilege_type,inherited_from\nclerks,lake,READ_FILES,NONE"),
    ])
    .reports(&[
        "table c.s.b: Input path url 's3://lake/a/b' overlaps",
        "table c.s.f is FOREIGN",
        "those to `users`, which is no account principal",
        "EXECUTE on table c.s.a (./grants.csv:3)",
        "those on table system.billing.novelties",
        "./empty.json",
        "policy no_regrants on c",
        "external location lake",
    ])
    .passes(
        "ASSERT clerks CAN SELECT ON TABLE c.s.b;
         ASSERT clerks CAN READ FILES ON EXTERNAL LOCATION lake;
         ASSERT `admin@example.com` CANNOT CREATE EXTERNAL TABLE ON EXTERNAL LOCATION lake;
         ASSERT `admin@example.com` CANNOT MANAGE ON TABLE c.s.f;
         SET SESSION AUTHORIZATION clerks;
         SELECT count(*) FROM c.s.m;
         --! NOT_EMULATED",
    );
}

#[test]
fn the_readers_of_a_view_count_though_its_source_or_owner_is_unknown() {
    let tables = "table_catalog,table_schema,table_name,table_type,table_owner\nc,s,t,MANAGED,o\nc,s,far,VIEW,o\nc,s,orphan,VIEW,";
    let views = "table_catalog,table_schema,table_name,view_definition\nc,s,far,SELECT * FROM x.y.z\nc,s,orphan,SELECT 1 FROM t";
    let grants = "grantee,catalog_name,privilege_type,inherited_from\nclerks,c,ALL_PRIVILEGES,NONE";
    let questions = "ASSERT clerks CAN SELECT ON VIEW c.s.far;
         ASSERT clerks CAN SELECT ON VIEW c.s.orphan;
         SET SESSION AUTHORIZATION clerks;
         SELECT * FROM c.s.orphan;
         --! NOT_EMULATED";
    let imported = Imported::files(&[("tables.csv", tables), ("views.csv", views), ("grants.csv", grants)]);
    imported.passes(questions).reports(&["column_tags", "abac_policy_definitions"]);
    imported.scratch.write("imported.sql", imported.scratch.run(&["dump", "imported.sql"]).out);
    imported.passes(questions);
}

#[test]
fn a_grant_under_a_container_that_is_only_named_may_give_access() {
    let imported = Imported::files(&[("grants.csv", &format!("{PRIVILEGES}clerks,c,s,t,SELECT,NONE"))]);
    imported
        .scratch
        .run(&["diff", "--after", "imported.sql", "--fail-on", "gain"])
        .check(1, &["whether it works is not known"]);
    imported.scratch.run(&["check", "--allow", "ineffective-grant", "imported.sql"]).check(0, &["No findings"]);
}

#[test]
fn sql_from_an_export_that_would_not_load_is_a_gap() {
    let table = "table_catalog,table_schema,table_name";
    let scratch = Scratch::with(&[
        ("exports/tables.csv", &format!("{table},table_type\nc,s,t,MANAGED\n")),
        ("exports/columns.csv", &format!("{table},column_name,ordinal_position,full_data_type\nc,s,t,a,0,string\n")),
        ("exports/masks.csv", &format!("{table},column_name,mask_name,using_columns\nc,s,t,a,c.s.f,'a' || 'b'\n")),
    ]);
    let Imported { scratch, ran } = Imported::from(scratch, &["exports"]);
    ran.check(0, &["Syntax error"]);
    scratch.run(&["dump", "imported.sql"]).check(0, &["CREATE TABLE c.s.t"]);
}

#[test]
fn procedures_and_streaming_tables_keep_their_kind() {
    let routines =
        "routine_catalog,routine_schema,routine_name,routine_type,routine_owner,security_type,routine_definition
main,default,twice,PROCEDURE,admin@example.com,INVOKER,BEGIN SET n = n * 2; END
main,default,unreadable,PROCEDURE,admin@example.com,INVOKER,BEGIN";
    let parameters = "specific_catalog,specific_schema,specific_name,parameter_name,parameter_mode,full_data_type
main,default,twice,n,INOUT,int";
    let tables = "table_catalog,table_schema,table_name,table_type,table_owner
main,default,events,STREAMING_TABLE,admin@example.com";
    Imported::files(&[("r.csv", routines), ("p.csv", parameters), ("t.csv", tables)])
        .reports(&["main.default.unreadable"])
        .passes(
            "ALTER METASTORE OWNER TO `admin@example.com`;
             GRANT USE CATALOG, USE SCHEMA ON CATALOG main TO `admin@example.com`;
             DECLARE n = 2;
             CALL twice(n);
             ASSERT EMPTY (SELECT 1 WHERE n <> 4);
             ASSERT EMPTY (SELECT 1 FROM information_schema.tables WHERE table_name = 'events' AND table_type <> 'STREAMING_TABLE');",
        );
}
