import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import satsuma as s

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


TENTHS = s.Table.from_numpy(np.arange(11)[:, None] / 10, np.arange(11) % 2)


def test_a_value_on_a_cut_lies_above_it():
    assert s.Discretize("width", bins=10)(TENTHS).X[:, 0].tolist() == [*range(10), 9]


def test_labels_are_short():
    assert s.Discretize("width", bins=3)(TENTHS).domain[0].values[1] == "[0.333333, 0.666667)"


def cuts(x, weights=None, method="frequency"):
    data = s.Table.from_numpy(np.array(x)[:, None]).with_weights(weights)
    return s.Discretize(method)(data).domain[0].derivation.cuts


def test_bins_have_equal_weight():
    assert cuts(range(8)) == (1.5, 3.5, 5.5)
    assert cuts(range(5), [2, 2, 2, 1, 1]) == (0.5, 1.5, 2.5)


def test_a_rare_value_keeps_its_own_bin():
    assert cuts([0] + [1] * 9) == (0.5,)


def test_a_row_without_weight_widens_no_bin():
    assert cuts([0, 8, 99], [1, 1, 0], "width") == (2, 4, 6)


def test_close_cuts_far_from_zero_stay_apart():
    assert len(cuts(1e9 + np.arange(8) / 1000)) == 3


def test_entropy_cuts_on_iris_are_the_known_ones(iris):
    found = [v.derivation.cuts for v in s.Discretize("entropy")(iris).domain.features]
    np.testing.assert_allclose(found, [(5.55, 6.15), (2.95, 3.35), (2.45, 4.75), (0.8, 1.75)])


def test_a_mistyped_method_gets_the_nearest_name():
    with pytest.raises(ValueError, match="Did you mean 'entropy'"):
        s.Discretize("entrpy")
