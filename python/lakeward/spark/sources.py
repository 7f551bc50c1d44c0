"""The relations that read no other relation: tables, files, queries and local rows."""

from __future__ import annotations

from collections.abc import Mapping

from pyspark.sql.connect import proto

from lakeward.spark.builder import Builder
from lakeward.spark.data_types import type_sql
from lakeward.spark.engine import OutsideSubsetError
from lakeward.spark.literals import value_sql
from lakeward.spark.rows import Rows, type_from_json
from lakeward.spark.steps import FILLER, Field, Step
from lakeward.spark.text import bind, embeddable, object_name, object_parts, quote_list, string
from lakeward.values import quote

# Where `spark.read` has another default than `read_files`.
_FILE_DEFAULTS = {"csv": {"header": "false", "inferschema": "false"}, "json": {}, "parquet": {}, "text": {}}


def lower_keys(options: Mapping[str, str]) -> dict[str, str]:
    return {key.lower(): value for key, value in options.items()}


def read(builder: Builder, relation: proto.Read) -> Step:
    if relation.is_streaming:
        raise OutsideSubsetError("Structured Streaming")
    if relation.HasField("data_source"):
        return builder.source(f"SELECT * FROM {_files(relation.data_source)}")
    name = relation.named_table.unparsed_identifier
    sql = f"SELECT * FROM {object_name(name)}{_time_travel(relation.named_table.options)}"
    return builder.source(sql, object_parts(name))


def _time_travel(options: Mapping[str, str]) -> str:
    clauses = ""
    for key, value in options.items():
        if key.lower() == "versionasof" and value.isdecimal():
            clauses += f" VERSION AS OF {value}"
        elif key.lower() == "timestampasof":
            clauses += f" TIMESTAMP AS OF {string(value)}"
        else:
            raise OutsideSubsetError(f"the option {key} = {value} for reading a table")
    return clauses


def _files(source: proto.Read.DataSource) -> str:
    file_format = source.format.lower() or "delta"
    if file_format != "delta" and file_format not in _FILE_DEFAULTS:
        raise OutsideSubsetError(f"reading the format {file_format}")
    options = lower_keys(source.options)
    paths = [*source.paths, *([options.pop("path")] if "path" in options else [])]
    if len(paths) != 1:
        raise OutsideSubsetError(f"reading {len(paths)} paths at once")
    if file_format == "delta":
        if source.schema:
            raise OutsideSubsetError("reading Delta files with a schema")
        return quote("delta", paths[0]) + _time_travel(options)
    options = {"format": file_format, "schemaevolutionmode": "none", **_FILE_DEFAULTS[file_format], **options}
    if source.schema:
        options["schema"] = type_sql(type_from_json(source.schema)).removeprefix("STRUCT<")[:-1]
    arguments = "".join(f", {quote(key)} => {string(value)}" for key, value in options.items())
    return f"read_files({string(paths[0])}{arguments})"


def sql(builder: Builder, relation: proto.SQL, views: Mapping[str, str] | None = None) -> Step:
    """The user's query. Its parameters become literals, since a temporary view or another query may build on it."""
    writer = builder.expressions()
    named = {name: writer.sql(value) for name, value in relation.named_arguments.items()}
    query = bind(embeddable(relation.query), named, [writer.sql(value) for value in relation.pos_arguments])
    return builder.source(with_views(views, query) if views else query)


def with_views(views: Mapping[str, str], query: str) -> str:
    """A query in which these names stand for these queries."""
    definitions = ", ".join(f"{quote(name)} AS ({definition})" for name, definition in views.items())
    return f"WITH {definitions} SELECT * FROM ({query})"


def formatted_views(builder: Builder, relation: proto.WithRelations) -> dict[str, str]:
    """The queries of the DataFrames in `spark.sql("... {name}", name=frame)`, by the names that the text gives them."""
    aliases = [reference.subquery_alias for reference in relation.references]
    return {alias.alias: builder.step(alias.input).query() for alias in aliases}


def with_relations(builder: Builder, relation: proto.WithRelations) -> Step:
    if relation.root.HasField("sql"):
        return sql(builder, relation.root.sql, formatted_views(builder, relation))
    builder.subqueries.update({reference.common.plan_id: reference for reference in relation.references})
    root = builder.step(relation.root)
    return builder.project(root, root.items())


def number_range(builder: Builder, relation: proto.Range) -> Step:
    return builder.query([Field("id")], f"SELECT * FROM range({relation.start}, {relation.end}, {relation.step})")


def table_function(builder: Builder, relation: proto.UnresolvedTableValuedFunction) -> Step:
    arguments = builder.expressions().sql_list(relation.arguments)
    return builder.source(f"SELECT * FROM {object_name(relation.function_name)}({arguments})")


def local_relation(builder: Builder, relation: proto.LocalRelation) -> Step:
    rows = Rows.from_local_relation(relation)
    fields = rows.schema.fields
    # VALUES needs a row to take its types from.
    values = ", ".join(
        f"({', '.join(value_sql(value, field.dataType) for value, field in zip(row, fields, strict=True)) or 1})"
        for row in rows.values or [(None,) * len(fields)]
    )
    query = f"SELECT * FROM VALUES {values} AS data({quote_list(rows.schema.names or [FILLER])})"
    return builder.query([Field(name) for name in rows.schema.names], query if rows.values else f"{query} LIMIT 0")
