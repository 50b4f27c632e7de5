import warnings

import numpy as np
import pytest

from tests.linear.tables import noise, score, table

pytestmark = pytest.mark.filterwarnings("ignore:.* that training never saw")


@pytest.mark.parametrize("ridge", ["auto", 0.01, 0])
def test_a_number_is_followed_for_ten_ranges_and_then_ignored_with_a_warning(kind, ridge):
    x = np.append([0, 1], np.linspace(0.3, 0.7, 198))
    model = kind(table(kind, 3 * x - 1.5, x=x), ridge=ridge)
    intercept, slope = dict(model.coefficients).values()
    assert model.limits["x"] == pytest.approx((-10, 11))
    with warnings.catch_warnings(action="error"):
        assert score(model, {"x": 11}) == pytest.approx(intercept + 11 * slope)
    with pytest.warns(UserWarning, match=f"'x' was {'ignored' if ridge else 'followed'} in 1 row"):
        far = score(model, {"x": -12})
    assert far == pytest.approx(intercept + (x.mean() if ridge else -12) * slope)


def test_a_number_that_was_constant_is_ignored_when_it_differs(kind):
    x = noise(50, 1)["n0"]
    model = kind(table(kind, x, x=x, same=np.full(50, 2.5)))
    with pytest.warns(UserWarning, match="'same' was ignored"):
        assert score(model, {"x": 1, "same": 3}) == score(model, {"x": 1, "same": 2.5})


def test_a_number_is_capped_at_its_printed_fences_with_a_warning(kind):
    x = noise(600, 1)["n0"]
    model = kind(table(kind, 2 * x, x=np.append(999999, x[1:])))
    low, high = model.limits["x"]
    assert f"are capped. Its fences: {low:g} and {high:g}." in repr(model)
    assert high < 6
    with pytest.warns(UserWarning, match="'x' was capped in 1 row"):
        capped = score(model, {"x": 7})
    assert capped == pytest.approx(model.coefficients["intercept"] + high * model.coefficients["x"])


def test_a_model_does_not_say_that_training_never_saw_its_own_training_rows(kind):
    x = np.exp(2 * noise(1500, 1)["n0"])
    data = table(kind, np.log(x), x=x)
    model = kind(data)
    assert model.limits["x"][1] < x.max()
    with warnings.catch_warnings(action="error"):
        model(data)
    with pytest.warns(UserWarning, match="never saw: 'x' was capped in 1 row"):
        model({"x": 2 * x.max()})
