"""Nearest neighbours, for classes and for numbers."""

from satsuma.neighbours.knn import KNNLearner as KNNLearner
