"""Models and results that the tests of scores share."""

import numpy as np
from hypothesis import strategies as st

import satsuma as s

TWO = {"naive": s.NaiveLearner(), "small": s.SmallLearner(m=2)}


class Echo(s.Classifier):
    """Its answers are its features."""

    def __init__(self, data):
        self.domain = data.domain

    def _predict(self, data):
        return data.X if data.X.shape[1] > 1 else data.X[:, 0]


class Margins(Echo):
    def _predict(self, data):
        return s.Prediction(margins=data.X)


class Labels(Echo):
    def _predict(self, data):
        return s.Prediction(values=data.X.argmax(axis=1))


@st.composite
def results(draw, classes=(2, 3, 4)):
    """Three folds that hold every class, each class predicted at least once, and many ties."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    count = draw(st.sampled_from(classes))
    odds = random.integers(1, 5, (48, count)) + 9.0 * np.eye(48, count)
    X = odds / odds.sum(axis=1, keepdims=True) if count > 1 else random.normal(size=(48, 1))
    y = random.permutation(np.arange(48) % count) if count > 1 else random.normal(size=48)
    weights = random.random(48) + 0.1 if draw(st.booleans()) else None
    return s.cross_validation([Echo], s.Table.from_numpy(X, y).with_weights(weights), 3)


def by_fold(found, measure, answers):
    folds = (found.folds == fold for fold in range(3))
    return [measure(found.actual[x], answers[x], sample_weight=found.weights[x]) for x in folds]


def labelled(labels, counts):
    y = np.repeat(labels, counts)
    return s.Table.from_numpy(np.random.default_rng(0).normal(size=(len(y), 1)), y)


def normal_classes(sizes, distance=1.0, seed=0):
    y = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=len(y))
    return s.Table.from_numpy((distance * y + noise)[:, None], y)


def width(score, results):
    low, high = score.interval(results)[0]
    return high - low
