"""The checks of settings that all learners share."""

import math

import numpy as np
import pytest

from satsuma.errors import check_level, check_number


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("value", [True, False, np.True_, None, "3", -1, math.nan, math.inf])
def test_a_setting_that_is_no_finite_number_in_range_is_refused(value, whole):
    with pytest.raises(ValueError, match="k must be a.* number, at least 0"):
        check_number("k", value, 0, whole)


def test_a_fraction_is_refused_only_where_a_whole_number_is_needed():
    check_number("k", np.float32(1.5), 1, whole=False)
    with pytest.raises(ValueError, match="whole number"):
        check_number("k", 1.5, 1)


@pytest.mark.parametrize("level", [True, 0, 1, 95, "0.95", None, math.nan])
def test_a_level_that_is_no_probability_is_refused(level):
    with pytest.raises(ValueError, match="between 0 and 1"):
        check_level(level)
