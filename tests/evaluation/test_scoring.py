import functools

import numpy as np
import pytest
from hypothesis import given
from sklearn import metrics

import satsuma as s
from tests.evaluation.scores.answers import (
    Echo,
    by_fold,
    results,
)


@pytest.mark.slow
@given(results())
def test_scores_that_are_means_over_folds_agree_with_scikit_learn(found):
    p = found.probabilities[0]
    last = found.class_var.values[-1]
    for score, measure, answers in (
        (s.CA, metrics.accuracy_score, found.predicted[0]),
        (s.logloss, metrics.log_loss, p),
        (
            s.AP.using(target=last),
            lambda y, *x, **w: metrics.average_precision_score(y == y.max(), *x, **w),
            p[:, -1].round(12),
        ),
        (s.Brier_score, functools.partial(metrics.brier_score_loss, scale_by_half=False), p),
        (
            s.AUC.using(target=last),
            lambda y, *x, **w: metrics.roc_auc_score(y == y.max(), *x, **w),
            p[:, -1].round(12),
        ),
    ):
        expected = by_fold(found, measure, answers)
        assert score.per_fold(found)[0] == pytest.approx(expected)
        weights = np.bincount(found.folds, found.weights)
        assert score(found)[0] == pytest.approx(np.average(expected, weights=weights))


@pytest.mark.slow
@given(results((1,)))
def test_regression_scores_agree_with_scikit_learn(found):
    for score, measure in (
        (s.MSE, metrics.mean_squared_error),
        (s.RMSE, metrics.root_mean_squared_error),
        (s.MAE, metrics.mean_absolute_error),
        (s.R2, metrics.r2_score),
    ):
        assert score(found)[0] == pytest.approx(
            measure(found.actual, found.predicted[0], sample_weight=found.weights)
        )
        assert score.per_fold(found)[0] == pytest.approx(
            by_fold(found, measure, found.predicted[0])
        )


def test_log_loss_is_infinite_for_a_class_that_was_ruled_out():
    found = s.test_on_data(Echo(data := s.Table.from_numpy([[1, 0], [1, 0]], [0, 1])), data)
    assert s.logloss(found) == [np.inf]
    assert s.logloss(found, clip=np.exp(-8)) == [4]
