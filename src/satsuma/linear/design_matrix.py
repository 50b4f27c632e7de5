"""The design matrix X, which both regressions reach only through its products.

X has a column of ones, then the principal axes of the encoded `Columns`, then any indicators that
were too many to rotate. The rotation changes no fit and no ridge. It drops what is redundant, and
makes X'WX diagonal but for those last indicators. W holds the rows' shares of the weight.

*Parameters* are the coefficients of X, and *scores* are X times them. There may be several sets of
either, as for several classes. Each set is then a row of an array.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.linear.axes import Axes, principal_axes
from satsuma.linear.columns import Columns
from satsuma.statistics import evidence

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Up to this many cells, products are quickest with X made whole.
_SMALL = 2**18
# Conjugate gradients need one step for each unknown, and more in floating point.
_SPARE_STEPS = 100


@attrs.frozen(eq=False, slots=False)
class Design:
    """The design matrix of a training table."""

    columns: Columns
    axes: Axes

    @classmethod
    def of(cls, data: Table) -> Design:
        """The design with all of the table's features, as they are."""
        columns = Columns.of(data)
        return cls(columns, principal_axes(columns))

    def without(self, positions: Array) -> Design:
        """The design without the axes at these positions."""
        directions = np.delete(self.axes.directions, positions, axis=1)
        variances = np.delete(self.axes.variances, positions)
        return Design(self.columns, Axes(directions, variances, None))

    @property
    def data(self) -> Table:
        """The training table."""
        return self.columns.data

    @property
    def shares(self) -> Array:
        """The diagonal of W, which adds up to 1."""
        return self.columns.shares

    @property
    def width(self) -> int:
        """The number of columns of X."""
        return self.rotated_width + self.columns.unrotated

    @property
    def rotated_width(self) -> int:
        """The number of columns of X up to the last axis."""
        return 1 + len(self.axes.variances)

    @cached_property
    def diagonal(self) -> Array:
        """The diagonal of X'WX. An indicator that is not rotated has its share, which is near."""
        unrotated = self.columns.label_shares[len(self.columns.rotated_slots) :]
        return np.concatenate([[1], self.axes.variances, unrotated])

    @cached_property
    def is_slope(self) -> Array:
        """Which parameters a ridge penalises: all but the intercept."""
        return np.arange(self.width) > 0

    @cached_property
    def rows(self) -> int:
        """The number of rows. The cells of a frequency table stand for as many as they count."""
        return round(self.data.weights.sum()) if self.data.is_counted else len(self.data)

    @cached_property
    def single_shares(self) -> Array:
        """Each row's share of the weight; in a frequency table, that of one of a cell's rows."""
        return self.shares / self.data.weights if self.data.is_counted else self.shares

    @cached_property
    def effective_rows(self) -> float:
        """How many equally heavy rows the table is worth."""
        return float(evidence(self.data).sum())

    @cached_property
    def units(self) -> Array:
        """The number of each row's group, or else of the row itself."""
        return self.data.sampling_units

    @cached_property
    def group_count(self) -> int:
        """The number of groups, which is 0 for a table without them."""
        return int(self.units.max()) + 1 if self.data.has_groups else 0

    def at(self, rows: slice | Array) -> Array:
        """Some rows of X up to the last axis, as columns by rows."""
        matrix = self.columns.along(np.insert(self.axes.directions, 0, 0, axis=1), rows)
        matrix[0] = 1
        return matrix

    @cached_property
    def whole(self) -> Array:
        """The same for all rows, for a table that is small enough."""
        return self.at(slice(None))

    @cached_property
    def _is_small(self) -> bool:
        return not self.columns.unrotated and len(self.data) * self.width <= _SMALL

    def slopes(self, parameters: Array) -> Array:
        """The slopes of the encoded columns, for each set of parameters."""
        of_rotated = parameters[:, 1 : self.rotated_width] @ self.axes.directions.T
        return np.hstack([of_rotated, parameters[:, self.rotated_width :]])

    def scores(self, parameters: Array) -> Array:
        """X times each set of parameters."""
        if self._is_small:
            return np.asarray(parameters @ self.whole)
        columns = self.columns
        of_numbers, of_labels = np.hsplit(self.slopes(parameters), [columns.dense])
        scores: Array = of_numbers @ columns.numbers
        if len(columns.slots):
            scores += (columns.indicators @ of_labels.T).T
        scores += parameters[:, :1] - (of_labels @ columns.label_shares)[:, None]
        return scores

    def sums(self, values: Array | csr_array) -> Array:
        """X' times each set of values, which has a number for each row of the table."""
        if self._is_small:
            return np.asarray(values @ self.whole.T)
        columns = self.columns
        totals = values.sum(axis=1)[:, None]
        sums = values @ columns.numbers.T
        if len(columns.slots):
            sums = np.hstack([sums, values @ columns.indicators - totals * columns.label_shares])
        of_rotated, of_unrotated = np.hsplit(sums, [columns.rotated])
        return np.hstack([totals, of_rotated @ self.axes.directions, of_unrotated])

    def by_group(self, values: Array) -> csr_array:
        """A sparse matrix of groups by rows, with each row's value in its group."""
        from scipy.sparse import csr_array

        rows, starts = self._rows_by_group
        return csr_array((values[rows], rows, starts), (len(starts) - 1, len(values)))

    @cached_property
    def _rows_by_group(self) -> tuple[Array, Array]:
        """The rows in the order of their groups, and where each group begins and the last ends."""
        starts = np.append(0, np.bincount(self.units).cumsum())
        return self.units.argsort(kind="stable"), starts

    def solve(
        self,
        weigh: Callable[[Array], Array],
        ridge: float,
        b: Array,
        precondition: Callable[[Array], Array],
        tolerance: float,
    ) -> tuple[Array, Array]:
        """The x for which X' weigh(X x) + ridge x = b, and its scores X x.

        This is the method of preconditioned conjugate gradients (Hestenes and Stiefel, 1952).
        `precondition(b)` is a guess at x. The residual ends at `tolerance` times its first size.
        """
        penalty = ridge * self.is_slope
        x = np.zeros_like(b)
        scores = np.zeros((len(b), len(self.data)))
        residual = b
        direction = precondition(residual)
        size = np.vdot(residual, direction)
        target_size = tolerance**2 * size
        for _ in range(_SPARE_STEPS + 2 * b.size):
            direction_scores = self.scores(direction)
            image = self.sums(weigh(direction_scores)) + penalty * direction
            curvature = np.vdot(direction, image)
            if curvature <= 0:  # nothing is left but rounding error
                break
            step_size = size / curvature
            x = x + step_size * direction
            scores += step_size * direction_scores
            residual = residual - step_size * image
            guess = precondition(residual)
            new_size = np.vdot(residual, guess)
            if new_size <= target_size:
                break
            direction = guess + new_size / size * direction
            size = new_size
        return x, scores
