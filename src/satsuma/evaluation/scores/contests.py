"""Rows that are sorted once, and can then be scored under any counts of copies.

A contest sets the positive rows of one fold against its negative rows: those of one class against
those of another, or against all the rest. All contests lie in one array, in order of contest and
then of odds. So the weight below any row is a difference of two cumulative sums, and no loop runs
over the thousands of pairs of classes.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.evaluation.scores.answers import Tested
from satsuma.evaluation.scores.ranking import against_the_rest, odds_of, strengths_of


class Outcomes(NamedTuple):
    """For each contest, its score and the weight of each side. Without both, the score is void."""

    scores: Array
    positive_weights: Array
    negative_weights: Array


class _Side:
    """The positive or the negative rows of all contests, in order of their keys."""

    def __init__(self, keys: Array, rows: Array, weights: Array, first_keys: Array) -> None:
        order = keys.argsort()
        self.keys = keys[order]
        self.rows = rows[order]
        #: Where each contest starts, and where the last one ends.
        self.edges = self.keys.searchsorted(first_keys)
        self.contests = np.arange(len(first_keys) - 1).repeat(np.diff(self.edges))
        self.totals = self.sum_by_contest(weights[self.rows])
        # Each contest sums to 1, or a light one would be lost in the sum of those before it.
        self._shares = weights[self.rows] / self.totals[self.contests]

    def shares(self, copies: Array) -> Array:
        """Each row's share of its side, with so many copies of each tested row."""
        shares: Array = self._shares * copies[self.rows]
        return shares

    def sum_by_contest(self, values: Array) -> Array:
        """The sum of a value for each row."""
        starts = self.edges[:-1]
        has_rows = starts < self.edges[1:]
        sums = np.zeros(len(starts))
        sums[has_rows] = np.add.reduceat(values, starts[has_rows])
        return sums


def _sums_before(values: Array) -> Array:
    """For each place, and for the end, the sum of all values before it."""
    sums = np.zeros(len(values) + 1)
    values.cumsum(out=sums[1:])
    return sums


class Contests:
    """Built from flat arrays, with an entry for each part that a row takes in a contest."""

    def __init__(
        self, numbers: Array, rows: Array, odds: Array, is_positive: Array, weights: Array
    ) -> None:
        is_held = np.bincount(numbers) > 0
        #: The number that each contest was given, ascending.
        self.numbers = np.flatnonzero(is_held)
        contests = (is_held.cumsum() - 1)[numbers]
        distinct_odds, ranks = np.unique(odds, return_inverse=True)
        keys = contests * len(distinct_odds) + ranks
        first_keys = np.arange(len(self.numbers) + 1) * len(distinct_odds)
        self._positive = _Side(keys[is_positive], rows[is_positive], weights, first_keys)
        self._negative = _Side(keys[~is_positive], rows[~is_positive], weights, first_keys)
        # For each positive row, the negative rows that tie with it lie between these places.
        self._ties_start = self._negative.keys.searchsorted(self._positive.keys, "left")
        self._ties_end = self._negative.keys.searchsorted(self._positive.keys, "right")

    @classmethod
    def of_pairs(cls, tested: Tested, folds: Array) -> Contests:
        """Classes a < b in a fold are contest (fold * classes + a) * classes + b."""
        strengths = strengths_of(tested.prediction)
        classes = strengths.shape[1]
        # A row takes part in the pair of its own class with each of the others.
        own = tested.actual[:, None]
        others = np.flatnonzero(np.bincount(tested.actual))
        takes_part = own != others
        is_positive = own < others
        own_strength = np.take_along_axis(strengths, own, axis=1)
        for_own = odds_of(tested.prediction, own_strength, strengths[:, others])
        pairs = np.minimum(own, others) * classes + np.maximum(own, others)
        return cls(
            numbers=(folds[:, None] * classes**2 + pairs)[takes_part],
            rows=np.arange(len(own)).repeat(len(others) - 1),
            odds=np.where(is_positive, for_own, -for_own)[takes_part],
            is_positive=is_positive[takes_part],
            weights=tested.weights,
        )

    @classmethod
    def of_classes(cls, tested: Tested, folds: Array, wanted: Array) -> Contests:
        """A wanted class against the rest in a fold is contest fold * classes + class."""
        odds = against_the_rest(tested.prediction)
        return cls(
            numbers=(folds[:, None] * odds.shape[1] + wanted).ravel(),
            rows=np.arange(len(odds)).repeat(len(wanted)),
            odds=odds[:, wanted].ravel(),
            is_positive=(tested.actual[:, None] == wanted).ravel(),
            weights=tested.weights,
        )

    def areas(self, copies: Array) -> Outcomes:
        """The chance that a positive row has the higher odds, with a tie counting half."""
        positive = self._positive
        shares = positive.shares(copies)
        before = _sums_before(self._negative.shares(copies))
        at_edges = before[self._negative.edges]
        # A row's lead is the weight below it less that above it. It is exactly 0 if all tie.
        leads = before[self._ties_start] + before[self._ties_end]
        leads -= (at_edges[:-1] + at_edges[1:])[positive.contests]
        positives = positive.sum_by_contest(shares)
        negatives = np.diff(at_edges)
        mean_leads = ratio(positive.sum_by_contest(shares * leads), positives * negatives)
        areas = np.clip(0.5 + mean_leads / 2, 0, 1)
        return Outcomes(areas, positives * positive.totals, negatives * self._negative.totals)

    def average_precisions(self, copies: Array) -> Outcomes:
        """The mean over positive rows of the precision among the rows ranked at least as high."""
        positive = self._positive
        negative = self._negative
        shares = positive.shares(copies)
        positive_before = _sums_before(shares)
        negative_before = _sums_before(negative.shares(copies))
        ends = positive.contests + 1
        hits = positive_before[positive.edges[ends]] - positive_before[self._own_ties_start]
        hits *= positive.totals[positive.contests]
        false_alarms = negative_before[negative.edges[ends]] - negative_before[self._ties_start]
        false_alarms *= negative.totals[positive.contests]
        precisions = ratio(hits, hits + false_alarms)
        positives = positive.sum_by_contest(shares)
        negatives = np.diff(negative_before[negative.edges])
        means = ratio(positive.sum_by_contest(shares * precisions), positives)
        return Outcomes(means, positives * positive.totals, negatives * negative.totals)

    @cached_property
    def _own_ties_start(self) -> Array:
        """For each positive row, the first positive row that ties with it."""
        return self._positive.keys.searchsorted(self._positive.keys, "left")
