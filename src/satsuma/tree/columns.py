"""The features in the forms in which splits are sought: as ranks, or as flags.

Features and labels are put in the order of their names, which thereby settles ties between splits.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Table, Variable
from satsuma.tree.level import Level

#: Work on this many cells at a time stays in the processor's cache.
CELLS_AT_ONCE = 2**16
# Fewer labels than this may all be different by chance, and so need not be ids.
_FEWEST_IDS = 20

LOW = 0
HIGH = 1
UNKNOWN = 2
VALUES_OF_A_FLAG = 3


class Block(NamedTuple):
    """A few columns, as the ranks of their values."""

    #: The position of each column's feature.
    features: Array
    #: Columns by rows.
    ranks: Array


class Flags(NamedTuple):
    """The features with at most two known values, such as whether a text has a word.

    Most cells of such a column have its usual value, so sums visit only the other, rare cells.
    """

    features: Array
    #: Flags by rows: `LOW`, `HIGH` or `UNKNOWN`.
    values: Array
    usual_value: Array
    #: The rare cells, flag by flag.
    rare_flag: Array
    rare_row: Array

    def in_parts(self, size: int) -> Iterator["Flags"]:
        """So many flags at a time."""
        for start in range(0, len(self.features), size):
            part = slice(start, start + size)
            cells = slice(*np.searchsorted(self.rare_flag, [start, start + size]))
            yield Flags(
                self.features[part],
                self.values[part],
                self.usual_value[part],
                self.rare_flag[cells] - start,
                self.rare_row[cells],
            )

    def tally(self, level: Level) -> Callable[[Array], Array]:
        """A function that sums a number of each row of the level, by flag, value and node."""
        place_in_level = np.full(self.values.shape[1], -1)
        place_in_level[level.rows] = np.arange(len(level.rows))
        is_in_level = place_in_level[self.rare_row] >= 0
        flag = self.rare_flag[is_in_level]
        row = self.rare_row[is_in_level]
        place = place_in_level[row]
        shape = (len(self.features), VALUES_OF_A_FLAG, level.nodes)
        bins = np.ravel_multi_index((flag, self.values[flag, row], level.node[place]), shape)

        def sums(by_row: Array) -> Array:
            totals = np.bincount(bins, by_row[place], np.prod(shape)).astype(float).reshape(shape)
            the_rest = level.sums(by_row) - totals.sum(axis=1)  # what the rare cells leave
            totals[np.arange(len(totals)), self.usual_value] = the_rest
            return totals

        return sums


class Columns(NamedTuple):
    """The features that can split the rows."""

    flags: Flags
    labels: list[Block]
    numbers: list[Block]
    #: How many features vary.
    varying: int
    #: For each row, the sum of its ranks in those features. It orders classes without their names.
    rank_sums: Array


def columns_of(data: Table, counts: Array) -> Columns:
    """Sort the features into flags, labels and numbers. Constants and ids are left out."""
    features = data.domain.features
    flags: list[tuple[int, Array]] = []
    labels: list[tuple[int, Array]] = []
    numbers: list[tuple[int, Array]] = []
    varying = 0
    rank_sums = np.zeros(len(data))
    for at in np.argsort([feature.name for feature in features]):
        feature = features[at]
        is_unknown = np.isnan(data.X[:, at])
        ranks, known_values = _ranks(data.X[:, at], feature)
        is_constant = not ranks.any()
        if is_constant:
            continue
        varying += 1
        rank_sums += ranks
        if known_values <= 2:
            flags.append((at, np.where(is_unknown, UNKNOWN, ranks).astype(np.int8)))
        elif isinstance(feature, Discrete):
            if not _is_id(ranks, data, counts):
                labels.append((at, ranks))  # an unknown label is one more label
        else:
            # Unknown numbers rank last. To try them on the left too, a copy has them first.
            if is_unknown.any():
                numbers.append((at, np.where(is_unknown, 0, ranks + 1)))
            numbers.append((at, ranks))
    size = max(1, CELLS_AT_ONCE // len(data))
    return Columns(
        flags=_flags(flags, len(data)),
        labels=_blocks(labels, size),
        numbers=_blocks(numbers, size),
        varying=varying,
        rank_sums=rank_sums,
    )


def _ranks(x: Array, feature: Variable) -> tuple[Array, int]:
    """Each cell's rank among the column's values, with unknowns last; and how many are known."""
    if isinstance(feature, Discrete):
        is_known = ~np.isnan(x)
        rank_by_name = np.argsort(np.argsort(feature.values))
        x = x.copy()
        x[is_known] = rank_by_name[x[is_known].astype(np.intp)]
    values, ranks = np.unique(x, return_inverse=True)
    return ranks, int(np.count_nonzero(~np.isnan(values)))


def _is_id(labels: Array, data: Table, counts: Array) -> bool:
    """Whether no label recurs in another row, or group. No new row is then expected to have one."""
    number_of_labels = labels.max() + 1
    if number_of_labels < _FEWEST_IDS:
        return False
    if data.groups is None:
        return bool(counts.sum() == number_of_labels)
    labels_of_groups = np.unique(data.sampling_units * number_of_labels + labels)
    return bool(len(labels_of_groups) == number_of_labels)


def _blocks(columns: list[tuple[int, Array]], size: int) -> list[Block]:
    blocks = []
    for start in range(0, len(columns), size):
        features, ranks = zip(*columns[start : start + size])
        blocks.append(Block(np.array(features), np.array(ranks)))
    return blocks


def _flags(columns: list[tuple[int, Array]], rows: int) -> Flags:
    features = np.array([at for at, _ in columns], dtype=np.intp)
    values = np.array([column for _, column in columns], dtype=np.int8).reshape(-1, rows)
    usual_value = np.array([np.bincount(column).argmax() for column in values], dtype=np.int8)
    rare_flag, rare_row = np.nonzero(values != usual_value[:, None])
    return Flags(features, values, usual_value, rare_flag, rare_row)
