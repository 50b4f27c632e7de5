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
from satsuma.evaluation.scores.base import Score, require_results, score

# So many matrices fit a screen.
_MOST_PRINTED = 4
# Floats hold all whole numbers below this.
_LARGEST_EXACT = 2**53

# Precision, F1 and recall divide a class's hits by a blend of its actual and its predicted weight.
# These are the shares of the actual weight, with what it means that the blend is 0.
_PRECISION = 0.0
_F1 = 0.5
_RECALL = 1.0
_NO_ROW = {_PRECISION: "is predicted as", _F1: "is, or is predicted as,", _RECALL: "is"}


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
        if self.repeats > 1:
            title += f", summed over {self.repeats} repeats"
        return title

    def _position(self, label: int | str) -> int:
        if isinstance(label, int | np.integer):
            return label
        return self.class_var.index(label)

    def __getitem__(self, key: tuple[int | str, int | str]) -> float:
        actual, predicted = key
        return float(self.counts[self._position(actual), self._position(predicted)])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype=dtype, copy=copy)

    def _grids(self) -> list[Grid]:
        labels = self.class_var.values
        counts = self.counts
        are_whole = counts.max() < _LARGEST_EXACT and not (counts % 1).any()
        if are_whole:
            counts = counts.astype(np.int64)
        rows = [[label, *row] for label, row in zip(labels, counts.tolist())]
        title = self.titled(f"{self.name}: actual class by predicted class")
        return [Grid(title, ["actual", *labels], rows)]


def _matrix(tested: Tested, name: str, repeats: int) -> ConfusionMatrix:
    class_var = tested.discrete_class
    size = len(class_var.values)
    cells = tested.actual * size + tested.predicted
    counts = np.bincount(cells, tested.weights, size**2).reshape(size, size)
    is_weighted = tested.explicit_weights is not None
    return ConfusionMatrix(name, class_var, read_only(counts), is_weighted, repeats)


class _Matrices(Printable, list[ConfusionMatrix]):
    """A list that prints its first matrices, and exports all."""

    def _exported(self) -> list[Grid]:
        return [matrix._grids()[0] for matrix in self]

    def _grids(self) -> list[Grid]:
        grids = [matrix._grids()[0] for matrix in self[:_MOST_PRINTED]]
        more = len(self) - _MOST_PRINTED
        if more > 0:
            grids.append(Grid(f"… and {more} more; to_pandas() and to_markdown() give all."))
        return grids


def confusion_matrices(results: Answers) -> _Matrices:
    """For each learner, the matrix of all tested rows."""
    require_results("confusion_matrices", results)
    pairs = zip(results._pooled, results.names)
    return _Matrices(_matrix(tested, name, results._splits.repeats) for tested, name in pairs)


def _totals(tested: Tested) -> tuple[Array, Array, Array]:
    """For each class, the weight of its hits, of its rows, and of the rows predicted as it."""
    size = len(tested.discrete_class.values)
    weights = tested.weights
    return (
        np.bincount(tested.actual, weights * (tested.actual == tested.predicted), size),
        np.bincount(tested.actual, weights, size),
        np.bincount(tested.predicted, weights, size),
    )


def _averaged(tested: Tested, actual_share: float, target: object, average: str | None) -> float:
    """Hits over a blend of a class's actual and predicted weight: precision, F1 or recall."""
    hits, actual, predicted = _totals(tested)
    blend = actual_share * actual + (1 - actual_share) * predicted
    if target is not None:
        at = tested.discrete_class.index(target)
        if blend[at] == 0:
            label = tested.discrete_class.values[at]
            raise UndefinedScore(f"no tested row {_NO_ROW[actual_share]} {label!r}.")
        return float(hits[at] / blend[at])
    # A tested class that is never predicted has a precision of 0, or ignoring it would pay.
    # Weighting by the blend gives all hits over all rows, which is the micro average.
    class_weights = {"macro": actual + blend > 0, "weighted": actual, "micro": blend}
    average = average or "macro"
    check_choice("average", average, class_weights)
    return float(np.average(ratio(hits, blend), weights=class_weights[average]))


_of_a_class = partial(Score, higher_is_better=True, bounds=(0, 1), has_target=True)


@_of_a_class
def Precision(tested: Tested, target: object = None, average: str | None = None) -> float:
    """Of the rows predicted as a class, the share that are of it.

    Of two classes, the default `target` is 1, yes, true or positive, or else the rarer one. More
    get the "macro" `average`, which may also be "weighted" or "micro".
    """
    return _averaged(tested, _PRECISION, target, average)


@_of_a_class
def Recall(tested: Tested, target: object = None, average: str | None = None) -> float:
    """Of the rows of a class, the share that are predicted as it. Options as for `Precision`."""
    return _averaged(tested, _RECALL, target, average)


@_of_a_class
def F1(tested: Tested, target: object = None, average: str | None = None) -> float:
    """The harmonic mean of precision and recall. Options as for `Precision`."""
    return _averaged(tested, _F1, target, average)


@score(higher_is_better=True, bounds=(-1, 1))
def MCC(tested: Tested) -> float:
    """Matthews' correlation between the actual and the predicted class."""
    hits, actual, predicted = np.array(_totals(tested)) / tested.weights.sum()
    if np.count_nonzero(actual) < 2:
        raise UndefinedScore("all tested rows are of one class.")
    if np.count_nonzero(predicted) < 2:
        raise UndefinedScore("all tested rows are predicted as one class.")
    # Gorodkin's (2004) form, which holds for any number of classes.
    covariance = hits.sum() - actual @ predicted
    variances = (1 - actual @ actual) * (1 - predicted @ predicted)
    return float(covariance / np.sqrt(variances))
