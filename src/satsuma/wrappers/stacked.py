"""Stacking: a mix of several models, in the shares that do best on held-out rows.

A model flatters the rows that it was trained on. So each member is tested in inner folds, and the
shares are fitted to those answers. They are not negative and sum to 1, which keeps the mix steady
even when its members are much alike (Breiman, 1996, "Stacked regressions").
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.boosting import GradientBoostingLearner
from satsuma.data import Discrete, Domain, Table
from satsuma.display import Grid, counted
from satsuma.evaluation import InnerFolds, Learners, as_inner_folds, named_learners
from satsuma.linear import LinearRegressionLearner, LogRegLearner
from satsuma.protocol import (
    UNSTATED,
    Classifier,
    Learner,
    LearnerLike,
    Prediction,
    fit,
    predict,
    stated,
)
from satsuma.tags import register
from satsuma.wrappers.base import inner_cross_validation, needed_by, with_inner_folds_aside
from satsuma.wrappers.shares import best_shares, loss_for

_USUAL_FOLDS = 5


def _reusable(learners: Learners | None) -> Learners | None:
    """The learners as they are read at every fit. A generator could be read only once."""
    return list(learners) if isinstance(learners, Iterator | tuple) else learners


@attrs.define(slots=False, repr=False, eq=False)
class StackedLearner(Learner):
    """Mixes the answers of `learners`, by default the linear model and gradient boosting.

    `learners` is a list, or a dict by name. `folds` is a number, a column's name or `ForwardFolds`.

    >>> model = StackedLearner()(Table("heart_disease"))
    >>> [member.name for member in model.members]
    ['logreg', 'boosting']
    >>> round(sum(model.shares), 6)
    1.0
    """

    learners: Learners | None = attrs.field(default=None, converter=_reusable)
    folds: InnerFolds = attrs.field(default=_USUAL_FOLDS, converter=as_inner_folds)
    name: str = attrs.field(default="stacked", kw_only=True)

    draws_samples = True

    def __attrs_post_init__(self) -> None:
        if {"classification", "regression"} <= set(self._stated("task")):
            raise ValueError(
                "Some of the learners to stack do only classification, and others only "
                "regression. Give learners for one task."
            )

    def _fit(self, data: Table) -> StackedModel:
        data = with_inner_folds_aside(self, data)
        learners = self._learners_for(data)
        tested = [_fit_and_test(learner, data, self.folds) for learner in learners.values()]
        members = [model for model, _ in tested]
        loss = loss_for(data, [answers for _, answers in tested])
        if loss is None:
            shares = np.full(len(members), 1 / len(members))
            losses = [np.nan] * len(members)
            note = "There are too few rows, groups or times for inner folds, so shares are equal."
        else:
            shares = best_shares(loss)
            losses = loss.of_members()
            note = ""
        domain = needed_by(members, data)
        return StackedModel(
            domain, self.name, list(learners), members, shares.tolist(), losses, note
        )

    def _learners_for(self, data: Table) -> dict[str, LearnerLike]:
        if self.learners is not None:
            return named_learners(self.learners)
        if isinstance(data.domain.class_var, Discrete):
            return named_learners([LogRegLearner(), GradientBoostingLearner()])
        return named_learners([LinearRegressionLearner(), GradientBoostingLearner()])

    # The limits of a stack follow from those of its members.

    def _stated(self, limit: str) -> list[Any]:
        """What each member states. The default members take whatever boosting takes."""
        given = [GradientBoostingLearner()] if self.learners is None else self.learners
        return [stated(learner, limit) for learner in named_learners(given).values()]

    @property
    def task(self) -> str:
        tasks = self._stated("task")
        narrowest_first = ["classification", "regression", UNSTATED]
        return next((task for task in narrowest_first if task in tasks), "both")

    @property
    def discrete_only(self) -> bool:
        return any(self._stated("discrete_only"))

    @property
    def positive_only(self) -> bool:
        return any(self._stated("positive_only"))

    @property
    def takes_weights(self) -> bool:
        return all(self._stated("takes_weights"))

    @property
    def weighs_evidence(self) -> bool:
        return all(self._stated("weighs_evidence"))

    @property
    def uses_order(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(chain.from_iterable(self._stated("uses_order"))))


def _fit_and_test(learner: LearnerLike, data: Table, folds: InnerFolds) -> tuple[Classifier, Array]:
    """A model of all rows; and each row's answer from the fold that tested it, or else NaN."""
    # Boosting runs inner folds to choose its rounds, so its held-out answers come free. That needs
    # the stack's folds, so it is not for a learner that was given others. Nor is it for a
    # subclass, which may train in another way.
    if type(learner) is GradientBoostingLearner and learner.folds in (folds, _USUAL_FOLDS):
        return attrs.evolve(learner, folds=folds)._fit_and_test(data)

    results = inner_cross_validation([learner], data, folds)
    answers: Array
    if isinstance(data.domain.class_var, Discrete):
        answers = np.full((len(data), len(data.domain.classes)), np.nan)
        if results is not None:
            answers[results.rows] = results.probabilities[0]
    else:
        answers = np.full(len(data), np.nan)
        if results is not None:
            answers[results.rows] = results.predicted[0]
    return fit(learner, data), answers


@register("stacked")
@attrs.define(slots=False, repr=False, eq=False)
class StackedModel(Classifier):
    """Has its `members`, with their `names`, `shares` and held-out `losses`; perhaps a `note`."""

    domain: Domain
    name: str
    names: list[str]
    members: list[Classifier]
    shares: list[float]
    #: Log losses, or RMSEs in regression. They are NaN without inner folds.
    losses: list[float]
    note: str

    def _predict(self, data: Table) -> Prediction:
        answers = [
            (share, predict(member, data, self.domain))
            for member, share in zip(self.members, self.shares)
            if share > 0
        ]
        if not isinstance(self.domain.class_var, Discrete):
            return Prediction(values=sum(share * answer.values for share, answer in answers))
        # Logarithms keep apart the rows whose probabilities round to 0 or 1.
        logs = [np.log(share) + answer.log_probabilities for share, answer in answers]
        return Prediction(logs=np.logaddexp.reduce(logs))

    def _grids(self) -> list[Grid]:
        loss = "log loss" if isinstance(self.domain.class_var, Discrete) else "RMSE"
        title = f"{self.name}: a mix of {counted(len(self.members), 'model')}"
        rows = list(zip(self.names, self.losses, self.shares))
        notes = [self.note] if self.note else []
        return [Grid(title, ["member", f"held-out {loss}", "share"], rows, notes)]
