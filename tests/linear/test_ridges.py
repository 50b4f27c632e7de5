import numpy as np
import pytest

import satsuma as s
from tests.linear.tables import noise, score, table


@pytest.mark.slow
def test_plenty_of_rows_keep_the_plain_fit_and_few_get_a_ridge(kind):
    columns = noise(30_000, 40)
    data = table(kind, 2 * columns["n0"], **columns)
    assert kind(data).ridge == 0
    assert "plain fit" in repr(kind(data[:3000]))
    model = kind(data[:80])
    assert f"ridge={model.ridge:g}" in repr(model)
    assert np.std(score(model, data) - 2 * columns["n0"]) < 1.8


def test_a_nearly_separable_table_gets_a_ridge_however_many_its_rows():
    x = np.linspace(-1, 1, 3000)
    assert s.LogRegLearner(s.Table.from_numpy(x[:, None], (x > 0) * 1)).ridge > 0
