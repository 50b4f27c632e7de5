"""What a score is: a function of tested rows that knows its direction and how folds combine."""

from __future__ import annotations

import copy
import inspect
import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Never, TypeAlias, TypeVar

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Variable
from satsuma.display import Figure
from satsuma.errors import DataError, UndefinedScore, check_choice
from satsuma.evaluation.scores.answers import Answers, Tested
from satsuma.evaluation.scores.bootstrap import Bootstrap, FunctionRescorer, Rescorer
from satsuma.evaluation.scores.intervals import (
    UNBOUNDED,
    Bounds,
    Estimate,
    check_applies,
    corrected_estimate,
    has_spread,
)
from satsuma.hints import HINTS
from satsuma.protocol import TASKS, name_of, source_of

T = TypeVar("T")

#: A `Score`, or a `functools.partial` of one.
ScoreLike: TypeAlias = Callable[..., list[float]]

# Scores that agree to so many digits differ only by the order of additions.
_SIGNIFICANT_DIGITS = 12


@attrs.define(slots=False, eq=False, repr=False)
class Score:
    """Called with results, returns a number for each learner. Make one with `@score`."""

    _function: Callable[..., Any]
    higher_is_better: bool
    task: str = "classification"
    by_fold: bool = False
    #: The least and the greatest value, at which an interval ends.
    bounds: Bounds = UNBOUNDED
    #: Whether its `target` defaults to the positive class, and with more classes to an average.
    _has_target: bool = False
    _options: Mapping[str, object] = attrs.Factory(dict)

    def __attrs_post_init__(self) -> None:
        check_choice("task", self.task, TASKS)
        self.name = name_of(self._function)
        self.__doc__ = self._function.__doc__

    def __call__(self, results: Answers, *predicted: Never, **options: object) -> list[float]:
        if predicted and isinstance(results, Answers):
            raise TypeError(
                f"{self.name} takes its options by name, as in F1(results, target=...)."
            )
        return self._for_each(results, self.using(**options)._of_learner)

    def per_fold(self, results: Answers, **options: object) -> list[list[float]]:
        """For each learner, the score of each fold."""
        return self._for_each(results, self.using(**options)._of_folds)

    def interval(
        self, results: Answers, level: float = 0.95, **options: object
    ) -> list[tuple[float, float]]:
        """For each learner, (low, high) for what its model of this table scores on new rows."""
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

    @property
    def _is_pooled(self) -> bool:
        """Whether a score that is a mean over folds was told to take all rows together."""
        return bool(self._options.get("pooled"))

    def _check(self, class_var: Variable) -> None:
        """Refuse a class of the wrong kind."""
        is_discrete = isinstance(class_var, Discrete)
        start = f"{self.name} is a score for {self.task}, but the class {class_var.name!r} is"
        if is_discrete and self.task == "regression":
            raise DataError(f"{start} discrete. Use AUC or CA.")
        if not is_discrete and self.task == "classification":
            raise DataError(f"{start} continuous. Use RMSE or R2.")

    def _options_for(self, results: Answers) -> Mapping[str, object]:
        """The options, with the class or the average that applies to all folds of these results."""
        options = self._options
        if not self._has_target:
            return options
        names_target = options.get("target") is not None
        names_average = options.get("average") is not None
        if names_target and names_average:
            raise ValueError("Give a target class or an average, not both.")
        if names_target or names_average:
            return options
        if results._splits.positive:
            return {**options, "target": results._splits.positive}
        return {**options, "average": "macro"}

    def label(self, results: Answers) -> str:
        """What to call the score of these results, such as 'F1 (yes)' or 'F1 (macro average)'."""
        options = self._options_for(results).items()
        details = [_in_words(name, value) for name, value in options if value is not None]
        if not details:
            return self.name
        return f"{self.name} ({', '.join(details)})"

    def _notes(self, results: Answers) -> list[str]:
        """What a reader should know about how the score was computed on these results."""
        return []

    def _interval_notes(self, results: Answers, learners: list[int]) -> list[str]:
        """What a reader should know about these learners' intervals."""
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
        folds = results._parts[learner]
        return [self._value(results, part, f" in fold {part.fold!r}") for part in folds]

    def _interval_of(self, results: Answers, learner: int, level: float) -> tuple[float, float]:
        """One learner's interval."""
        check_applies(results._splits)
        value = self._of_learner(results, learner)
        bootstrap = Bootstrap(results._splits, results._pooled[learner], self.bounds)
        estimate = bootstrap.of_score(value, self._rescorer(results, learner))
        return estimate.interval(level, self.bounds)

    def _difference(self, results: Answers, first: int, second: int) -> Estimate:
        """The first learner's score less the second's, with its error."""
        check_applies(results._splits)
        differences = self._differences_by_fold(results, first, second)
        if differences is not None:
            return corrected_estimate(differences, results._splits)
        value = _less(self._of_learner(results, first), self._of_learner(results, second))
        bootstrap = Bootstrap(results._splits, results._pooled[first], self.bounds)
        return bootstrap.of_difference(
            value, self._rescorer(results, first), self._rescorer(results, second)
        )

    def _differences_by_fold(self, results: Answers, first: int, second: int) -> Array | None:
        """The difference in each fold, if the score is their mean and their spread can be told."""
        if not self.by_fold or self._is_pooled:
            return None
        try:
            pairs = zip(self._of_folds(results, first), self._of_folds(results, second))
        except UndefinedScore:
            return None
        differences = np.array([_less(*pair) for pair in pairs])
        if np.isfinite(differences).all() and has_spread(differences):
            return differences
        return None

    def _rescorer(self, results: Answers, learner: int) -> Rescorer:
        """What the bootstrap asks for one learner's score on other rows."""
        return FunctionRescorer(results._pooled[learner], partial(self._value, results))

    def _merit(self, value: float) -> float:
        """A value of this score, so that more is better and what differs only by rounding ties."""
        return _rounded(value if self.higher_is_better else -value)

    def _apply(self, results: Answers, tested: Tested) -> float:
        """Call the function on some of the rows of these results."""
        return float(self._function(tested, **self._options_for(results)))

    def _value(self, results: Answers, tested: Tested, where: str = "") -> float:
        """The score of some rows. If there is none, the error says `where` they are."""
        try:
            value = self._apply(results, tested)
        except UndefinedScore as error:
            raise UndefinedScore(f"{str(error).rstrip('.')}{where}.") from None
        if math.isnan(value):
            raise UndefinedScore(f"its function returned NaN{where}.")
        return value

    def _for_each(
        self, results: Answers, compute: Callable[[Answers, int], T], what: str = ""
    ) -> list[T]:
        """What `compute` gives for each learner. An error names the learner."""
        require_results(self.name, results)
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
    bounds: Bounds = UNBOUNDED,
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


def require_results(caller: str, given: object) -> None:
    """Refuse anything but results, such as the arrays that scikit-learn's scores take."""
    if not isinstance(given, Answers):
        hint = HINTS["score(y, predicted)"].format(score=caller)
        raise TypeError(f"{caller} got this {type(given).__name__}. {hint}")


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


def _in_words(option: str, value: object) -> str:
    """An option as it stands in a score's label."""
    if option in ("target", "method"):
        return str(value)
    if option == "average":
        return f"{value} average"
    return f"{option}={source_of(value)}"


def _rounded(value: float) -> float:
    return float(f"{value:.{_SIGNIFICANT_DIGITS}g}")


def _less(first: float, second: float) -> float:
    """The difference of two scores, which is exactly 0 if they differ only by rounding."""
    if _rounded(first) - _rounded(second) == 0:
        return 0.0
    return first - second
