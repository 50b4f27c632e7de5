import numpy as np
import pytest
from sklearn.model_selection import KFold

import satsuma as s
from satsuma.evaluation.splitting.options import make_splits
from tests.evaluation.splitting.cases import numbered, rows_of

BASE = [s.MajorityLearner()]


def test_a_column_labels_and_pairs_give_the_same_folds():
    labels = ["b", "a", "c", "a", "b", "c"]
    data = numbered(labels).with_weights([1, 1, 0, 1, 2, 1])
    expected = [([0, 4, 5], [1, 3]), ([1, 3, 5], [0, 4]), ([0, 1, 3, 4], [5])]
    pairs = [(np.flatnonzero(data["t"] != x)[::-1], data["t"] == x) for x in "abc"]
    for folds in ("t", data.domain["t"], labels, pairs):
        assert rows_of(data, folds) == expected
        assert not make_splits(data, folds).objection


def test_folds_by_a_column_are_named_by_its_labels():
    data = numbered(list("bacabc")).with_weights([1, 1, 0, 1, 2, 1])
    found = s.cross_validation([s.MeanLearner], data, "t")
    assert found.folds.tolist() == list("baabc")
    assert "by 't'" in repr(found)


def test_labels_that_are_fractions_stay_fractions():
    data = numbered(range(6))
    assert make_splits(data, np.array([0.5, 1] * 3)).labels.tolist() == [0.5, 1]


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        ("sit", "Did you mean 'site'"),
        ("y", "The class 'y' cannot"),
        ([1, 2, None, 1], "Row 2 has no fold"),
        ([([0, 1], [1, 2])], "overlap: row 1"),
        ([([0, 1], [-3])], "overlap: row 1"),
        ([([0], [4])], r"no row 4.*folds\[0\]"),
        ([([0], [])], "is empty"),
        (([0, 1], [2, 3]), r"must be a \(train, test\) pair"),
        ([([0.5], [1])], "row numbers"),
        ([], "empty"),
        (KFold(2), r"splitter\.split"),
        ([([0, 2], [1])], "split the group 7"),
        (s.ForwardFolds("x0", 3), "split the group 7"),
    ],
)
def test_folds_that_make_no_sense_are_refused(folds, message):
    data = s.Table.from_numpy(np.arange(4)[:, None], np.arange(4.0)).with_column(
        "site", list("aabb")
    )
    with pytest.raises((ValueError, TypeError), match=message):
        s.cross_validation([s.MeanLearner], data.with_groups([7, 7, 8, 8]), folds)


@pytest.mark.parametrize("folds", ["cylinders", s.ForwardFolds("cylinders", 2)])
def test_choosing_features_neither_drops_nor_chooses_the_column_of_the_inner_folds(folds):
    cars, tuned = s.Table("auto-mpg"), s.TunedLearner(s.MeanLearner(), {"name": ["a"]}, folds=folds)
    for m in (1, 7):
        model = s.SmallLearner(tuned, m=m)(cars)
        assert "cylinders" not in [feature.name for feature in model.features]
        assert model.training_domain.features == cars.domain.features


def test_results_have_the_given_labels_as_their_folds(iris):
    given_folds = np.arange(150) % 2 * 5
    assert s.cross_validation(BASE, iris, given_folds).folds.tolist() == given_folds.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "at least 2"),
        ({"folds": 2.5}, "whole number"),
        ({"folds": [0, 1]}, "each of the 150 rows"),
        ({"folds": [0] * 150}, "one fold"),
        ({"folds": [0, 1] * 75, "repeats": 2}, "repeats at 1"),
    ],
)
def test_a_wrong_number_of_folds_labels_or_repeats_is_refused(iris, options, message):
    with pytest.raises(ValueError, match=message):
        s.cross_validation(BASE, iris, **options)


def test_the_class_is_refused_in_the_place_of_the_folds(iris):
    for y in (iris.y, iris["iris"], iris["iris"].tolist()):
        with pytest.raises(s.DataError, match="this is the class"):
            s.cross_validation(BASE, iris, y)
