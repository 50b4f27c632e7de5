import copy
import pickle

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import satsuma as s
from satsuma import GetProbabilities
from satsuma.tree import growing, tree

YES_OR_NO = s.Discrete("y", ["no", "yes"])


def table(features, X, y):
    return s.Table.from_numpy(np.column_stack(X), y, s.Domain(features, YES_OR_NO))


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_without_shrinking_it_is_scikit_learns_tree(classes):
    random = np.random.default_rng(0)
    # Every column offers as many cuts, so that all pay the same price.
    X, weights = random.normal(size=(2000, 3)), random.uniform(1, 3, 2000)
    y = X[:, 0] + np.sin(3 * X[:, 1]) + random.normal(size=2000)
    y = np.digitize(y, [-1, 0, 1][: classes - 1]) if classes else y
    peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(max_depth=3)
    peer.fit(X, y, weights)
    data = s.Table.from_numpy(X, y)
    ours = s.predict(s.TreeLearner(3, least=0, shrink=0)(data, weights), data).numbers
    np.testing.assert_allclose(ours, (peer.predict_proba if classes else peer.predict)(X))


def test_each_split_moves_the_answer_by_its_share_of_the_evidence(titanic):
    X, y = titanic.X, titanic.y
    model = s.TreeLearner(2, shrink=100)(titanic)
    women = titanic["sex"] == "female"
    third = women & (X[:, 0] == titanic.domain["status"].index("third"))
    expected = y.mean() + (y[women].mean() - y.mean()) * 2201 / 2301
    expected += (y[third].mean() - y[women].mean()) * 470 / 570
    assert model(["third", "adult", "female"], GetProbabilities)["yes"] == pytest.approx(expected)


def test_it_shrinks_little_on_clean_classes_and_much_on_noise():
    X = np.random.default_rng(0).normal(size=(400, 3))
    clean, noise = (s.TreeLearner(s.Table.from_numpy(X[:, :2], 1 * (x > 0))) for x in X.T[[0, 2]])
    assert 0 < clean.shrink < 5 and noise.shrink > 60
    lenses = s.Table("lenses")
    assert s.CA(s.test_on_data([s.TreeLearner(lenses)], lenses))[0] > 0.85


def test_it_finds_the_best_subset_of_labels():
    random = np.random.default_rng(0)
    x = random.integers(0, 7, 300)
    y = random.normal(size=7)[x] + random.normal(size=300)
    domain = s.Domain([s.Discrete("x", range(7))], s.Continuous("y"))
    data = s.Table.from_numpy(x[:, None], y, domain)
    sides = [(subset >> x) % 2 == 1 for subset in range(1, 64)]
    best = min(y[side].var() * side.sum() + y[~side].var() * (~side).sum() for side in sides)
    assert ((s.TreeLearner(1, shrink=0)(data)(data) - y) ** 2).sum() == pytest.approx(best)


@pytest.mark.parametrize("labels", [5, 50, 300, None])
def test_noise_with_many_values_is_chosen_no_more_often_than_noise_with_two(labels):
    many = s.Continuous("many") if labels is None else s.Discrete("many", range(labels))
    random, chosen = np.random.default_rng(0), []
    for _ in range(40):
        X = random.integers(0, 2, 300), random.permutation(300) % (labels or 300)
        data = table([s.Discrete("two", [0, 1]), many], X, random.integers(0, 2, 300))
        chosen.append(s.TreeLearner(1)(data).rules()[1].feature)
    assert chosen.count("many") <= 20


def test_thousands_of_labels_are_used_if_they_tell_the_class_and_ids_are_not():
    random = np.random.default_rng(0)
    place = random.integers(0, 2000, 20_000)
    features = [s.Discrete("place", range(2000)), s.Discrete("id", range(20_000))]
    data = table(features, [place, np.arange(20_000)], random.integers(0, 2, 2000)[place])
    assert [rule.feature for rule in s.TreeLearner(data).rules()] == ["", "place", "place"]


def test_it_learns_what_no_single_split_shows():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    data = s.Table.from_numpy(X, 1 * (X.prod(axis=1) > 0))
    assert s.CA(s.cross_validation([s.TreeLearner()], data, 2))[0] > 0.95


def test_a_row_with_an_unknown_takes_both_branches(titanic, monkeypatch):
    monkeypatch.setattr(tree, "_PATHS_AT_ONCE", 2)
    model = s.TreeLearner(titanic, shrink=0)
    assert model([None] * 3, GetProbabilities)["yes"] == pytest.approx(711 / 2201)
    women = titanic.y[titanic["sex"] == "female"].mean()
    assert model([None, None, "female"], GetProbabilities)["yes"] == pytest.approx(women)


