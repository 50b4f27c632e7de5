"""Every fit of an evaluation starts from the learner as it was given."""

import multiprocessing
import random
from functools import partial

import numpy as np
import pytest

import satsuma as s

IRIS = s.Table("iris")


def sampled(data, source):
    return s.NaiveLearner(data[[source.random() < 0.3 for _ in range(len(data))]])


class Sampling(s.Learner):
    def __init__(self, source):
        self.source = source

    def _fit(self, data):
        return sampled(data, self.source)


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


BASE, LOADED = s.NaiveLearner(), None


def load():
    global LOADED
    LOADED = object()


def test_a_function_is_called_as_it_is():
    seen = []

    def learner(data):
        load()
        seen.append((LOADED, BASE))
        return BASE(data)

    s.cross_validation([learner], IRIS, folds=3)
    assert seen[-1] == (LOADED, BASE) and len({loaded for loaded, _ in seen}) == 3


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
