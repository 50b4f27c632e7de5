"""Deciding whether text is a column of numbers, and reading them."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.files.labelled import Labelled
from satsuma.files.roles import are_names, names_an_id
from satsuma.files.source import Arrow, RawColumn, Source, may_hold, text_array, to_numpy
from satsuma.labels import CODE, NO_NUMBER

INFINITE = "the value is infinite. Correct it, or leave it empty."
_SPACES = "[ \u2009'’]"
_GROUPED = (
    rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{_SPACES}[0-9]{{3}})+|[1-9][0-9]{{0,2}}(?:THOUSAND[0-9]{{3}})+"
)
_STYLE = rf"[-+−]?(?:(?:{_GROUPED})(?:POINT[0-9]*)?|POINT[0-9]+)(?:[eE][-+−]?[0-9]{{1,4}})?"
_PATTERNS = {
    ".": _STYLE.replace("THOUSAND", ",").replace("POINT", r"\."),
    ",": _STYLE.replace("THOUSAND", r"\.").replace("POINT", ","),
}
ANY_NUMBER = "|".join(_PATTERNS.values())
_may_be_count = re.compile(r"-?(\d+|[1-9]\d{0,2}\.\d{3})").fullmatch
_WITH_UNIT = r"-?[$€£¥] ?(?:N)|(?:N) ?[%$€£¥]|\([$€£¥]?(?:N)\)".replace("N", ANY_NUMBER)
# Leading zeros, and more digits than a float holds, make a code rather than an amount.
_IS_CODE = f"{CODE}|-?[0-9]{{17,}}|-?9[0-9]{{15}}"
_COMMA_TO_POINT = bytes.maketrans(b",", b".")
_USUAL_UNKNOWNS = ["", "?", "NA", "N/A", "n/a", "#N/A", "null", "NULL"]


def are_whole(numbers: Array) -> bool:
    """Whether no number has a fraction. The first few mostly tell."""
    return not any((part > np.floor(part)).any() for part in (numbers[:100], numbers))


def _with_points(cells: Arrow) -> Arrow:
    """The text with points for commas. On the bare bytes, this is many times quicker."""
    chunks = []
    for chunk in getattr(cells, "chunks", [cells]):
        nulls, ends, content = chunk.buffers()
        buffers = [nulls, ends, pa.py_buffer(bytes(content or b"").translate(_COMMA_TO_POINT))]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset))
    return pa.chunked_array(chunks, cells.type)


def may_have_thousands(cells: Arrow) -> bool:
    """False if a quick look shows that these are not counts such as 312 and 1.057."""
    return all(_may_be_count(cell.as_py() or "0") for cell in cells[:100])


def plain_numbers(
    column: RawColumn, source: Source, decimal: str | None, unknown: list[str]
) -> Array | None:
    """The numbers, quickly, if they are written as programs write them; or else None."""
    mark = decimal or ("," if source.has_decimal_commas else ".")

    def parsed(cells: Arrow) -> tuple[Arrow, Array]:
        if mark == "," and may_hold(cells, ","):
            cells = _with_points(cells)
        with suppress(pa.ArrowInvalid):
            return cells, to_numpy(cells.cast(pa.float64()))
        cells = pc.utf8_trim_whitespace(cells)
        cells = pc.if_else(pc.is_in(cells, text_array(_USUAL_UNKNOWNS + unknown)), None, cells)
        return cells, to_numpy(cells.cast(pa.float64()))

    if mark == "," and may_hold(column.cells, "."):
        return None
    try:
        if len(column.cells) > 1000:
            parsed(column.cells[:20])  # text fails here, before it is all cleaned
        cells, numbers = parsed(column.cells)
    except pa.ArrowInvalid:
        return None
    is_whole = are_whole(numbers)
    if not (is_whole or decimal) and may_have_thousands(cells):
        lengths = to_numpy(pc.binary_length(cells), 0)
        if source.doubts_points or np.isin(lengths, (2, 3, 4)).any():
            return None
    if column.kind is None and is_whole:
        zeros = cells.filter(pc.starts_with(cells, "0"))
        padded = zeros.filter(pc.greater(pc.binary_length(zeros), 1))
        suspects = cells if (abs(numbers) >= 9e15).any() else padded
        if pc.any(pc.match_substring_regex(suspects, f"^(?:{_IS_CODE})$")).as_py():
            return None
    return numbers if np.isfinite(numbers).any() else None


def typed_numbers(
    texts: Labelled, column: RawColumn, source: Source, decimal: str | None
) -> Array | None:
    """Numbers as people write them; None for a column of labels; an error if it is unclear."""
    texts = texts.without(texts.among(NO_NUMBER))
    if column.kind is None and len(texts.labels) and not texts.matching(r"\P{L}*\d.*").any():
        return None
    if column.kind is None and texts.matching("-?[0-9]+").all() and texts.matching(_IS_CODE).any():
        return None
    fits = {mark: texts.matching(_PATTERNS[mark]) for mark in decimal or _PATTERNS}
    possible = [mark for mark, fit in fits.items() if fit.all()]
    # A meta or an id that is not clearly numbers is text, so it never stops a file from being read.
    may_be_text = column.kind is None and (column.role == "meta" or names_an_id(column.name))
    if not possible:
        if not may_be_text:
            _refuse_near_numbers(texts, fits, column, source)
        return None
    is_unclear = source.has_decimal_commas != texts.matching(".*,.*").any()
    if not (source.has_decimal_commas or source.declares_roles):
        has_counts = bool(texts.matching("-?[0-9]{2,3}").any())  # as 312 is beside 1.057
        is_unclear |= has_counts or source.doubts_points
    if len(possible) == 2 and is_unclear and (marked := texts.matching(".*[.,].*")).any():
        if may_be_text:
            return None
        row, label = texts.first(marked)
        raise source.error(
            f"{label!r} could be read two ways, with a decimal mark or a thousands separator. "
            "Pass decimal=',' or decimal='.' to say which is the decimal mark.",
            column,
            row,
        )
    mark = possible[-1] if source.has_decimal_commas else possible[0]
    thousands = "," if mark == "." else "[.]"
    digits = pc.replace_substring_regex(texts.labels, f"{_SPACES}|{thousands}", "")
    digits = pc.replace_substring(pc.replace_substring(digits, ",", "."), "−", "-")
    return texts.spread(to_numpy(digits.cast(pa.float64())), np.nan, float)


def _are_labels(texts: Labelled, numeric: Array) -> bool:
    """Whether a mix of numbers and words is meant, and is not numbers with a few slips."""
    counts = texts.counts()
    numbers, words = counts[numeric], counts[~numeric]
    are_counts = texts.matching("[0-9]+")[numeric].all()
    if not are_counts and texts.matching(r"\.|-+")[~numeric].all():  # marks for unknown
        return False
    has_more_rows = numbers.sum() >= words.sum() and len(numbers) > 1
    if not (has_more_rows or len(numbers) >= 5 * len(words) or numbers.sum() > 2 * words.sum()):
        return True
    if not are_counts:
        return False
    # Tickets have letters beside the digits. In a few rows only capitals before them show that.
    lettered = counts[~numeric & texts.matching(".*[0-9].*")]
    if not (are_names(texts) and len(lettered) >= 5):
        lettered = counts[texts.matching("[A-Z][^a-z].*[0-9]{3}")]
    if 10 * lettered.sum() >= counts.sum():
        return True
    if len(numbers) <= 10 and texts.matching(r"[0-9]+\+|[0-9]*[- or]*more")[~numeric].all():
        return True  # a count with an open end
    # Such as 1, 2, 3, many, whose words are as established as its numbers; or 1 to 12 and A to F.
    is_scale = len(numbers) <= 10 and words.min() >= max(3, numbers.mean() / 2)
    return is_scale or (len(numbers) <= 20 and len(words) >= max(5, len(numbers) / 2))


def _refuse_near_numbers(
    texts: Labelled, fits: dict[str, Array], column: RawColumn, source: Source
) -> None:
    """A column that is mostly numbers is never taken as labels without a word."""
    counts, numeric = texts.counts(), texts.matching(ANY_NUMBER)
    remedy = f"pass types={{{column.name!r}: 'discrete'}}"
    if numeric.all():
        mark = max(fits, key=lambda mark: counts[fits[mark]].sum())
        row, label = texts.first(~fits[mark])
        raise source.error(
            f"{label!r} has another decimal mark than {mark!r}. Correct it; if all have that "
            f"mark, pass decimal={',' if mark == '.' else '.'!r}.",
            column,
            row,
        )
    row, label = texts.first(~numeric)
    if (numeric | texts.matching(_WITH_UNIT)).all():
        fault = f"{label!r} is a number with a unit or in brackets"
        raise source.error(f"{fault}. Write plain numbers, or {remedy}.", column, row)
    if column.kind is None and _are_labels(texts, numeric):
        return
    if label.lower().lstrip("+-") in ("inf", "infinity"):
        raise source.error(INFINITE, column, row)
    fault = f"{label!r:.60} is not a number"
    if numeric.any():
        fault += f", but {counts[numeric].sum():,} other values are"
    if row == 0:
        fault += ". If this is a row of units, or the names below a title, delete the extra row"
    raise source.error(
        f"{fault}. Correct it, pass unknown=[{label!r:.60}], or {remedy}.", column, row
    )
