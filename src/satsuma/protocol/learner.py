"""Learners: settings that, called with a table, return a classifier."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from satsuma.data import Discrete, Domain, Table
from satsuma.data.table import is_frame
from satsuma.errors import DataError, check_choice, did_you_mean, listing
from satsuma.protocol.classifier import Classifier, name_of
from satsuma.protocol.guard import guard_call
from satsuma.protocol.settings import Configured, parameters, takes_any_keyword

TASKS = ("classification", "regression", "both")
#: The task of a plain function, and of a wrapper around one: whatever it is given, it may try.
UNSTATED = "unstated"


class _TrainsOnConstruction(type):
    """Makes `SomeLearner(data, weight, m=3)` mean `SomeLearner(m=3)(data, weight)`."""

    def __call__(cls, /, *arguments: Any, **settings: Any) -> Any:
        if arguments and isinstance(arguments[0], Table):
            data, *rest = arguments
            weight = rest.pop(0) if rest and not callable(rest[0]) else settings.pop("weight", None)
            learner = cls(*rest, **settings)
            with_weight = weight is not None or takes_weight_argument(learner)
            return learner(data, weight) if with_weight else learner(data)
        try:
            return super().__call__(*arguments, **settings)
        except TypeError:
            if arguments and (isinstance(arguments[0], np.ndarray) or is_frame(arguments[0])):
                require_table(arguments[0])
            known = parameters(cls)
            if (wrong := settings.keys() - known) and not takes_any_keyword(cls):
                name = min(wrong)
                raise TypeError(
                    f"{cls.__name__} has no setting {name!r}.{did_you_mean(name, known, 0.5)} "
                    f"Its settings are {listing(known)}."
                ) from None
            raise

    @property
    def __signature__(cls) -> inspect.Signature:
        if cls.__init__ is object.__init__:  # type: ignore[misc]
            return inspect.Signature()
        signature = inspect.signature(cls.__init__)  # type: ignore[misc]
        return signature.replace(parameters=list(signature.parameters.values())[1:])


class _ClassName:
    def __get__(self, learner: object, owner: type) -> Any:
        if learner is None:  # or dataclasses would take this for a field's default
            raise AttributeError("name")
        return owner.__name__


class Learner(Configured, metaclass=_TrainsOnConstruction):
    """The base of all learners. Write `_fit(self, data)`, or override `__call__`.

    >>> from satsuma import Table, MajorityLearner
    >>> class Lazy(Learner):
    ...     def _fit(self, data):
    ...         return MajorityLearner(data[:10])
    >>> data = Table("titanic")
    >>> Lazy()(data)(data[0])
    <satsuma.Value 'survived'='yes'>
    """

    name: Any = _ClassName()
    #: "classification", "regression" or "both".
    task: Any = "classification"
    #: True if continuous features are refused.
    discrete_only: Any = False
    #: False if weighted tables are refused.
    takes_weights: Any = True
    #: True if the learner draws folds or samples, so that the order of rows matters.
    draws_samples: Any = False

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        guard_call(cls, _around_own_call)

    def __call__(self, data: Table, weight: Any = None) -> Any:
        require_table(data)
        data = (data if weight is None else data.with_weights(weight)).usable()
        check_task(self, data.domain)
        check_limits(self, data, None)
        return _finished(self, self._fit(data), data.domain)

    def _fit(self, data: Table) -> Any:
        """A classifier. `data` has its weights, and no row of unknown class or zero weight."""
        raise NotImplementedError(f"{name_of(self)} needs a _fit(self, data) method.")


PyLearner = Learner


def require_table(data: Any) -> None:
    """Refuse anything but a table."""
    if not isinstance(data, Table):
        raise TypeError(
            f"This needs a Table, not a bare {type(data).__name__}. Make one with "
            "Table.from_numpy(X, y), Table(frame, target=...) or Table(path)."
        )


def stated(learner: Any, attribute: str) -> Any:
    """The task or a limit of any kind of learner."""
    return getattr(
        learner, attribute, UNSTATED if attribute == "task" else getattr(Learner, attribute)
    )


def check_task(learner: Any, domain: Domain) -> None:
    """Refuse a class of the kind that the learner does not predict."""
    task, class_var = stated(learner, "task"), domain.require_class()
    if task != UNSTATED:
        check_choice("task", task, TASKS)
    if task == ("regression" if isinstance(class_var, Discrete) else "classification"):
        kind, other = (
            ("discrete", "continuous") if task == "regression" else ("continuous", "discrete")
        )
        raise DataError(
            f"{name_of(learner)} does {task}, but the class {class_var.name!r} is {kind}. Choose "
            f"another learner, or read the table with types={{{class_var.name!r}: {other!r}}}. "
            "A learner of your own states what it does in its `task` attribute."
        )


def check_limits(learner: Any, data: Table, weight: Any) -> None:
    """Refuse data that is past a limit which the learner states."""
    if stated(learner, "discrete_only") and data.domain.continuous_features:
        names = listing([feature.name for feature in data.domain.continuous_features])
        raise DataError(
            f"{name_of(learner)} takes only discrete features, but {names} are continuous. "
            "Use PreprocessedLearner(learner, [Discretize()])."
        )
    if not stated(learner, "takes_weights"):
        weighted = data if weight is None else data.with_weights(weight)
        if (weighted.weights != 1).any():
            raise DataError(
                f"{name_of(learner)} cannot use weights, and the data has them. Choose another "
                "learner, or drop them with data.with_weights(None)."
            )


def _finished(learner: Any, classifier: Any, domain: Domain) -> Any:
    """The classifier, told which columns the learner was given if it cannot know."""
    if not callable(classifier) or isinstance(classifier, Learner):
        raise TypeError(f"{name_of(learner)} must return a classifier, not {classifier!r:.60}.")
    if isinstance(classifier, Classifier):
        order = classifier.list_order
        differs = order is not None and order is not domain and order.features != domain.features
        if differs or classifier.used_domain is None:
            classifier = copy.copy(classifier)
            vars(classifier)["input_domain"] = domain
    return classifier


def _around_own_call(
    learner: Learner, call: Callable[..., Any], data: Any, *weights: Any, **keywords: Any
) -> Any:
    require_table(data)
    check_limits(learner, data, weights[0] if weights else keywords.get("weight"))
    return _finished(learner, call(data, *weights, **keywords), data.domain)


def as_learner(learner: Any) -> Any:
    """A learner for a learner, a learner class or a function."""
    if isinstance(learner, type) and (issubclass(learner, Learner) or not _needs_data(learner)):
        learner = learner()
    if not callable(learner) or isinstance(learner, Classifier):
        bridge = " Wrap it: SklearnLearner(estimator)." if hasattr(learner, "fit") else ""
        raise TypeError(f"Expected a learner, but got this {type(learner).__name__}.{bridge}")
    return learner


def _needs_data(cls: type) -> bool:
    return any(parameter.default is parameter.empty for parameter in parameters(cls).values())


def takes_weight_argument(learner: Any) -> bool:
    """Whether the learner's second parameter is for weights, unlike that of `lambda data, m=3`."""
    call = type(learner).__call__
    code = getattr(
        learner if inspect.isfunction(learner) else getattr(call, "__wrapped__", call),
        "__code__",
        None,
    )
    if code and code.co_varnames[: code.co_argcount][-2:] == ("data", "weight"):
        return True  # much sooner than its signature would say so
    for second in list(inspect.signature(learner).parameters.values())[1:2]:
        positional = second.kind not in (second.KEYWORD_ONLY, second.VAR_KEYWORD)
        named = "weight" in second.name or second.name in ("w", "ws", "wt")
        return positional and (named or second.default is second.empty)
    return False


def fit(learner: Any, data: Table) -> Any:
    """Train any kind of learner, with the weights both on the table and as the second argument."""
    learner = as_learner(learner)
    weights = [data.explicit_weights] if takes_weight_argument(learner) else []
    return _finished(learner, learner(data, *weights), data.domain)


def has_shortcut(learner: Any, method: str) -> bool:
    """Whether a method was written for the very `_fit` that the learner would run.

    A subclass that changes how it trains thereby gives up its base class's shortcuts.
    """
    if type(learner).__call__ is not Learner.__call__:
        return False
    owners = (vars(holder) for holder in (learner, *type(learner).__mro__))
    return method in next(names for names in owners if "_fit" in names)
