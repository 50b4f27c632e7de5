import builtins

import numpy as np
import pytest

import satsuma as s
from satsuma.boosting.growing import Fold, Problem, best_rounds


def test_the_chosen_rounds_have_the_least_weighted_loss_on_held_out_rows(mpg):
    data = mpg.with_weights(np.random.default_rng(0).uniform(1, 5, len(mpg)))
    problem = Problem(data, leaves=8, rate=0.5)
    rows = np.arange(len(data))
    folds = [Fold(rows[rows % 3 != at], rows[rows % 3 == at]) for at in range(3)]
    boosters = problem.boosters(folds)
    chosen = best_rounds(boosters, [data.weights[fold.test].sum() for fold in folds], 200)

    def loss(rounds):
        errors = np.empty(len(data))
        for booster, (_, test) in zip(boosters, folds):
            errors[test] = booster.scores(problem.X[test], rounds)[:, 0] - problem.labels[test]
        return data.weights @ errors**2

    assert chosen == min(range(chosen + 20), key=loss)


def test_a_missing_openmp_library_is_named_with_what_to_install(iris, monkeypatch):
    usual_import = builtins.__import__

    def without_openmp(name, *arguments, **keywords):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file")
        return usual_import(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", without_openmp)
    with pytest.raises(ImportError, match="brew install libomp.*apt-get install libgomp1"):
        s.GradientBoostingLearner()(iris)
