"""A user's own statistic is counted once, like the built-in ones."""

from collections import Counter

import numpy as np
import pytest

import satsuma as s
from satsuma.data import scope


def spying():
    """A statistic, a learner that checks it against the plain function, and what it counted."""
    counted = []

    def plain(data, power=1):
        return np.nansum(data.X**power * data.weights[:, None], axis=0)

    @s.statistic(merge=np.add)
    def sums(data, power=1):
        counted.append(len(data))
        return plain(data, power)

    def learner(data):
        np.testing.assert_allclose(sums(data), plain(data))
        return s.MajorityLearner(data)

    return sums, learner, counted


@pytest.mark.slow
@pytest.mark.parametrize("test", [s.cross_validation, s.leave_one_out])
@pytest.mark.parametrize(
    "wrapped",
    [
        lambda x: x,
        lambda x: s.SmallLearner(x, m=1),
        lambda x: lambda data: x(data.select("petal width", "sepal width")),
    ],
)
def test_each_row_is_counted_once_through_wrappers_and_selections(iris, test, wrapped):
    _, learner, counted = spying()
    data = iris.drop("petal length").with_weights(1 + np.arange(150) % 3)
    test([wrapped(learner), wrapped(learner)], data)
    assert sum(counted) == 150


def test_inner_folds_are_counted_once_for_all_candidates(iris):
    _, learner, counted = spying()
    s.TunedLearner(s.SmallLearner(learner, scorer=lambda *_: 0), {"m": [4, 5, 6]})(iris)
    assert counted == [30] * 5 + [150]


@pytest.fixture
def one_call():
    with scope.inner():
        yield


def test_a_statistic_tells_equal_numbers_of_different_types_apart(iris, one_call):
    filled = s.statistic(merge=np.add)(lambda data, start: np.full(1, start))
    assert [filled(iris, x).dtype.kind for x in (1, 1.0, True)] == ["i", "f", "b"]
    shown = s.statistic(merge=np.add)(lambda data, x: repr(x))
    equals = [0.0, -0.0, {1: 0}, {1.0: 0}]
    assert [shown(iris, x) for x in equals] == list(map(repr, equals))


@pytest.mark.parametrize("call", [s.cross_validation, s.leave_one_out, lambda x, y: x[0](y)])
def test_an_edit_of_a_helper_takes_effect_in_the_next_call(iris, call):
    helpers, seen = {"factor": 1}, []
    rows = s.statistic(merge=np.add)(lambda data: helpers["factor"] * len(data))

    class Scaled(s.Scorer):
        def _score(self, feature, data):
            return helpers["factor"]

    def learner(data):
        seen.append((rows(data) / len(data), Scaled()(0, data), Scaled().rank(data)["petal width"]))
        return s.MajorityLearner(data)

    for factor in (1, 2):
        helpers["factor"] = factor
        seen.clear()
        call([learner], iris)
        assert set(seen) == {(factor,) * 3}


def test_arguments_are_part_of_the_key_by_content(iris, one_call):
    sums, _, counted = spying()
    powers = np.ones(4)
    first = sums(iris, powers)
    assert sums(iris, powers.copy()) is first
    assert len(counted) == 1
    powers[0] = 2
    assert (
        sums(iris, powers)[0]
        == sums(iris, power=2)[0]
        == pytest.approx(iris.X[:, 0] @ iris.X[:, 0])
    )
    assert sums(iris.with_weights(np.full(150, 2)))[1] == pytest.approx(2 * first[1])


def test_nobody_can_change_a_result_whatever_holds_it(iris):
    def add_in_place(first, second):
        first["classes"].update(second["classes"])
        return {"classes": first["classes"], "rows": [first["rows"][0] + second["rows"][0]]}

    @s.statistic(merge=add_in_place)
    def sizes(data):
        return {"classes": Counter(data["iris"]), "rows": [np.array([len(data)])]}

    def meddler(data):
        found = sizes(data)
        assert found["classes"] == Counter(data["iris"])
        assert found["rows"][0] == len(data)
        found["classes"].clear()
        with pytest.raises(ValueError, match="read-only"):
            found["rows"][0] += 1
        return s.MajorityLearner(data)

    assert s.CA(s.cross_validation([meddler, meddler], iris)) == pytest.approx([1 / 3] * 2)


def test_merge_must_be_a_function():
    with pytest.raises(TypeError, match="such as np.add"):
        s.statistic(merge="sum")


def test_a_statistic_takes_a_table_first():
    with pytest.raises(TypeError, match="sums> takes a Table first"):
        spying()[0](np.ones(3))


def test_leave_one_out_stays_nearly_linear_when_the_cache_cannot_hold_every_row(iris, monkeypatch):
    _, learner, counted = spying()
    monkeypatch.setattr(scope, "_LEAST_BUDGET", 10_000)
    s.leave_one_out([learner], iris)
    assert 150 < sum(counted) <= 150 * np.ceil(np.log2(150))
