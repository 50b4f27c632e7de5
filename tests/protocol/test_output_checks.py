"""An answer that breaks the protocol is refused."""

import numpy as np
import pytest

import satsuma as s
from tests.protocol.examples import (
    NOISE,
    ByTable,
    Constant,
)


@pytest.mark.parametrize(
    ("p", "message"),
    [
        ([1, 0, 0], "wrong shape"),
        ([np.nan, 1], "NaN"),
        ([-0.5, 1.5], "negative"),
        ([0.5, 0.6], "sum to 1"),
        (["a", "b"], "not an array of numbers"),
    ],
)
def test_bad_output_is_refused_and_the_classifier_named(titanic, p, message):
    for rows in (titanic[0], titanic):
        with pytest.raises(ValueError, match=f"'Constant' returned.*{message}"):
            Constant(titanic.domain, p)(rows)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({}, "returned nothing"),
        ({"logs": [[np.nan, 0]]}, "logs with NaN"),
        ({"logs": [[-np.inf, -np.inf]]}, "no finite one"),
        ({"margins": [[np.nan, 0]]}, "NaN among its margins"),
        ({"margins": [0.5]}, "wrong shape"),
        ({"values": [2]}, "not the position of a class"),
        ({"values": [0.5]}, "not the position of a class"),
    ],
)
def test_a_bad_prediction_is_refused(parts, message):
    with pytest.raises(ValueError, match=message):
        ByTable(NOISE.domain, lambda rows: s.Prediction(**parts))(NOISE[0])
