"""What a scorer of features is, and the ranking that it gives."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias, overload

from numpy.typing import ArrayLike

from satsuma.contents import content_key
from satsuma.data import Domain, Table, Variable, inner, is_inner
from satsuma.display import Figure, Grid, Printable
from satsuma.errors import check_choice
from satsuma.protocol import Configured, check_not_the_class, name_of, require_table

#: A `Scorer`, a scorer's class, or a function of `(feature, data)`.
ScorerLike: TypeAlias = Callable[..., Any]

# About what a score and its place in a ranking take, for the cache's budget.
_BYTES_FOR_A_FEATURE = 300


class Ranking(Printable, Mapping[Any, float]):
    """Scores by feature or by name. It iterates over its `features`, best first, and slices."""

    def __init__(
        self,
        name: str,
        features: Iterable[Variable],
        scores: Iterable[float],
        spreads: Iterable[float] = (),
    ) -> None:
        by_name = {feature.name: feature for feature in features}
        self.name = name
        self._scores = dict(zip(by_name, scores))
        #: By name, a score's standard deviation, where it was measured several times.
        self.spreads = dict(zip(by_name, spreads))
        ranked = sorted(zip(self._scores.values(), by_name), reverse=True)
        #: The features by falling (score, name).
        self.features = tuple([by_name[name] for _, name in ranked])

    @overload
    def __getitem__(self, key: Variable | str) -> float: ...
    @overload
    def __getitem__(self, key: slice) -> Ranking: ...
    def __getitem__(self, key: Variable | str | slice) -> float | Ranking:
        if isinstance(key, slice):
            return self._part(key)
        if not isinstance(key, str | Variable):
            raise TypeError(
                f"A ranking gives the score for a feature or a name, not for {key!r:.60}. The best "
                "feature is ranking.features[0], and the best five are ranking[:5]."
            )
        name = key if isinstance(key, str) else key.name
        check_choice("feature", name, self._scores)
        return self._scores[name]

    def _part(self, ranks: slice) -> Ranking:
        if ranks.step is not None and ranks.step < 0:
            raise ValueError("A ranking has its best first. Reverse ranking.features instead.")
        features = self.features[ranks]
        scores = [self._scores[feature.name] for feature in features]
        spreads = [self.spreads[feature.name] for feature in features if self.spreads]
        return Ranking(self.name, features, scores, spreads)

    def __iter__(self) -> Iterator[Variable]:
        return iter(self.features)

    def __len__(self) -> int:
        return len(self.features)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self._scores)

    def _grids(self) -> list[Grid]:
        rows = [
            (x.name, Figure(score, spread=self.spreads.get(x.name))) for x, score in self.items()
        ]
        return [Grid("", ["feature", self.name], rows)]


class _Answers:
    """What one scorer has said about one table so far."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain  # held, so that its id stays its own
        self.scores: dict[str, tuple[Variable, float]] = {}
        self.ranking: Ranking | None = None
        self.nbytes = _BYTES_FOR_A_FEATURE * len(domain)

    def score_of(self, feature: Variable) -> float:
        return self.scores[feature.name][1]


