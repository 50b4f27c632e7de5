import pickle
import sys

import numpy as np
import pytest

from satsuma.evaluation.running.pickling import Raised
from tests.evaluation.running.cases import TooFew


class Made(OSError):
    def __new__(cls, first, second):
        return super().__new__(cls)

    def __init__(self, first, second):
        super().__init__(first + second)


def test_the_members_of_a_group_of_errors_travel_as_themselves():
    arrived = pickle.loads(pickle.dumps(Raised(ExceptionGroup("all", [TooFew(5, 2)]))))
    assert arrived.message == "all"
    assert arrived.exceptions[0].needed == 5


def test_an_error_whose_class_only_the_worker_has_arrives_as_its_text(monkeypatch):
    packed = pickle.dumps(Raised(TooFew(5, 2)))
    monkeypatch.setitem(sys.modules, TooFew.__module__, None)
    assert "TooFew: needs 5 rows" in str(pickle.loads(packed))


@pytest.mark.parametrize(
    "error",
    [
        TooFew(5, 2),
        Made("a", "b"),
        FileNotFoundError(2, "No", "m.txt"),
        KeyError("a"),
        np.exceptions.AxisError(2, 1),
    ],
)
def test_an_error_travels_as_itself(error):
    arrived = pickle.loads(pickle.dumps(Raised(error)))
    assert (type(arrived), str(arrived), arrived.args) == (type(error), str(error), error.args)
