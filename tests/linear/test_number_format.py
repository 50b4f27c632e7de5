import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from satsuma.linear.number_format import number_format


@given(st.lists(st.floats(1e-5, 1e5) | st.floats(-1e5, -1e-5), min_size=1, max_size=5))
def test_every_number_of_a_column_keeps_two_digits(numbers):
    spec = number_format(np.array(numbers))
    assert [float(format(x, spec)) for x in numbers] == pytest.approx(numbers, rel=0.05)


def test_a_printed_column_has_one_number_of_decimals(mpg):
    lines = repr(s.LinearRegressionLearner(mpg.select("weight", "origin"))).splitlines()[2:6]
    for column in zip(*(line.split()[1:] for line in lines)):
        assert len({len(cell.partition(".")[2]) for cell in column}) == 1


def test_rounding_error_asks_for_no_digits():
    assert format(-1e-17, number_format(np.array([2.5, -1e-17, np.inf]))) == "0.000"
