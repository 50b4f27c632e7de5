import numpy as np
import pandas
import pytest

import satsuma as s
from satsuma.protocol import report_unseen


def test_the_note_on_many_unseen_labels_is_printed_whole():
    columns = {f"a rather long name {n}": [f"rare {n}", *"ab" * 10] for n in range(30)}
    data = s.Table(pandas.DataFrame(columns | {"y": [*"pq" * 10, "p"]}))
    printed = " ".join(repr(s.cross_validation([s.NaiveLearner], data, 2)).split())
    assert printed.endswith("(1 row) is the commonest of 30 in 30 columns.")


def test_folds_that_auc_leaves_out_are_counted(iris):
    data = iris[:54]  # 4 rows of the second class
    note = "AUC leaves out 6 folds of 10, with only one class."
    found = s.compare([s.NaiveLearner], data)
    assert note in repr(s.cross_validation([s.NaiveLearner], data)) and note in repr(found)
    for other in (s.CA, s.AUC.using(pooled=True)):
        assert "leaves out" not in repr(found.using(other))


def test_a_confusion_matrix_says_that_it_adds_up_repeats(iris):
    (matrix,) = s.confusion_matrices(s.cross_validation([s.NaiveLearner], iris, 2, repeats=3))
    assert matrix.counts.sum() == 450 and "summed over 3 repeats" in repr(matrix)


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
    assert "90% bootstrap intervals" in repr(summary) and "AUC low" in summary.to_latex()
    assert list(results.summary().to_pandas())[::3] == list(results.to_pandas())


def test_a_summary_gives_the_score_alone_where_there_is_no_interval(heart):
    one_out = s.leave_one_out([s.NaiveLearner], heart).summary(s.CA)
    assert list(one_out.to_pandas()) == ["CA"] and "leave-one-out. Use" in repr(one_out)
    partly = s.cross_validation([s.NaiveLearner, s.MajorityLearner], heart, 3).summary(s.MCC)
    assert partly.to_pandas().isna().sum(axis=1).tolist() == [0, 3]
    assert repr(partly).count("one class") == 1


def test_results_name_the_columns_that_a_guess_set_aside(read):
    data = read("id,x,y\n" + "".join(f"{at + 1},{at * 7 % 5},{'ab'[at % 2]}\n" for at in range(40)))
    results = s.cross_validation([s.NaiveLearner], data, 2)
    for shown in results, results.summary(), s.learning_curve([s.NaiveLearner], data, [1], 2):
        assert "Set aside by a guess, and not learned from: 'id'." in repr(shown)


def test_results_count_the_far_out_numbers_of_all_folds(mpg):
    class Wary(s.Classifier):
        def __init__(self, data):
            self.domain = data.domain

        def _predict(self, data):
            report_unseen("weight", np.count_nonzero(data["weight"] > 4900), "ignored")
            return np.zeros(len(data))

    results = s.cross_validation({"a": Wary, "b": Wary}, mpg, 3, repeats=2)
    assert f"'weight' was ignored in {(mpg['weight'] > 4900).sum()} rows" in repr(results)


def test_a_class_that_no_split_tests_is_named(iris):
    assert "No tested row is 'Iris-virginica'." in repr(
        s.cross_validation([s.NaiveLearner], iris, [(range(1, 150, 2), range(0, 100, 2))])
    )


def test_a_learning_curve_can_score_the_training_rows(heart):
    curve = s.learning_curve([s.NaiveLearner], heart, [0.2, 1], 3, training=True)
    plain = s.learning_curve([s.NaiveLearner], heart, [0.2, 1], 3)
    frame = curve.to_pandas()
    assert frame[["naive"]].equals(plain.to_pandas()) and len(curve) == 2
    trains = [heart[curve[1].folds != fold] for fold in range(3)]
    own = [s.AUC(s.test_on_data(s.NaiveLearner(train), train))[0] for train in trains]
    assert frame["naive (training)"].iloc[1] == pytest.approx(np.mean(own))
    assert len(curve.training[0].rows) == 3 * curve.sizes[0]
    ax = s.plot_learning_curve(curve)
    assert [x.get_text() for x in ax.get_legend().get_texts()] == list(frame)
    assert np.array_equal([line.get_ydata() for line in ax.lines], frame.T)
