"""Trees and neighbours of format 3. That they predict as they did is tested with all the others."""

import numpy as np
import pytest

import satsuma as s
from tests.tables import ROOT

STORED = ROOT / "tests" / "stored"


@pytest.mark.filterwarnings("ignore:Labels that")
@pytest.mark.parametrize("name", ["tree", "knn", "tuned"])
def test_an_old_model_can_be_saved_again(name, heart, tmp_path):
    model = s.load(STORED / f"{name}-3.zip")
    s.save(model, tmp_path / "again")
    again = s.load(tmp_path / "again")
    np.testing.assert_array_equal(s.predict(again, heart).numbers, s.predict(model, heart).numbers)


def test_an_old_tree_still_says_where_unknowns_went():
    tests = [rule.test for rule in s.load(STORED / "regression_tree-3.zip").rules()]
    assert "<= 139.5 or unknown" in tests
    assert "> 139.5" in tests


def test_an_old_tree_shows_nothing_that_it_did_not_keep():
    model = s.load(STORED / "tree-3.zip")
    assert "observed" not in repr(model)
    assert "after shrinking" in s.plot_tree(model).texts[0].get_text()
