"""Learners, and the one path along which all of them train."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from satsuma.data import Table, inner, is_frame, is_inner
from satsuma.errors import did_you_mean, listing
from satsuma.protocol.arguments import UNNAMED, WEIGHT_NAMES, Call
from satsuma.protocol.classifier import Classifier, ClassifierLike, PyClassifier, domain_of
from satsuma.protocol.copying import fresh
from satsuma.protocol.guard import call_of, guard_call
from satsuma.protocol.limits import (
    UNSTATED,
    WRONG_PLACE,
    Statements,
    check_limits,
    require_table,
)
from satsuma.protocol.prediction import Prediction
from satsuma.protocol.settings import Configured, name_of, parameters, takes_any_keyword
from satsuma.protocol.unseen import absent_labels

Model = TypeVar("Model", covariant=True)

#: A `Learner`, a learner's class, or a function of `data` or of `(data, weight)`.
LearnerLike: TypeAlias = Callable[..., Any]


class _TrainsOnConstruction(type):
    """Makes `SomeLearner(data, weight, m=3)` mean `SomeLearner(m=3)(data, weight)`."""

    def __call__(cls, /, *arguments: Any, **settings: Any) -> Any:
        if arguments and isinstance(arguments[0], Table):
            data, *rest = arguments
            weight = rest.pop(0) if rest and not callable(rest[0]) else settings.pop("weight", None)
            return fit(cls(*rest, **settings), require_table(data, weight))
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
    def __get__(self, learner: object, owner: type) -> str:
        if learner is None:  # or dataclasses would take this for a field's default
            raise AttributeError("name")
        return owner.__name__


class _Fits(Protocol[Model]):
    """Lets a type checker see that calling a learner gives what its `_fit` returns."""

    def _fit(self, data: Table) -> Model: ...
    def _prepared(self, data: Table) -> Table: ...


class Learner(Configured, Statements, metaclass=_TrainsOnConstruction):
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

    def __init_subclass__(cls, **keywords: object) -> None:
        super().__init_subclass__(**keywords)
        guard_call(cls, Learner, _around_own_call)
        is_like_a_function = cls.__call__ is not Learner.__call__ and cls._fit is Learner._fit
        if is_like_a_function and next(x for x in cls.__mro__ if "task" in vars(x)) is Learner:
            cls.task = UNSTATED

    def __call__(self: _Fits[Model], data: Table, weight: ArrayLike | None = None) -> Model:
        rows = require_table(data, weight).usable()
        model: Model = _train(self, rows, lambda: self._fit(self._prepared(rows)))
        return model

    def _prepared(self, data: Table) -> Table:
        """The table for `_fit`. To a learner that samples or judges evidence, counts are rows."""
        is_repeated = data.is_counted and (self.weighs_evidence or self.draws_samples)
        return data.repeat() if is_repeated else data

    def _fit(self, data: Table) -> ClassifierLike:
        """A classifier. `data` has its weights, and no row of unknown class or zero weight."""
        raise NotImplementedError(f"{name_of(self)} needs a _fit(self, data) method.")


PyLearner = Learner


def _around_own_call(
    learner: Learner,
    call: Callable[..., object],
    own: Call,
    data: Table,
    /,
    *rest: object,
    **keywords: object,
) -> object:
    """Weights that are given under any name count against the learner's limits."""
    require_table(data)
    rows = data
    for name, value in own.given(rest, keywords).items():
        is_named = name in (*WEIGHT_NAMES, UNNAMED.name) and _is_column(value, data)
        if is_named or (own.weight and own.weight.name == name):
            rows = require_table(data, value)
    return _train(learner, rows, lambda: call(data, *rest, **keywords))


def _is_column(value: Any, data: Table) -> bool:
    """Whether an argument has a number for each row, or names a column that has."""
    if isinstance(value, str):
        return value in data.domain
    is_sequence = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    return is_sequence and len(value) == len(data) and isinstance(next(iter(value), 0), Real)


def fit(learner: LearnerLike, data: Table) -> Classifier:
    """Train any kind of learner, with the weights both on the table and as the second argument."""
    require_table(data)
    learner = as_learner(learner)
    build = partial(learner, data)
    if type(learner).__call__ is not Learner.__call__:
        call = call_of(learner)
        rest, keywords = call.passing(call.weight, data.explicit_weights)
        build = partial(build, *rest, **keywords)
    # Calling a `Learner` takes the one path by itself.
    model: Classifier = build() if isinstance(learner, Learner) else _train(learner, data, build)
    return model


def _train(learner: object, data: Table, build: Callable[[], Any]) -> Any:
    """Check the data, build the model, and tell it what it cannot know about its training."""
    check_limits(learner, data)
    with inner():
        model = build()
    if not callable(model) or isinstance(model, Learner):
        raise TypeError(f"{name_of(learner)} must return a classifier, not {model!r:.60}.")
    if not isinstance(model, Classifier):
        model = PyClassifier(model, name_of(model), data.domain)
    own = model.training_domain
    has_other_features = own is not data.domain and (
        own is None or own.features != data.domain.features
    )
    if "absent_labels" in vars(model):
        # An earlier call gave the user this very model, which must stay as it is.
        return PyClassifier(model, name_of(model), data.domain) if has_other_features else model
    if domain_of(model) is None:
        object.__setattr__(model, "domain", data.domain)
    if has_other_features:
        object.__setattr__(model, "training_domain", data.domain)
    if data.domain.class_var and not is_inner():
        object.__setattr__(model, "absent_labels", absent_labels(data[data._usable_rows()]))
    return model


def answers_without_each_row(learner: LearnerLike, data: Table) -> Prediction | None:
    """Leave-one-out in one call, if the learner has a `_leave_one_out` for its very `_fit`.

    A subclass that changes how it trains thereby gives up its base class's shortcut.
    """
    if type(learner).__call__ is not Learner.__call__:
        return None
    owners = (vars(holder) for holder in (learner, *type(learner).__mro__))
    if "_leave_one_out" not in next(x for x in owners if "_fit" in x or "_leave_one_out" in x):
        return None
    check_limits(learner, data)
    with inner():
        output = fresh(learner)._leave_one_out(data)  # type: ignore[attr-defined]
    return Prediction.checked(data.domain.require_class(), len(data), output)


def as_learner(learner: LearnerLike) -> LearnerLike:
    """A learner for a learner, a learner class or a function."""
    if isinstance(learner, type) and (issubclass(learner, Learner) or not _needs_data(learner)):
        learner = learner()
    if isinstance(learner, Table):
        raise TypeError(WRONG_PLACE)
    if not callable(learner) or isinstance(learner, Classifier):
        bridge = " Wrap it: SklearnLearner(estimator)." if hasattr(learner, "fit") else ""
        raise TypeError(f"Expected a learner, but got this {type(learner).__name__}.{bridge}")
    return learner


def _needs_data(cls: type) -> bool:
    return any(parameter.default is parameter.empty for parameter in parameters(cls).values())
