"""What learners that wrap another, and their models, are built on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from satsuma.data import Domain, Table
from satsuma.evaluation import (
    InnerFolds,
    Learners,
    Results,
    as_inner_folds,
    inner_splits,
    named_learners,
    run,
    set_folds_aside,
)
from satsuma.protocol import (
    UNSTATED,
    Classifier,
    Learner,
    LearnerLike,
    as_learner,
    fit,
    name_of,
    stated,
)


class _Inherited:
    """Reads an attribute from the base learner, unless the wrapper sets its own."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, wrapper: Wrapper | None, owner: type) -> Any:
        if wrapper is None:
            return self
        return stated(wrapper.base, self.name)


class Wrapper(Learner):
    """A learner with the task and the limits of its `learner` or `base_learner`."""

    task = _Inherited()
    discrete_only = _Inherited()
    positive_only = _Inherited()
    takes_weights = _Inherited()
    draws_samples = _Inherited()
    weighs_evidence = _Inherited()
    own_decisions = _Inherited()
    uses_order = _Inherited()
    _why_no_weights = _Inherited()

    @property
    def base(self) -> LearnerLike:
        """The wrapped learner, built if it was given as a class."""
        name = "learner" if hasattr(self, "learner") else "base_learner"
        return as_learner(getattr(self, name))

    def _prepared(self, data: Table) -> Table:
        return super()._prepared(with_inner_folds_aside(self, data))

    def _task_with(self, *needs: str) -> str:
        """The base's task, narrowed to the one that a score or a scorer is made for."""
        task: str = stated(self.base, "task")
        narrow = [need for need in needs if need != "both"]
        if narrow and task in ("both", UNSTATED):
            return narrow[0]
        return task

    def _require_weights(self, what: str, instead: str) -> None:
        """Refuse a base learner that cannot use weights."""
        if not stated(self.base, "takes_weights"):
            raise ValueError(
                f"{what} works by weights, which {name_of(self.base)} cannot use. "
                f"Choose another base learner, or {instead}."
            )

    def fit_base(self, data: Table) -> Classifier:
        """A model of the wrapped learner, which converts rows to the domain of `data` by itself."""
        return fit(self.base, data)


def with_inner_folds_aside(learner: object, data: Table) -> Table:
    """The table with each column that gives inner folds, here or further in, as a meta.

    No step on the way in then changes such a column or drops it.
    """
    if not isinstance(learner, Learner):
        return data
    data = set_folds_aside(data, getattr(learner, "folds", None))
    for inner in _learners_in(learner):
        data = with_inner_folds_aside(inner, data)
    return data


def _learners_in(learner: Learner) -> list[object]:
    """What a learner holds under the names that are usual for inner learners."""
    found: list[object] = []
    for name in "learner", "base_learner", "learners":
        held = getattr(learner, name, None)
        if isinstance(held, Mapping):
            found.extend(held.values())
        elif isinstance(held, list | tuple):
            found.extend(held)
        else:
            found.append(held)
    return found


def is_learner(_: object, __: object, value: LearnerLike) -> None:
    """An attrs validator for a base learner."""
    is_learner_class = isinstance(value, type) and issubclass(value, Learner)
    if not is_learner_class:
        as_learner(value)


def inner_cross_validation(
    learners: Learners, data: Table, folds: InnerFolds = 5
) -> Results | None:
    """`cross_validation` for a `_fit`: with fewer folds if need be, or None if not even two."""
    splits = inner_splits(data, as_inner_folds(folds))
    if isinstance(splits, str):
        return None
    return run(named_learners(learners), splits)


def needed_by(models: Iterable[Classifier], data: Table) -> Domain:
    """The domain of a training table, with only the features that some of its models read."""
    return data.domain.narrowed_for(model.domain for model in models)
