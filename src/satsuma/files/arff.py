"""Weka's ARFF. SciPy's reader knows no sparse rows, weights or strings, and few ways to quote."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from satsuma.errors import DataError, listing
from satsuma.files.options import Options
from satsuma.files.source import RawColumn, Source, text_array
from satsuma.files.text import read_text
from satsuma.limits import check_limit

# A quoted value, a bare one, a brace or a stray quote; or a comment. Commas and spaces lie between.
_TOKENS = re.compile(
    r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\0- ,{}%'"][^\0- ,{}%]*|[{}'"])|%.*"""
).findall
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v"))
_KINDS = {
    **dict.fromkeys(("numeric", "real", "integer"), "continuous"),
    **dict.fromkeys(("string", "date"), "string"),
}


def _text(token: str) -> str:
    def unescaped(match: re.Match[str]) -> str:
        return chr(int(match[1], 8)) if match[1] else _ESCAPES.get(match[2], match[2])

    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(?:([0-3]?[0-7]{1,2})|(.))", unescaped, token[1:-1])


def _attribute(tokens: list[str]) -> RawColumn:
    if len(tokens) < 3 or not _text(tokens[1]):
        raise ValueError("an attribute needs a name and a type")
    name, kind = _text(tokens[1]), tokens[2].lower().partition("[")[0]
    if kind == "{" and "}" in tokens:
        values = dict.fromkeys(map(_text, tokens[3 : tokens.index("}")]))
        return RawColumn(name, None, "discrete", tuple(values), spelling="exact")
    if kind not in _KINDS:
        raise ValueError(f"{name!r} must be numeric, string, date or {{values}}, not {kind!r}")
    reason = "" if _KINDS[kind] == "string" else None
    return RawColumn(name, None, _KINDS[kind], spelling="exact", reason=reason)


def _row(tokens: list[str], zeros: list[str | None]) -> list[str | None]:
    """A value for each attribute, and then the weight."""
    weight = "1"
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        tokens, weight = tokens[:-3], tokens[-2]
    cells = [None if token == "?" else _text(token) for token in tokens]
    if "{" not in tokens and "}" not in tokens:
        if len(cells) != len(zeros):
            raise ValueError(
                f"this row has the wrong length: {len(cells)} values for {len(zeros)} attributes"
            )
        return [*cells, weight]
    places = [int(token) if token.isdecimal() else len(zeros) for token in tokens[1:-1:2]]
    is_whole = tokens[0] == "{" and tokens.index(tokens[-1]) == 2 * len(places) + 1
    if not is_whole or places != sorted(set(places)) or max(places, default=0) >= len(zeros):
        raise ValueError("a sparse row is {position value, ...}, with positions rising from 0")
    row = [*zeros, weight]
    for place, cell in zip(places, cells[2::2]):
        row[place] = cell
    return row


def _zero(column: RawColumn) -> str | None:
    """What a sparse row leaves out."""
    return "0" if column.kind == "continuous" else next(iter(column.values), None)


def _lines(text: bytes) -> Iterator[tuple[int, list[str]]]:
    for at, line in enumerate(text.splitlines(), 1):
        if tokens := list(filter(None, _TOKENS(line.decode()))):
            yield at, tokens


def read_arff(path: Path, options: Options) -> Source:
    """The columns of an ARFF file."""
    columns: list[RawColumn] = []
    rows: list[list[str | None]] = []
    zeros, lines = None, []
    for line, tokens in _lines(read_text(path, options.encoding)):
        try:
            if "'" in tokens or '"' in tokens:
                raise ValueError("a quote is opened and not closed")
            if zeros is not None:
                rows.append(_row(tokens, zeros))
                lines.append(line)
            elif tokens[0].lower() == "@attribute":
                columns.append(_attribute(tokens))
            elif tokens[0].lower() == "@data" and len(tokens) == 1 and columns:
                zeros = list(map(_zero, columns))
            elif tokens[0].lower() != "@relation":
                raise ValueError("this is not @relation, @attribute, or @data below the attributes")
        except ValueError as error:
            raise DataError(f"{path.name}, line {line}: {error}. Correct it.") from None
        check_limit(path.name, "columns", len(columns))
        check_limit(path.name, "cells in a sheet or an ARFF file", len(rows) * len(columns))
    if zeros is None:
        raise DataError(f"{path.name} has no @data line. Check that it is a whole ARFF file.")

    source = Source(path.name, columns, unit="line", lines=np.array(lines))
    if any(row[-1] != "1" for row in rows):
        columns.append(RawColumn("{weight}", role="weight", spelling="exact"))
    for at, column in enumerate(columns):
        cells = [row[at] for row in rows]
        if column.kind == "discrete" and (new := set(cells) - {None, *column.values}):
            row = min(map(cells.index, new))
            fault = f"{cells[row]!r:.60} is not among {listing(column.values)}"
            raise source.error(f"{fault}. Correct it, or add it to the attribute.", column, row)
        column.cells = text_array(cells)
    return source
