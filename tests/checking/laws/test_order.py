import pytest

import satsuma as s
from tests.checking.planted import (
    FAULTS,
    prior,
)


@pytest.mark.slow
def test_an_order_that_is_stated_waives_its_own_law_alone():
    first_row = FAULTS["row_order_is_irrelevant"].answer.__func__
    assert s.check_learner(prior(answer=first_row, uses_order=("rows",)), tables=5).laws
    with pytest.raises(AssertionError, match=r"uses_order = \('columns', 'rows'\)"):
        s.check_learner(prior(answer=first_row, uses_order=("columns",)), tables=5)


def test_a_mistyped_order_is_refused():
    with pytest.raises(TypeError, match="is a tuple"):
        s.check_learner(prior(uses_order="rows"))
    with pytest.raises(ValueError, match="Did you mean 'rows'"):
        s.check_learner(prior(uses_order=["row"]))
