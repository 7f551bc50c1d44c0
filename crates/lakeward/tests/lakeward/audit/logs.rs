//! `lakeward import` of the audit log and of lineage.

use super::folder;
use crate::support::{Ran, Scratch};

const AUDIT: &str = r#"event_time,user_identity,action_name,request_params,response
2026-01-25T09:00:00.000+00:00,"{""email"":""Ann""}",getTable,"{""full_name_arg"":""shop.sales.Orders""}","{""status_code"":200}"
2026-01-13T09:00:00.000+00:00,"{""email"":""ann""}",generateTemporaryTableCredential,"{""table_full_name"":""shop.sales.orders"",""operation"":""READ""}","{""status_code"":200}"
2026-01-14T09:00:00.000+00:00,"{""email"":""bo""}",generateTemporaryTableCredential,"{""table_full_name"":""shop.sales.costs"",""operation"":""READ_WRITE""}","{""status_code"":200}"
2026-01-15T09:00:00.000+00:00,"{""email"":""cy""}",getTable,"{""full_name_arg"":""shop.sales.people""}","{""status_code"":403}"
2026-01-16T09:00:00.000+00:00,"{""email"":""cy""}",login,{},"{""status_code"":200}"
"#;

const USES: [&str; 2] = [
    "RECORD USE OF SELECT ON TABLE shop.sales.orders BY `ann` FROM '2026-01-13' TO '2026-01-25';",
    "RECORD USE OF MODIFY ON TABLE shop.sales.costs BY `bo` FROM '2026-01-14' TO '2026-01-14';",
];

fn import(export: impl AsRef<[u8]>) -> Ran {
    let scratch = Scratch::with(&[]);
    scratch.write("log.csv", export);
    scratch.run(&["import", "log.csv"])
}

fn uses(ran: &Ran) -> Vec<&str> {
    ran.check(0, &[]).out.lines().filter(|line| line.starts_with("RECORD USE")).collect()
}

#[test]
fn only_what_succeeded_is_a_use_however_the_file_was_saved() {
    assert_eq!(uses(import(AUDIT).check(0, &["Imported 5 logged events, 2 distinct uses."])), USES);
    let (header, rows) = AUDIT.split_once('\n').unwrap();
    let day_first = (13..=25)
        .fold(AUDIT.to_string(), |text, day| text.replace(&format!("2026-01-{day}T"), &format!("{day}/01/2026 ")));
    let mut tabs = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    let records = csv::ReaderBuilder::new().has_headers(false).from_reader(AUDIT.as_bytes()).into_records();
    records.for_each(|record| tabs.write_record(&record.unwrap()).unwrap());
    let utf_16 = format!("\u{feff}{AUDIT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", AUDIT.replace('\n', "\r\n")),
        format!("Audit log, January\n\n{}\n,,,,\n{rows}\n", header.to_uppercase().replace('_', " ")),
        AUDIT.repeat(2),
        day_first,
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([tabs.into_inner().unwrap(), utf_16]) {
        assert_eq!(uses(&import(&saved)), USES, "{}", String::from_utf8_lossy(&saved));
    }
}

#[test]
fn json_and_lineage_give_uses_too() {
    let event = r#"{"event_date": "2026-01-02", "user_identity": {"email": "ann"}, "action_name": "filesGet",
        "request_params": {"path": "/Volumes/shop/sales/files/a.csv"}}"#;
    let read = ["RECORD USE OF READ VOLUME ON VOLUME shop.sales.files BY `ann` FROM '2026-01-02' TO '2026-01-02';"];
    for saved in [format!("{event}\n{event}\n"), format!("[{event},\n{event}]")] {
        assert_eq!(uses(&import(saved)), read);
    }
    let lineage = "created_by,event_date,source_table_full_name,target_table_full_name\n\
        ann,2026-01-13,shop.sales.orders,null\nann,2026-01-25,shop.sales.orders,\nbo,2026-01-14,,shop.sales.costs\n";
    assert_eq!(uses(&import(lineage)), USES);
}

#[test]
fn a_log_that_cannot_be_understood_gives_no_sql() {
    let cases = [
        (
            AUDIT.replace("2026-01-14T09", "01/02/2026 09"),
            "log.csv:4: the date 01/02/2026 09:00:00.000+00:00 could have",
        ),
        (AUDIT.replace("2026-01-14T", "soon "), "log.csv:4: soon"),
        (AUDIT.replace(",login,", ",login,,"), "log.csv:6: this row has 6 cells"),
        (AUDIT.replace(",login,{}", ",login,{a -> b}"), "log.csv:6: request_params is not JSON"),
        (r#"{"event_date": "2026-01-02", "source_table_full_name": "a.b.c"}"#.into(), "no event says who acted"),
        (AUDIT.replace("user_identity", "who"), "log.csv:1: the column user_identity is missing"),
        ("{\"action_name\": \"x\", \"event_time\": \"\"}\n{\"cut".into(), "log.csv:2: this is not JSON"),
    ];
    for (export, message) in cases {
        assert_eq!(import(export).check(2, &[message]).out, "");
    }
}

#[test]
fn lakewards_own_logs_go_round_through_an_export() {
    let folder = folder(&[("work.sql", "SET SESSION AUTHORIZATION ann; SELECT * FROM shop.sales.orders")]);
    for table in ["audit", "table_lineage", "column_lineage"] {
        let query = format!("SELECT * FROM system.access.{table}");
        folder.write(
            "log.csv",
            folder.run(&["--init", "firm.sql", "--init", "work.sql", "--format", "csv", "-c", &query]).out,
        );
        folder.write("uses.sql", &folder.run(&["import", "log.csv"]).check(0, &[]).out);
        folder
            .run(&["unused", "firm.sql", "uses.sql"])
            .check(0, &["GRANT SELECT ON TABLE shop.sales.orders TO `analysts`;"]);
    }
}
