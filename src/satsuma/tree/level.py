"""The nodes of one depth. A tree grows them together, so that NumPy does the looping."""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array

# In choosing a split, a row weighs at least this much of its node's average row. Beside a giant,
# the other rows would otherwise be lost in rounding errors.
_LIGHTEST = 1e-6


class Sample(NamedTuple):
    """The training rows, apart from their features."""

    #: Outputs by rows: one number, or an indicator for each class.
    targets: Array
    weights: Array
    #: How many rows each stands for: 1, except in a frequency table.
    counts: Array
    has_classes: bool


class Level:
    """The training rows that reach one depth, and the statistics of its nodes.

    `rows` are positions in the sample. They are sorted by their `node`, which counts from 0.
    Arrays "by row" follow that order.
    """

    def __init__(self, sample: Sample, rows: Array, node: Array) -> None:
        self.sample = sample
        self.rows = rows
        self.node = node
        #: Where each node's rows begin.
        self.starts = np.flatnonzero(np.diff(node, prepend=-1))
        self.nodes = len(self.starts)

        weights = sample.weights[rows]
        targets = sample.targets.take(rows, axis=1)
        self.counts = sample.counts[rows]
        #: By node, the number of rows and their weight.
        self.size = self.sums(self.counts)
        self.weight = self.sums(weights)
        shares = weights / self.weight[node]
        #: Outputs by nodes.
        self.means = self.sums(shares * targets)
        #: By node, summed over the outputs. For classes this is Gini's impurity.
        self.variance = self._variance(self._errors(targets, shares), shares)

        # The rest serves only to choose splits.
        shares = np.maximum(shares, _LIGHTEST * self.counts / self.size[node])
        #: By row, its part of its node's weight.
        self.shares = shares / self.sums(shares)[node]
        residuals, dimensions = self._residuals(targets, sample.has_classes)
        #: Outputs by rows: each error, in standard deviations, times its row's share. They sum to
        #: 0 in each node, so a running sum over the whole level starts afresh at every node.
        self.residuals = residuals
        #: By node, in how many directions the class varies: 1 for a number, or for two classes.
        self.dimensions = dimensions

    def sums(self, by_row: Array) -> Array:
        """The sum in each node, along the last axis."""
        return np.add.reduceat(by_row, self.starts, axis=-1)

    def _errors(self, targets: Array, shares: Array) -> Array:
        """Each row's distance from its node's mean."""
        # Measured from one of the node's own rows, the errors of a pure node are exactly 0.
        from_first_row = targets - targets[:, self.starts][:, self.node]
        means = self.sums(shares * from_first_row)
        return np.asarray(from_first_row - means[:, self.node])

    def _variance(self, errors: Array, shares: Array) -> Array:
        return self.sums(shares * (errors**2).sum(axis=0))

    def _residuals(self, targets: Array, has_classes: bool) -> tuple[Array, Array]:
        """The residuals; and by node, in how many directions its variance is spread.

        K equal classes vary in K - 1 directions, and one split removes the variance of only one.
        So the unit is the variance in one direction, which is at most the largest class's share.
        """
        if has_classes and len(targets) == 2:  # the second class mirrors the first
            return self._residuals(targets[:1], has_classes=False)
        errors = self._errors(targets, self.shares)
        variance = self._variance(errors, self.shares)
        unit = variance
        if has_classes:
            unit = np.minimum(variance, self.means.max(axis=0))
        unit = np.where(variance > 0, unit, np.inf)  # a pure node gets residuals of 0
        residuals = self.shares * errors / np.sqrt(unit)[self.node]
        return residuals, np.maximum(variance / unit, 1)
