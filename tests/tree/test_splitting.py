"""Which splits a tree finds."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import satsuma as s
from satsuma.tree import columns
from tests.tree.cases import awkward_tables, table, yes_or_no


@pytest.mark.parametrize("of_flags", [False, True])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_without_shrinking_it_is_scikit_learns_tree(classes, of_flags):
    random = np.random.default_rng(0)
    # Every column offers as many cuts, so that all pay the same price.
    X = 1.0 * (random.random((2000, 12)) < 0.2) if of_flags else random.normal(size=(2000, 3))
    weights = random.uniform(1, 3, 2000)
    y = X[:, 0] + np.sin(3 * X[:, 1]) + random.normal(size=2000)
    y = np.digitize(y, [-1, 0, 1][: classes - 1]) if classes else y
    peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(max_depth=3)
    peer.fit(X, y, weights)
    data = s.Table.from_numpy(X, y)
    ours = s.predict(s.TreeLearner(3, least=0, shrink=0)(data, weights), data).numbers
    np.testing.assert_allclose(ours, (peer.predict_proba if classes else peer.predict)(X))


def test_it_finds_the_best_subset_of_labels():
    random = np.random.default_rng(0)
    x = random.integers(0, 7, 300)
    y = random.normal(size=7)[x] + random.normal(size=300)
    domain = s.Domain([s.Discrete("x", range(7))], s.Continuous("y"))
    data = s.Table.from_numpy(x[:, None], y, domain)
    sides = [(subset >> x) % 2 == 1 for subset in range(1, 64)]
    best = min(y[side].var() * side.sum() + y[~side].var() * (~side).sum() for side in sides)
    assert ((s.TreeLearner(1, shrink=0)(data)(data) - y) ** 2).sum() == pytest.approx(best)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("labels", "classes"), [(5, 2), (50, 2), (300, 2), (None, 2), (50, 6), (300, 6), (None, 6)]
)
def test_noise_with_many_values_is_chosen_no_more_often_than_noise_with_two(labels, classes):
    many = s.Continuous("many") if labels is None else s.Discrete("many", range(labels))
    domain = s.Domain([s.Discrete("two", [0, 1]), many], s.Discrete("y", range(classes)))
    random = np.random.default_rng(0)
    chosen = []
    for _ in range(40):
        X = np.column_stack([random.integers(0, 2, 300), random.permutation(300) % (labels or 300)])
        data = s.Table.from_numpy(X, random.integers(0, classes, 300), domain)
        chosen.append(s.TreeLearner(1)(data).rules()[1].feature)
    assert chosen.count("many") <= 20


def test_thousands_of_labels_are_used_if_they_tell_the_class_and_ids_are_not():
    random = np.random.default_rng(0)
    place = random.integers(0, 2000, 20_000)
    features = [s.Discrete("place", range(2000)), s.Discrete("id", range(20_000))]
    data = yes_or_no(features, [place, np.arange(20_000)], random.integers(0, 2, 2000)[place])
    assert [rule.feature for rule in s.TreeLearner(data).rules()] == ["", "place", "place"]


@pytest.mark.slow
@given(awkward_tables().filter(lambda data: len(data) > 100), st.booleans())
def test_a_column_of_ids_is_never_used_not_even_in_a_bootstrap_sample(data, is_drawn):
    data = data.with_column(s.Discrete("id", range(len(data))), range(len(data)))
    model = s.TreeLearner(s.bootstrap(data) if is_drawn else data)
    assert "id" not in {rule.feature for rule in model.rules()}


def test_a_label_that_decides_among_many_classes_is_used():
    product = np.repeat(np.arange(60), 10)
    data = table(product=[f"p{n}" for n in product], aisle=[f"a{n % 12}" for n in product])
    assert s.CA(s.cross_validation([s.TreeLearner()], data, folds=5))[0] > 0.99


@pytest.mark.slow
@given(st.integers(2, 40), st.integers(1, 3), st.integers(4, 12), st.integers(0, 99))
def test_any_label_that_decides_the_class_is_followed(classes, labels_each, rows_each, seed):
    random = np.random.default_rng(seed)
    label = np.arange(classes * labels_each).repeat(rows_each)
    X = np.column_stack([label, random.normal(size=len(label))])
    features = [s.Discrete("x", range(classes * labels_each)), s.Continuous("noise")]
    domain = s.Domain(features, s.Discrete("y", range(classes)))
    data = s.Table.from_numpy(X, label % classes, domain)
    assert (s.TreeLearner(data)(data) == data["y"]).all()


def test_it_learns_what_no_single_split_shows():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    data = s.Table.from_numpy(X, 1 * (X.prod(axis=1) > 0))
    assert s.CA(s.cross_validation([s.TreeLearner()], data, 2))[0] > 0.95


@pytest.mark.parametrize(("features", "labels"), [(2, 2), (3, 2), (2, 3), (2, 5), (2, 9), (2, 12)])
def test_labels_whose_means_tie_are_split(features, labels):
    X = np.array(list(itertools.product(range(labels), repeat=features)) * 20)
    variables = [s.Discrete(f"x{at}", range(labels)) for at in range(features)]
    domain = s.Domain(variables, s.Discrete("y", range(labels)))
    data = s.Table.from_numpy(X, X.sum(axis=1) % labels, domain)
    assert (s.TreeLearner(data)(data) == data["y"]).all()


@pytest.mark.parametrize(("labels", "is_balanced"), [(10, True), (30, True), (16, False)])
def test_a_costly_split_is_made_if_its_children_make_up_for_it(labels, is_balanced):
    X = np.array(list(itertools.product(range(labels), repeat=2)) * 8)
    if not is_balanced:
        X = np.random.default_rng(0).integers(0, labels, X.shape)
    features = [s.Discrete(name, range(labels)) for name in "ab"]
    data = yes_or_no(features, list(X.T), X.sum(axis=1) % 2)
    assert (s.TreeLearner(data)(data) == data["y"]).all()


def test_a_costly_split_that_leads_nowhere_is_not_made():
    random = np.random.default_rng(0)
    features = [s.Discrete(name, range(100)) for name in "ab"]
    data = yes_or_no(
        features, list(random.integers(0, 100, (2, 2000))), random.integers(0, 2, 2000)
    )
    assert len(s.TreeLearner(data).rules()) == 1


def test_the_size_of_the_blocks_does_not_matter(heart, monkeypatch):
    expected = s.TreeLearner(heart).rules()
    monkeypatch.setattr(columns, "CELLS_AT_ONCE", 1)
    assert s.TreeLearner(heart).rules() == expected


def test_a_leaf_may_have_just_the_least_rows():
    data = s.Table.from_numpy(np.arange(100.0)[:, None], 1 * (np.arange(100) < 5))
    assert min(rule.support for rule in s.TreeLearner(data, least=17).rules()) == 17


@pytest.mark.slow
@given(awkward_tables(), st.integers(1, 8))
def test_a_leaf_has_the_least_rows_however_heavy_they_are(data, least):
    assert min(rule.rows for rule in s.TreeLearner(data, least=least).rules()) >= least
