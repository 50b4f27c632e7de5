import numpy as np
import pytest

import satsuma as s
from tests.linear.tables import flat, noise, table


def test_coefficients_of_several_classes_export_with_their_spreads(iris):
    model = s.LogRegLearner(iris)
    row = model.to_pandas().loc["petal width"]
    assert row["Iris-virginica"] == model.coefficients["petal width"][1]
    assert row["Iris-virginica unpenalised"] == model.unpenalised["petal width"][1]
    assert row["Iris-virginica unpenalised ±"] == model.standard_errors["petal width"][1]


def test_a_model_prints_its_intervals(kind):
    x = noise(200, 1)["n0"]
    model = kind(table(kind, x, x=x))
    assert all(f"{end:.3f}" in repr(model) for end in model.interval("x"))


def test_a_wrong_term_or_level_is_refused(kind):
    x = noise(200, 1)["n0"]
    model = kind(table(kind, x, x=x))
    with pytest.raises(ValueError, match="level"):
        model.interval("x", level=95)
    with pytest.raises(ValueError, match="term"):
        model.interval("z")


def test_a_penalised_model_prints_the_unpenalised_estimate_beside_its_own(kind):
    x = noise(200, 1)["n0"]
    model = kind(table(kind, x, x=x), ridge=1)
    numbers = model.coefficients["x"], model.unpenalised["x"], model.standard_errors["x"]
    assert " ".join(f"{x:.3f}" for x in (*numbers, *model.interval("x"))) in flat(model)
    assert "coefficient unpenalised std. error 95% low 95% high" in flat(model)


def test_the_title_names_the_class_whose_odds_the_coefficients_raise(titanic):
    title = repr(s.LogRegLearner(titanic)).splitlines()[0]
    assert title == "logreg: log-odds of 'yes' against 'no', for 'survived'"


def test_a_term_that_only_the_fences_bring_has_no_unpenalised_estimate(kind):
    x = noise(600, 1)["n0"]
    model = kind(table(kind, 2 * x, x=np.where(np.arange(600) < 50, 9999, x)))
    assert np.isnan(model.to_pandas().loc["x=?", "unpenalised"])
    assert "takes wild values as they are" in flat(model)
