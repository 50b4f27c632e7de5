"""Well-known methods as an author first writes them: sound, but without the facts stated."""

import numpy as np
from scipy.special import softmax

import satsuma as s
from tests.checking.learners import Encoded, Kernel, Model, Slipping, Tree


class Boosting(Slipping):
    """Gradient boosting of stumps, on the squared error or the log loss."""

    rounds = 8

    def learn(self, data, Y, w):
        is_regression = self.task == "regression"
        mean = np.average(Y, 0, w)
        start = mean if is_regression else np.log(mean + 1e-12)
        sums = np.tile(start, (len(Y), 1))
        stumps = []
        for _ in range(self.rounds):
            residuals = Y - (sums if is_regression else softmax(sums, 1))
            if self.slip == "flips the gradient":
                residuals = -residuals
            (stump,) = Tree(depth=1).learn(data, residuals, w)
            stumps.append(stump)
            sums = sums + self.step() * Tree().answer(data, stump)
        return start, stumps

    def step(self):
        return 3 if self.slip == "steps too far" else 0.5

    def answer(self, data, start, stumps):
        sums = start + self.step() * sum(Tree().answer(data, stump) for stump in stumps)
        return sums if self.task == "regression" else softmax(sums, 1)


class Forest(Slipping):
    """Each member gets a sample of the rows and half of the columns."""

    def _fit(self, data):
        random = np.random.default_rng(0)
        features = data.domain.features
        members = []
        for _ in range(4):
            columns = random.permutation(len(features))[: len(features) // 2 + 1]
            sample = data[random.integers(len(data), size=len(data))]
            members.append(Kernel()(sample.select([features[at] for at in columns])))
        return Model(data.domain, self, members)

    def answer(self, data, *members):
        return np.mean([s.predict(member, data).probabilities for member in members], axis=0)


class Perceptron(Encoded):
    """It takes the rows in turn, and has no use for weights."""

    def learn(self, data, Y, w):
        X = np.column_stack([np.ones(len(Y)), data.X])
        beta = np.zeros((X.shape[1], Y.shape[1]))
        for x, y in [*zip(X, Y)] * 3:
            beta += 0.1 * np.outer(x, y - softmax(x @ beta))
        return beta, Y.any(axis=0)

    def answer(self, data, beta, present):
        return softmax(np.where(present, beta[0] + data.X @ beta[1:], -np.inf), 1)


class FewRows(Kernel):
    """It blends in the prior, the more the fewer rows it has."""

    def answer(self, data, X, Y, w):
        share = 1 / (1 + len(w))
        return (1 - share) * super().answer(data, X, Y, w) + share * np.average(Y, 0, w)


class GeometricMean(s.Learner):
    """For a positive class and discrete features: the mean of each label's mean logarithm."""

    def _fit(self, data):
        logs = np.log(data.y)
        by_label = [
            {
                label: np.average(logs[data[x] == label], weights=data.weights[data[x] == label])
                for label in x.values
                if (data[x] == label).any()
            }
            for x in data.domain.features
        ]
        return GeometricModel(data.domain, by_label, np.average(logs, weights=data.weights))


class GeometricModel(s.Classifier):
    def __init__(self, domain, by_label, overall):
        self.domain = domain
        self.by_label = by_label
        self.overall = overall

    def _predict(self, data):
        pairs = zip(data.domain.features, self.by_label)
        logs = [[means.get(label, self.overall) for label in data[x]] for x, means in pairs]
        return np.exp(np.mean(logs, axis=0))


class Backwards(Kernel):
    """The far rows get the votes."""

    def answer(self, data, X, Y, w):
        votes = w * (1 + self.distances(data, X))
        return votes @ Y / votes.sum(axis=1, keepdims=True)


class Costs(s.Wrapper):
    """Chooses the cheapest of two classes. With `slip`, it takes the dearest."""

    own_decisions = True

    def __init__(self, learner, slip=False, only_labels=False):
        self.learner = learner
        self.slip = slip
        self.only_labels = only_labels

    def _fit(self, data):
        return Cheapest(data.domain, self.fit_base(data), self.slip, self.only_labels)


class Cheapest(s.Classifier):
    def __init__(self, domain, model, slip, only_labels):
        self.domain = domain
        self.model = model
        self.slip = slip
        self.only_labels = only_labels

    def _predict(self, data):
        p = s.predict(self.model, data, self.domain).probabilities
        costs = p @ np.array([[0, 1], [5, 0]])
        values = costs.argmax(axis=1) if self.slip else costs.argmin(axis=1)
        return s.Prediction(None if self.only_labels else p, values=values)
