"""Writing `.tab`, CSV and TSV."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase
from typing import NamedTuple
from urllib.parse import quote

import attrs
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.errors import DataError
from satsuma.files.arrow import arrow_cells
from satsuma.files.groups import holds_guessed_groups
from satsuma.files.header import FORMULA, TAGS
from satsuma.files.numbers import are_whole, may_have_thousands
from satsuma.files.source import Arrow, Column, longest, text_array
from satsuma.labels import NO_NUMBER, is_number
from satsuma.limits import check_limit

_ROWS_AT_ONCE = 50_000
_TAGS = {"weight": "w#", "group": "g#"}
_TYPES = {"discrete": "d", "continuous": "c"}
# From here on, Arrow writes a float with an exponent.
_LONG_NUMBER = 1e10
# Any of the delimiters that the reader tries, a quote, or the padding of aligned columns.
_needs_quotes = re.compile("[,;|\t\"\r\n]|^'|  ").search


class _Written(NamedTuple):
    """A column as text: its cell in each line of the header, and in each row."""

    header: list[str]
    cells: Arrow


def check_readable(columns: list[Column]) -> None:
    """Refuse to write what could not be read again."""
    if not columns:
        raise DataError("The table has no columns, so there is nothing to save.")
    check_limit("The table", "columns", len(columns))
    for column in columns:
        check_limit("The table", "bytes in one cell", longest(_distinct_texts(column)))


def write_tab(columns: list[Column], file: BufferedIOBase) -> None:
    """Write Orange's format, with escapes where it would lose something."""
    _write_lines(file, [_for_tab(column) for column in columns], "\t")


def write_csv(columns: list[Column], file: BufferedIOBase, delimiter: str) -> None:
    """Write the cells for other programs, with no text that a spreadsheet would run."""
    # The reader will guess these groups again, from their id.
    columns = [column for column in columns if not holds_guessed_groups(column)]
    columns = _without_givers(columns)
    _write_lines(file, [_for_csv(column) for column in columns], delimiter)


def _without_givers(columns: list[Column]) -> list[Column]:
    """A meta that gave the weights or the groups leaves them its name, and is not written.

    CSV has no mark for a meta, so it would come back as a feature.
    """
    tagged = [column for column in columns if column.role in _TAGS]
    others = [column for column in columns if column.role not in _TAGS]
    for at, column in enumerate(tagged):
        texts = _as_text(column)
        metas = (other for other in others if other.role == "meta")
        giver = next((meta for meta in metas if texts.equals(_as_text(meta))), None)
        if giver is not None:
            tagged[at] = attrs.evolve(column, name=giver.name)
            others.remove(giver)
    return tagged + others


def _write_lines(file: BufferedIOBase, columns: list[_Written], delimiter: str) -> None:
    for column in columns:
        check_limit("The table", "bytes in one cell", longest(column.cells))
    for line in zip(*(column.header for column in columns)):
        file.write((delimiter.join(line) + "\n").encode())
    for start in range(0, len(columns[0].cells), _ROWS_AT_ONCE):
        pieces = [column.cells[start : start + _ROWS_AT_ONCE] for column in columns]
        lines = pc.binary_join_element_wise(*pieces, delimiter)
        # A row that is wholly unknown must not pass for an empty one.
        lines = pc.replace_substring_regex(lines, f"^({delimiter}*)$", r"?\1")
        file.write(("\n".join(lines.to_pylist()) + "\n").encode())


def _distinct_texts(column: Column) -> Arrow:
    """A column's labels or texts; none if it holds numbers."""
    if column.kind == "string":
        return pc.unique(arrow_cells(column)).drop_null()
    return text_array(column.values)


def _as_text(column: Column) -> Arrow:
    """Arrow writes the shortest digits that give a float back, but a long id as 1.2e+10."""
    cells = arrow_cells(column)
    if column.kind == "continuous" and (abs(column.cells) >= _LONG_NUMBER).any():
        with suppress(pa.ArrowInvalid):  # unless all are whole
            cells = cells.cast(pa.int64())
    return cells.cast(pa.string())


def _spelled(column: Column, spell: Callable[[str], str], unknown: str) -> Arrow:
    """The cells as text. `spell` is called once for each different label or text."""
    cells = _as_text(column)
    texts = _distinct_texts(column)
    if len(texts):
        spellings = text_array([spell(text) for text in texts.to_pylist()])
        cells = spellings.take(pc.index_in(cells, texts))
    return cells.fill_null(unknown)


def _for_tab(column: Column) -> _Written:
    is_escaped = _needs_escapes(column)
    spell: Callable[[str], str] = _escaped if is_escaped else str
    values = [spell(value).replace(" ", "\\ ") for value in column.values]
    kind = " ".join(values) if len(values) > 1 else _TYPES.get(column.kind, "string")

    flags = []
    if column.role == "group":
        flags += ["meta", f"group={column.kind}"]
    elif column.role != "feature":
        flags.append(column.role)
    if len(values) == 1:  # a list of one value would be taken for a type
        flags.append(f"only=label:{values[0]}")
    if is_escaped:
        flags.append("escaped=percent")
    return _Written([spell(column.name), kind, " ".join(flags)], _spelled(column, spell, "?"))


def _needs_escapes(column: Column) -> bool:
    """Whether the reader would not return the name and each text as they are."""
    texts = _distinct_texts(column).to_pylist()
    read_as_unknown = {text for text in texts if text.lower() in NO_NUMBER}
    if column.values:
        read_as_unknown.discard("NA")
    has_backslashes = any("\\" in value for value in column.values)
    all_survive = all(map(_survives_tab, [column.name, *texts]))
    return bool(read_as_unknown) or has_backslashes or not all_survive


def _survives_tab(text: str) -> bool:
    return (
        text.isprintable()
        and text == unicodedata.normalize("NFC", text.strip())
        and text not in ("", "?")
        and not text.startswith('"')
        and not text.endswith("\\")
    )


def _escaped(text: str) -> str:
    return quote(text, safe="") or "%"


def _for_csv(column: Column) -> _Written:
    looks_tagged = TAGS.fullmatch(column.name.lstrip("'"))
    name = "'" + column.name if looks_tagged else _guarded(column.name)
    cells = _spelled(column, lambda text: _quoted(_guarded(text)), "")
    if column.kind == "continuous" and not are_whole(column.cells) and may_have_thousands(cells):
        cells = pc.replace_substring_regex(cells, r"\.\d{3}$", r"\00")  # 1.0570 is no thousand
    return _Written([_quoted(_TAGS.get(column.role, "") + name)], cells)


def _guarded(text: str) -> str:
    """The text behind an apostrophe, if a spreadsheet would run it as a formula."""
    is_harmless = is_number(text) or not text.strip("+-")
    return "'" + text if re.match(FORMULA, text) and not is_harmless else text


def _quoted(text: str) -> str:
    if not _needs_quotes(text):
        return text
    return '"' + text.replace('"', '""') + '"'
