"""Weighting classes for training only."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Table
from satsuma.display import Grid, quoted
from satsuma.errors import check_number
from satsuma.protocol import LearnerLike, PyClassifier
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner


def _are_class_weights(_: object, __: object, weights: Mapping[Any, float] | None) -> None:
    if not isinstance(weights, Mapping | None):
        raise TypeError(
            f"weights must be a dict by class, such as {{'yes': 5}}, not {weights!r:.60}."
        )
    for label, weight in (weights or {}).items():
        check_number(f"The weight of {label!r}", weight, 0, whole=False)


@attrs.define(slots=False, repr=False, eq=False)
class BalancedLearner(Wrapper):
    """Trains with all classes equally heavy, or with each row's weight times that of its class.

    Scores still use the table's own weights.

    >>> from satsuma import MajorityLearner
    >>> BalancedLearner(MajorityLearner())(Table("titanic")).classifier.prior
    <0.500, 0.500>
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    weights: Mapping[Any, float] | None = attrs.field(default=None, validator=_are_class_weights)
    name: str = attrs.field(default="balanced", kw_only=True)

    task = "classification"

    def _fit(self, data: Table) -> BalancedClassifier:
        self._require_weights("Balancing", "ThresholdLearner")
        if data.is_counted:  # counts would not survive reweighting
            data = data.repeat()
        factors = self._class_weights(data)
        model = self.fit_base(data.reweighted(data.weights * factors[data.y.astype(np.intp)]))
        weights = dict(zip(data.domain.classes, factors.tolist()))
        return BalancedClassifier(model, self.name, data.domain, weights=weights)

    def _class_weights(self, data: Table) -> Array:
        """For each class, what the weights of its rows are multiplied by."""
        class_var = data.domain.require_discrete_class()
        if self.weights is None:
            totals = np.bincount(data.y.astype(np.intp), data.weights, len(class_var.values))
            even_total = totals.sum() / np.count_nonzero(totals)
            return ratio(even_total, totals)
        factors = np.ones(len(class_var.values))
        for label, weight in self.weights.items():
            factors[class_var.index(label)] = weight
        return factors


@register("balanced")
class BalancedClassifier(PyClassifier):
    """Has the model as `classifier`, and by class the `weights` that it was trained with."""

    weights: dict[str, float]

    def _heading(self) -> Grid:
        weights = ", ".join(f"{quoted(label)} by {x:.4g}" for label, x in self.weights.items())
        return Grid(f"{self.name}: trained with the classes weighted, {weights}")
