"""Gradient-boosted trees that choose their own number of rounds.

LightGBM grows one booster in each inner fold, until the held-out rows stop gaining (`growing.py`).
The boosters become plain arrays (`reading.py`), and the model answers with their mean (`trees.py`).
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.boosting.growing import Booster, Fold, Problem, best_rounds
from satsuma.boosting.reading import read_trees
from satsuma.boosting.targets import Target
from satsuma.boosting.trees import Trees
from satsuma.data import Domain, Table
from satsuma.display import Grid, counted
from satsuma.errors import at_least, check_number
from satsuma.evaluation import InnerFolds, as_inner_folds, inner_splits, set_folds_aside
from satsuma.protocol import Classifier, Learner
from satsuma.tags import register

# Without rows to test on, a middling number: LightGBM's own default.
_UNTESTED_ROUNDS = 100
# Prediction visits every split of a tree, so large trees are slow. Reading one recurses, too.
_MOST_LEAVES = 256
_FEATURES_ON_A_SCREEN = 10


def _check_leaves(_: object, __: object, leaves: int | None) -> None:
    if leaves is None:
        return
    check_number("leaves", leaves, 2)
    if leaves > _MOST_LEAVES:
        raise ValueError(f"leaves must be at most {_MOST_LEAVES}, but it is {leaves}.")


def _check_rate(_: object, __: object, rate: float) -> None:
    check_number("rate", rate, 0, whole=False)
    if not 0 < rate <= 1:
        raise ValueError(f"rate must be above 0 and at most 1, but it is {rate}.")


@attrs.define(slots=False, repr=False, eq=False)
class GradientBoostingLearner(Learner):
    """A sum of small trees, each of which corrects those before it. For classes and for numbers.

    A round adds a tree, and takes the share `rate` of its correction. Unless `leaves` is given, a
    tree has 8 to 32, by the size of the table. The inner `folds` choose the number of rounds, up
    to `most_rounds`. They are a number, a column's name or `ForwardFolds`.

    >>> model = GradientBoostingLearner()(Table("titanic"))
    >>> list(model.gains)
    ['sex', 'status', 'age']
    >>> model(["first", "adult", "female"])
    <satsuma.Value 'survived'='yes'>
    """

    folds: InnerFolds = attrs.field(default=5, converter=as_inner_folds)
    leaves: int | None = attrs.field(default=None, validator=_check_leaves, kw_only=True)
    rate: float = attrs.field(default=0.08, validator=_check_rate, kw_only=True)
    most_rounds: int = attrs.field(default=1500, validator=at_least(1), kw_only=True)
    name: str = attrs.field(default="boosting", kw_only=True)

    task = "both"
    draws_samples = True
    weighs_evidence = True

    def _fit(self, data: Table) -> GradientBoostingModel:
        model, _ = self._grow(data)
        return model

    def _fit_and_test(self, data: Table) -> tuple[GradientBoostingModel, Array]:
        """The model; and each row's answer from the fold that tested it, or NaN if none did."""
        model, held_out = self._grow(data)
        return model, held_out()

    def _grow(self, data: Table) -> tuple[GradientBoostingModel, Callable[[], Array]]:
        """The model, and a function for the held-out answers, which only a stack needs."""
        data = set_folds_aside(data, self.folds)
        problem = Problem(data, self.leaves, self.rate)
        splits = inner_splits(data, self.folds)
        if isinstance(splits, str):  # the reason why the table allows no inner folds
            folds = []
            boosters = []
            rounds = min(_UNTESTED_ROUNDS, self.most_rounds)
            note = f"The rounds were not chosen by testing, because {splits}"
        else:
            folds = [
                Fold(train=splits.trained(at), test=tested.rows)
                for at, tested in enumerate(splits.truths)
            ]
            boosters = problem.boosters(folds)
            fold_weights = [problem.test_weights[fold.test].sum() for fold in folds]
            rounds = best_rounds(boosters, fold_weights, self.most_rounds)
            note = ""
            if rounds == self.most_rounds:
                note = "More rounds might do better. Raise most_rounds."
        held_out = partial(_held_out_answers, problem, boosters, folds, rounds)

        # Usually the folds' boosters are the model. But no forward fold trains on the latest rows,
        # which a forecast needs most, and a table without folds has no booster yet.
        if not _train_on_all(folds, len(data)):
            boosters = [_booster_of_all_rows(problem, rounds)]
        trees, gains = read_trees(boosters, rounds, problem.coding, data.domain)
        model = GradientBoostingModel(
            data.domain, self.name, rounds, _as_shares(gains), note, problem.target, trees
        )
        return model, held_out


def _held_out_answers(
    problem: Problem, boosters: list[Booster], folds: list[Fold], rounds: int
) -> Array:
    rows = len(problem.labels)
    scores_per_row = len(problem.start(np.arange(rows)))
    scores = np.full((rows, scores_per_row), np.nan)
    for booster, fold in zip(boosters, folds):
        scores[fold.test] = booster.scores(problem.X[fold.test], rounds)
    return problem.target.answers(scores)


def _train_on_all(folds: list[Fold], rows: int) -> bool:
    """Whether each row is a training row of some fold."""
    is_trained_on = np.zeros(rows, bool)
    for fold in folds:
        is_trained_on[fold.train] = True
    return bool(is_trained_on.all())


def _booster_of_all_rows(problem: Problem, rounds: int) -> Booster:
    rows = np.arange(len(problem.labels))
    (booster,) = problem.boosters([Fold(train=rows, test=rows[:0])])
    for _ in range(rounds):
        booster.grow()
    return booster


def _as_shares(gains: dict[str, float]) -> dict[str, float]:
    """Shares of the total, the largest first."""
    total = sum(gains.values()) or 1
    return {name: gains[name] / total for name in sorted(gains, key=lambda name: -gains[name])}


@register("gradient-boosting")
@attrs.define(slots=False, repr=False, eq=False)
class GradientBoostingModel(Classifier):
    """The mean of the boosters' answers. Has its `rounds`, `gains`, and perhaps a `note`."""

    domain: Domain
    name: str
    rounds: int
    #: For each feature that is used, the share of the training loss's fall that its splits made.
    gains: dict[str, float]
    note: str
    _target: Target
    _trees: Trees

    def _predict(self, data: Table) -> Array:
        step = self._trees.rows_at_once
        parts = [self._mean_answers(data[at : at + step]) for at in range(0, len(data), step)]
        return np.concatenate(parts) if parts else np.empty(0)

    def _mean_answers(self, data: Table) -> Array:
        scores = self._trees.scores(data)
        boosters, rows, width = scores.shape
        answers = self._target.answers(scores.reshape(boosters * rows, width))
        by_booster = answers.reshape(boosters, rows, *answers.shape[1:])
        # Rounding must not take a mean out of the range of what it averages.
        mean: Array = by_booster.mean(axis=0).clip(by_booster.min(axis=0), by_booster.max(axis=0))
        return mean

    def _grids(self) -> list[Grid]:
        title = f"{self.name}: {counted(self.rounds, 'round')}"
        if (boosters := len(self._trees.leftmost)) > 1:
            title += f" in each of {boosters} folds"
        features = counted(len(self.domain.features), "feature")
        title += f", on {len(self.gains):,} of {features}"
        notes = [self.note] if self.note else []
        if not self.gains:
            notes.append("No split helps, so all rows get the same answer.")
        rows = list(self.gains.items())
        return [Grid(title, ["feature", "share of gain"], rows, notes, _FEATURES_ON_A_SCREEN)]
