"""A scikit-learn estimator as a learner."""

from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array, softmax
from satsuma.baselines import MajorityLearner, MeanLearner
from satsuma.bridge.fitting import Fitted, Limits, refusals
from satsuma.bridge.parts import Estimator, Refusal, is_a, is_estimator, is_foreign, parts
from satsuma.data import Domain, Table
from satsuma.display import Grid
from satsuma.errors import import_extra
from satsuma.protocol import Classifier, Learner, Prediction, most_probable, source_of

# Nearer to 0 than this, a probability's complement has lost most of its digits.
_SATURATED = 1e-12


def _model_name(estimator: Estimator) -> str:
    if is_a(estimator, "Pipeline", "BaseSearchCV"):
        return _model_name(estimator[-1] if is_a(estimator, "Pipeline") else estimator.estimator)
    return type(estimator).__name__


class SklearnLearner(Limits, Learner):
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
    def own_decisions(self) -> bool:
        deciding = "BaseThresholdClassifier", "BaseSVC", "DummyClassifier"
        inside = (part for part in parts(self.estimator) if hasattr(part, "predict"))
        return any(is_a(part, *deciding) or is_foreign(part) for part in inside)

    def _fit(self, data: Table) -> Classifier:
        if np.isnan(data.X).all() or data.y.min() == data.y.max():
            # Most estimators refuse such data, and it has only one sensible model.
            return MeanLearner()(data) if self.task == "regression" else MajorityLearner()(data)
        fitted = Fitted(self.estimator, data)
        fitted.fit("fit", data)
        model = SklearnClassifier(data.domain, self.name, self.own_decisions, fitted)
        if any(is_a(part, "FrozenEstimator") for part in parts(self.estimator)):
            model._predict(data[:1])  # only now does it meet the columns and the classes
        return model


@attrs.define(slots=False, repr=False, eq=False)
class SklearnClassifier(Classifier):
    """Has the fitted `estimator`, and the names of the `columns` that it is given."""

    domain: Domain
    name: str
    own_decisions: bool
    _fitted: Fitted

    @property
    def estimator(self) -> Estimator:
        return self._fitted.estimator

    @property
    def columns(self) -> list[str]:
        return self._fitted.columns.names

    def _predict(self, data: Table) -> Prediction:
        classes = self._fitted.classes
        if not len(data):  # scikit-learn refuses to answer for no rows
            return (
                Prediction(np.empty((0, len(classes.names)))) if classes else Prediction(values=[])
            )
        with refusals(self.estimator):
            X = self._fitted.columns(data.X_with_unlisted())
            predicted = np.ravel(self.estimator.predict(X))
            if not classes:
                return Prediction(values=predicted)
            known = classes.positions(self.estimator.classes_)
            return self._classified(X, classes.positions(predicted), known)

    def _classified(self, X: Any, values: Array, known: Array) -> Prediction:
        if not hasattr(self.estimator, "predict_proba"):
            return Prediction(margins=self._scores(X, "decision_function", known), values=values)
        probabilities = np.zeros((len(values), len(self.domain.classes)))
        probabilities[:, known] = self.estimator.predict_proba(X)
        if np.isnan(probabilities).any():
            raise Refusal(f"{self.name} gives NaN for probabilities. Are all features constant?")
        is_implied = np.array_equal(values, most_probable(probabilities).argmax(axis=1))
        chosen = None if is_implied and not self.own_decisions else values
        if probabilities[:, known].min() < _SATURATED:
            for method in ("decision_function", "predict_log_proba"):
                logs = self._scores(X, method, known)
                if logs is not None and np.allclose(softmax(logs), probabilities, 0, _SATURATED):
                    return Prediction(logs=logs, values=chosen)
        return Prediction(probabilities, values=chosen)

    def _scores(self, X: Any, method: str, known: Array) -> Array | None:
        """What a method gives for each class, if the estimator has it."""
        if not hasattr(self.estimator, method):
            return None
        with np.errstate(divide="ignore"):
            scores = getattr(self.estimator, method)(X).reshape(X.shape[0], -1)
        spread = np.full((len(scores), len(self.domain.classes)), -np.inf)
        # A single score says how far the second of two classes is ahead.
        spread[:, known] = scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores
        return spread

    def _grids(self) -> list[Grid]:
        return [Grid(f"{self.name}: {source_of(self.estimator)} on {self.domain.summary()}")]
