"""Fits a scikit-learn estimator to a table, as its user would to the same frame and labels."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.encoding import Encoding, FrameEncoding, SparseEncoding
from satsuma.bridge.estimators import (
    Estimator,
    all_take,
    children,
    estimators_in,
    is_a,
    is_estimator,
    is_foreign,
    is_imputer,
    parts,
    workers,
)
from satsuma.data import Discrete, Table, Variable
from satsuma.errors import DataError
from satsuma.labels import CODE

# Dense is faster, and exact in more solvers, until the matrix is wide and mostly zeros.
_SPARSE_FROM_LABELS, _SPARSE_FROM_WIDENING = 100, 5
# These show their members the classes as 0, 1, ...
_RECODING = "VotingClassifier", "StackingClassifier", "BaggingClassifier"
_PAIRING = "OneVsRestClassifier", "OneVsOneClassifier"


class Refusal(DataError):
    """scikit-learn cannot work with these rows, as with fewer rows than neighbours."""


@contextmanager
def refusals(estimator: Estimator) -> Iterator[None]:
    """Say whose error it is, where that is certainly scikit-learn's."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, DataError) or any(map(is_foreign, parts(estimator))):
            raise
        raise Refusal(f"{type(estimator).__name__} cannot work here: {error}") from error


@attrs.frozen(eq=False)
class Fitted:
    """A fitted clone, and how it is given rows."""

    estimator: Estimator
    encoding: Encoding
    #: For each class that the estimator knows, its position among the table's labels.
    positions: dict[object, int]


def fitted(estimator: Estimator, data: Table, method: str) -> tuple[Fitted, Any]:
    """A clone after its `fit` or `fit_transform`, and what that returned."""
    *doubtful, last = _attempts(estimator, data)
    for attempt in doubtful:
        with suppress(Exception):  # the last attempt reports any fault that is not in the form
            return _fitted(estimator, data, method, *attempt)
    with refusals(estimator):
        return _fitted(estimator, data, method, *last)


def _attempts(estimator: Estimator, data: Table) -> list[tuple[Encoding, bool]]:
    """The forms to try, the most faithful first: an encoding, and whether classes are numbered."""
    inside, discrete = parts(estimator), data.domain.discrete_features
    has_imputer = any(map(is_imputer, inside))
    imputes = not has_imputer and not all_take(estimator, "allow_nan")
    categorical = [
        part.categorical_features for part in inside if hasattr(part, "categorical_features")
    ]
    encoders = "ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"
    if any(is_a(part, *encoders) for part in inside) or any(map(np.ndim, categorical)):
        return [(FrameEncoding(data, imputes), False)]
    attempts: list[tuple[Encoding, bool]] = []
    if categorical or any(map(is_foreign, inside)):
        attempts.append((FrameEncoding(data, imputes), False))
    imputes = imputes or (bool(discrete) and not has_imputer)
    least = max(_SPARSE_FROM_LABELS, _SPARSE_FROM_WIDENING * len(discrete))
    if data.domain.value_counts.sum() > least and all_take(estimator, "sparse"):
        attempts.append((SparseEncoding(data, imputes), False))
    attempts.append((Encoding(data, imputes), False))
    if any(is_foreign(part) and hasattr(part, "predict") for part in inside):
        attempts.append((attempts[-1][0], True))  # XGBoost, for one, takes no other classes
    return attempts


def _fitted(
    estimator: Estimator, data: Table, method: str, encoding: Encoding, numbered: bool
) -> tuple[Fitted, Any]:
    import sklearn

    estimator, y = sklearn.clone(estimator), np.array(data.y)
    class_var, names = data.domain.require_class(), {}
    if isinstance(class_var, Discrete):
        y = _natives(class_var)[y.astype(np.intp)]
        y = np.unique(y, return_inverse=True)[1] if numbered else y
        present, first = np.unique(data.y.astype(np.intp), return_index=True)
        names = dict(zip(present.tolist(), y[first].tolist()))
    _adjust(estimator, class_var, names)
    extras: dict[str, Array] = {}
    if data.groups is not None and _keep_groups(estimator, y, data.groups, False):
        extras["groups"] = data.groups
    is_routed = bool(extras)
    if data._explicit_weights is not None:
        is_routed |= _needs_routing(estimator)
        for name in _ask_for_weights(estimator) if is_routed else _weight_arguments(estimator):
            extras[name] = data.weights.copy()
    with sklearn.config_context(enable_metadata_routing=is_routed):
        output = getattr(estimator, method)(encoding(data.X, {}), y, **extras)
    if method == "fit" and isinstance(encoding, FrameEncoding):
        estimator.predict(encoding(data.X[:1], {}))  # a lazy model meets the frame only now
    _require_scores(estimator)
    return Fitted(estimator, encoding, {name: at for at, name in names.items()}), output


