import numpy as np
import pytest

import satsuma as s
from tests.linear.tables import noise, score, table

pytestmark = pytest.mark.filterwarnings("ignore:.* that training never saw")


@pytest.mark.parametrize("count, wild", [(1, 999999), (1, -1e30), (30, 999), (30, -9999)])
def test_wild_values_do_not_hide_a_feature(kind, count, wild):
    x = noise(600, 1)["n0"]
    model = kind(table(kind, 2 * x, x=np.where(np.arange(600) < count, wild, x)))
    assert model.coefficients["x"] == pytest.approx(2, abs=0.4)
    assert abs(score(model, {"x": wild})) < 12
    assert "Wild values of 'x'" in repr(model)


def test_a_long_tail_is_capped_only_where_the_class_does_not_follow_it():
    x = np.exp(2 * noise(600, 1)["n0"])
    kind = s.LinearRegressionLearner
    assert kind(table(kind, x, x=x)).coefficients["x"] == pytest.approx(1, abs=0.01)
    assert "are capped" in repr(kind(table(kind, np.minimum(x, 30), x=x)))
