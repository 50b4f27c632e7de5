import pickle

import numpy as np
import pandas
import pytest

import satsuma as s


def test_folds_that_auc_leaves_out_are_counted(iris):
    data = iris[:54]  # 4 rows of the second class
    note = "AUC leaves out 6 folds of 10, with only one class."
    found = s.compare([s.NaiveLearner], data)
    assert note in repr(s.cross_validation([s.NaiveLearner], data))
    assert note in repr(found)
    for other in (s.CA, s.AUC.using(pooled=True)):
        assert "leaves out" not in repr(found.using(other))


def test_a_confusion_matrix_says_that_it_adds_up_repeats(iris):
    (matrix,) = s.confusion_matrices(s.cross_validation([s.NaiveLearner], iris, 2, repeats=3))
    assert matrix.counts.sum() == 450
    assert "summed over 3 repeats" in repr(matrix)


def test_plus_is_the_positive_class_even_if_it_is_the_commoner():
    data = s.Table(pandas.DataFrame({"x": np.arange(12) / 7, "y": [*"++-" * 4]}))
    assert s.F1.label(s.cross_validation([s.MajorityLearner], data, 2)) == "F1 (+)"


def test_an_undefined_interval_does_not_call_the_score_undefined(iris):
    with pytest.raises(s.UndefinedScore, match=r"^The interval of CA is undefined"):
        s.CA.interval(s.leave_one_out([s.NaiveLearner], iris))


def test_a_summary_holds_the_scores_and_their_intervals(heart):
    results = s.cross_validation([s.NaiveLearner, s.MajorityLearner], heart, 3)
    summary = results.summary(s.F1, s.AUC, level=0.9)
    frame = summary.to_pandas()
    for score in s.F1, s.AUC:
        label = score.label(results)
        assert frame[label].tolist() == score(results)
        ends = frame[[f"{label} low", f"{label} high"]].itertuples(index=False)
        assert list(ends) == score.interval(results, 0.9)
    assert "90% bootstrap intervals" in repr(summary)
    assert "AUC low" in summary.to_latex()
    assert list(results.summary().to_pandas())[::3] == list(results.to_pandas())


def test_a_summary_gives_the_score_alone_where_there_is_no_interval(heart):
    one_out = s.leave_one_out([s.NaiveLearner], heart).summary(s.CA)
    assert list(one_out.to_pandas()) == ["CA"]
    assert "leave-one-out. Use" in repr(one_out)
    partly = s.cross_validation([s.NaiveLearner, s.MajorityLearner], heart, 3).summary(s.MCC)
    assert partly.to_pandas().isna().sum(axis=1).tolist() == [0, 3]
    assert repr(partly).count("one class") == 1


@pytest.mark.parametrize("folds", [3, 150, s.ForwardFolds("sepal width", 2)])
def test_results_are_timed_and_survive_pickling(iris, folds):
    found = s.cross_validation([s.NaiveLearner, s.MajorityLearner], iris, folds)
    assert len(found.training_seconds) == 2
    assert min(found.training_seconds) > 0
    assert repr(found) == repr(pickle.loads(pickle.dumps(found)))
