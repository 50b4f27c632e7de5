"""Frequency tables, whose weights are numbers of rows."""

from functools import reduce
from itertools import accumulate

import numpy as np

from satsuma.arrays import Array
from satsuma.data.domain import Domain
from satsuma.data.matching import distinct_values
from satsuma.data.rows import Rows
from satsuma.errors import DataError

MOST_REPEATED_ROWS = 100_000_000
# With this many equal pairs expected, the chance of finding none is below 1 in 100.
_EXPECTED_TWINS = 5


def judged(domain: Domain, rows: Rows) -> Rows:
    """Newly weighted rows, marked if they are a frequency table.

    Its mark is whole weights on rows that are all different, though many differ only in the class:
    so many that single observations would have had twins. Rows that the features do not tell apart
    may differ in their groups and metas, of which those with the fewest values are tried first.
    """
    weights = rows.weights
    if weights is None or not len(domain) or not rows.size or (weights % 1).any():
        return rows
    if weights.min() == weights.max():
        return rows
    *features, y = map(rows.column, domain)
    aside = [distinct_values(meta, rows.column(meta))[1] for meta in domain.metas]
    if rows.groups is not None:
        aside.append(np.unique(rows.groups, return_inverse=True)[1])
    of_features = reduce(_mixed, features, np.zeros(rows.size, np.uint64))
    for keys in accumulate(sorted(aside, key=np.max), _mixed, initial=of_features):
        if not _equal_pairs(_mixed(keys, y)):
            chance = _equal_pairs(y) / (rows.size * (rows.size - 1) / 2)
            rows.are_counts = _equal_pairs(keys) * chance >= min(_EXPECTED_TWINS, rows.size / 8)
            break
    return rows


def _mixed(keys: Array, column: Array) -> Array:
    """A 64-bit hash of each row, taken one column further."""
    bits = np.where(column == column, column + 0.0, np.inf).view(np.uint64)
    mixed: Array = (keys ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    return mixed


def _equal_pairs(keys: Array) -> float:
    counts = np.unique(keys, return_counts=True)[1]
    return float(counts @ (counts - 1) / 2)


def repeated(rows: Rows) -> Rows:
    """See `Table.repeat`."""
    if rows.weights is None:
        return rows
    if len(broken := np.flatnonzero(rows.weights % 1)):
        raise DataError(
            f"repeat needs whole weights, but row {broken[0]} has {rows.weights[broken[0]]:.17g}. "
            "Round them if they are counts."
        )
    if rows.weights.sum() > MOST_REPEATED_ROWS:
        raise DataError(
            f"repeat would give {rows.weights.sum():,.0f} rows, and the limit is "
            f"{MOST_REPEATED_ROWS:,}. Divide the counts by one number, and round them."
        )
    chosen = np.arange(rows.size).repeat(rows.weights.astype(np.intp))
    return Rows(rows.cells, None, rows.groups, rows.index).choose(chosen)
