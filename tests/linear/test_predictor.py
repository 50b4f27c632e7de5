import numpy as np
import pandas as pd
import pytest

import satsuma as s
from tests.linear.tables import noise, score, table

pytestmark = pytest.mark.filterwarnings("ignore:.* that training never saw")


def test_being_unknown_is_evidence_but_a_new_label_is_not(kind):
    label = np.random.default_rng(0).choice(["a", "b", "unused", None], 600, p=[0.4, 0.4, 0, 0.2])
    data = table(kind, 4.0 * pd.isna(label) + (label == "a"), label=label)
    wider = s.Domain([s.Discrete("label", ["a", "b", "unused"])], data.domain.class_var)
    for model in kind(s.Table(wider, data)), s.BaggedLearner(kind, t=2)(s.Table(wider, data)):
        low, high, unknown = (score(model, {"label": x}) for x in ("b", "a", None))
        assert unknown > high + 1
        assert all(low <= score(model, {"label": x}) <= high for x in ("unused", "new"))
        rows = s.Table(pd.DataFrame({"label": ["new", None, "a"], "y": 0.0}), target="y")
        expected = [score(model, {"label": "new"}), unknown, high]
        np.testing.assert_allclose(score(model, rows), expected)


def test_an_unknown_where_training_had_none_takes_the_mean(kind):
    x = noise(200, 1)["n0"]
    label = np.resize(["a", "b", "b"], 200)
    data = table(kind, x + (label == "a"), x=x, label=label)
    model = kind(data)
    assert score(model, {"x": None, "label": None}) == pytest.approx(score(model, data).mean())


def test_a_new_label_does_not_favour_a_class_that_always_comes_second():
    y = [*"p" * 80, *"r" * 19, "q", *"q" * 80, *"r" * 19, "p"]
    columns = {"label": np.repeat(["a", "b"], 100), "x": np.resize([0.5, 1.5, 4], 200), "y": y}
    model = s.LogRegLearner(s.Table(pd.DataFrame(columns)))
    for x in (-3, 2, 9):
        a, b, *others = (
            np.asarray(model({"label": label, "x": x}, s.GetProbabilities))
            for label in ("a", "b", "new", None)
        )
        assert ((np.minimum(a, b) <= others) & (others <= np.maximum(a, b))).all()


def test_a_penalised_fit_follows_a_trend(kind):
    year = np.resize([2020.0, 2021, 2022], 60)
    model = kind(table(kind, year - 2021, year=year), ridge=0.05)
    rise = score(model, {"year": 2040}) - score(model, {"year": 2020})
    assert rise == pytest.approx(20 * model.coefficients["year"])
