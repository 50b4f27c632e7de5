"""A learner's settings are its constructor's parameters."""

import functools

import numpy as np
import pytest

import satsuma as s
from satsuma.protocol.settings import source_of, with_settings
from tests.protocol.examples import (
    Plain,
)


class Passing(s.SmallLearner):
    def __init__(self, depth=2, **rest):
        super().__init__(**rest)


def test_a_learner_prints_as_the_call_that_builds_it():
    learner = s.TunedLearner(
        s.SmallLearner(Plain(np.int64(2)), scorer=s.Gini()), {"m": (1,)}, s.AUC.using(pooled=True)
    )
    assert repr(learner) == (
        "TunedLearner(SmallLearner(base_learner=Plain(m=2), scorer=Gini()), {'m': "
        "(1,)}, score=AUC.using(pooled=True))"
    )


def test_a_setting_that_is_not_kept_prints_as_an_ellipsis():
    assert repr(Passing(m=2)) == "Passing(depth=..., m=2)"


def test_a_partial_and_an_object_print_without_an_address():
    assert (
        source_of([functools.partial(Plain, 1, label="a"), object()])
        == "[partial(Plain, 1, label='a'), object(...)]"
    )


def test_a_learner_that_does_not_keep_a_setting_cannot_be_given_others():
    with pytest.raises(TypeError, match="self.depth = depth"):
        with_settings(Passing(), {"m": 1})
