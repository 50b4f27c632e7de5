"""Learners' answers for the tested rows. Predictions are stored once, and scored later."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data import Discrete, Variable
from satsuma.errors import UndefinedScore
from satsuma.evaluation.splitting.splits import Splits
from satsuma.protocol import Prediction


@attrs.define(slots=False, eq=False, repr=False)
class Tested:
    """One learner's answers for some rows. A score is a function of this.

    `actual` and `predicted` hold class indices, or numbers in regression.
    """

    __test__ = False  # for pytest, which collects by name

    rows: Array
    fold: int | float | str | Array
    actual: Array
    explicit_weights: Array | None
    prediction: Prediction

    @property
    def class_var(self) -> Variable:
        """The class, whose values the indices refer to."""
        return self.prediction.class_var

    @property
    def discrete_class(self) -> Discrete:
        """The class; it is an error to have a continuous one."""
        if not isinstance(self.class_var, Discrete):
            raise ValueError(f"This needs a discrete class; {self.class_var.name!r} is continuous.")
        return self.class_var

    @cached_property
    def predicted(self) -> Array:
        """The predicted value of each row."""
        return self.prediction.values

    def _with_probabilities(self) -> Prediction:
        if not isinstance(self.class_var, Discrete):
            raise ValueError("Regression has no probabilities. Use `predicted`.")
        if not self.prediction.has_probabilities:
            raise UndefinedScore("the model gives no probabilities.")
        return self.prediction

    @property
    def probabilities(self) -> Array:
        """Rows by classes. A score that asks a model without any is undefined."""
        probabilities: Array = self._with_probabilities().probabilities
        return probabilities

    @property
    def log_probabilities(self) -> Array:
        """Their logarithms, which stay exact where the probabilities round to 0."""
        return self._with_probabilities().log_probabilities

    @property
    def weights(self) -> Array:
        """The weight of each row."""
        if self.explicit_weights is None:
            return read_only(np.ones(len(self.actual)))
        return self.explicit_weights

    def mean(self, values: Array) -> float:
        """The weighted mean of a number for each row."""
        return float(np.average(values, weights=self.explicit_weights))


@attrs.define(slots=False, eq=False, repr=False)
class Answers:
    """What scores read: every learner's predictions on the same splits."""

    _splits: Splits
    names: list[str]
    #: For each learner, a checked prediction for each split; or, after leave-one-out in one call,
    #: a single one for all rows.
    _predictions: Sequence[Sequence[Prediction]]

    def _together(self, predictions: Sequence[Prediction]) -> Tested:
        """One learner's answers for all tested rows."""
        if len(predictions) == 1:
            return Tested(*self._splits.pooled, predictions[0])
        return Tested(*self._splits.pooled, Prediction.joined(predictions, self._splits.order))

    def _fold_by_fold(self, predictions: Sequence[Prediction]) -> list[Tested]:
        """One learner's answers for each split; or for all rows, if it gave them in one call."""
        if len(predictions) != len(self._splits):
            return [self._together(predictions)]
        pairs = zip(self._splits.truths, predictions)
        return [Tested(*truth, prediction) for truth, prediction in pairs]

    @cached_property
    def _pooled(self) -> list[Tested]:
        """For each learner, all of its answers together."""
        return [self._together(predictions) for predictions in self._predictions]

    @cached_property
    def _parts(self) -> list[list[Tested]]:
        """For each learner, its answers fold by fold."""
        return [self._fold_by_fold(predictions) for predictions in self._predictions]

    @property
    def class_var(self) -> Variable:
        """The class, whose values the indices refer to."""
        return self._splits.table.domain.require_class()
