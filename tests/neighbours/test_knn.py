import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import OneHotEncoder, scale

import satsuma as s
from satsuma import GetProbabilities
from satsuma.neighbours import distance, search
from tests.tree.cases import awkward_tables, table


@pytest.mark.parametrize("classes", [0, 3])
def test_it_is_scikit_learns_on_tamed_numbers_and_indicators(classes):
    random = np.random.default_rng(0)
    numbers = random.lognormal(size=(1500, 3)) * [1, 50, 1e6]
    labels = random.integers(0, 4, 1500)
    y = random.integers(0, 3, 1500) if classes else random.normal(size=1500)
    features = [*map(s.Continuous, "abc"), s.Discrete("d", range(4))]
    domain = s.Domain(features, s.Discrete("y", range(3)) if classes else s.Continuous("y"))
    data = s.Table.from_numpy(np.column_stack([numbers, labels]), y, domain)

    gaps = numbers - np.median(numbers, axis=0)
    tamed = scale(np.arcsinh(gaps / (2 * np.median(abs(gaps), axis=0))).clip(-4, 4))
    X = np.hstack([tamed, OneHotEncoder(sparse_output=False).fit_transform(labels[:, None])])
    if classes:
        peer = KNeighborsClassifier(7).fit(X, y)
        votes = (7 * peer.predict_proba(X)).round()
        for own, nearest in zip(votes, y[peer.kneighbors(X)[1]]):
            tied = np.flatnonzero(own == own.max())
            if len(tied) > 1:
                own[nearest[np.isin(nearest, tied)][0]] += 1
        expected = (votes + np.bincount(y) / 1500) / (votes.sum(axis=1, keepdims=True) + 1)
    else:
        expected = KNeighborsRegressor(7).fit(X, y).predict(X)
    np.testing.assert_allclose(s.predict(s.KNNLearner(7)(data), data).numbers, expected, atol=1e-3)


def test_equally_near_rows_share_their_votes(titanic):
    alike = titanic[(titanic.X[0] == titanic.X).all(axis=1)]
    answer = s.KNNLearner(titanic)(titanic[0], GetProbabilities)["yes"]
    assert answer == pytest.approx((10 * alike.y.mean() + titanic.y.mean()) / 11)


def test_a_row_is_compared_on_the_columns_that_it_has(heart):
    rows = heart.with_column("age", np.full(303, np.nan))
    rows = rows.with_column(heart.domain["thal"], [None] * 303)
    expected = s.KNNLearner(heart.drop("age", "thal"))(heart, GetProbabilities)
    np.testing.assert_allclose(s.KNNLearner(heart)(rows, GetProbabilities), expected)


def test_rows_of_almost_no_weight_have_almost_no_vote(iris):
    wrong = np.concatenate([iris.y, (iris.y + 1) % 3])
    doubled = s.Table.from_numpy(np.vstack([iris.X, iris.X]), wrong, iris.domain)
    model = s.KNNLearner(doubled, np.repeat([1, 1e-9], 150))
    assert (model(iris) == s.KNNLearner(iris)(iris)).mean() > 0.97


def test_the_neighbours_give_the_answer(mpg):
    model = s.KNNLearner(mpg.with_weights(1 + np.arange(len(mpg)) % 3))
    names = [feature.name for feature in mpg.domain.features]
    values = [value.native() for value in mpg[5]][: len(names)]
    for row in mpg[5], mpg[5:6], values, dict(zip(names, values)):
        near = model.neighbours(row)
        assert near.weights.sum() == pytest.approx(10)
        assert (near.X[0] == mpg.X[5]).all()
        assert np.average(near.y, weights=near.weights) == pytest.approx(float(model(mpg[5])))


def test_neighbours_are_those_of_one_row(mpg):
    with pytest.raises(ValueError, match="one row"):
        s.KNNLearner(mpg).neighbours(mpg)


def test_a_saved_model_holds_its_rows_but_not_their_names(zoo, tmp_path):
    model = s.KNNLearner(zoo)
    s.save(model, tmp_path / "knn")
    before = model.neighbours(zoo[0])
    after = s.load(tmp_path / "knn").neighbours(zoo[0])
    assert (before.X == after.X).all()
    assert "aardvark" in repr(before)
    assert "aardvark" not in repr(after)


