"""The example learners, against independent oracles."""

import ast
import math
import runpy

import numpy as np
import pytest

import satsuma as s
from tests.tables import ROOT, example

GALLERY = {"aode": (example("aode").AODELearner(), {"alpha": [1e6, 1]})}


@pytest.mark.parametrize("name", GALLERY)
@pytest.mark.slow
def test_an_example_keeps_the_laws_and_can_be_tuned_and_compared(name):
    learner, grid = GALLERY[name]
    assert "keeps all" in repr(s.check_learner(learner, tables=15))
    tuned = s.TunedLearner(learner, grid, s.Brier_score, folds=2)
    assert s.compare([tuned, s.MajorityLearner()], "voting", folds=2).scores[0, 0] > 0.95


@pytest.mark.parametrize("name", GALLERY)
def test_an_example_runs_on_public_names_alone(name, capsys, monkeypatch):
    path = ROOT / "docs" / "examples" / f"{name}.py"
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    assert not [
        x for x in nodes if isinstance(x, ast.ImportFrom) and x.module.startswith("satsuma.")
    ]
    assert not [x for x in nodes if isinstance(x, ast.Attribute) and x.attr.startswith("_")]
    monkeypatch.setattr(
        s, "register", lambda tag: lambda cls: cls
    )  # the tags stay the first load's
    runpy.run_path(str(path), run_name="__main__")
    assert "10-fold cross-validation" in capsys.readouterr().out


def test_aode_follows_its_formula_in_merged_folds():
    data = s.Table("voting")[:60].with_weights(1 + np.arange(60) % 3)
    results = s.cross_validation([example("aode").AODELearner()], data, 3)
    train, row = data[results.folds != results.folds[0]], data.X[0]
    X, w, known = train.X, train.weights, np.flatnonzero(~np.isnan(row))

    def joint(c, u):
        parent = w * (train.y == c) * (X[:, u] == row[u])
        given = [
            (parent @ (X[:, v] == row[v]) + 1) / (parent @ ~np.isnan(X[:, v]) + 2)
            for v in known
            if v != u
        ]
        return (parent.sum() + 1) / (w @ ~np.isnan(X[:, u]) + 4) * math.prod(given)

    expected = np.array([sum(joint(c, u) for u in known) for c in (0, 1)])
    np.testing.assert_allclose(results.probabilities[0][0], expected / expected.sum())
