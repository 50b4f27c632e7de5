"""What a model answered passes on unchanged."""

import numpy as np
from scipy.special import log_softmax, softmax

import satsuma as s
from satsuma import GetProbabilities
from tests.protocol.examples import (
    NOISE,
    ByTable,
    Constant,
)


def test_the_first_of_equally_probable_classes_wins(titanic):
    assert Constant(titanic.domain, [0.5, 0.5 + 1e-14])(titanic[0]) == "no"


def test_logs_margins_and_values_pass_through_wrappers_and_follow_their_labels():
    logs = np.c_[NOISE.X * 2000, np.zeros(200)]
    reverse = s.Domain(NOISE.domain.features, s.Discrete("y", ["b", "a"]))

    def answer(**parts):
        inner = ByTable(reverse, lambda rows: s.Prediction(**parts))
        return s.predict(s.PyClassifier(inner), NOISE, NOISE.domain)

    np.testing.assert_allclose(answer(logs=logs).probabilities, softmax(logs, 1)[:, ::-1])
    np.testing.assert_allclose(answer(logs=logs).log_probabilities, log_softmax(logs, 1)[:, ::-1])
    by_margin = answer(margins=logs)
    assert not by_margin.has_probabilities
    assert by_margin.margins.tolist() == logs[:, ::-1].tolist()
    assert by_margin.probabilities[:, 1].tolist() == (NOISE.X[:, 0] > 0).tolist()
    assert set(answer(logs=logs, values=np.zeros(200)).values) == {1}


def test_a_list_of_no_rows_answers_an_empty_table():
    model = ByTable(NOISE.domain, lambda rows: [[1, 0]] * len(rows))
    assert model(NOISE[:0], GetProbabilities).shape == (0, 2)
