"""Cutoffs on a class's lead over the others, and the search for the best one.

The *lead* is the target class's log odds. For a model with only margins, it is how far the target's
margin lies above the best other. Unlike a probability, a lead does not round to 0 or 1.
"""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array, log
from satsuma.errors import UndefinedScore
from satsuma.evaluation import Results, Score
from satsuma.protocol import TIE
from satsuma.wrappers.held_out import HeldOut

# Each cutoff takes a pass over the rows, so of more than these only a selection is tried.
_TRIED_AT_ONCE = 100


def cutoff_at(threshold: float) -> float:
    """The log odds at which a probability reaches a threshold, up to rounding."""
    least = np.array(threshold * (1 - TIE))
    return float(log(least) - np.log1p(-least))


@attrs.frozen(eq=False)
class Contest:
    """For each row, the target's lead, and its rival: the best of the other classes."""

    target: int
    by_margin: bool
    leads: Array
    rivals: Array

    @classmethod
    def of(cls, strengths: Array, target: int, by_margin: bool) -> Contest:
        """The contest in margins or in log-probabilities, rows by classes."""
        is_target = np.arange(strengths.shape[1]) == target
        own = strengths[:, target]
        others = np.where(is_target, -np.inf, strengths)
        best_other = others.max(axis=1)
        with np.errstate(invalid="ignore"):  # infinite strengths may meet
            if by_margin:
                rest = best_other
                is_best = others >= best_other[:, None]
            else:
                rest = np.logaddexp.reduce(others, axis=1)
                is_best = others >= best_other[:, None] - TIE
            leads = np.where(own == rest, 0, own - rest)
        return cls(target, by_margin, leads, (is_best & ~is_target).argmax(axis=1))

    def values(self, cutoff: float) -> Array:
        """The target where its lead reaches the cutoff, and else its rival."""
        return np.where(self.leads >= cutoff, self.target, self.rivals)


def best_cutoff(merits: dict[float, float]) -> float:
    """The cutoff of the highest merit. Of several, the one nearest to even odds."""
    return max(merits, key=lambda cutoff: (merits[cutoff], -abs(cutoff)))


def merits_of_cutoffs(found: HeldOut, contest: Contest, score: Score) -> dict[float, float]:
    """By cutoff, a score of which more is better, where it is defined.

    Of very many cutoffs it tries an even selection, and then closes in on the best of those.
    """
    candidates = _cutoffs_between(contest.leads[found.is_tested], contest.by_margin)
    even_odds = 0.0 if contest.by_margin else cutoff_at(0.5)
    merits: dict[float, float] = {}
    while True:
        step = 1 + len(candidates) // _TRIED_AT_ONCE
        selection = {*candidates[::step].tolist(), float(candidates[-1]), even_odds}
        for cutoff in selection - merits.keys():
            # A fold that cannot tell gets the same values at every cutoff.
            values = np.where(found.is_tested, contest.values(cutoff), contest.rivals)
            try:
                merits[cutoff] = _merit(found.results, values, score)
            except UndefinedScore:
                continue
        if step == 1 or not merits:
            return merits
        at = candidates.searchsorted(best_cutoff(merits))
        candidates = candidates[max(0, at - step) : at + step + 1]


def _merit(results: Results, values: Array, score: Score) -> float:
    """How well the folds would have scored with these values, one for each row of the table."""
    decided = [
        fold.prediction.given() | {"values": values[fold.rows]} for fold in results._parts[0]
    ]
    return score._merit(score._of_learner(Results._collected(results._splits, "", decided), 0))


def _cutoffs_between(leads: Array, by_margin: bool) -> Array:
    """One midway between each two leads that differ by more than rounding, and one at each end."""
    distinct = np.unique(leads[np.isfinite(leads)])
    if len(distinct):
        reach = np.ptp(distinct) or abs(distinct[0]) or 1
        distinct = np.concatenate([[distinct[0] - reach], distinct, [distinct[-1] + reach]])
    sizes = abs(distinct[1:])
    if not by_margin:
        sizes += 1  # log odds near 0 still carry the rounding of their probabilities
    is_gap = np.diff(distinct) > TIE * sizes
    middles = distinct[:-1] / 2 + distinct[1:] / 2
    return np.unique([-np.inf, *middles[is_gap]])
