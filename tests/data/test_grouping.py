import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s

LABELS = st.lists(st.integers(-3, 12), min_size=20, max_size=20)
ROWS = st.lists(st.integers(0, 19), max_size=30)


def grouped(labels):
    return s.Table.from_numpy(np.zeros((len(labels), 1))).with_groups(labels)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [int, str])
@given(LABELS, ROWS, st.slices(30))
def test_any_choice_of_rows_numbers_its_groups_as_a_sort_would(kind, labels, rows, part):
    labels = list(map(kind, labels))
    chosen = grouped(labels)[rows][part]
    expected = [labels[row] for row in rows][part]
    assert chosen.groups.tolist() == expected
    assert chosen.sampling_units.tolist() == np.unique(expected, return_inverse=True)[1].tolist()


def test_a_pickle_holds_no_group_of_another_row():
    assert b"secret" not in pickle.dumps(grouped(["secret", "open"])[1:])
