"""A first look at the features, which decides how they become columns. It merges across folds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.statistics import Moments, Slots, statistic


class Survey(NamedTuple):
    """The moments, extremes and gaps of the continuous features, and the weight of each label."""

    moments: Moments
    lows: Array
    highs: Array
    #: Which continuous features are unknown in some row.
    has_gaps: Array
    #: The weight of the rows at each of the `Slots` of the discrete features.
    counts: Array

    def merge(self, other: Survey) -> Survey:
        """The survey of both sets of rows."""
        return Survey(
            self.moments.merge(other.moments),
            np.fmin(self.lows, other.lows),
            np.fmax(self.highs, other.highs),
            self.has_gaps | other.has_gaps,
            self.counts + other.counts,
        )


@statistic(merge=Survey.merge)
def survey(data: Table) -> Survey:
    """What must be known to scale the numbers and to choose the indicators."""
    features = data.domain.continuous_features
    lows = np.empty(len(features))
    highs = np.empty(len(features))
    has_gaps = np.empty(len(features), dtype=bool)
    for which, block in data.blocks(features):
        lows[which] = np.fmin.reduce(block, axis=1)
        highs[which] = np.fmax.reduce(block, axis=1)
        has_gaps[which] = np.isnan(block).any(axis=1)
    slots = Slots.of(data.domain)
    counts = np.zeros(slots.total)
    for _, block in slots.of_cells(data):
        counts += np.bincount(block.ravel(), np.tile(data.weights, len(block)), slots.total)
    return Survey(Moments.overall(data, features), lows, highs, has_gaps, counts)
