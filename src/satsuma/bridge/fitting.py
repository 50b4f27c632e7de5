"""Fits an estimator to a table once, as its user would to the same frame and labels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.classes import Classes
from satsuma.bridge.columns import Columns, select_labels_as_text
from satsuma.bridge.folds import check_listed_folds, keep_groups, require_scores, splits_groups
from satsuma.bridge.parts import Estimator, Refusal, Setting, is_a, is_foreign, parts, settings
from satsuma.bridge.weights import needs_routing, weight_arguments, why_no_weights
from satsuma.data import Discrete, Table
from satsuma.errors import DataError


class Limits:
    """What a learner or a step states about the estimator that it holds."""

    estimator: Estimator

    @property
    def _why_no_weights(self) -> str:
        return why_no_weights(self.estimator)

    @property
    def takes_weights(self) -> bool:
        return not self._why_no_weights

    @property
    def draws_samples(self) -> bool:
        """Also true if a part stops near its optimum, for then any order matters too."""
        return any(x.name in ("random_state", "cv", "max_iter") for x in settings(self.estimator))

    @property
    def uses_order(self) -> tuple[str, ...]:
        """Labels become columns, so the two go together."""
        inside = parts(self.estimator)
        if self.draws_samples or any(hasattr(part, "n_neighbors") for part in inside):
            return "rows", "columns", "labels"
        return ("columns", "labels") if any(is_a(x, "SelectorMixin") for x in inside) else ()


@contextmanager
def refusals(estimator: Estimator) -> Iterator[None]:
    """Say whose error it is, where that is certainly scikit-learn's complaint about the rows."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, DataError | TypeError) or any(map(is_foreign, parts(estimator))):
            raise
        raise Refusal(f"{type(estimator).__name__} cannot work here: {error}") from error


class Fitted:
    """A clone of an estimator, with the form in which it gets the features and the classes."""

    def __init__(self, estimator: Estimator, data: Table, later: Sequence[Estimator] = ()) -> None:
        from sklearn import clone

        self.estimator, self.columns = clone(estimator), Columns(estimator, data, later)
        is_discrete = isinstance(data.domain.class_var, Discrete)
        self.classes = Classes(estimator, data) if is_discrete else None

    def fit(self, method: str, data: Table) -> Any:
        """Call `fit` or `fit_transform`, and return its result."""
        from sklearn import config_context

        estimator, extras = self.estimator, {}
        y = self.classes.names[data.y.astype(np.intp)] if self.classes else np.array(data.y)
        with refusals(estimator):
            for setting in settings(estimator):
                _make_repeatable(setting, y)
                select_labels_as_text(setting)
                check_listed_folds(setting)
                if self.classes:
                    self.classes.respell(setting)
                if data.groups is not None and keep_groups(setting, y, data.groups):
                    extras["groups"] = data.groups
            for part in (x for x in parts(estimator) if extras and is_a(x, "BaseWeightBoosting")):
                raise splits_groups(part, "where folds lie inside folds. Tune with TunedLearner")
            is_weighted = bool((data.weights != 1).any())
            is_routed = bool(extras) or (is_weighted and needs_routing(estimator))
            if is_weighted and extras and (why := why_no_weights(estimator, is_routed)):
                raise Refusal(f"The data has weights, and groups for inner folds.{why}")
            with config_context(enable_metadata_routing=is_routed):
                for name in weight_arguments(estimator, is_routed) if is_weighted else []:
                    extras[name] = data.weights.copy()
                output = getattr(estimator, method)(self.columns(data.X), y, **extras)
        require_scores(estimator)
        return output


def _make_repeatable(setting: Setting, y: Array) -> None:
    from sklearn.model_selection import KFold, StratifiedKFold

    part, name, value = setting.part, setting.name, setting.value
    if name == "random_state" and value is None:
        setting.change(None if is_a(part, "TargetEncoder") and not part.shuffle else 0)
    elif name == "cv" and getattr(value, "random_state", 0) is None:
        value.random_state = 0 if getattr(value, "shuffle", True) else None
    elif name == "cv" and type(value) is int and vars(part).get("shuffle") == "deprecated":
        # From scikit-learn 1.9, a target encoder shuffles its folds but has no seed of its own.
        splitter = KFold if y.dtype == float else StratifiedKFold
        setting.change(splitter(value, shuffle=True, random_state=0))
    elif name == "decision_function_shape":
        setting.change("ovr")  # a margin for each class; the predictions are the same
