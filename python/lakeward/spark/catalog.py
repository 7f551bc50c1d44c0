"""Answers `spark.catalog` with the engine's SHOW and DESCRIBE statements."""

from __future__ import annotations

import json
from typing import Any

from pyspark.sql.connect import proto

from lakeward.errors import PermissionDenied
from lakeward.results import Result, RunsSql
from lakeward.spark.engine import OutsideSubsetError, attempt
from lakeward.spark.rows import Rows
from lakeward.spark.tables import NOT_FOUND, current_schema, read_description
from lakeward.spark.text import object_name, object_parts, string
from lakeward.spark.views import Views
from lakeward.values import quote

_CATALOGS = "name STRING, description STRING"
_DATABASES = "name STRING, catalog STRING, description STRING, locationUri STRING"
_TABLES = (
    "name STRING, catalog STRING, namespace ARRAY<STRING>, description STRING, tableType STRING, isTemporary BOOLEAN"
)
_COLUMNS = (
    "name STRING, description STRING, dataType STRING, nullable BOOLEAN, isPartition BOOLEAN, isBucket BOOLEAN, "
    "isCluster BOOLEAN"
)
_NOTHING = Rows.of("", [])


def _value(value: str | bool) -> Rows:
    return Rows.of("value STRING" if isinstance(value, str) else "value BOOLEAN", [(value,)])


def _like(pattern: str) -> str:
    return f" LIKE {string(pattern)}" if pattern else ""


def _table_name(request: proto.GetTable | proto.TableExists | proto.ListColumns) -> str:
    if request.db_name:
        return f"{object_name(request.db_name)}.{quote(request.table_name)}"
    return object_name(request.table_name)


class Catalog:
    def __init__(self, session: RunsSql, views: Views) -> None:
        self._session = session
        self._views = views

    def answer(self, request: proto.Catalog) -> Rows:
        session, kind = self._session, request.WhichOneof("cat_type")
        match kind:
            case "current_catalog":
                return _value(current_schema(session)[0])
            case "current_database":
                return _value(current_schema(session)[1])
            case "set_current_catalog":
                session.sql(f"USE CATALOG {quote(request.set_current_catalog.catalog_name.strip('`'))}")
            case "set_current_database":
                session.sql(f"USE SCHEMA {object_name(request.set_current_database.db_name)}")
            case "list_catalogs":
                names = session.sql("SHOW CATALOGS" + _like(request.list_catalogs.pattern))
                return Rows.of(_CATALOGS, [(name, None) for (name,) in names])
            case "list_databases":
                names = session.sql("SHOW SCHEMAS" + _like(request.list_databases.pattern))
                return Rows.of(_DATABASES, [self._listed_database(name) for (name,) in names])
            case "get_database":
                result = session.sql(f"DESCRIBE SCHEMA {object_name(request.get_database.db_name)}")
                return Rows.of(_DATABASES, [_database(result)])
            case "database_exists":
                return self._exists(f"SCHEMA {object_name(request.database_exists.db_name)}")
            case "list_tables":
                return Rows.of(_TABLES, self._tables(request.list_tables))
            case "get_table":
                name = _table_name(request.get_table)
                return Rows.of(_TABLES, [_table(name, session.sql(f"DESCRIBE TABLE EXTENDED {name}"))])
            case "table_exists":
                return self._exists(f"TABLE {_table_name(request.table_exists)}")
            case "list_columns":
                return Rows.of(_COLUMNS, self._columns(_table_name(request.list_columns)))
            case "drop_temp_view":
                return _value(self._views.drop(request.drop_temp_view.view_name))
            case "refresh_table":
                # Nothing is cached, so it is enough that the table is there.
                session.sql(f"DESCRIBE TABLE {object_name(request.refresh_table.table_name)}")
            case "clear_cache":
                pass
            case _:
                first, *others = str(kind).split("_")
                raise OutsideSubsetError(f"spark.catalog.{first}{''.join(map(str.title, others))}")
        return _NOTHING

    def _exists(self, securable: str) -> Rows:
        return _value(attempt(self._session, f"DESCRIBE {securable}", NOT_FOUND) is not None)

    def _listed_database(self, name: str) -> tuple[Any, ...]:
        try:
            return _database(self._session.probe(f"DESCRIBE SCHEMA {quote(name)}"))
        except PermissionDenied:
            return name, current_schema(self._session)[0], None, None

    def _tables(self, request: proto.ListTables) -> list[tuple[Any, ...]]:
        place = f" IN {object_name(request.db_name)}" if request.db_name else ""
        listing = self._session.sql(f"SHOW TABLES{place}{_like(request.pattern)}")
        catalog = (object_parts(request.db_name)[:-1] or current_schema(self._session))[0]
        tables = []
        for schema, name, is_temporary in listing:
            full_name = quote(name) if is_temporary else quote(catalog, schema, name)
            try:
                tables.append(_table(full_name, self._session.probe(f"DESCRIBE TABLE EXTENDED {full_name}")))
            except PermissionDenied:
                tables.append((name, catalog, [schema], None, None, False))
        return tables

    def _columns(self, name: str) -> list[tuple[Any, ...]]:
        table = read_description(self._session.sql(f"DESCRIBE TABLE EXTENDED {name}"))
        required = set()
        if table.details:
            [(text,)] = self._session.sql(f"DESCRIBE TABLE EXTENDED {name} AS JSON")
            required = {column["name"] for column in json.loads(text)["columns"] if not column["nullable"]}
        return [
            (name, comment, kind, name not in required, name in table.partitioning, False, name in table.clustering)
            for name, kind, comment in table.columns
        ]


def _database(result: Result) -> tuple[Any, ...]:
    details = {row[0]: row[1] for row in result}
    return details["Namespace Name"], details["Catalog Name"], details["Comment"], details["Location"]


def _table(name: str, result: Result) -> tuple[Any, ...]:
    details = read_description(result).details
    if not details:
        return object_parts(name)[-1], None, [], None, "TEMPORARY", True
    return details["Table"], details["Catalog"], [details["Database"]], details.get("Comment"), details["Type"], False
