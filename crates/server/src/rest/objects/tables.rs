//! Tables and views.

use hyper::Method;
use lakeward_catalog::{Argument, Attachment, Dependency, Kind, Table};
use lakeward_engine::typed::{ColumnInfo, ObjectDetails, ObjectInfo, http_status};
use lakeward_syntax::ast::{Constraint, ConstraintRule, Definition, Ident, ObjectType, TableDefinition};
use lakeward_types::Result;
use serde_json::{Value, json};

use super::{Resource, columns, detail};
use crate::class::invalid;
use crate::http::Reply;
use crate::like::LikePattern;
use crate::rest::body::{Body, merged};
use crate::rest::{Call, UC, UNITY_CATALOG, names};
use crate::router::Route;

pub static TABLES: Resource = Resource {
    path: "/api/2.1/unity-catalog/tables",
    list_key: "tables",
    list_action: "listTables",
    kind: ObjectType::Table,
    changeable: Some(&["owner"]),
    define,
    render,
    ..Resource::USUAL
};

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, format!("{UC}/tables/{{name}}/exists"), |call| {
            let exists = match call.session.object(&names::object(ObjectType::Table, call.path("name"))?).result {
                Err(error) if http_status(&error) == 404 => false,
                found => found.map(|_| true)?,
            };
            Ok(Reply::json(json!({ "table_exists": exists })))
        }),
        Route::new(Method::GET, format!("{UC}/table-summaries"), summaries)
            .audited(UNITY_CATALOG, "listTableSummaries"),
    ]
}

fn define(body: &mut Body) -> Result<Definition> {
    let (table_type, format): (String, String) = (body.require("table_type")?, body.require("data_source_format")?);
    if (table_type.as_str(), format.as_str()) != ("EXTERNAL", "DELTA") {
        return Err(
            invalid("This API creates only EXTERNAL tables in the DELTA format.").with_hint("SQL creates any other")
        );
    }
    if ["row_filter", "table_constraints"].iter().any(|key| body.0.contains_key(*key)) {
        return Err(
            invalid("This API does not take a row filter or constraints.").with_hint("set them with ALTER TABLE")
        );
    }
    let given = body.take_or_default::<Vec<Body>>("columns")?;
    let partition =
        |column: &Body| Some((column.0.get("partition_index")?.as_i64()?, Ident::new(column.0.get("name")?.as_str()?)));
    let mut partitions = Vec::from_iter(given.iter().filter_map(partition));
    partitions.sort_by_key(|(index, _)| *index);
    Ok(Definition::Table(TableDefinition {
        columns: columns::definitions(given)?,
        partitioned_by: partitions.into_iter().map(|(_, name)| name).collect(),
        location: Some(body.require("storage_location")?),
        properties: body.take_properties("properties")?.unwrap_or_default(),
        ..TableDefinition::default()
    }))
}

fn summaries(call: &mut Call) -> Result<Reply> {
    let [schemas, tables] =
        ["schema_name_pattern", "table_name_pattern"].map(|key| LikePattern::new(call.query(key).as_deref()));
    let is_wanted =
        |pattern: &LikePattern, info: &ObjectInfo| info.name.last().is_some_and(|name| pattern.matches(name));
    let (catalog, mut found) = (names::object(ObjectType::Catalog, &call.required_query("catalog_name")?)?, Vec::new());
    for schema in
        call.list_usable(ObjectType::Schema, &catalog.name.parts)?.iter().filter(|schema| is_wanted(&schemas, schema))
    {
        let wanted =
            call.list_usable(ObjectType::Table, &schema.name)?.into_iter().filter(|table| is_wanted(&tables, table));
        found.extend(wanted.map(|table| (table.name.join("."), table.subtype)));
    }
    let summary =
        |(name, table_type): (String, String)| (name.clone(), json!({ "full_name": name, "table_type": table_type }));
    call.reply_with_page("tables", found.into_iter().map(summary))
}

