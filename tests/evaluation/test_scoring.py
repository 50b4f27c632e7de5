import functools
import pickle
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB

import satsuma as s
from satsuma.evaluation.scores.base import as_score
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
    y, w, logs = found.actual, found.weights, found._pooled[0].prediction.logs
    areas, importances = [], []
    for a, b in combinations(np.unique(y), 2):
        with np.errstate(all="ignore"):
            odds = np.nan_to_num((logs[:, a] - logs[:, b]).round(9))
        folds, weights = [], []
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
            lambda: s.Precision(base, target="Iris-virginica"),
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
        (lambda: s.AP(base, average="micro"), "Did you mean 'macro'"),
        (lambda: s.logloss(base, clip=2), "small probability"),
        (lambda: s.AUC(s.leave_one_out([s.NaiveLearner], iris.with_groups(iris.y))), "no fold"),
        (
            lambda: s.score(higher_is_better=True, task="both")(lambda x: x.probabilities)(flat),
            "no probabilities",
        ),
        (lambda: as_score(len), "higher_is_better"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            mistake()
    assert "undefined" in repr(one) and as_score(functools.partial(s.AUC, pooled=True))._options


def labelled(labels, counts):
    y = np.repeat(labels, counts)
    return s.Table.from_numpy(np.random.default_rng(0).normal(size=(len(y), 1)), y)


@pytest.mark.parametrize(
    ("labels", "counts", "label"),
    [
        (["bad", "good"], [10, 30], "F1 (bad)"),
        (["bad", "good"], [30, 10], "F1 (good)"),
        (["bad", "good"], [20, 20], "F1 (good)"),
        (["No", "Yes"], [10, 30], "F1 (Yes)"),
        (["FALSE", "TRUE"], [10, 30], "F1 (TRUE)"),
        (["negative", "Positive"], [10, 30], "F1 (Positive)"),
        (["0.0", "1.0"], [10, 30], "F1 (1.0)"),
        (["-1", "+1"], [10, 30], "F1 (+1)"),
        (["1", "2"], [30, 10], "F1 (2)"),
        (["a", "b", "c"], [10, 20, 30], "F1 (macro average)"),
    ],
)
def test_the_default_class_means_yes_or_is_the_rarer_one(labels, counts, label):
    found = s.cross_validation([s.NaiveLearner], labelled(labels, counts), 2)
    assert s.F1.label(found) == label
    chosen = {"target": label[4:-1]} if len(labels) == 2 else {"average": "macro"}
    for score in (s.F1, s.Recall, s.AP):
        assert score(found) == score(found, **chosen)
        assert score.per_fold(found) == score.per_fold(found, **chosen)


def test_the_rarer_class_goes_by_weight_and_by_the_training_table():
    train = labelled(["bad", "good"], [10, 30])
    heavy = train.with_weights(1 + 9 * (train.y == 0))
    assert s.F1.label(s.cross_validation([s.NaiveLearner], heavy)) == "F1 (good)"
    test = labelled(["bad", "good", "pending"], [30, 10, 1])
    assert s.F1.label(s.learn_and_test_on_test_data([s.NaiveLearner], train, test)) == "F1 (bad)"
    stray = labelled(["bad", "good", "pending"], [10, 30, 1])
    assert s.F1.label(s.test_on_data(s.NaiveLearner(train), stray)) == "F1 (bad)"
    stored = pickle.dumps(s.test_on_data(s.NaiveLearner(stray), train))
    assert s.F1.label(pickle.loads(stored)) == "F1 (macro average)"


def test_a_label_names_every_option(iris):
    found = s.cross_validation([s.NaiveLearner], iris, 2)
    assert s.AUC.using(method="pairs", pooled=True).label(found) == "AUC (pairs, pooled=True)"
    assert repr(s.AUC.using(pooled=True)) == "AUC.using(pooled=True)"
    assert list(found._grid([s.F1, s.CA]).header) == ["learner", "F1 (macro average)", "CA"]


@pytest.mark.parametrize("classes", [2, 3])
def test_auc_and_log_loss_survive_probabilities_that_round_to_zero(classes):
    random, y = np.random.default_rng(0), np.arange(120) % classes
    X = (random.normal(size=120) + 1.5 * y)[:, None] + random.normal(0, 0.3, (120, 4000))
    data, peer = s.Table.from_numpy(X, y), GaussianNB().fit(X[:60], y[:60])
    found = s.learn_and_test_on_test_data([s.NaiveLearner], data[:60], data[60:])
    logs, y = peer.predict_log_proba(X[60:]), y[60:]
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


class Margins(Echo):
    def _predict(self, data):
        return s.Prediction(margins=data.X)


class Labels(Echo):
    def _predict(self, data):
        return s.Prediction(values=data.X.argmax(axis=1))


@pytest.mark.parametrize("scale", [1, 1e-14])
def test_a_model_without_probabilities_is_ranked_by_its_margins(scale):
    random, y = np.random.default_rng(0), np.arange(60) % 3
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


def test_a_fold_counts_by_its_weight(titanic):
    cells, counts = np.unique(np.c_[titanic.X, titanic.y], axis=0, return_counts=True)
    packed = s.Table.from_numpy(cells[:, :-1], cells[:, -1], titanic.domain).with_weights(
        counts / 7
    )
    always_no = [lambda _: s.MajorityLearner(titanic)]
    found = s.cross_validation(always_no, packed)
    assert s.CA(found) == pytest.approx([1490 / 2201])
    assert s.CA(s.cross_validation(always_no, titanic, "status")) == pytest.approx([1490 / 2201])
    plain, doubled = (
        s.CA(s.cross_validation([s.NaiveLearner], x))
        for x in (titanic, titanic.with_weights([2] * 2201))
    )
    assert plain == doubled
    assert "weighted" in repr(s.confusion_matrices(found))


def test_results_matrices_and_curves_export_every_number(zoo):
    found = s.cross_validation({str(m): s.NaiveLearner(m=m) for m in range(20)}, zoo, 2)
    assert found.to_pandas()["CA"].tolist() == s.CA(found)
    matrices = s.confusion_matrices(found)
    assert "16 more" in repr(matrices) and "weighted" not in repr(matrices)
    np.testing.assert_array_equal(matrices.to_pandas(), np.vstack(matrices))
    thirds = s.cross_validation([s.NaiveLearner], zoo.with_weights([1 / 3] * len(zoo)), 2)
    matrix = s.confusion_matrices(thirds)[0]
    np.testing.assert_array_equal(matrix.to_pandas(), matrix.counts)
    curve = s.learning_curve([s.NaiveLearner], zoo, [0.5, 1], 2)
    assert curve.to_pandas()["naive"].tolist() == [s.AUC(step)[0] for step in curve]


def test_a_macro_average_survives_any_one_wrong_answer():
    domain = s.Domain([s.Discrete("bark", list("abcd"))], s.Discrete("tree", list("ABCD")))
    train = s.Table(domain, [[bark, bark.upper()] for bark in "abcd"] * 3)
    for wrong in ["d", "A"], ["a", "D"], ["b", "A"]:
        test = s.Table(domain, [[bark, bark.upper()] for bark in "abc"] * 9 + [wrong])
        found = s.learn_and_test_on_test_data([s.NaiveLearner()], train, test)
        answers = found.actual, found.predicted[0]
        recall = metrics.recall_score(*answers, labels=np.unique(found.actual), average="macro")
        precision = metrics.precision_score(*answers, average="macro", zero_division=0)
        assert s.Recall(found) + s.Precision(found) == pytest.approx([recall, precision])
        assert s.F1(found) == pytest.approx([metrics.f1_score(*answers, average="macro")])
