import pytest

import satsuma as s
from tests.checking.learners import SOUND
from tests.checking.planted import (
    frequencies,
    gentle,
    prior,
)


@pytest.mark.slow
def test_ties_are_also_told_without_weights_or_numbers():
    for name in ("unweighted tree", "tree of labels"):
        assert s.check_learner(SOUND[name], tables=15).laws


@pytest.mark.slow
def test_an_optimisers_tolerance_is_a_setting():
    learner = prior(answer=lambda _, data: gentle(frequencies(data, data.weights), data.y[0] / 1e4))
    with pytest.raises(AssertionError, match=r"pass\s+a\s+larger\s+tolerance="):
        s.check_learner(learner, tables=5)
    assert s.check_learner(learner, tables=5, tolerance=1e-3).laws
