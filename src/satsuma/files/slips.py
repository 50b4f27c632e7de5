"""Columns of numbers with slips in them, which a reader asks about rather than guess."""

import numpy as np

from satsuma.arrays import Array
from satsuma.errors import listing
from satsuma.files.labelled import Labelled
from satsuma.files.notation import ANY_NUMBER, WITH_UNIT
from satsuma.files.options import Options
from satsuma.files.roles import are_names
from satsuma.files.source import RawColumn, Source
from satsuma.labels import label_of

INFINITE = "the value is infinite. Correct it, or leave it empty."

# Numbers prevail if there are this many different ones for each different word.
_NUMBERS_PER_WORD = 5
# Whole numbers are codes if this share of the rows has letters beside its digits.
_LETTERED_SHARE = 0.1
_MANY_LETTERED_CODES = 5
# A scale such as 1, 2, 3, many has few numbers, and each of its words has a few rows.
_MOST_NUMBERS_ON_A_SCALE = 10
_ROWS_OF_AN_ESTABLISHED_WORD = 3
# A list of labels such as 1 to 12 and A to F has more numbers, but also many words.
_MOST_NUMBERED_LABELS = 20
_MANY_WORDS = 5
# A class value is taken for a code if it lies this many times the others' range away from them.
_RANGES_TO_A_CODE = 100
# Surveys have several, such as 997, 998 and 999 for "refused", "unsure" and "not asked".
_MOST_CODES = 3
# Of three values, two lie that close together by chance in one table of fifty.
_ROWS_TO_SHOW_A_CODE = 4


def refuse_a_code_in_the_class(
    numbers: Array, column: RawColumn, source: Source, options: Options
) -> None:
    """One value such as 999999 would move every prediction of a line, so it is asked about."""
    known = numbers[~np.isnan(numbers)]
    if len(known) < _ROWS_TO_SHOW_A_CODE:
        return
    values = np.unique(known)
    codes = _far_above(values) or [-code for code in _far_above(-values[::-1])]
    if not codes:
        return
    others = np.setdiff1d(values, codes)
    rows = np.flatnonzero(np.isin(numbers, codes))
    fault = (
        f"{label_of(numbers[rows[0]])} lies far from the class's other values, "
        f"{others[0]:g} to {others[-1]:g}"
    )
    if len(rows) > 1:
        lines = rows if source.lines is None else source.lines[rows]
        fault += f". Such values are in {source.unit}s {listing(lines, quote=str)}"
    marks = ", ".join([*map(repr, options.unknown), *map(label_of, codes)])
    raise source.error(
        f"{fault}. If it is a code for no value, pass unknown=[{marks}]. "
        f"To keep it, pass types={{{column.name!r}: 'continuous'}}.",
        column,
        int(rows[0]),
    )


def _far_above(values: Array) -> list[float]:
    """The last few of some distinct, sorted values, if they lie far above all the others."""
    for count in range(_MOST_CODES, 0, -1):
        others = values[:-count]
        if len(others) <= count:  # codes are the minority
            continue
        codes: list[float] = values[-count:].tolist()
        greatest = float(others[-1])
        if codes[0] - greatest >= _RANGES_TO_A_CODE * (greatest - float(others[0])):
            return codes
    return []


def refuse_near_numbers(
    texts: Labelled, fits: dict[str, Array], column: RawColumn, source: Source
) -> None:
    """A column that is mostly numbers is never taken as labels without a word.

    `fits` has, for each decimal mark, a mask of the labels that are numbers with that mark.
    """
    counts = texts.counts()
    is_numeric = texts.matching(ANY_NUMBER)
    if is_numeric.all():
        mark = max(fits, key=lambda mark: counts[fits[mark]].sum())
        other_mark = "," if mark == "." else "."
        row, label = texts.first(~fits[mark])
        raise source.error(
            f"{label!r} has another decimal mark than {mark!r}. Correct it; if all have that "
            f"mark, pass decimal={other_mark!r}.",
            column,
            row,
        )

    row, label = texts.first(~is_numeric)
    remedy = f"pass types={{{column.name!r}: 'discrete'}}"
    if (is_numeric | texts.matching(WITH_UNIT)).all():
        fault = f"{label!r} is a number with a unit or in brackets"
        raise source.error(f"{fault}. Write plain numbers, or {remedy}.", column, row)
    if column.kind is None and _are_labels(texts, is_numeric):
        return
    if label.lower().lstrip("+-") in ("inf", "infinity"):
        raise source.error(INFINITE, column, row)
    fault = f"{label!r:.60} is not a number"
    if is_numeric.any():
        fault += f", but {counts[is_numeric].sum():,} other values are"
    if row == 0:
        fault += ". If this is a row of units, or the names below a title, delete the extra row"
    raise source.error(
        f"{fault}. Correct it, pass unknown=[{label!r:.60}], or {remedy}.", column, row
    )


def _are_labels(texts: Labelled, is_numeric: Array) -> bool:
    """Whether a mix of numbers and words is meant, and is not numbers with a few slips."""
    are_counts = bool(texts.matching("[0-9]+")[is_numeric].all())
    words_mean_unknown = texts.matching(r"\.|-+")[~is_numeric].all()
    if words_mean_unknown and not are_counts:
        return False
    if not _numbers_prevail(texts, is_numeric):
        return True
    return are_counts and (_are_codes(texts, is_numeric) or _are_a_scale(texts, is_numeric))


def _numbers_prevail(texts: Labelled, is_numeric: Array) -> bool:
    counts = texts.counts()
    of_numbers = counts[is_numeric]
    of_words = counts[~is_numeric]
    if len(of_numbers) >= _NUMBERS_PER_WORD * len(of_words):
        return True
    if len(of_numbers) > 1:
        return bool(of_numbers.sum() >= of_words.sum())
    # A lone number may be a label like the words, so it needs twice their rows.
    return bool(of_numbers.sum() > 2 * of_words.sum())


def _are_codes(texts: Labelled, is_numeric: Array) -> bool:
    """Whether enough have letters beside their digits, as tickets do."""
    counts = texts.counts()
    of_lettered = counts[~is_numeric & texts.matching(".*[0-9].*")]
    if not (are_names(texts) and len(of_lettered) >= _MANY_LETTERED_CODES):
        # In a few rows, only capitals before the digits tell a code from "about 40".
        of_lettered = counts[texts.matching("[A-Z][^a-z].*[0-9]{3}")]
    return bool(of_lettered.sum() / counts.sum() >= _LETTERED_SHARE)


def _are_a_scale(texts: Labelled, is_numeric: Array) -> bool:
    """Whether a few whole numbers and some words are the labels of one list."""
    counts = texts.counts()
    of_numbers = counts[is_numeric]
    of_words = counts[~is_numeric]
    if len(of_numbers) <= _MOST_NUMBERS_ON_A_SCALE:
        has_an_open_end = texts.matching(r"[0-9]+\+|[0-9]*[- or]*more")[~is_numeric].all()
        established = max(_ROWS_OF_AN_ESTABLISHED_WORD, of_numbers.mean() / 2)
        if has_an_open_end or of_words.min() >= established:
            return True
    has_many_words = len(of_words) >= max(_MANY_WORDS, len(of_numbers) / 2)
    return len(of_numbers) <= _MOST_NUMBERED_LABELS and has_many_words
