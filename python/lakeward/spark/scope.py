"""Finds the column that a name in a plan stands for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from lakeward.errors import SqlError
from lakeward.spark.engine import OutsideSubsetError
from lakeward.spark.failures import unresolved_column
from lakeward.spark.steps import Field, Item, Step, steps_under
from lakeward.spark.text import name_parts, one_expression, replace_spans, tokens
from lakeward.values import quote


@dataclass(frozen=True)
class Match:
    """A column, and the fields of a struct that were named after it."""

    field: Field
    path: Sequence[str]


def _is_qualified_by(field: Field, qualifier: Sequence[str]) -> bool:
    ending = field.qualifier[-len(qualifier) :] if qualifier else ()
    return [part.lower() for part in ending] == [part.lower() for part in qualifier]


def _match(steps: Sequence[Step], parts: Sequence[str]) -> Match | None:
    """The column of these steps that a name starts with. The reading with the longest qualifier wins."""
    for length in reversed(range(len(parts))):
        qualifier, name = parts[:length], parts[length].lower()
        found = {
            field.identity: field
            for step in steps
            for field in (step.fields + step.hidden if qualifier else step.fields)
            if field.name.lower() == name and _is_qualified_by(field, qualifier)
        }
        if len(found) > 1:
            choices = ", ".join(quote(*field.qualifier, field.name) for field in found.values())
            message = f"Reference {quote(*parts)} is ambiguous, could be: [{choices}]."
            raise SqlError("AMBIGUOUS_REFERENCE", "42704", message)
        if found:
            return Match(found.popitem()[1], parts[length + 1 :])
    return None


def _match_in_plan(steps: Sequence[Step], plan_id: int, parts: Sequence[str], below: bool) -> Match | None:
    """The column of the DataFrame `plan_id`, if it reaches these steps."""
    matches = []
    for step in steps:
        is_owner = step.plan_id == plan_id
        match = _match([step], parts) if is_owner else _match_in_plan(step.inputs, plan_id, parts, below)
        if match and (step.can_give(match.field) if below else step.offers(match.field)):
            matches.append(match)
    if len(matches) > 1:
        message = f'Column "{".".join(parts)}" is ambiguous, since its DataFrame is on both sides of a join.'
        raise SqlError("AMBIGUOUS_COLUMN_REFERENCE", "42702", message, "give each side a name with alias()")
    return matches[0] if matches else None


def _foreign_column(name: str) -> SqlError:
    message = f'Cannot resolve dataframe column "{name}". It may belong to another DataFrame, as in df1.select(df2.a).'
    return SqlError("CANNOT_RESOLVE_DATAFRAME_COLUMN", "42704", message)


class Scope:
    """The columns that an expression can use. With `below`, those that an earlier step left out count too.

    `on_unknown` hears of each name that is no column, with the plan id of its DataFrame.
    """

    def __init__(
        self, *steps: Step, below: bool = False, on_unknown: Callable[[Sequence[str], int | None], None] | None = None
    ) -> None:
        self._on_unknown = on_unknown
        self.steps = steps
        self._below = below

    def find(self, parts: Sequence[str], plan_id: int | None = None) -> Match | None:
        steps: Sequence[Step] = self.steps
        if plan_id is not None:
            # In a join's condition, a side that is the DataFrame itself beats a side that was made from it.
            steps = [step for step in steps if step.plan_id == plan_id] or steps
            match = _match_in_plan(steps, plan_id, parts, below=False)
            return match or (_match_in_plan(steps, plan_id, parts, below=True) if self._below else None)
        while not (match := _match(steps, parts)) and self._below and steps[0].can_carry:
            steps = steps[0].inputs
        return match

    def item(self, parts: Sequence[str], plan_id: int | None = None) -> Item:
        """The SQL for a name. An unknown one is left to the engine, since it may be an alias or a variable."""
        match = self.find(parts, plan_id)
        if match is None:
            if self._on_unknown:
                self._on_unknown(parts, plan_id)
            if plan_id is not None and self.find(parts):
                raise _foreign_column(".".join(parts))
            return Item(quote(*parts), Field(parts[-1]))
        if match.path:
            return Item(f"{self.reference(match.field)}.{quote(*match.path)}", Field(match.path[-1]))
        return Item(self.reference(match.field), replace(match.field, name=parts[-1]))

    def field(self, name: str) -> Field:
        """The column of this name, which must exist."""
        match = self.find(name_parts(name))
        if match is None:
            raise unresolved_column(name, [field.name for step in self.steps for field in step.fields])
        if match.path:
            raise OutsideSubsetError(f"a field of a struct, `{name}`, in place of a column")
        return match.field

    def reference(self, field: Field) -> str:
        return next(step for step in self.steps if step.can_give(field)).reference(field)

    def star(self, target: Sequence[str], plan_id: int | None = None) -> list[Item]:
        """What `*`, `alias.*`, `struct.*` or `df["*"]` stands for."""
        if plan_id is not None:
            owners = [step for step in steps_under(self.steps) if step.plan_id == plan_id]
            if not owners:
                raise _foreign_column("*")
            return [self.item([field.name], plan_id) for field in owners[0].fields]
        if not target:
            return [item for step in self.steps for item in step.items()]
        fields = [field for step in self.steps for field in step.hidden + step.fields]
        found = [Item(self.reference(field), field) for field in fields if _is_qualified_by(field, target)]
        return found or [Item(f"{self.item(target).sql}.*")]

    def rewrite(self, expression: str) -> str:
        """An expression in the user's SQL, with the names that the steps know by another name replaced."""
        text = one_expression(expression)
        found = list(tokens(text))
        words = [token.word for token in found]
        replacements = []
        for index, token in enumerate(found):
            before, after = words[index - 1] if index else "", "".join(words[index + 1 : index + 2])
            if token.kind != "name" or before in ("AS", ".", ":", "::") or after[:1] in ("(", "'"):
                continue
            parts = name_parts(token.text)
            if token.text.isdecimal() or not (match := self.find(parts)):
                continue
            reference = self.reference(match.field)
            is_qualified = len(parts) > len(match.path) + 1
            if is_qualified or not reference.endswith("." + quote(match.field.name)):
                if parts[0].upper() in words and ("SELECT" in words or "->" in text):
                    raise OutsideSubsetError(f"`{parts[0]}` as a name both inside and outside a subquery or lambda")
                replacements.append((token.start, token.end, ".".join([reference, *map(quote, match.path)])))
        return replace_spans(text, replacements)
