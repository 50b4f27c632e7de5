"""Deciding what a raw column holds: numbers, labels or free text."""

import re
from collections import defaultdict
from collections.abc import Callable

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.errors import listing
from satsuma.files.dates import with_zeros
from satsuma.files.frames import simplify
from satsuma.files.labelled import Labelled
from satsuma.files.numbers import ANY_NUMBER, INFINITE, are_whole, plain_numbers, typed_numbers
from satsuma.files.options import Options
from satsuma.files.roles import are_dates, why_not_texts
from satsuma.files.source import Arrow, Column, RawColumn, Source, longest, text_array, to_numpy
from satsuma.labels import NO_NUMBER, Matcher, is_number, label_key, label_of, name_key, sort_labels
from satsuma.limits import check_limit

_MOST_NUMBERED_CLASSES = 20
# A file of so few cells may lack the labels that would show a column not to be numbers.
_FEW_CELLS = 10_000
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
    numbers = plain_numbers(column, source, decimal, unknown) if wants_numbers else None
    if numbers is None:
        texts = Labelled.of(column, unknown)
        where = f"{source.name}, column {column.name!r:.80}"
        check_limit(where, "bytes in one cell", longest(texts.labels))
        numbers = typed_numbers(texts, column, source, decimal) if wants_numbers else None
    if numbers is None:
        read = _from_texts(column, _without_no_labels(texts, column), source)
    else:
        read = _from_numbers(column, numbers, source, options)
    is_short = len(read.cells) * len(source.columns) <= _FEW_CELLS
    keeps_text = is_short and numbers is not None and column.kind is None
    return _with_spellings(read, column.cells, options, keeps_text) if column.is_typed else read


def _with_spellings(read: Column, cells: Arrow, options: Options, keeps_text: bool) -> Column:
    """Keep what was lost of cells that a model, which learned from another file, has as labels."""
    if read.kind == "string":
        is_lost = ~read.cells.astype(bool)
    else:
        is_lost = read.cells < 0 if read.kind == "discrete" else np.isnan(read.cells)
    if np.count_nonzero(is_lost) > cells.null_count:
        rows, texts = np.flatnonzero(is_lost), pc.utf8_trim_whitespace(cells.filter(is_lost))
        words = set(pc.unique(texts).drop_null().to_pylist()) - set(options.unknown)
        lost = {word: rows[to_numpy(pc.equal(texts, word), False)] for word in words}
        read = attrs.evolve(read, lost=lost)
    if keeps_text:
        written = pc.if_else(is_lost, None, pc.utf8_trim_whitespace(cells))
        read = attrs.evolve(read, written=to_numpy(written))
    return read


def _from_numbers(column: RawColumn, numbers: Array, source: Source, options: Options) -> Column:
    words = options.unknown
    if options.decimal == "," or source.has_decimal_commas:
        words = [word.replace(",", ".") for word in words]
    if marks := [float(word) for word in words if is_number(word)]:
        numbers = np.where(np.isin(numbers, np.array(marks, numbers.dtype)), np.nan, numbers)
    kind = column.kind
    if (infinite := np.isinf(numbers)).any():
        if options.metas is not True:
            raise source.error(INFINITE, column, int(infinite.argmax()))
        kind = "string"  # an error only if a model turns out to need this column
    known = ~np.isnan(numbers)
    spell: Callable[[float], str] = label_of
    if kind is None and column.role in ("feature", "last") and are_dates(numbers):
        spell = with_zeros
    elif kind is None and known.any() and _are_numbered_labels(numbers, column.role):
        kind = "discrete"
    elif kind in (None, "continuous"):
        return Column(column.name, "continuous", column.role, numbers.astype(float, copy=False))
    distinct = np.unique(numbers[known])
    rows = np.where(known, np.searchsorted(distinct, numbers), -1)
    texts = Labelled(text_array(list(map(spell, distinct))), rows)
    return _from_texts(attrs.evolve(column, kind=kind), texts, source)


def _are_numbered_labels(numbers: Array, role: str) -> bool:
    """Whether they are 0 and 1; or a class of a few whole numbers, which recur."""
    if not are_whole(numbers):
        return False
    if role in ("class", "last"):
        known = numbers[~np.isnan(numbers)]
        count = len(np.unique(known))
        return count < 5 or count <= min(_MOST_NUMBERED_CLASSES, len(known) / 1.5)
    return bool(np.nanmax(numbers) <= 1 and np.nanmin(numbers) >= 0)


def _without_no_labels(texts: Labelled, column: RawColumn) -> Labelled:
    """The column with NA, nan, #DIV/0! and their like made unknown, unless they are labels."""
    marks, is_na = texts.among(NO_NUMBER), texts.matching("NA")
    if not column.is_typed or not marks.any():
        return texts
    if not column.values and not marks.all() and (marks | texts.matching(ANY_NUMBER)).all():
        return texts.without(marks)
    marks &= texts.matching("NA|nan|NaN|<NA>|#.*")
    codes = texts.matching("[A-Z]{2,6}") & ~texts.among(_PLAIN_WORDS)
    if not marks.all() and (marks | codes).all():
        marks &= ~is_na
    return texts.without(marks & ~to_numpy(pc.is_in(texts.labels, text_array(column.values))))


def _from_texts(column: RawColumn, texts: Labelled, source: Source) -> Column:
    is_guessed = column.kind is None and column.role != "class"
    reason = why_not_texts(column.name, texts) if is_guessed and column.role != "meta" else ""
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
    # Where no label recurs, two spellings may well be two names.
    if column.kind is None and np.count_nonzero(texts.rows >= 0) > len(labels):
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
            f"the labels {listing(sorted(twins))} differ only in case or style. Spell them alike; "
            f"pass types={{{column.name!r}: 'discrete'}} to keep them apart; or, if they are "
            f"names, pass metas=[{column.name!r}].",
            column,
            sorted(rows)[1],
        )
