"""Parameters and rows, between Python's values and the JSON that goes through the pipe."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import date, datetime, timezone
from decimal import Decimal
from typing import Any

from .errors import not_emulated
from .pipe import Message
from .results import Column, Parameters, Result

# A value that JSON has no type for comes as an object with one of these keys.
DECODERS: dict[str, Callable[[Any], object]] = {
    "double": float,
    "decimal": Decimal,
    "binary": bytes,
    "date": date.fromisoformat,
    "timestamp": lambda text: datetime.fromisoformat(text).replace(tzinfo=timezone.utc),
    "timestamp_ntz": datetime.fromisoformat,
    "entries": lambda entries: {decode(key): decode(value) for key, value in entries},
}


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return [decode(element) for element in value]
    if isinstance(value, dict):
        ((kind, content),) = value.items()
        return DECODERS[kind](content)
    return value


def decode_result(answer: Message) -> Result:
    columns = [Column(column["name"], column["type"]) for column in answer["columns"]]
    return Result(columns, [tuple(decode(row)) for row in answer["rows"]])


def encode_parameters(parameters: Parameters) -> list[Message]:
    if isinstance(parameters, str | bytes):
        raise TypeError("The parameters must be a list or a dict.")
    if isinstance(parameters, Mapping):
        return [{"name": name, "argument": encode(value)} for name, value in parameters.items()]
    return [{"name": None, "argument": encode(value)} for value in parameters or ()]


def encode(value: object) -> Message:
    """A value as text, with the type that it is cast to."""

    def scalar(type_name: str, text: object) -> Message:
        return {"type_name": type_name, "text": None if text is None else str(text), "elements": []}

    match value:
        case None:
            return scalar("VOID", None)
        case bool():
            return scalar("BOOLEAN", value)
        case int():
            return scalar("INT" if -(2**31) <= value < 2**31 else "BIGINT", value)
        case float():
            return scalar("DOUBLE", value)
        case Decimal():
            whole, _, fraction = f"{value.copy_abs():f}".partition(".")
            precision = max(len(whole.lstrip("0")) + len(fraction), 1)
            return scalar(f"DECIMAL({precision},{len(fraction)})", f"{value:f}")
        case str():
            return scalar("STRING", value)
        case bytes() | bytearray():
            return scalar("UNHEX", None) | {"elements": [encode(value.hex())]}
        case datetime():
            return scalar("TIMESTAMP", value.isoformat(" "))
        case date():
            return scalar("DATE", value.isoformat())
        case Mapping():
            return scalar("MAP", None) | {"elements": [encode(part) for entry in value.items() for part in entry]}
        case list() | tuple():
            return scalar("ARRAY", None) | {"elements": [encode(element) for element in value]}
    raise not_emulated(f"parameters of the Python type {type(value).__name__}")


def quote(*parts: str) -> str:
    """A name of one or more parts, as SQL."""
    return ".".join("`" + part.replace("`", "``") + "`" for part in parts)
