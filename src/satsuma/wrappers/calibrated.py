"""Probabilities that mean what they say, learned on inner folds."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.data import Table
from satsuma.display import Grid
from satsuma.evaluation import Folds, as_folds, set_aside
from satsuma.protocol import LearnerLike, Prediction, PyClassifier, predict
from satsuma.statistics import evidence
from satsuma.tags import register
from satsuma.wrappers.base import (
    NO_INNER_FOLDS,
    inner_cross_validation,
    is_learner,
    needed_by,
)
from satsuma.wrappers.calibration import Calibration
from satsuma.wrappers.tuned import Tuner


@attrs.define(slots=False, repr=False, eq=False)
class CalibratedLearner(Tuner["CalibratedClassifier"]):
    """Corrects a learner's probabilities by how often they came true in inner folds.

    It also gives probabilities to a model that has only margins. The value is the likeliest class,
    unless the learner makes its `own_decisions`, as `ThresholdLearner` does: those stay.

    >>> from satsuma import NaiveLearner, cross_validation, logloss
    >>> learners = [NaiveLearner(), CalibratedLearner(NaiveLearner())]
    >>> [round(x, 1) for x in logloss(cross_validation(learners, Table("wdbc")))]
    [0.7, 0.2]
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    folds: Folds = attrs.field(default=5, converter=as_folds)
    name: str = attrs.field(default="calibrated", kw_only=True)

    task = "classification"

    def _fit(self, data: Table) -> CalibratedClassifier:
        model = self.fit_base(set_aside(usable := data.usable(), self.folds))
        results = inner_cross_validation([self.base], data, self.folds)
        calibration, note = None, f"{NO_INNER_FOLDS}, so the probabilities are not calibrated."
        if results is not None:
            weights = evidence(usable)
            totals = np.bincount(usable.y.astype(np.intp), weights, len(data.domain.classes))
            tested = results.weights * (weights[0] / usable.weights[0])
            held_out = results._pooled[0].prediction, results.actual, tested
            calibration, note = Calibration.fitted(*held_out, totals / totals.sum()), ""
        return CalibratedClassifier(
            model,
            self.name,
            needed_by(model, data),
            calibration=calibration,
            note=note,
            own_decisions=bool(self.own_decisions),
        )


@register("calibrated")
class CalibratedClassifier(PyClassifier):
    """Has the model as `classifier`, and a `note` if it could not be calibrated."""

    calibration: Calibration | None
    note: str
    own_decisions: bool = False

    def _predict(self, data: Table) -> Prediction:
        answer = predict(self.classifier, data, self.domain)
        if self.calibration is None:
            return answer
        values = answer.values if self.own_decisions else None
        return Prediction(logs=self.calibration(answer), values=values)

    def _heading(self) -> Grid:
        title = f"{self.name}: the probabilities of this model, corrected"
        return Grid(title, notes=[self.note] if self.note else [])
