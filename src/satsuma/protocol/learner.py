"""Learners, and the one path along which all of them train.

However a learner is written and called, `_train` checks its data, has it build a model, and tells
the model about its training table.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from functools import partial
from numbers import Real
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from satsuma.data import Domain, Table, inner, is_frame, is_inner
from satsuma.errors import did_you_mean, listing
from satsuma.hints import hint_for_keyword, with_hints
from satsuma.protocol.arguments import UNNAMED, WEIGHT_NAMES, Call
from satsuma.protocol.classifier import Classifier, ClassifierLike, PyClassifier
from satsuma.protocol.copying import fresh
from satsuma.protocol.facts import (
    UNSTATED,
    WRONG_PLACE,
    Facts,
    check_not_the_class,
    check_suitable,
    require_table,
    stated,
)
from satsuma.protocol.guard import call_of, guard_call
from satsuma.protocol.predicting import domain_of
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
            is_weight_next = rest and not callable(rest[0])  # a base learner can be called
            weight = rest.pop(0) if is_weight_next else settings.pop("weight", None)
            learner = cls(*rest, **settings)
            return fit(learner, _weighted(learner, data, weight))
        try:
            return super().__call__(*arguments, **settings)
        except TypeError:
            # Python's own message stands, unless one of two common slips explains it better.
            if arguments and (isinstance(arguments[0], np.ndarray) or is_frame(arguments[0])):
                require_table(arguments[0])
            _check_setting_names(cls, settings)
            raise

    @property
    def __signature__(cls) -> inspect.Signature:
        """The constructor's signature, which the `__call__` above would hide from `help`."""
        if cls.__init__ is object.__init__:  # type: ignore[misc]
            return inspect.Signature()
        signature = inspect.signature(cls.__init__)  # type: ignore[misc]
        return signature.replace(parameters=list(signature.parameters.values())[1:])


def _check_setting_names(cls: type, names: Collection[str]) -> None:
    known = parameters(cls)
    mistyped = sorted(name for name in names if name not in known)
    if mistyped and not takes_any_keyword(cls):
        name = mistyped[0]
        hint = hint_for_keyword(name) or did_you_mean(name, known, cutoff=0.5)
        raise TypeError(
            f"{cls.__name__} has no setting {name!r}.{hint} Its settings are {listing(known)}."
        ) from None


class _ClassName:
    """A learner's name, until it is given one."""

    def __get__(self, learner: object, owner: type) -> str:
        if learner is None:  # or dataclasses would take this for a field's default
            raise AttributeError("name")
        return owner.__name__


class _Fits(Protocol[Model]):
    """Lets a type checker see that calling a learner gives what its `_fit` returns."""

    def _fit(self, data: Table) -> Model: ...
    def _prepared(self, data: Table) -> Table: ...


@with_hints("learner")
class Learner(Configured, Facts, metaclass=_TrainsOnConstruction):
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
        # One that only overrides `__call__` does not inherit the default task: it may try any.
        is_like_a_function = cls.__call__ is not Learner.__call__ and cls._fit is Learner._fit
        source_of_task = next(base for base in cls.__mro__ if "task" in vars(base))
        if is_like_a_function and source_of_task is Learner:
            cls.task = UNSTATED

    def __call__(self: _Fits[Model], data: Table, weight: ArrayLike | None = None) -> Model:
        rows = _weighted(self, data, weight).usable()
        model: Model = _train(self, rows, lambda: self._fit(self._prepared(rows)))
        return model

    def _prepared(self, data: Table) -> Table:
        """The table for `_fit`, with a frequency table's rows repeated if the learner needs it."""
        if not data.is_counted or self.takes_counts:
            return data
        if self.weighs_evidence or self.draws_samples:
            return data.repeat()
        return data

    def _fit(self, data: Table) -> ClassifierLike:
        """A classifier. `data` has its weights, and no row of unknown class or zero weight."""
        raise NotImplementedError(f"{name_of(self)} needs a _fit(self, data) method.")


PyLearner = Learner