def _natives(class_var: Discrete) -> Array:
    """The labels as a frame would hold them: whole numbers, truth values, or else text."""
    labels = class_var.values
    if set(labels) <= {"False", "True"}:
        return np.array([label == "True" for label in labels])
    if all(
        re.fullmatch(r"[+-]?[0-9]{1,18}(\.0*)?", x) and not re.fullmatch(CODE, x) for x in labels
    ):
        numbers = [int(label.partition(".")[0]) for label in labels]
        if len(set(numbers)) == len(numbers):
            return np.array(numbers)
    return np.array(labels, dtype=object)


def _adjust(part: Estimator, class_var: Variable, names: dict[int, Any]) -> None:
    """Seed what is random, and spell the classes in settings as `names` does, by position."""

    def spelled(labels: list[Any]) -> list[Any]:
        """None for a class without rows. What is no label may be the estimator's own spelling."""
        assert isinstance(class_var, Discrete)
        if None in map(class_var.find, labels) and set(labels) <= set(names.values()):
            return labels
        return [names.get(class_var.index(label)) for label in labels]

    def adjusted(path: str, value: Any) -> Any:
        name = path.split("__")[-1]
        if name == "random_state" and value is None:
            return 0
        if name == "decision_function_shape":
            return "ovr"  # a margin for each class; the predictions are the same
        if name == "cv" and getattr(value, "shuffle", True) and hasattr(value, "random_state"):
            value.random_state = adjusted("random_state", value.random_state)
        elif name in ("param_grid", "param_distributions"):
            for grid in value if isinstance(value, list) else [value]:
                listed = {key: xs for key, xs in grid.items() if isinstance(xs, list | tuple)}
                grid.update({key: [adjusted(key, x) for x in xs] for key, xs in listed.items()})
        elif name == "scoring":
            for scorer in value.values() if isinstance(value, dict) else [value]:
                keywords = getattr(scorer, "_kwargs", {})
                keywords.update({key: adjusted(key, x) for key, x in keywords.items()})
        elif names and name == "class_weight" and isinstance(value, dict):
            return {k: x for k, x in zip(spelled(list(value)), value.values()) if k is not None}
        elif names and name in ("pos_label", "constant") and isinstance(value, str | int | float):
            return next((x for x in spelled([value]) if x is not None), value)
        return value

    if not is_a(part, "FrozenEstimator"):
        for name, value in part.get_params(deep=False).items():
            if (new := adjusted(name, value)) is not value:
                part.set_params(**{name: new})
    if is_a(part, *_PAIRING) and len(names) > 2:
        names = {}  # 0 and 1 stand for other classes in each member
    elif is_a(part, *_RECODING, *_PAIRING):
        names = {at: code for code, at in enumerate(sorted(names, key=names.__getitem__))}
    for child in children(part):
        _adjust(child, class_var, names)


