import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from satsuma.evaluation.splitting.twister import random_stream, shuffled


@given(st.lists(st.integers(0, 3), min_size=1, max_size=300), st.integers(0, 2**40))
def test_the_shuffle_equals_its_definition(strata, seed):
    stream, expected = random_stream(seed), []
    for stratum in range(4):
        rows = [at for at, x in enumerate(strata) if x == stratum]
        for i in range(1, len(rows)):
            j = stream.random_raw() % i
            rows[i], rows[j] = rows[j], rows[i]
        expected += rows
    assert shuffled(np.array(strata), seed).tolist() == expected
