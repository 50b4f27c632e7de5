import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import satsuma as s
from satsuma.classification import logreg
from satsuma.feature import design


@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_agree_with_scikit_learn(classes):
    random = np.random.default_rng(classes)
    y, weights = random.integers(0, classes, 300), random.uniform(0.1, 3, 300)
    X = random.normal(size=(300, 3)) + y[:, None] / 3
    theirs = LogisticRegression(C=np.inf, tol=1e-12, max_iter=999).fit(X, y, weights)
    ours = s.LogRegLearner(s.Table.from_numpy(X, y), weights)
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
    np.testing.assert_allclose(
        s.LogRegLearner(data).standard_errors["sex=female"], expected, rtol=1e-6
    )


def test_separable_and_wide_data_stay_finite(promoters):
    assert s.CA(s.test_on_data(s.LogRegLearner(promoters), promoters)) == [1]


def test_a_model_past_the_limits_is_refused(iris, monkeypatch):
    monkeypatch.setattr(logreg, "MOST_PARAMETERS", 9)
    with pytest.raises(s.DataError, match="10 parameters"):
        s.LogRegLearner(iris)
    monkeypatch.setattr(design, "MOST_CELLS", 99)
    with pytest.raises(s.DataError, match="150 rows by 4"):
        s.LogRegLearner(iris)
