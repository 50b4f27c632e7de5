from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression

import satsuma as s
from satsuma.linear import curvature, logistic
from satsuma.linear.design_matrix import Design
from satsuma.linear.log_loss import Fit
from satsuma.linear.logistic_ridge import loss_on_new_rows
from satsuma.linear.newton import penalised_optimum


@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_agree_with_scikit_learn(classes):
    random = np.random.default_rng(classes)
    y, weights = random.integers(0, classes, 300), random.uniform(0.1, 3, 300)
    X = random.normal(size=(300, 3)) + y[:, None] / 3
    theirs = LogisticRegression(C=np.inf, tol=1e-12, max_iter=999).fit(X, y, weights)
    ours = s.LogRegLearner(s.Table.from_numpy(X, y), weights, ridge=0)
    np.testing.assert_allclose(
        ours(s.Table.from_numpy(X), s.GetProbabilities), theirs.predict_proba(X), atol=1e-6
    )
    slopes = theirs.coef_[0, 0] if classes == 2 else theirs.coef_[1:, 0] - theirs.coef_[0, 0]
    np.testing.assert_allclose(ours.coefficients["x0"], slopes, atol=1e-5)


def test_coefficients_are_against_the_most_frequent_values(titanic):
    model = s.LogRegLearner(titanic)
    found = dict(model.coefficients)
    assert (round(found["intercept"], 2), round(found["sex=female"], 2)) == (-1.23, 2.42)
    X = np.column_stack(
        [
            np.ones(2201),
            *(titanic.column(t.split("=")[0]) == t.split("=")[1] for t in list(found)[1:]),
        ]
    )
    p = model(titanic, s.GetProbabilities)[:, 1]
    np.testing.assert_allclose(X @ list(found.values()), np.log(p / (1 - p)))
    errors = np.sqrt(np.linalg.inv(X.T * (p * (1 - p)) @ X).diagonal())
    np.testing.assert_allclose(list(dict(model.standard_errors).values()), errors, rtol=1e-6)


def test_multinomial_errors_are_those_of_a_contingency_table(titanic):
    data = s.Table(s.Domain([titanic.domain["sex"]], titanic.domain["status"]), titanic)
    counts = np.histogram2d(data.X[:, 0], data.y, (2, 4))[0]
    expected = np.sqrt((1 / counts[:, :1] + 1 / counts[:, 1:]).sum(axis=0))
    errors = s.LogRegLearner(data).standard_errors
    np.testing.assert_allclose(errors["sex=female"], expected, rtol=1e-6)


def test_separable_and_wide_data_stay_finite(promoters):
    assert s.CA(s.test_on_data(s.LogRegLearner(promoters), promoters)) == [1]


@pytest.mark.parametrize("rows, width, classes", [(80, 4, 2), (30, 70, 3), (9000, 200, 4)])
def test_a_ridge_is_scikit_learns_on_standardised_numbers(rows, width, classes):
    random = np.random.default_rng(0)
    y = random.integers(0, classes, rows)
    X = random.normal(size=(rows, width)) + y[:, None] / 9
    Z, data = (X - X.mean(axis=0)) / X.std(axis=0), s.Table.from_numpy(X, y)
    # For two classes it has one line of slopes, where there are two of half the size.
    strength = (2 if classes == 2 else 1) / (0.05 * rows)
    theirs = LogisticRegression(C=strength, tol=1e-10, max_iter=999).fit(Z, y).predict_proba(Z)
    ours = s.LogRegLearner(data, ridge=0.05)(data, s.GetProbabilities)
    np.testing.assert_allclose(ours, theirs, atol=1e-6 if rows < 9000 else 1e-3)


@pytest.mark.parametrize("is_exact", [True, False])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_estimate_for_new_rows_is_near_to_leaving_one_out(classes, is_exact, monkeypatch):
    if not is_exact:
        monkeypatch.setattr(curvature, "_AFFORDABLE", 0)
    random = np.random.default_rng(0)
    y = np.arange(90) % classes
    data = s.Table.from_numpy(random.normal(size=(90, 8)) + y[:, None] / 3, y)
    fit = penalised_optimum(Fit.of_priors(Design.of(data)), 0.02)
    (refitted,) = s.logloss(s.leave_one_out([s.LogRegLearner(ridge=0.02)], data))
    gap = loss_on_new_rows(fit, 0.02, 90) - fit.loss
    assert gap == pytest.approx(refitted - fit.loss, rel=0.15)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("count", [4, 10, 200])
