//! `system.access.table_lineage` and `column_lineage`.

use lakeward_catalog::{Kind, SecurableId, seeded_uuid};
use lakeward_types::{Result, Value};

use super::{ACCOUNT_ID, BuiltInTable, SystemTableScan, WORKSPACE_ID};
use crate::result_table::row;
use crate::state::LineageEnd;

const ENTITY_METADATA: &str = "STRUCT<job_info:STRUCT<job_id:STRING,job_run_id:STRING>,dashboard_id:STRING,\
    legacy_dashboard_id:STRING,notebook_id:STRING,sql_query_id:STRING,\
    dlt_pipeline_info:STRUCT<dlt_pipeline_id:STRING,dlt_update_id:STRING>,genie_space_id:STRING,alert_id:STRING>";

/// The definitions of both tables.
pub fn tables() -> [BuiltInTable; 2] {
    let columns = |with_column: bool| {
        let end = |side: &str| {
            let column = if with_column { format!(", {side}_column_name") } else { String::new() };
            format!(
                "{side}_table_full_name, {side}_table_catalog, {side}_table_schema, {side}_table_name, {side}_path, {side}_type{column}"
            )
        };
        format!(
            "account_id, metastore_id, workspace_id, entity_type, entity_id, entity_run_id, {}, {}, created_by, \
             event_time: TIMESTAMP, event_date: DATE, record_id, event_id, statement_id, \
             entity_metadata: {ENTITY_METADATA}, direct_access: BOOLEAN",
            end("source"),
            end("target")
        )
    };
    [
        BuiltInTable::new("access", "table_lineage", &columns(false), |scan| rows(scan, false)),
        BuiltInTable::new("access", "column_lineage", &columns(true), |scan| rows(scan, true)),
    ]
}

fn rows(scan: &SystemTableScan, of_columns: bool) -> Result<()> {
    let metastore = scan.metastore;
    let cells = |end: &Option<LineageEnd>| match end {
        Some(LineageEnd::Object(id, name)) => {
            let kind = metastore[*id].kind;
            let path = metastore[*id].url().filter(|_| kind == Kind::Table && metastore[*id].is_external());
            row![name.to_string(), &name.0[0], &name.0[1], &name.0[2], path, kind.keyword().replace(' ', "_")]
        }
        Some(LineageEnd::Path(path)) => [vec![Value::Null; 4], row![path, "PATH"]].concat(),
        None => vec![Value::Null; 6],
    };
    let mut rows = Vec::new();
    let events = (0_u64..).zip(scan.context.statement.activity.lineage.iter());
    for (number, record, input) in
        events.flat_map(|(number, event)| event.inputs.iter().map(move |input| (number, event, input)))
    {
        let column_cells =
            input.columns.iter().map(|(from, to)| (row![from], row![record.target.as_ref().map(|_| to)]));
        let pairs: Vec<_> = if of_columns { column_cells.collect() } else { vec![Default::default()] };
        for (from, to) in pairs {
            let (at, event) = (record.stamp.at, seeded_uuid(2 << 40 | number));
            let first =
                row![ACCOUNT_ID, SecurableId::METASTORE.uuid(), WORKSPACE_ID, Value::Null, Value::Null, Value::Null];
            let id = seeded_uuid(3 << 40 | rows.len() as u64);
            let last = row![
                metastore.principal_name(record.stamp.by),
                at,
                at.date(),
                id,
                &event,
                &event,
                Value::Null,
                input.is_direct
            ];
            rows.push([first, cells(&input.source), from, cells(&record.target), to, last].concat());
        }
    }
    scan.emit(rows)
}
