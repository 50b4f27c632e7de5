import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import linregress, t

import satsuma as s
from satsuma.linear import logistic
from tests.linear.tables import flat, messy, noise, table

plain = s.LinearRegressionLearner(ridge=0)


def test_standard_errors_and_intervals_agree_with_scipy(mpg):
    model = s.LinearRegressionLearner(mpg.select("weight"))
    line = linregress(mpg.column("weight"), mpg.y)
    assert dict(model.coefficients) == pytest.approx(
        {"intercept": line.intercept, "weight": line.slope}
    )
    assert dict(model.standard_errors) == pytest.approx(
        {"intercept": line.intercept_stderr, "weight": line.stderr}
    )
    expected = t.interval(0.9, len(mpg) - 2, line.slope, line.stderr)
    assert model.interval("weight", level=0.9) == pytest.approx(expected)


def test_a_nearly_exact_fit_keeps_the_digits_of_its_errors():
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    model = s.LinearRegressionLearner(s.Table.from_numpy(x[:, None], 3 * x + 1e-9 * noise))
    assert model.ridge == 0
    assert model.standard_errors["x0"] * 1e9 == pytest.approx(linregress(x, noise).stderr, rel=1e-4)


def test_a_coefficient_that_the_data_do_not_determine_has_an_infinite_error():
    a, b, y = np.random.default_rng(0).normal(size=(3, 20))
    model = plain(s.Table.from_numpy(np.c_[a, 2 * a, b, b * 0], y))
    assert np.isinf(model.standard_errors.values[1:, 0]).tolist() == [True, True, False, True]
    assert "do not determine" in repr(model)


def test_a_fit_that_uses_up_the_rows_has_no_errors():
    a, b, y = np.random.default_rng(0).normal(size=(3, 20))
    assert "uses up all of the rows" in repr(plain(s.Table.from_numpy(np.c_[a, b], y)[:3]))


def test_multinomial_errors_are_those_of_a_contingency_table(titanic):
    data = s.Table(s.Domain([titanic.domain["sex"]], titanic.domain["status"]), titanic)
    counts = np.histogram2d(data.X[:, 0], data.y, (2, 4))[0]
    expected = np.sqrt((1 / counts[:, :1] + 1 / counts[:, 1:]).sum(axis=0))
    errors = s.LogRegLearner(data).standard_errors
    np.testing.assert_allclose(errors["sex=female"], expected, rtol=1e-6)


def test_an_interval_of_independent_rows_is_walds(titanic, iris):
    model = s.LogRegLearner(titanic)
    reach = 1.959964 * model.standard_errors["sex=female"] * np.array([-1, 1])
    assert model.interval("sex=female") == pytest.approx(model.coefficients["sex=female"] + reach)
    model = s.LogRegLearner(iris)
    low, high = model.interval("petal width")
    assert high - low == pytest.approx(2 * 1.959964 * model.standard_errors["petal width"])
    assert "A 95% interval reaches 1.96 times" in repr(model)


def test_a_very_large_model_says_why_it_has_no_errors(titanic, monkeypatch):
    monkeypatch.setattr(logistic, "MOST_ERRORS_OF_PENALISED", 5)
    with pytest.raises(s.DataError, match="6 parameters"):
        s.LogRegLearner(titanic, ridge=0.1).standard_errors["sex=female"]
    assert round(s.LogRegLearner(titanic, ridge=0).standard_errors["sex=female"], 2) == 0.14


@pytest.mark.parametrize("ridge", ["auto", 0.001, 10])
def test_errors_and_intervals_are_those_of_statsmodels_whatever_the_ridge(kind, ridge):
    columns = noise(120, 6)
    columns["n5"] = np.exp(2 * columns["n5"])  # which gets fences
    data = table(kind, 0.3 * columns["n0"], **columns)
    X = sm.add_constant(data.X)
    theirs = sm.Logit(data.y, X).fit(disp=0) if kind is s.LogRegLearner else sm.OLS(data.y, X).fit()
    model = kind(data, ridge=ridge)
    np.testing.assert_allclose(model.unpenalised.values[:, 0], theirs.params, rtol=1e-5)
    np.testing.assert_allclose(model.standard_errors.values[:, 0], theirs.bse, rtol=1e-5)
    intervals = [model.interval(term, level=0.9) for term in model.coefficients.terms]
    np.testing.assert_allclose(intervals, theirs.conf_int(alpha=0.1), rtol=1e-4)


@pytest.mark.slow
@settings(max_examples=10)
@given(st.integers(0, 99), st.booleans(), st.booleans())
def test_the_ridge_changes_no_error(kind, seed, has_weights, has_groups):
    data = messy(kind, seed, 150)[2:].with_groups(np.arange(148) % 9 if has_groups else None)
    data = data.with_weights(np.linspace(1, 5, 148) if has_weights else None)
    slight, strong = (kind(data, ridge=ridge) for ridge in (0.001, 5))
    np.testing.assert_allclose(slight.standard_errors.values, strong.standard_errors.values)


def test_the_coefficients_of_a_plain_fit_are_the_unpenalised_estimate(titanic):
    model = s.LogRegLearner(titanic)
    assert model.unpenalised is model.coefficients


def test_more_columns_than_rows_give_no_interval_and_the_reason(promoters):
    model = s.LogRegLearner(promoters)
    assert "because the rows are too few" in flat(model)
    for ask in model.interval, model.standard_errors.__getitem__, model.unpenalised.__getitem__:
        with pytest.raises(s.DataError, match="because the rows are too few"):
            ask("intercept")


@pytest.mark.slow
def test_a_default_interval_covers_a_modest_effect():
    random = np.random.default_rng(0)
    hits = []
    for _ in range(100):
        X = random.normal(size=(120, 5))
        y = 1 * (0.3 * X[:, 0] + random.logistic(size=120) > 0)
        low, high = s.LogRegLearner(s.Table.from_numpy(X, y)).interval("x0")
        hits.append(low <= 0.3 <= high)
    assert np.mean(hits) >= 0.88
