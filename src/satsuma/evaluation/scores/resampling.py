"""The tested rows as they might have been: drawn again, with other intercepts, with one more."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from satsuma.arrays import Array, log, ratio
from satsuma.data import Variable
from satsuma.errors import UndefinedScore
from satsuma.evaluation.scores.answers import Tested
from satsuma.evaluation.scores.ranking import against_the_rest
from satsuma.protocol import Prediction

# More units than this are dealt into so many blocks, and a draw then copies only slices.
_MOST_BLOCKS = 500
# The log odds of a model that is always right would be infinite.
_MOST_SKILL = 0.999


def _same_every_time() -> np.random.RandomState:
    """NumPy promises that this generator's stream never changes."""
    return np.random.RandomState(0)


def _gathered(name: str) -> Any:
    """A column of `_Taken`, which is gathered from its source when it is first read."""
    return cached_property(lambda self: self._gather(getattr(self._source, name)))


class _Taken(Tested):
    """Pieces of other tested rows. A column is copied only if the score reads it."""

    rows = _gathered("rows")
    fold = _gathered("fold")
    actual = _gathered("actual")
    predicted = _gathered("predicted")
    explicit_weights = _gathered("explicit_weights")
    probabilities = _gathered("probabilities")
    log_probabilities = _gathered("log_probabilities")

    def __init__(self, source: Tested, pieces: Sequence[slice | Array]) -> None:
        self._source = source
        self._pieces = pieces

    def _gather(self, column: Array | None) -> Array | None:
        if column is None:
            return None
        return np.concatenate([column[piece] for piece in self._pieces])

    @property
    def class_var(self) -> Variable:
        return self._source.class_var

    @cached_property
    def prediction(self) -> Prediction:  # type: ignore[override]
        given = self._source.prediction.given()
        taken = Prediction(**{name: self._gather(array) for name, array in given.items()})
        taken.class_var = self.class_var
        return taken


class Draws:
    """Draws of the units with replacement. `units` numbers each row's from 0, without gaps."""

    def __init__(self, units: Array, count: int) -> None:
        random = _same_every_time()
        unit_count = int(units.max()) + 1
        self._are_dealt = unit_count > _MOST_BLOCKS
        self._block_count = min(unit_count, _MOST_BLOCKS)
        block_of_unit = np.arange(unit_count)
        if self._are_dealt:
            block_of_unit = random.permutation(unit_count) % _MOST_BLOCKS
        self._block_of_row = block_of_unit.astype(np.uint16)[units]
        self._drawn = random.randint(self._block_count, size=(count, self._block_count))

    def copies(self) -> Iterator[Array]:
        """For each draw, how many times it holds each row."""
        for blocks in self._drawn:
            yield np.bincount(blocks, minlength=self._block_count)[self._block_of_row]

    def of(self, tested: Tested) -> Iterator[Tested]:
        """For each draw, its rows."""
        if not self._are_dealt:
            positions = np.arange(len(self._block_of_row))
            for copies in self.copies():
                yield _Taken(tested, [positions.repeat(copies)])
            return
        by_block = _Taken(tested, [self._block_of_row.argsort(kind="stable")])
        ends = np.bincount(self._block_of_row).cumsum().tolist()
        slices = [slice(start, end) for start, end in pairwise([0, *ends])]
        for blocks in self._drawn:
            yield _Taken(by_block, [slices[block] for block in blocks])


class _Shifted(_Taken):
    """The same rows and new answers, with the odds of the classes multiplied by `factors`."""

    def __init__(self, source: Tested, predicted: Array, factors: Array) -> None:
        super().__init__(source, [slice(None)])
        self.predicted = predicted
        self._factors = factors

    @cached_property
    def probabilities(self) -> Array:
        scaled: Array = self._source.probabilities * self._factors
        return ratio(scaled, scaled.sum(axis=1, keepdims=True))


