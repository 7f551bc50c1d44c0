"""Turns `DataFrame.write` and `DataFrame.writeTo` into statements."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pyspark.sql import types
from pyspark.sql.connect import proto

from lakeward.errors import SqlError
from lakeward.spark.builder import Builder
from lakeward.spark.engine import OutsideSubsetError
from lakeward.spark.sources import lower_keys
from lakeward.spark.steps import Step
from lakeward.spark.tables import NOT_FOUND, Description, current_schema, read_description
from lakeward.spark.text import object_name, object_parts, one_expression, quote_list, string
from lakeward.values import quote

_OPTIONS = {"mergeschema", "overwriteschema", "partitionoverwritemode", "path", "replacewhere"}
# These only decide how the rows are laid out in files.
_LAYOUT_OPTIONS = {"compression", "maxrecordsperfile", "optimizewrite"}
# Delta stores these as one another, and converts no other type when a DataFrame is saved into a table.
_SMALL_INTEGERS = {"tinyint", "smallint", "int"}


@dataclass
class _Write:
    """One write of a step's rows to a table."""

    builder: Builder
    step: Step
    table: str
    options: dict[str, str]
    properties: dict[str, str]
    file_format: str
    partitioning: Sequence[str]
    clustering: Sequence[str]

    def is_on(self, option: str) -> bool:
        return self.options.get(option, "").lower() == "true"

    def create(self, verb: str) -> None:
        clauses = [f"{verb} {self.table}"]
        if self.file_format:
            clauses.append(f"USING {quote(self.file_format)}")
        if self.partitioning:
            clauses.append(f"PARTITIONED BY ({quote_list(self.partitioning)})")
        if self.clustering:
            clauses.append(f"CLUSTER BY ({quote_list(self.clustering)})")
        if "path" in self.options:
            clauses.append(f"LOCATION {string(self.options['path'])}")
        if self.properties:
            pairs = ", ".join(f"{string(key)} = {string(value)}" for key, value in sorted(self.properties.items()))
            clauses.append(f"TBLPROPERTIES ({pairs})")
        self.builder.session.sql(f"{' '.join(clauses)} AS {self.step.query()}")

    def insert(self, verb: str = "INTO", replace: str = "", by_name: bool = True) -> None:
        evolution = "WITH SCHEMA EVOLUTION" if self.is_on("mergeschema") else ""
        words = ["INSERT", evolution, verb, self.table, "BY NAME" if by_name else "", replace, self.step.query()]
        self.builder.session.sql(" ".join(filter(None, words)))

    def overwrite(self, by_name: bool = True) -> None:
        mode = self.options.get("partitionoverwritemode", "").lower()
        if "replacewhere" in self.options:
            self.insert(replace=f"REPLACE WHERE ({one_expression(self.options['replacewhere'])})", by_name=by_name)
        elif mode == "dynamic":
            self.overwrite_partitions(by_name)
        elif mode == "static":
            self.insert(replace="REPLACE WHERE true", by_name=by_name)
        elif mode:
            raise OutsideSubsetError(f"the option partitionOverwriteMode = {mode}")
        else:
            self.insert("OVERWRITE", by_name=by_name)

    def overwrite_partitions(self, by_name: bool = True) -> None:
        columns = read_description(self.builder.session.sql(f"DESCRIBE TABLE {self.table}")).partitioning
        if columns:
            self.insert(replace=f"REPLACE USING ({quote_list(columns)})", by_name=by_name)
        else:
            self.insert("OVERWRITE", by_name=by_name)


def _options(options: Mapping[str, str], evolves: bool) -> tuple[dict[str, str], dict[str, str]]:
    """The options of a write, and the table properties among them."""
    properties = {key: value for key, value in options.items() if key.lower().startswith("delta.")}
    for key in options:
        if key not in properties and key.lower() not in _OPTIONS | _LAYOUT_OPTIONS:
            raise OutsideSubsetError(f"the option {key} for writing a table")
    return lower_keys(options) | ({"mergeschema": "true"} if evolves else {}), properties


