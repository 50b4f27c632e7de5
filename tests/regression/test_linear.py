import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress
from sklearn.linear_model import LinearRegression

import satsuma as s


@given(st.integers(0, 99), st.sampled_from([0, 1e9]))
def test_least_squares_agrees_with_scikit_learn(seed, offset):
    random = np.random.default_rng(seed)
    X, y, weights = (
        random.normal(size=(30, 3)) * [1, 10, 1e3],
        random.normal(size=30),
        random.random(30),
    )
    data = s.Table.from_numpy(X + offset, y)
    ours, theirs = s.LinearRegressionLearner(data, weights), LinearRegression().fit(X, y, weights)
    np.testing.assert_allclose(ours(data), theirs.predict(X), atol=1e-6)
    assert ours.coefficients["x1"] == pytest.approx(theirs.coef_[1], abs=1e-6)
    assert s.MeanLearner(data, weights)(data[0]) == pytest.approx(np.average(y, weights=weights))


def test_standard_errors_agree_with_scipy_and_read_weights_as_counts(mpg):
    weights = np.arange(len(mpg)) % 3
    model = s.LinearRegressionLearner(
        s.Table(s.Domain([mpg.domain["weight"]], mpg.domain["mpg"]), mpg), weights
    )
    line = linregress(mpg.column("weight").repeat(weights), mpg.y.repeat(weights))
    assert dict(model.coefficients) == pytest.approx(
        {"intercept": line.intercept, "weight": line.slope}
    )
    assert dict(model.standard_errors) == pytest.approx(
        {"intercept": line.intercept_stderr, "weight": line.stderr}
    )


def test_a_coefficient_that_the_data_do_not_determine_has_an_infinite_error():
    a, b, y = np.random.default_rng(0).normal(size=(3, 20))
    model = s.LinearRegressionLearner(s.Table.from_numpy(np.c_[a, 2 * a, b, b * 0], y))
    assert [np.isinf(model.standard_errors[f"x{at}"]) for at in range(4)] == [
        True,
        True,
        False,
        True,
    ]
    assert "do not determine" in repr(model)
