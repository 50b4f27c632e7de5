import numpy as np
import pytest

import satsuma as s
from tests.checking.planted import (
    by_name,
    known_cells,
    merged,
    shortcut,
)


@pytest.mark.slow
@pytest.mark.parametrize("learner", [merged(np.add), known_cells(by_name), shortcut(True)])
def test_sound_shortcuts_pass(learner):
    assert "merged from folds" in repr(s.check_learner(learner, tables=8))
