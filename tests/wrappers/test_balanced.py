import numpy as np
import pytest
from sklearn.utils.class_weight import compute_sample_weight

import satsuma as s
from satsuma import GetProbabilities

NAIVE = s.NaiveLearner()


def test_balancing_weights_training_as_scikit_learn_does(zoo):
    expected = s.NaiveLearner(zoo, compute_sample_weight("balanced", zoo.y), m=1)
    model = s.BalancedLearner(s.NaiveLearner(m=1))(zoo)
    np.testing.assert_allclose(model(zoo, GetProbabilities), expected(zoo, GetProbabilities))


def test_scores_do_not_use_the_weights_of_classes(titanic):
    results = s.cross_validation([s.BalancedLearner(s.MajorityLearner(), {"yes": 5})], titanic)
    assert set(results.weights) == {1}
    assert s.CA(results) == pytest.approx([711 / 2201], abs=0.001)
    assert results.probabilities[0][0, 1] == pytest.approx(5 * 711 / (5 * 711 + 1490), abs=1e-3)


def test_a_balanced_model_exports_the_table_of_its_model(titanic):
    model = s.BalancedLearner(s.LogRegLearner(), {"yes": 5})(titanic)
    assert model.to_pandas().equals(model.classifier.to_pandas())
    assert "'yes' by 5" in repr(model)


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (lambda: s.BalancedLearner(NAIVE, {"yse": 2}), "Did you mean 'yes'"),
        (lambda: s.BalancedLearner(NAIVE, {"yes": -2}), "weight of 'yes' must be a number"),
        (lambda: s.BalancedLearner(NAIVE, [1, 2]), "dict by class"),
    ],
)
def test_a_mistake_is_named(learner, message, titanic):
    with pytest.raises((ValueError, TypeError), match=message):
        learner()(titanic[::10])
