"""Quotes names and strings, and reads as much of a user's SQL as is needed to build on it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from lakeward.errors import SqlError
from lakeward.spark.failures import syntax_error
from lakeward.values import quote

_QUOTED_NAME = r"`(?:[^`]|``)*`"
_NAME = rf"(?:\w+|{_QUOTED_NAME})"
_TOKEN = re.compile(
    rf"""(?P<space>\s+|--[^\n]*)
    |(?P<comment>/\*)
    |(?P<string>[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\$\$.*?\$\$)
    |(?P<name>{_NAME}(?:\.{_NAME})*)
    |(?P<symbol>::|.)""",
    re.VERBOSE | re.DOTALL,
)
_QUERY_WORDS = {"SELECT", "VALUES", "TABLE", "FROM", "("}


def quote_list(names: Iterable[str]) -> str:
    return ", ".join(map(quote, names))


def string(value: str) -> str:
    """A string literal. What could be taken for a variable, such as `${name}` or `{{name}}`, is escaped too."""
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return "'" + re.sub(r"[$\x00-\x1f]|\{(?=\{)", lambda found: f"\\u{ord(found[0]):04X}", escaped) + "'"


def name_parts(name: str) -> list[str]:
    """The parts of a dotted name. As in `col("unit price")`, only a part that holds a dot needs backticks."""
    part = rf"{_QUOTED_NAME}|[^.`]+"
    if not re.fullmatch(rf"(?:{part})(?:\.(?:{part}))*", name):
        raise SqlError("INVALID_ATTRIBUTE_NAME_SYNTAX", "42601", f"Syntax error in the attribute name: {name}.")
    return [found[1:-1].replace("``", "`") if found[0] == "`" else found for found in re.findall(part, name)]


def object_parts(name: str) -> list[str]:
    """The parts of the name of a table or schema, or none if SQL would not take it as a name."""
    found = list(tokens(name))
    return name_parts(found[0].text) if [token.kind for token in found] == ["name"] else []


def object_name(name: str) -> str:
    """The SQL for the name of a table or schema. A malformed name is left for the engine to refuse."""
    return quote(*object_parts(name)) or f"IDENTIFIER({string(name)})"


@dataclass(frozen=True)
class Token:
    """A `string`, a `symbol`, or a `name` with all of its dotted parts. Keywords and numbers count as names."""

    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def word(self) -> str:
        return self.text.upper()


def tokens(text: str) -> Iterator[Token]:
    """The tokens of SQL text, without spaces and comments."""
    position = 0
    while found := _TOKEN.match(text, position):
        position = _comment_end(text, position) if found.lastgroup == "comment" else found.end()
        if found.lastgroup in ("string", "name", "symbol"):
            yield Token(found.lastgroup, found[0], found.start())


def _comment_end(text: str, start: int) -> int:
    depth = 0
    for mark in re.finditer(r"/\*|\*/", text[start:]):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return start + mark.end()
    return len(text)


def replace_spans(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """The text with each span, given in order by its start and end, replaced."""
    pieces, position = [], 0
    for start, end, replacement in replacements:
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def _outer_words(text: str) -> list[str] | None:
    """The tokens outside brackets, where a pair of brackets is its first one. None if the brackets do not pair up."""
    words, depth = [], 0
    for token in tokens(text):
        if depth == 0:
            words.append(token.word)
        depth += (token.text == "(") - (token.text == ")")
        if depth < 0:
            return None
    return None if depth else words


def embeddable(text: str) -> str:
    """A user's expression or query, without a final comment or semicolon, so that more SQL can follow it."""
    found = list(tokens(text))
    while found and found[-1].text == ";":
        found.pop()
    if not found or _outer_words(text) is None or any(token.text in (";", "'", '"', "`") for token in found):
        raise syntax_error(text)
    return text[found[0].start : found[-1].end]


def one_expression(text: str) -> str:
    """Like `embeddable`, and refuses a list or a query. The type after `::` may hold commas outside brackets."""
    words = _outer_words(text) or []
    if "SELECT" in words or ("," in words and "::" not in words):
        raise syntax_error(text)
    return embeddable(text)


def is_query(statement: str) -> bool:
    """Whether a statement is one query, which changes nothing."""
    words = _outer_words(statement) or []
    while words and words[-1] == ";":
        words.pop()
    if not words or ";" in words:
        return False
    if words[0] not in ("WITH", "FROM"):
        return words[0] in _QUERY_WORDS
    main = next((word for word in words if word in {"SELECT", "UPDATE", "DELETE", "MERGE"}), "SELECT")
    return main == "SELECT" and "INSERT" not in words


def bind(query: str, named: Mapping[str, str], positional: Sequence[str]) -> str:
    """Puts SQL in place of `:name` and `?` markers. A marker without a value stays, for the engine to judge."""
    found, values, replacements = list(tokens(query)), iter(positional), []
    for index, token in enumerate(found):
        if token.text == "?" and (value := next(values, None)) is not None:
            replacements.append((token.start, token.end, f" {value} "))
        elif token.text == ":" and index + 1 < len(found):
            name, dot, fields = found[index + 1].text.partition(".")
            # A colon that touches a name starts a JSON path, as in `raw:owner`.
            if name in named and not re.match(r"[\w`\])]", query[token.start - 1]):
                replacements.append((token.start, found[index + 1].end, f" {named[name]}{dot}{fields} "))
    return replace_spans(query, replacements)