fn render(info: &ObjectInfo, call: &Call) -> Value {
    let is_omitted = |what| call.query_flag(what) == Ok(Some(true));
    let table = detail(info, |details| details.table.as_deref()).flatten();
    let listed = info.columns.iter().enumerate().filter(|_| !is_omitted("omit_columns"));
    let definition = table.and_then(|table| table.definition.as_deref()).filter(|_| info.kind != Kind::StreamingTable);
    let dependencies = definition.map(
        |definition| json!({ "dependencies": Vec::from_iter(definition.dependencies.iter().filter_map(dependency)) }),
    );
    json!({
        "table_id": info.id, "table_type": info.subtype, "securable_type": "TABLE",
        "data_source_format": table.filter(|_| info.kind.is_table() && !info.realm.is_built_in()).map(|table| table.format().to_uppercase()),
        "columns": Vec::from_iter(listed.map(|(position, described)| column(position, described, table))),
        "storage_location": detail(info, |details| &details.location),
        "properties": detail(info, properties).filter(|_| !is_omitted("omit_properties")),
        "view_definition": definition.and_then(|definition| definition.shown_text()), "view_dependencies": dependencies,
        "row_filter": table.and_then(|table| table.row_filter.as_deref()).map(|filter| attachment(filter, "input_column_names", "input_arguments")),
        "table_constraints": detail(info, |details| Vec::from_iter(details.constraints.iter().filter_map(constraint))),
    })
}

/// A table's properties, among which Databricks also gives its options and its clustering.
fn properties(details: &ObjectDetails) -> Value {
    let mut all = details.properties.clone();
    if let Some(table) = &details.table {
        all.extend(table.options.iter().map(|(key, value)| (format!("option.{key}"), value.clone())));
        if let lakeward_catalog::Clustering::Columns(names) = &table.clustering {
            all.insert("clusteringColumns".into(), json!(Vec::from_iter(names.iter().map(|name| [name]))).to_string());
        }
    }
    json!(all)
}

fn column(position: usize, column: &ColumnInfo, table: Option<&Table>) -> Value {
    let ColumnInfo { name, data_type, is_nullable, comment, .. } = column;
    let partition_index =
        table.and_then(|table| table.partitioned_by.iter().position(|other| other.eq_ignore_ascii_case(name)));
    let mask = table
        .and_then(|table| table.column(name)?.mask)
        .map(|mask| attachment(mask, "using_column_names", "using_arguments"));
    let shared = columns::fields(position, name, data_type, *is_nullable, comment.as_deref());
    merged(shared, json!({ "nullable": is_nullable, "partition_index": partition_index, "mask": mask }))
}

/// A mask or a row filter. Its arguments are listed twice: the columns alone, and then with the constants.
fn attachment(attachment: &Attachment, columns_key: &str, arguments_key: &str) -> Value {
    let columns =
        attachment.arguments.iter().filter(|argument| matches!(argument, Argument::Column(_))).map(Argument::text);
    let arguments = attachment.arguments.iter().map(|argument| match argument {
        Argument::Column(name) => json!({ "column": name }),
        Argument::Literal(text) => json!({ "constant": text }),
    });
    json!({ "function_name": attachment.function.0.join("."), columns_key: Vec::from_iter(columns), arguments_key: Vec::from_iter(arguments) })
}

fn dependency(dependency: &Dependency) -> Option<Value> {
    match dependency {
        Dependency::Object(kind, name) if kind.is_relation() => {
            Some(json!({ "table": { "table_full_name": name.0.join(".") } }))
        }
        Dependency::Object(Kind::Function, name) => {
            Some(json!({ "function": { "function_full_name": name.0.join(".") } }))
        }
        _ => None,
    }
}

fn constraint(Constraint { name, rule }: &Constraint) -> Option<Value> {
    let (name, texts) =
        (&name.as_ref()?.text, |columns: &[Ident]| Vec::from_iter(columns.iter().map(|column| column.text.clone())));
    match rule {
        ConstraintRule::PrimaryKey(columns) => {
            Some(json!({ "primary_key_constraint": { "name": name, "child_columns": texts(columns) } }))
        }
        ConstraintRule::ForeignKey { columns, table, referenced } => Some(json!({ "foreign_key_constraint": {
            "name": name, "child_columns": texts(columns), "parent_table": table.parts.join("."), "parent_columns": texts(referenced),
        } })),
        ConstraintRule::Unique(_) | ConstraintRule::Check(_) => None,
    }
}
