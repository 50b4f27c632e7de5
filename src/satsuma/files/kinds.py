"""Deciding what a raw column holds: numbers, labels or free text."""

from collections.abc import Callable

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.files.arrow import simplify
from satsuma.files.dates import with_zeros
from satsuma.files.discrete import discrete_column
from satsuma.files.labelled import Labelled
from satsuma.files.notation import ANY_NUMBER
from satsuma.files.numbers import are_whole, informal_numbers, plain_numbers
from satsuma.files.options import Options
from satsuma.files.roles import are_dates, why_not_texts
from satsuma.files.slips import INFINITE
from satsuma.files.source import Arrow, Column, RawColumn, Source, longest, text_array, to_numpy
from satsuma.labels import NO_NUMBER, is_number, label_of
from satsuma.limits import check_limit

# A class of whole numbers is discrete if it has a few values, or some more that recur.
_FEW_CLASSES = 4
_MOST_NUMBERED_CLASSES = 20
_ROWS_PER_NUMBERED_CLASS = 1.5
# A file of so few cells may lack the labels that would show a column not to be numbers.
_FEW_CELLS = 10_000
# Capitals that are no codes, so that NA beside them is unknown, as it is beside R's TRUE and FALSE.
_PLAIN_WORDS = ("true", "false", "yes", "male", "female", "low", "high")


def interpret(raw: RawColumn, source: Source, options: Options) -> Column:
    """The column with its kind settled and its cells read."""
    simplify(raw, source)
    if not pa.types.is_string(raw.cells.type):
        return _from_numbers(raw, to_numpy(raw.cells), source, options)

    found = _numbers_or_texts(raw, source, options)
    if isinstance(found, Labelled):
        column = _from_texts(raw, _without_unknown_words(found, raw), source)
    else:
        column = _from_numbers(raw, found, source, options)
    if not raw.is_informal:
        return column

    # A model that learned from another file may have labels that were lost here.
    column = attrs.evolve(column, lost=_lost_words(column, raw.cells, options))
    is_guessed_numbers = raw.kind is None and not isinstance(found, Labelled)
    if is_guessed_numbers and len(column.cells) * len(source.columns) <= _FEW_CELLS:
        written = pc.if_else(column.is_unknown(), None, pc.utf8_trim_whitespace(raw.cells))
        column = attrs.evolve(column, written=to_numpy(written))
    return column


def _numbers_or_texts(raw: RawColumn, source: Source, options: Options) -> Array | Labelled:
    """The numbers that a column of text holds, or else its texts."""
    decimal = "." if raw.spelling == "exact" else options.decimal
    unknown = list(options.unknown)
    if raw.is_informal and raw.kind != "string":
        unknown += [mark for mark in source.unknown if mark not in raw.values]
    may_be_numbers = raw.kind in (None, "continuous")

    if may_be_numbers and (numbers := plain_numbers(raw, source, decimal, unknown)) is not None:
        return numbers
    texts = Labelled.of(raw, unknown)
    where = f"{source.name}, column {raw.name!r:.80}"
    check_limit(where, "bytes in one cell", longest(texts.labels))
    if may_be_numbers and (numbers := informal_numbers(texts, raw, source, decimal)) is not None:
        return numbers
    return texts


def _lost_words(column: Column, cells: Arrow, options: Options) -> dict[str, Array]:
    """The rows that are unknown because they held a word such as NA, by that word."""
    is_unknown = column.is_unknown()
    if np.count_nonzero(is_unknown) <= cells.null_count:
        return {}
    rows = np.flatnonzero(is_unknown)
    texts = pc.utf8_trim_whitespace(cells.filter(is_unknown))
    words = set(pc.unique(texts).drop_null().to_pylist()) - set(options.unknown)
    return {word: rows[to_numpy(pc.equal(texts, word), null=False)] for word in words}


def _from_numbers(raw: RawColumn, numbers: Array, source: Source, options: Options) -> Column:
    """Numbers are continuous, unless they are dates or stand for labels."""
    numbers = _without_unknown_numbers(numbers, source, options)
    kind = raw.kind
    is_infinite = np.isinf(numbers)
    if is_infinite.any():
        if options.metas is not True:
            raise source.error(INFINITE, raw, int(is_infinite.argmax()))
        kind = "string"  # an error only if a model turns out to need this column

    spell: Callable[[float], str] = label_of
    if kind is None and raw.role in ("feature", "last") and are_dates(numbers):
        spell = with_zeros
    elif kind is None and _are_numbered_labels(numbers, raw.role):
        kind = "discrete"
    elif kind in (None, "continuous"):
        return Column(raw.name, "continuous", raw.role, numbers.astype(float, copy=False))
    texts = Labelled.of_numbers(numbers, spell)
    return _from_texts(attrs.evolve(raw, kind=kind), texts, source)


def _without_unknown_numbers(numbers: Array, source: Source, options: Options) -> Array:
    """The numbers with NaN for those that the user listed in `unknown`."""
    words = options.unknown
    if options.decimal == "," or source.has_decimal_commas:
        words = [word.replace(",", ".") for word in words]
    marks = [float(word) for word in words if is_number(word)]
    if not marks:
        return numbers
    is_mark = np.isin(numbers, np.array(marks, numbers.dtype))
    return np.where(is_mark, np.nan, numbers)


def _are_numbered_labels(numbers: Array, role: str) -> bool:
    """Whether they are 0 and 1; or a class of a few whole numbers, which recur."""
    if not are_whole(numbers) or np.isnan(numbers).all():
        return False
    if role not in ("class", "last"):
        return bool(np.nanmax(numbers) <= 1 and np.nanmin(numbers) >= 0)
    known = numbers[~np.isnan(numbers)]
    classes = len(np.unique(known))
    if classes <= _FEW_CLASSES:
        return True
    return classes <= _MOST_NUMBERED_CLASSES and len(known) >= _ROWS_PER_NUMBERED_CLASS * classes


def _without_unknown_words(texts: Labelled, raw: RawColumn) -> Labelled:
    """The column with NA, nan, #DIV/0! and their like made unknown, unless they are labels."""
    is_mark = texts.among(NO_NUMBER)
    if not raw.is_informal or not is_mark.any():
        return texts
    is_number_or_mark = is_mark | texts.matching(ANY_NUMBER)
    if not raw.values and not is_mark.all() and is_number_or_mark.all():
        return texts.without(is_mark)

    # Among words, only what programs write is unknown: Na and null may be labels.
    is_mark &= texts.matching("NA|nan|NaN|<NA>|#.*")
    is_code = texts.matching("[A-Z]{2,6}") & ~texts.among(_PLAIN_WORDS)
    if not is_mark.all() and (is_mark | is_code).all():  # NA beside EMEA is North America
        is_mark &= ~texts.matching("NA")
    is_declared = to_numpy(pc.is_in(texts.labels, text_array(raw.values)))
    return texts.without(is_mark & ~is_declared)


def _from_texts(raw: RawColumn, texts: Labelled, source: Source) -> Column:
    """Texts are labels, unless the column is, or had better be, a meta."""
    if raw.kind == "string" or (raw.kind is None and raw.role == "meta"):
        return _text_column(raw, texts, reason="")
    if raw.kind is None and raw.role != "class" and (reason := why_not_texts(raw.name, texts)):
        return _text_column(raw, texts, reason)
    return discrete_column(raw, texts, source)


def _text_column(raw: RawColumn, texts: Labelled, reason: str) -> Column:
    cells = texts.spread(to_numpy(texts.labels), None, object)
    return Column(raw.name, "string", "meta", cells, reason=reason)
