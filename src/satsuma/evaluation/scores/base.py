"""What a score is: a function of tested rows that knows its direction and how folds combine."""

from __future__ import annotations

import copy
import inspect
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeAlias, TypeVar

import attrs
import numpy as np

from satsuma.data import Discrete, Variable
from satsuma.display import Figure
from satsuma.errors import DataError, UndefinedScore, check_choice
from satsuma.evaluation.scores.answers import Answers, Tested
from satsuma.evaluation.scores.intervals import Bootstrap, Estimate, check_applies, corrected
from satsuma.protocol import TASKS, name_of, source_of

T = TypeVar("T")

#: A `Score`, or a `functools.partial` of one.
ScoreLike: TypeAlias = Callable[..., list[float]]


@attrs.define(slots=False, eq=False, repr=False)
class Score:
    """Called with results, returns a number for each learner. Make one with `@score`."""

    _function: Callable[..., float]
    higher_is_better: bool
    task: str = "classification"
    by_fold: bool = False
    #: The least and the greatest value, at which an interval ends.
    bounds: tuple[float, float] = (-math.inf, math.inf)
    #: Whether its `target` defaults to the positive class, and with more classes to an average.
    _has_target: bool = False
    _options: Mapping[str, object] = attrs.Factory(dict)

    def __attrs_post_init__(self) -> None:
        check_choice("task", self.task, TASKS)
        self.name, self.__doc__ = name_of(self._function), self._function.__doc__

    def __call__(self, results: Answers, **options: object) -> list[float]:
        return self._for_each(results, self.using(**options)._of_learner)

    def per_fold(self, results: Answers, **options: object) -> list[list[float]]:
        """For each learner, the score of each fold."""
        return self._for_each(results, self.using(**options)._of_folds)

    def interval(
        self, results: Answers, level: float = 0.95, **options: object
    ) -> list[tuple[float, float]]:
        """For each learner, (low, high) around its score, from a bootstrap of the tested rows."""
        compute = partial(self.using(**options)._interval_of, level=level)
        return self._for_each(results, compute, "The interval of ")

    def using(self, **options: object) -> Score:
        """The score with some options fixed, for tuning and comparing."""
        if not options:
            return self
        known = list(inspect.signature(self._function).parameters)[1:]
        for option in options:
            check_choice(f"{self.name} option", option, known)
        fixed = copy.copy(self)
        fixed._options = {**self._options, **options}
        return fixed

    def _check(self, class_var: Variable) -> None:
        """Refuse a class of the wrong kind."""
        discrete = isinstance(class_var, Discrete)
        if self.task == ("regression" if discrete else "classification"):
            raise DataError(
                f"{self.name} is a score for {self.task}, but the class {class_var.name!r} is "
                + ("discrete. Use AUC or CA." if discrete else "continuous. Use RMSE or R2.")
            )

    def _options_for(self, results: Answers) -> Mapping[str, object]:
        """The options, with the class or the average that applies to all folds of these results."""
        given = self._options
        named = [name for name in ("target", "average") if given.get(name) is not None]
        if self._has_target and len(named) == 2:
            raise ValueError("Give a target class or an average, not both.")
        if named or not self._has_target:
            return given
        positive = results._splits.positive
        return {**given, "target": positive} if positive else {**given, "average": "macro"}

    def label(self, results: Answers) -> str:
        """What to call the score of these results, such as 'F1 (yes)' or 'F1 (macro average)'."""
        forms = {"target": "{}", "average": "{} average", "method": "{}"}
        details = [
            forms[name].format(value) if name in forms else f"{name}={source_of(value)}"
            for name, value in self._options_for(results).items()
            if value is not None
        ]
        return f"{self.name} ({', '.join(details)})" if details else self.name

    def _notes(self, results: Answers) -> list[str]:
        """What a reader should know about how the score was computed on these results."""
        return []

    def _of_learner(self, results: Answers, learner: int) -> float:
        """One learner's score."""
        if not self.by_fold or results._splits.leaves_one_out:
            return self._value(results, results._pooled[learner])
        weights = results._splits.fold_weights
        return math.fsum(weights * self._of_folds(results, learner)) / math.fsum(weights)

    def _of_folds(self, results: Answers, learner: int) -> list[float]:
        """One learner's score in each fold."""
        if results._splits.leaves_one_out:
            return [self._of_learner(results, learner)]
        return [self._value(results, x, f" in fold {x.fold!r}") for x in results._parts[learner]]

    def _interval_of(self, results: Answers, learner: int, level: float) -> tuple[float, float]:
        """One learner's interval."""
        check_applies(results._splits)
        estimate = self._bootstrap(results, [learner], self._of_learner(results, learner))
        return estimate.interval(level, self.bounds)

    def _difference(self, results: Answers, first: int, second: int) -> Estimate:
        """The first learner's score less the second's: by Nadeau and Bengio where it is a mean
        over folds that all have a score and do not all agree, and else by the bootstrap."""
        check_applies(results._splits)
        if self.by_fold and not self._options.get("pooled"):
            with suppress(UndefinedScore):
                a, b = (self._of_folds(results, learner) for learner in (first, second))
                gaps = np.array(list(map(_less, a, b)))
                if np.isfinite(gaps).all() and np.ptp(gaps) > 1e-12 * abs(gaps).max():
                    return corrected(gaps, results._splits)
        gap = _less(self._of_learner(results, first), self._of_learner(results, second))
        return self._bootstrap(results, [first, second], gap)

    def _bootstrap(self, results: Answers, learners: list[int], value: float) -> Estimate:
        pooled = [results._pooled[learner] for learner in learners]
        bootstrap = Bootstrap(partial(self._value, results), pooled, results._splits)
        return bootstrap.estimate(value, self.bounds)

    def _merit(self, value: float) -> float:
        """A value of this score, so that more is better and what differs only by rounding ties."""
        return _rounded(value if self.higher_is_better else -value)

    def _apply(self, results: Answers, tested: Tested) -> float:
        return self._function(tested, **self._options_for(results))

    def _value(self, results: Answers, tested: Tested, where: str = "") -> float:
        try:
            value = float(self._apply(results, tested))
        except UndefinedScore as error:
            raise UndefinedScore(f"{str(error).rstrip('.')}{where}.") from None
        if math.isnan(value):
            raise UndefinedScore(f"its function returned NaN{where}.")
        return value

    def _for_each(
        self, results: Answers, compute: Callable[[Answers, int], T], what: str = ""
    ) -> list[T]:
        if not isinstance(results, Answers):
            raise TypeError(
                f"{self.name} takes the results of a test, such as cross_validation, not this "
                f"{type(results).__name__}."
            )
        self._check(results.class_var)
        values = []
        for at, name in enumerate(results.names):
            try:
                values.append(compute(results, at))
            except UndefinedScore as error:
                message = f"{what}{self.name} is undefined for {name!r}: {error}"
                raise UndefinedScore(message) from None
        return values

    def _cell(self, results: Answers, learner: int, notes: dict[str, None]) -> float | Figure:
        """One learner's score for a grid. If it is undefined, the reason joins the notes."""
        try:
            return self._of_learner(results, learner)
        except UndefinedScore as error:
            notes[f"{self.name} is undefined: {error}"] = None
            return Figure(np.nan, "undefined")

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._options.items())
        return f"{self.name}.using({options})" if options else self.name


