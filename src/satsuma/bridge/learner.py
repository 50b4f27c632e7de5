"""A scikit-learn estimator as a learner."""

from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array, softmax
from satsuma.baselines import MajorityLearner, MeanLearner
from satsuma.bridge.classes import Classes
from satsuma.bridge.families import SEARCHES, THRESHOLDS, is_a
from satsuma.bridge.fitting import EstimatorFacts, Fitted, refusals
from satsuma.bridge.parts import Estimator, Refusal, has_a, is_estimator, is_foreign, parts
from satsuma.data import Domain, String, Table, guessed_metas
from satsuma.display import Grid
from satsuma.errors import import_extra, listing
from satsuma.protocol import Classifier, Learner, Prediction, most_probable, source_of

# Nearer to 0 than this, a probability's complement has lost most of its digits.
_SATURATED = 1e-12
# These may answer with another class than their most probable one.
_DECIDING = (*THRESHOLDS, "SVC", "NuSVC", "DummyClassifier")


def _model_name(estimator: Estimator) -> str:
    if is_a(estimator, "Pipeline"):
        return _model_name(estimator[-1])
    if is_a(estimator, *SEARCHES):
        return _model_name(estimator.estimator)
    return type(estimator).__name__


class SklearnLearner(EstimatorFacts, Learner):
    """Trains a clone of a scikit-learn classifier or regressor, with the table's own labels.

    Features are encoded and imputed as far as the estimator does not do that itself. A
    `random_state` of None becomes 0, so that refitting gives the same model.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> SklearnLearner(DecisionTreeClassifier())(Table("titanic"))(["first", "adult", "female"])
    <satsuma.Value 'survived'='yes'>
    """

    def __init__(self, estimator: Estimator, name: str = "") -> None:
        base = import_extra("sklearn.base", "sklearn")
        if isinstance(estimator, type):
            estimator = estimator()
        is_model = is_estimator(estimator) and (
            base.is_classifier(estimator) or base.is_regressor(estimator)
        )
        if not is_model:
            raise TypeError(
                f"Expected a scikit-learn classifier or regressor, not {source_of(estimator)}. "
                "A transformer goes among the steps of PreprocessedLearner."
            )
        self.estimator = estimator
        self.name = name or _model_name(estimator)
        self.task = "classification" if base.is_classifier(estimator) else "regression"

    def __repr__(self) -> str:
        name = "" if self.name == _model_name(self.estimator) else f", name={self.name!r}"
        return f"{type(self).__name__}({source_of(self.estimator)}{name})"

    @property
    def own_decisions(self) -> bool:
        models = (part for part in parts(self.estimator) if hasattr(part, "predict"))
        return any(is_a(model, *_DECIDING) or is_foreign(model) for model in models)

    def _fit(self, data: Table) -> Classifier:
        if data.y.min() == data.y.max():
            return self._constant_model(data)
        fitted = Fitted(self.estimator, data)
        domain = fitted.columns.domain_of_model(data.domain)
        if not domain.features:
            self._refuse_if_set_aside(data.domain)
        if np.isnan(Table(domain, data).X).all():
            return self._constant_model(data)
        fitted.fit("fit", data)
        model = SklearnClassifier(domain, self.name, self.own_decisions, fitted)
        if has_a(self.estimator, "FrozenEstimator"):
            model._predict(data[:1])  # only now does it meet the columns and the classes
        return model

    def _constant_model(self, data: Table) -> Classifier:
        """For one class, or no known feature. Most estimators refuse those, needlessly."""
        return MeanLearner()(data) if self.task == "regression" else MajorityLearner()(data)

    def _refuse_if_set_aside(self, domain: Domain) -> None:
        """A constant model must not pass for the estimator's if there was something to read."""
        guessed = guessed_metas(domain)
        names = [x.name for x in domain.metas if x in guessed or isinstance(x, String)]
        if names:
            raise Refusal(
                f"{self.name} has no feature to learn from, because every other column than the "
                f"class was set aside: {listing(names)}. Name one in the estimator, as in "
                f"make_column_transformer((transformer, {names[-1]!r})); or make features with "
                "Words or Calendar; or give it a type with types=."
            )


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
        if len(data) == 0:  # scikit-learn refuses to answer for no rows
            if classes is None:
                return Prediction(values=[])
            return Prediction(np.empty((0, len(classes.names))))
        with refusals(self.estimator):
            X = self._fitted.columns.of_table(data)
            predicted = np.ravel(self.estimator.predict(X))
            if classes is None:
                return Prediction(values=predicted)
            return self._classified(X, predicted, classes)

    def _classified(self, X: Any, predicted: Array, classes: Classes) -> Prediction:
        values = classes.positions(predicted)
        known = classes.positions(self.estimator.classes_)
        if not hasattr(self.estimator, "predict_proba"):
            return Prediction(margins=self._scores(X, "decision_function", known), values=values)
        probabilities = np.zeros((len(values), len(self.domain.classes)))
        probabilities[:, known] = self.estimator.predict_proba(X)
        if np.isnan(probabilities).any():
            raise Refusal(f"{self.name} gives NaN for probabilities. Are all features constant?")
        are_implied = np.array_equal(values, most_probable(probabilities).argmax(axis=1))
        own_values = None if are_implied and not self.own_decisions else values
        logs = self._exact_logs(X, probabilities, known)
        if logs is not None:
            return Prediction(logs=logs, values=own_values)
        return Prediction(probabilities, values=own_values)

    def _exact_logs(self, X: Any, probabilities: Array, known: Array) -> Array | None:
        """If probabilities round to 0 or 1, the scores behind them, which still rank the rows."""
        if probabilities[:, known].min() >= _SATURATED:
            return None
        for method in ("decision_function", "predict_log_proba"):
            logs = self._scores(X, method, known)
            if logs is not None and np.allclose(softmax(logs), probabilities, 0, _SATURATED):
                return logs
        return None

    def _scores(self, X: Any, method: str, known: Array) -> Array | None:
        """What a method gives for each class, if the estimator has it."""
        if not hasattr(self.estimator, method):
            return None
        with np.errstate(divide="ignore"):
            scores = getattr(self.estimator, method)(X).reshape(X.shape[0], -1)
        if scores.shape[1] == 1:  # it says how far the second of two classes is ahead
            scores = scores * [-0.5, 0.5]
        for_all_classes = np.full((len(scores), len(self.domain.classes)), -np.inf)
        for_all_classes[:, known] = scores
        return for_all_classes

    def _grids(self) -> list[Grid]:
        return [Grid(f"{self.name}: {source_of(self.estimator)} on {self.domain.summary()}")]
