"""An estimator that takes no labels gets a matrix, with an indicator for each."""

import numpy as np
import pytest
from sklearn import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import satsuma as s
from tests.bridge.cases import LR


def test_a_bare_estimator_gets_labels_encoded_and_unknowns_imputed(mpg):
    voting = s.Table("voting").with_weights(1 + np.arange(435) % 3 / 2)
    for estimator, data in ((LR(), voting), (Ridge(), mpg)):
        encoded, model = s.Impute()(s.Continuize()(data)), s.SklearnLearner(estimator)(data)
        want = clone(estimator).fit(encoded.X, data[data.domain.class_var].tolist(), data.weights)
        assert model.columns == [feature.name for feature in encoded.domain.features]
        assert model(data).tolist() == pytest.approx(want.predict(encoded.X).tolist())
        assert len(model(data[:0])) == 0
        assert type(estimator).__name__ in repr(model)


def postcodes(count):
    random = np.random.default_rng(0)
    X = np.column_stack([np.arange(2 * count) % count, random.normal(size=2 * count)])
    domain = s.Domain([s.Discrete("code", range(count)), s.Continuous("x"), s.Continuous("y")])
    return s.Table.from_numpy(X, X[:, 0] % 2 + X[:, 1], domain)


def test_many_labels_stay_sparse_where_the_estimator_takes_that():
    data = postcodes(6000)
    model = s.SklearnLearner(Ridge())(data)
    encoder = make_column_transformer((OneHotEncoder(), [0]), remainder="passthrough")
    want = make_pipeline(encoder, Ridge()).fit(data.X, data.y).predict(data.X)
    assert model.estimator.solver_ == "sparse_cg"
    np.testing.assert_allclose(model(data), want, atol=1e-9)


def test_an_unknown_label_sets_no_sparse_indicator():
    model = s.SklearnLearner(Ridge())(postcodes(150))
    assert float(model([None, 0])) == pytest.approx(model.estimator.intercept_)


def test_an_estimator_that_takes_no_sparse_matrix_gets_a_dense_one_up_to_a_limit():
    centring = s.SklearnLearner(make_pipeline(StandardScaler(), Ridge()))
    assert centring(postcodes(150)).estimator[-1].solver_ == "cholesky"
    with pytest.raises(s.DataError, match="6,000 values.*sparse"):
        centring(postcodes(6000))
