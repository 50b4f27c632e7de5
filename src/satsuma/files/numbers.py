"""Deciding whether text is a column of numbers, and reading them.

`plain_numbers` is the quick way, for what programs write. It gives up at the least doubt, and then
`informal_numbers` decides, by looking at each different text.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.files.header import are_numbers
from satsuma.files.labelled import Labelled
from satsuma.files.notation import DECIMAL_COMMA, DIGIT_CODE, NUMBER, SPACES, TOO_LONG
from satsuma.files.roles import names_an_id
from satsuma.files.slips import refuse_near_numbers
from satsuma.files.source import (
    Arrow,
    RawColumn,
    Source,
    any_matches,
    chunks_of,
    may_hold,
    text_array,
    to_numpy,
)
from satsuma.labels import NO_NUMBER

# A look at the first cells mostly tells, and saves a pass over all of them.
_FIRST_CELLS = 100
_CELLS_TO_SHOW_NUMBERS = 200
_CELLS_WORTH_A_TRIAL = 1000
_TRIAL_CELLS = 20

_COMMA_TO_POINT = bytes.maketrans(b",", b".")
_USUAL_UNKNOWNS = ["", "?", "NA", "N/A", "n/a", "#N/A", "null", "NULL"]
_may_be_count = re.compile(r"-?(\d+|[1-9]\d{0,2}\.\d{3})").fullmatch
# The lengths of counts such as 31 and -312, which are shorter than 1.057.
_LENGTHS_OF_COUNTS = (2, 3, 4)


def are_whole(numbers: Array) -> bool:
    """Whether no number has a fraction."""
    return not _any_fraction(numbers[:_FIRST_CELLS]) and not _any_fraction(numbers)


def _any_fraction(numbers: Array) -> bool:
    return bool((numbers > np.floor(numbers)).any())


def may_have_thousands(cells: Arrow) -> bool:
    """False if a quick look shows that these are not counts such as 312 and 1.057."""
    return all(_may_be_count(cell.as_py() or "0") for cell in cells[:_FIRST_CELLS])


def has_decimal_commas(cells: Arrow) -> bool:
    """Whether this is a column of numbers in which any row shows a decimal comma."""
    shows_comma = any_matches(cells[:_CELLS_TO_SHOW_NUMBERS], DECIMAL_COMMA)
    if not shows_comma and may_hold(cells, ","):
        shows_comma = any_matches(cells, DECIMAL_COMMA)
    if not shows_comma:
        return False
    first_texts = cells.drop_null()[:_CELLS_TO_SHOW_NUMBERS].to_pylist()
    return are_numbers([text.strip() for text in first_texts])


def plain_numbers(
    column: RawColumn, source: Source, decimal: str | None, unknown: list[str]
) -> Array | None:
    """The numbers, quickly, if they are written as programs write them; or else None."""
    mark = decimal or ("," if source.has_decimal_commas else ".")
    if mark == "," and may_hold(column.cells, "."):
        return None
    try:
        if len(column.cells) > _CELLS_WORTH_A_TRIAL:  # text fails here, before it is all cleaned
            _parsed(column.cells[:_TRIAL_CELLS], mark, unknown)
        cells, numbers = _parsed(column.cells, mark, unknown)
    except pa.ArrowInvalid:
        return None
    if are_whole(numbers):
        is_in_doubt = column.kind is None and _has_codes(cells, numbers)
    else:
        is_in_doubt = not decimal and _points_are_in_doubt(cells, source)
    if is_in_doubt or not np.isfinite(numbers).any():
        return None
    return numbers


def _parsed(cells: Arrow, mark: str, unknown: list[str]) -> tuple[Arrow, Array]:
    """The cells, cleaned as far as they had to be, and their numbers."""
    if mark == "," and may_hold(cells, ","):
        cells = _with_points(cells)
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        cells = pc.utf8_trim_whitespace(cells)
        cells = pc.if_else(pc.is_in(cells, text_array(_USUAL_UNKNOWNS + unknown)), None, cells)
        numbers = cells.cast(pa.float64())
    return cells, to_numpy(numbers)


def _with_points(cells: Arrow) -> Arrow:
    """The text with points for commas. On the bare bytes, this is many times quicker."""
    chunks = []
    for chunk in chunks_of(cells):
        nulls, ends, content = chunk.buffers()
        translated = bytes(content or b"").translate(_COMMA_TO_POINT)
        buffers = [nulls, ends, pa.py_buffer(translated)]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset))
    return pa.chunked_array(chunks, cells.type)


def _has_codes(cells: Arrow, numbers: Array) -> bool:
    """Whether any cell has leading zeros or too many digits. Only the suspects are searched."""
    suspects = cells
    if not (abs(numbers) >= TOO_LONG).any():
        suspects = suspects.filter(pc.starts_with(suspects, "0"))
        suspects = suspects.filter(pc.greater(pc.binary_length(suspects), 1))
    return any_matches(suspects, f"^(?:{DIGIT_CODE})$")


def _points_are_in_doubt(cells: Arrow, source: Source) -> bool:
    """Whether the points may stand between thousands."""
    if not may_have_thousands(cells):
        return False
    lengths = to_numpy(pc.binary_length(cells), null=0)
    return source.doubts_points or bool(np.isin(lengths, _LENGTHS_OF_COUNTS).any())


def informal_numbers(
    texts: Labelled, column: RawColumn, source: Source, decimal: str | None
) -> Array | None:
    """Numbers as people write them; None for a column of labels; an error if it is unclear."""
    texts = texts.without(texts.among(NO_NUMBER))
    if column.kind is None and _are_words_or_codes(texts):
        return None
    # A meta or an id that is not clearly numbers is text, so it never stops a file from being read.
    may_be_text = column.kind is None and (column.role == "meta" or names_an_id(column.name))

    candidates = [decimal] if decimal else list(NUMBER)
    fits = {mark: texts.matching(NUMBER[mark]) for mark in candidates}
    possible = [mark for mark in candidates if fits[mark].all()]
    if not possible:
        if not may_be_text:
            refuse_near_numbers(texts, fits, column, source)
        return None
    if len(possible) == 1:
        return _read_with(possible[0], texts)

    has_mark = texts.matching(".*[.,].*")
    if has_mark.any() and _mark_is_unclear(texts, source):
        if may_be_text:
            return None
        row, label = texts.first(has_mark)
        raise source.error(
            f"{label!r} could be read two ways, with a decimal mark or a thousands separator. "
            "Pass decimal=',' or decimal='.' to say which is the decimal mark.",
            column,
            row,
        )
    return _read_with("," if source.has_decimal_commas else ".", texts)


def _are_words_or_codes(texts: Labelled) -> bool:
    """Whether no label has a digit before its letters, or all are digits and some are codes."""
    if len(texts.labels) and not texts.matching(r"\P{L}*\d.*").any():
        return True
    return bool(texts.matching("-?[0-9]+").all() and texts.matching(DIGIT_CODE).any())


def _mark_is_unclear(texts: Labelled, source: Source) -> bool:
    """For numbers such as 1,057 or 1.057: whether the file fails to show that mark as decimal."""
    has_commas = bool(texts.matching(".*,.*").any())
    if has_commas != source.has_decimal_commas:
        return True
    if source.has_decimal_commas or source.declares_roles:
        return False
    has_counts = bool(texts.matching("-?[0-9]{2,3}").any())  # as 312 is beside 1.057
    return has_counts or source.doubts_points


def _read_with(mark: str, texts: Labelled) -> Array:
    """Each row's number, for this decimal mark."""
    thousands = "," if mark == "." else "[.]"
    digits = pc.replace_substring_regex(texts.labels, f"{SPACES}|{thousands}", "")
    digits = pc.replace_substring(digits, ",", ".")
    digits = pc.replace_substring(digits, "−", "-")
    return texts.spread(to_numpy(digits.cast(pa.float64())), np.nan, float)
