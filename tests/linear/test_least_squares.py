import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress, t
from sklearn.linear_model import LinearRegression, Ridge

import satsuma as s
from satsuma.linear.design_matrix import Design
from satsuma.linear.least_squares import LeastSquares

plain = s.LinearRegressionLearner(ridge=0)


@given(st.integers(0, 99), st.sampled_from([0, 1e9]))
def test_least_squares_agrees_with_scikit_learn(seed, offset):
    random = np.random.default_rng(seed)
    X = random.normal(size=(30, 3)) * [1, 10, 1e3]
    y, weights = random.normal(size=30), random.random(30)
    data = s.Table.from_numpy(X + offset, y)
    ours, theirs = plain(data, weights), LinearRegression().fit(X, y, weights)
    np.testing.assert_allclose(ours(data), theirs.predict(X), atol=1e-6)
    assert ours.coefficients["x1"] == pytest.approx(theirs.coef_[1], abs=1e-6)
    assert s.MeanLearner(data, weights)(data[0]) == pytest.approx(np.average(y, weights=weights))


@pytest.mark.parametrize("width", [5, 60])
def test_a_ridge_and_its_posterior_deviations_follow_the_formula(width):
    random = np.random.default_rng(width)
    X, y = random.normal(size=(30, width)), random.normal(size=30)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    model = s.LinearRegressionLearner(s.Table.from_numpy(X, y), ridge=0.3)
    theirs = Ridge(0.3 * 30).fit(Z, y)
    np.testing.assert_allclose(model.coefficients.values[1:, 0], theirs.coef_ / X.std(axis=0))
    inverse = np.linalg.inv(Z.T @ Z + 9 * np.eye(width))
    noise = ((y - theirs.predict(Z)) ** 2).sum() / (29 - np.trace(Z @ inverse @ Z.T))
    deviations = np.sqrt(noise * inverse.diagonal()) / X.std(axis=0)
    np.testing.assert_allclose(model.standard_errors.values[1:, 0], deviations)


@pytest.mark.parametrize("weights", [[1], [1, 2, 3], [0.3, 1.6]])
def test_leaving_one_out_equals_refitting_without_the_whole_row(weights):
    random = np.random.default_rng(0)
    X, y, weights = random.normal(size=(12, 4)), random.normal(size=12), np.resize(weights, 12)
    Z = X / np.sqrt(np.cov(X.T, aweights=weights, ddof=0).diagonal())
    misses = []
    for at, weight in enumerate(weights):
        rest = weights - (np.arange(12) == at) * weight
        misses.append(y[at] - Ridge(0.1 * weights.sum()).fit(Z, y, rest).predict(Z)[at])
    squares = LeastSquares(Design.of(s.Table.from_numpy(X, y).with_weights(weights)))
    expected = np.average(np.square(misses), weights=weights)
    assert squares.losses_on_new_rows(np.array([0.1])) == pytest.approx(expected)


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


@pytest.mark.parametrize("count", [4, 25, None])
def test_errors_of_groups_or_of_uneven_weights_are_those_of_refitting_without_each(count):
    random = np.random.default_rng(0)
    X, y, weights = random.normal(size=(90, 3)), random.normal(size=90), random.random(90)
    units = (
        np.arange(90)
        if count is None
        else np.unique(random.integers(0, count, 90), return_inverse=True)[1]
    )
    model = plain(s.Table.from_numpy(X, y).with_groups(count and units), weights)

    def coefficients(rows):
        found = LinearRegression().fit(X[rows], y[rows], weights[rows])
        return np.append(found.intercept_, found.coef_)

    moves = np.array([coefficients(units != x) - coefficients(units >= 0) for x in set(units)])
    errors = np.sqrt((moves**2).sum(axis=0) * (len(moves) - 1) / len(moves))
    np.testing.assert_allclose(model.standard_errors.values[:, 0], errors, rtol=1e-6)
    if count:
        expected = t.interval(0.95, len(moves) - 1, model.coefficients["x0"], errors[1])
        assert model.interval("x0") == pytest.approx(expected)
        assert f"clustered by {len(moves)} groups" in repr(model)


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
    assert "uses up all of the rows" in repr(plain(s.Table.from_numpy(np.c_[a, b], y)[:3]))


@pytest.mark.filterwarnings("ignore:Numbers of a size")
def test_merged_folds_give_the_model_of_the_rows_and_no_trace_of_a_tested_outlier():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(15_000, 2)), random.integers(0, 3, 15_000)])
    y = X.sum(axis=1) + random.normal(size=len(X))
    X[:, 0] += 1e9
    X[0, 1] = 1e14
    X[random.random(len(X)) < 0.1, 2] = np.nan
    folds = np.arange(len(X)) % 4
    X[folds == 2, 0] = np.nan
    domain = s.Domain([*map(s.Continuous, "ab"), s.Discrete("c", range(3))], s.Continuous("y"))
    data = s.Table.from_numpy(X, y, domain).with_weights(random.uniform(1, 2, len(X)))
    merged = s.cross_validation([plain], data, folds=folds).predicted[0]
    for test in (folds == fold for fold in range(4)):
        direct = plain(data[~test])(data[test])
        np.testing.assert_allclose(merged[test], direct, rtol=1e-6, atol=1e-6)
