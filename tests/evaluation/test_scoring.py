import functools
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import satsuma as s
from satsuma.evaluation.score import as_score
from tests.tables import tables


class Echo(s.Classifier):
    """Its answers are its features."""

    def __init__(self, data):
        self.domain = data.domain

    def _predict(self, data):
        return data.X if data.X.shape[1] > 1 else data.X[:, 0]


@st.composite
def results(draw, classes=(2, 3, 4)):
    """Three folds that hold every class, each class predicted at least once, and many ties."""
    random, count = np.random.default_rng(draw(st.integers(0, 999))), draw(st.sampled_from(classes))
    odds = random.integers(1, 5, (48, count)) + 9.0 * np.eye(48, count)
    X = odds / odds.sum(axis=1, keepdims=True) if count > 1 else random.normal(size=(48, 1))
    y = random.permutation(np.arange(48) % count) if count > 1 else random.normal(size=48)
    weights = random.random(48) + 0.1 if draw(st.booleans()) else None
    return s.cross_validation([Echo], s.Table.from_numpy(X, y).with_weights(weights), 3)


def by_fold(found, measure, answers):
    folds = (found.folds == fold for fold in range(3))
    return [measure(found.actual[x], answers[x], sample_weight=found.weights[x]) for x in folds]


@given(results())
def test_scores_that_are_means_over_folds_agree_with_scikit_learn(found):
    p = found.probabilities[0]
    last = found.class_var.values[-1]
    for score, measure, answers in (
        (s.CA, metrics.accuracy_score, found.predicted[0]),
        (s.logloss, metrics.log_loss, p),
        (s.Brier_score, functools.partial(metrics.brier_score_loss, scale_by_half=False), p),
        (
            s.AUC.using(target=last),
            lambda y, *x, **w: metrics.roc_auc_score(y == y.max(), *x, **w),
            p[:, -1].round(12),
        ),
    ):
        expected = by_fold(found, measure, answers)
        assert score.per_fold(found)[0] == pytest.approx(expected)
        assert score(found)[0] == pytest.approx(np.mean(expected))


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


@given(results())
def test_scores_of_all_rows_together_agree_with_scikit_learn(found):
    pair, weights = (found.actual, found.predicted[0]), {"sample_weight": found.weights}
    default = "binary" if len(found.class_var.values) == 2 else "macro"
    for score, measure in (
        (s.Precision, metrics.precision_score),
        (s.Recall, metrics.recall_score),
        (s.F1, metrics.f1_score),
    ):
        for average in (None, "macro", "weighted", "micro"):
            assert score(found, average=average)[0] == pytest.approx(
                measure(*pair, average=average or default, **weights)
            )
        assert score(found, target="0")[0] == pytest.approx(
            measure(*pair, average=None, **weights)[0]
        )
    assert s.MCC(found)[0] == pytest.approx(metrics.matthews_corrcoef(*pair, **weights))
    matrix = s.confusion_matrices(found)[0]
    np.testing.assert_allclose(matrix, metrics.confusion_matrix(*pair, **weights))
    assert matrix["0", "1"] == matrix[0, 1] == matrix.counts[0, 1]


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


@given(tables(least=8), st.sampled_from(["weighted pairs", "pairs"]))
def test_auc_equals_a_brute_force_count_of_pairs(data, method):
    found = s.cross_validation([s.SmallLearner(m=2), s.MajorityLearner()], data, 2)
    y, w, p = found.actual, found.weights, found.probabilities[0]
    areas, importances = [], []
    for a, b in combinations(np.unique(y), 2):
        with np.errstate(all="ignore"):
            odds = np.nan_to_num((np.log(p[:, a]) - np.log(p[:, b])).round(9))
        folds = []
        for fold in (0, 1):
            ups, downs = (np.flatnonzero((y == c) & (found.folds == fold)) for c in (a, b))
            pairs = [
                ((odds[i] > odds[j]) + (odds[i] == odds[j]) / 2, w[i] * w[j])
                for i in ups
                for j in downs
            ]
            folds += (
                [sum(x * weight for x, weight in pairs) / sum(weight for _, weight in pairs)]
                if pairs
                else []
            )
        if folds:
            areas.append(np.mean(folds))
            importances.append(w[y == a].sum() * w[y == b].sum() if method != "pairs" else 1)
    if areas:
        assert s.AUC(found, method=method) == [
            pytest.approx(np.average(areas, weights=importances)),
            0.5,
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


def test_log_loss_is_infinite_for_a_class_that_was_ruled_out():
    found = s.test_on_data(Echo(data := s.Table.from_numpy([[1, 0], [1, 0]], [0, 1])), data)
    assert s.logloss(found) == [np.inf] and s.logloss(found, clip=np.exp(-8)) == [4]


@s.score(higher_is_better=True, task="both", by_fold=True)
def careless(tested):
    return np.nan


def test_an_undefined_score_or_a_mistake_says_why(iris, mpg):
    base, one = (s.cross_validation([s.MajorityLearner], x, 2) for x in (iris, iris[:50]))
    flat = s.cross_validation([s.MeanLearner], mpg[mpg.y == 18], 2)
    for mistake, message in (
        (
            lambda: s.Precision(base),
            "Precision is undefined for 'majority': no tested row is predicted as",
        ),
        (lambda: s.Recall(one, target="Iris-virginica"), "no tested row is 'Iris-virginica'"),
        (lambda: s.MCC(base), "predicted as one class"),
        (lambda: s.AUC(one), "of one class"),
        (
            lambda: s.AUC(
                s.cross_validation([s.NaiveLearner], iris[:100]), target="Iris-virginica"
            ),
            "no tested row is of",
        ),
        (lambda: s.R2(flat), "same value"),
        (lambda: careless(flat), "NaN in fold 0"),
        (lambda: s.RMSE(base), "score for regression"),
        (lambda: s.CA(flat), "score for classification"),
        (lambda: s.confusion_matrices(flat), "discrete class"),
        (lambda: flat.probabilities, "no probabilities"),
        (lambda: s.AUC(iris), "takes the results"),
        (lambda: s.AUC(base, poled=True), "Did you mean 'pooled'"),
        (lambda: s.F1(base, target="Iris-setosa", average="macro"), "not both"),
        (lambda: as_score(len), "higher_is_better"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            mistake()
    assert "undefined" in repr(one) and as_score(functools.partial(s.AUC, pooled=True)).options
