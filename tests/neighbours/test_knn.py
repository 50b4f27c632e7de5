import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import OneHotEncoder, scale

import satsuma as s
from satsuma import GetProbabilities


@pytest.mark.parametrize("classes", [0, 3])
def test_it_is_scikit_learns_on_tamed_numbers_and_indicators(classes):
    random = np.random.default_rng(0)
    numbers, labels = random.lognormal(size=(1500, 3)) * [1, 50, 1e6], random.integers(0, 4, 1500)
    y = random.integers(0, 3, 1500) if classes else random.normal(size=1500)
    features = [*map(s.Continuous, "abc"), s.Discrete("d", range(4))]
    domain = s.Domain(features, s.Discrete("y", range(3)) if classes else s.Continuous("y"))
    data = s.Table.from_numpy(np.column_stack([numbers, labels]), y, domain)

    gaps = numbers - np.median(numbers, axis=0)
    tamed = scale(np.arcsinh(gaps / (2 * np.median(abs(gaps), axis=0))).clip(-4, 4))
    X = np.hstack([tamed, OneHotEncoder(sparse_output=False).fit_transform(labels[:, None])])
    if classes:
        votes = 7 * KNeighborsClassifier(7).fit(X, y).predict_proba(X)
        expected = (votes + np.bincount(y) / 1500) / 8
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


def test_rows_of_almost_no_weight_take_no_neighbours_place(iris):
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
        assert near.weights.sum() == pytest.approx(10) and (near.X[0] == mpg.X[5]).all()
        assert np.average(near.y, weights=near.weights) == pytest.approx(float(model(mpg[5])))
    with pytest.raises(ValueError, match="one row"):
        model.neighbours(mpg)


def test_a_saved_model_holds_its_rows_but_not_their_names(zoo, tmp_path):
    model = s.KNNLearner(zoo)
    s.save(model, tmp_path / "knn")
    before, after = model.neighbours(zoo[0]), s.load(tmp_path / "knn").neighbours(zoo[0])
    assert (before.X == after.X).all()
    assert "aardvark" in repr(before) and "aardvark" not in repr(after)
    assert "10 nearest of 101 training rows" in repr(model)
