"""Writing `.tab`, CSV and TSV."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BufferedIOBase
from urllib.parse import quote

import attrs
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.errors import DataError
from satsuma.files.frames import arrow_cells
from satsuma.files.header import FORMULA, TAGS, Row
from satsuma.files.numbers import are_whole, may_have_thousands
from satsuma.files.source import Arrow, Column, longest, text_array
from satsuma.labels import NO_NUMBER, is_number
from satsuma.limits import check_limit

_ROWS_AT_ONCE = 50_000
_TAGS = {"weight": "w#", "group": "g#"}


def check_readable(columns: list[Column]) -> None:
    """Refuse to write what could not be read again."""
    if not columns:
        raise DataError("The table has no columns, so there is nothing to save.")
    check_limit("The table", "columns", len(columns))
    for column in columns:
        check_limit("The table", "bytes in one cell", longest(_texts(column)))


def write_tab(columns: list[Column], file: BufferedIOBase) -> None:
    """Write Orange's format, with escapes where it would lose something."""
    _write_lines(file, map(_for_tab, columns), "\t")


def write_csv(columns: list[Column], file: BufferedIOBase, delimiter: str) -> None:
    """Write the cells for other programs, with no text that a spreadsheet would run."""
    for extra in [column for column in columns if column.role in _TAGS]:
        # A meta that gave the weights or the groups is written once, or it would return a feature.
        texts = _as_text(extra)
        metas = (column for column in columns if column.role == "meta")
        if giver := next((x for x in metas if texts.equals(_as_text(x))), None):
            named = attrs.evolve(extra, name=giver.name)
            columns = [named if x is extra else x for x in columns if x is not giver]
    _write_lines(file, map(_for_csv, columns), delimiter)


def _write_lines(file: BufferedIOBase, texts: Iterable[tuple[Row, Arrow]], delimiter: str) -> None:
    headers, cells = zip(*texts)
    check_limit("The table", "bytes in one cell", max(map(longest, cells)))
    file.write("".join(delimiter.join(line) + "\n" for line in zip(*headers)).encode())
    for start in range(0, len(cells[0]), _ROWS_AT_ONCE):
        piece = [column[start : start + _ROWS_AT_ONCE] for column in cells]
        lines = pc.binary_join_element_wise(*piece, delimiter)
        # A row that is wholly unknown must not pass for an empty one.
        lines = pc.replace_substring_regex(lines, f"^({delimiter}*)$", r"?\1")
        file.write(("\n".join(lines.to_pylist()) + "\n").encode())


def _texts(column: Column) -> Arrow:
    """A column's distinct texts; none if it holds numbers."""
    if column.kind == "string":
        return pc.unique(arrow_cells(column)).drop_null()
    return text_array(column.values)


def _as_text(column: Column) -> Arrow:
    """Arrow writes the shortest digits that give a float back, but a long id as 1.2e+10."""
    cells = arrow_cells(column)
    if column.kind == "continuous" and (abs(column.cells) >= 1e10).any():
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(pa.int64())
    return cells.cast(pa.string())


def _spelled(column: Column, spell: Callable[[str], str], unknown: str) -> Arrow:
    cells, texts = _as_text(column), _texts(column)
    if len(texts):
        cells = text_array([spell(x) for x in texts.to_pylist()]).take(pc.index_in(cells, texts))
    return cells.fill_null(unknown)


def _survives_tab(text: str) -> bool:
    """Whether the reader returns this text as it is written."""
    plain = text.isprintable() and text == unicodedata.normalize("NFC", text.strip())
    return plain and text not in ("", "?") and not text.startswith('"') and not text.endswith("\\")


def _percent(text: str) -> str:
    return quote(text, safe="") or "%"


def _for_tab(column: Column) -> tuple[Row, Arrow]:
    texts = _texts(column).to_pylist()
    vanishing = (x.lower() in NO_NUMBER and (x != "NA" or not column.values) for x in texts)
    escaped = not all(map(_survives_tab, [column.name, *texts])) or any(vanishing)
    escaped = escaped or any("\\" in value for value in column.values)
    spell: Callable[[str], str] = _percent if escaped else str
    values = [spell(value).replace(" ", "\\ ") for value in column.values]
    kind = {"discrete": "d", "continuous": "c"}.get(column.kind, "string")
    flags = {"feature": [], "group": ["meta", f"group={column.kind}"]}.get(
        column.role, [column.role]
    )
    if len(values) == 1:
        flags.append(f"only=label:{values[0]}")
    if escaped:
        flags.append("escaped=percent")
    header = [spell(column.name), " ".join(values) if len(values) > 1 else kind, " ".join(flags)]
    return header, _spelled(column, spell, "?")


def _for_csv(column: Column) -> tuple[Row, Arrow]:
    def guarded(text: str, also: bool = False) -> str:
        harmless = is_number(text) or not text.strip("+-")
        return "'" + text if also or (re.match(FORMULA, text) and not harmless) else text

    def quoted(text: str) -> str:
        is_special = re.search("[,;|\t\"\r\n]|^'|  ", text)
        return '"' + text.replace('"', '""') + '"' if is_special else text

    tag = _TAGS.get(column.role, "")
    name = tag + guarded(column.name, bool(TAGS.fullmatch(column.name.lstrip("'"))))
    cells = _spelled(column, lambda text: quoted(guarded(text)), "")
    if column.kind == "continuous" and not are_whole(column.cells) and may_have_thousands(cells):
        cells = pc.replace_substring_regex(cells, r"\.\d{3}$", r"\00")  # 1.0570 is no thousand
    return [quoted(name)], cells
