"""Learners for a discrete class, and the protocol under its Orange 2 names."""

from satsuma.classification import bayes, logreg, majority
from satsuma.protocol import Classifier, Learner, PyClassifier, PyLearner

__all__ = ["Classifier", "Learner", "PyClassifier", "PyLearner", "bayes", "logreg", "majority"]
