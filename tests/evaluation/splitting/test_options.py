from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold, TimeSeriesSplit

import satsuma as s
from satsuma.evaluation.splitting.options import make_splits
from tests.tables import tables


def numbered(times, kind=None):
    """A table whose class is the row's number."""
    data = s.Table.from_numpy(np.zeros((len(times), 1)), np.arange(len(times), dtype=float))
    return data.with_column(kind("t") if kind else "t", times)


def rows_of(data, folds):
    """What a learner is trained and tested on in each split."""
    trained = []

    def spy(train):
        assert "t" not in [x.name for x in train.domain.features] or isinstance(folds, list)
        trained.append(train.y.tolist())
        return s.MeanLearner(train)

    found = s.cross_validation([spy], data, folds)
    return [(train, part.rows.tolist()) for train, part in zip(trained, found._parts[0])]


@given(
    st.lists(st.integers(-5, 30), min_size=15, max_size=60), st.integers(2, 3), st.integers(0, 2)
)
def test_forward_folds_are_a_time_series_split_of_the_distinct_times(times, k, gap):
    data, distinct = numbered(times), np.unique(times)
    try:
        expected = [
            tuple(np.flatnonzero(np.isin(times, distinct[part])).tolist() for part in pair)
            for pair in TimeSeriesSplit(k, gap=gap).split(distinct)
        ]
    except ValueError:
        with pytest.raises(s.DataError, match="too few"):
            rows_of(data, s.ForwardFolds("t", k, gap))
    else:
        assert rows_of(data, s.ForwardFolds("t", k, gap)) == expected


@pytest.mark.parametrize("kind", [s.String, None])
@pytest.mark.parametrize(
    "times",
    [
        ["9", "10", "100"],
        ["2019-12-31", "2020-01-01T00:00:01", "2020-01-01 09:00"],
        ["2020-01-01T12:00+05:00", "2020-01-01T08:00Z", "2020-01-01T04:00-05:00"],
        ["2020/9/30", "2020/10/1", "2021/1/1"],
        ["30.9.2020", "1.10.2020", "2.1.2021"],
        ["9/30/2020 11:00 AM", "9/30/2020 1:00 PM", "1/2/2021"],
        ["01/02/2020", "01/03/2020", "01/01/2021"],
        ["Sep 30, 2020", "Oct 1, 2020", "Jan 1, 2021"],
        ["2020-9", "2020-10", "2021-01"],
        ["2020Q3", "2020Q4", "2021Q1"],
    ],
)
def test_dates_are_ordered_by_time_and_not_by_spelling(times, kind):
    data = numbered(times[::-1], kind)
    assert rows_of(data, s.ForwardFolds("t", 2)) == [([2], [1]), ([1, 2], [0])]


def test_two_spellings_of_one_time_stay_together():
    data = numbered(["2020-01-01", "2020-01-02", "2020-01-01T00:00"], s.String)
    assert rows_of(data, s.ForwardFolds("t", 1)) == [([0, 2], [1])]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2020", "02/01/2020"], "either the day or the month"),
        (["2020-01-01", "2020-01-02T00:00Z"], "time zone"),
        (["2020-01-01", "soon"], "'soon' cannot be read"),
        (["31/12/99", "01/01/00"], "cannot be read"),
        (["2020-01-01", None], "Row 1 has no fold"),
    ],
)
def test_times_that_cannot_be_ordered_are_refused(times, message):
    with pytest.raises(s.DataError, match=message):
        rows_of(numbered(times, s.String), s.ForwardFolds("t", 1))


def test_a_column_labels_and_pairs_give_the_same_folds():
    labels = ["b", "a", "c", "a", "b", "c"]
    data = numbered(labels).with_weights([1, 1, 0, 1, 2, 1])
    expected = [([0, 4, 5], [1, 3]), ([1, 3, 5], [0, 4]), ([0, 1, 3, 4], [5])]
    pairs = [(np.flatnonzero(data["t"] != x)[::-1], data["t"] == x) for x in "abc"]
    for folds in ("t", data.domain["t"], labels, pairs):
        assert rows_of(data, folds) == expected
        assert not make_splits(data, folds).objection
    found = s.cross_validation([s.MeanLearner], data, "t")
    assert found.folds.tolist() == list("baabc") and "by 't'" in repr(found)
    assert make_splits(data, np.array([0.5, 1] * 3)).labels.tolist() == [0.5, 1]


