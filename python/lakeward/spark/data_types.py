"""Reads and writes the SQL names of PySpark's types."""

from __future__ import annotations

from collections.abc import Iterable

from pyspark.sql import types

from lakeward.errors import SqlError
from lakeward.results import Column
from lakeward.spark.engine import OutsideSubsetError
from lakeward.spark.failures import syntax_error
from lakeward.spark.text import name_parts, tokens
from lakeward.values import quote

_SIMPLE_TYPES: dict[str, types.DataType] = {
    name: data_type
    for names, data_type in [
        ("VOID", types.NullType()),
        ("BOOLEAN", types.BooleanType()),
        ("TINYINT BYTE", types.ByteType()),
        ("SMALLINT SHORT", types.ShortType()),
        ("INT INTEGER", types.IntegerType()),
        ("BIGINT LONG", types.LongType()),
        ("FLOAT REAL", types.FloatType()),
        ("DOUBLE", types.DoubleType()),
        ("STRING", types.StringType()),
        ("BINARY", types.BinaryType()),
        ("DATE", types.DateType()),
        ("TIMESTAMP TIMESTAMP_LTZ", types.TimestampType()),
        ("TIMESTAMP_NTZ", types.TimestampNTZType()),
        ("VARIANT", types.VariantType()),
    ]
    for name in names.split()
}
_DAY_TIME_UNITS = ["DAY", "HOUR", "MINUTE", "SECOND"]
_YEAR_MONTH_UNITS = ["YEAR", "MONTH"]


def type_sql(data_type: types.DataType) -> str:
    match data_type:
        case types.ArrayType():
            return f"ARRAY<{type_sql(data_type.elementType)}>"
        case types.MapType():
            return f"MAP<{type_sql(data_type.keyType)}, {type_sql(data_type.valueType)}>"
        case types.StructType():
            return f"STRUCT<{', '.join(f'{quote(field.name)}: {type_sql(field.dataType)}' for field in data_type)}>"
        case types.UserDefinedType():
            raise OutsideSubsetError("user-defined types")
    return data_type.simpleString().upper()


def parse_type(text: str) -> types.DataType:
    reader = _Reader(text)
    data_type = reader.data_type()
    reader.expect("")
    return data_type


def parse_schema(text: str) -> types.DataType:
    """A type, or a list of columns such as `id INT, name STRING`."""
    try:
        return parse_type(text)
    except SqlError:
        return _Reader(text).fields(until="")


def schema_of(columns: Iterable[Column]) -> types.StructType:
    return types.StructType([types.StructField(column.name, parse_type(column.type)) for column in columns])


class _Reader:
    """Reads a type token by token. The empty token is the end of the text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._left = [token.text for token in tokens(text)][::-1]

    def _next(self) -> str:
        return self._left.pop() if self._left else ""

    def _take(self, word: str) -> bool:
        found = (self._left[-1].upper() if self._left else "") == word
        if found:
            self._next()
        return found

    def expect(self, word: str) -> None:
        if not self._take(word):
            raise syntax_error(self._text)

    def data_type(self) -> types.DataType:
        word = self._next().upper()
        match word:
            case "ARRAY":
                self.expect("<")
                element = self.data_type()
                self.expect(">")
                return types.ArrayType(element)
            case "MAP":
                self.expect("<")
                key = self.data_type()
                self.expect(",")
                value = self.data_type()
                self.expect(">")
                return types.MapType(key, value)
            case "STRUCT":
                self.expect("<")
                return self.fields(until=">")
            case "DECIMAL" | "DEC" | "NUMERIC":
                return types.DecimalType(*self._sizes())
            case "CHAR" | "VARCHAR" if self._sizes():
                return types.StringType()
            case "INTERVAL":
                return self._interval()
            case "TIME" | "GEOMETRY" | "GEOGRAPHY":
                raise OutsideSubsetError(f"the type {word}")
        if not word.isidentifier():
            raise syntax_error(self._text)
        if word not in _SIMPLE_TYPES:
            raise SqlError("UNSUPPORTED_DATATYPE", "0A000", f'Unsupported data type "{word}".')
        if self._take("COLLATE") and not self._take("UTF8_BINARY"):
            raise OutsideSubsetError("collations")
        return _SIMPLE_TYPES[word]

    def fields(self, until: str) -> types.StructType:
        struct = types.StructType()
        while not self._take(until):
            if struct.fields:
                self.expect(",")
            name = self._next()
            if not name or name in ",<>:()" or len(parts := name_parts(name)) > 1:
                raise syntax_error(self._text)
            self._take(":")
            data_type = self.data_type()
            if required := self._take("NOT"):
                self.expect("NULL")
            if self._take("COMMENT"):
                self._next()
            struct.add(parts[0], data_type, nullable=not required)
        return struct

    def _sizes(self) -> list[int]:
        sizes: list[int] = []
        while len(sizes) < 2 and self._take("," if sizes else "("):
            if not (size := self._next()).isdecimal():
                raise syntax_error(self._text)
            sizes.append(int(size))
        if sizes:
            self.expect(")")
        return sizes

    def _interval(self) -> types.DataType:
        first = self._next().upper()
        last = self._next().upper() if self._take("TO") else first
        if first in _DAY_TIME_UNITS and last in _DAY_TIME_UNITS:
            return types.DayTimeIntervalType(_DAY_TIME_UNITS.index(first), _DAY_TIME_UNITS.index(last))
        if first in _YEAR_MONTH_UNITS and last in _YEAR_MONTH_UNITS:
            return types.YearMonthIntervalType(_YEAR_MONTH_UNITS.index(first), _YEAR_MONTH_UNITS.index(last))
        raise syntax_error(self._text)
