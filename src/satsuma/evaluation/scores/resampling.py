"""The tested rows as they might have been: drawn again, with other intercepts, with one more."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from satsuma.arrays import Array, log, ratio
from satsuma.data import Variable
from satsuma.errors import UndefinedScore
from satsuma.evaluation.scores.answers import Tested
from satsuma.evaluation.scores.ranking import against_the_rest
from satsuma.protocol import Prediction

# More units than this are dealt into so many blocks, and a draw then copies only slices.
_MOST_BLOCKS = 500


def _gathered(name: str) -> Any:
    return cached_property(lambda self: self._gather(getattr(self._source, name)))


class _Taken(Tested):
    """Pieces of other tested rows. A column is copied only if the score reads it."""

    rows, fold, actual = _gathered("rows"), _gathered("fold"), _gathered("actual")
    predicted, explicit_weights = _gathered("predicted"), _gathered("explicit_weights")
    probabilities, log_probabilities = _gathered("probabilities"), _gathered("log_probabilities")

    def __init__(self, source: Tested, pieces: Sequence[slice | Array]) -> None:
        self._source, self._pieces = source, pieces

    def _gather(self, column: Array | None) -> Array | None:
        return None if column is None else np.concatenate([column[x] for x in self._pieces])

    @property
    def class_var(self) -> Variable:
        return self._source.class_var

    @cached_property
    def prediction(self) -> Prediction:  # type: ignore[override]
        given = self._source.prediction.given()
        taken = Prediction(**{name: self._gather(array) for name, array in given.items()})
        taken.class_var = self.class_var
        return taken


def redrawn(tested: Tested, units: Array, draws: int) -> Iterator[Tested]:
    """Draws of the units with replacement. `units` numbers each row's from 0, without gaps."""
    random, count = np.random.RandomState(0), int(units.max()) + 1  # its stream never changes
    if count <= _MOST_BLOCKS:
        for drawn in random.randint(count, size=(draws, count)):
            copies = np.bincount(drawn, minlength=count)[units]
            yield _Taken(tested, [np.arange(len(units)).repeat(copies)])
        return
    blocks = (random.permutation(count) % _MOST_BLOCKS).astype(np.uint16)[units]
    by_block = _Taken(tested, [blocks.argsort(kind="stable")])
    pieces = [slice(*ends) for ends in pairwise([0, *np.bincount(blocks).cumsum().tolist()])]
    for drawn in random.randint(_MOST_BLOCKS, size=(draws, _MOST_BLOCKS)):
        yield _Taken(by_block, [pieces[at] for at in drawn])


class _Shifted(_Taken):
    """The same rows, with the odds of the classes multiplied by `factors`."""

    factors: Array

    @cached_property
    def probabilities(self) -> Array:
        scaled: Array = self._source.probabilities * self.factors
        return ratio(scaled, scaled.sum(axis=1, keepdims=True))


def shifted(tested: Tested, at: int, step: float) -> Iterator[Tested]:
    """The answers with the log odds of one class higher by `step`, and lower by it."""
    shares, is_chosen = tested.prediction.probabilities, tested.predicted == at
    is_other = np.arange(shares.shape[1]) != at
    if tested.prediction.has_probabilities:
        odds = log(shares[:, at]) - log(shares.max(axis=1, where=is_other, initial=0))
    else:
        odds = _likely_odds(is_chosen, tested.actual == at)
    # A model may have a threshold of its own. Take the one nearest to even that picks as many rows.
    passed = np.count_nonzero(~is_chosen)
    cut = np.clip(0, *np.sort(np.append(odds, [-np.inf, np.inf]))[passed : passed + 2])
    near = np.flatnonzero((cut - step < odds) & (odds < cut + step))
    rivals = np.where(is_other, shares[near], -1).argmax(axis=1)
    lost = np.where(is_chosen[near], rivals, tested.predicted[near])
    for by, answers in (step, at), (-step, lost):
        moved = _Shifted(tested, [slice(None)])
        moved.predicted[near], moved.factors = answers, np.exp(by * ~is_other)
        yield moved


def _likely_odds(is_chosen: Array, is_actual: Array) -> Array:
    """Log odds for a model that gives none: logistic, and as spread out as its hits warrant."""
    if not 0 < (share := is_chosen.mean()) < 1 or not 0 < is_actual.mean() < 1:
        return np.full(len(is_chosen), np.inf)
    skill = np.clip(is_chosen[is_actual].mean() - is_chosen[~is_actual].mean(), 0, 0.999)
    chance = np.random.RandomState(0).uniform(size=len(is_chosen))
    places = np.where(is_chosen, 1 - share * chance, (1 - share) * chance)
    odds: Array = log(places / (1 - places)) + log(share / (1 - share))
    return odds * float(2 * np.arctanh(skill))


def with_one_more(tested: Tested, answers: Iterable[tuple[int, int, int]]) -> Iterator[Tested]:
    """With each invented row in turn: (actual, predicted, copies). It is as sure as any row."""
    try:
        surest = against_the_rest(tested.prediction).argmax(axis=0)
    except UndefinedScore:  # labels are all equally sure
        surest = np.zeros(len(tested.discrete_class.values), int)
    for actual, predicted, copies in answers:
        more = _Taken(tested, [slice(None), surest[predicted].repeat(copies)])
        more.actual[-copies:], more.predicted[-copies:] = actual, predicted
        if tested.explicit_weights is not None and (is_like := tested.actual == actual).any():
            like = tested.weights[is_like]
            more.explicit_weights[-copies:] = np.average(like, weights=like / like.max())
        yield more
