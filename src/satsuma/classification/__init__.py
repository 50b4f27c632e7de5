"""Learners for a discrete class, and the protocol under its Orange 2 names."""

from satsuma.classification import bayes as bayes
from satsuma.classification import knn as knn
from satsuma.classification import logreg as logreg
from satsuma.classification import majority as majority
from satsuma.classification import tree as tree
from satsuma.classification.bayes import NaiveLearner as NaiveLearner
from satsuma.classification.majority import MajorityLearner as MajorityLearner
from satsuma.classification.tree import TreeClassifier as TreeClassifier
from satsuma.protocol import Classifier as Classifier
from satsuma.protocol import Learner as Learner
from satsuma.protocol import PyClassifier as PyClassifier
from satsuma.protocol import PyLearner as PyLearner
