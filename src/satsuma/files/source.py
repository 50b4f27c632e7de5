"""Columns: raw, as every reader delivers them, and settled, as tables take and give them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.errors import DataError
from satsuma.labels import label_of

#: An Arrow array, whole or in chunks. pyarrow publishes no types.
Arrow: TypeAlias = Any

_makes_points_unclear = re.compile(r".*,.*|-?\d{2,3}").fullmatch


@attrs.frozen(eq=False)
class Column:
    """A column whose kind and role are settled."""

    name: str
    #: "discrete", "continuous" or "string"; for groups also "whole".
    kind: str
    #: "feature", "class", "meta", "weight" or "group". Beside weights, a reader also gives the
    #: columns to "ignore", with a whole number for each value.
    role: str
    #: Positions in `values`, with -1 for unknown; numbers, with NaN; or texts, with None.
    cells: Array
    values: tuple[str, ...] = ()
    #: The reader's remark on a guess about its role, from `remarks`.
    reason: str = ""
    #: The rows that are unknown because they held a word such as NA, by that word.
    lost: Mapping[str, Array] = attrs.field(factory=dict)
    #: The cells as they were spelled, which another table may have as labels. They are kept
    #: where spellings were merged, and for the numbers of a short file.
    written: Array | None = None
    #: The spellings that were taken for another, as pairs of a spelling and its label.
    merged: tuple[tuple[str, str], ...] = ()

    def is_unknown(self) -> Array:
        """A mask of the rows whose value is unknown."""
        if self.kind == "discrete":
            return self.cells < 0
        if self.kind == "string":
            return ~self.cells.astype(bool)
        return np.asarray(np.isnan(self.cells))


@attrs.define(eq=False)
class RawColumn:
    """Cells as they were found, with whatever their source or the user declared."""

    name: str
    cells: Arrow = None
    #: As in `Column`, or None if it is to be guessed.
    kind: str | None = None
    values: tuple[str, ...] = ()
    #: As in `Column`, or "multiclass" or "ignore". The "last" column is the class if it can be.
    role: str = "feature"
    #: How its text is read. "informal" text was written by people, and is cleaned. "guarded" text
    #: is too, and may have an apostrophe that keeps a spreadsheet from running it. "exact" text is
    #: taken as it is, and "percent" text is unescaped.
    spelling: Literal["informal", "guarded", "exact", "percent"] = "informal"
    #: If it is a meta unless `types` names it: the reason for that guess, or "" if it is declared.
    reason: str | None = None
    #: Whether the user gave its kind, with `types`.
    has_given_type: bool = False

    @property
    def is_informal(self) -> bool:
        """Whether its text is open to interpretation."""
        return self.spelling in ("informal", "guarded")


@attrs.define(eq=False)
class Source:
    """Columns, what the whole file shows about them, and how to point at a cell in an error."""

    name: str
    columns: list[RawColumn]
    #: Whether roles are declared, so that no class flag means no class.
    declares_roles: bool = False
    #: What a position is called, and each row's position if it is not its number.
    unit: str = "row"
    lines: Array | None = None
    #: Whether some column clearly has decimal commas.
    has_decimal_commas: bool = False
    #: Whether semicolons hint at points between thousands, and no number says otherwise.
    doubts_points: bool = False
    #: The format's own marks for unknown.
    unknown: tuple[str, ...] = ()

    def error(
        self, message: str, column: RawColumn | None = None, row: int | None = None
    ) -> DataError:
        """An error that says where."""
        places = [self.name]
        if row is not None:
            position = row if self.lines is None else self.lines[row]
            places.append(f"{self.unit} {position}")
        if column is not None:
            places.append(f"column {column.name!r:.80}")
        return DataError(f"{', '.join(places)}: {message}")


def to_numpy(cells: Arrow, null: object = None) -> Array:
    """An Arrow array in NumPy, with `null` for its nulls."""
    if null is not None and cells.null_count:
        cells = cells.fill_null(null)
    return np.asarray(cells.to_numpy(zero_copy_only=False))


def text_array(texts: object) -> Arrow:
    """An Arrow array of text."""
    return pa.array(texts, pa.string())


def chunks_of(cells: Arrow) -> list[Arrow]:
    """The chunks of an Arrow array, which has one if it is whole."""
    return list(getattr(cells, "chunks", [cells]))


def as_text(cells: Sequence[object], decimal: str | None, beside_commas: bool = False) -> list[str]:
    """Mixed cells as text, with numbers spelled so that they can be read in only one way.

    `beside_commas` says that other columns have decimal commas.
    """
    # Beside 1,5 or 312, the text 1.057 may have a thousands separator, and 1.0570 may not.
    is_unclear = beside_commas or any(_makes_points_unclear(label_of(cell)) for cell in cells)

    def spelled(cell: object) -> str:
        text = label_of(cell)
        if not isinstance(cell, float):
            return text
        if decimal == ",":
            return text.replace(".", ",")
        has_three_decimals = text[-4:-3] == "." and "e" not in text
        return text + "0" if is_unclear and has_three_decimals else text

    return [spelled(cell) for cell in cells]


def any_matches(texts: Arrow, pattern: str) -> bool:
    """Whether a regular expression is found in any of some texts."""
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def longest(texts: Arrow) -> int:
    """The bytes in the longest of some texts."""
    return int(pc.max(pc.binary_length(texts)).as_py() or 0)


def may_hold(texts: Arrow, characters: str) -> bool:
    """False if no text has any of these. It looks at the bare bytes, which is very quick."""
    for chunk in chunks_of(texts):
        _nulls, _ends, content = chunk.buffers()
        bare_bytes = content.to_pybytes() if content else b""
        if any(byte in bare_bytes for byte in characters.encode()):
            return True
    return False
