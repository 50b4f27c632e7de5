"""Probabilities that mean what they say, learned on inner folds."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.data import Table
from satsuma.display import Grid
from satsuma.protocol import LearnerLike, Prediction, PyClassifier, predict
from satsuma.statistics import evidence
from satsuma.tags import register
from satsuma.wrappers.base import InnerFolds, Wrapper, as_inner_folds, is_learner, needed_by
from satsuma.wrappers.calibration import Calibration, strengths_in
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
        model, y = self.fit_base(data), data.y.astype(np.intp)
        classes = np.arange(len(data.domain.classes))
        found = held_out(self.base, model, data, self.folds, strengths_in, classes)
        if isinstance(found, str):
            calibration, note = None, f"{found}, so the probabilities are not calibrated."
        else:
            rows, totals = found.is_tested, np.bincount(y, data.weights, len(classes))
            tested = found.strengths[rows], y[rows], evidence(data[rows])
            calibration, note = Calibration.fitted(*tested, totals / totals.sum()), ""
        return CalibratedClassifier(
            model,
            self.name,
            needed_by(model, data),
            note=note,
            _calibration=calibration,
            _keeps_values=bool(self.own_decisions),
        )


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
        return Prediction(logs=self._calibration(strengths_in(answer)), values=values)

    def _heading(self) -> Grid:
        if self._calibration is None:
            return Grid(f"{self.name}: the answers of this model, unchanged", notes=[self.note])
        return Grid(f"{self.name}: the probabilities of this model, corrected")