def test_clustered_errors_come_from_a_newton_step_without_each_group(classes, count):
    random = np.random.default_rng(0)
    groups, y = np.arange(200) % count, random.integers(0, classes, 200)
    X, weights = np.c_[np.ones(200), random.normal(size=200) + y / 2], random.random(200)
    data = s.Table.from_numpy(X[:, 1:], y)
    model = s.LogRegLearner(data.with_groups(groups), weights, ridge=0)
    p = model(data, s.GetProbabilities)[:, 1:]
    gradients = np.array(list(map(np.kron, np.eye(classes)[y, 1:] - p, X)))
    hessians = [np.kron(np.diag(q) - np.outer(q, q), np.outer(x, x)) for q, x in zip(p, X)]
    rests = (weights * (groups != x) for x in range(count))
    steps = np.array([np.linalg.solve(np.tensordot(w, hessians, 1), w @ gradients) for w in rests])
    variances = (steps**2).sum(axis=0) * (count - 1) / count
    np.testing.assert_allclose(model.standard_errors.values.T.ravel(), np.sqrt(variances), 1e-5)


def test_an_interval_of_independent_rows_is_walds(titanic, iris):
    model = s.LogRegLearner(titanic)
    reach = 1.959964 * model.standard_errors["sex=female"] * np.array([-1, 1])
    assert model.interval("sex=female") == pytest.approx(model.coefficients["sex=female"] + reach)
    model = s.LogRegLearner(iris)
    low, high = model.interval("petal width")
    assert high - low == pytest.approx(2 * 1.959964 * model.standard_errors["petal width"])
    assert "A 95% interval reaches 1.96 times" in repr(model)


@pytest.mark.parametrize("ridge", ["auto", 0, 0.1])
def test_a_frequency_table_has_the_model_and_the_errors_of_its_rows(titanic, ridge):
    frame = titanic.to_pandas().value_counts().reset_index()
    counted = s.Table(frame[frame["count"] > 0], target="survived", weights="count")
    ours, rows = (s.LogRegLearner(x, ridge=ridge).to_pandas() for x in (counted, counted.repeat()))
    np.testing.assert_allclose(ours, rows, rtol=1e-5)


def test_the_plain_fit_is_refused_where_there_is_none(iris, zoo):
    with pytest.raises(s.DataError, match='separate some rows.*Use ridge="auto"'):
        s.LogRegLearner(iris, ridge=0)
    with pytest.raises(s.DataError, match="no row with hair=. has the class '"):
        s.LogRegLearner(zoo, ridge=0)
    assert s.CA(s.test_on_data(s.LogRegLearner(zoo, ridge=1e-9), zoo)) == [1]


@given(st.integers(0, 999), st.integers(2, 5), st.sampled_from([1, 1e3]))
def test_the_plain_fit_exists_exactly_if_no_direction_separates(seed, classes, stretch):
    random = np.random.default_rng(seed)
    y = np.arange(12) % classes
    X = random.normal(size=(12, 2)) + y[:, None] * random.random()
    X[0, 0] *= stretch
    ones = np.column_stack([np.ones(12), X])
    each = np.eye(classes)
    margins = np.array([np.kron(each[c] - other, x) for x, c in zip(ones, y) for other in each])
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    with pytest.raises(s.DataError) if best.fun < -1e-6 else nullcontext():
        s.LogRegLearner(s.Table.from_numpy(X, y), ridge=0)


def test_a_nearly_separable_table_gets_a_ridge_however_many_its_rows():
    x = np.linspace(-1, 1, 3000)
    assert s.LogRegLearner(s.Table.from_numpy(x[:, None], (x > 0) * 1)).ridge > 0


def test_a_class_without_rows_has_probability_zero_and_no_coefficients(iris):
    model = s.LogRegLearner(iris[50:])
    assert not model(iris, s.GetProbabilities)[:, 0].any()
    assert "against 'Iris-versicolor'" in repr(model)
    assert s.LogRegLearner(iris[:50])(iris[99], s.GetProbabilities)[0] == 1


def test_a_very_large_model_says_why_it_has_no_errors(titanic, monkeypatch):
    monkeypatch.setattr(logistic, "MOST_ERRORS_UNASKED", 5)
    with pytest.raises(s.DataError, match="6 parameters"):
        s.LogRegLearner(titanic).standard_errors["sex=female"]
    assert round(s.LogRegLearner(titanic, ridge=0).standard_errors["sex=female"], 2) == 0.14
