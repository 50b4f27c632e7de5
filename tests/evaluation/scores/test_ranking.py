from itertools import combinations

import numpy as np
import pytest
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB

import satsuma as s
from tests.evaluation.scores.answers import (
    Labels,
    Margins,
)


@pytest.mark.parametrize("classes", [2, 3])
def test_auc_and_log_loss_survive_probabilities_that_round_to_zero(classes):
    random = np.random.default_rng(0)
    y = np.arange(120) % classes
    X = (random.normal(size=120) + 1.5 * y)[:, None] + random.normal(0, 0.3, (120, 4000))
    data = s.Table.from_numpy(X, y)
    peer = GaussianNB().fit(X[:60], y[:60])
    found = s.learn_and_test_on_test_data([s.NaiveLearner], data[:60], data[60:])
    logs = peer.predict_log_proba(X[60:])
    y = y[60:]
    assert (found.probabilities[0] == 0).any()
    odds = logs[:, 0] - np.logaddexp.reduce(logs[:, 1:], axis=1)
    assert s.AUC(found, target="0") == pytest.approx([metrics.roc_auc_score(y == 0, odds)])
    areas = [
        metrics.roc_auc_score(y[rows] == a, logs[rows, a] - logs[rows, b])
        for a, b in combinations(range(classes), 2)
        for rows in [(y == a) | (y == b)]
    ]
    assert s.AUC(found) == pytest.approx([np.mean(areas)])
    assert s.logloss(found) == pytest.approx([-logs[np.arange(60), y].mean()], rel=1e-4)


@pytest.mark.parametrize("scale", [1, 1e-14])
def test_a_model_without_probabilities_is_ranked_by_its_margins(scale):
    random = np.random.default_rng(0)
    y = np.arange(60) % 3
    X = (random.normal(size=(60, 3)) + np.eye(3)[y]) * scale
    data = s.Table.from_numpy(X, y)
    found = s.test_on_data(Margins(data), data)
    assert s.AUC(found, target="1") == pytest.approx([metrics.roc_auc_score(y == 1, X[:, 1])])
    two = s.Table.from_numpy(X[y < 2, :2], y[y < 2])
    with_a_stray = s.test_on_data(Margins(two), s.Table.from_numpy(X[:, :2], y))
    expected = metrics.roc_auc_score(y == 1, X[:, 1] - X[:, 0])
    assert s.AUC(with_a_stray, target="1") == pytest.approx([expected])
    for score in (s.Brier_score, s.logloss):
        with pytest.raises(s.UndefinedScore, match="gives no probabilities"):
            score(found)
    assert found.to_pandas().isna().to_numpy().tolist() == [[False, False, True]]
    with pytest.raises(s.UndefinedScore, match="neither probabilities nor margins"):
        s.AUC(s.test_on_data(Labels(data), data))
