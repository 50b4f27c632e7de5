import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satsuma as s
from tests.linear.tables import noise, score, table

pytestmark = pytest.mark.filterwarnings("ignore:.* that training never saw")


@pytest.mark.parametrize("seconds", [600, 1])
def test_a_small_difference_between_two_large_features_is_found(kind, seconds):
    random = np.random.default_rng(0)
    start = 1.7e9 + random.uniform(0, 3e7, 600)
    lasted = random.exponential(1, 600)
    label = np.where(np.arange(600) == 0, "rare", "common")
    data = table(kind, 3 * lasted - 3, start=start, end=start + seconds * lasted, label=label)
    assert kind(data).coefficients["end"] * seconds == pytest.approx(3, abs=0.6)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.integers(0, 99), st.sampled_from([1, 2, 5]), st.sampled_from([40, 1500]))
def test_rounding_between_a_total_and_its_parts_is_not_learned(kind, seed, digits, rows):
    a, b, other = np.random.default_rng(seed).normal(50, 10, (3, rows))
    parts = {"a": a.round(digits), "b": b.round(digits), "total": (a + b).round(digits)}
    model = kind(table(kind, (a - 50) / 10, seed, **parts, other=other))
    assert abs(model.coefficients["total"]) < 0.3
    assert "left out as noise" in repr(model)
    assert np.isfinite(model.standard_errors["other"])


def test_a_real_difference_is_kept_beside_rounding_and_counts_only_where_it_is_known(kind):
    random = np.random.default_rng(0)
    start = 1.7e9 + random.uniform(0, 3e7, 600)
    lasted = random.normal(size=600)
    a, b = random.normal(size=(2, 600))
    columns = {"start": start, "end": start + lasted, "a": a, "b": b, "total": (a + b).round(2)}
    data = table(kind, lasted + a, **columns)
    model = kind(data.with_groups(np.arange(600) % 4))
    assert model.coefficients["end"] == pytest.approx(1, abs=0.3)
    assert "left out as noise" in repr(model)
    assert "between 'start', 'end'" in repr(model)
    row = {name: column[0] for name, column in columns.items()}
    for cell in ({"end": None}, {"start": None}, {"end": 1e15}):
        assert score(model, row | cell) == pytest.approx(a[0], abs=0.6)
    assert abs(score(model, row | {"total": None})) < 3


def test_a_difference_far_beyond_its_range_is_ignored_though_its_numbers_are_in_theirs(kind):
    random = np.random.default_rng(0)
    start, lasted, a = random.uniform(0, 3e7, 600), *random.normal(size=(2, 600))
    data = table(kind, lasted + a, start=start, end=start + lasted, a=a)
    model = kind(data)
    row = {"start": 1e6, "a": 1}
    assert score(model, row | {"end": 1e6 + 9}) == pytest.approx(10, abs=3)
    imputing = s.PreprocessedLearner(kind(), [s.Impute()])(data)
    for asked, end in (model, 2e6), (imputing, None):
        with pytest.warns(UserWarning, match="between 'start' and 'end' was ignored in 1 row"):
            assert score(asked, row | {"end": end}) == pytest.approx(1, abs=0.5)


def test_a_rare_label_is_no_nearly_constant_combination(kind):
    x = noise(6000, 1)["n0"]
    label = np.where(np.arange(6000) < 4, "rare", "common")
    assert "noise" not in repr(kind(table(kind, x, x=x, label=label)))


def test_a_small_difference_from_a_label_counts_only_where_the_label_is_known(kind):
    random = np.random.default_rng(0)
    day = random.integers(0, 8, 600)
    hour = random.normal(size=600)
    data = table(kind, 2 * hour, day=np.array(list("abcdefgh"))[day], time=1000 * day + hour)
    model = kind(data[data["day"] != "h"])
    assert score(model, ["a", 1.0]) == pytest.approx(2, abs=0.6)
    for day in (None, "h", "new"):
        assert abs(score(model, [day, 1.0])) < 1