def score(
    *,
    higher_is_better: bool,
    task: str = "classification",
    by_fold: bool = False,
    bounds: tuple[float, float] = (-math.inf, math.inf),
) -> Callable[[Callable[..., float]], Score]:
    """Make a score of a function of `Tested` rows. With `by_fold`, it is the mean over folds.

    >>> @score(higher_is_better=False)
    ... def error_rate(tested):
    ...     return tested.mean(tested.actual != tested.predicted)
    >>> from satsuma import NaiveLearner, Table, cross_validation
    >>> error_rate(cross_validation([NaiveLearner()], Table("iris")))
    [0.04...]
    """
    return lambda function: Score(function, higher_is_better, task, by_fold, bounds)


def as_score(given: ScoreLike) -> Score:
    """A score, also from `functools.partial` of one. Its direction is never guessed."""
    if isinstance(given, partial) and not given.args:
        return as_score(given.func).using(**given.keywords)
    if not isinstance(given, Score):
        raise TypeError(
            f"Expected a score, such as AUC, but got this {type(given).__name__}. Mark a function "
            "of your own with @score(higher_is_better=...)."
        )
    return given


def _rounded(value: float) -> float:
    return float(f"{value:.12g}")


def _less(first: float, second: float) -> float:
    return 0.0 if _rounded(first) - _rounded(second) == 0 else first - second
