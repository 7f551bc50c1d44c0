"""Makes the steps of one request, and asks the engine about them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count

from pyspark.sql.connect import proto
from pyspark.sql.types import StructType

from lakeward.errors import SqlError
from lakeward.results import Column, Result, RunsSql
from lakeward.spark.assumed import AssumedTables, ColumnsChangedError
from lakeward.spark.data_types import schema_of
from lakeward.spark.engine import OutsideSubsetError, describe
from lakeward.spark.expressions import Expressions
from lakeward.spark.rows import Rows
from lakeward.spark.scope import Scope
from lakeward.spark.steps import FILLER, Field, Item, Query, Select, Step, item_sql, shown_name, with_steps
from lakeward.values import quote


class Builder:
    """`translate` turns a relation into a step, with the help of this builder."""

    def __init__(self, session: RunsSql, translate: Callable[[Builder, proto.Relation], Step]) -> None:
        self.session = session
        # The DataFrames that expressions use as subqueries, by their plan ids.
        self.subqueries: dict[int, proto.Relation] = {}
        self._translate = translate
        # While a subquery is translated, the scope of the expression that holds it.
        self._outer: Scope | None = None
        self._is_translating = False
        self._assumed = AssumedTables(session)
        self._numbers = count(1)
        self._described: dict[str, list[Column]] = {}

    def step(self, relation: proto.Relation) -> Step:
        if self._is_translating:
            return self._translate(self, relation)
        self._is_translating = True
        try:
            while True:
                try:
                    return self._translate(self, relation)
                except ColumnsChangedError:
                    self._described.clear()
                    self._assumed = AssumedTables(self.session)
                    self._outer = None
        finally:
            self._is_translating = False

    def expressions(self, *steps: Step, below: bool = False) -> Expressions:
        outer = self._outer

        def on_unknown(parts: Sequence[str], plan_id: int | None) -> None:
            if outer and outer.find(parts, plan_id):
                raise OutsideSubsetError("a DataFrame subquery that uses a column of the outer DataFrame")
            if parts[0].lower() == "_metadata":
                raise OutsideSubsetError("the _metadata column")
            self._assumed.mention(steps, parts, plan_id)

        scope = Scope(*steps, below=below, on_unknown=on_unknown)

        def subquery(plan_id: int) -> str:
            before, self._outer = self._outer, scope
            query = self.step(self.subqueries[plan_id]).query()
            self._outer = before
            return query

        return Expressions(scope, subquery)

    def source(self, sql: str, qualifier: Sequence[str] = ()) -> Step:
        """A step for a query that reads no other step."""
        columns = self._describe(sql)
        step = self.query([Field(column.name, tuple(qualifier)) for column in columns], sql)
        step.alias = "".join(qualifier[-1:])
        self._assumed.note_source(step, columns)
        return step

    def mention(self, source: Step, names: Iterable[str]) -> None:
        """Lets the engine assume the columns that a plan names outside any expression."""
        for name in names:
            if self._assumed and not Scope(source).find([name]):
                self._assumed.mention([source], [name])

    def query(self, fields: Sequence[Field], sql: str, inputs: Sequence[Step] = ()) -> Step:
        return Query(self._next_name(), fields, sql, inputs)

    def select(self, items: Sequence[Item], clauses: str, *inputs: Step) -> Step:
        """A step whose clauses, from FROM on, read the inputs."""
        if self._assumed and self._is_translating:
            # Only the engine can tell which words of the user's own SQL are columns.
            self._assumed.analyze(with_steps(inputs, f"SELECT {', '.join(map(item_sql, items)) or 1} {clauses}"))
        return Select(self._next_name(), self._fields(items, clauses, inputs), items, clauses, inputs)

    def project(self, source: Step, items: Sequence[Item], clauses: str = "") -> Step:
        """A step each of whose rows comes from one row of its source."""
        step = self.select(items, f"FROM {source.name} {clauses}".strip(), source)
        # Another column in the source would change what a star in the user's SQL stands for.
        step.can_carry = not any("*" in item.sql and "EXCEPT" in item.sql.upper() for item in items)
        step.hidden = source.hidden if step.can_carry else []
        return step

    def schema(self, step: Step) -> StructType:
        query = step.query()
        columns = [column for column in self._describe(query) if column.name != FILLER]
        try:
            return schema_of(columns)
        except SqlError:
            # DESCRIBE does not quote the names of a struct's fields, and the columns of a result do.
            return self.rows(self.project(step, step.items(), "LIMIT 0")).schema

    def rows(self, step: Step) -> Rows:
        result = self.session.sql(step.query())
        kept = [index for index, column in enumerate(result.columns) if column.name != FILLER]
        if len(kept) < len(result.columns):
            result = Result([result.columns[i] for i in kept], [tuple(row[i] for i in kept) for row in result])
        return Rows.from_result(result)

    def _next_name(self) -> str:
        return f"_step{next(self._numbers)}"

    def _describe(self, query: str) -> list[Column]:
        if query not in self._described:
            self._described[query] = describe(self.session, query)
        return self._described[query]

    def _fields(self, items: Sequence[Item], clauses: str, inputs: Sequence[Step]) -> list[Field]:
        """The columns that the items give. The engine names those without an alias, and one may give several."""
        if all(item.field for item in items):
            return [item.field for item in items if item.field]
        # The marks go after the items whose columns must be counted, so the keys of a grouping keep their positions.
        entries = [item_sql(item) + (f", 1 AS {quote(FILLER)}" if _may_give_several(item) else "") for item in items]
        query = with_steps(inputs, f"SELECT {', '.join(entries)} {clauses}")
        names = (shown_name(column.name) for column in self._describe(query))
        fields = []
        for item in items:
            if _may_give_several(item):
                fields += [Field(name) for name in iter(names.__next__, FILLER)]
            else:
                name = next(names)
                fields.append(item.field or Field(name))
        return fields


def _may_give_several(item: Item) -> bool:
    return item.field is None and not item.is_single
