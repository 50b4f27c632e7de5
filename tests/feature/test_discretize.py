import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import satsuma as s
from tests.tables import assert_same

METHODS = ["frequency", "width", "entropy"]


@given(
    st.sampled_from(METHODS),
    st.integers(0, 99),
    st.sampled_from([0, 1e6, -1.7e9, 1e15]),
    st.sampled_from([1 / 8, 0.1, 1 / 3, 1e-9, 1e20]),
)
def test_an_interval_holds_exactly_the_values_that_it_names(method, seed, offset, step):
    steps = np.random.default_rng(seed).integers(0, 40, 60)
    data = s.Table.from_numpy(offset + steps[:, None] * step, steps // 14)
    binned = s.Discretize(method)(data)
    feature = binned.domain[0]
    assume(len(feature.values) > 1)
    ends = np.array([label[1:-1].split(", ") for label in feature.values], dtype=float)
    x = np.concatenate([data.X[:, 0], ends[1:, 0], np.nextafter(ends[1:, 0], -np.inf)])
    found = s.Table(binned.domain, s.Table.from_numpy(x[:, None], x * 0, data.domain)).X[:, 0]
    low, high = ends[found.astype(int)].T
    assert ((low <= x) & (x < high)).all()


def test_labels_are_short_and_a_value_on_a_cut_lies_above_it():
    data = s.Table.from_numpy(np.arange(11)[:, None] / 10, np.arange(11) % 2)
    assert s.Discretize("width", bins=10)(data).X[:, 0].tolist() == [*range(10), 9]
    assert s.Discretize("width", bins=3)(data).domain[0].values[1] == "[0.333333, 0.666667)"


def test_a_step_that_is_given_a_table_is_applied_to_it(heart):
    for step in (s.Discretize, s.Impute, s.Normalize, s.Continuize):
        assert_same(step(heart), step()(heart))
    assert_same(s.Discretize(heart, "width", bins=3), s.Discretize("width", 3)(heart))

    class Like(s.Preprocessor):
        def __init__(self, reference):
            self.reference = reference

    assert Like(heart).reference is heart


@pytest.mark.parametrize(("rows", "features", "labels"), [(6000, 1, 6000), (50_000, 4, 4000)])
def test_indicators_that_would_fill_the_memory_are_refused(rows, features, labels):
    domain = s.Domain([s.Discrete(f"x{at}", range(labels)) for at in range(features)], None)
    X = np.tile(np.arange(rows)[:, None] % labels, features)
    with pytest.raises(s.DataError, match=f"'x0' has {labels:,} values.* GB.*Make it a meta"):
        s.Continuize()(s.Table.from_numpy(X, domain=domain))
