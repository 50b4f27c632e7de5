"""Having LightGBM grow one booster for each fold, round by round, while held-out rows gain.

A round adds a small tree that is fitted to the gradient of the loss, and so to what the earlier
trees got wrong (Friedman, 2001, "Greedy function approximation: a gradient boosting machine").
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.boosting.coding import Coding
from satsuma.boosting.targets import target_of
from satsuma.data import Table

_SETTINGS = {
    # Chance in each tree and split makes the trees differ, and so their sum steadier.
    "feature_fraction_bynode": 0.5,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    # A ridge of one row's worth keeps the leaves of nearly certain rows finite.
    "lambda_l2": 1.0,
    # Small tables need a cut between any two numbers. Large ones gain little from finer bins.
    "min_data_in_bin": 1,
    "max_bin": 127,
    "feature_pre_filter": False,
    # One thread and one method, for the same sums on any machine, and one core for each worker.
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}
# The held-out loss is noisy, so it must fail to improve for so many rounds before boosting ends.
_PATIENCE = 25
# More rows support larger trees, which need fewer rounds. A tree for n rows gets √n / 6 leaves,
# within these bounds.
_LEAVES_BY_ROOT_OF_ROWS = 1 / 6
_LEAVES = (8, 32)
# A leaf needs n / 100 of the n rows, within these bounds.
_LEAF_ROWS_DIVISOR = 100
_LEAF_ROWS = (2, 10)
# A set of labels needs so many rows, or a split could pick out labels that agree by chance.
_ROWS_IN_A_SET = 10
# A label with fewer rows joins no set. LightGBM's own 10 would pass over most of a column of shops.
_ROWS_OF_A_LABEL = 3
# Beside a row this much heavier than the usual one, single precision loses all others anyway.
_HEAVIEST = 1e9


class Fold(NamedTuple):
    """The positions of the rows that one booster is trained on, and of those that test it."""

    train: Array
    test: Array


def import_lightgbm() -> Any:
    """LightGBM, or an error that says what to install."""
    try:
        import lightgbm
    except OSError as error:
        raise ImportError(
            "Gradient boosting needs LightGBM, which cannot load the OpenMP library. Install that "
            "with `brew install libomp` on macOS, `apt-get install libgomp1` on Debian or Ubuntu, "
            f"or `dnf install libgomp` on Fedora. The system said: {error}"
        ) from error
    return lightgbm


class Problem:
    """A training table as LightGBM sees it."""

    def __init__(self, data: Table, leaves: int | None, rate: float) -> None:
        self.coding = Coding.of(data)
        self.target = target_of(data)
        self.X = self.coding.matrix(data)
        self.labels = self.target.labels(data.y)
        # Penalties are in units of weight, so a usual row is made to weigh 1. That is the median
        # row, because a few very heavy rows would move the mean.
        self.weights = np.minimum(data.weights / np.median(data.weights), _HEAVIEST)
        # Without a cap, a few very heavy rows would decide alone when the boosting ends.
        self.test_weights = np.minimum(self.weights, np.sqrt(len(data)))
        self.settings = {
            **_SETTINGS,
            **self.target.objective,
            **_least_rows(self.weights),
            "num_leaves": int(leaves or _usual_leaves(len(data))),
            "learning_rate": float(rate),
        }

    def start(self, rows: Array) -> Array:
        """The scores with which a booster for these rows starts."""
        return self.target.start(self.labels[rows], self.weights[rows])

    def boosters(self, folds: Sequence[Fold]) -> list[Booster]:
        """For each fold, a booster that has no tree yet."""
        if not (self.target.varies and self.coding.features):
            return [Booster(self.start(fold.train), None) for fold in folds]
        lightgbm = import_lightgbm()
        binned = lightgbm.Dataset(
            self.X,
            self.labels,
            weight=self.weights,
            categorical_feature=self.coding.discrete_columns,
            params=self.settings,
        )
        return [self._booster(binned, fold) for fold in folds]

    def _booster(self, binned: Any, fold: Fold) -> Booster:
        start = self.start(fold.train)
        if len(fold.train) < 2:  # LightGBM's sample of one row would be empty
            return Booster(start, None)

        def part(rows: Array) -> Any:
            subset = binned.subset(rows).construct()
            # LightGBM wants the first score of all rows, then the second, and so on.
            return subset.set_init_score(np.repeat(start, len(rows)))

        grower = import_lightgbm().Booster(self.settings, part(fold.train))
        if len(fold.test):
            grower.add_valid(part(fold.test).set_weight(self.test_weights[fold.test]), "held out")
        return Booster(start, grower)


def _usual_leaves(rows: int) -> int:
    return int(np.clip(_LEAVES_BY_ROOT_OF_ROWS * np.sqrt(rows), *_LEAVES))


def _least_rows(weights: Array) -> dict[str, float]:
    """How many rows a leaf, a set of labels and a label need.

    LightGBM estimates a number of rows from their share of the weight. Where a few rows hold most
    of it, a usual row counts as less than one, and the limits are lowered to match.
    """
    usual_row = min(1.0, 1 / weights.mean())
    in_a_leaf = np.clip(len(weights) // _LEAF_ROWS_DIVISOR, *_LEAF_ROWS)
    return {
        "min_data_in_leaf": round(in_a_leaf * usual_row),
        "min_data_per_group": max(1, round(_ROWS_IN_A_SET * usual_row)),
        "cat_smooth": _ROWS_OF_A_LABEL * usual_row,
    }


class Booster:
    """Starting scores, and the trees that LightGBM adds to them.

    `grower` is LightGBM's own booster, or None where there is nothing to learn.
    """

    def __init__(self, start: Array, grower: Any) -> None:
        self.start = start
        self.grower = grower
        #: After each round, how many rounds have added trees. A round may find no split.
        self._grown = [0]

    def grow(self) -> None:
        """Do one more round."""
        if self.grower is None:
            self._grown.append(0)
        else:
            self.grower.update()
            self._grown.append(self.grower.current_iteration())

    def held_out_loss(self) -> float:
        """The mean loss of its fold's test rows. Only its changes matter."""
        if self.grower is None:
            return 0.0
        _rows_name, _loss_name, loss, *_ = self.grower.eval_valid()[0]
        return float(loss)

    def scores(self, X: Array, rounds: int) -> Array:
        """Rows by scores, after so many rounds."""
        scores = np.tile(self.start, (len(X), 1))
        grown = self._grown[rounds]
        if grown:
            sums = self.grower.predict(X, num_iteration=grown, raw_score=True, num_threads=1)
            scores += sums.reshape(scores.shape)
        return scores

    def trees(self, rounds: int) -> list[dict[str, Any]]:
        """The roots of the trees of so many rounds, as nested dicts. A round has one per score."""
        grown = self._grown[rounds]
        if not grown:
            return []
        return [tree["tree_structure"] for tree in self.grower.dump_model(grown)["tree_info"]]


def best_rounds(boosters: Sequence[Booster], fold_weights: Sequence[float], most: int) -> int:
    """Grow the boosters in step, and give the number of rounds with the least held-out loss."""

    def total_loss() -> float:
        return sum(x.held_out_loss() * weight for x, weight in zip(boosters, fold_weights))

    best = 0
    least_loss = total_loss()
    for rounds in range(1, most + 1):
        for booster in boosters:
            booster.grow()
        loss = total_loss()
        if loss < least_loss:
            best = rounds
            least_loss = loss
        elif rounds - best >= _PATIENCE:
            break
    return best
