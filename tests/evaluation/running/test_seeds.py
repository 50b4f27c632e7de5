# ruff: noqa: NPY002
import random

import joblib
import numpy as np
import pytest

import satsuma as s


def drawing(data):
    return s.NaiveLearner(data, m=np.random.rand() + random.random())


def seed(number):
    np.random.seed(number)
    random.seed(number)


@pytest.mark.slow
def test_a_learner_that_draws_gets_a_seed_for_each_fold_on_any_processes(zoo):
    def two_calls(number, n_jobs):
        seed(number)
        calls = [s.cross_validation([drawing] * 2, zoo, 3, n_jobs=n_jobs) for _ in range(2)]
        return [s.Brier_score(x) for x in calls], np.random.rand(), random.random()

    (first, second), *_ = serial = two_calls(0, 1)
    assert two_calls(0, 2) == serial != two_calls(1, 1)
    assert first[0] == first[1] != second[0]
    seed(0)
    assert s.compare(drawing, ["lenses", zoo], s.Brier_score, 3).scores[1, 0] == first[0]
    seed(0)
    assert s.Brier_score(s.learning_curve(drawing, zoo, [0.5, 1], 3)[1]) == first[:1]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_no_two_fits_draw_alike_even_on_threads_or_inside_a_learner(iris, n_jobs):
    draws = []

    def noting(data):
        draws.extend([np.random.rand(), random.random()])
        return s.MajorityLearner(data)

    def outer(data):
        s.cross_validation(noting, data, 2)
        return noting(data)

    with joblib.parallel_config("threading"):
        for _ in range(2):
            s.cross_validation(outer, iris, 3, n_jobs=n_jobs)
    assert len(set(draws)) == len(draws) == 36


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_learners_that_draw_nothing_leave_the_generators_as_they_were(iris, n_jobs):
    seed(5)
    expected = np.random.rand(), random.random()
    seed(5)
    with joblib.parallel_config("threading"):
        s.cross_validation(s.NaiveLearner, iris, n_jobs=n_jobs)
    assert (np.random.rand(), random.random()) == expected