def shifted(tested: Tested, at: int, step: float) -> tuple[Tested, Tested]:
    """The answers with the log odds of class `at` higher by `step`, and lower by it."""
    probabilities = tested.prediction.probabilities
    is_chosen = tested.predicted == at
    is_class = np.arange(probabilities.shape[1]) == at
    if tested.prediction.has_probabilities:
        best_other = probabilities.max(axis=1, where=~is_class, initial=0)
        odds = log(probabilities[:, at]) - log(best_other)
    else:
        odds = _likely_odds(is_chosen, tested.actual == at)
    threshold = _threshold(odds, is_chosen)
    # Only the rows within a step of the threshold can change their answer.
    is_near = (threshold - step < odds) & (odds < threshold + step)

    raised = np.where(is_near, at, tested.predicted)
    lowered = tested.predicted.copy()
    is_lost = is_near & is_chosen
    runners_up = np.where(is_class, -1, probabilities[is_lost]).argmax(axis=1)
    lowered[is_lost] = runners_up
    return (
        _Shifted(tested, raised, np.exp(step * is_class)),
        _Shifted(tested, lowered, np.exp(-step * is_class)),
    )


def _threshold(odds: Array, is_chosen: Array) -> float:
    """The log odds, nearest to even, above which lie as many rows as the model chose.

    A model may have a threshold of its own, so it is not always 0.
    """
    ascending = np.sort(np.append(odds, [-np.inf, np.inf]))
    passed_over = np.count_nonzero(~is_chosen)
    return float(np.clip(0, ascending[passed_over], ascending[passed_over + 1]))


def _likely_odds(is_chosen: Array, is_actual: Array) -> Array:
    """Log odds for a model that gives none: logistic, and as spread out as its hits warrant."""
    share = is_chosen.mean()
    if not (0 < share < 1 and 0 < is_actual.mean() < 1):
        return np.full(len(is_chosen), np.inf)
    # The chosen rows take the top quantiles at random, and the others the rest.
    chance = _same_every_time().uniform(size=len(is_chosen))
    quantiles = np.where(is_chosen, 1 - share * chance, (1 - share) * chance)
    odds: Array = log(quantiles / (1 - quantiles)) + log(share / (1 - share))
    # The rate of hits less that of false alarms is Youden's J.
    skill = is_chosen[is_actual].mean() - is_chosen[~is_actual].mean()
    # log((1 + J) / (1 - J)) is the log odds of a right answer, if both classes are as common.
    spread = float(2 * np.arctanh(np.clip(skill, 0, _MOST_SKILL)))
    return odds * spread


class InventedRow(NamedTuple):
    """A row that might have been tested. It is answered as surely as any row that was."""

    actual: int
    predicted: int
    #: How many times it would be among the tested rows.
    copies: int


def with_one_more(tested: Tested, invented: Sequence[InventedRow]) -> Iterator[Tested]:
    """The tested rows with each invented row in turn."""
    try:
        surest = against_the_rest(tested.prediction).argmax(axis=0)
    except UndefinedScore:  # labels are all equally sure
        surest = np.zeros(len(tested.discrete_class.values), int)
    for row in invented:
        patterns = surest[row.predicted].repeat(row.copies)
        more = with_copies_of(tested, patterns, np.full(row.copies, row.actual))
        more.predicted[-row.copies :] = row.predicted
        yield more


def with_copies_of(tested: Tested, patterns: Array, actual: Array) -> Tested:
    """The tested rows, and then more: of the classes `actual`, answered as the rows `patterns`."""
    more = _Taken(tested, [slice(None), patterns])
    added = slice(len(tested.actual), None)
    more.actual[added] = actual
    if tested.explicit_weights is not None:
        typical = _typical_weights(tested)[actual]
        more.explicit_weights[added] = np.where(typical > 0, typical, tested.weights[patterns])
    return more


def _typical_weights(tested: Tested) -> Array:
    """For each class, the weighted mean of its weights, since heavy rows move a score most."""
    classes = len(tested.discrete_class.values)
    totals = np.bincount(tested.actual, tested.weights, classes)
    shares = tested.weights / totals[tested.actual]
    return np.bincount(tested.actual, shares * tested.weights, classes)