def _keep_groups(part: Estimator, y: Array, groups: Array, is_nested: bool) -> bool:
    """Make inner folds keep groups together. True if that needs the groups to be routed.

    The outermost folds are listed here, which works with every estimator. Those inside them
    split rows that are not known yet.
    """
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv

    needs_routing = False
    cv: Any = getattr(part, "cv", "no folds")
    if cv is None or isinstance(cv, int) or is_a(cv, "KFold", "StratifiedKFold"):
        plain = check_cv(cv, y, classifier=y.dtype != float)
        splitter = StratifiedGroupKFold if is_a(plain, "StratifiedKFold") else GroupKFold
        count = max(2, min(plain.n_splits, len(np.unique(groups))))
        cv = splitter(count, shuffle=plain.shuffle, random_state=plain.random_state)
    if is_a(cv, "GroupsConsumerMixin"):
        part.cv = cv if is_nested else list(cv.split(y, y, groups))
        needs_routing = is_nested
    is_nested |= hasattr(part, "cv") or is_a(part, "BaseBagging", "OneVsOneClassifier")
    inside = [_keep_groups(child, y, groups, is_nested) for child in children(part)]
    needs_routing |= any(inside)
    if needs_routing and is_a(part, "_BaseStacking"):
        raise DataError(
            f"{type(part).__name__} cannot keep groups together in folds that lie inside other "
            "folds. Tune it with TunedLearner, and give it members without folds of their own."
        )
    return needs_routing


def _needs_routing(estimator: Estimator) -> bool:
    """Whether weights must go by metadata routing, which AdaBoost refuses and others restrict."""
    if any(is_a(part, "BaseWeightBoosting") for part in parts(estimator)):
        return False
    if is_a(estimator, "Pipeline"):
        return any(map(_needs_routing, children(estimator)))
    return workers(estimator) != [estimator]


def _ask_for_weights(estimator: Estimator) -> list[str]:
    """Have every part and scorer that takes weights ask for them to be routed to it."""
    from sklearn import config_context
    from sklearn.base import is_classifier
    from sklearn.metrics import get_scorer, get_scorer_names
    from sklearn.utils.validation import has_fit_parameter

    def weighted(scoring: Any) -> Any:
        if isinstance(scoring, list | tuple | set):
            scoring = {name: name for name in scoring}
        if isinstance(scoring, dict):
            return {name: weighted(scorer) for name, scorer in scoring.items()}
        if callable(scoring) or scoring in get_scorer_names():
            return get_scorer(scoring).set_score_request(sample_weight=True)
        return scoring

    with config_context(enable_metadata_routing=True):
        for part in (x for x in parts(estimator) if not is_a(x, "FrozenEstimator")):
            if has_fit_parameter(part, "sample_weight"):
                part.set_fit_request(sample_weight=True)
            request = getattr(part, "set_score_request", None)
            if request and "sample_weight" in inspect.signature(request).parameters:
                request(sample_weight=True)
            if is_a(part, "RFECV", "LogisticRegressionCV") and part.scoring in (None, "warn"):
                # Their default takes no routed weights unless it is spelled out.
                part.scoring = "accuracy" if is_classifier(part) else "r2"
            if hasattr(part, "cv") and hasattr(part, "scoring"):
                part.scoring = weighted(part.scoring)
    takers = any(has_fit_parameter(part, "sample_weight") for part in parts(estimator))
    return ["sample_weight"] if takers else []


def _weight_arguments(part: Estimator) -> list[str]:
    """The arguments of `fit` by which weights reach the parts without routing."""
    from sklearn.utils.validation import has_fit_parameter

    if is_a(part, "Pipeline"):
        steps = [(name, step) for name, step in part.steps if is_estimator(step)]
        return [f"{name}__{x}" for name, step in steps for x in _weight_arguments(step)]
    if is_a(part, "BaseSearchCV"):
        return _weight_arguments(part.estimator)
    takes = any(has_fit_parameter(worker, "sample_weight") for worker in workers(part))
    return ["sample_weight"] if takes else []


def _require_scores(part: Estimator) -> None:
    """Refuse a search that had nothing to choose by, and would take its first candidate."""
    if is_a(part, "BaseSearchCV") and np.isnan(vars(part).get("best_score_", 0)):
        raise Refusal(
            f"Every score in {type(part).__name__} is NaN, so it could not choose. A score such "
            "as 'f1' needs to be told its class: scoring=make_scorer(f1_score, pos_label=...). "
            "Pass error_score='raise' to see the cause."
        )
    if is_a(part, "MetaEstimatorMixin", "_BaseComposition") and not is_a(part, "BaseForest"):
        for inner in estimators_in(vars(part)):
            _require_scores(inner)
