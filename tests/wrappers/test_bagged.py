import numpy as np
import pytest

import satsuma as s


def test_bagging_is_seeded_averages_and_carries_weights(mpg):
    models = [s.BaggedLearner(s.MeanLearner, t=30, seed=seed)(mpg, mpg.y) for seed in (0, 0, 1)]
    means = [float(model(mpg[0])) for model in models]
    assert means[0] == means[1] != means[2]
    assert means[0] == pytest.approx(np.mean([member.mean for member in models[0].members]))
    assert means[0] == pytest.approx(np.average(mpg.y, weights=mpg.y), abs=0.3)


def test_bagging_keeps_its_members_decisions_and_their_order_of_rows(iris):
    class Wary(s.PyClassifier):
        def _predict(self, data):
            p = s.predict(self.classifier, data)
            return s.Prediction(
                logs=p.logs, values=np.where(p.probabilities[:, 2] > 1e-4, 2, p.values)
            )

    model = s.BaggedLearner(lambda data: Wary(s.NaiveLearner(data)), t=5)(iris)
    votes = sum(member(iris) == "Iris-virginica" for member in model.members)
    assert ((model(iris) == "Iris-virginica") == (votes >= 3)).all() and (votes >= 3).sum() > 70
    answer = s.predict(model, s.Table.from_numpy(iris.X * 9, domain=iris.domain))
    assert (answer.probabilities == 0).any() and np.isfinite(answer.log_probabilities).all()
