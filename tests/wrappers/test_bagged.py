import numpy as np
import pytest

import satsuma as s
from tests.tables import assert_same


def test_bagging_is_seeded(mpg):
    models = [s.BaggedLearner(s.MeanLearner, t=30, seed=seed)(mpg) for seed in (0, 0, 1)]
    means = [float(model(mpg[0])) for model in models]
    assert means[0] == means[1] != means[2]


def test_bagging_averages_its_members(mpg):
    model = s.BaggedLearner(s.MeanLearner, t=30)(mpg)
    assert float(model(mpg[0])) == pytest.approx(np.mean([x.mean for x in model.members]))


def test_bagging_carries_weights(mpg):
    model = s.BaggedLearner(s.MeanLearner, t=30)(mpg.with_weights(mpg.y))
    assert float(model(mpg[0])) == pytest.approx(np.average(mpg.y, weights=mpg.y), abs=0.3)


@pytest.mark.parametrize("seed", [0, 7])
def test_bootstrap_is_the_first_sample_of_bagging(mpg, seed):
    samples = []
    s.BaggedLearner(lambda data: samples.append(data) or s.MeanLearner(data), 2, seed)(mpg)
    assert_same(s.bootstrap(mpg, seed), samples[0])


def test_the_copies_of_a_row_are_a_group_and_keep_its_weight(mpg):
    sample = s.bootstrap(mpg.with_weights(mpg.y))
    assert len(sample) == len(mpg)
    assert len(set(sample.groups)) == pytest.approx((1 - 1 / np.e) * len(mpg), rel=0.1)
    np.testing.assert_array_equal(sample.X, mpg.X[sample.groups])
    np.testing.assert_array_equal(sample.weights, mpg.y[sample.groups])


def test_the_copies_of_a_row_never_meet_across_folds():
    random = np.random.default_rng(0)
    noise = s.Table.from_numpy(random.normal(size=(400, 3)), random.integers(0, 2, 400))
    assert s.CA(s.cross_validation([s.KNNLearner(k=1)], s.bootstrap(noise), 5))[0] < 0.6


def test_bootstrap_draws_whole_groups(iris):
    sample = s.bootstrap(iris.with_groups(np.arange(150) // 5))
    assert len(sample) == 150
    assert not (np.bincount(sample.groups) % 5).any()


def test_bootstrap_draws_the_rows_of_a_frequency_table(titanic):
    frame = titanic.to_pandas().value_counts().reset_index()
    data = s.Table(frame, target="survived", weights="count")
    assert_same(s.bootstrap(data), s.bootstrap(data.repeat()))


def test_bootstrap_refuses_what_it_cannot_draw_from(iris):
    with pytest.raises(s.DataError, match="no rows"):
        s.bootstrap(iris[:0])
    with pytest.raises(TypeError, match="needs a Table"):
        s.bootstrap(iris.X)
    with pytest.raises(ValueError, match="seed must be"):
        s.bootstrap(iris, seed=-1)


def test_bagging_keeps_its_members_decisions(iris):
    class Wary(s.PyClassifier):
        def _predict(self, data):
            p = s.predict(self.classifier, data)
            return s.Prediction(
                logs=p.logs, values=np.where(p.probabilities[:, 2] > 1e-4, 2, p.values)
            )

    model = s.BaggedLearner(lambda data: Wary(s.NaiveLearner(data)), t=5)(iris)
    votes = sum(member(iris) == "Iris-virginica" for member in model.members)
    assert ((model(iris) == "Iris-virginica") == (votes >= 3)).all()
    assert (votes >= 3).sum() > 70


def test_bagging_ranks_rows_whose_probabilities_round_to_zero(iris):
    model = s.BaggedLearner(s.NaiveLearner(), t=5)(iris)
    answer = s.predict(model, s.Table.from_numpy(iris.X * 9, domain=iris.domain))
    assert (answer.probabilities == 0).any()
    assert np.isfinite(answer.log_probabilities).all()