def test_it_prints_its_k_and_its_rows(zoo):
    assert "10 nearest of 101 training rows" in repr(s.KNNLearner(zoo))


@pytest.mark.slow
@given(awkward_tables(), st.integers(1, 7))
def test_weights_change_the_votes_but_not_who_the_neighbours_are(data, k):
    data = data.with_weights(None).with_groups(np.arange(len(data)))
    weights = np.random.default_rng(0).lognormal(0, 3, len(data))
    plain = s.KNNLearner(data, k=k).neighbours(data[0])
    weighted = s.KNNLearner(data, weights, k=k).neighbours(data[0])
    assert weighted.groups.tolist() == plain.groups.tolist()
    votes = plain.weights * weights[plain.groups]
    np.testing.assert_allclose(weighted.weights, k * votes / votes.sum())


@given(awkward_tables(classes=[0]))
def test_answers_lie_within_the_range_of_the_class(data):
    answers = s.KNNLearner(data)(data)
    assert data.y.min() <= answers.min() <= answers.max() <= data.y.max()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Labels that")
@given(awkward_tables(), st.sampled_from([1, 2.5, 10, 500]), st.integers(1, 5))
def test_the_k_d_tree_gives_the_answers_of_trying_all_points(data, k, features):
    data = data.select(data.domain.features[:features])
    answers = []
    for points_per_corner in 1e-9, 1e9:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(search, "_POINTS_PER_CORNER", points_per_corner)
            patch.setattr(search, "_PAIRS_AT_ONCE", 200)
            answers.append(s.predict(s.KNNLearner(data[::2], k=k), data).numbers)
    np.testing.assert_allclose(*answers)


@pytest.mark.parametrize(("x", "expected"), [(0.4, "rare"), (0.6, "common")])
def test_a_tied_vote_goes_to_the_nearer_class_however_rare(x, expected):
    data = table(x=np.arange(50.0) + 1e-3, y=["rare"] + ["common"] * 49)
    assert s.KNNLearner(data, k=2)([x]) == expected


@pytest.mark.parametrize("nearer", ["a", "b"])
def test_of_classes_with_equally_near_rows_the_one_that_is_nearer_on_average_wins(nearer):
    further = "b" if nearer == "a" else "a"
    data = table(x=[0.5, 0.5, 1.5, 2.5, 9.5], y=["a", "b", nearer, further, further])
    assert s.KNNLearner(data, k=4)([0.5]) == nearer


@pytest.mark.parametrize("nearer", ["a", "b"])
def test_of_classes_with_equally_near_voters_the_one_with_nearer_rows_wins(nearer):
    further = "b" if nearer == "a" else "a"
    data = table(x=[0.5, 0.5, 1.5, 8.5, 9.5], y=["a", "b", nearer, further, further])
    assert s.KNNLearner(data, k=2)([0.5]) == nearer


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_the_classes_decides_no_answer_among_labels(seed):
    random = np.random.default_rng(seed)
    X = random.integers(0, 3, (400, 5))
    features = [s.Discrete(name, range(3)) for name in "abcde"]
    domain = s.Domain(features, s.Discrete("y", ["no", "yes"]))
    y = np.arange(400) % 2
    answers = []
    for classes in y, 1 - y:
        model = s.KNNLearner(s.Table.from_numpy(X, classes, domain))
        answers.append(model(s.Table.from_numpy(X, y, domain)))
    assert np.mean(answers[0] == answers[1]) < 0.01


def test_the_mean_distance_from_a_class_is_that_of_all_its_pairs(heart):
    model = s.KNNLearner(heart)
    points = model._points
    queries = points.search.points
    weights = points.weight[:, None] * points.means
    shares = weights / weights.sum(axis=0)
    expected = points.search._distances(queries) @ shares
    np.testing.assert_allclose(distance.mean_distances(queries, queries, shares), expected)


@pytest.mark.slow
def test_leave_one_out_does_not_lose_every_tied_vote():
    scores = []
    for seed in range(6):
        a, b = np.random.default_rng(seed).normal(size=(2, 80))
        data = table(a=a, b=b, arm=["drug", "placebo"] * 40)
        scores += s.CA(s.leave_one_out([s.KNNLearner()], data))
    assert np.mean(scores) > 0.44  # noise, so about 0.5
