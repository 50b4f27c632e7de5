import numpy as np
import pytest
from scipy.stats import t
from sklearn.linear_model import LinearRegression

import satsuma as s
from tests.linear.tables import noise, table

plain = s.LinearRegressionLearner(ridge=0)


@pytest.mark.parametrize("count", [4, 10, 30])
@pytest.mark.slow
def test_a_useless_column_is_seldom_significant_with_few_groups(kind, count):
    random = np.random.default_rng(0)
    groups = np.arange(count).repeat(20)
    alarms = 0
    for _ in range(200):
        x, effects = random.normal(size=(2, count))[:, groups]
        x = x + random.normal(size=len(x)) / 2
        y = effects + random.logistic(size=len(x))
        data = s.Table.from_numpy(x[:, None], 1 * (y > 0) if kind is s.LogRegLearner else y)
        low, high = kind(data.with_groups(groups), ridge=0).interval("x0")
        alarms += low * high > 0
    assert alarms <= 0.08 * 200


def test_a_coefficient_that_one_group_alone_determines_has_no_error(kind):
    x = noise(200, 1)["n0"]
    groups = np.arange(200) % 5
    data = table(kind, x, x=x, label=np.where(groups == 0, "first", "other"))
    model = kind(data.with_groups(groups), ridge=0)
    assert model.interval("label=first") == (-np.inf, np.inf)
    assert np.isfinite([*model.interval("x"), *model.interval("intercept")]).all()


@pytest.mark.slow
@pytest.mark.parametrize("count", [4, 25, None])
def test_errors_of_groups_or_of_uneven_weights_are_those_of_refitting_without_each(count):
    random = np.random.default_rng(0)
    X = random.normal(size=(90, 3))
    y = random.normal(size=90)
    weights = random.random(90)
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


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("count", [4, 10, 200])
def test_clustered_errors_come_from_a_newton_step_without_each_group(classes, count):
    random = np.random.default_rng(0)
    groups = np.arange(200) % count
    y = random.integers(0, classes, 200)
    X = np.c_[np.ones(200), random.normal(size=200) + y / 2]
    weights = random.random(200)
    data = s.Table.from_numpy(X[:, 1:], y)
    model = s.LogRegLearner(data.with_groups(groups), weights, ridge=0)
    p = model(data, s.GetProbabilities)[:, 1:]
    gradients = np.array(list(map(np.kron, np.eye(classes)[y, 1:] - p, X)))
    hessians = [np.kron(np.diag(q) - np.outer(q, q), np.outer(x, x)) for q, x in zip(p, X)]
    rests = (weights * (groups != x) for x in range(count))
    steps = np.array([np.linalg.solve(np.tensordot(w, hessians, 1), w @ gradients) for w in rests])
    variances = (steps**2).sum(axis=0) * (count - 1) / count
    np.testing.assert_allclose(model.standard_errors.values.T.ravel(), np.sqrt(variances), 1e-5)
