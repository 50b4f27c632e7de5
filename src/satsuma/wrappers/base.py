"""What learners that wrap another, and their models, are built on."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

from satsuma.data import Domain, Table, Variable
from satsuma.errors import check_number
from satsuma.evaluation import ForwardFolds, Learners, Results, inner_splits, named_learners, run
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

#: A number, a column's name, or `ForwardFolds`.
InnerFolds: TypeAlias = int | str | ForwardFolds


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
    _why_no_weights = _Inherited()

    @property
    def base(self) -> LearnerLike:
        """The wrapped learner, built if it was given as a class."""
        name = "learner" if hasattr(self, "learner") else "base_learner"
        return as_learner(getattr(self, name))

    def _prepared(self, data: Table) -> Table:
        """A column that gives inner folds, here or further in, is a meta, and so stays as it is."""
        learner: object = self
        while isinstance(learner, Wrapper):
            folds = getattr(learner, "folds", None)
            if isinstance(folds, str | ForwardFolds):
                column = folds if isinstance(folds, str) else folds.column
                data = data.set_aside(column, "folds")
            learner = getattr(learner, "learner", None) or getattr(learner, "base_learner", None)
        return super()._prepared(data)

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


def is_learner(_: object, __: object, value: LearnerLike) -> None:
    """An attrs validator for a base learner."""
    if not (isinstance(value, type) and issubclass(value, Learner)):
        as_learner(value)


def as_inner_folds(folds: InnerFolds | Variable) -> InnerFolds:
    """Checked `folds` of a wrapper, which does not know in advance which rows it will get."""
    if isinstance(folds, Variable):
        return folds.name
    if isinstance(folds, str | ForwardFolds):
        return folds
    if isinstance(folds, Iterable) or hasattr(folds, "split"):
        raise TypeError(
            "Inner folds are a number, a column's name or ForwardFolds. Folds that are given row "
            "by row would mean other rows in each training table. Put their labels in a column, "
            "as in data.with_column('fold', labels), and pass folds='fold'."
        )
    check_number("folds", folds, 2)
    return int(folds)


def inner_cross_validation(
    learners: Learners, data: Table, folds: InnerFolds = 5
) -> Results | None:
    """`cross_validation` for a `_fit`: with fewer folds if need be, or None if not even two."""
    splits = inner_splits(data, as_inner_folds(folds))
    return None if isinstance(splits, str) else run(named_learners(learners), splits)


def needed_by(models: Iterable[Classifier], data: Table) -> Domain:
    """The domain of a training table, with only the features that some of its models read."""
    whole = data.domain
    roots = {root for model in models for x in model.domain.columns for root in x.roots()}
    features = [x for x in whole.features if not roots.isdisjoint(x.roots())]
    return Domain(features, whole.class_var, whole.metas)
