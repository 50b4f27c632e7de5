"""Every fit of an evaluation starts from the learner as it was given."""

import multiprocessing
import random
import threading
from functools import partial

import numpy as np
import pytest

import satsuma as s
from tests.protocol.examples import (
    NOISE,
    ByTable,
    Forgetful,
)

IRIS = s.Table("iris")


def sampled(data, source):
    return s.NaiveLearner(data[[source.random() < 0.3 for _ in range(len(data))]])


class Sampling(s.Learner):
    def __init__(self, source):
        self.source = source

    def _fit(self, data):
        return sampled(data, self.source)


BASE, LOADED = s.NaiveLearner(), None


def load():
    global LOADED
    LOADED = object()


@pytest.mark.parametrize("kind", [np.random.default_rng, np.random.RandomState, random.Random])
def test_a_generator_that_a_learner_object_holds_starts_anew_in_every_fold(kind):
    learners = [
        lambda data: sampled(data, kind(0)),
        Sampling(kind(0)),
        partial(sampled, source=kind(0)),
        s.BalancedLearner(Sampling(kind(0)), {}),
    ]
    anew, *found = s.cross_validation(learners, IRIS, folds=3).probabilities
    for probabilities in found:
        np.testing.assert_allclose(probabilities, anew)


def test_a_function_is_called_as_it_is():
    seen = []

    def learner(data):
        load()
        seen.append((LOADED, BASE))
        return BASE(data)

    s.cross_validation([learner], IRIS, folds=3)
    assert seen[-1] == (LOADED, BASE)
    assert len({loaded for loaded, _ in seen}) == 3


def test_attributes_that_are_one_object_stay_one_beside_a_lock():
    class Logging(s.Learner):
        def __init__(self):
            self.log = self.alias = []
            self.lock, self.note = multiprocessing.Lock(), self.write

        def write(self):
            self.log.append(1)

        def _fit(self, data):
            self.note()
            assert self.alias == [1]
            return s.MajorityLearner(data)

    learner = Logging()
    s.cross_validation([learner], IRIS, folds=3)
    assert learner.log == []


@pytest.mark.parametrize("extra", [None, threading.Lock()])
def test_every_fit_in_an_evaluation_starts_from_the_learner_as_given(extra):
    learner = Forgetful(extra)
    results = s.cross_validation([learner, s.SmallLearner(learner)], NOISE)
    assert set(np.ravel(results.probabilities)[::2]) == {1}
    assert not learner.fits


def test_a_learner_may_also_be_a_dict():
    class Settings(s.Learner, dict):
        def _fit(self, data):
            return ByTable(data.domain, lambda rows: [self["p"]] * len(rows))

    assert set(s.cross_validation([Settings(p=[0, 1])], NOISE).predicted[0]) == {1}
