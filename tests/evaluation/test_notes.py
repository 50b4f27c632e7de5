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


@pytest.mark.filterwarnings("error")
def test_unseen_labels_are_one_line_and_never_a_warning(read):
    train = read("x,y\na,p\nb,q\na,p\nb,q\nc,q\n")
    test = read("x,y\na,p\nc,q\nz,q\nz,p\n")
    for found in (
        s.learn_and_test_on_test_data([s.NaiveLearner, s.SmallLearner], train[:4], test),
        s.test_on_data([s.NaiveLearner(train[:4]), s.SmallLearner(train[:4])], test),
    ):
        (note,) = found._notes()
        assert note.endswith("'x': 'z' (2 rows), 'c' (1 row).")
    assert "'c' (1 row)" in repr(s.cross_validation([s.NaiveLearner], train, 2, repeats=3))


@pytest.fixture
def partly_labelled(iris):
    data = s.Table.from_numpy(iris.X, np.where(np.arange(150) < 3, np.nan, iris.y), iris.domain)
    return data.with_weights(np.arange(150) < 149)


def test_rows_that_are_left_out_are_counted(partly_labelled):
    text = repr(s.leave_one_out([s.NaiveLearner], partly_labelled))
    assert "3 rows with an unknown class" in text
    assert "1 row with zero weight" in text


@pytest.mark.parametrize(
    "way",
    [
        s.learn_and_test_on_test_data,
        lambda learners, train, test: s.compare(learners, {"flowers": (train, test)}),
    ],
)
def test_rows_that_are_left_out_of_a_training_table_are_counted(way, partly_labelled, iris):
    text = repr(way([s.NaiveLearner], partly_labelled, iris))
    assert "3 training rows with an unknown class" in text
    assert "1 training row with zero weight" in text


PRICES = "price,rate\n" + "".join(f"{at * 7 % 11},{at * 5 % 13}.5\n" for at in range(30))


def test_results_name_a_class_that_was_guessed(read):
    data = read(PRICES)
    for shown in (
        s.cross_validation([s.MeanLearner], data),
        s.cross_validation([s.MeanLearner], data).summary(),
        s.learning_curve([s.MeanLearner], data, [1]),
        s.learn_and_test_on_test_data([s.MeanLearner], data, read(PRICES, target="rate")),
    ):
        assert "The class is 'rate'" in repr(shown)


def test_results_say_nothing_of_a_class_that_was_named(read):
    assert "The class is" not in repr(
        s.cross_validation([s.MeanLearner], read(PRICES, target="rate"))
    )
