"""A DataFrame as a chain of queries, each of which reads the ones before it.

The steps become the common table expressions of one statement, so a long chain nests no deeper than a short one.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lakeward.spark.text import quote_list
from lakeward.values import quote

# SQL needs a column where a DataFrame may have none, and a mark between the items whose columns are counted.
FILLER = "#filler"


@dataclass(frozen=True)
class Field:
    """A column of a DataFrame. It keeps its identity through the steps that hand it on unchanged."""

    name: str
    qualifier: tuple[str, ...] = ()
    identity: object = field(default_factory=object)


@dataclass(frozen=True)
class Item:
    """An entry of a SELECT list, and the column that it gives. If that is None, the engine must be asked."""

    sql: str
    field: Field | None = None
    # It is known to give one column, even if its name is not.
    is_single: bool = False


def shown_name(name: str) -> str:
    """A name that the engine gave, without the marks that tell columns of one name apart."""
    return re.sub(r"#\d+#", "", name)


class Step(ABC):
    """One query. Its columns are its fields, and then any that a later step asked it to carry."""

    def __init__(self, name: str, fields: Sequence[Field], inputs: Sequence[Step]) -> None:
        self.name = name
        self.fields = list(fields)
        self.inputs = list(inputs)
        self.plan_id: int | None = None
        # The name of its table, or the one that `alias` gave it.
        self.alias = ""
        # A filter or a sort may use a column that this step left out of its input.
        self.can_carry = False
        # The keys of a join that only a qualified name or their own DataFrame can reach.
        self.hidden: list[Field] = []
        # The positions of the aggregates that this step computes, by their SQL.
        self.aggregates: dict[str, int] = {}
        counts = Counter(each.name.lower() for each in fields)
        self.columns = [
            each.name if counts[each.name.lower()] == 1 and each.name else f"{each.name}#{index}#"
            for index, each in enumerate(fields)
        ]
        self._column_of = {each.identity: column for each, column in zip(fields, self.columns, strict=True)}

    def references(self) -> list[str]:
        return [f"{self.name}.{quote(column)}" for column in self.columns[: len(self.fields)]]

    def items(self) -> list[Item]:
        """The items that hand on every field."""
        return [Item(sql, each) for sql, each in zip(self.references(), self.fields, strict=True)]

    def offers(self, wanted: Field) -> bool:
        return any(each.identity is wanted.identity for each in self.fields + self.hidden)

    def can_give(self, wanted: Field) -> bool:
        return self.offers(wanted) or (self.can_carry and self.inputs[0].can_give(wanted))

    def reference(self, wanted: Field) -> str:
        return f"{self.name}.{quote(self._column_of[wanted.identity])}"

    @abstractmethod
    def body(self) -> str:
        """The query, whose columns may have other names than `columns`."""

    def is_named(self) -> bool:
        """Whether the columns of `body` have the names in `columns`."""
        return not self.is_renamed()

    def is_renamed(self) -> bool:
        return self.columns != [each.name for each in self.fields]

    def query(self) -> str:
        """The SQL that gives the fields of this step."""
        if not self.inputs and not self.is_renamed():
            return self.body()
        if self.is_named() and not self.is_renamed():
            return with_steps(self.inputs, self.body())
        names = [f"{item.sql} AS {quote(each.name)}" for item, each in zip(self.items(), self.fields, strict=True)]
        return with_steps([self], f"SELECT {', '.join(names)} FROM {self.name}")


class Query(Step):
    """A step whose SQL is fixed: a table, the user's own query, or a set operation."""

    def __init__(self, name: str, fields: Sequence[Field], sql: str, inputs: Sequence[Step] = ()) -> None:
        super().__init__(name, fields, inputs)
        self._sql = sql

    def body(self) -> str:
        return self._sql


class Select(Step):
    """A SELECT list, and the clauses from FROM on."""

    def __init__(
        self, name: str, fields: Sequence[Field], items: Sequence[Item], clauses: str, inputs: Sequence[Step]
    ) -> None:
        super().__init__(name, fields, inputs)
        self._items = list(items)
        self._clauses = clauses

    def reference(self, wanted: Field) -> str:
        if wanted.identity not in self._column_of:
            source = next(step for step in self.inputs if step.can_give(wanted))
            is_taken = wanted.name.lower() in map(str.lower, self.columns)
            column = f"{wanted.name}#{len(self.columns)}#" if is_taken else wanted.name
            self._items.append(Item(source.reference(wanted), wanted))
            self.columns.append(column)
            self._column_of[wanted.identity] = column
        return super().reference(wanted)

    def is_named(self) -> bool:
        return all(item.field for item in self._items)

    def body(self) -> str:
        if not self.is_named():
            return f"SELECT {', '.join(map(item_sql, self._items))} {self._clauses}"
        entries = [_named(item.sql, column) for item, column in zip(self._items, self.columns, strict=True)]
        # A star keeps the statement short, and hands on the columns that the engine assumes for a missing table.
        everything = [f"{step.name}.{quote(column)}" for step in self.inputs for column in step.columns]
        if self.can_carry and entries[: len(everything)] == everything:
            entries[: len(everything)] = ["*"]
        return f"SELECT {', '.join(entries) or f'1 AS {quote(FILLER)}'} {self._clauses}"


def item_sql(item: Item) -> str:
    return _named(item.sql, item.field.name) if item.field else item.sql


def _named(sql: str, name: str) -> str:
    is_that_column = re.fullmatch(rf"_step\d+\.{re.escape(quote(name))}", sql)
    return sql if is_that_column else f"{sql} AS {quote(name)}"


def steps_under(steps: Sequence[Step]) -> Iterator[Step]:
    """These steps and all that they read, each before its inputs."""
    waiting = list(steps)
    while waiting:
        step = waiting.pop(0)
        yield step
        waiting += step.inputs


def with_steps(steps: Sequence[Step], query: str) -> str:
    """A query that reads these steps, after their definitions and those of the steps that they read."""
    definitions = []
    for step in steps_under(steps):
        columns = "" if step.is_named() else f"({quote_list(step.columns)})"
        definitions.append(f"{step.name}{columns} AS ({step.body()})")
    return "WITH " + ",\n".join(reversed(definitions)) + "\n" + query if definitions else query
