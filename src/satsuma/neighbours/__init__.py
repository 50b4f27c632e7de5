"""Nearest neighbours, for classes and for numbers. Read the files in this order:

    knn       the learner and its model
    distance  how far apart two rows are
    voting    how the nearest rows share a vote, and who wins a tie
    search    finding those rows quickly, which changes no answer

A *query* is a row to be predicted. A *point* is a place at which one or more training rows lie.
"""

from satsuma.neighbours.knn import KNNLearner as KNNLearner
