"""Figures computed by Orange 2.7.8, in single precision. Folds are one digit for each row."""

import json

import pytest

from satsuma import (
    AUC,
    CA,
    Brier_score,
    GetProbabilities,
    InfoGain,
    NaiveLearner,
    Table,
    cross_validation,
)
from tests.tables import ROOT

FIGURES = json.loads((ROOT / "tests" / "orange2_figures.json").read_text())
pytestmark = pytest.mark.parametrize(("name", "figures"), FIGURES.items(), ids=FIGURES)


def test_classes_and_folds_are_the_same(name, figures):
    data = Table(name)
    assert list(data.domain.class_var.values) == figures["classes"]
    for folds, seed in ((10, 0), (5, 7)):
        drawn = cross_validation([NaiveLearner], data, folds, seed).folds
        assert "".join(map(str, drawn)) == figures[f"folds_{folds}_seed_{seed}"]


def test_gains_and_probabilities_agree(name, figures):
    data = Table(name)
    gains = {feature: InfoGain()(feature, data) for feature in figures["info_gain"]}
    assert gains == pytest.approx(figures["info_gain"], abs=1e-5)
    for m, key in ((0, "naive_bayes"), (2, "naive_bayes_m2")):
        model = NaiveLearner(data, m=m)
        for row, expected in figures[key].items():
            assert list(model(data[int(row)], GetProbabilities)) == pytest.approx(
                expected, abs=1e-5
            )


def test_scores_agree(name, figures):
    results, expected = cross_validation([NaiveLearner()], Table(name)), figures["cv10"]
    assert CA(results)[0] == pytest.approx(expected["CA"], abs=1e-5)
    assert Brier_score(results)[0] == pytest.approx(expected["Brier"], abs=1e-5)
    assert AUC(results)[0] == pytest.approx(expected["AUC"], abs=1e-3)
