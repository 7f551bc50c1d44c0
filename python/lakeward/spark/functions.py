"""Writes the calls in a plan as SQL. Most keep their name and arguments; these are the ones that do not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyspark.sql.connect import proto

from lakeward.spark.data_types import type_sql
from lakeward.spark.engine import OutsideSubsetError
from lakeward.spark.failures import syntax_error
from lakeward.spark.rows import type_from_json
from lakeward.spark.steps import item_sql
from lakeward.spark.text import string
from lakeward.values import quote

if TYPE_CHECKING:
    from lakeward.spark.expressions import Expressions

_OPERATORS = {"+", "-", "*", "/", "%", "=", "==", "<", "<=", ">", ">=", "<=>", "&", "|", "^", "and", "or"}
# A run of one of these needs no brackets inside it, so a long one stays within the engine's limit on nesting.
_CHAINED_OPERATORS = {"+", "*", "and", "or"}

# The SQL of a call, by its name and the number of its arguments.
_FORMS = {
    ("not", 1): "(NOT {0})",
    ("!", 1): "(NOT {0})",
    ("~", 1): "(~ {0})",
    ("isnull", 1): "({0} IS NULL)",
    ("isnotnull", 1): "({0} IS NOT NULL)",
    ("like", 2): "({0} LIKE {1})",
    ("ilike", 2): "({0} ILIKE {1})",
    # PySpark adds a random seed, which the engine's functions do not take.
    ("shuffle", 2): "shuffle({0})",
    ("uuid", 1): "uuid()",
}
# The position of the argument that says whether to ignore nulls.
_IGNORE_NULLS_AT = {"first": 1, "last": 1, "first_value": 1, "last_value": 1, "any_value": 1, "nth_value": 2}
_NOT_IN_SQL = {"product", "unwrap_udt"}
_UNIT_FIRST = {"timestampadd", "timestampdiff"}


def call(writer: Expressions, function: proto.Expression.UnresolvedFunction) -> str:
    name, arguments = function.function_name.lower(), function.arguments
    if function.is_internal or name in _NOT_IN_SQL:
        raise OutsideSubsetError(f"the function {name}")
    if name in _OPERATORS and len(arguments) == 2:
        return _operation(writer, function)
    if name == "struct":
        return _struct(writer, arguments)
    if name == "count" and not function.is_distinct and arguments[0].HasField("unresolved_star"):
        return "count(1)"
    values = [writer.sql(argument) for argument in arguments]
    if form := _FORMS.get((name, len(values))):
        return form.format(*values)
    if name == "when":
        branches = "".join(f" WHEN {test} THEN {then}" for test, then in zip(values[::2], values[1::2], strict=False))
        return f"(CASE{branches}{f' ELSE {values[-1]}' if len(values) % 2 else ''} END)"
    if name == "in":
        return f"({values[0]} IN ({', '.join(values[1:])}))" if values[1:] else "false"
    if name in _UNIT_FIRST:
        values[0] = _unit(arguments[0].literal.string)
    if name == "from_json" and arguments[1].HasField("literal"):
        values[1] = string(type_sql(type_from_json(arguments[1].literal.string)))
    suffix = ""
    if _IGNORE_NULLS_AT.get(name) == len(values) - 1 and values[-1] in ("true", "false"):
        suffix = " IGNORE NULLS" if values.pop() == "true" else ""
    sql_name = name if re.fullmatch(r"\w+", name) else quote(name)
    return f"{sql_name}({'DISTINCT ' if function.is_distinct else ''}{', '.join(values)}){suffix}"


def _operation(writer: Expressions, function: proto.Expression.UnresolvedFunction) -> str:
    operator = function.function_name
    left, *others = function.arguments
    while operator in _CHAINED_OPERATORS and left.unresolved_function.function_name == operator:
        left, right = left.unresolved_function.arguments
        others.insert(0, right)
    return "(" + f" {'=' if operator == '==' else operator} ".join(map(writer.sql, [left, *others])) + ")"


def _struct(writer: Expressions, arguments: Sequence[proto.Expression]) -> str:
    return f"struct({', '.join(map(item_sql, writer.items(arguments)))})"


def _unit(unit: str) -> str:
    if not unit.isalpha():
        raise syntax_error(unit)
    return unit
