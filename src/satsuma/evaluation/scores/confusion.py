"""Confusion matrices, and the scores that are read off them."""

from __future__ import annotations

from functools import partial

import attrs
import numpy as np
from numpy.typing import DTypeLike

from satsuma.arrays import Array, ratio, read_only
from satsuma.data import Discrete
from satsuma.display import Grid, Printable
from satsuma.errors import UndefinedScore, check_choice
from satsuma.evaluation.scores.answers import Answers, Tested
from satsuma.evaluation.scores.base import Score, score

_MOST_PRINTED = 4


@attrs.frozen(eq=False, repr=False)
class ConfusionMatrix(Printable):
    """The weight of rows by actual and predicted class: `matrix["yes", "no"]`, or `counts`.

    A whole number is a position, also where the labels are numbers.
    """

    name: str
    class_var: Discrete
    counts: Array
    #: Whether the counts are sums of weights, and not numbers of rows.
    weighted: bool = False
    #: The number of repeats that were added up.
    repeats: int = 1

    def titled(self, title: str) -> str:
        """The title, with whatever makes the counts differ from numbers of rows."""
        if self.weighted:
            title += ", weighted"
        return title if self.repeats == 1 else f"{title}, summed over {self.repeats} repeats"

    def __getitem__(self, key: tuple[int | str, int | str]) -> float:
        actual, predicted = (
            x if isinstance(x, int | np.integer) else self.class_var.index(x) for x in key
        )
        return float(self.counts[actual, predicted])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype=dtype, copy=copy)

    def _grids(self) -> list[Grid]:
        labels, counts = self.class_var.values, self.counts
        if counts.max() < 2**53 and not (counts % 1).any():
            counts = counts.astype(np.int64)
        rows = [[label, *row] for label, row in zip(labels, counts.tolist())]
        title = self.titled(f"{self.name}: actual class by predicted class")
        return [Grid(title, ["actual", *labels], rows)]


def _matrix(tested: Tested, name: str, repeats: int) -> ConfusionMatrix:
    class_var, weighted = tested.discrete_class, tested.explicit_weights is not None
    size = len(class_var.values)
    counts = np.bincount(tested.actual * size + tested.predicted, tested.weights, size**2)
    return ConfusionMatrix(
        name, class_var, read_only(counts.reshape(size, size)), weighted, repeats
    )


class _Matrices(Printable, list[ConfusionMatrix]):
    def _exported(self) -> list[Grid]:
        return [matrix._grids()[0] for matrix in self]

    def _grids(self) -> list[Grid]:
        grids = [matrix._grids()[0] for matrix in self[:_MOST_PRINTED]]
        if more := len(self[_MOST_PRINTED:]):
            grids.append(Grid(f"… and {more} more; to_pandas() and to_markdown() give all."))
        return grids


def confusion_matrices(results: Answers) -> _Matrices:
    """For each learner, the matrix of all tested rows."""
    pairs = zip(results._pooled, results.names)
    return _Matrices(_matrix(tested, name, results._splits.repeats) for tested, name in pairs)


def _totals(tested: Tested) -> tuple[Array, Array, Array]:
    """For each class, the weight of its hits, of its rows, and of the rows predicted as it."""
    size, weights = len(tested.discrete_class.values), tested.weights
    return (
        np.bincount(tested.actual, weights * (tested.actual == tested.predicted), size),
        np.bincount(tested.actual, weights, size),
        np.bincount(tested.predicted, weights, size),
    )


def _averaged(tested: Tested, actual_share: float, target: object, average: str | None) -> float:
    """Hits over a blend of a class's actual and predicted weight: precision, F1 or recall."""
    class_var, (hits, actual, predicted) = tested.discrete_class, _totals(tested)
    bases = actual_share * actual + (1 - actual_share) * predicted
    if target is not None:
        at = class_var.index(target)
        if not bases[at]:
            verb = {0: "is predicted as", 0.5: "is, or is predicted as,", 1: "is"}[actual_share]
            raise UndefinedScore(f"no tested row {verb} {class_var.values[at]!r}.")
        return float(hits[at] / bases[at])
    # A tested class that is never predicted has a precision of 0, or ignoring it would pay.
    averages = {"macro": actual + bases > 0, "weighted": actual, "micro": bases}
    check_choice("average", average or "macro", averages)
    return float(np.average(ratio(hits, bases), weights=averages[average or "macro"]))


_of_a_class = partial(Score, higher_is_better=True, bounds=(0, 1), has_target=True)


@_of_a_class
def Precision(tested: Tested, target: object = None, average: str | None = None) -> float:
    """Of the rows predicted as a class, the share that are of it.

    Of two classes, the default `target` is 1, yes, true or positive, or else the rarer one. More
    get the "macro" `average`, which may also be "weighted" or "micro".
    """
    return _averaged(tested, 0, target, average)


@_of_a_class
def Recall(tested: Tested, target: object = None, average: str | None = None) -> float:
    """Of the rows of a class, the share that are predicted as it. Options as for `Precision`."""
    return _averaged(tested, 1, target, average)


@_of_a_class
def F1(tested: Tested, target: object = None, average: str | None = None) -> float:
    """The harmonic mean of precision and recall. Options as for `Precision`."""
    return _averaged(tested, 0.5, target, average)


@score(higher_is_better=True, bounds=(-1, 1))
def MCC(tested: Tested) -> float:
    """Matthews' correlation between the actual and the predicted class."""
    hits, actual, predicted = np.array(_totals(tested)) / tested.weights.sum()
    for side, verb in ((actual, "are of"), (predicted, "are predicted as")):
        if np.count_nonzero(side) < 2:
            raise UndefinedScore(f"all tested rows {verb} one class.")
    spreads = (1 - actual @ actual) * (1 - predicted @ predicted)
    return float((hits.sum() - actual @ predicted) / np.sqrt(spreads))
