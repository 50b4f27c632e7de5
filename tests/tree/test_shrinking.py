"""What a tree's nodes answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from satsuma import GetProbabilities
from tests.tree.cases import awkward_tables, rules_with_rows, table

SHRINKS = st.sampled_from(["auto", 3, 1e6])


def test_each_split_moves_the_answer_by_its_share_of_the_evidence(titanic):
    y = titanic.y
    model = s.TreeLearner(2, shrink=100)(titanic)
    women = titanic["sex"] == "female"
    third = women & (titanic["status"] == "third")
    expected = y.mean() + (y[women].mean() - y.mean()) * 2201 / 2301
    expected += (y[third].mean() - y[women].mean()) * 470 / 570
    assert model(["third", "adult", "female"], GetProbabilities)["yes"] == pytest.approx(expected)


def test_shrink_counts_rows_and_not_their_weights():
    data = table(x=[0.0] * 4 + [1.0] * 4, y=[0.5, 1, 2, 3, 1.5, 2, 3, 4])
    data = data.with_weights([90.5, 1, 1, 1, 1, 1, 1, 1])
    root, _, right = s.TreeLearner(data, shrink=2).rules()
    assert right.answer == pytest.approx(root.observed + (right.observed - root.observed) * 8 / 10)


@pytest.mark.parametrize(("column", "low", "high"), [(0, 0, 5), (2, 60, 100)])
def test_it_shrinks_little_on_clean_classes_and_much_on_noise(column, low, high):
    X = np.random.default_rng(0).normal(size=(400, 3))
    assert low < s.TreeLearner(s.Table.from_numpy(X[:, :2], 1 * (X[:, column] > 0))).shrink <= high


def test_it_fits_a_small_clean_table():
    lenses = s.Table("lenses")
    assert s.CA(s.test_on_data([s.TreeLearner(lenses)], lenses))[0] > 0.85


@pytest.mark.slow
@given(awkward_tables(classes=[0]), SHRINKS)
def test_answers_lie_within_the_range_of_the_class(data, shrink):
    model = s.TreeLearner(data, shrink=shrink)
    answers = [*model(data), *(rule.answer for rule in model.rules())]
    assert data.y.min() <= min(answers) <= max(answers) <= data.y.max()


@pytest.mark.slow
@given(awkward_tables(classes=[0], weighted=[False]), SHRINKS)
def test_a_number_is_within_four_standard_errors_of_its_rows(data, shrink):
    for rule, own, above in rules_with_rows(s.TreeLearner(data, shrink=shrink), data):
        borrowed = max(10 - rule.rows / 4, 0)
        variance = np.average(
            [data.y[own].var(), data.y[above].var()], weights=[rule.rows, borrowed]
        )
        assert abs(rule.answer - data.y[own].mean()) <= 4 * np.sqrt(variance / rule.rows) + 1e-6


@pytest.mark.slow
@given(awkward_tables(classes=[2, 5]), SHRINKS)
def test_a_probability_is_within_four_standard_errors_of_its_rows(data, shrink):
    for rule in s.TreeLearner(data, shrink=shrink).rules():
        # No frequencies have an impurity of 1, and one class has at most half a change's square.
        assert abs(rule.probability - rule.observed) <= 4 * np.sqrt(0.5 / rule.rows)


@pytest.mark.parametrize("rows", [30, 60, 200])
def test_a_rule_that_its_rows_obey_without_exception_is_followed(rows):
    position = np.arange(20_000)
    gene = position < 4 * rows
    drug = position % 4 == 0
    reacts = (gene & drug) | (np.random.default_rng(0).random(20_000) < 0.05)
    data = table(gene=gene, drug=drug, reaction=np.where(reacts, "yes", "no"))
    assert (s.TreeLearner(data)(data[gene & drug]) == "yes").all()


def test_a_wild_value_in_the_class_leaves_most_answers_alone():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 3))
    y = 3 * X[:, 0] + random.normal(size=600)
    y[7] = 999_999
    data = s.Table.from_numpy(X, y)
    assert np.median(abs(s.TreeLearner(data[:300])(data[300:]) - y[300:])) < 1.5


def test_a_wild_value_in_one_leaf_does_not_move_the_large_leaf_beside_it():
    random = np.random.default_rng(0)
    X = random.integers(0, 2, (2000, 4))
    y = 5 * X[:, 0] + random.normal(size=2000)
    data = s.Table.from_numpy(X, np.append(999_999, y[1:]))
    is_unlike = (X[0] != X).any(axis=1)
    assert abs(s.TreeLearner(data)(data) - y)[is_unlike].max() < 20


@pytest.mark.slow
@given(st.integers(0, 397), st.sampled_from([999_999, -999_999]))
def test_a_wild_value_in_the_class_spoils_only_the_answers_of_a_few_rows(row, wild):
    cars = s.Table("auto-mpg")
    y = np.where(np.arange(398) == row, wild, cars.y)
    answers = s.TreeLearner(s.Table.from_numpy(cars.X, y, cars.domain))(cars)
    assert np.count_nonzero(abs(answers - cars.y) > 20) <= 15
