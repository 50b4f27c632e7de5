import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, Ridge

import satsuma as s
from satsuma.linear.design_matrix import Design
from satsuma.linear.least_squares import LeastSquares

plain = s.LinearRegressionLearner(ridge=0)


@given(st.integers(0, 99), st.sampled_from([0, 1e9]))
def test_least_squares_agrees_with_scikit_learn(seed, offset):
    random = np.random.default_rng(seed)
    X = random.normal(size=(30, 3)) * [1, 10, 1e3]
    y = random.normal(size=30)
    weights = random.random(30)
    data = s.Table.from_numpy(X + offset, y)
    ours = plain(data, weights)
    theirs = LinearRegression().fit(X, y, weights)
    np.testing.assert_allclose(ours(data), theirs.predict(X), atol=1e-6)
    assert ours.coefficients["x1"] == pytest.approx(theirs.coef_[1], abs=1e-6)


def test_without_features_the_answer_is_the_weighted_mean():
    y, weights = np.random.default_rng(0).random((2, 30))
    data = s.Table.from_numpy(np.empty((30, 0)), y)
    for learner in plain, s.MeanLearner():
        assert learner(data, weights)(data[0]) == pytest.approx(np.average(y, weights=weights))


@pytest.mark.parametrize("width", [5, 60])
def test_a_ridge_follows_the_formula(width):
    random = np.random.default_rng(width)
    X = random.normal(size=(30, width))
    y = random.normal(size=30)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    model = s.LinearRegressionLearner(s.Table.from_numpy(X, y), ridge=0.3)
    theirs = Ridge(0.3 * 30).fit(Z, y)
    np.testing.assert_allclose(model.coefficients.values[1:, 0], theirs.coef_ / X.std(axis=0))


@pytest.mark.parametrize("weights", [[1], [1, 2, 3], [0.3, 1.6]])
def test_leaving_one_out_equals_refitting_without_the_whole_row(weights):
    random = np.random.default_rng(0)
    X = random.normal(size=(12, 4))
    y = random.normal(size=12)
    weights = np.resize(weights, 12)
    Z = X / np.sqrt(np.cov(X.T, aweights=weights, ddof=0).diagonal())
    misses = []
    for at, weight in enumerate(weights):
        rest = weights - (np.arange(12) == at) * weight
        misses.append(y[at] - Ridge(0.1 * weights.sum()).fit(Z, y, rest).predict(Z)[at])
    squares = LeastSquares(Design.of(s.Table.from_numpy(X, y).with_weights(weights)))
    expected = np.average(np.square(misses), weights=weights)
    assert squares.losses_on_new_rows(np.array([0.1])) == pytest.approx(expected)


def test_few_groups_are_left_out_one_by_one():
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 3))
    y, weights = random.random((2, 40))
    groups = np.arange(40) % 6
    data = s.Table.from_numpy(X, y).with_weights(weights).with_groups(groups)
    learner = s.LinearRegressionLearner(ridge=0.1)
    misses = y - s.cross_validation([learner], data, folds=groups).predicted[0]
    losses = LeastSquares(Design.of(data)).losses_on_new_rows(np.array([0.1]))
    assert losses == pytest.approx(np.average(misses**2, weights=weights))
