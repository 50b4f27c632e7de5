"""A table's features as columns of numbers.

In this package a dense matrix is held transposed, as columns by rows, like a table's own cells.

A *slot* numbers a label among those of all discrete features, as `Slots` does. Each feature's first
slot is for its unknown value. A *gap* is an unknown number.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Table
from satsuma.linear.survey import Survey, survey
from satsuma.statistics import Slots

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Finding the principal axes takes the cube of the number of columns. So beyond MOST_LABELS in all,
# a feature with more than MANY_LABELS is not rotated to the axes.
MOST_LABELS = 1000
MANY_LABELS = 50
# A label with this share of the rows is worth leaving implicit, for the memory that it saves.
_DOMINANT = 0.75
_CELLS_IN_A_BATCH = 2**18


def batches(rows: int, width: int, least: int = 256) -> list[slice]:
    """The rows, in batches that are short enough to be made dense."""
    step = max(least, _CELLS_IN_A_BATCH // max(1, width))
    return [slice(start, start + step) for start in range(0, rows, step)]


def numbers_of(data: Table, origin: Array, scales: Array, with_gaps: Array) -> Array:
    """The continuous features less `origin` and times `scales`, with 0 for unknown.

    Then, for each feature at the positions `with_gaps`, a column that is 1 where it is known.
    """
    features = data.domain.continuous_features
    columns = np.empty((len(features) + len(with_gaps), len(data)))
    for which, block in data.blocks(features):
        np.subtract(block, origin[which, None], out=columns[which])
        columns[which] *= scales[which, None]
    for known, at in zip(columns[len(features) :], with_gaps):
        known[:] = ~np.isnan(columns[at])
        columns[at, known == 0] = 0
    return columns


def indicators_of(data: Table, slots: Array) -> csr_array:
    """A sparse matrix of rows by the given slots, with 1 where the row has that label."""
    from scipy.sparse import csr_array

    numbering = Slots.of(data.domain)
    column_of_slot = np.full(numbering.total, -1, dtype=np.int32)
    column_of_slot[slots] = np.arange(len(slots))
    cells = np.empty((len(data), len(numbering.sizes)), dtype=np.int32)
    for which, block in numbering.of_cells(data):
        cells[:, which] = column_of_slot[block].T
    is_wanted = cells >= 0
    row_starts = np.append(0, is_wanted.sum(axis=1).cumsum())
    ones = np.ones(row_starts[-1])
    return csr_array((ones, cells[is_wanted], row_starts), (len(data), len(slots)))


@attrs.frozen(eq=False, slots=False)
class Columns:
    """The encoded columns of a table, all centred, in this order:

    1. each number, standardised, with 0 where it is unknown;
    2. for each number that is sometimes unknown, an indicator of its being known;
    3. an indicator for each label that occurs, but for each feature's *base* label;
    4. an indicator for each label that occurs in a feature with very many.

    The first two kinds are dense. The first three are rotated to their principal axes.
    """

    data: Table
    survey: Survey
    #: Each row's share of the total weight.
    shares: Array
    #: 1 / the standard deviation of each number, or 0 for a constant.
    scales: Array
    #: The positions of the numbers that are sometimes unknown, and how often each is known.
    with_gaps: Array
    known_shares: Array
    #: The slot of each label's indicator, and its share of the weight.
    slots: Array
    label_shares: Array
    #: The slots of the base labels, which follow from the other labels of their features.
    bases: Array
    #: The number of columns of the last kind.
    unrotated: int

    @classmethod
    def of(cls, data: Table) -> Columns:
        """The columns that suit a training table."""
        found = survey(data)
        total = data.weights.sum()
        with_gaps = np.flatnonzero(found.has_gaps)
        seen = np.flatnonzero(found.counts)
        features = Slots.of(data.domain).features_at(seen)
        is_unrotated = (np.bincount(features)[features] > MANY_LABELS) & (len(seen) > MOST_LABELS)
        is_base = _is_base(features, found.counts[seen] / total) & ~is_unrotated
        slots = np.append(seen[~is_unrotated & ~is_base], seen[is_unrotated])
        return cls(
            data=data,
            survey=found,
            shares=data.weights / total,
            scales=ratio(1, np.sqrt(found.moments.variance())),
            with_gaps=with_gaps,
            known_shares=found.moments.weight[with_gaps] / total,
            slots=slots,
            label_shares=found.counts[slots] / total,
            bases=seen[is_base],
            unrotated=int(is_unrotated.sum()),
        )

    @property
    def dense(self) -> int:
        """The number of dense columns."""
        return len(self.scales) + len(self.with_gaps)

    @property
    def rotated(self) -> int:
        """The number of columns that are rotated to their axes."""
        return self.dense + len(self.slots) - self.unrotated

    @property
    def rotated_slots(self) -> Array:
        """The slots of the indicators among those."""
        return self.slots[: len(self.slots) - self.unrotated]

    @property
    def numbering(self) -> Slots:
        """The slots of the discrete features."""
        return Slots.of(self.data.domain)

    @cached_property
    def numbers(self) -> Array:
        """The dense columns."""
        columns = numbers_of(self.data, self.survey.moments.mean, self.scales, self.with_gaps)
        columns[len(self.scales) :] -= self.known_shares[:, None]
        return columns

    @cached_property
    def indicators(self) -> csr_array:
        """The columns of the labels. To stay sparse, they are centred only in products."""
        return indicators_of(self.data, self.slots)

    @cached_property
    def batches(self) -> list[slice]:
        """The rows, in batches that are short enough for `along`."""
        return batches(len(self.data), self.rotated)

    def along(self, axes: Array, rows: slice | Array) -> Array:
        """The positions of some rows along axes of the rotated columns, as axes by rows."""
        positions: Array = axes[: self.dense].T @ self.numbers[:, rows]
        if labels := len(self.rotated_slots):
            positions += (self.indicators[rows, :labels] @ axes[self.dense :]).T
            positions -= (self.label_shares[:labels] @ axes[self.dense :])[:, None]
        return positions

    def squared_lengths(self) -> Array:
        """Each row's squared distance from the mean row, as the ridge measures it."""
        shares = self.survey.counts / self.data.weights.sum()
        # A row's centred indicators are 1 - share at each of its labels, and -share at all others.
        of_labels = (
            self.numbering.add_up(self.data, 1 - 2 * shares[:, None])[:, 0] + shares @ shares
        )
        return np.asarray(np.einsum("cr,cr->r", self.numbers, self.numbers) + of_labels)

    def balanced(self, matrix: Array) -> Array:
        """M^(-1/2) times a matrix that has a row for each rotated column.

        A ridge must treat all L labels of a feature alike, whichever is the base. So it penalises
        the squared distances of their effects from their mean. For the L - 1 slopes b that is
        b'Mb, with M = I - 11'/L. On columns that are multiplied by M^(-1/2) = I + 11'/(√L + 1),
        it is an ordinary sum of squares.
        """
        if not len(self.rotated_slots):
            return matrix
        features = self.numbering.features_at(self.rotated_slots)
        _, starts, sizes = np.unique(features, return_index=True, return_counts=True)
        sums = np.add.reduceat(matrix[self.dense :], starts)
        result = matrix.copy()
        result[self.dense :] += (sums / (np.sqrt(sizes + 1) + 1)[:, None]).repeat(sizes, axis=0)
        return result

    def label_effects(self, slopes: Array) -> Array:
        """From the slopes of the indicators, effects by slot that add up to 0 in each feature.

        The slopes are indicators by outcomes. A label that does not occur gets 0.
        """
        effects = np.zeros((self.numbering.total, slopes.shape[1]))
        effects[self.slots] = slopes
        seen = np.flatnonzero(self.survey.counts)
        features = self.numbering.features_at(seen)
        means = np.add.reduceat(effects, self.numbering.starts) / np.bincount(features)[:, None]
        effects[seen] -= means[features]
        return effects


def _is_base(features: Array, shares: Array) -> Array:
    """Of the labels that occur: a feature's dominant one, or else its first.

    The choice changes no result. The most frequent label would often differ between folds, and
    their cross-products could then not be merged.
    """
    is_dominant = shares > _DOMINANT
    has_dominant = np.bincount(features, is_dominant)[features] > 0
    is_first = np.diff(features, prepend=-1) > 0
    return np.where(has_dominant, is_dominant, is_first)
