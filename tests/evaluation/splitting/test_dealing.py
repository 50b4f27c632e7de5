import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from tests.tables import tables

BASE = [s.MajorityLearner()]


@given(tables(least=3), st.integers(2, 3), st.integers(0, 9))
def test_folds_partition_the_usable_rows_and_stay_stratified(data, folds, seed):
    results = s.cross_validation(BASE, data, folds, seed)
    rows = np.flatnonzero(~np.isnan(data.y) & (data.weights > 0))
    np.testing.assert_equal(
        [results.rows, results.actual, results.weights], [rows, data.y[rows], data.weights[rows]]
    )
    for chosen in (slice(None), *(results.actual == c for c in range(4))):
        assert np.ptp(np.bincount(results.folds[chosen], minlength=folds)) <= 1


def test_unstratified_folds_are_other_folds(iris):
    plain = s.cross_validation(BASE, iris, 3, stratified=False)
    assert plain.folds.tolist() != s.cross_validation(BASE, iris, 3).folds.tolist()


def test_more_folds_than_rows_are_refused(iris):
    with pytest.raises(s.DataError, match=r"more folds \(151\) than rows"):
        s.cross_validation(BASE, iris, 151)


def test_more_folds_than_groups_are_refused(iris):
    with pytest.raises(s.DataError, match="than groups"):
        s.cross_validation(BASE, iris.with_groups(iris.y))


@pytest.fixture
def counted(titanic):
    frame = titanic.to_pandas().value_counts().reset_index()
    return s.Table(frame, target="survived", weights="count")


def test_a_frequency_table_is_never_dealt_cell_by_cell(counted):
    for deal in (
        lambda: s.cross_validation([s.NaiveLearner()], counted),
        lambda: s.cross_validation(
            [s.NaiveLearner()], counted.select("sex"), np.arange(len(counted)) % 2
        ),
        lambda: s.cross_validation([s.NaiveLearner()], counted, [(range(9), range(9, 20))]),
        lambda: s.leave_one_out([s.NaiveLearner()], counted),
        lambda: s.proportion_test([s.NaiveLearner()], counted),
        lambda: s.learning_curve([s.NaiveLearner()], counted, folds="status"),
        lambda: s.split(counted),
    ):
        with pytest.raises(s.DataError, match=r"data\.repeat\(\)"):
            deal()


def test_a_frequency_table_that_is_not_dealt_gets_the_answer_of_its_rows(counted):
    rows, model = counted.repeat(), s.NaiveLearner(counted)
    for test in (
        lambda data: s.AUC(s.cross_validation([s.NaiveLearner()], data, "status")),
        lambda data: s.F1(s.test_on_data(model, data)),
        lambda data: s.F1.interval(s.learn_and_test_on_test_data([s.NaiveLearner()], data, rows))[
            0
        ],
        lambda data: s.permutation_importance(model, data)["sex"],
    ):
        assert test(counted) == pytest.approx(test(rows))
    with pytest.raises(s.UndefinedScore, match="repeat"):
        s.CA.interval(s.test_on_data(model, counted))


def test_repeated_splits_test_a_rare_class_as_often_as_any_other():
    labels = np.repeat(["elm", "oak", "yew"], [49, 49, 2])
    data = s.Table.from_numpy(np.random.default_rng(0).normal(size=(100, 2)), labels)
    for proportion in 0.8, 0.2:
        results = s.proportion_test([s.MajorityLearner()], data, proportion, repeats=30)
        assert np.mean(results.actual == 2) == pytest.approx(0.02, abs=0.004)
