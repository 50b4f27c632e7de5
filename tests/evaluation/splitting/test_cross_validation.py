import numpy as np
import pytest

import satsuma as s

BASE = [s.MajorityLearner()]


def test_each_repeat_tests_every_row_with_the_folds_of_the_next_seed(iris):
    twice = s.cross_validation(BASE, iris, 3, repeats=2)
    assert twice.rows.tolist() == list(range(150)) * 2
    assert len(s.CA.per_fold(twice)[0]) == 6
    second = s.cross_validation(BASE, iris, 3, seed=1)
    assert (twice.folds[150:] - 3).tolist() == second.folds.tolist()


def test_repeats_that_would_have_the_same_groups_in_each_fold_are_refused(heart):
    ten = heart.with_groups(np.arange(303) % 10)
    assert len(s.CA.per_fold(s.cross_validation(BASE, ten))[0]) == 10
    with pytest.raises(s.DataError, match="same folds"):
        s.cross_validation(BASE, ten, repeats=2)
