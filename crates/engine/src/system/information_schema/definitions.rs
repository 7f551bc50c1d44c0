//! The `information_schema` views of the definitions of tables, views and functions.

use lakeward_catalog::{Fill, Kind, Language, Procedure, Returns, SecurableId};
use lakeward_types::{DataType, Field, ParameterMode, Result, Row, Value};

use super::{AUDIT, ROUTINE, SPECIFIC, TABLE, added, audit, columns_of, if_inspectable, nulls, ownership, view};
use crate::result_table::{number, row, yes_no};
use crate::system::{BuiltInTable, SystemTableScan, table_type};
use crate::text::joined;

const TYPE_DETAILS: &str = "character_maximum_length: BIGINT, character_octet_length: BIGINT, numeric_precision: INT, \
    numeric_precision_radix: INT, numeric_scale: INT, datetime_precision: INT, interval_type, interval_precision: INT, \
    maximum_cardinality: BIGINT";

pub fn views() -> Vec<BuiltInTable> {
    let field = format!("data_type, full_data_type, {TYPE_DETAILS}, parameter_default, comment");
    vec![
        view(
            "tables",
            format!(
                "{TABLE}, table_type, is_insertable_into, commit_action, table_owner, comment, {AUDIT}, data_source_format, storage_sub_directory, storage_path"
            ),
            tables,
        ),
        view(
            "columns",
            format!(
                "{TABLE}, column_name, ordinal_position: INT, column_default, is_nullable, full_data_type, data_type, {TYPE_DETAILS}, \
                 is_identity, identity_generation, identity_start, identity_increment, identity_maximum, identity_minimum, \
                 identity_cycle, is_generated, generation_expression, is_system_time_period_start, is_system_time_period_end, \
                 system_time_period_timestamp_generation, is_updatable, partition_index: INT, comment"
            ),
            columns,
        ),
        view(
            "views",
            format!(
                "{TABLE}, view_definition, check_option, is_updatable, is_insertable_into, sql_path, is_materialized"
            ),
            view_definitions,
        ),
        view(
            "routines",
            format!(
                "{SPECIFIC}, {ROUTINE}, routine_owner, routine_type, data_type, full_data_type, {TYPE_DETAILS}, routine_body, \
                 routine_definition, external_name, external_language, parameter_style, is_deterministic, sql_data_access, \
                 is_null_call, security_type, sql_path, comment, {AUDIT}"
            ),
            routines,
        ),
        view(
            "parameters",
            format!(
                "{SPECIFIC}, ordinal_position: INT, parameter_mode, is_result, as_locator, parameter_name, {field}"
            ),
            parameters,
        ),
        added(view(
            "routine_columns",
            format!("{SPECIFIC}, ordinal_position: INT, column_name, {field}"),
            routine_columns,
        )),
    ]
}

fn tables(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Table, |id| {
        let object = &scan.metastore[id];
        let format = object
            .table()
            .filter(|_| object.kind != Kind::View)
            .map_or("UNKNOWN_DATA_SOURCE_FORMAT".to_string(), |table| table.format().to_uppercase());
        let kind = row![table_type(scan.metastore, object), yes_no(object.kind == Kind::Table), "PRESERVE"];
        [[
            scan.name(id),
            kind,
            ownership(scan, id),
            audit(scan, id),
            row![format, Value::Null, if_inspectable(scan, id, object.url())],
        ]
        .concat()]
    })
}

fn type_name(data_type: &DataType) -> &'static str {
    match data_type {
        DataType::TinyInt => "BYTE",
        DataType::SmallInt => "SHORT",
        DataType::BigInt => "LONG",
        DataType::Void => "NULL",
        DataType::Varchar(_) => "STRING",
        other => other.keyword(),
    }
}

fn type_details(data_type: &DataType) -> Row {
    let length =
        if let DataType::Char(length) | DataType::Varchar(length) = data_type { Some(number(*length)) } else { None };
    let digits = match *data_type {
        DataType::Decimal { precision, scale } => row![number(precision), 10, number(scale)],
        _ => nulls(3),
    };
    [row![length, Value::Null], digits, nulls(4)].concat()
}

fn columns(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Table, |id| {
        columns_of(scan, id).enumerate().map(move |(at, column)| {
            let (mut default, mut generated, mut identity) = (None, None, [row!["NO"], nulls(3)].concat());
            match column.fill {
                Some(Fill::Default(text)) => default = Some(text),
                Some(Fill::Generated(text)) => generated = Some(text),
                Some(Fill::Identity { always, start, step, .. }) => {
                    identity =
                        row!["YES", if *always { "ALWAYS" } else { "BY DEFAULT" }, start.to_string(), step.to_string()];
                }
                None => {}
            }
            let partition = scan.metastore[id]
                .table()
                .and_then(|table| table.partitioned_by.iter().position(|name| *name == column.name));
            let first = row![
                column.name,
                number(at),
                default,
                yes_no(!column.not_null),
                column.data_type.lower_case(),
                type_name(column.data_type)
            ];
            let last = row![
                yes_no(generated.is_some()),
                generated,
                "NO",
                "NO",
                Value::Null,
                "YES",
                partition.map(number),
                column.comment
            ];
            [scan.name(id), first, type_details(column.data_type), identity, nulls(3), last].concat()
        })
    })
}

