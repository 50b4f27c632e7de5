from datetime import datetime

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma import ForwardFolds, MeanLearner, Table, cross_validation
from satsuma.files.dates import is_date, ranks_in_time, read_times

FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S UTC", "%Y%m%d"),
    *("%d.%m.%Y", "%d. %m. %Y.", "%m/%d/%Y %I:%M %p", "%d%m%Y", "%m%d%Y", "%d%b%Y", "%d-%b-%Y"),
    *("%a, %d %B %Y %H:%M:%S +0100", "%B %d, %Y", "%Y-%m", "%Y%m", "%m.%Y", "%m/%Y", "%m%Y"),
    *("%b %Y", "%Y %b", "%H:%M"),
]
moments = st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2099, 1, 1)), max_size=6)


@pytest.mark.slow
@pytest.mark.parametrize("layout", FORMATS)
@given(moments)
def test_dates_are_ordered_as_strptime_orders_them(layout, times):
    texts = [time.strftime(layout) for time in [datetime(2020, 1, 31), *times]]
    read = [datetime.strptime(text, layout) for text in texts]
    expected = [sorted(set(read)).index(time) for time in read]
    assert all(map(is_date, texts))
    assert ranks_in_time(texts).tolist() == expected
    if layout in ("%d%m%Y", "%m.%Y", "%m%Y"):  # as numbers, they have lost their zeros
        assert ranks_in_time(list(map(float, texts))).tolist() == expected


@pytest.mark.parametrize("unit", ["Y", "Q", "M", "W", "D", "h"])
def test_pandas_periods_give_forward_folds(unit):
    periods = pandas.period_range("2019-11-30", periods=6, freq=unit)[::-1]
    data = Table(pandas.DataFrame({"t": periods, "y": 0.5}))
    assert cross_validation([MeanLearner], data, ForwardFolds("t", 1)).rows.tolist() == [0, 1, 2]


def test_weeks_keep_their_order():
    assert ranks_in_time(["2020-W01", "2019 W52", "2020W10"]).tolist() == [1, 0, 2]


def test_plain_numbers_keep_their_order():
    assert ranks_in_time(["10", "02", "2019.5", "-1"]).tolist() == [2, 1, 3, 0]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["03012022", "01022022"], "either the day or the month"),
        (["030122", "150221"], "cannot be read"),
        (["03012022", "15012022", "99999999"], "'99999999' cannot be read"),
        (["13.01.2022", "01.14.2022"], "cannot be read"),
        (["2023-02-30"], "cannot be read"),
        (["3 Ottobre 2020"], "cannot be read"),
    ],
)
def test_what_has_no_one_order_is_never_ordered_as_numbers(texts, message):
    with pytest.raises(ValueError, match=message):
        ranks_in_time(texts)


@pytest.mark.parametrize("layout", ["%m.%y", "%V.%G", "%d.%m"])
def test_short_dates_with_a_point_are_never_ordered_as_numbers(layout):
    weeks = pandas.date_range("2022-08", periods=50, freq="W").strftime(layout).unique()
    with pytest.raises(ValueError, match="date|may come first"):
        ranks_in_time(weeks.astype(float).tolist())


@pytest.mark.parametrize("month", range(1, 13))
def test_a_month_after_a_point_is_the_same_when_it_was_read_as_a_number(month):
    expected = read_times([f"2020-{month:02}"]).local
    assert read_times([str(float(f"2020.{month:02}"))]).local == expected


def test_a_part_of_a_year_is_not_taken_for_a_month():
    with pytest.raises(ValueError, match="'2020.5' cannot be read"):
        read_times(["2020", "2020.5"])


def test_parts_of_a_year_are_ordered_as_numbers():
    assert ranks_in_time([2020.2, 2020.0, 2020.1, 2020.9]).tolist() == [2, 0, 1, 3]


def test_months_without_their_zeros_are_never_ordered_as_numbers():
    with pytest.raises(ValueError, match="two digits"):
        ranks_in_time([2020.1, 2020.2, 2020.11])
