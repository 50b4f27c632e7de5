from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import satsuma as s


@pytest.mark.slow
@given(st.integers(0, 999), st.integers(2, 5), st.sampled_from([1, 1e3]))
def test_the_plain_fit_exists_exactly_if_no_direction_separates(seed, classes, stretch):
    random = np.random.default_rng(seed)
    y = np.arange(12) % classes
    X = random.normal(size=(12, 2)) + y[:, None] * random.random()
    X[0, 0] *= stretch
    ones = np.column_stack([np.ones(12), X])
    each = np.eye(classes)
    margins = np.array([np.kron(each[c] - other, x) for x, c in zip(ones, y) for other in each])
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    with pytest.raises(s.DataError) if best.fun < -1e-6 else nullcontext():
        s.LogRegLearner(s.Table.from_numpy(X, y), ridge=0)
