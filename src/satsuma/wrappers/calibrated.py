"""Correcting a learner's probabilities by how often they came true in inner folds."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import Grid
from satsuma.evaluation import InnerFolds, as_inner_folds
from satsuma.protocol import LearnerLike, Prediction, PyClassifier, predict
from satsuma.statistics import evidence
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner, needed_by
from satsuma.wrappers.calibration import Calibration
from satsuma.wrappers.held_out import held_out


@attrs.define(slots=False, repr=False, eq=False)
class CalibratedLearner(Wrapper):
    """Corrects a learner's probabilities by how often they came true in inner folds.

    It also gives probabilities to a model that has only margins. The value is the likeliest class,
    unless the learner makes its `own_decisions`, as `ThresholdLearner` does: those stay.

    >>> from satsuma import NaiveLearner, cross_validation, logloss
    >>> learners = [NaiveLearner(), CalibratedLearner(NaiveLearner())]
    >>> [round(x, 1) for x in logloss(cross_validation(learners, Table("wdbc")))]
    [0.7, 0.2]
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    folds: InnerFolds = attrs.field(default=5, converter=as_inner_folds)
    name: str = attrs.field(default="calibrated", kw_only=True)

    task = "classification"
    draws_samples = True
    weighs_evidence = True

    def _fit(self, data: Table) -> CalibratedClassifier:
        model = self.fit_base(data)
        classes = np.arange(len(data.domain.classes))
        found = held_out(self.base, model, data, self.folds, _strengths, classes)
        if isinstance(found, str):
            calibration = None
            note = f"{found}, so the probabilities are not calibrated."
        else:
            y = data.y.astype(np.intp)
            totals = np.bincount(y, data.weights, len(classes))
            rows = found.is_tested
            calibration = Calibration.fitted(
                found.strengths[rows], y[rows], evidence(data[rows]), prior=totals / totals.sum()
            )
            note = ""
        return CalibratedClassifier(
            model,
            self.name,
            needed_by([model], data),
            note=note,
            _calibration=calibration,
            _keeps_values=bool(self.own_decisions),
        )


def _strengths(answer: Prediction) -> Array:
    """Rows by classes: the margins, or else the log-probabilities."""
    return answer.log_probabilities if answer.margins is None else answer.margins


@register("calibrated")
class CalibratedClassifier(PyClassifier):
    """Has the model as `classifier`, and a `note` if it could not be calibrated."""

    note: str
    _calibration: Calibration | None
    _keeps_values: bool

    def _predict(self, data: Table) -> Prediction:
        answer = predict(self.classifier, data, self.domain)
        if self._calibration is None:
            return answer
        values = answer.values if self._keeps_values else None
        return Prediction(logs=self._calibration(_strengths(answer)), values=values)

    def _heading(self) -> Grid:
        if self._calibration is None:
            return Grid(f"{self.name}: the answers of this model, unchanged", notes=[self.note])
        return Grid(f"{self.name}: the probabilities of this model, corrected")
