"""A column of labels compares as its cells do, and a slip in a comparison is not silent."""

import copy
import pickle
import warnings

import numpy as np
import pandas
import pytest

import satsuma as s

pytestmark = pytest.mark.filterwarnings("error")


def column(labels, cells):
    domain = s.Domain([s.Discrete("x", list(labels))], None)
    return s.Table(domain, [[cell] for cell in cells])["x"]


@pytest.mark.parametrize("classes", [["a", "b", "c"], [1, 2, 3]])
@pytest.mark.parametrize("kind", [np.asarray, list, lambda y: y.astype(int)])
def test_answers_are_not_compared_with_positions(iris, classes, kind):
    data = s.Table.from_numpy(iris.X, np.repeat(classes, 50))
    answers = s.NaiveLearner(data)(data)
    y = kind(data.y)
    for compare in (lambda: answers == y, lambda: y == answers, lambda: answers != y):
        with pytest.raises(s.DataError, match=r"Compare with data\['y'\]"):
            compare()
    assert np.mean(answers == data["y"]) == pytest.approx(0.96)


def test_a_series_of_positions_is_refused_too(iris):
    with pytest.raises(s.DataError, match="no label: 0, 1, 2"):
        _ = iris["iris"] == pandas.Series(iris.y)


def test_numbers_that_are_all_labels_are_compared_as_labels():
    labels = column([4, 6, 8], [4, 4, None, 6])
    assert (labels == np.array([4, 8, np.nan, np.nan])).tolist() == [True, False, True, False]


@pytest.mark.parametrize("spelling", ["male", "Male", " MALE ", "male."])
def test_a_label_is_matched_as_everywhere_else(titanic, spelling):
    assert len(titanic[titanic["sex"] != spelling]) == 470
    assert np.isin(titanic["sex"], [spelling]).sum() == 1731
    assert np.isin(titanic["sex"], {spelling}).sum() == 1731
    assert spelling in titanic["sex"]
    assert titanic[0]["sex"] == spelling


def test_labels_that_differ_only_in_case_stay_apart():
    assert (column(["a", "A"], "aA") == "A").tolist() == [False, True]


@pytest.mark.parametrize(
    "compare",
    [
        lambda data: data["sex"] == "mal",
        lambda data: ~(data["sex"] != "mal"),
        lambda data: np.isin(data["sex"], ["mal"]),
        lambda data: data["sex"][:2] == ["mal", "mal"],
        lambda data: data[0]["sex"] == "mal",
    ],
)
def test_a_word_that_is_no_label_gets_one_warning_with_the_nearest(titanic, compare):
    with pytest.warns(UserWarning, match="'sex' has no label 'mal'.*Did you mean 'male'") as caught:
        assert not np.any(compare(titanic))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_single_number_that_is_no_label_gets_a_warning(titanic):
    with pytest.warns(UserWarning, match="no label '1'.*'no', 'yes'"):
        assert not (titanic["survived"] == 1).any()


def test_asking_whether_a_label_is_there_gets_no_warning(titanic):
    assert "other" not in titanic["sex"]


@pytest.mark.parametrize(
    "keep",
    [lambda x: x[1:], copy.copy, copy.deepcopy, np.sort, lambda x: pickle.loads(pickle.dumps(x))],
)
def test_a_label_that_no_cell_has_is_still_a_label(keep):
    assert not (keep(column("ab", "aaa")) == "b").any()


def test_columns_of_two_files_are_compared_by_label():
    first = column(["no", "yes"], ["no", "yes", "yes", None])
    second = column(["Yes.", "No.", "maybe"], ["No.", "Yes.", "maybe", None])
    assert (first == second).tolist() == (second == first).tolist() == [True, True, False, True]


def test_cells_of_two_files_are_compared_by_label():
    assert s.Value(s.Discrete("x", ["yes"]), 0) == s.Value(s.Discrete("x", ["no", "Yes."]), 1)


def test_a_label_that_is_written_into_a_copy_is_a_label():
    labels = column("ab", "ab").copy()
    labels[0] = "other"
    assert (labels == "other").tolist() == [True, False]


def test_labels_that_were_made_numbers_compare_as_numbers():
    assert (column([4, 8], [4, 8]).astype(int) == np.array([4, 5])).tolist() == [True, False]


def test_labels_equal_the_numbers_that_were_made_of_them():
    labels = column([4, 8], [4, 8])
    assert (labels.astype(int) == labels).all()
    assert (labels == labels.astype(int)).all()


@pytest.mark.parametrize("other", [4, 4.0, np.int64(8), "4", "04", 7, "?", True, 1, "True", "low"])
def test_a_column_compares_as_its_cells_do(other):
    warnings.filterwarnings("ignore", "'x' has no label")  # pytest restores the filters
    variable = s.Discrete("x", [4, 8, True, "low"])
    data = s.Table(s.Domain([variable], None), [[x] for x in (4, 8, None, True, "low")])
    expected = [row["x"] == other for row in data]
    assert (data["x"] == other).tolist() == np.isin(data["x"], [other]).tolist() == expected
    assert (data["x"][1:] != other).tolist() == [not x for x in expected[1:]]
    assert (other in data["x"]) == any(expected)
    for row in data:
        assert (data["x"] == row["x"]).tolist() == [each["x"] == row["x"] for each in data]


def test_a_models_answers_compare_as_cells_do(mpg):
    cars = mpg.with_class("cylinders")
    answers = s.NaiveLearner(cars)(cars)
    assert (answers == 4).sum() == (answers == "4").sum() == (answers.astype(int) == 4).sum() > 150
    assert (answers == cars["cylinders"]).mean() > 0.8
    assert repr(answers).startswith("array(")
