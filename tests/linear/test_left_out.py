import numpy as np
import pytest

import satsuma as s
from satsuma.linear import curvature
from satsuma.linear.design_matrix import Design
from satsuma.linear.left_out import loss_on_new_rows
from satsuma.linear.log_loss import Fit
from satsuma.linear.newton import penalised_optimum


@pytest.mark.slow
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
    gap = loss_on_new_rows(fit, 0.02) - fit.loss
    assert gap == pytest.approx(refitted - fit.loss, rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
def test_the_estimate_for_groups_is_near_to_leaving_each_out(classes):
    random = np.random.default_rng(0)
    groups = np.arange(120) % 30
    y = groups % classes
    X = random.normal(size=(30, 8))[groups] + random.normal(size=(120, 8)) + y[:, None] / 2
    data = s.Table.from_numpy(X, y).with_groups(groups)
    fit = penalised_optimum(Fit.of_priors(Design.of(data)), 0.05)
    (refitted,) = s.logloss(s.leave_one_out([s.LogRegLearner(ridge=0.05)], data))
    assert loss_on_new_rows(fit, 0.05) - fit.loss == pytest.approx(refitted - fit.loss, rel=0.2)


@pytest.mark.slow
def test_bagging_does_not_ruin_the_probabilities(promoters):
    learners = [s.LogRegLearner(), s.BaggedLearner(s.LogRegLearner())]
    alone, bagged = s.Brier_score(s.cross_validation(learners, promoters, folds=5))
    assert bagged < 1.5 * alone