class Scorer(Configured):
    """Says how much a feature tells about the class. A subclass writes `_score`.

    >>> class Labels(Scorer):
    ...     def _score(self, feature, data):
    ...         return len(set(data[feature]))
    >>> Labels().rank(Table("titanic")).features[0].name
    'status'
    """

    #: "classification", "regression" or "both".
    task = "both"

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        # An inherited `_scores` would never call this class's own `_score`.
        if "_score" in vars(cls) and "_scores" not in vars(cls):
            cls._scores = Scorer._scores  # type: ignore[method-assign]

    def _score(self, feature: Any, data: Table) -> float:
        """The score, higher for a better feature. `data` has weights, and a class in every row."""
        raise NotImplementedError(f"{name_of(self)} needs a _score(self, feature, data) method.")

    def _scores(self, features: list[Variable], data: Table) -> Mapping[Variable, float]:
        """The scores of at least these features. Override it to score many at once."""
        return {feature: self._score(feature, data) for feature in features}

    def __call__(
        self, feature: Variable | str | int, data: Table, weight: ArrayLike | None = None
    ) -> float:
        if weight is not None or type(data) is not Table:
            data = _weighted(data, weight)
        variable = feature if isinstance(feature, Variable) else data.domain[feature]
        # A user's learner asks for feature after feature, so the usual case is kept short.
        answers: _Answers | None = data._recall(self._key(data))
        if answers is not None and variable.name in answers.scores:
            scored, score = answers.scores[variable.name]
            if scored is variable:
                return score
        is_a_feature = variable.name in data.domain._places and variable in data.domain
        if not is_a_feature:
            data = Table(Domain([variable], data.domain.class_var), data)
        return self._answers([variable], data).score_of(variable)

    def rank(self, data: Table, weight: ArrayLike | None = None) -> Ranking:
        """The scores of all features, best first."""
        data = _weighted(data, weight)
        scorer = as_scorer(self)  # which goes through a subclass's own `__call__`
        answers: _Answers | None = data._recall(scorer._key(data))
        if answers is None or answers.ranking is None:
            features = data.domain.features
            answers = scorer._answers(features, data)
            answers.ranking = Ranking(name_of(self), features, map(answers.score_of, features))
        return answers.ranking

    def _key(self, data: Table) -> Hashable:
        """Stands for all that the scorer holds, so that changed settings get no old scores."""
        state = object.__getstate__(self)
        settings = content_key(state) if state else None
        key: tuple[object, ...] = (type(self), settings, id(data.domain))
        return key

    def _answers(self, features: list[Variable], data: Table) -> _Answers:
        """The scores that were kept for this table, with those of `features` among them."""
        answers = data._recall(self._key(data)) or _Answers(data.domain)
        new = [feature for feature in features if feature.name not in answers.scores]
        if new:
            for feature, score in self._computed(new, data).items():
                if math.isnan(score):
                    raise ValueError(
                        f"The scorer {name_of(self)} returned NaN for {feature.name!r}. "
                        "Return a number."
                    )
                answers.scores[feature.name] = (feature, float(score))
        return data._keep(self._key(data), answers)

    def _computed(self, features: list[Variable], data: Table) -> Mapping[Variable, float]:
        # At the prompt nothing is kept, so one feature is not worth scoring all of them for.
        can_score_one = type(self)._score is not Scorer._score
        scores_only_one = can_score_one and len(features) == 1 and not is_inner()
        with inner():
            if scores_only_one:
                return Scorer._scores(self, features, data.usable())
            return self._scores(features, data.usable())


def _weighted(data: Table, weight: ArrayLike | None) -> Table:
    check_not_the_class(require_table(data), weight)
    return require_table(data, weight)


class _Function(Scorer):
    """What a function depends on cannot be seen, so each wrapping of it asks it anew."""

    def __init__(self, function: ScorerLike) -> None:
        self.function = function
        self.name = name_of(function)
        self.task = getattr(function, "task", "both")
        #: Tells this wrapping from all others, also in other processes.
        self.wrapping = os.urandom(16)

    def _score(self, feature: Variable, data: Table) -> float:
        return float(self.function(feature, data))

    def _key(self, data: Table) -> Hashable:
        return self.wrapping, id(data.domain)


def as_scorer(scorer: ScorerLike) -> Scorer:
    """A `Scorer` for a scorer, a scorer's class or any function of `(feature, data)`."""
    if isinstance(scorer, type):
        scorer = scorer()
    if isinstance(scorer, Scorer) and type(scorer).__call__ is Scorer.__call__:
        return scorer
    if not callable(scorer):
        raise TypeError(f"Expected a scorer, such as InfoGain(), but got {scorer!r:.60}.")
    return _Function(scorer)
