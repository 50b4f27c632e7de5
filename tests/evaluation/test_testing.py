import numpy as np
import pytest

import satsuma as s

NAIVE = [s.NaiveLearner()]


def test_swapped_arguments_are_told_what_to_type(iris):
    for test in s.cross_validation, s.leave_one_out, s.proportion_test, s.learning_curve:
        with pytest.raises(TypeError, match=rf"Type {test.__name__}\(learners, data\)"):
            test(iris, NAIVE)
    with pytest.raises(TypeError, match=r"\(learners, train, test\)"):
        s.learn_and_test_on_test_data(iris, iris, NAIVE)
    with pytest.raises(TypeError, match=r"\(classifiers, data\)"):
        s.test_on_data(iris, s.NaiveLearner(iris))
    with pytest.raises(TypeError, match=r"\(model, data\)"):
        s.permutation_importance(iris, s.NaiveLearner(iris))


def test_a_proportion_test_tests_the_rest_in_each_repeat(iris):
    results = s.proportion_test([s.NaiveLearner], iris, 0.8, repeats=3, store_classifiers=True)
    assert np.bincount(results.folds).tolist() == [30] * 3
    assert len(results.classifiers[0]) == 3


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: s.cross_validation([], x), "no learners"),
        (lambda x: s.cross_validation(NAIVE, x).classifiers, "store_classifiers"),
        (lambda x: s.leave_one_out(NAIVE, x[:1]), "at least 2"),
        (lambda x: s.leave_one_out(NAIVE, s.Table("auto-mpg")), "continuous.*fold 0"),
        (lambda x: s.learning_curve(NAIVE, x, [0]), "above 0"),
        (lambda x: s.test_on_data(NAIVE, x), "Train it first"),
    ],
)
def test_a_mistake_is_named(mistake, message, iris):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake(iris)
