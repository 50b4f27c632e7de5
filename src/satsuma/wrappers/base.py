"""What learners that wrap another, and their models, are built on."""

from __future__ import annotations

from typing import Any

from satsuma.data import Domain, Table
from satsuma.evaluation import Folds, Learners, Results, as_folds, inner_splits, named_learners, run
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

NO_INNER_FOLDS = "There are too few rows, groups or times for inner folds"


class _Inherited:
    """Reads an attribute from the base learner, unless the wrapper sets its own."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, wrapper: Wrapper | None, owner: type) -> Any:
        return self if wrapper is None else stated(wrapper.base, self.name)


class Wrapper(Learner):
    """A learner with the task and the limits of its `learner` or `base_learner`."""

    task = _Inherited()
    discrete_only = _Inherited()
    takes_weights = _Inherited()
    draws_samples = _Inherited()
    weighs_evidence = _Inherited()
    own_decisions = _Inherited()
    uses_order = _Inherited()

    @property
    def base(self) -> LearnerLike:
        """The wrapped learner, built if it was given as a class."""
        name = "learner" if hasattr(self, "learner") else "base_learner"
        return as_learner(getattr(self, name))

    def _task_with(self, *needs: str) -> str:
        """The base's task, narrowed to the one that a score or a scorer is made for."""
        task: str = stated(self.base, "task")
        narrow = [need for need in needs if need != "both"]
        return narrow[0] if narrow and task in ("both", UNSTATED) else task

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


def is_learner(_: object, __: object, value: Any) -> None:
    """An attrs validator for a base learner."""
    if not (isinstance(value, type) and issubclass(value, Learner)):
        as_learner(value)


def inner_cross_validation(learners: Learners, data: Table, folds: Folds = 5) -> Results | None:
    """`cross_validation` for a `_fit`: with fewer folds if need be, or None if not even two."""
    splits = inner_splits(data, as_folds(folds))
    return None if isinstance(splits, str) else run(named_learners(learners), splits)


def needed_by(model: Classifier, data: Table) -> Domain:
    """The columns that a model uses, with the class as the table that it was trained on has it."""
    own, class_var = model.domain, data.domain.class_var
    return own if own.class_var == class_var else Domain(own.features, class_var, own.metas)