def write(builder: Builder, command: proto.WriteOperation) -> None:
    if not command.HasField("table"):
        raise OutsideSubsetError("writing a DataFrame to files or to another system")
    if command.HasField("bucket_by") or command.sort_column_names:
        raise OutsideSubsetError("bucketBy and sortBy")
    name = command.table.table_name
    options, properties = _options(command.options, command.with_schema_evolution)
    layout = command.partitioning_columns, command.clustering_columns
    job = _Write(builder, builder.step(command.input), object_name(name), options, properties, command.source, *layout)
    overwrites = command.mode == command.SAVE_MODE_OVERWRITE

    if command.table.save_method == command.table.TABLE_SAVE_METHOD_INSERT_INTO:
        if job.partitioning or job.clustering:
            raise OutsideSubsetError("insertInto with partitionBy or clusterBy")
        return job.overwrite(by_name=False) if overwrites else job.insert(by_name=False)
    if command.mode == command.SAVE_MODE_IGNORE:
        return job.create("CREATE TABLE IF NOT EXISTS")
    if not overwrites and command.mode != command.SAVE_MODE_APPEND:
        return job.create("CREATE TABLE")

    if len(parts := object_parts(name)) == 1:
        # A temporary view of the same name is not meant.
        job.table = quote(*current_schema(builder.session), *parts)
    if overwrites and job.is_on("overwriteschema"):
        if "replacewhere" in options or options.get("partitionoverwritemode", "").lower() == "dynamic":
            raise OutsideSubsetError("overwriteSchema in a write that replaces only some rows")
        return job.create("CREATE OR REPLACE TABLE")
    try:
        existing = read_description(builder.session.probe(f"DESCRIBE TABLE {job.table}"))
    except SqlError as error:
        # After any other failure the INSERT fails too, with the error that belongs to a write.
        if error.error_class in NOT_FOUND:
            return job.create("CREATE TABLE")
    else:
        _check_fit(job, existing)
    return job.overwrite() if overwrites else job.insert()


def _check_fit(job: _Write, table: Description) -> None:
    """Refuses a write that says something else about a table than what it is."""
    if job.file_format.lower() not in ("", "delta"):
        raise OutsideSubsetError(f"saving in the format {job.file_format} to a table that exists")
    if job.properties:
        raise OutsideSubsetError("table properties as options of a write to a table that exists")
    if "path" in job.options:
        details = read_description(job.builder.session.sql(f"DESCRIBE TABLE EXTENDED {job.table}")).details
        if details.get("Location", "").rstrip("/") != job.options["path"].rstrip("/"):
            raise OutsideSubsetError("saving to a table that exists at another path")
    for given, actual in [(job.partitioning, table.partitioning), (job.clustering, table.clustering)]:
        if given and list(map(str.lower, given)) != list(map(str.lower, actual)):
            raise OutsideSubsetError(
                "a partitionBy or clusterBy that differs from the table's, without overwriteSchema"
            )
    stored_types = {name.lower(): data_type for name, data_type, _ in table.columns}
    for column in job.builder.schema(job.step):
        stored = stored_types.get(column.name.lower())
        if stored and not _merges(column.dataType, stored):
            message = f"Failed to merge fields '{column.name}' and '{column.name}'."
            hint = f"the table has {stored}, and the DataFrame {column.dataType.simpleString()}"
            raise SqlError("DELTA_FAILED_TO_MERGE_FIELDS", "22005", message, hint)


def _merges(given: types.DataType, stored: str) -> bool:
    """Whether Delta stores a value in a column. What lies inside a struct, array or map is left to the engine."""
    name = given.simpleString()
    if "<" in name or "void" in (name, stored):
        return True
    return name == stored or {name, stored} <= _SMALL_INTEGERS or (name == "string" and "char(" in stored)


def write_to(builder: Builder, command: proto.WriteOperationV2) -> None:
    if not all(column.HasField("unresolved_attribute") for column in command.partitioning_columns):
        raise OutsideSubsetError("partitioning by an expression")
    partitioning = [column.unresolved_attribute.unparsed_identifier for column in command.partitioning_columns]
    options, properties = _options(command.options, command.with_schema_evolution)
    properties |= command.table_properties
    step, table = builder.step(command.input), object_name(command.table_name)
    job = _Write(builder, step, table, options, properties, command.provider, partitioning, command.clustering_columns)
    match command.mode:
        case command.MODE_CREATE:
            job.create("CREATE TABLE")
        case command.MODE_REPLACE:
            job.create("REPLACE TABLE")
        case command.MODE_CREATE_OR_REPLACE:
            job.create("CREATE OR REPLACE TABLE")
        case command.MODE_APPEND:
            job.insert()
        case command.MODE_OVERWRITE_PARTITIONS:
            job.overwrite_partitions()
        case _:
            job.insert(replace=f"REPLACE WHERE {builder.expressions().sql(command.overwrite_condition)}")
