import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

import satsuma as s
from tests.evaluation.splitting.cases import numbered, rows_of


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


def test_a_learning_curve_on_forward_folds_trains_on_the_past():
    def spy(train):
        return s.MeanLearner(train[[int(train.y.argmax())]])

    curve = s.learning_curve([spy], numbered(range(60)), [0.5, 1], s.ForwardFolds("t", gap=2))
    assert all((step.actual - step.predicted[0] > 2).all() for step in curve)
    assert curve.sizes == [14, 28]
    assert "gap of 2" in repr(curve)


@pytest.mark.parametrize(
    "folds",
    [s.ForwardFolds("t", 3), list(TimeSeriesSplit(3).split(range(40)))],
    ids=["forward", "pairs"],
)
def test_no_message_advises_random_folds_for_data_in_time(folds):
    summary = repr(s.cross_validation([s.MeanLearner], numbered(range(40)), folds).summary())
    assert "interval is undefined" in summary
    assert "cross_validation" not in summary
    assert "10 folds" not in summary
