import pickle

import numpy as np
import pytest

from satsuma import DataError, Discrete, Distribution, Value

SEX = Discrete("sex", ["female", "male"])


def test_a_distribution_is_indexed_by_position_label_or_value():
    p = Distribution(SEX, [0.25, 0.75])
    assert p[1] == p["male"] == p[Value(SEX, 1)] == 0.75


def test_a_distribution_converts_to_a_list_and_an_array():
    p = Distribution(SEX, [0.25, 0.75])
    assert list(p) == np.asarray(p).tolist() == [0.25, 0.75]


def test_a_distribution_equals_its_copy():
    p = Distribution(SEX, [0.25, 0.75])
    assert len({p, pickle.loads(pickle.dumps(p))}) == 1


def test_a_distribution_needs_a_probability_for_each_value():
    with pytest.raises(DataError, match="2 values"):
        Distribution(SEX, [1])


def test_a_distribution_completes_its_labels_in_ipython():
    assert Distribution(SEX, [0.25, 0.75])._ipython_key_completions_() == ["female", "male"]