def test_pairs_are_taken_as_given_and_may_come_from_a_splitter():
    data, pairs = numbered(range(6)), [((0, 0, 1), (4, 5)), ([5], [0, 4])]
    assert rows_of(data, pairs) == [([0, 0, 1], [4, 5]), ([5], [0, 4])]
    found = s.cross_validation([s.MeanLearner], data, pairs)
    assert (found.rows.tolist(), found.folds.tolist()) == ([0, 4, 4, 5], [1, 0, 1, 0])
    assert found.predicted[0].tolist() == pytest.approx([5, 1 / 3, 5, 1 / 3])
    curve = s.learning_curve([s.MeanLearner], data, [0.5, 1], KFold(3).split(data.X))
    assert curve.sizes == [2, 4]


def test_a_learning_curve_on_forward_folds_trains_on_the_past():
    def spy(train):
        return s.MeanLearner(train[[int(train.y.argmax())]])

    curve = s.learning_curve([spy], numbered(range(60)), [0.5, 1], s.ForwardFolds("t", gap=2))
    assert all((step.actual - step.predicted[0] > 2).all() for step in curve)
    assert curve.sizes == [14, 28] and "gap of 2" in repr(curve)


def test_a_fingerprint_tells_splits_apart(heart):
    choices = [
        3,
        4,
        "gender",
        s.ForwardFolds("age"),
        s.ForwardFolds("age", gap=1),
        [([0], [2])],
        [([1], [2])],
    ]
    prints = [[make_splits(x, folds).fingerprint() for folds in choices] for x in (heart, heart[:])]
    assert prints[0] == prints[1] and len(set(prints[0])) == len(choices)
    assert make_splits(heart, 3, seed=1).fingerprint() != prints[0][0]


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


@given(tables(least=4), st.sampled_from(["folds", "one out", "curve", "proportion"]))
def test_unseen_labels_are_those_that_no_training_row_of_the_split_has(data, way):
    expected = Counter()

    def spy(train):
        def model(row, mode):
            for x in train.domain.discrete_features:
                if (label := s.Table([row])[x][0]) is not None and label not in train[x]:
                    expected[x.name, label] += 1
            return s.MajorityLearner(train)(row, mode)

        return model

    found = {
        "folds": lambda: s.cross_validation([spy], data, 3),
        "one out": lambda: s.leave_one_out([spy], data),
        "curve": lambda: s.learning_curve([spy], data, [0.5], 2)[0],
        "proportion": lambda: s.proportion_test([spy], data, repeats=1),
    }[way]()
    assert found._splits.unseen == expected
    assert ("never saw" in repr(found)) == bool(expected)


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


def test_pairs_of_a_repeated_cross_validation_are_that_cross_validation(heart):
    own = s.cross_validation([s.NaiveLearner], heart, 3, repeats=2)
    tests = [own.rows[own.folds == fold] for fold in range(6)]
    pairs = [(np.setdiff1d(own.rows, test), test) for test in tests]
    given = s.cross_validation([s.NaiveLearner], heart, pairs)
    assert given.method == own.method
    np.testing.assert_allclose(s.AUC.interval(given), s.AUC.interval(own))
    # The same folds again are no further evidence, and the rest do not test each row equally.
    for others in (pairs[:3] + pairs[2::-1], pairs[:5], pairs[::2] + pairs[1::2]):
        with pytest.raises(s.UndefinedScore, match="does not apply"):
            s.AUC.interval(s.cross_validation([s.NaiveLearner], heart, others))


@pytest.mark.parametrize("folds", ["cylinders", s.ForwardFolds("cylinders", 2)])
def test_choosing_features_neither_drops_nor_chooses_the_column_of_the_inner_folds(folds):
    cars, tuned = s.Table("auto-mpg"), s.TunedLearner(s.MeanLearner(), {"name": ["a"]}, folds=folds)
    for m in (1, 7):
        model = s.SmallLearner(tuned, m=m)(cars)
        assert "cylinders" not in [feature.name for feature in model.features]
        assert model.training_domain.features == cars.domain.features
