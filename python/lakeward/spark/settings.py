"""Answers `spark.conf`. The engine decides whether a setting can be honored, and the values are remembered here."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from pyspark.sql.connect import proto

from lakeward.errors import SqlError
from lakeward.results import Result, RunsSql
from lakeward.spark.engine import OutsideSubsetError
from lakeward.spark.text import string
from lakeward.values import quote

# Gives the settings that come from outside the Spark session, such as those of a SQL cell.
OutsideSettings = Callable[[], Mapping[str, str]]

_NO_LIMIT = str(2**62)
_DEFAULTS = {
    "spark.databricks.delta.schema.autoMerge.enabled": "false",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.caseSensitive": "false",
    "spark.sql.session.timeZone": "Etc/UTC",
    "spark.sql.shuffle.partitions": "200",
    "spark.sql.sources.default": "delta",
    "spark.sql.sources.partitionOverwriteMode": "STATIC",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    # PySpark's client reads the rest. These values make it send plans and local rows whole and uncompressed.
    "spark.connect.session.planCompression.defaultAlgorithm": "NONE",
    "spark.connect.session.planCompression.threshold": "-1",
    "spark.sql.session.localRelationBatchOfChunksSizeBytes": _NO_LIMIT,
    "spark.sql.session.localRelationCacheThreshold": _NO_LIMIT,
    "spark.sql.session.localRelationChunkSizeBytes": _NO_LIMIT,
    "spark.sql.session.localRelationChunkSizeRows": _NO_LIMIT,
    "spark.sql.session.localRelationSizeLimit": _NO_LIMIT,
    # These are Spark's defaults.
    "spark.sql.execution.arrow.pyspark.selfDestruct.enabled": "false",
    "spark.sql.execution.arrow.useLargeVarTypes": "false",
    "spark.sql.execution.pandas.convertToArrowArraySafely": "true",
    "spark.sql.execution.pandas.inferPandasDictAsMap": "false",
    "spark.sql.execution.pandas.structHandlingMode": "legacy",
    "spark.sql.execution.pyspark.binaryAsBytes": "true",
    "spark.sql.execution.pythonUDF.arrow.enabled": "false",
    "spark.sql.pyspark.inferNestedDictAsStruct.enabled": "false",
    "spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled": "false",
    "spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled": "false",
    "spark.sql.repl.eagerEval.enabled": "false",
    "spark.sql.repl.eagerEval.maxNumRows": "20",
    "spark.sql.repl.eagerEval.truncate": "20",
}


class Settings:
    def __init__(self, session: RunsSql, outside: OutsideSettings) -> None:
        self._session = session
        self._outside = outside
        self._values: dict[str, str] = {}

    def remember(self, result: Result) -> None:
        """Takes note of the result of a SET statement."""
        if [column.name for column in result.columns] == ["key", "value"]:
            self._values.update({row[0]: row[1] for row in result})

    def answer(self, operation: proto.ConfigRequest.Operation) -> list[tuple[str, str | None]]:
        kind = operation.WhichOneof("op_type")
        match kind:
            case "set":
                for pair in operation.set.pairs:
                    self._set(pair.key, pair.value)
                return []
            case "unset":
                for key in operation.unset.keys:
                    self._unset(key)
                return []
            case "get":
                return [(key, self._get(key)) for key in operation.get.keys]
            case "get_option":
                return [(key, self._find(key, _DEFAULTS.get(key))) for key in operation.get_option.keys]
            case "get_with_default":
                return [
                    (pair.key, self._find(pair.key, pair.value if pair.HasField("value") else None))
                    for pair in operation.get_with_default.pairs
                ]
            case "get_all":
                return list(self._values.items())
        raise OutsideSubsetError("spark.conf.isModifiable")

    def _find(self, key: str, default: str | None) -> str | None:
        return self._values[key] if key in self._values else self._outside().get(key, default)

    def _get(self, key: str) -> str:
        value = self._find(key, _DEFAULTS.get(key))
        if value is None:
            hint = f"--var {key}=VALUE gives it a value"
            raise SqlError("SQL_CONF_NOT_FOUND", "42K0I", f'The SQL config "{key}" cannot be found.', hint)
        return value

    def _set(self, key: str, value: str) -> None:
        # SET keeps its value as it is written, so only one that would be read as something else is quoted.
        is_plain = not re.search(r"""[;'"`$\n]|--|/\*|\{\{""", value)
        self._session.sql(f"SET {quote(key)} = {value if is_plain else string(value)}")
        self._values[key] = value

    def _unset(self, key: str) -> None:
        if key in self._values and key in _DEFAULTS:
            self._set(key, _DEFAULTS[key])
        self._values.pop(key, None)