def _weighted(learner: object, data: Table, weight: ArrayLike | None) -> Table:
    """The table with the weights that came beside it."""
    if weight is not None and stated(learner, "takes_weights"):  # otherwise any will be refused
        check_not_the_class(require_table(data), weight)
    return require_table(data, weight)


def _around_own_call(
    learner: Learner,
    method: Callable[..., object],
    call: Call,
    data: Table,
    /,
    *rest: object,
    **keywords: object,
) -> object:
    """Train by a subclass's own `__call__`. Weights are checked under whatever name they come."""
    weighted = require_table(data)
    for name, value in call.given(rest, keywords).items():
        is_the_weight_parameter = call.weight is not None and name == call.weight.name
        could_be_weights = name in WEIGHT_NAMES or name == UNNAMED.name
        if is_the_weight_parameter or (could_be_weights and _is_column(value, data)):
            weighted = _weighted(learner, data, value)
    return _train(learner, weighted, lambda: method(data, *rest, **keywords))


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
    # A `Learner` goes through `_train` whenever it is called; a function does not.
    model: Classifier = build() if isinstance(learner, Learner) else _train(learner, data, build)
    return model


def _train(learner: object, data: Table, build: Callable[[], Any]) -> Any:
    """Check the data, build the model, and tell it what it cannot know about its training."""
    check_suitable(learner, data)
    with inner():
        model = build()
    if not callable(model) or isinstance(model, Learner):
        raise TypeError(f"{name_of(learner)} must return a classifier, not {model!r:.60}.")
    if not isinstance(model, Classifier):
        model = PyClassifier(model, name_of(model), data.domain)
    if not model._belongs_to_user:
        _tell_of_training(model, data)
    elif not _have_same_features(model.training_domain, data.domain):
        # The learner returned a model that the user already has, which must stay as it is.
        model = PyClassifier(model, name_of(model), data.domain)
    return model


def _tell_of_training(model: Classifier, data: Table) -> None:
    """Give a model its training table's columns and, in the outermost call, its absent labels."""
    # A model may be of a frozen class, so its own __setattr__ is passed by.
    if not _have_same_features(model.training_domain, data.domain):
        object.__setattr__(model, "training_domain", data.domain)
    if domain_of(model) is None:
        object.__setattr__(model, "domain", data.domain)
    if data.domain.class_var and not is_inner():
        object.__setattr__(model, "absent_labels", absent_labels(data[data._usable_rows()]))
        object.__setattr__(model, "_belongs_to_user", True)


def _have_same_features(first: Domain | None, second: Domain) -> bool:
    return first is second or (first is not None and first.features == second.features)


def answers_without_each_row(learner: LearnerLike, data: Table) -> Prediction | None:
    """Leave-one-out in one call, if the learner has a `_leave_one_out` for its very `_fit`."""
    if not _has_leave_one_out(learner):
        return None
    check_suitable(learner, data)
    with inner():
        output = fresh(learner)._leave_one_out(data)  # type: ignore[attr-defined]
    return Prediction.checked(data.domain.require_class(), len(data), output)


def _has_leave_one_out(learner: LearnerLike) -> bool:
    """A subclass that changes how it trains thereby gives up its base class's shortcut."""
    if type(learner).__call__ is not Learner.__call__:
        return False
    for holder in (learner, *type(learner).__mro__):
        if "_leave_one_out" in vars(holder):
            return True
        if "_fit" in vars(holder):
            return False
    return False


def as_learner(learner: LearnerLike) -> LearnerLike:
    """Something to call with a table: a learner or a function as it is, and a class's instance."""
    if isinstance(learner, type) and (issubclass(learner, Learner) or not _needs_data(learner)):
        learner = learner()
    if isinstance(learner, Table):
        raise TypeError(WRONG_PLACE)
    if not callable(learner) or isinstance(learner, Classifier):
        advice = " Wrap it: SklearnLearner(estimator)." if hasattr(learner, "fit") else ""
        raise TypeError(f"Expected a learner, but got this {type(learner).__name__}.{advice}")
    return learner


def _needs_data(cls: type) -> bool:
    """Whether a class is a model whose constructor trains it, and so is itself a learner."""
    return any(parameter.default is parameter.empty for parameter in parameters(cls).values())
