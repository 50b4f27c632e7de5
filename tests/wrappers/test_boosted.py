import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import satsuma as s


def test_boosting_a_stump_raises_auc_on_promoters(promoters):
    stump = s.SmallLearner(m=1)
    alone, boosted = s.AUC(s.cross_validation([stump, s.BoostedLearner(stump)], promoters))
    assert boosted >= alone + 0.05


def test_boosting_agrees_with_scikit_learns_samme():
    random = np.random.default_rng(0)
    y = np.arange(200) % 3
    data, stump = (
        s.Table.from_numpy(random.normal(size=(200, 3)) + np.eye(3)[y], y),
        DecisionTreeClassifier(max_depth=1),
    )
    ours, theirs = (
        s.BoostedLearner(s.SklearnLearner(stump), t=6)(data),
        AdaBoostClassifier(stump, n_estimators=6).fit(data.X, y),
    )
    np.testing.assert_allclose(ours.alphas, theirs.estimator_weights_)
    assert ours(data).astype(int).tolist() == theirs.predict(data.X).tolist()


def test_boosting_keeps_the_total_weight_and_splits_ties(titanic, read):
    totals = []
    s.BoostedLearner(lambda data: totals.append(data.weights.sum()) or s.NaiveLearner(data), t=3)(
        titanic
    )
    assert totals == pytest.approx([2201] * 3)
    assert s.BoostedLearner(s.NaiveLearner, t=1)(read("x,y\np,a\np,b\nq,a\nr,b\n")).errors == [0.25]


def test_a_perfect_or_useless_base_gives_its_own_model(iris, titanic):
    for base, data in (
        (s.NaiveLearner(), iris[:100]),
        (s.MajorityLearner(), iris),
        (s.MajorityLearner(), titanic),
    ):
        model = s.BoostedLearner(base)(data)
        np.testing.assert_array_equal(
            model(data, s.GetProbabilities), base(data)(data, s.GetProbabilities)
        )


def test_a_base_that_takes_no_weights_is_refused(zoo):
    class Unweighted(s.NaiveLearner):
        takes_weights = False

    with pytest.raises(ValueError, match="works by weights"):
        s.BoostedLearner(Unweighted)(zoo)
