import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from tests.evaluation.splitting.cases import numbered
from tests.tables import tables


@given(tables(least=2), st.sampled_from([0.1, 0.5, 0.7]))
def test_split_keeps_every_row_and_the_class_shares(data, proportion):
    first, second = s.split(data, proportion)
    assert len(first) == np.clip(round(proportion * len(data)), 1, len(data) - 1)
    assert sorted(map(repr, [*first, *second])) == sorted(map(repr, data))
    for c in range(4):
        counts = [((x.y == c) & x._usable_rows()).sum() for x in (first, data)]
        assert abs(counts[0] - proportion * counts[1]) <= 2


@given(
    st.lists(st.integers(0, 9), min_size=2).filter(lambda x: len(set(x)) > 1), st.floats(0.01, 0.99)
)
def test_a_split_by_time_cuts_between_times_as_near_to_the_proportion_as_it_can(times, proportion):
    past, future = s.split(numbered(times), proportion, by="t")
    assert past["t"].max() < future["t"].min()
    assert sorted([*past.y, *future.y]) == list(range(len(times)))
    sizes = [np.sum(np.less_equal(times, time)) for time in sorted(set(times))[:-1]]
    nearest = min(abs(size - proportion * len(times)) for size in sizes)
    assert abs(len(past) - proportion * len(times)) == pytest.approx(nearest)


def test_a_split_by_time_keeps_the_columns_and_the_order_of_rows():
    data = numbered([3, 1, 4, 0, 2])
    past, future = s.split(data, 0.6, by=data.domain["t"])
    assert past.domain == future.domain == data.domain
    assert (past.y.tolist(), future.y.tolist()) == ([1, 3, 4], [0, 2])


@pytest.mark.parametrize("kind", [s.String, None])
def test_a_split_by_dates_goes_by_time_and_not_by_spelling(kind):
    data = numbered(["2.1.2021", "30.9.2020", "1.10.2020", "01.10.2020"], kind)
    past, future = s.split(data, 0.7, by="t")
    assert (past.y.tolist(), future.y.tolist()) == ([1, 2, 3], [0])


def test_a_row_that_takes_no_part_needs_no_time():
    past, future = s.split(numbered([1, 2, np.nan]).with_weights([1, 1, 0]), by="t")
    assert (past.y.tolist(), future.y.tolist()) == ([0, 2], [1])


def test_a_table_without_a_class_can_be_split_by_time():
    past, _ = s.split(numbered([2, 1]).drop("y"), by="t")
    assert past["t"].tolist() == [1]


def test_a_frequency_table_is_split_in_time_where_its_rows_would_be():
    cells = s.Table.from_numpy(np.arange(8).repeat(2)[:, None], list("ab" * 8))
    counted = cells.with_weights([40, 41, 30, 31, *[1, 2] * 6])
    assert counted.is_counted
    past, _ = s.split(counted, 0.9, by="x0")
    assert past.weights.sum() == len(s.split(counted.repeat(), 0.9, by="x0")[0])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (numbered([1, 2]), {"proportion": 70}, "between 0 and 1"),
        (numbered([1]), {}, "at least 2"),
        (numbered([1, 2]), {"by": "t", "proportion": 1}, "between 0 and 1"),
        (numbered([1, 2]), {"by": "tt"}, "no column 'tt'"),
        (numbered([1, 2]), {"by": "y"}, "The class 'y'"),
        (numbered([1, 2]), {"by": [1, 2]}, "must name a column"),
        (numbered([1, 1]), {"by": "t"}, "2 distinct times"),
        (numbered([1, 2])[:0], {"by": "t"}, "2 distinct times"),
        (numbered([1, np.nan, 2]), {"by": "t"}, "Row 1 has no time"),
        (numbered(["01/02/2020", "02/01/2020"]), {"by": "t"}, "either the day or the month"),
        (numbered([1, 2]).with_groups([7, 7]), {"by": "t"}, "split the group 7"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        s.split(data, **options)
