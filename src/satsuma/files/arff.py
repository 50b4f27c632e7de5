"""Weka's ARFF. SciPy's reader knows no sparse rows, weights or strings, and few ways to quote.

Each line is cut into tokens. The lines above `@data` declare attributes, and those below are rows.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from satsuma.errors import DataError, listing
from satsuma.files.options import Options
from satsuma.files.source import RawColumn, Source, text_array
from satsuma.files.text import read_text
from satsuma.limits import check_limit

Cells = list[str | None]

_TOKEN = re.compile(
    r"""
    (   '(?:[^'\\]|\\.)*+'              # a value in single quotes,
      | "(?:[^"\\]|\\.)*+"              # in double quotes,
      | [^\0-\ ,{}%'"][^\0-\ ,{}%]*     # or bare;
      | [{}'"]                          # a brace, or a quote that is not closed
    )
    | %.*                               # A comment gives an empty token.
    """,
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:(?P<octal>[0-3]?[0-7]{1,2})|(?P<character>.))")
_CONTROL_CHARACTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v"))
_NUMERIC_TYPES = ("numeric", "real", "integer")
_TEXT_TYPES = ("string", "date")
_NO_WEIGHT = "1"


def read_arff(path: Path, options: Options) -> Source:
    """The columns of an ARFF file."""
    columns: list[RawColumn] = []
    rows: list[Cells] = []
    lines = []
    zeros = None  # until the line @data
    for line, tokens in _tokens_by_line(read_text(path, options.encoding)):
        keyword = tokens[0].lower()
        try:
            if "'" in tokens or '"' in tokens:
                raise ValueError("a quote is opened and not closed")
            if zeros is not None:
                rows.append(_row(tokens, zeros))
                lines.append(line)
            elif keyword == "@attribute":
                columns.append(_attribute(tokens))
            elif keyword == "@data" and len(tokens) == 1 and columns:
                zeros = [_zero(column) for column in columns]
            elif keyword != "@relation":
                raise ValueError("this is not @relation, @attribute, or @data below the attributes")
        except ValueError as error:
            raise DataError(f"{path.name}, line {line}: {error}. Correct it.") from None
        check_limit(path.name, "columns", len(columns))
        check_limit(path.name, "cells in a sheet or an ARFF file", len(rows) * len(columns))
    if zeros is None:
        raise DataError(f"{path.name} has no @data line. Check that it is a whole ARFF file.")

    if any(row[-1] != _NO_WEIGHT for row in rows):
        columns.append(RawColumn("{weight}", role="weight", spelling="exact"))
    source = Source(path.name, columns, unit="line", lines=np.array(lines))
    for at, column in enumerate(columns):
        cells = [row[at] for row in rows]
        if column.kind == "discrete":
            _refuse_undeclared(cells, column, source)
        column.cells = text_array(cells)
    return source


def _tokens_by_line(text: bytes) -> Iterator[tuple[int, list[str]]]:
    """The number and the tokens of each line that has any."""
    for number, line in enumerate(text.splitlines(), 1):
        tokens = [token for token in _TOKEN.findall(line.decode()) if token]
        if tokens:
            yield number, tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPE.sub(_unescaped, token[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    character: str = escape["character"]
    return _CONTROL_CHARACTERS.get(character, character)


def _attribute(tokens: list[str]) -> RawColumn:
    """The column that a line `@attribute name type` declares."""
    if len(tokens) < 3 or not _unquoted(tokens[1]):
        raise ValueError("an attribute needs a name and a type")
    name = _unquoted(tokens[1])
    kind = tokens[2].lower().partition("[")[0]  # a range may follow, as in integer[0,9]
    if kind == "{" and "}" in tokens:
        listed = tokens[3 : tokens.index("}")]
        values = tuple(dict.fromkeys(map(_unquoted, listed)))
        return RawColumn(name, kind="discrete", values=values, spelling="exact")
    if kind in _NUMERIC_TYPES:
        return RawColumn(name, kind="continuous", spelling="exact")
    if kind in _TEXT_TYPES:
        return RawColumn(name, kind="string", spelling="exact", reason="")
    raise ValueError(f"{name!r} must be numeric, string, date or {{values}}, not {kind!r}")


def _zero(column: RawColumn) -> str | None:
    """The value that a sparse row leaves out: 0, or the first label."""
    if column.kind == "continuous":
        return "0"
    return next(iter(column.values), None)


def _row(tokens: list[str], zeros: Cells) -> Cells:
    """A value for each attribute, and then the weight, which a row gives as `{2.5}` at its end."""
    weight = _NO_WEIGHT
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        weight = tokens[-2]
        tokens = tokens[:-3]
    if "{" in tokens or "}" in tokens:
        return [*_sparse_cells(tokens, zeros), weight]
    if len(tokens) != len(zeros):
        raise ValueError(
            f"this row has the wrong length: {len(tokens)} values for {len(zeros)} attributes"
        )
    return [*map(_cell, tokens), weight]


def _cell(token: str) -> str | None:
    return None if token == "?" else _unquoted(token)


def _sparse_cells(tokens: list[str], zeros: Cells) -> Cells:
    """All the cells of a row such as `{0 2.5, 3 red}`."""
    malformed = ValueError("a sparse row is {position value, ...}, with positions rising from 0")
    pairs = tokens[1:-1]
    if tokens[0] != "{" or tokens[-1] != "}" or "}" in pairs or len(pairs) % 2:
        raise malformed
    cells = list(zeros)
    previous = -1
    for position, token in zip(pairs[::2], pairs[1::2]):
        if not position.isdecimal() or not previous < int(position) < len(cells):
            raise malformed
        previous = int(position)
        cells[previous] = _cell(token)
    return cells


def _refuse_undeclared(cells: Cells, column: RawColumn, source: Source) -> None:
    undeclared = set(cells) - {None, *column.values}
    if undeclared:
        row = min(map(cells.index, undeclared))
        fault = f"{cells[row]!r:.60} is not among {listing(column.values)}"
        raise source.error(f"{fault}. Correct it, or add it to the attribute.", column, row)
