"""Fits an estimator to a table once, as its user would to the same frame and labels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.classes import Classes
from satsuma.bridge.columns import Columns
from satsuma.bridge.families import is_a
from satsuma.bridge.folds import (
    SplitsGroups,
    check_listed_folds,
    groups_to_keep,
    keep_groups,
    require_scores,
)
from satsuma.bridge.frame import select_labels_as_text
from satsuma.bridge.parts import Estimator, Refusal, Setting, has_a, is_foreign, parts, settings
from satsuma.bridge.weights import ask_for_weights, needs_routing, weight_arguments, why_no_weights
from satsuma.data import Discrete, Table
from satsuma.errors import DataError


class EstimatorFacts:
    """The facts that a learner or a step states, as they follow from the estimator it holds."""

    estimator: Estimator

    @property
    def _why_no_weights(self) -> str:
        return why_no_weights(self.estimator)

    @property
    def takes_weights(self) -> bool:
        return not self._why_no_weights

    @property
    def draws_samples(self) -> bool:
        """Whether a part draws at random; or stops near its optimum, so that order matters too."""
        return any(x.name in ("random_state", "cv", "max_iter") for x in settings(self.estimator))

    @property
    def uses_order(self) -> tuple[str, ...]:
        """What may change the model if it is reordered. Labels become columns, so go with them."""
        has_neighbours = any(hasattr(part, "n_neighbors") for part in parts(self.estimator))
        if self.draws_samples or has_neighbours:
            return "rows", "columns", "labels"
        return ("columns", "labels") if has_a(self.estimator, "SelectorMixin") else ()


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

        self.estimator = clone(estimator)
        self.columns = Columns(estimator, data, later)
        is_discrete = isinstance(data.domain.class_var, Discrete)
        self.classes = Classes(estimator, data) if is_discrete else None

    def fit(self, method: str, data: Table) -> Any:
        """Call `fit` or `fit_transform`, and return its result."""
        from sklearn import config_context

        estimator = self.estimator
        y = self.classes.names[data.y.astype(np.intp)] if self.classes else np.array(data.y)
        is_weighted = bool((data.weights != 1).any())
        with refusals(estimator):
            routes_groups = self._adjust_settings(data, y, is_weighted)
            is_routed = routes_groups or (is_weighted and needs_routing(estimator))
            arguments = {"groups": data.groups} if routes_groups else {}
            if is_weighted:
                for name in weight_arguments(estimator, is_routed):
                    arguments[name] = data.weights.copy()
            with config_context(enable_metadata_routing=is_routed):
                if is_weighted and is_routed:
                    ask_for_weights(estimator)
                output = getattr(estimator, method)(self.columns.of_table(data), y, **arguments)
        require_scores(estimator)
        return output

    def _adjust_settings(self, data: Table, y: Array, is_weighted: bool) -> bool:
        """Make each setting mean for this table what it says. True if `fit` needs the groups."""
        groups = groups_to_keep(data)
        routes_groups = False
        for setting in settings(self.estimator):
            _make_repeatable(setting, y)
            _ask_for_a_margin_per_class(setting)
            select_labels_as_text(setting)
            check_listed_folds(setting)
            if self.classes:
                self.classes.respell(setting)
            if groups is None:
                continue
            try:
                routes_groups |= keep_groups(setting, y, groups, is_weighted)
            except SplitsGroups:
                if not groups.are_guessed:
                    raise
        return routes_groups


def _make_repeatable(setting: Setting, y: Array) -> None:
    """Give a seed to a part or a splitter that has none. One that does not shuffle takes none."""
    from sklearn.model_selection import KFold, StratifiedKFold

    part = setting.part
    value = setting.value
    if setting.name == "random_state" and value is None:
        if not is_a(part, "TargetEncoder") or part.shuffle:
            setting.change(0)
    elif setting.name == "cv" and hasattr(value, "random_state") and value.random_state is None:
        if getattr(value, "shuffle", True):
            value.random_state = 0
    elif setting.name == "cv" and type(value) is int and vars(part).get("shuffle") == "deprecated":
        # From scikit-learn 1.9, a target encoder shuffles its folds but has no seed of its own.
        splitter = KFold if y.dtype == float else StratifiedKFold
        setting.change(splitter(value, shuffle=True, random_state=0))


def _ask_for_a_margin_per_class(setting: Setting) -> None:
    """An SVM may give one for each pair of classes instead. Its predictions are the same."""
    if setting.name == "decision_function_shape":
        setting.change("ovr")
