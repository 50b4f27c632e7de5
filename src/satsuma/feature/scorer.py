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
from satsuma.protocol import Configured, name_of, require_table

#: A `Scorer`, a scorer's class, or a function of `(feature, data)`.
ScorerLike: TypeAlias = Callable[..., Any]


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
        self.name, self._scores = name, dict(zip(by_name, scores))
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
            if (key.step or 1) < 0:
                raise ValueError("A ranking has its best first. Reverse ranking.features instead.")
            kept = self.features[key]
            spreads = [self.spreads[x.name] for x in kept] if self.spreads else ()
            return Ranking(self.name, kept, map(self.__getitem__, kept), spreads)
        if not isinstance(key, str | Variable):
            raise TypeError(
                f"A ranking gives the score for a feature or a name, not for {key!r:.60}. The best "
                "feature is ranking.features[0], and the best five are ranking[:5]."
            )
        name = key if isinstance(key, str) else key.name
        check_choice("feature", name, self._scores)
        return self._scores[name]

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
        self.nbytes = 300 * len(domain)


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
        if "_score" in vars(cls) and "_scores" not in vars(cls):  # or a base's would pass it by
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
            data = require_table(data, weight)
        variable = feature if isinstance(feature, Variable) else data.domain[feature]
        # A user's learner asks for feature after feature, so the usual case is kept short.
        answers: _Answers | None = data._recall(self._key(data))
        known = None if answers is None else answers.scores.get(variable.name)
        if known is None or known[0] is not variable:
            if variable.name not in data.domain._places or variable not in data.domain:
                data = Table(Domain([variable], data.domain.class_var), data)
            known = self._asked([variable], data).scores[variable.name]
        return known[1]

    def rank(self, data: Table, weight: ArrayLike | None = None) -> Ranking:
        """The scores of all features, best first."""
        data, scorer = require_table(data, weight), as_scorer(self)
        answers = data._recall(scorer._key(data))
        if answers is None or answers.ranking is None:
            features = data.domain.features
            answers = scorer._asked(features, data)
            answers.ranking = Ranking(
                name_of(self), features, [answers.scores[x.name][1] for x in features]
            )
        ranking: Ranking = answers.ranking
        return ranking

    def _key(self, data: Table) -> Hashable:
        """Stands for all that the scorer holds, so that changed settings get no old scores."""
        state = object.__getstate__(self)
        key: tuple[object, ...] = type(self), content_key(state) if state else None, id(data.domain)
        return key

    def _asked(self, features: list[Variable], data: Table) -> _Answers:
        answers = data._recall(self._key(data)) or _Answers(data.domain)
        if new := [feature for feature in features if feature.name not in answers.scores]:
            # At the prompt nothing is kept, so one feature is not worth scoring all of them for.
            is_alone = len(new) == 1 and not is_inner() and type(self)._score is not Scorer._score
            with inner():
                rows = data.usable()
                scores = Scorer._scores(self, new, rows) if is_alone else self._scores(new, rows)
            for feature, score in scores.items():
                if math.isnan(score):
                    raise ValueError(
                        f"The scorer {name_of(self)} returned NaN for {feature.name!r}. "
                        "Return a number."
                    )
                answers.scores[feature.name] = feature, float(score)
        return data._keep(self._key(data), answers)


class _Function(Scorer):
    """What a function depends on cannot be seen, so each wrapping of it asks it anew."""

    def __init__(self, function: ScorerLike) -> None:
        self.function, self.name, self.wrapping = function, name_of(function), os.urandom(16)
        self.task = getattr(function, "task", "both")

    def _score(self, feature: Variable, data: Table) -> float:
        return float(self.function(feature, data))

    def _key(self, data: Table) -> Hashable:
        return self.wrapping, id(data.domain)


def as_scorer(scorer: ScorerLike) -> Scorer:
    """A `Scorer` for a scorer, a scorer's class or any function of `(feature, data)`."""
    scorer = scorer() if isinstance(scorer, type) else scorer
    if isinstance(scorer, Scorer) and type(scorer).__call__ is Scorer.__call__:
        return scorer
    if not callable(scorer):
        raise TypeError(f"Expected a scorer, such as InfoGain(), but got {scorer!r:.60}.")
    return _Function(scorer)
