import functools
import pickle

import numpy as np
import pytest

import satsuma as s
from satsuma.evaluation.scores.base import as_score
from tests.evaluation.scores.answers import (
    labelled,
)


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
        (lambda: s.CA(iris.y, iris.y), r"takes the results .* CA\(test_on_data"),
        (lambda: s.F1(base, "Iris-setosa"), "options by name"),
        (lambda: s.confusion_matrices(iris.y), "takes the results"),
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


def test_an_undefined_score_is_printed_as_such(iris):
    assert "undefined" in repr(s.cross_validation([s.MajorityLearner], iris[:50], 2))


def test_a_partial_of_a_score_is_that_score_with_options():
    assert repr(as_score(functools.partial(s.AUC, pooled=True))) == "AUC.using(pooled=True)"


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


def test_results_export_every_score(zoo):
    found = s.cross_validation({str(m): s.NaiveLearner(m=m) for m in range(20)}, zoo, 2)
    assert found.to_pandas()["CA"].tolist() == s.CA(found)


def test_a_learning_curve_exports_every_score(zoo):
    curve = s.learning_curve([s.NaiveLearner], zoo, [0.5, 1], 2)
    assert curve.to_pandas()["naive"].tolist() == [s.AUC(step)[0] for step in curve]