@pytest.mark.parametrize("feature", [s.Continuous("x"), s.Discrete("x", [0, 1])])
def test_being_unknown_can_tell_the_class(feature):
    y = np.arange(200) % 2
    model = s.TreeLearner(table([feature], [np.where(y, np.nan, np.arange(200) % 4 // 2)], y))
    assert model([None], GetProbabilities)["yes"] > 0.95
    assert "is unknown" in [rule.test for rule in model.rules()]


@pytest.mark.filterwarnings("ignore:Labels that")
def test_a_label_that_training_never_saw_is_ignored_and_no_unknown():
    y = np.arange(200) % 4 == 0
    model = s.TreeLearner(table([s.Discrete("x", ["a", "b"])], [np.where(y, np.nan, 0)], 1 * y))
    for label in "b", "typo":
        assert model([label], GetProbabilities)["yes"] == pytest.approx(0.25)


def test_the_rules_describe_their_rows(heart):
    data = heart.with_weights(1 + np.arange(303) % 3 / 2)
    model, above = s.TreeLearner(data), {-1: np.ones(303, dtype=bool)}
    for rule in model.rules():
        passes = above[rule.depth - 1]
        if rule.depth:
            x, (sign, value) = data[rule.feature], rule.test.split(" ", 1)
            unknown = np.isnan(data.select(rule.feature).X[:, 0])
            also = unknown & value.endswith("unknown")
            value = value.removesuffix(" or unknown")
            if sign in "≤>":
                passes = passes & (also | (x > float(value) if sign == ">" else x <= float(value)))
            else:
                passes = passes & (also | np.isin(x.astype(str), value.strip("{}").split(", ")))
        above[rule.depth] = passes
        assert data.weights[passes].sum() == pytest.approx(rule.support)
        if rule.is_leaf and not np.isnan(data.X[passes][0]).any():
            value, probabilities = model(data[passes][0], s.GetBoth)
            assert (value, max(probabilities)) == (rule.answer, pytest.approx(rule.probability))


def test_a_screen_shows_the_top_levels_and_an_export_every_rule(mpg):
    model = s.TreeLearner(mpg)
    lines = repr(model).splitlines()
    assert len(lines) == 34 and lines[4].startswith("|  ") and "more rows" in lines[-1]
    frame = model.to_pandas()
    assert len(frame) == len(model.rules()) and frame["mpg"].iloc[0] == pytest.approx(mpg.y.mean())


def test_a_very_deep_tree_prints_copies_and_saves(tmp_path):
    data = s.Table.from_numpy(np.arange(1200.0)[:, None], np.arange(1200) % 2)
    model = s.TreeLearner(data, least=1)
    assert repr(model).startswith("tree: 1,200 leaves, depth 1199") and len(repr(model)) < 1500
    s.save(model, tmp_path / "tree")
    for again in copy.deepcopy(model), pickle.loads(pickle.dumps(model)), s.load(tmp_path / "tree"):
        assert (again(data, GetProbabilities) == model(data, GetProbabilities)).all()


def test_a_leaf_has_at_least_so_many_rows():
    data = s.Table.from_numpy(np.arange(100.0)[:, None], 1 * (np.arange(100) < 5))
    assert min(rule.support for rule in s.TreeLearner(data, least=17).rules()) == 17


def test_the_size_of_the_blocks_does_not_matter(heart, monkeypatch):
    expected = s.TreeLearner(heart).rules()
    monkeypatch.setattr(growing, "_CELLS_AT_ONCE", 1)
    assert s.TreeLearner(heart).rules() == expected


def test_a_wild_value_in_the_class_leaves_most_answers_alone():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 3))
    y = 3 * X[:, 0] + random.normal(size=600)
    y[7] = 999_999
    data = s.Table.from_numpy(X, y)
    assert np.median(abs(s.TreeLearner(data[:300])(data[300:]) - y[300:])) < 1.5


def test_long_names_do_not_push_the_answers_off_the_screen():
    question = "How satisfied are you with our service? - "
    answers = s.Discrete("y", [question + "much", question + "little"])
    domain = s.Domain([s.Continuous(question + "price")], answers)
    data = s.Table.from_numpy(np.arange(20.0)[:, None], np.arange(20) // 10, domain)
    assert "much" in repr(s.TreeLearner(data)) and "little" in repr(s.TreeLearner(data))
