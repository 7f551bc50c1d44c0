"""Follows the columns that the engine assumes for a missing table, under `--assume-missing`.

The engine adds such a column when a statement first names it. The steps that were made until then lack the column, so
the translation starts again.
"""

from __future__ import annotations

from collections.abc import Sequence

from lakeward.results import Column, RunsSql
from lakeward.spark.engine import describe
from lakeward.spark.steps import Step, steps_under
from lakeward.values import quote


class ColumnsChangedError(Exception):
    """The engine has assumed another column."""


class AssumedTables:
    """The sources of one translation that look assumed, since none of their columns has a type."""

    def __init__(self, session: RunsSql) -> None:
        self._session = session
        self._columns: dict[Step, list[Column]] = {}

    def __bool__(self) -> bool:
        return bool(self._columns)

    def note_source(self, source: Step, columns: list[Column]) -> None:
        if all(column.type == "void" for column in columns):
            self._columns[source] = columns

    def mention(self, steps: Sequence[Step], parts: Sequence[str], plan_id: int | None = None) -> None:
        """Names a column that the steps lack to the first assumed table that it could belong to."""
        if not self._columns:
            return
        if plan_id is not None:
            steps = [step for step in steps_under(steps) if step.plan_id == plan_id]
        if parts[1:] and (named := [step for step in steps_under(steps) if step.alias.lower() == parts[0].lower()]):
            steps, parts = named, parts[1:]
        if source := next((step for step in steps_under(steps) if step in self._columns), None):
            self.analyze(f"SELECT {quote(parts[0])} FROM ({source.query()})")

    def analyze(self, query: str) -> None:
        """Lets the engine assume what a query needs, and raises `ColumnsChangedError` if it did."""
        describe(self._session, query)
        if any(describe(self._session, source.query()) != columns for source, columns in self._columns.items()):
            raise ColumnsChangedError
