import pytest

import satsuma as s
from satsuma.linear import axes


def test_a_table_past_the_limit_is_refused(iris, monkeypatch):
    monkeypatch.setattr(axes, "MOST_AXES", 3)
    with pytest.raises(s.DataError, match="150 rows and 4 encoded columns"):
        s.LogRegLearner(iris)
