import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import satsuma as s
from satsuma.linear import separation
from tests.linear.tables import flat, table


@pytest.mark.slow
@given(st.integers(0, 99), st.integers(2, 4))
def test_firths_fit_adds_a_half_to_each_cell_of_a_table_of_counts(seed, classes):
    counts = np.random.default_rng(seed).integers(1, 9, (2, classes))
    counts[0, 0] += 40  # so that the first label is the reference
    counts[1, -1] = 0
    labels, y = (np.repeat(x.ravel(), counts.ravel()) for x in np.indices(counts.shape))
    domain = s.Domain([s.Discrete("x", ["a", "b"])], s.Discrete("y", range(classes)))
    model = s.LogRegLearner(s.Table.from_numpy(labels[:, None], y, domain))
    log_odds = np.log((counts[:, 1:] + 0.5) / (counts[:, :1] + 0.5))
    np.testing.assert_allclose(model.unpenalised["x=b"], log_odds[1] - log_odds[0], atol=1e-4)


def test_firths_fit_maximises_the_likelihood_under_jeffreys_prior():
    X = np.random.default_rng(0).normal(size=(30, 2))
    y = 1 * (X[:, 0] > 0.2)
    ones = sm.add_constant(X)
    logit = sm.Logit(y, ones)

    def loss(b):
        return -logit.loglike(b) - np.linalg.slogdet(-logit.hessian(b))[1] / 2

    best = minimize(loss, np.zeros(3), tol=1e-9).x
    model = s.LogRegLearner(s.Table.from_numpy(X, y))
    np.testing.assert_allclose(model.unpenalised.values[:, 0], best, atol=1e-3)
    errors = np.sqrt(np.linalg.inv(-logit.hessian(best)).diagonal())
    np.testing.assert_allclose(model.standard_errors.values[:, 0], errors, rtol=1e-3)
    assert "the unpenalised estimate is Firth's" in flat(model)


def test_groups_do_not_narrow_the_interval_of_a_label_that_separates():
    label = np.where(np.arange(200) < 8, "rare", "common")
    data = table(s.LogRegLearner, 50.0 * (label == "rare"), label=label)
    alone, grouped = (s.LogRegLearner(data.with_groups(x)) for x in (None, np.arange(200) % 20))
    assert grouped.standard_errors["label=rare"] >= alone.standard_errors["label=rare"]


def test_a_fit_that_does_not_converge_gives_no_interval_and_the_reason(iris, monkeypatch):
    monkeypatch.setattr(separation, "_MOST_ROUNDS", 0)
    with pytest.raises(s.DataError, match="Firth's fit does not converge"):
        s.LogRegLearner(iris).interval("petal width")
