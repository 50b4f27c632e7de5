"""What a learner and a classifier are, and the one driver that predicts for all of them."""

from satsuma.protocol.classifier import Classifier, PyClassifier, predict
from satsuma.protocol.learner import Learner, PyLearner, fit
from satsuma.protocol.prediction import GetBoth, GetProbabilities, GetValue, Prediction

__all__ = [
    "Classifier",
    "GetBoth",
    "GetProbabilities",
    "GetValue",
    "Learner",
    "Prediction",
    "PyClassifier",
    "PyLearner",
    "fit",
    "predict",
]
