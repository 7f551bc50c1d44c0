"""Writes the expressions of a plan as SQL."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from pyspark.sql.connect import proto
from pyspark.sql.connect.types import proto_schema_to_pyspark_data_type

from lakeward.spark import functions
from lakeward.spark.data_types import parse_type, type_sql
from lakeward.spark.engine import OutsideSubsetError
from lakeward.spark.literals import literal_sql, literal_value
from lakeward.spark.scope import Scope
from lakeward.spark.steps import Field, Item
from lakeward.spark.text import name_parts, object_name, object_parts, quote_list, tokens
from lakeward.values import quote

Expression = proto.Expression

_FEATURES = {
    "common_inline_user_defined_function": "Python UDFs",
    "update_fields": "Column.withField and Column.dropFields",
    "unresolved_regex": "DataFrame.colRegex",
}
_KEYWORD_VALUES = {"NULL", "TRUE", "FALSE"}


def plan_id_of(column: Expression.UnresolvedAttribute | Expression.UnresolvedStar) -> int | None:
    """The DataFrame that a column was taken from, as in `df.name`."""
    return column.plan_id if column.HasField("plan_id") else None


class Expressions:
    """Writes expressions over the columns of a scope. `subquery` gives the SQL of the DataFrame with a plan id."""

    def __init__(self, scope: Scope, subquery: Callable[[int], str]) -> None:
        self.scope = scope
        self._subquery = subquery

    def items(self, expressions: Iterable[Expression]) -> list[Item]:
        """The entries of a SELECT list."""
        return [item for expression in expressions for item in self._items(expression)]

    def _items(self, expression: Expression) -> list[Item]:
        match expression.WhichOneof("expr_type"):
            case "unresolved_attribute":
                return [self._column(expression.unresolved_attribute)]
            case "unresolved_star":
                star = expression.unresolved_star
                target = name_parts(star.unparsed_target)[:-1] if star.unparsed_target else []
                return self.scope.star(target, plan_id_of(star))
            case "alias":
                return [self.alias(expression.alias)]
            case "expression_string":
                return self._text_items(expression.expression_string.expression)
        return [Item(self.sql(expression))]

    def _text_items(self, text: str) -> list[Item]:
        text = text.strip()
        if text == "*":
            return self.scope.star([])
        if text.endswith(".*") and (target := object_parts(text[:-2])):
            return self.scope.star(target)
        is_value = text[:1].isdecimal() or text.upper() in _KEYWORD_VALUES
        if not is_value and (parts := object_parts(text)) and self.scope.find(parts):
            return [self.scope.item(parts)]
        return [Item(self.scope.rewrite(text))]

    def alias(self, alias: Expression.Alias) -> Item:
        if alias.metadata not in ("", "{}"):
            raise OutsideSubsetError("the metadata of a DataFrame's column")
        if len(alias.name) > 1:
            return Item(f"{self._whole(alias.expr)} AS ({quote_list(alias.name)})")
        return Item(self._whole(alias.expr), Field(alias.name[0]))

    def sql(self, expression: Expression) -> str:
        """SQL that can stand as an operand."""
        kind = expression.WhichOneof("expr_type")
        match kind:
            case "literal":
                return literal_sql(expression.literal)
            case "unresolved_attribute":
                return self._column(expression.unresolved_attribute).sql
            case "unresolved_star":
                return ", ".join(item.sql for item in self._items(expression))
            case "alias":
                return self.sql(expression.alias.expr)
            case "expression_string":
                return f"({self._whole(expression)})"
            case "unresolved_function":
                return functions.call(self, expression.unresolved_function)
            case "call_function":
                call = expression.call_function
                return f"{object_name(call.function_name)}({self.sql_list(call.arguments)})"
            case "named_argument_expression":
                argument = expression.named_argument_expression
                return f"{quote(argument.key)} => {self.sql(argument.value)}"
            case "cast":
                return self._cast(expression.cast)
            case "unresolved_extract_value":
                extract = expression.unresolved_extract_value
                return f"{self.sql(extract.child)}[{self.sql(extract.extraction)}]"
            case "window":
                return self._window(expression.window)
            case "lambda_function":
                function = expression.lambda_function
                names = quote_list(argument.name_parts[0] for argument in function.arguments)
                return f"({names}) -> {self.sql(function.function)}"
            case "unresolved_named_lambda_variable":
                return quote(*expression.unresolved_named_lambda_variable.name_parts)
            case "subquery_expression":
                return self._subquery_sql(expression.subquery_expression)
        raise OutsideSubsetError(_FEATURES.get(str(kind), f"the DataFrame expression {kind}"))

    def sql_list(self, expressions: Iterable[Expression]) -> str:
        return ", ".join(map(self.sql, expressions))

    def order(self, keys: Iterable[Expression.SortOrder]) -> str:
        """An ORDER BY clause, or nothing if there are no keys."""
        written = []
        for key in keys:
            direction = "DESC" if key.direction == key.SORT_DIRECTION_DESCENDING else "ASC"
            nulls = "LAST" if key.null_ordering == key.SORT_NULLS_LAST else "FIRST"
            written.append(f"{self.sql(key.child)} {direction} NULLS {nulls}")
        return f"ORDER BY {', '.join(written)}" if written else ""

    def _column(self, column: Expression.UnresolvedAttribute) -> Item:
        if column.is_metadata_column:
            raise OutsideSubsetError("DataFrame.metadataColumn")
        return self.scope.item(name_parts(column.unparsed_identifier), plan_id_of(column))

    def _whole(self, expression: Expression) -> str:
        """Like `sql`, with no brackets around the user's own SQL. An alias at the end of that means nothing."""
        if not expression.HasField("expression_string"):
            return self.sql(expression)
        sql = self.scope.rewrite(expression.expression_string.expression)
        found = list(tokens(sql))
        if len(found) > 2 and found[-2].word == "AS" and found[-1].kind == "name":
            sql = sql[: found[-3].end]
        return sql

    def _cast(self, cast: Expression.Cast) -> str:
        data_type = parse_type(cast.type_str) if cast.type_str else proto_schema_to_pyspark_data_type(cast.type)
        function = "TRY_CAST" if cast.eval_mode == cast.EVAL_MODE_TRY else "CAST"
        return f"{function}({self.sql(cast.expr)} AS {type_sql(data_type)})"

    def _window(self, window: Expression.Window) -> str:
        clauses = [f"PARTITION BY {self.sql_list(window.partition_spec)}"] if window.partition_spec else []
        clauses.append(self.order(window.order_spec))
        if window.HasField("frame_spec"):
            frame = window.frame_spec
            unit = "ROWS" if frame.frame_type == frame.FRAME_TYPE_ROW else "RANGE"
            clauses.append(f"{unit} BETWEEN {_bound(frame.lower, 'PRECEDING')} AND {_bound(frame.upper, 'FOLLOWING')}")
        return f"{self._whole(window.window_function)} OVER ({' '.join(clauses)})"

    def _subquery_sql(self, subquery: proto.SubqueryExpression) -> str:
        query = self._subquery(subquery.plan_id)
        match subquery.subquery_type:
            case subquery.SUBQUERY_TYPE_SCALAR:
                return f"({query})"
            case subquery.SUBQUERY_TYPE_EXISTS:
                return f"(EXISTS ({query}))"
            case subquery.SUBQUERY_TYPE_IN:
                return f"(({self.sql_list(subquery.in_subquery_values)}) IN ({query}))"
        raise OutsideSubsetError("a DataFrame as the argument of a table function")


def _bound(bound: Expression.Window.WindowFrame.FrameBoundary, side: str) -> str:
    if bound.unbounded:
        return f"UNBOUNDED {side}"
    if bound.current_row:
        return "CURRENT ROW"
    offset, _ = literal_value(bound.value.literal)
    return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}"
