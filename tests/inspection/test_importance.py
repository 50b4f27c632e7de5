import numpy as np
import pytest
from sklearn import inspection
from sklearn.linear_model import LinearRegression

import satsuma as s


def test_importance_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 3))
    y = X @ [1, 3, 0] + random.normal(size=2000)
    data = s.Table.from_numpy(X, y)
    found = s.permutation_importance(s.LinearRegressionLearner(data), data, s.R2, repeats=20)
    peer = inspection.permutation_importance(
        LinearRegression().fit(X, y), X, y, n_repeats=20, random_state=0
    )
    assert [found[x] for x in data.domain.features] == pytest.approx(
        peer.importances_mean, abs=0.03
    )
    assert found.spreads["x1"] == pytest.approx(peer.importances_std[1], rel=0.6)


def test_importance_is_seeded_and_speaks_of_the_original_columns(heart):
    train, test = s.split(heart)
    steps = [s.Impute(), s.Continuize()]
    model = s.PreprocessedLearner(s.SmallLearner(m=2), steps)(train)
    first, again, other = (
        s.permutation_importance(model, test, s.Brier_score, seed=x) for x in (0, 0, 1)
    )
    assert set(first) == set(heart.domain.features)
    assert first.name == "rise in Brier_score"
    assert dict(first) == dict(again) != dict(other)
    assert sum(value != 0 for value in first.values()) == 2
    assert first[first.features[0]] > 0

    def function(row, mode):
        return model(row, mode)

    once = [s.permutation_importance(x, test[:30], repeats=1) for x in (model, function)]
    assert dict(once[0]) == pytest.approx(dict(once[1]))
    assert not once[0].spreads


def test_heavy_rows_count_as_repeated_rows_in_importance():
    data = s.Table.from_numpy([[0], [1]] * 50, [0.0, 1.0] * 50)
    model, weights = s.LinearRegressionLearner(data), [9, 1] * 50
    for test in (data.with_weights(weights), data[np.arange(100).repeat(weights)]):
        found = s.permutation_importance(model, test, s.MAE, repeats=50)
        assert found["x0"] == pytest.approx(2 * 0.9 * 0.1, abs=0.02)


def test_a_mistake_is_named(iris, read):
    model = s.NaiveLearner(iris)
    ruled_out = s.NaiveLearner(read("x,y\na,p\nb,q\n"))
    for arguments, message in (
        ((model, iris.drop("iris")), "no column 'iris'"),
        ((model, iris, s.RMSE), "score for regression"),
        ((model, iris[:1], s.CA), "at least 2 rows"),
        ((ruled_out, read("x,y\na,q\nb,q\n"), s.logloss), "infinite"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            s.permutation_importance(*arguments)
