"""A scikit-learn estimator as a learner."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array, softmax
from satsuma.bridge.estimators import (
    Estimator,
    is_a,
    is_estimator,
    is_foreign,
    is_imputer,
    is_unsteady,
    orders_used,
    parts,
    without_weights,
)
from satsuma.bridge.fitting import Fitted, Refusal, fitted, refusals
from satsuma.classification import MajorityLearner
from satsuma.data import Domain, Table
from satsuma.display import Grid
from satsuma.errors import import_extra
from satsuma.protocol import Classifier, Learner, Prediction, most_probable, source_of
from satsuma.regression import MeanLearner

# Nearer to 0 than this, a probability's complement has lost most of its digits.
_SATURATED = 1e-12


def _model_name(estimator: Estimator) -> str:
    if is_a(estimator, "Pipeline"):
        return _model_name(estimator.steps[-1][1])
    if is_a(estimator, "BaseSearchCV"):
        return _model_name(estimator.estimator)
    return type(estimator).__name__


def _decides(estimator: Estimator) -> bool:
    """Whether `predict` may be other than the most probable class."""
    deciding = "BaseThresholdClassifier", "BaseSVC", "DummyClassifier"
    return any(
        is_a(part, *deciding) or (is_foreign(part) and hasattr(part, "predict"))
        for part in parts(estimator)
    )


class SklearnLearner(Learner):
    """Trains a clone of a scikit-learn classifier or regressor, with the table's own labels.

    Features are encoded and imputed as far as the estimator does not do that itself. A
    `random_state` of None becomes 0, so that refitting gives the same model.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> SklearnLearner(DecisionTreeClassifier())(Table("titanic"))(["first", "adult", "female"])
    <satsuma.Value 'survived'='yes'>
    """

    def __init__(self, estimator: Estimator, name: str = "") -> None:
        base = import_extra("sklearn.base", "sklearn")
        estimator = estimator() if isinstance(estimator, type) else estimator
        if not is_estimator(estimator) or not (
            base.is_classifier(estimator) or base.is_regressor(estimator)
        ):
            raise TypeError(
                f"Expected a scikit-learn classifier or regressor, not {source_of(estimator)}. "
                "A transformer goes among the steps of PreprocessedLearner."
            )
        self.estimator, self.name = estimator, name or _model_name(estimator)
        self.task = "classification" if base.is_classifier(estimator) else "regression"

    def __repr__(self) -> str:
        name = "" if self.name == _model_name(self.estimator) else f", name={self.name!r}"
        return f"{type(self).__name__}({source_of(self.estimator)}{name})"

    @property
    def takes_weights(self) -> bool:
        return all(map(is_imputer, without_weights(self.estimator)))

    @property
    def draws_samples(self) -> bool:
        return is_unsteady(self.estimator)

    @property
    def own_decisions(self) -> bool:
        return _decides(self.estimator)

    @property
    def uses_order(self) -> tuple[str, ...]:
        return orders_used(self.estimator)

    def _fit(self, data: Table) -> Classifier:
        if np.isnan(data.X).all() or data.y.min() == data.y.max():
            # Most estimators refuse such data, and it has only one sensible model.
            return MeanLearner()(data) if self.task == "regression" else MajorityLearner()(data)
        found, _ = fitted(self.estimator, data, "fit")
        return SklearnClassifier(data.domain, self.name, found, self.own_decisions)


@attrs.define(slots=False, repr=False, eq=False)
class SklearnClassifier(Classifier):
    """Has the fitted `estimator`, and the names of the `columns` that it is given."""

    domain: Domain
    name: str
    fitted: Fitted
    own_decisions: bool

    @property
    def estimator(self) -> Estimator:
        return self.fitted.estimator

    @property
    def columns(self) -> list[str]:
        return self.fitted.encoding.names

    def _predict(self, data: Table) -> Prediction:
        if not len(data):  # scikit-learn refuses to answer for no rows
            if not self.fitted.positions:
                return Prediction(values=[])
            return Prediction(np.empty((0, len(self.domain.classes))))
        with refusals(self.estimator):
            X = self.fitted.encoding(data.X, data._unlisted)
            predicted = np.ravel(self.estimator.predict(X))
            if not self.fitted.positions:
                return Prediction(values=predicted)
            return self._classified(X, self._positions(predicted))

    def _classified(self, X: Any, values: Array) -> Prediction:
        if not hasattr(self.estimator, "predict_proba"):
            return Prediction(margins=self._scores(X, "decision_function"), values=values)
        probabilities = self._spread(self.estimator.predict_proba(X), 0)
        if np.isnan(probabilities).any():
            raise Refusal(f"{self.name} gives NaN for probabilities. Are all features constant?")
        is_implied = np.array_equal(values, most_probable(probabilities).argmax(axis=1))
        chosen = None if is_implied and not self.own_decisions else values
        if probabilities[:, self._positions(self.estimator.classes_)].min() < _SATURATED:
            for method in ("decision_function", "predict_log_proba"):
                logs = self._scores(X, method)
                if logs is not None and np.allclose(softmax(logs), probabilities, 0, _SATURATED):
                    return Prediction(logs=logs, values=chosen)
        return Prediction(probabilities, values=chosen)

    def _scores(self, X: Any, method: str) -> Array | None:
        """What a method gives for each class, if the estimator has it."""
        if not hasattr(self.estimator, method):
            return None
        with np.errstate(divide="ignore"):
            scores = getattr(self.estimator, method)(X).reshape(X.shape[0], -1)
        if scores.shape[1] == 1:  # how far the second of two classes is ahead
            scores = scores * [-0.5, 0.5]
        return self._spread(scores, -np.inf)

    def _spread(self, numbers: Array, absent: float) -> Array:
        spread = np.full((len(numbers), len(self.domain.classes)), float(absent))
        spread[:, self._positions(self.estimator.classes_)] = numbers
        return spread

    def _positions(self, labels: Array) -> Array:
        distinct, inverse = np.unique(labels, return_inverse=True)
        positions: Array = np.array([self.fitted.positions[x] for x in distinct.tolist()])[inverse]
        return positions

    def _grids(self) -> list[Grid]:
        return [Grid(f"{self.name}: {source_of(self.estimator)} on {self.domain._summary()}")]
