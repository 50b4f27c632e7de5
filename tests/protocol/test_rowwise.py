"""The answers for single rows are collected and aligned."""

import pytest

import satsuma as s
from satsuma import GetProbabilities, GetValue
from tests.protocol.examples import (
    NOISE,
    Cautious,
    tried_with,
)


def test_a_rowwise_classifier_keeps_its_value_and_is_aligned_by_label(titanic):
    class Own(s.Learner):
        def _fit(self, data):
            return Cautious()

    rows = titanic[::100]
    for learner in (
        Own(),
        lambda data: Cautious(),
        s.SmallLearner(lambda data: Cautious().__call__),
    ):
        results = s.cross_validation([learner], rows, 2)
        assert set(results.predicted[0]) == {1}
        assert results.probabilities[0][0].tolist() == [
            0.75,
            0.25,
        ]
    assert Own(rows)(rows, mode=GetProbabilities)[0].tolist() == [0.75, 0.25]
    assert (
        Own(rows)(["crew", "adult", "male"])
        == s.PyClassifier(Cautious())({"a": "b", "n": 1})
        == "yes"
    )


def test_a_number_that_could_be_a_label_or_a_position_is_refused():
    data = s.Table(s.Domain([s.Discrete("y", ["1", "0"])]), [["1"], ["0"]])
    with pytest.raises(ValueError, match="a label as text"):
        tried_with(lambda row, mode: (0, [1, 0]), data)


def test_a_row_wise_answer_is_checked_in_the_mode_that_was_asked_for():
    class Half(s.Classifier):
        domain = NOISE.domain

        def __call__(self, row, what=GetProbabilities):
            return {"b": 1} if what == GetProbabilities else 17.5

    assert list(Half()(NOISE[0])) == Half()(NOISE, what=GetProbabilities)[0].tolist() == [0, 1]
    for rows in (NOISE[0], NOISE):
        with pytest.raises(ValueError, match="returned the value 17.5"):
            Half()(rows, GetValue)
