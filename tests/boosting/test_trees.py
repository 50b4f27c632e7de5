"""Satsuma's arrays against LightGBM's own trees."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from satsuma.boosting.growing import Fold, Problem
from satsuma.boosting.reading import read_trees

ROUNDS = 4


@st.composite
def grown(draw, unknown_shares=(0, 0.2)):
    """A table with labels and numbers, its problem, two boosters, and their arrays."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    rows = draw(st.sampled_from([300, 12]))
    classes = draw(st.sampled_from([0, 2, 3, 7]))
    counts = [2, 4, 12, 200]
    labels = random.integers(counts, size=(rows, 4)) // [1, 1, 1, 10] * [1, 1, 1, 10]
    numbers = random.normal(size=(rows, 3)).round(1) * [1, 1e-9, 1] + [0, 0, 1e9]
    X = np.hstack([labels, numbers])
    X[random.random(X.shape) < draw(st.sampled_from(unknown_shares))] = np.nan
    y = np.sin(1e10 * np.nan_to_num(X, nan=0.3)).sum(axis=1)
    features = [s.Discrete(name, range(count)) for name, count in zip("gcea", counts)]
    features += [s.Continuous(name) for name in "fbd"]
    if classes:
        data = s.Table.from_numpy(
            X, y // 1 % classes, s.Domain(features, s.Discrete("y", range(7)))
        )
    else:
        data = s.Table.from_numpy(X, y, s.Domain(features, s.Continuous("y")))
    data = data.with_weights(random.lognormal(sigma=draw(st.sampled_from([0, 1])), size=rows))

    problem = Problem(data, draw(st.sampled_from([8, 2, 31])), rate=0.3)
    halves = np.arange(rows).reshape(2, -1)
    boosters = problem.boosters([Fold(*halves), Fold(*halves[::-1])])
    for booster in boosters * ROUNDS:
        booster.grow()
    trees, _ = read_trees(boosters, ROUNDS, problem.coding, data.domain)
    return data, problem, boosters, trees


@pytest.mark.slow
@given(grown())
def test_the_arrays_give_the_scores_that_lightgbm_gives(case):
    data, problem, boosters, trees = case
    shuffled = np.random.default_rng(0).permuted(data.X, axis=0)
    for rows in data, data[:1], s.Table.from_numpy(shuffled, data.y, data.domain):
        expected = [booster.scores(problem.coding.matrix(rows), ROUNDS) for booster in boosters]
        np.testing.assert_allclose(trees.scores(rows), expected, atol=1e-12)


def walked(node, row):
    """A tree's answer, where an unknown takes both branches by their training weights."""
    if "leaf_value" in node:
        return node["leaf_value"]
    children = node["left_child"], node["right_child"]
    x = row[node["split_feature"]]
    if np.isnan(x) or (node["decision_type"] == "==" and x < 0):
        weights = [child.get("internal_weight", child.get("leaf_weight")) for child in children]
        return np.average([walked(child, row) for child in children], weights=weights)
    if node["decision_type"] == "==":
        goes_right = str(int(x)) not in node["threshold"].split("||")
    else:
        goes_right = x > node["threshold"]
    return walked(children[int(goes_right)], row)


@given(grown(unknown_shares=[0]))
@pytest.mark.slow
def test_an_undecided_row_takes_both_branches_as_the_training_rows_did(case):
    data, problem, (booster, _), trees = case
    X = np.where(np.random.default_rng(0).random((5, 7)) < 0.4, np.nan, data.X[:5])
    rows = s.Table.from_numpy(X, data.y[:5], data.domain)
    for row, found in zip(problem.coding.matrix(rows), trees.scores(rows)[0]):
        answers = [walked(root, row) for root in booster.trees(ROUNDS)]
        expected = booster.start + np.reshape(answers, (-1, len(found))).sum(axis=0)
        np.testing.assert_allclose(found, expected, atol=1e-6)  # shares have single precision


def test_memory_does_not_grow_with_rows_times_trees(mpg):
    model = s.GradientBoostingLearner(most_rounds=40)(mpg)

    def peak(count):
        rows = mpg[np.arange(count) % len(mpg)]
        tracemalloc.start()
        model(rows)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    bytes_for_a_row = (peak(25_000) - peak(5_000)) / 20_000
    assert bytes_for_a_row < 40
