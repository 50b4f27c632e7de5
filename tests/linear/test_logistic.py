import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import satsuma as s


@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_agree_with_scikit_learn(classes):
    random = np.random.default_rng(classes)
    y = random.integers(0, classes, 300)
    weights = random.uniform(0.1, 3, 300)
    X = random.normal(size=(300, 3)) + y[:, None] / 3
    theirs = LogisticRegression(C=np.inf, tol=1e-12, max_iter=999).fit(X, y, weights)
    ours = s.LogRegLearner(s.Table.from_numpy(X, y), weights, ridge=0)
    np.testing.assert_allclose(
        ours(s.Table.from_numpy(X), s.GetProbabilities), theirs.predict_proba(X), atol=1e-6
    )
    slopes = theirs.coef_[0, 0] if classes == 2 else theirs.coef_[1:, 0] - theirs.coef_[0, 0]
    np.testing.assert_allclose(ours.coefficients["x0"], slopes, atol=1e-5)


def test_separable_and_wide_data_stay_finite(promoters):
    assert s.CA(s.test_on_data(s.LogRegLearner(promoters), promoters)) == [1]


@pytest.mark.slow
@pytest.mark.parametrize("rows, width, classes", [(80, 4, 2), (30, 70, 3), (9000, 200, 4)])
def test_a_ridge_is_scikit_learns_on_standardised_numbers(rows, width, classes):
    random = np.random.default_rng(0)
    y = random.integers(0, classes, rows)
    X = random.normal(size=(rows, width)) + y[:, None] / 9
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    data = s.Table.from_numpy(X, y)
    # For two classes it has one line of slopes, where there are two of half the size.
    strength = (2 if classes == 2 else 1) / (0.05 * rows)
    theirs = LogisticRegression(C=strength, tol=1e-10, max_iter=999).fit(Z, y).predict_proba(Z)
    ours = s.LogRegLearner(data, ridge=0.05)(data, s.GetProbabilities)
    np.testing.assert_allclose(ours, theirs, atol=1e-6 if rows < 9000 else 1e-3)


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


def test_the_least_ridge_gives_a_fit_where_there_is_no_plain_one(zoo):
    assert s.CA(s.test_on_data(s.LogRegLearner(zoo, ridge=1e-9), zoo)) == [1]


def test_a_class_without_rows_has_probability_zero_and_no_coefficients(iris):
    model = s.LogRegLearner(iris[50:])
    assert not model(iris, s.GetProbabilities)[:, 0].any()
    assert "against 'Iris-versicolor'" in repr(model)
    assert s.LogRegLearner(iris[:50])(iris[99], s.GetProbabilities)[0] == 1
