"""From a column's texts to its list of labels, in which each label has one spelling."""

import re

import numpy as np

from satsuma.errors import DataError, listing
from satsuma.files.labelled import Labelled
from satsuma.files.source import Column, RawColumn, Source, to_numpy
from satsuma.labels import Matcher, label_key, sort_labels, spellings_to_merge

_whole_with_a_point = re.compile(r"(-?\d+)\.0+").fullmatch


def discrete_column(raw: RawColumn, texts: Labelled, source: Source) -> Column:
    """The column with its declared labels in their order, and then the others, sorted."""
    labels = texts.labels.to_pylist()
    if raw.is_informal:
        labels = _as_declared(labels, raw.values)
    merged = spellings_to_merge(labels, texts.rows) if raw.kind is None else {}
    labels = [merged.get(label, label) for label in labels]
    values = (*raw.values, *sort_labels(set(labels) - set(raw.values)))
    if merged and len(values) == 1:
        raise _question_on_one_label(raw, texts, source)

    positions = {value: at for at, value in enumerate(values)}
    smallest_type = np.min_scalar_type(-1 - len(values))
    cells = texts.spread([positions[label] for label in labels], -1, smallest_type)
    # A model whose training file kept the spellings apart must still get them apart.
    written = texts.spread(to_numpy(texts.labels), None, object) if merged else None
    pairs = tuple(sorted(merged.items()))
    return Column(raw.name, "discrete", raw.role, cells, values, written=written, merged=pairs)


def _as_declared(labels: list[str], declared: tuple[str, ...]) -> list[str]:
    """Each label as it was declared. And 2.0 is 2, if that is a label too."""
    matcher = Matcher(declared, label_key)
    found = set(labels)

    def respelled(label: str) -> str:
        position = matcher.find_label_or_code(label)
        if position is not None:
            return declared[position]
        whole = _whole_with_a_point(label)
        return whole[1] if whole and whole[1] in found else label

    return [respelled(label) for label in labels]


def _question_on_one_label(raw: RawColumn, texts: Labelled, source: Source) -> DataError:
    """If case is all that varies in a column, it may well be what the column means."""
    row, _ = texts.first(np.arange(len(texts.labels)) > 0)
    return source.error(
        f"the labels {listing(sorted(texts.labels.to_pylist()))} differ only in case or a final "
        "period, and there is no other. Spell them alike, or pass "
        f"types={{{raw.name!r}: 'discrete'}} to keep them apart.",
        raw,
        row,
    )
