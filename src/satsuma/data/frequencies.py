"""Frequency tables, whose weights are numbers of rows.

The mark of one is whole weights on rows that are all different, though many differ only in the
class: so many that single observations would have had twins.
"""

from collections.abc import Sequence

import numpy as np

from satsuma.arrays import Array
from satsuma.data.domain import Domain
from satsuma.data.matching import distinct_values
from satsuma.data.rows import Rows
from satsuma.errors import DataError

MOST_REPEATED_ROWS = 100_000_000
# With this many equal pairs expected, the chance of finding none is below 1 in 100.
_EXPECTED_TWINS = 5
# A small table cannot be expected to have as many, so this many for each row will do.
_EXPECTED_TWINS_PER_ROW = 1 / 8
# 2**64 divided by the golden ratio, as in Fibonacci hashing.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def judged(domain: Domain, rows: Rows, ignored: Sequence[Array] = ()) -> Rows:
    """Newly weighted rows, marked if they are a frequency table.

    `ignored` has the columns that were left out in reading, with a number for each value.
    """
    if len(domain) and _may_be_counts(rows.weights) and _has_the_mark(domain, rows, ignored):
        rows.are_counts = True
    return rows


def _may_be_counts(weights: Array | None) -> bool:
    """Whether weights are whole, and not all equal."""
    if weights is None or not len(weights):
        return False
    return not (weights % 1).any() and bool(weights.min() < weights.max())


def _has_the_mark(domain: Domain, rows: Rows, ignored: Sequence[Array]) -> bool:
    *features, y = [rows.column(variable) for variable in domain]
    keys = np.zeros(rows.size, np.uint64)
    for column in features:
        keys = _hashed_with(keys, column)
    # Rows that the features do not tell apart may differ in other columns. Those with the fewest
    # values are tried first, because an id would tell any rows apart.
    further_columns = iter(sorted([*_metas_and_groups(domain, rows), *ignored], key=np.max))
    while _equal_pairs(_hashed_with(keys, y)):
        further = next(further_columns, None)
        if further is None:
            return False
        keys = _hashed_with(keys, further)

    all_pairs = rows.size * (rows.size - 1) / 2
    chance_of_equal_class = _equal_pairs(y) / all_pairs
    expected_twins = _equal_pairs(keys) * chance_of_equal_class
    return expected_twins >= min(_EXPECTED_TWINS, _EXPECTED_TWINS_PER_ROW * rows.size)


def _metas_and_groups(domain: Domain, rows: Rows) -> list[Array]:
    """The metas and the groups, with a number for each value."""
    columns = []
    for meta in domain.metas:
        stored = rows.column(meta)
        # The column that gave the weights says how often a row occurred, not which row it is.
        gave_the_weights = rows.weights is not None and np.array_equal(stored, rows.weights)
        if not gave_the_weights:
            columns.append(distinct_values(meta, stored)[1])
    if rows.grouping is not None:
        columns.append(rows.grouping.numbers)
    return columns


def _hashed_with(keys: Array, column: Array) -> Array:
    """A 64-bit hash of each row, taken one column further."""
    floats = column + 0.0  # which also makes -0.0 equal to 0.0
    bits = np.where(np.isnan(floats), np.inf, floats).view(np.uint64)
    # Shifts fold the high bits, where floats differ, into the low ones.
    mixed: Array = (keys ^ bits ^ (bits >> np.uint64(32))) * _HASH_MULTIPLIER
    mixed ^= mixed >> np.uint64(29)
    return mixed


def _equal_pairs(keys: Array) -> float:
    counts = np.unique(keys, return_counts=True)[1]
    return float(counts @ (counts - 1) / 2)


def repeated(rows: Rows) -> Rows:
    """See `Table.repeat`."""
    if rows.weights is None:
        return rows
    fractional = np.flatnonzero(rows.weights % 1)
    if len(fractional):
        row = fractional[0]
        raise DataError(
            f"repeat needs whole weights, but row {row} has {rows.weights[row]:.17g}. "
            "Round them if they are counts."
        )
    if rows.weights.sum() > MOST_REPEATED_ROWS:
        raise DataError(
            f"repeat would give {rows.weights.sum():,.0f} rows, and the limit is "
            f"{MOST_REPEATED_ROWS:,}. Divide the counts by one number, and round them."
        )
    chosen = np.arange(rows.size).repeat(rows.weights.astype(np.intp))
    return rows.with_weights(None).choose(chosen)
