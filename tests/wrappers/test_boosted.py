import numpy as np
import pytest
from hypothesis import given
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import satsuma as s
from satsuma.protocol import most_probable
from tests.tree.cases import awkward_tables


@pytest.mark.slow
def test_boosting_a_stump_raises_auc_on_promoters(promoters):
    stump = s.SmallLearner(m=1)
    alone, boosted = s.AUC(s.cross_validation([stump, s.BoostedLearner(stump)], promoters))
    assert boosted >= alone + 0.05


def test_boosting_agrees_with_scikit_learns_samme():
    random = np.random.default_rng(0)
    y = np.arange(200) % 3
    data = s.Table.from_numpy(random.normal(size=(200, 3)) + np.eye(3)[y], y)
    stump = DecisionTreeClassifier(max_depth=1)
    ours = s.BoostedLearner(s.SklearnLearner(stump), t=6)(data)
    theirs = AdaBoostClassifier(stump, n_estimators=6).fit(data.X, y)
    np.testing.assert_allclose(ours.alphas, theirs.estimator_weights_)
    assert ours(data).astype(int).tolist() == theirs.predict(data.X).tolist()


def test_boosting_keeps_the_total_weight(titanic):
    tables = []
    s.BoostedLearner(lambda data: tables.append(data) or s.NaiveLearner(data), t=3)(titanic)
    assert [len(data) for data in tables[:3]] == [2201] * 3  # the rest are those of inner folds
    assert [data.weights.sum() for data in tables] == pytest.approx(list(map(len, tables)))


def test_tied_classes_share_a_members_vote(read):
    assert s.BoostedLearner(s.NaiveLearner, t=1)(read("x,y\np,a\np,b\nq,a\nr,b\n")).errors == [0.25]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Labels that")
@given(awkward_tables(classes=[2, 5]))
def test_the_class_with_most_votes_is_chosen_and_is_the_most_probable(data):
    model = s.BoostedLearner(s.TreeLearner(1), t=4)(data)
    votes = 0
    for alpha, member in zip(model.alphas, model.members):
        is_best = most_probable(member(data, s.GetProbabilities))
        votes = votes + alpha * is_best / is_best.sum(axis=1, keepdims=True)
    answer = s.predict(model, data)
    for scores in votes, answer.probabilities:
        assert most_probable(scores)[np.arange(len(data)), answer.values].all()


@pytest.mark.slow
@pytest.mark.parametrize(("signal", "classes"), [(0.8, 2), (5, 2), (1.5, 6)])
@pytest.mark.parametrize(
    "base",
    [s.TreeLearner(), s.TreeLearner(1), s.TreeLearner(least=1, shrink=0), s.KNNLearner()],
    ids=repr,
)
def test_the_probabilities_beat_the_frequencies_where_the_votes_do(base, signal, classes):
    random = np.random.default_rng(0)
    X = random.normal(size=(4000, 3))
    strength = signal * X[:, 0] + random.logistic(size=4000)
    y = np.digitize(strength, np.quantile(strength, np.arange(1, classes) / classes))
    data = s.Table.from_numpy(X, y)
    learners = [s.BoostedLearner(base), s.MajorityLearner()]
    results = s.learn_and_test_on_test_data(learners, data[:600], data[600:])
    assert np.argmax(s.CA(results)) == 0
    assert np.argmin(s.logloss(results)) == 0


def test_a_table_too_small_for_folds_still_gets_probabilities(iris):
    data = iris.with_groups(np.zeros(150))
    probabilities = s.BoostedLearner(s.TreeLearner(1))(data)(data, s.GetProbabilities)
    assert (probabilities.argmax(axis=1) == data.y).mean() > 0.9
    assert probabilities.min() > 0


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
