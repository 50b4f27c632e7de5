"""Deciding for a class once its probability reaches a threshold."""

from __future__ import annotations

from numbers import Real

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import Grid
from satsuma.errors import DataError, UndefinedScore, listing
from satsuma.evaluation import (
    F1,
    Folds,
    Results,
    Score,
    as_folds,
    as_score,
    comparable,
    positive_class,
    set_aside,
)
from satsuma.protocol import TIE, LearnerLike, Prediction, PyClassifier, predict, stated
from satsuma.tags import register
from satsuma.wrappers.base import (
    NO_INNER_FOLDS,
    inner_cross_validation,
    is_learner,
    needed_by,
)
from satsuma.wrappers.tuned import Tuner

EVEN = 0.5
_TRIED_AT_ONCE = 100


def _is_probability(_: object, __: object, threshold: float | None) -> None:
    is_number = isinstance(threshold, Real) and not isinstance(threshold, bool)
    if threshold is not None and not (is_number and 0 <= threshold <= 1):
        raise ValueError(
            f"threshold must be a probability from 0 to 1, but it is {threshold!r:.60}."
        )


@attrs.define(slots=False, repr=False, eq=False)
class ThresholdLearner(Tuner["ThresholdClassifier"]):
    """Predicts `target` where its probability reaches `threshold`, and else the likeliest other.

    Without a threshold, it chooses the one with the best `score` in inner folds; F1 by default.
    `target` defaults to the positive class. The probabilities stay as they are.

    >>> from satsuma import NaiveLearner
    >>> model = ThresholdLearner(NaiveLearner(), "yes", 0.2)(Table("titanic"))
    >>> model(["second", "adult", "male"], model.GetBoth)
    (<satsuma.Value 'survived'='yes'>, <0.725, 0.275>)
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    target: object = None
    threshold: float | None = attrs.field(default=None, validator=_is_probability)
    score: Score | None = attrs.field(default=None, converter=attrs.converters.optional(as_score))
    folds: Folds = attrs.field(default=5, converter=as_folds)
    name: str = attrs.field(default="threshold", kw_only=True)

    task = "classification"
    own_decisions = True

    def __attrs_post_init__(self) -> None:
        if self.threshold is not None and self.score is not None:
            raise ValueError("Give a threshold, or a score by which to choose one, but not both.")

    @property
    def draws_samples(self) -> bool:
        return self.threshold is None or bool(stated(self.base, "draws_samples"))

    def _fit(self, data: Table) -> ThresholdClassifier:
        class_var = data.domain._require_discrete_class()
        target = positive_class(data) if self.target is None else self.target
        if target is None:
            classes = listing(class_var.values)
            raise DataError(f"Say which class the threshold is for: target=, one of {classes}.")
        label = class_var.values[class_var.index(target)]
        threshold, note = (
            self._choose(data, label) if self.threshold is None else (self.threshold, "")
        )
        model = self.fit_base(set_aside(data.usable(), self.folds))
        _probabilities(predict(model, data[:1]))  # refuse a model without any at once
        return ThresholdClassifier(
            model,
            self.name,
            needed_by(model, data),
            target=label,
            threshold=float(threshold),
            note=note,
        )

    def _choose(self, data: Table, target: str) -> tuple[float, str]:
        """The threshold with the best score in inner folds, and a note if there is no such."""
        score = self.score or F1
        score._check(data.domain.require_class())
        if score._has_target and not score._options:
            score = score.using(target=target)
        results = inner_cross_validation([self.base], data, self.folds)
        if results is None:
            return EVEN, f"{NO_INNER_FOLDS}, so the threshold is {EVEN}."
        merits = _merits(results, score, data.domain.classes.index(target))
        if len(set(merits.values())) < 2:
            why = "the same" if merits else "undefined"
            return EVEN, f"{score.name} is {why} at every threshold, so the threshold is {EVEN}."
        return _best(merits), ""


def _best(merits: dict[float, float]) -> float:
    return max(merits, key=lambda threshold: (merits[threshold], -abs(threshold - EVEN)))


def _merits(results: Results, score: Score, target: int) -> dict[float, float]:
    """By threshold, a score of which more is better. Of very many, it closes in on the best."""
    found = np.unique(_probabilities(results._pooled[0].prediction)[:, target])
    gaps = found[1:] * (1 - 4 * TIE) > found[:-1]
    left = np.unique([0, EVEN, 1, *((found[:-1] + found[1:]) / 2)[gaps]])
    merits: dict[float, float] = {}
    while True:
        step = 1 + len(left) // _TRIED_AT_ONCE
        for threshold in {*left[::step].tolist(), float(left[-1]), EVEN} - merits.keys():
            decided = [
                _decided(answer, target, threshold).given() for answer in results._predictions[0]
            ]
            try:
                value = score._of(Results._of(results._splits, "", decided), 0)
            except UndefinedScore:
                continue
            merits[threshold] = comparable(value if score.higher_is_better else -value)
        if step == 1 or not merits:
            return merits
        at = left.searchsorted(_best(merits))
        left = left[max(0, at - step) : at + step + 1]


def _probabilities(answer: Prediction) -> Array:
    if not answer.has_probabilities:
        raise DataError(
            "A threshold needs probabilities, and the model gives none. "
            "Use ThresholdLearner(CalibratedLearner(learner), ...)."
        )
    probabilities: Array = answer.probabilities
    return probabilities


def _decided(answer: Prediction, target: int, threshold: float) -> Prediction:
    """The same answer with other values."""
    p, is_target = _probabilities(answer), np.arange(answer.probabilities.shape[1]) == target
    others = np.where(is_target, -np.inf, np.maximum(answer.log_probabilities, -1e200).round(9))
    values = np.where(p[:, target] >= threshold * (1 - TIE), target, others.argmax(axis=1))
    return Prediction(**answer.given() | {"values": values})


@register("threshold")
class ThresholdClassifier(PyClassifier):
    """Has the model as `classifier`, the `target`, the `threshold`, and perhaps a `note`."""

    target: str
    threshold: float
    note: str

    def _predict(self, data: Table) -> Prediction:
        answer = predict(self.classifier, data, self.domain)
        return _decided(answer, self.domain.classes.index(self.target), self.threshold)

    def _heading(self) -> Grid:
        rule = f"{self.target!r} where its probability is at least {self.threshold:.4g}"
        return Grid(f"{self.name}: {rule}, by:", notes=[self.note] if self.note else [])
