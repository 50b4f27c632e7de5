import numpy as np
import pytest

import satsuma as s
from satsuma.linear.least_squares import LeastSquares


def clustered(signal, groups, rows=6000):
    """Ten columns and noise, both of which are nearly the same within a group."""
    random = np.random.default_rng(0)
    units = np.arange(rows) % groups
    columns = random.normal(size=(groups, 11))[units] + 0.1 * random.normal(size=(rows, 11))
    y = signal * columns[:, 1:].sum(axis=1) + columns[:, 0]
    return s.Table.from_numpy(columns[:, 1:], y).with_groups(units)


@pytest.mark.parametrize("by", ["groups", "weights"])
def test_a_large_table_with_a_clear_signal_needs_no_search(by, monkeypatch):
    monkeypatch.setattr(LeastSquares, "losses_on_new_rows", lambda *_: pytest.fail("searched"))
    data = clustered(signal=1, groups=200)
    if by == "weights":
        data = data.with_groups(None).with_weights(np.random.default_rng(0).lognormal(size=6000))
    assert s.LinearRegressionLearner(data).ridge == 0


@pytest.mark.parametrize("groups", [12, 60])
def test_many_rows_in_few_groups_still_get_a_ridge_against_noise(groups):
    assert s.LinearRegressionLearner(clustered(signal=0, groups=groups)).ridge > 0.1
