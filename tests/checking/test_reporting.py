import pytest

import satsuma as s
from tests.checking.planted import (
    FAULTS,
    Prior,
)


@pytest.mark.slow
def test_a_report_is_the_same_every_time():
    reports = set()
    for _ in range(2):
        with pytest.raises(AssertionError) as caught:
            s.check_learner(FAULTS["weights_are_repeats"], tables=5)
        reports.add(str(caught.value))
    assert len(reports) == 1


@pytest.mark.slow
def test_a_crash_is_reported_with_its_place_and_a_table_that_shows_its_cause():
    def careless(data):
        int(data.X.sum())
        return Prior(data)

    with pytest.raises(AssertionError, match=r"(?s)in careless,\s+line.*None"):
        s.check_learner(careless, tables=10)
