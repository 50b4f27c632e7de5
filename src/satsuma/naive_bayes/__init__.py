"""Naive Bayes. `bayes.py` is the place to start."""

from satsuma.naive_bayes.bayes import NaiveLearner as NaiveLearner
