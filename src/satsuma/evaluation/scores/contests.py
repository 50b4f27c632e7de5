"""Rows that are sorted once, and can then be scored under any counts of copies.

A contest sets the positive rows of one fold against its negative rows: those of one class against
those of another, or against all the rest. All contests lie in one array, in order of contest and
then of odds. So the weight below any row is a difference of two cumulative sums, and no loop runs
over the thousands of pairs of classes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.evaluation.scores.answers import Tested
from satsuma.evaluation.scores.ranking import (
    against_the_rest,
    odds_of,
    strengths_of,
)


class Outcomes(NamedTuple):
    """For each contest, its score and the weight of each side. Without both, the score is void."""

    scores: Array
    positive_weights: Array
    negative_weights: Array


class _Side:
    """The positive or the negative rows of all contests, in order of contest and then of odds."""

    def __init__(self, rows: Array, edges: Array, weights: Array) -> None:
        self.rows = rows
        #: Where each contest starts, and where the last one ends.
        self.edges = edges
        sizes = _steps(self.edges)
        self.contests = np.arange(len(sizes)).repeat(sizes)
        self._has_rows = sizes > 0
        self._starts = self.edges[:-1][self._has_rows]
        weights = weights[self.rows]
        self.totals = self.sum_by_contest(weights)
        # Each contest sums to 1, or a light one would be lost in the sum of those before it.
        self._shares = weights / self.totals[self.contests]

    def shares(self, copies: Array) -> Array:
        """Each row's share of its side, with so many copies of each tested row."""
        shares: Array = self._shares * copies[self.rows]
        return shares

    def sum_by_contest(self, values: Array) -> Array:
        """The sum of a value for each row."""
        sums = np.zeros(len(self._has_rows))
        sums[self._has_rows] = np.add.reduceat(values, self._starts)
        return sums


def _steps(values: Array) -> Array:
    """As `np.diff`, whose own checks would take much of the time for a small fold."""
    steps: Array = values[1:] - values[:-1]
    return steps


def _sums_before(values: Array, dtype: type = float) -> Array:
    """For each place, and for the end, the sum of all values before it."""
    sums: Array = np.zeros(len(values) + 1, dtype)
    values.cumsum(out=sums[1:])
    return sums


def _in_order(numbers: Array, odds: Array) -> Array:
    """As `np.lexsort([odds, numbers])`, but several times as quick."""
    by_odds = odds.argsort()
    # Each key holds a number and a place in that order, so that only values need sorting.
    keys = numbers[by_odds] * len(odds) + np.arange(len(odds))
    keys.sort()
    order: Array = by_odds[keys % len(odds)]
    return order


class Contests:
    """Built from flat arrays, with an entry for each row in each contest that it takes part in.

    An entry has the contest's number, the row's position, its odds, and whether it is positive.
    `weights` alone has one number for each tested row.
    """

    def __init__(
        self, numbers: Array, rows: Array, odds: Array, is_positive: Array, weights: Array
    ) -> None:
        order = _in_order(numbers, odds)
        numbers = numbers[order]
        odds = odds[order]
        rows = rows[order]
        is_positive = is_positive[order]

        # A cut lies before each entry, and one after the last.
        ends_contest = np.ones(len(order) + 1, bool)
        ends_contest[1:-1] = numbers[1:] != numbers[:-1]
        ends_tie = ends_contest.copy()
        ends_tie[1:-1] |= odds[1:] != odds[:-1]
        (contest_cuts,) = ends_contest.nonzero()
        (tie_cuts,) = ends_tie.nonzero()
        negatives_before = _sums_before(~is_positive, np.intp)

        #: The number that each contest was given, ascending.
        self.numbers = numbers[contest_cuts[:-1]]
        negative_edges = negatives_before[contest_cuts]
        self._negative = _Side(rows.compress(~is_positive), negative_edges, weights)
        self._positive = _Side(rows.compress(is_positive), contest_cuts - negative_edges, weights)

        # For each positive row: where the negative rows that tie with it start and end, and where
        # the positive ones start.
        next_cut = ends_tie[:-1].cumsum().compress(is_positive)
        tie_starts = tie_cuts[next_cut - 1]
        self._ties_start = negatives_before[tie_starts]
        self._ties_end = negatives_before[tie_cuts[next_cut]]
        self._own_ties_start = tie_starts - self._ties_start

    @classmethod
    def of_pairs(cls, tested: Tested, folds: Array) -> Contests:
        """Classes a < b in a fold are contest (fold * classes + a) * classes + b."""
        strengths = strengths_of(tested.prediction)
        classes = strengths.shape[1]
        # A row takes part in the pair of its own class with each of the others.
        rows = np.arange(len(strengths))
        own = tested.actual[:, None]
        (others,) = np.bincount(tested.actual).nonzero()
        takes_part = own != others
        is_positive = own < others
        own_strength = strengths[rows[:, None], own]
        for_own = odds_of(tested.prediction, own_strength, strengths[:, others])
        pairs = np.minimum(own, others) * classes + np.maximum(own, others)
        return cls(
            numbers=(folds[:, None] * classes**2 + pairs)[takes_part],
            rows=rows.repeat(len(others) - 1),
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
        negatives = _steps(at_edges)
        mean_leads = ratio(positive.sum_by_contest(shares * leads), positives * negatives)
        areas = (0.5 + mean_leads / 2).clip(0, 1)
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
        negatives = _steps(negative_before[negative.edges])
        means = ratio(positive.sum_by_contest(shares * precisions), positives)
        return Outcomes(means, positives * positive.totals, negatives * negative.totals)
