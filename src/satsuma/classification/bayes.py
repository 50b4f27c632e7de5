"""Orange 2's path to naive Bayes, which is in `satsuma.naive_bayes`."""

from satsuma.naive_bayes import NaiveLearner as NaiveLearner
