"""Learners and comparisons that the tests share."""

import numpy as np

import satsuma as s

FOUR = [s.NaiveLearner(), s.SmallLearner(m=1), s.SmallLearner(m=2, name="two"), s.MajorityLearner()]


def of_scores(scores, score=s.CA):
    tables, learners = np.shape(scores)
    names = list("abcdefghijklmno"[:learners]), [f"t{at}" for at in range(tables)]
    return s.Comparison(*names, score, np.array(scores, float), {}, {}, "folds")


def fragile(data):
    if data.name == "zoo":
        raise RuntimeError("too many legs")
    return s.NaiveLearner(data)
