"""Deciding for a class once its probability reaches a threshold."""

from __future__ import annotations

from numbers import Real

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import Grid, quoted
from satsuma.errors import DataError, listing
from satsuma.evaluation import (
    F1,
    InnerFolds,
    Score,
    as_inner_folds,
    as_score,
    positive_class,
)
from satsuma.protocol import Classifier, LearnerLike, Prediction, PyClassifier, predict, stated
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner, needed_by
from satsuma.wrappers.cutoffs import Contest, best_cutoff, cutoff_at, merits_of_cutoffs
from satsuma.wrappers.held_out import held_out

# A threshold outside these would print as 0 or 1, so its log odds are printed instead.
_PRINTABLE = (1e-99, 0.9999)


def _is_probability(_: object, __: object, threshold: float | None) -> None:
    is_number = isinstance(threshold, Real) and not isinstance(threshold, bool)
    if threshold is not None and not (is_number and 0 <= threshold <= 1):
        raise ValueError(
            f"threshold must be a probability from 0 to 1, but it is {threshold!r:.60}."
        )


@attrs.define(slots=False, repr=False, eq=False)
class ThresholdLearner(Wrapper):
    """Predicts `target` where its probability reaches `threshold`, and else the likeliest other.

    Without a threshold, it chooses the one with the best `score` in inner folds; F1 by default.
    A model without probabilities is then cut by its margins. `target` defaults to the positive
    class. The probabilities stay as they are.

    >>> from satsuma import NaiveLearner
    >>> model = ThresholdLearner(NaiveLearner(), "yes", 0.2)(Table("titanic"))
    >>> model(["second", "adult", "male"], model.GetBoth)
    (<satsuma.Value 'survived'='yes'>, <0.725, 0.275>)
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    target: object = None
    threshold: float | None = attrs.field(default=None, validator=_is_probability)
    score: Score | None = attrs.field(default=None, converter=attrs.converters.optional(as_score))
    folds: InnerFolds = attrs.field(default=5, converter=as_inner_folds)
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
        target = self._target_in(data)
        model = self.fit_base(data)
        by_margin = self._decides_by_margin(predict(model, data[:1], data.domain))
        cutoff: float | None
        note = ""
        if self.threshold is not None:
            cutoff = cutoff_at(self.threshold)
            threshold = float(self.threshold)
        elif isinstance(chosen := self._choose(model, data, target, by_margin), str):
            cutoff = None
            threshold = 0.5
            note = f"{chosen}, so no threshold is applied."
        else:
            cutoff = chosen
            threshold = chosen if by_margin else _probability_of(chosen)
        return ThresholdClassifier(
            model,
            self.name,
            needed_by([model], data),
            target=data.domain.classes[target],
            threshold=threshold,
            note=note,
            _cut=cutoff,
            _by_margin=by_margin,
        )

    def _target_in(self, data: Table) -> int:
        """The position of the class that the threshold is for."""
        class_var = data.domain.require_discrete_class()
        target = positive_class(data) if self.target is None else self.target
        if target is None:
            classes = listing(class_var.values)
            raise DataError(f"Say which class the threshold is for: target=, one of {classes}.")
        return class_var.index(target)

    def _decides_by_margin(self, sample: Prediction) -> bool:
        """Margins can stand in for probabilities, unless the threshold is a given probability."""
        if sample.has_probabilities:
            return False
        if sample.margins is None or self.threshold is not None:
            raise DataError(
                "A threshold needs probabilities, and the model gives none. "
                "Use ThresholdLearner(CalibratedLearner(learner), ...)."
            )
        return True

    def _choose(self, model: Classifier, data: Table, target: int, by_margin: bool) -> float | str:
        """The cutoff with the best score in inner folds, or the reason why there is no such."""
        classes = data.domain.classes
        score = self.score or F1
        score._check(data.domain.require_class())
        if score._has_target and not score._options:
            score = score.using(target=classes[target])
        is_target = np.arange(len(classes)) == target
        found = held_out(self.base, model, data, self.folds, _strengths, is_target)
        if isinstance(found, str):
            return found
        merits = merits_of_cutoffs(found, Contest.of(found.strengths, target, by_margin), score)
        if not merits:
            return f"{score.name} is undefined at every threshold"
        if len(set(merits.values())) == 1:
            return f"{score.name} is the same at every threshold"
        return best_cutoff(merits)


def _probability_of(log_odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -log_odds)))


def _strengths(answer: Prediction) -> Array:
    """Rows by classes: the log-probabilities, or the margins of a model that has only those."""
    if answer.has_probabilities or answer.margins is None:
        return answer.log_probabilities
    return answer.margins


@register("threshold")
class ThresholdClassifier(PyClassifier):
    """Has the model as `classifier`, the `target`, the `threshold`, and perhaps a `note`."""

    target: str
    threshold: float
    note: str
    #: The log odds or the margin that decide, since `threshold` may round to 1; or None.
    _cut: float | None
    _by_margin: bool = False

    def _predict(self, data: Table) -> Prediction:
        answer = predict(self.classifier, data, self.domain)
        if self._cut is None:
            return answer
        target = self.domain.classes.index(self.target)
        values = Contest.of(_strengths(answer), target, self._by_margin).values(self._cut)
        return Prediction(**answer.given() | {"values": values})

    def _heading(self) -> Grid:
        notes = [self.note] if self.note else []
        if self._cut is None:
            return Grid(f"{self.name}: the answers of this model, unchanged", notes=notes)
        is_printable = _PRINTABLE[0] < self.threshold < _PRINTABLE[1]
        if self._by_margin:
            rule = f"margin leads the others by at least {self._cut:.4g}"
        elif is_printable or self._cut == cutoff_at(self.threshold):
            rule = f"probability is at least {self.threshold:.4g}"
        else:
            rule = f"log odds are at least {self._cut:.4g}"
        return Grid(f"{self.name}: {quoted(self.target)} where its {rule}, by:", notes=notes)
