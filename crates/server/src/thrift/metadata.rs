//! The calls that list catalogs, schemas, tables and columns. Each runs a `SHOW` statement, and gives its rows the
//! columns that JDBC defines.

use lakeward_engine::Session;
use lakeward_engine::typed::{RowBatches, http_status};
use lakeward_syntax::ast::{Ident, MetadataLevel, MetadataListing, ObjectType, Show, Statement};
use lakeward_types::{DataType, Result, ResultColumn, Row, Rows, Value};

use super::codec::Thrift;
use crate::like::LikePattern;

/// The names of each result's columns. One that starts with `#` is an integer.
const TABLE_COLUMNS: &str = "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME \
    SELF_REFERENCING_COL_NAME REF_GENERATION";
const COLUMN_COLUMNS: &str = "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME #DATA_TYPE TYPE_NAME #COLUMN_SIZE \
    #BUFFER_LENGTH #DECIMAL_DIGITS #NUM_PREC_RADIX #NULLABLE REMARKS COLUMN_DEF #SQL_DATA_TYPE #SQL_DATETIME_SUB \
    #CHAR_OCTET_LENGTH #ORDINAL_POSITION IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE #SOURCE_DATA_TYPE \
    IS_AUTO_INCREMENT";

/// What a metadata call asks for.
pub enum Listing {
    Catalogs,
    TableTypes,
    Contents {
        level: MetadataLevel,
        /// The patterns for the catalog, the schema, the table and the column.
        patterns: [LikePattern; 4],
        table_types: Vec<String>,
    },
}

impl Listing {
    /// The listing that a call asks for, or `None` if it is no such call.
    pub fn of(call: &str, request: &Thrift) -> Result<Option<Self>> {
        let level = match call {
            "GetCatalogs" => return Ok(Some(Self::Catalogs)),
            "GetTableTypes" => return Ok(Some(Self::TableTypes)),
            "GetSchemas" => MetadataLevel::Schemas,
            "GetTables" => MetadataLevel::Tables,
            "GetColumns" => MetadataLevel::Columns,
            _ => return Ok(None),
        };
        let pattern = |number| request.text_at(&[number]).map(|text| LikePattern::new(text.as_deref()));
        let table_types = request.list_at(&[5]).iter().filter_map(|name| name.text_at(&[]).transpose());
        let patterns = [pattern(2)?, pattern(3)?, pattern(4)?, pattern(5)?];
        Ok(Some(Self::Contents { level, patterns, table_types: table_types.collect::<Result<_>>()? }))
    }

    pub fn run(self, session: &mut Session) -> Result<RowBatches> {
        let catalogs = Show::Objects { kind: ObjectType::Catalog, within: None, pattern: None };
        let (level, [catalog, schema, table, column], table_types) = match self {
            Self::Catalogs => return Ok(result("TABLE_CAT", show(session, catalogs)?)),
            Self::TableTypes => return Ok(result("TABLE_TYPE", vec![vec!["TABLE".into()], vec!["VIEW".into()]])),
            Self::Contents { level, patterns, table_types } => (level, patterns, table_types),
        };
        let mut found = Vec::new();
        for name in show(session, catalogs)?.concat().iter().map(Value::to_string).filter(|name| catalog.matches(name))
        {
            let patterns = [&schema, &table, &column].map(LikePattern::widened_for_show);
            match show(session, Show::Metadata(MetadataListing { level, catalog: Some(Ident::new(name)), patterns })) {
                Err(error) if http_status(&error) == 403 => {}
                rows => found.extend(rows?),
            }
        }
        let fits = |pattern: &LikePattern, value: &Value| pattern.matches(&value.to_string());
        let is_wanted_type = |kind: &Value| table_types.is_empty() || table_types.contains(&kind.to_string());
        let found = found.into_iter();
        Ok(match level {
            MetadataLevel::Schemas => {
                result("TABLE_SCHEM TABLE_CATALOG", found.filter(|row| fits(&schema, &row[0])).collect())
            }
            MetadataLevel::Tables => {
                let rows =
                    found.filter(|row| fits(&schema, &row[0]) && fits(&table, &row[1]) && is_wanted_type(&row[5]));
                result(TABLE_COLUMNS, rows.map(|row| [4, 0, 1, 5, 6].map(|at| row[at].clone()).into()).collect())
            }
            MetadataLevel::Columns => {
                let rows =
                    found.filter(|row| fits(&schema, &row[2]) && fits(&table, &row[3]) && fits(&column, &row[0]));
                result(COLUMN_COLUMNS, rows.filter_map(column_row).collect())
            }
        })
    }
}

fn show(session: &mut Session, show: Show) -> Result<Vec<Row>> {
    session.execute_statement(&Statement::Show(show), &[]).result?.next_batch(usize::MAX)
}

/// A result with these columns. A short row is filled with nulls.
fn result(names: &str, mut rows: Vec<Row>) -> RowBatches {
    let columns = Vec::from_iter(names.split_whitespace().map(|name| match name.strip_prefix('#') {
        Some(name) => ResultColumn::new(name, DataType::Int),
        None => ResultColumn::new(name, DataType::String),
    }));
    rows.iter_mut().for_each(|row| row.resize(columns.len(), Value::Null));
    Rows { columns, rows }.into()
}

/// A row of `SHOW COLUMNS IN CATALOG`, in JDBC's form.
fn column_row(row: Row) -> Option<Row> {
    let [name, catalog, schema, table, type_name, size, digits, radix, is_nullable, remarks, position, is_identity, _] =
        <[Value; 13]>::try_from(row).ok()?;
    let [is_nullable, is_identity] = [is_nullable, is_identity].map(|flag| flag.to_string() == "true");
    let yes_or_no = |truth| Value::from(if truth { "YES" } else { "NO" });
    let jdbc_type = jdbc_type(type_name.to_string().split(['(', '<', ' ']).next().unwrap_or_default());
    let mut row = vec![catalog, schema, table, name, jdbc_type.into(), type_name, size, Value::Null, digits, radix];
    row.extend([i64::from(is_nullable).into(), remarks]);
    row.extend([const { Value::Null }; 4].into_iter().chain([position, yes_or_no(is_nullable)]));
    row.extend([const { Value::Null }; 4].into_iter().chain([yes_or_no(is_identity)]));
    Some(row)
}

/// The number that `java.sql.Types` has for a type.
fn jdbc_type(keyword: &str) -> i64 {
    match keyword {
        "VOID" => 0,
        "BOOLEAN" => 16,
        "TINYINT" => -6,
        "SMALLINT" => 5,
        "INT" => 4,
        "BIGINT" => -5,
        "FLOAT" => 6,
        "DOUBLE" => 8,
        "DECIMAL" => 3,
        "CHAR" => 1,
        "STRING" | "VARCHAR" => 12,
        "BINARY" => -2,
        "DATE" => 91,
        "TIMESTAMP" | "TIMESTAMP_NTZ" => 93,
        "ARRAY" => 2003,
        "MAP" => 2000,
        "STRUCT" => 2002,
        _ => 1111,
    }
}
