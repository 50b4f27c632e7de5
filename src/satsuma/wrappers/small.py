"""Learning from the few best features."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from satsuma.data import Continuous, Domain, Table, Variable
from satsuma.display import Grid, quoted
from satsuma.errors import at_least, check_number, listing
from satsuma.evaluation import InnerFolds, Score, as_inner_folds, as_score
from satsuma.feature import InfoGain, Scorer, ScorerLike, VarianceReduction, as_scorer
from satsuma.naive_bayes import NaiveLearner
from satsuma.protocol import LearnerLike, PyClassifier
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner
from satsuma.wrappers.tuned import choice_grid, choose


def _scorer(given: ScorerLike | None, data: Table) -> Scorer:
    if given is not None:
        return as_scorer(given)
    if isinstance(data.domain.class_var, Continuous):
        return VarianceReduction()
    return InfoGain()


@attrs.define(slots=False, repr=False, eq=False)
class SmallLearner(Wrapper):
    """Trains the base learner on the `m` features that sort last by (score, name).

    The scorer defaults to `InfoGain`, or to `VarianceReduction` for a continuous class.

    >>> [feature.name for feature in SmallLearner(Table("promoters"), m=3).features]
    ['p-36', 'p-34', 'p-35']
    """

    base_learner: LearnerLike = attrs.field(default=NaiveLearner, validator=is_learner)
    m: int = attrs.field(default=5, validator=at_least(1), kw_only=True)
    scorer: ScorerLike | None = attrs.field(default=None, kw_only=True)
    name: str = attrs.field(default="small", kw_only=True)

    @property
    def task(self) -> str:
        return self._task_with(getattr(self.scorer, "task", "both"))

    def _fit(self, data: Table) -> SmallClassifier:
        ranking = _scorer(self.scorer, data).rank(data)
        best = list(ranking.features[: self.m])
        small_domain = Domain(best, data.domain.class_var, data.domain.metas)
        model = self.fit_base(Table(small_domain, data))
        return SmallClassifier(model, self.name, data.domain, features=best)


@register("small")
class SmallClassifier(PyClassifier):
    """Has the `features` that were kept, best first."""

    features: list[Variable]

    def _heading(self) -> Grid:
        return Grid(f"{self.name}: kept {self._kept(10)}")

    def _kept(self, most: int) -> str:
        return listing([feature.name for feature in self.features], most, quoted)


def _are_sizes(_: object, __: object, ms: Sequence[int]) -> None:
    if not hasattr(ms, "__len__") or not len(ms):
        raise ValueError(f"ms must list the numbers of features to try, but it is {ms!r}.")
    for m in ms:
        check_number("m", m, 1)


@attrs.define(slots=False, repr=False, eq=False)
class OptimizedSmallLearner(Wrapper):
    """A `SmallLearner` with the best of `ms` in inner cross-validation; the larger on a tie."""

    base_learner: LearnerLike = attrs.field(default=NaiveLearner, validator=is_learner)
    ms: Sequence[int] = attrs.field(default=range(1, 30, 3), validator=_are_sizes, kw_only=True)
    scorer: ScorerLike | None = attrs.field(default=None, kw_only=True)
    score: Score | None = attrs.field(
        default=None, converter=attrs.converters.optional(as_score), kw_only=True
    )
    folds: InnerFolds = attrs.field(default=5, converter=as_inner_folds, kw_only=True)
    name: str = attrs.field(default="opt_small", kw_only=True)

    draws_samples = True

    @property
    def task(self) -> str:
        of_scorer = getattr(self.scorer, "task", "both")
        of_score = getattr(self.score, "task", "both")
        return self._task_with(of_scorer, of_score)

    def _fit(self, data: Table) -> OptimizedSmallClassifier:
        ms = sorted({int(m) for m in self.ms}, reverse=True)  # the first of equals is chosen
        base = self.base
        scorer = _scorer(self.scorer, data)  # one for all, so it is asked once
        learners = [SmallLearner(base, m=m, scorer=scorer) for m in ms]
        names = [f"m={m}" for m in ms]
        best, scores, score_name, note = choose(learners, names, data, self.score, self.folds)
        small = learners[best](data)
        return OptimizedSmallClassifier(
            small.classifier,
            self.name,
            data.domain,
            features=small.features,
            m=ms[best],
            scores=dict(zip(ms[::-1], scores[::-1])),
            score_name=score_name,
            note=note,
        )


@register("optimized-small")
class OptimizedSmallClassifier(SmallClassifier):
    """Also has the chosen `m`, the `scores` by m, and a `note` if any was undefined."""

    m: int
    scores: dict[int, float | None]
    score_name: str
    note: str

    def _heading(self) -> Grid:
        chosen = f"m={self.m}, and kept {self._kept(6)}"
        scores = ((f"m={m}", score) for m, score in self.scores.items())
        return choice_grid(self.name, chosen, scores, self.score_name, self.note)
