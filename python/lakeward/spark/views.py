"""Temporary views that are made from DataFrames.

Such a view keeps the meaning that the views in it had when it was made, where a view made in SQL follows them. So
before one is replaced or dropped, its query is written into the views that read it.
"""

from __future__ import annotations

from lakeward.errors import SqlError
from lakeward.results import RunsSql
from lakeward.spark.engine import OutsideSubsetError, attempt
from lakeward.spark.sources import with_views
from lakeward.spark.tables import temporary_views
from lakeward.spark.text import object_parts, tokens
from lakeward.values import quote


class Views:
    def __init__(self, session: RunsSql) -> None:
        self._session = session
        self._queries: dict[str, str] = {}

    def create(self, name: str, query: str, replace: bool) -> None:
        parts = object_parts(name)
        if not parts:
            raise SqlError("INVALID_VIEW_NAME", "42602", f"Invalid view name: {name}.")
        key = parts[-1].lower()
        head = f"CREATE {'OR REPLACE ' if replace else ''}TEMPORARY VIEW {quote(*parts)} AS "
        if replace:
            self._detach_readers(key)
        if attempt(self._session, head + query, {"RECURSIVE_VIEW"}) is None:
            if not self._is_current(key):
                raise OutsideSubsetError(f"replacing the view {name}, which SQL made, with a DataFrame that reads it")
            query = with_views({key: self._queries[key]}, query)
            self._session.sql(head + query)
        self._queries[key] = query

    def drop(self, name: str) -> bool:
        """Drops a temporary view, and says whether there was one. It leaves any other view alone."""
        key = name.lower()
        if key not in temporary_views(self._session):
            return False
        self._detach_readers(key)
        self._session.sql(f"DROP VIEW {quote(key)}")
        self._queries.pop(key, None)
        return True

    def _detach_readers(self, key: str) -> None:
        for reader, query in self._queries.items():
            names = {token.text.strip("`").lower() for token in tokens(query)}
            if reader != key and key in names and self._is_current(key) and self._is_current(reader):
                self._queries[reader] = with_views({key: self._queries[key]}, query)
                self._session.sql(f"CREATE OR REPLACE TEMPORARY VIEW {quote(reader)} AS {self._queries[reader]}")

    def _is_current(self, key: str) -> bool:
        """Whether a view still gives what its DataFrame does. SQL may have replaced it since."""
        if key not in self._queries:
            return False
        try:
            view, frame = (self._session.probe(sql) for sql in (f"SELECT * FROM {quote(key)}", self._queries[key]))
        except SqlError:
            return False
        return view.columns == frame.columns and repr(view) == repr(frame)
