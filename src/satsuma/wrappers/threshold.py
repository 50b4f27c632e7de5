"""Deciding for a class once its probability reaches a threshold."""

from __future__ import annotations

from numbers import Real

import attrs
import numpy as np

from satsuma.arrays import Array, log
from satsuma.data import Table
from satsuma.display import Grid, quoted
from satsuma.errors import DataError, UndefinedScore, listing
from satsuma.evaluation import F1, Results, Score, as_score, positive_class
from satsuma.protocol import TIE, Classifier, LearnerLike, Prediction, PyClassifier, predict, stated
from satsuma.tags import register
from satsuma.wrappers.base import InnerFolds, Wrapper, as_inner_folds, is_learner, needed_by
from satsuma.wrappers.held_out import HeldOut, held_out

_EVEN = 0.5
_TRIED_AT_ONCE = 100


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
        class_var = data.domain.require_discrete_class()
        target = positive_class(data) if self.target is None else self.target
        if target is None:
            classes = listing(class_var.values)
            raise DataError(f"Say which class the threshold is for: target=, one of {classes}.")
        at, model = class_var.index(target), self.fit_base(data)
        sample = predict(model, data[:1], data.domain)
        by_margin = not sample.has_probabilities
        if by_margin and (sample.margins is None or self.threshold is not None):
            raise DataError(
                "A threshold needs probabilities, and the model gives none. "
                "Use ThresholdLearner(CalibratedLearner(learner), ...)."
            )
        cut: float | None
        if self.threshold is not None:
            threshold, cut, note = float(self.threshold), _cut_at(self.threshold), ""
        elif isinstance(found := self._choose(model, data, at, by_margin), str):
            threshold, cut, note = _EVEN, None, f"{found}, so no threshold is applied."
        else:
            cut, note = found, ""
            threshold = cut if by_margin else float(np.exp(-np.logaddexp(0, -cut)))
        return ThresholdClassifier(
            model,
            self.name,
            needed_by([model], data),
            target=class_var.values[at],
            threshold=threshold,
            note=note,
            _cut=cut,
            _by_margin=by_margin,
        )

    def _choose(self, model: Classifier, data: Table, target: int, by_margin: bool) -> float | str:
        """The cut with the best score in inner folds, or the reason why there is no such."""
        score, classes = self.score or F1, data.domain.classes
        score._check(data.domain.require_class())
        if score._has_target and not score._options:
            score = score.using(target=classes[target])
        sides = np.arange(len(classes)) == target
        found = held_out(self.base, model, data, self.folds, _strengths, sides)
        if isinstance(found, str):
            return found
        merits = _merits(found, score, target, by_margin)
        if len(set(merits.values())) < 2:
            return f"{score.name} is {'the same' if merits else 'undefined'} at every threshold"
        return _best(merits)


def _cut_at(threshold: float) -> float:
    """The log odds at which a probability reaches a threshold, up to rounding."""
    least = np.array(threshold * (1 - TIE))
    return float(log(least) - np.log1p(-least))


def _strengths(answer: Prediction) -> Array:
    is_margin = answer.margins is not None and not answer.has_probabilities
    return answer.given()["margins"] if is_margin else answer.log_probabilities


@np.errstate(invalid="ignore")
def _contest(strengths: Array, target: int, by_margin: bool) -> tuple[Array, Array]:
    """The target's log odds, or its lead over the best other margin; and the best other class."""
    is_target = np.arange(strengths.shape[1]) == target
    others = np.where(is_target, -np.inf, strengths)
    rest = others.max(axis=1) if by_margin else np.logaddexp.reduce(others, axis=1)
    is_best = others >= others.max(axis=1, keepdims=True) - (0 if by_margin else TIE)
    odds = np.where(strengths[:, target] == rest, 0, strengths[:, target] - rest)
    return odds, (is_best & ~is_target).argmax(axis=1)


def _cuts(odds: Array, by_margin: bool) -> Array:
    """One midway between each two odds that differ by more than rounding, and one at each end."""
    found = np.unique(odds[np.isfinite(odds)])
    if len(found):
        reach = np.ptp(found) or abs(found[0]) or 1
        found = np.concatenate([[found[0] - reach], found, [found[-1] + reach]])
    is_gap = np.diff(found) > TIE * (abs(found[1:]) + (0 if by_margin else 1))
    middles = (found[:-1] / 2 + found[1:] / 2)[is_gap]
    return np.unique([-np.inf, *middles])


def _best(merits: dict[float, float]) -> float:
    return max(merits, key=lambda cut: (merits[cut], -abs(cut)))


def _merits(found: HeldOut, score: Score, target: int, by_margin: bool) -> dict[float, float]:
    """By cut, a score of which more is better. Of very many, it closes in on the best."""
    results, (odds, rivals) = found.results, _contest(found.strengths, target, by_margin)
    left, even = _cuts(odds[found.is_tested], by_margin), 0.0 if by_margin else _cut_at(_EVEN)
    merits: dict[float, float] = {}
    while True:
        step = 1 + len(left) // _TRIED_AT_ONCE
        for cut in {*left[::step].tolist(), float(left[-1]), even} - merits.keys():
            # A fold that cannot tell gets the same values at every cut.
            values = np.where((odds >= cut) & found.is_tested, target, rivals)
            decided = [x.prediction.given() | {"values": values[x.rows]} for x in results._parts[0]]
            try:
                merits[cut] = score._merit(
                    score._of_learner(Results._collected(results._splits, "", decided), 0)
                )
            except UndefinedScore:
                continue
        if step == 1 or not merits:
            return merits
        at = left.searchsorted(_best(merits))
        left = left[max(0, at - step) : at + step + 1]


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
        odds, rivals = _contest(_strengths(answer), target, self._by_margin)
        values = np.where(odds >= self._cut, target, rivals)
        return Prediction(**answer.given() | {"values": values})

    def _heading(self) -> Grid:
        notes = [self.note] if self.note else []
        if self._cut is None:
            return Grid(f"{self.name}: the answers of this model, unchanged", notes=notes)
        rule = f"probability is at least {self.threshold:.4g}"
        if self._by_margin:
            rule = f"margin leads the others by at least {self._cut:.4g}"
        elif not 1e-99 < self.threshold < 0.9999 and self._cut != _cut_at(self.threshold):
            rule = f"log odds are at least {self._cut:.4g}"
        return Grid(f"{self.name}: {quoted(self.target)} where its {rule}, by:", notes=notes)
