"""From a column's texts to its list of labels, in which each label has one spelling."""

import re
from collections import defaultdict

import numpy as np

from satsuma.errors import listing
from satsuma.files.labelled import Labelled
from satsuma.files.source import Column, RawColumn, Source
from satsuma.labels import Matcher, label_key, name_key, sort_labels

_whole_with_a_point = re.compile(r"(-?\d+)\.0+").fullmatch


def discrete_column(raw: RawColumn, texts: Labelled, source: Source) -> Column:
    """The column with its declared labels in their order, and then the others, sorted."""
    labels = texts.labels.to_pylist()
    if raw.is_typed:
        labels = _as_declared(labels, raw.values)
    # Where no label recurs, two spellings may well be two names.
    if raw.kind is None and np.count_nonzero(texts.rows >= 0) > len(labels):
        _refuse_case_twins(raw, texts, labels, source)
    values = (*raw.values, *sort_labels(set(labels) - set(raw.values)))
    positions = {value: at for at, value in enumerate(values)}
    smallest_type = np.min_scalar_type(-1 - len(values))
    cells = texts.spread([positions[label] for label in labels], -1, smallest_type)
    return Column(raw.name, "discrete", raw.role, cells, values)


def _as_declared(labels: list[str], declared: tuple[str, ...]) -> list[str]:
    """Each label as it was declared. And 2.0 is 2, if that is a label too."""
    matcher = Matcher(declared, label_key)
    found = set(labels)

    def respelled(label: str) -> str:
        position = matcher.find(label)
        if position is not None:
            return declared[position]
        whole = _whole_with_a_point(label)
        return whole[1] if whole and whole[1] in found else label

    return [respelled(label) for label in labels]


def _refuse_case_twins(raw: RawColumn, texts: Labelled, labels: list[str], source: Source) -> None:
    spellings = defaultdict(set)
    for label in labels:
        # In a feature, short codes such as the genotypes Aa and AA differ by case on purpose.
        if raw.role != "feature" or len(label) > 2:
            spellings[name_key(label).removesuffix(".")].add(label)
    for twins in (twins for twins in spellings.values() if len(twins) > 1):
        rows = [texts.first(np.array([label == twin for label in labels]))[0] for twin in twins]
        raise source.error(
            f"the labels {listing(sorted(twins))} differ only in case or style. Spell them alike; "
            f"pass types={{{raw.name!r}: 'discrete'}} to keep them apart; or, if they are "
            f"names, pass metas=[{raw.name!r}].",
            raw,
            sorted(rows)[1],
        )
