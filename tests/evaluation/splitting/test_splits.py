from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from satsuma.evaluation.splitting.options import make_splits
from tests.tables import tables


def test_a_fingerprint_tells_splits_apart(heart):
    choices = [
        3,
        4,
        "gender",
        s.ForwardFolds("age"),
        s.ForwardFolds("age", gap=1),
        [([0], [2])],
        [([1], [2])],
    ]
    prints = [[make_splits(x, folds).fingerprint() for folds in choices] for x in (heart, heart[:])]
    assert prints[0] == prints[1]
    assert len(set(prints[0])) == len(choices)
    assert make_splits(heart, 3, seed=1).fingerprint() != prints[0][0]


@pytest.mark.slow
@given(tables(least=4), st.sampled_from(["folds", "one out", "curve", "proportion"]))
def test_unseen_labels_are_those_that_no_training_row_of_the_split_has(data, way):
    expected = Counter()

    def spy(train):
        def model(row, mode):
            for x in train.domain.discrete_features:
                if (label := s.Table([row])[x][0]) is not None and label not in train[x]:
                    expected[x.name, label] += 1
            return s.MajorityLearner(train)(row, mode)

        return model

    found = {
        "folds": lambda: s.cross_validation([spy], data, 3),
        "one out": lambda: s.leave_one_out([spy], data),
        "curve": lambda: s.learning_curve([spy], data, [0.5], 2)[0],
        "proportion": lambda: s.proportion_test([spy], data, repeats=1),
    }[way]()
    assert found._splits.unseen == expected
    assert ("never saw" in repr(found)) == bool(expected)
