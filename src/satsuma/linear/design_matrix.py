"""The design matrix: a table's features as uncorrelated columns."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Continuous, Table
from satsuma.errors import DataError
from satsuma.linear.products import cross_products, indicators_of, numbers_of, runs, survey
from satsuma.statistics import Slots, evidence

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Finding the axes takes the cube of their number. So beyond MOST_LABELS in all, the indicators of
# features with more than MANY_LABELS stay as they are.
MOST_LABELS = 1000
MANY_LABELS = 50
MOST_AXES = 10_000
# Up to this many cells, products are quickest with X made whole.
_SMALL = 2**18
# With fewer rows, it is quicker to take the cross-products again than to merge them.
_ROWS_TO_MERGE = 10_000
# With this many rows for each parameter, no ridge is clearly better than the plain fit.
_PLENTY = 500


class Design:
    """The matrix X has ones, the principal axes of the encoded columns, then `loose` indicators.

    The encoded columns are the standardised numbers, a mark for each number that is sometimes
    unknown, and an indicator for each label seen, all centred. Turning them to their axes changes
    no ridge, drops what is redundant, and makes X'WX diagonal but for the loose indicators.
    W holds the rows' `shares` of the weight, and `variances` is that diagonal.
    """

    def __init__(self, data: Table) -> None:
        self.data, self.survey = data, survey(data)
        #: How many rows' worth of evidence there is.
        self.amount = float(evidence(data).sum())
        self.groups = None if data.groups is None else data.sampling_units
        total = data.weights.sum()
        self.shares: Array = data.weights / total
        self.scales = ratio(1, np.sqrt(self.survey.moments.variance()))
        self.with_gaps = np.flatnonzero(self.survey.has_gaps)
        self.known_shares = self.survey.moments.weight[self.with_gaps] / total
        self.numbering = Slots.of(data.domain)
        turned, loose = self._seen_slots()
        self.slots, self.loose = np.append(turned, loose), len(loose)
        self.label_shares = self.survey.counts[self.slots] / total
        #: X'Wy for a centred continuous class, where the cross-products gave it.
        self.with_class: Array | None = None
        self.dense = len(self.scales) + len(self.with_gaps)
        width = self.dense + len(turned)
        if min(len(data), width) > MOST_AXES:
            raise DataError(
                f"The table has {len(data):,} rows and {width:,} encoded columns, and a linear "
                f"model needs at most {MOST_AXES:,} of one or the other. Select some features."
            )
        variances, self.axes = self._axes_of_rows() if len(data) < width else self._axes(turned)
        self.variances = np.concatenate([[1], variances, self.label_shares[len(turned) :]])
        self._is_small = not self.loose and len(data) * len(self.variances) <= _SMALL
        #: What screening found: fences, the columns of X that are nearly constant, the numbers and
        #: labels that those rest on, and the greatest variance of an axis that was dropped.
        self.fences: dict[Continuous, Array] = {}
        self.notes: list[str] = []
        self.is_faint = np.zeros(len(self.variances), dtype=bool)
        self.is_fragile = np.zeros(len(data.domain.features), dtype=bool)
        self.dropped = 0.0

    def drop(self, axes: Array) -> None:
        """Do without the axes at these positions."""
        self.dropped = self.variances[1 + axes].max()
        self.axes = np.delete(self.axes, axes, axis=1)
        self.variances = np.delete(self.variances, 1 + axes)
        self.is_faint = np.delete(self.is_faint, 1 + axes)
        self.with_class = None
        vars(self).pop("lines", None)

    @property
    def penalised(self) -> Array:
        """1 for the slopes, and 0 for the intercept."""
        return np.arange(len(self.variances)) > 0

    def ridges(self) -> Array:
        """1000, 500, 200, 100 and so on, down to a ridge that is slight on the faintest axis."""
        least = int(np.log10(min(1e-5, self.variances.min() / 30)))
        powers = range(2, least - 2, -1)
        return np.array([1000, *(float(f"{m}e{e}") for e in powers for m in (5, 2, 1))])

    def needs_no_search(self, rows_each: float) -> bool:
        """Whether the plain fit is safe with so many rows' worth for each parameter."""
        return not self.fences and rows_each > _PLENTY

    def features_at(self, slots: Array) -> Array:
        """The position, among the discrete features, of each slot's feature."""
        return self.numbering.starts.searchsorted(slots, side="right") - 1

    def _seen_slots(self) -> tuple[Array, Array]:
        """The slots that occur: those that are turned to the axes, and the loose ones."""
        seen = np.flatnonzero(self.survey.counts)
        feature = self.features_at(seen)
        is_loose = (np.bincount(feature)[feature] > MANY_LABELS) & (len(seen) > MOST_LABELS)
        return seen[~is_loose], seen[is_loose]

    def _axes(self, slots: Array) -> tuple[Array, Array]:
        """The variances and the axes, from the cross-products. This seldom needs the rows."""
        compute = cross_products if len(self.data) >= _ROWS_TO_MERGE else cross_products.function
        sums = compute(self.data, tuple(self.with_gaps.tolist()), tuple(slots.tolist())).sums
        means = sums[-1, :-1] / sums[-1, -1]
        scales = np.concatenate([[1], self.scales, np.ones(len(means) - 1 - len(self.scales))])
        covariances = (sums[:-1, :-1] / sums[-1, -1] - np.outer(means, means)) * scales
        covariances *= scales[:, None]
        variances, axes = np.linalg.eigh(covariances[1:, 1:])
        # Squaring loses a faint axis, such as the difference of two timestamps, so those are
        # measured again on the rows. Each feature's indicators add up to one that is truly 0.
        faint = np.count_nonzero(variances < 1e-8 * variances.max(initial=1))
        features = np.unique(self.features_at(slots))
        if faint > len(features) + np.count_nonzero(self.scales == 0):
            again, centre = np.zeros((faint, faint)), np.zeros(faint)
            for rows in self.runs:
                lines = self.along(axes[:, :faint], rows)
                again += lines * self.shares[rows] @ lines.T
                centre += lines @ self.shares[rows]
            variances[:faint], turn = np.linalg.eigh(again - np.outer(centre, centre))
            axes[:, :faint] = axes[:, :faint] @ turn
        else:
            variances[:faint] = 0
        variances, axes = variances[variances > 1e-18], axes[:, variances > 1e-18]
        if not self.loose:
            self.with_class = np.append(0, covariances[0, 1:] @ axes)
        return variances, axes

    def _axes_of_rows(self) -> tuple[Array, Array]:
        """The same for a table with more columns than rows, from the products of its rows."""
        turned = len(self.slots) - self.loose
        labels = self.indicators[:, :turned].toarray() - self.label_shares[:turned]
        lines = np.vstack([self.numbers, labels.T]) * np.sqrt(self.shares)
        variances, mixes = np.linalg.eigh(lines.T @ lines)
        kept = variances > 1e-13 * variances.max(initial=1)
        return variances[kept], lines @ (mixes[:, kept] / np.sqrt(variances[kept]))

    @cached_property
    def numbers(self) -> Array:
        """The dense columns, as lines."""
        lines = numbers_of(self.data, self.survey.moments.mean, self.scales, self.with_gaps)
        lines[len(self.scales) :] -= self.known_shares[:, None]
        return lines

    @cached_property
    def indicators(self) -> csr_array:
        """The sparse columns, which are centred only in products."""
        return indicators_of(self.data, self.slots)

    @cached_property
    def runs(self) -> list[slice]:
        """The rows, in runs that are short enough for `lines_at`."""
        return runs(len(self.data), len(self.scales) + len(self.slots) - self.loose)

    def along(self, axes: Array, rows: slice | Array) -> Array:
        """Some rows' positions along axes, as lines."""
        lines: Array = axes[: self.dense].T @ self.numbers[:, rows]
        if turned := len(axes) - self.dense:
            lines += (self.indicators[rows, :turned] @ axes[self.dense :]).T
            lines -= (self.label_shares[:turned] @ axes[self.dense :])[:, None]
        return lines

    def lines_at(self, rows: slice | Array) -> Array:
        """Some rows' columns of X as lines, but for the loose ones."""
        lines = self.along(np.insert(self.axes, 0, 0, axis=1), rows)
        lines[0] = 1
        return lines

    @cached_property
    def lines(self) -> Array:
        """All of the runs together, for a small table."""
        return self.lines_at(slice(None))

    def slopes(self, parameters: Array) -> Array:
        """The slopes of the encoded columns, for each line of parameters."""
        end = 1 + self.axes.shape[1]
        return np.hstack([parameters[:, 1:end] @ self.axes.T, parameters[:, end:]])

    def scores(self, parameters: Array) -> Array:
        """X times each line of parameters."""
        if self._is_small:
            return np.asarray(parameters @ self.lines)
        slopes = self.slopes(parameters)
        scores: Array = slopes[:, : self.dense] @ self.numbers
        of_labels = slopes[:, self.dense :]
        if len(self.slots):
            scores += (self.indicators @ of_labels.T).T
        scores += parameters[:, :1] - (of_labels @ self.label_shares)[:, None]
        return scores

    def sums(self, lines: Array | csr_array) -> Array:
        """X' times each line, which has a number for each row."""
        if self._is_small:
            return np.asarray(lines @ self.lines.T)
        totals = lines.sum(axis=1)[:, None]
        sums = lines @ self.numbers.T
        if len(self.slots):
            sums = np.hstack([sums, lines @ self.indicators - totals * self.label_shares])
        return np.hstack([totals, sums[:, : len(self.axes)] @ self.axes, sums[:, len(self.axes) :]])

    def by_group(self, line: Array) -> csr_array:
        """A line for each group, with the numbers of `line` at the group's rows."""
        from scipy.sparse import csr_array

        return csr_array((line, (self.groups, np.arange(len(line)))))

    def solve(
        self,
        weigh: Callable[[Array], Array],
        ridge: float,
        roughly: Callable[[Array], Array],
        b: Array,
        tolerance: float,
    ) -> tuple[Array, Array]:
        """The x for which X' weigh(X x) + ridge x = b, by conjugate gradients; and its scores X x.

        `roughly(b)` is a guess at x. The residual ends at `tolerance` times its first size.
        """
        x, scores, direction = np.zeros_like(b), np.zeros((len(b), len(self.data))), roughly(b)
        size = first = np.vdot(b, direction)
        penalty = ridge * self.penalised
        for _ in range(100 + 2 * b.size):
            change = self.scores(direction)
            image = self.sums(weigh(change)) + penalty * direction
            curvature = np.vdot(direction, image)
            if curvature <= 0:  # nothing is left but rounding error
                break
            length = size / curvature
            x, b = x + length * direction, b - length * image
            scores += length * change
            guess = roughly(b)
            size, before = np.vdot(b, guess), size
            if size <= tolerance**2 * first:
                break
            direction = guess + size / before * direction
        return x, scores
