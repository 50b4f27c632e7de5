from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import satsuma as s
from tests.evaluation.scores.answers import (
    results,
)
from tests.tables import tables


@pytest.mark.slow
@given(results((3, 4)))
def test_one_against_the_rest_agrees_with_scikit_learn(found):
    expected = metrics.roc_auc_score(
        found.actual,
        found.probabilities[0].round(12),
        multi_class="ovr",
        average="weighted",
        sample_weight=found.weights,
    )
    assert s.AUC(found, method="one vs rest", pooled=True)[0] == pytest.approx(expected)
    for average in (None, "weighted"):
        expected = metrics.average_precision_score(
            found.actual,
            found.probabilities[0].round(12),
            average=average or "macro",
            sample_weight=found.weights,
        )
        assert s.AP(found, average=average, pooled=True)[0] == pytest.approx(expected)


@pytest.mark.slow
@given(tables(least=8), st.sampled_from(["weighted pairs", "pairs"]))
def test_auc_equals_a_brute_force_count_of_pairs(data, method):
    found = s.cross_validation([s.SmallLearner(m=2), s.MajorityLearner()], data, 2)
    y = found.actual
    w = found.weights
    logs = found._pooled[0].prediction.logs
    areas = []
    importances = []
    for a, b in combinations(np.unique(y), 2):
        with np.errstate(all="ignore"):
            odds = np.nan_to_num((logs[:, a] - logs[:, b]).round(9))
        folds = []
        weights = []
        for fold in (0, 1):
            ups, downs = (np.flatnonzero((y == c) & (found.folds == fold)) for c in (a, b))
            if pairs := list(product(ups, downs)):
                wins = [(odds[i] > odds[j]) + (odds[i] == odds[j]) / 2 for i, j in pairs]
                folds.append(np.average(wins, weights=[w[i] * w[j] for i, j in pairs]))
                weights.append(w[found.folds == fold].sum() if np.ptp(w) else 1)
        if folds:
            areas.append(np.average(folds, weights=weights))
            importances.append(w[y == a].sum() * w[y == b].sum() if method != "pairs" else 1)
    if areas:
        assert s.AUC(found, method=method) == [
            pytest.approx(np.average(areas, weights=importances)),
            pytest.approx(0.5, abs=1e-15),
        ]
    else:
        with pytest.raises(s.UndefinedScore):
            s.AUC(found)


def test_leave_one_out_is_one_fold_and_auc_is_not_pooled_unasked(promoters):
    data = promoters.with_weights(np.arange(106) + 1)
    for found in (
        s.leave_one_out([s.NaiveLearner], data),
        s.cross_validation([s.SmallLearner], data, 106),
    ):
        expected = np.average(found.actual == found.predicted[0], weights=data.weights)
        assert s.CA.per_fold(found) == [s.CA(found)] == [pytest.approx([expected])]
        assert 0.8 < s.AUC.per_fold(found, pooled=True)[0][0] < 1
        with pytest.raises(s.UndefinedScore, match="pooled=True"):
            s.AUC(found)


def test_a_fold_with_one_class_is_left_out_with_a_note(iris):
    found = s.cross_validation([s.NaiveLearner], iris[:53], 5)
    assert "AUC leaves out 2 folds of 5, with only one class." in repr(found)
