"""What the trees add up to, for numbers and for classes, and how that becomes an answer.

A booster's *scores* are its sums of trees, as rows by scores.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import attrs
import numpy as np

from satsuma.arrays import Array, softmax
from satsuma.data import Discrete, Table
from satsuma.tags import register


@register("boosting-numbers")
@attrs.frozen
class Numbers:
    """One score, fitted by least squares: the class, from 0 at its lowest to 1 at its highest.

    LightGBM keeps the class in single precision, which would lose one with a large offset.
    """

    lowest: float
    highest: float

    @property
    def varies(self) -> bool:
        """Whether the training rows differ in their class."""
        return self.lowest < self.highest

    @property
    def objective(self) -> dict[str, Any]:
        """LightGBM's settings for the loss."""
        return {"objective": "regression"}

    def labels(self, y: Array) -> Array:
        """The class as LightGBM gets it."""
        return (y - self.lowest) / (self.highest - self.lowest or 1)

    def start(self, labels: Array, weights: Array) -> Array:
        """The scores before any tree: the mean."""
        return np.array([np.average(labels, weights=weights)])

    def answers(self, scores: Array) -> Array:
        """A number for each row. Trees may add up to more than the class's range allows."""
        numbers: Array = self.lowest + scores[:, 0] * (self.highest - self.lowest)
        return numbers.clip(self.lowest, self.highest)


@register("boosting-classes")
@attrs.frozen(eq=False)
class Classes:
    """A score for each class that has rows, fitted by log loss. Two classes need only one score.

    Up to a constant, the scores are the logarithms of the probabilities.
    """

    #: For each class, whether it has training rows.
    is_present: Array

    @property
    def count(self) -> int:
        """The number of classes that have rows."""
        return int(self.is_present.sum())

    @property
    def varies(self) -> bool:
        """Whether the training rows differ in their class."""
        return self.count > 1

    @property
    def objective(self) -> dict[str, Any]:
        """LightGBM's settings for the loss."""
        if self.count == 2:
            return {"objective": "binary"}
        return {"objective": "multiclass", "num_class": self.count}

    def labels(self, y: Array) -> Array:
        """The class as LightGBM gets it: its position among those that have rows."""
        return np.searchsorted(np.flatnonzero(self.is_present), y)

    def start(self, labels: Array, weights: Array) -> Array:
        """The scores before any tree: those of the class frequencies.

        One more row is divided among the classes, so that a fold that lacks one still allows it.
        """
        class_weights = np.bincount(labels, weights, minlength=self.count)
        scores: Array = np.log(class_weights + 1 / self.count)
        if self.count == 2:
            scores = scores[1:] - scores[0]  # the log odds of the second class
        return scores

    def answers(self, scores: Array) -> Array:
        """Probabilities, rows by classes."""
        if self.count == 2:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        probabilities = np.zeros((len(scores), len(self.is_present)))
        probabilities[:, self.is_present] = softmax(scores)
        return probabilities


Target: TypeAlias = Numbers | Classes


def target_of(data: Table) -> Target:
    """What trees are to fit in a training table."""
    class_var = data.domain.require_class()
    if isinstance(class_var, Discrete):
        return Classes(np.bincount(data.stored(class_var), minlength=len(class_var.values)) > 0)
    return Numbers(float(data.y.min()), float(data.y.max()))
