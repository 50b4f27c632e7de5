"""A table whose rows can be told apart, and a way to watch its splits."""

import numpy as np

import satsuma as s


def numbered(times, kind=None):
    """A table whose class is the row's number."""
    data = s.Table.from_numpy(np.zeros((len(times), 1)), np.arange(len(times), dtype=float))
    return data.with_column(kind("t") if kind else "t", times)


def rows_of(data, folds):
    """What a learner is trained and tested on in each split."""
    trained = []

    def spy(train):
        assert "t" not in [x.name for x in train.domain.features] or isinstance(folds, list)
        trained.append(train.y.tolist())
        return s.MeanLearner(train)

    found = s.cross_validation([spy], data, folds)
    return [(train, part.rows.tolist()) for train, part in zip(trained, found._parts[0])]
