import numpy as np
import pytest
from sklearn.model_selection import KFold

import satsuma as s
from tests.evaluation.splitting.cases import numbered, rows_of


def test_pairs_are_taken_as_given():
    data, pairs = numbered(range(6)), [((0, 0, 1), (4, 5)), ([5], [0, 4])]
    assert rows_of(data, pairs) == [([0, 0, 1], [4, 5]), ([5], [0, 4])]
    found = s.cross_validation([s.MeanLearner], data, pairs)
    assert (found.rows.tolist(), found.folds.tolist()) == ([0, 4, 4, 5], [1, 0, 1, 0])
    assert found.predicted[0].tolist() == pytest.approx([5, 1 / 3, 5, 1 / 3])


def test_pairs_may_come_from_a_splitter():
    data = numbered(range(6))
    curve = s.learning_curve([s.MeanLearner], data, [0.5, 1], KFold(3).split(data.X))
    assert curve.sizes == [2, 4]


def test_pairs_of_a_repeated_cross_validation_are_that_cross_validation(heart):
    own = s.cross_validation([s.NaiveLearner], heart, 3, repeats=2)
    tests = [own.rows[own.folds == fold] for fold in range(6)]
    pairs = [(np.setdiff1d(own.rows, test), test) for test in tests]
    given = s.cross_validation([s.NaiveLearner], heart, pairs)
    assert given.method == own.method
    np.testing.assert_allclose(s.AUC.interval(given), s.AUC.interval(own))
    # The same folds again are no further evidence, and the rest do not test each row equally.
    for others in (pairs[:3] + pairs[2::-1], pairs[:5], pairs[::2] + pairs[1::2]):
        with pytest.raises(s.UndefinedScore, match="does not apply"):
            s.AUC.interval(s.cross_validation([s.NaiveLearner], heart, others))