fn view_definitions(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Table, |id| {
        let object = &scan.metastore[id];
        let definition = object.table()?.definition.as_ref()?;
        let (text, path) =
            (if_inspectable(scan, id, &definition.text), format!("{}.{}", definition.catalog, definition.schema));
        let is_materialized = if object.kind == Kind::MaterializedView { "TRUE" } else { "FALSE" };
        Some([scan.name(id), row![text, "NONE", "NO", "NO", path, is_materialized]].concat())
    })
}

fn routines(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Function, |id| {
        if let Some(procedure) = scan.metastore[id].procedure() {
            return Some(procedure_row(scan, id, procedure));
        }
        let (metastore, function) = (scan.metastore, scan.metastore[id].function()?);
        let returns = match &function.returns {
            Returns::Scalar(data_type) => {
                [row![type_name(data_type), data_type.to_string()], type_details(data_type)].concat()
            }
            Returns::Table(fields) => {
                let columns = joined(
                    fields
                        .iter()
                        .map(|field| format!("{} {}", lakeward_types::quoted_if_needed(&field.name), field.data_type)),
                    ", ",
                );
                [row!["TABLE_TYPE", format!("({columns})")], type_details(&DataType::Void)].concat()
            }
        };
        let language = if let Language::Other(language) = &function.language { Some(language) } else { None };
        let (definition, body) = (&function.definition, if language.is_some() { "EXTERNAL" } else { "SQL" });
        let code = row![
            body,
            if_inspectable(scan, id, &definition.text),
            Value::Null,
            language,
            "S",
            yes_no(function.deterministic)
        ];
        let traits = row![
            function.data_access(),
            "NO",
            "DEFINER",
            format!("{}.{}", definition.catalog, definition.schema),
            metastore[id].comment.clone()
        ];
        let owner = row![metastore.principal_name(metastore[id].owner), "FUNCTION"];
        Some([scan.name(id), scan.name(id), owner, returns, code, traits, audit(scan, id)].concat())
    })
}

fn procedure_row(scan: &SystemTableScan, id: SecurableId, procedure: &Procedure) -> Row {
    let (object, definition) = (&scan.metastore[id], &procedure.definition);
    let head = row![scan.metastore.principal_name(object.owner), "PROCEDURE", Value::Null, Value::Null];
    let code = row!["SQL", if_inspectable(scan, id, &definition.text), Value::Null, Value::Null, "S", "NO"];
    let path = format!("{}.{}", definition.catalog, definition.schema);
    let traits = row!["MODIFIES SQL DATA", "NO", procedure.security_type(), path, object.comment.clone()];
    [scan.name(id), scan.name(id), head, type_details(&DataType::Void), code, traits, audit(scan, id)].concat()
}

/// The name, type, default and comment of a function's parameter or result column.
fn field_cells(field: &Field, default: Option<&String>) -> Row {
    let first = row![&field.name, type_name(&field.data_type), field.data_type.to_string()];
    [first, type_details(&field.data_type), row![default, field.comment.clone()]].concat()
}

fn parameters(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Function, |id| {
        let of_function = scan.metastore[id].function().into_iter().flat_map(|function| &function.parameters);
        let of_procedure = scan.metastore[id].procedure().into_iter().flat_map(|procedure| &procedure.parameters);
        let parameters =
            of_function.map(|one| (ParameterMode::In, one)).chain(of_procedure.map(|(mode, one)| (*mode, one)));
        parameters.enumerate().map(move |(at, (mode, parameter))| {
            let cells = field_cells(&parameter.field, parameter.default.as_ref());
            [scan.name(id), row![number(at), mode.keyword(), "NO", "NO"], cells].concat()
        })
    })
}

fn routine_columns(scan: &SystemTableScan) -> Result<()> {
    scan.rows_per_object(Kind::Function, |id| {
        let fields = match scan.metastore[id].function().map(|function| &function.returns) {
            Some(Returns::Table(fields)) => &fields[..],
            _ => &[],
        };
        let cells = fields.iter().map(|field| field_cells(field, None));
        cells.enumerate().map(move |(at, cells)| [scan.name(id), row![number(at)], cells].concat())
    })
}
