import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

import satsuma as s
from satsuma.linear import columns as encoding


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_sparse_indicators_give_the_model_that_turned_ones_do(classes, monkeypatch):
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(0, n, 900) for n in (60, 70, 3, 9)])
    y = np.sin(X[:, 0]) + X[:, 3] / 9 + random.normal(size=900)
    features = [*(s.Discrete(f"d{n}", range(n)) for n in (60, 70, 3)), s.Continuous("x")]
    kind = s.LinearRegressionLearner
    class_var = s.Continuous("y")
    if classes:
        kind = s.LogRegLearner
        class_var = s.Discrete("y", range(classes))
        y = y.argsort().argsort() * classes // 900
    data = s.Table.from_numpy(X, y, s.Domain(features, class_var))
    turned = kind(data)
    monkeypatch.setattr(encoding, "MOST_LABELS", 100)
    sparse = kind(data, ridge=turned.ridge)
    np.testing.assert_allclose(sparse.coefficients.values, turned.coefficients.values, atol=1e-5)
    assert "133 labels" in repr(sparse)
    assert turned.ridge / 5 <= kind(data).ridge <= turned.ridge * 5


@pytest.mark.slow
@given(st.integers(0, 99), st.sampled_from([12, 200]))
def test_a_ridge_treats_all_labels_alike_whichever_is_left_implicit(seed, rows):
    random = np.random.default_rng(seed)
    shares = {"a": [0.05, 0.9, 0.05], "b": [0.25] * 4, "c": [0.5, 0.5], "d": [0.1] * 10}
    frame = pd.DataFrame(
        {x: random.choice(list("pqrstuvwxy"[: len(p)]), rows, p=p) for x, p in shares.items()}
    )
    X = pd.get_dummies(frame).to_numpy(float)
    y = random.normal(size=rows)
    data = s.Table(frame.assign(y=y), target="y", types=dict.fromkeys(shares, "discrete"))
    expected = Ridge(0.1 * rows).fit(X, y).predict(X)
    np.testing.assert_allclose(
        s.LinearRegressionLearner(data, ridge=0.1)(data), expected, atol=1e-9
    )


def test_rare_words_take_memory_only_where_they_occur():
    X = 1 * (np.random.default_rng(0).random((300, 200)) < 0.05)
    domain = s.Domain([s.Discrete(f"w{at}", [0, 1]) for at in range(200)], s.Continuous("y"))
    columns = encoding.Columns.of(s.Table.from_numpy(X, np.zeros(300), domain))
    assert columns.indicators.nnz == X.sum()
