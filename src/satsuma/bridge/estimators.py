"""What a scikit-learn estimator is made of, and what it can therefore take."""

from __future__ import annotations

from typing import Any, TypeAlias

#: A scikit-learn estimator or transformer. The library has no types of its own.
Estimator: TypeAlias = Any

# These steps learn nothing that weights would change.
_NEED_NO_WEIGHTS = (
    *("OneHotEncoder", "OrdinalEncoder", "MinMaxScaler", "MaxAbsScaler"),
    *("PolynomialFeatures", "MissingIndicator", "FrozenEstimator"),
)


def is_estimator(thing: object) -> bool:
    """Whether this is an estimator or a transformer."""
    return hasattr(thing, "__sklearn_tags__") and not isinstance(thing, type)


def is_a(part: Estimator, *names: str) -> bool:
    """Whether a part is of one of these classes. Naming them saves importing all of them."""
    return any(cls.__name__ in names for cls in type(part).__mro__)


def is_foreign(part: Estimator) -> bool:
    """Whether a part runs code from outside scikit-learn, of which nothing is known."""
    is_own = type(part).__module__.startswith("sklearn.")
    return not is_own or is_a(part, "FunctionTransformer", "FrozenEstimator")


def estimators_in(value: object) -> list[Estimator]:
    """The estimators in a setting, such as a list of steps or a grid."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [found for item in value for found in estimators_in(item)]
    return [value] if is_estimator(value) else []


def children(part: Estimator) -> list[Estimator]:
    """The estimators that a part fits. A frozen one stays its user's own."""
    return [] if is_a(part, "FrozenEstimator") else estimators_in(part.get_params(deep=False))


def parts(estimator: Estimator) -> list[Estimator]:
    """The estimator and all that are inside it."""
    return [estimator, *(part for child in children(estimator) for part in parts(child))]


def workers(estimator: Estimator) -> list[Estimator]:
    """The parts that learn, without the pipelines and searches that only hand data on."""
    is_whole = is_a(estimator, "BaseEnsemble") or is_foreign(estimator)
    if (is_whole and not is_a(estimator, "Pipeline")) or not children(estimator):
        return [estimator]
    return [worker for child in children(estimator) for worker in workers(child)]


def all_take(estimator: Estimator, kind: str) -> bool:
    """Whether every part that learns has this input tag: "sparse" or "allow_nan"."""
    return all(getattr(x.__sklearn_tags__().input_tags, kind) for x in workers(estimator))


def is_imputer(part: Estimator) -> bool:
    """Whether a part fills unknown values."""
    return is_a(part, "SimpleImputer", "KNNImputer", "IterativeImputer")


def without_weights(estimator: Estimator) -> list[Estimator]:
    """The parts that would drop weights."""
    from sklearn.utils.validation import has_fit_parameter

    dropping = [
        worker
        for worker in workers(estimator)
        if (worker.__sklearn_tags__().requires_fit or hasattr(worker, "predict"))
        and not is_a(worker, *_NEED_NO_WEIGHTS)
        and not has_fit_parameter(worker, "sample_weight")
    ]
    for part in parts(estimator):
        scoring = getattr(part, "scoring", None)
        scorers = scoring.values() if isinstance(scoring, dict) else [scoring]
        dropping += [x for x in scorers if callable(x) and not hasattr(x, "set_score_request")]
    return dropping


def is_unsteady(estimator: Estimator) -> bool:
    """Whether some part draws at random, or stops near its optimum, so that any order matters."""
    settings = (name for part in parts(estimator) for name in part.get_params(deep=False))
    return not {"random_state", "cv", "max_iter"}.isdisjoint(settings)


def orders_used(estimator: Estimator) -> tuple[str, ...]:
    """The `uses_order` of a learner that holds it. Labels become columns, so they go together."""
    inside = parts(estimator)
    if is_unsteady(estimator) or any(hasattr(part, "n_neighbors") for part in inside):
        return "rows", "columns", "labels"
    return ("columns", "labels") if any(is_a(part, "SelectorMixin") for part in inside) else ()
