"""A learner as a scikit-learn estimator."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from satsuma.arrays import Array
from satsuma.data import Continuous, Discrete, Domain, String, Table, Variable, is_frame
from satsuma.protocol import LearnerLike, Prediction, fit, predict, setting_paths, with_settings

_NUMBERS = {"dtype": float, "ensure_all_finite": "allow-nan"}


def _bare(frame: Any) -> Any:
    """Without a pandas frame's index, which is no column, or the roles that `to_pandas` notes."""
    if hasattr(frame, "attrs"):
        frame = frame.reset_index(drop=True)
        frame.attrs = {}
    return frame


def _every_column(frame: Any) -> Table:
    """Typed as in `Table(frame)`, but with no column set aside. Text of any kind is labels."""
    metas = Table(frame, target=False, groups=False).domain.metas
    types = {meta.name: "discrete" for meta in metas if isinstance(meta, String)}
    data = Table(frame, target=False, groups=False, types=types)
    return data.select(map(str, frame.columns))


class _LearnerEstimator(BaseEstimator):  # type: ignore[misc]
    """Every column of X is a feature. An array's are continuous."""

    def __init__(self, learner: LearnerLike) -> None:
        self.learner = learner

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        inner = setting_paths(self.learner) if deep else {}
        return {"learner": self.learner} | {f"learner__{name}": x for name, x in inner.items()}

    def set_params(self, **params: Any) -> _LearnerEstimator:
        self.learner = params.pop("learner", self.learner)
        changes = {name.removeprefix("learner__"): value for name, value in params.items()}
        self.learner = with_settings(self.learner, changes)
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> _LearnerEstimator:
        """Train the learner. Its classifier becomes `model_`."""
        if is_frame(X):
            validate_data(self, X, y, skip_check_array=True)
            check_consistent_length(X, y)
            features = _every_column(_bare(X))
            y = column_or_1d(y, warn=True)
        else:
            X, y = validate_data(self, X, y, **_NUMBERS)
            features = Table.from_numpy(X)
        class_var: Variable = Continuous("(class)")
        if isinstance(self, ClassifierMixin):
            check_classification_targets(y)
            self.classes_, y = np.unique(y, return_inverse=True)
            class_var = Discrete("(class)", self.classes_.tolist())
        self.domain_ = Domain(features.domain.features, class_var)
        data = Table.from_numpy(features.X, y, self.domain_).with_weights(sample_weight)
        self.model_ = fit(self.learner, data)
        self.from_frame_ = is_frame(X)
        return self

    def _answer(self, X: Any) -> Prediction:
        check_is_fitted(self)
        if is_frame(X) and self.from_frame_:
            validate_data(self, X, reset=False, skip_check_array=True)
            data = Table(_bare(X), metas=True)
        else:
            X = validate_data(self, X, reset=False, **_NUMBERS)
            numbers = Domain([Continuous(feature.name) for feature in self.domain_.features], None)
            data = Table.from_numpy(X, domain=numbers)
        return predict(self.model_, data, self.domain_)


class LearnerClassifier(ClassifierMixin, _LearnerEstimator):  # type: ignore[misc]
    """What `as_estimator` returns for classification."""

    def predict(self, X: Any) -> Any:
        """The class of each row."""
        indices = self._answer(X).values
        return self.classes_[indices]

    def predict_proba(self, X: Any) -> Array:
        """Rows by classes, in the order of `classes_`."""
        return np.array(self._answer(X).probabilities, order="C")


class LearnerRegressor(RegressorMixin, _LearnerEstimator):  # type: ignore[misc]
    """What `as_estimator` returns for regression."""

    def predict(self, X: Any) -> Array:
        """The number for each row."""
        return np.array(self._answer(X).values)
