"""Deciding what a raw column holds: numbers, labels or free text."""

from __future__ import annotations

import re
from collections import defaultdict

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.errors import listing
from satsuma.files.column import Column
from satsuma.files.frames import simplify
from satsuma.files.labelled import Labelled
from satsuma.files.numbers import ANY_NUMBER, INFINITE, are_whole, plain_numbers, typed_numbers
from satsuma.files.options import Options
from satsuma.files.source import RawColumn, Source, longest, may_hold, text_array, to_numpy
from satsuma.labels import NO_NUMBER, Matcher, is_number, label_key, label_of, name_key, sort_labels
from satsuma.limits import check_limit

MOST_NUMBERED_CLASSES = 20

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\pZ?(?:[ap]\.?m\.?)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d\d|\d{4})\.?"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[-/ ]?(?:{_MONTH})[-/, ]*(?:\d\d|\d{{4}})"
    rf"|\d\d?\.? \pL{{3,}}\.? \d{{4}}"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_DATE = rf"(?i)(?:\pL+,? )?(?:{_DAY})(?:[T, ]+{_TIME} ?(?:Z|UTC|GMT|[-+]\d\d:?\d*)?)?"
# Capitals that are no codes, so that NA beside them is unknown, as it is beside R's TRUE and FALSE.
_PLAIN_WORDS = ("true", "false", "yes", "male", "female", "low", "high")


def interpret(column: RawColumn, source: Source, options: Options) -> Column:
    """The column with its kind settled and its cells read."""
    simplify(column, source)
    if not pa.types.is_string(column.cells.type):
        return _from_numbers(column, to_numpy(column.cells), source, options)
    decimal, unknown = options.decimal if column.spelling != "exact" else ".", options.unknown
    if column.is_typed and column.kind != "string":
        unknown = [*unknown, *(mark for mark in source.unknown if mark not in column.values)]
    wants_numbers = column.kind in (None, "continuous")
    mark = decimal or ("," if source.has_decimal_commas else ".")
    if wants_numbers and (numbers := plain_numbers(column, mark, unknown)) is not None:
        return _from_numbers(column, numbers, source, options)

    texts = Labelled.of(column, unknown)
    where = f"{source.name}, column {column.name!r:.80}"
    check_limit(where, "bytes in one cell", longest(texts.labels))
    if wants_numbers and (numbers := typed_numbers(texts, column, source, decimal)) is not None:
        read = _from_numbers(column, numbers, source, options)
    elif column.is_typed and options.metas is not True:
        read = _from_texts(column, _without_no_labels(texts, column), source)
    else:
        read = _from_texts(column, texts, source)
    if "NA" not in read.values and (is_na := texts.matching("NA")).any():
        return attrs.evolve(read, spelled_na=texts.spread(is_na, False, bool))
    return read


def _from_numbers(column: RawColumn, numbers: Array, source: Source, options: Options) -> Column:
    words = options.unknown
    if options.decimal == "," or source.has_decimal_commas:
        words = [word.replace(",", ".") for word in words]
    if marks := [float(word) for word in words if is_number(word)]:
        numbers = np.where(np.isin(numbers, marks), np.nan, numbers)
    kind = column.kind
    if (infinite := np.isinf(numbers)).any():
        if options.metas is not True:
            raise source.error(INFINITE, column, int(infinite.argmax()))
        kind = "string"  # an error only if a model turns out to need this column
    known = ~np.isnan(numbers)
    if kind is None and known.any() and are_whole(numbers):
        is_binary = np.nanmin(numbers) >= 0 and np.nanmax(numbers) <= 1
        is_class = column.role in ("class", "last")
        if is_binary or (is_class and len(np.unique(numbers[known])) <= MOST_NUMBERED_CLASSES):
            kind = "discrete"
    if kind in (None, "continuous"):
        return Column(column.name, "continuous", column.role, numbers)
    distinct = np.unique(numbers[known])
    rows = np.where(known, np.searchsorted(distinct, numbers), -1)
    texts = Labelled(text_array([label_of(x) for x in distinct.tolist()]), rows)
    return _from_texts(attrs.evolve(column, kind=kind), texts, source)


def _without_no_labels(texts: Labelled, column: RawColumn) -> Labelled:
    """The column with NA, nan, #DIV/0! and their like made unknown, unless they are labels."""
    marks, is_na = texts.among(NO_NUMBER), texts.matching("NA")
    if not marks.any():
        return texts
    if not column.values and not marks.all() and (marks | texts.matching(ANY_NUMBER)).all():
        return texts.without(marks)
    marks &= texts.matching("NA|nan|NaN|<NA>|#.*")
    codes = texts.matching("[A-Z]{2,6}") & ~texts.among(_PLAIN_WORDS)
    if not marks.all() and (marks | codes).all():
        marks &= ~is_na
    return texts.without(marks & ~to_numpy(pc.is_in(texts.labels, text_array(column.values))))


def _why_free_text(texts: Labelled) -> str:
    """What shows that a column of undeclared text is not one to learn from, if anything does."""
    if may_hold(texts.labels, "0123456789"):
        counts = texts.counts()
        if 2 * counts[texts.matching(_DATE)].sum() > counts.sum():
            return "it holds dates"
    return "most rows have a label of their own" if texts.names_rows() else ""


def _from_texts(column: RawColumn, texts: Labelled, source: Source) -> Column:
    is_guessed = column.kind is None and column.role != "class"
    reason = _why_free_text(texts) if is_guessed and column.role != "meta" else ""
    if reason or column.kind == "string" or (is_guessed and column.role == "meta"):
        cells = texts.spread(to_numpy(texts.labels), None, object)
        return Column(column.name, "string", "meta", cells, reason=reason)

    labels = texts.labels.to_pylist()
    if column.is_typed:
        declared, found = Matcher(column.values, label_key), set(labels)
        for at, label in enumerate(labels):
            place, whole = declared.find(label), re.fullmatch(r"(-?\d+)\.0+", label)
            if place is not None:
                labels[at] = column.values[place]
            elif whole and whole[1] in found:
                labels[at] = whole[1]
    if column.kind is None:
        _refuse_case_twins(column, texts, labels, source)
    values = (*column.values, *sort_labels(set(labels) - set(column.values)))
    places = {value: at for at, value in enumerate(values)}
    cells = texts.spread([places[x] for x in labels], -1, np.min_scalar_type(-1 - len(values)))
    return Column(column.name, "discrete", column.role, cells, values)


def _refuse_case_twins(
    column: RawColumn, texts: Labelled, labels: list[str], source: Source
) -> None:
    spellings = defaultdict(set)
    for label in labels:
        # In a feature, short codes such as the genotypes Aa and AA differ by case on purpose.
        if column.role != "feature" or len(label) > 2:
            spellings[name_key(label).removesuffix(".")].add(label)
    for twins in (twins for twins in spellings.values() if len(twins) > 1):
        rows = [texts.first(np.array([label == twin for label in labels]))[0] for twin in twins]
        raise source.error(
            f"the labels {listing(sorted(twins))} differ only in case or style. Spell them alike, "
            f"or pass types={{{column.name!r}: 'discrete'}} to keep them apart.",
            column,
            sorted(rows)[1],
        )
