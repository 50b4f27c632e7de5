import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import satsuma as s
from satsuma.evaluation.scores.contests import Contests
from tests.evaluation.scores.answers import (
    normal_classes,
    results,
)


@pytest.mark.slow
@given(results(), st.integers(0, 99))
def test_contests_under_copies_agree_with_scikit_learn_on_weighted_rows(found, seed):
    copies = np.random.default_rng(seed).choice([0.5, 1, 3], len(found.actual))
    weights = found.weights * copies
    p = found.probabilities[0].round(12)
    classes = p.shape[1]
    contests = Contests.of_classes(found._pooled[0], found.folds, np.arange(classes))
    areas = contests.areas(copies)
    precisions = contests.average_precisions(copies)
    for place, number in enumerate(contests.numbers):
        fold, at = divmod(number, classes)
        rows = found.folds == fold
        is_positive = found.actual[rows] == at
        answers = {"y_true": is_positive, "y_score": p[rows, at], "sample_weight": weights[rows]}
        assert areas.scores[place] == pytest.approx(metrics.roc_auc_score(**answers))
        assert precisions.scores[place] == pytest.approx(metrics.average_precision_score(**answers))
        assert areas.positive_weights[place] == pytest.approx(weights[rows][is_positive].sum())


def test_a_very_light_class_is_ranked_as_exactly_as_the_others():
    data = normal_classes([20, 20, 20])
    model = s.NaiveLearner(data)
    light = data.with_weights(np.where(data.y == 2, 1e-30, 1))
    plain, weighted = (s.AUC(s.test_on_data(model, x), method="pairs") for x in (data, light))
    assert weighted == pytest.approx(plain)
