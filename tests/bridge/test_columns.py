"""An estimator gets one form of the features, and equals one that is fitted by hand."""

import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn import clone
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.compose import (
    make_column_selector,
    make_column_transformer,
)
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    StackingClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import (
    Ridge,
)
from sklearn.model_selection import (
    FixedThresholdClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators
from sklearn.utils._param_validation import InvalidParameterError

import satsuma as s
from tests.bridge.cases import (
    HOLDERS,
    LR,
    NUMBERS,
    assert_as_by_hand,
    frame_and_labels,
    loans,
    mixed,
)


def plain_estimators():
    unfit = "IsotonicRegression", "CCA", "PLSCanonical", "SelfTrainingClassifier"
    small = {
        "n_estimators": 3,
        "max_iter": 4,
        "max_subpopulation": 50,
        "random_state": 0,
        "radius": 9.0,
    }
    for name, cls in all_estimators(["classifier", "regressor"]):
        parameters = inspect.signature(cls).parameters
        needs_nothing = all(x.default is not x.empty for x in parameters.values())
        if needs_nothing and name not in unfit and "MultiTask" not in name and "Chain" not in name:
            yield cls(**{key: x for key, x in small.items() if key in parameters})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", list(plain_estimators()), ids=lambda x: type(x).__name__)
def test_every_estimator_equals_one_that_is_fitted_by_hand(estimator):
    frame = mixed(rows=60)
    X = frame[["x", "z"]].abs().assign(flag=frame.c == "a", one=(frame.z > 0) * 1)
    y = frame.y if is_classifier(estimator) else X.x + X.flag + frame.z**2
    model = s.SklearnLearner(estimator)(s.Table(X.assign(y=y)))
    want = clone(estimator).fit(X, y).predict(X)
    want = want.tolist() if is_classifier(estimator) else pytest.approx(want, rel=1e-5)
    assert model(s.Table(X, target=False)).tolist() == want


BY_TYPE = make_column_transformer(
    (NUMBERS, make_column_selector(dtype_include="number")),
    (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
)


def test_columns_are_reached_by_name_position_and_type(heart):
    age, label = heart.domain.continuous_features[0], heart.domain.discrete_features[1]
    last = heart.domain.features.index(heart.domain.continuous_features[-2])
    for columns in (
        BY_TYPE,
        make_column_transformer((StandardScaler(), [age.name]), (OneHotEncoder(), [label.name])),
        make_column_transformer((StandardScaler(), [last])),
        FunctionTransformer(lambda frame: (frame[[label.name]] == label.values[0]) * 1.0),
    ):
        assert_as_by_hand(make_pipeline(columns, LR()), heart)
    assert_as_by_hand(HistGradientBoostingClassifier(max_iter=3), heart)
    assert_as_by_hand(HistGradientBoostingClassifier(max_iter=3, monotonic_cst={"a": -1}), loans())


def test_an_encoder_tells_a_new_label_from_an_unknown_one():
    data = s.Table("voting")
    X, y = frame_and_labels(data)
    pipeline = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LR())
    row = dict.fromkeys(X.columns, "abstained")
    with pytest.warns(UserWarning, match="never saw"):
        found = s.SklearnLearner(pipeline)(data)(row, s.GetProbabilities)
    want = pipeline.fit(X, y).predict_proba(type(X)([row]))[0]
    assert [found[label] for label in pipeline.classes_] == pytest.approx(want)


def test_unknown_numbers_are_left_to_an_estimator_that_handles_them():
    data = loans()
    holed = data.with_column("a", np.where(data["a"] > 1, np.nan, data["a"]))
    assert_as_by_hand(make_pipeline(NUMBERS, LR()), holed)
    assert_as_by_hand(
        make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=0)), holed
    )


def test_flags_reach_a_frame_as_they_came():
    seen = []
    frame = mixed().assign(truth=lambda x: x.x > 0, one=lambda x: (x.z < 0) * 1)
    X = frame[["truth", "one"]]
    step = FunctionTransformer(lambda given: seen.append(given) or given)
    data = s.Table(frame[["truth", "one", "y"]])
    s.SklearnLearner(make_pipeline(step, LR()))(data)
    pd.testing.assert_frame_equal(seen[0], X)
    backwards = data.with_column(s.Discrete("one", ["1", "0"]), X.one)
    model = s.SklearnLearner(LR())(backwards)
    np.testing.assert_allclose(model.estimator.coef_, LR().fit(X, frame.y).coef_)
    assert model.columns == ["truth", "one"] and model([None, None]) in ("no", "yes")


def test_a_bare_estimator_gets_labels_encoded_and_unknowns_imputed(mpg):
    voting = s.Table("voting").with_weights(1 + np.arange(435) % 3 / 2)
    for estimator, data in ((LR(), voting), (Ridge(), mpg)):
        encoded, model = s.Impute()(s.Continuize()(data)), s.SklearnLearner(estimator)(data)
        want = clone(estimator).fit(encoded.X, data[data.domain.class_var].tolist(), data.weights)
        assert model.columns == [feature.name for feature in encoded.domain.features]
        assert model(data).tolist() == pytest.approx(want.predict(encoded.X).tolist())
        assert len(model(data[:0])) == 0 and type(estimator).__name__ in repr(model)


def test_unknown_numbers_are_not_filled_for_a_tree_or_before_ones_own_code():
    frame = mixed()
    frame.loc[frame.y == "yes", "z"] = np.nan
    data, seen = s.Table(frame), []
    stump = s.SklearnLearner(DecisionTreeClassifier(max_depth=1))(data)
    assert stump(data).tolist() == frame.y.tolist()
    filling = FunctionTransformer(lambda X: seen.append(X) or X[["z"]].fillna(9))
    s.SklearnLearner(make_pipeline(filling, LR()))(data)
    assert seen[0].z.isna().tolist() == frame.z.isna().tolist()


def test_labels_stay_categories_only_if_every_part_that_reads_them_takes_them():
    data, boosting = s.Table(mixed()), HistGradientBoostingClassifier(max_iter=3)
    assert_as_by_hand(StackingClassifier([("a", boosting)], LR(), cv=2), data)
    for holder in ("pipeline", "bagging"):
        assert "c=a" in s.SklearnLearner(HOLDERS[holder](boosting))(data).columns


class Counting(LR):
    given = []  # noqa: RUF012

    def fit(self, X, y):
        self.given.append(type(X))
        raise KeyError("typo")


@pytest.mark.parametrize(
    ("data", "form"), [(loans(), pd.DataFrame), (s.Table(mixed()), np.ndarray)]
)
def test_an_estimator_is_fitted_once_and_its_own_error_arrives(data, form):
    Counting.given.clear()
    with pytest.raises(KeyError, match="typo"):
        s.SklearnLearner(Counting())(data)
    assert Counting.given == [form]
    with pytest.raises(InvalidParameterError, match="solver"):
        s.SklearnLearner(LR(solver="lbgfs"))(data)


class ByName(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[(X["c"] == "a") * 1]


def test_ones_own_code_gets_the_frame_and_nothing_else():
    data = s.Table(mixed())
    assert_as_by_hand(ByName(), data)
    with pytest.raises(KeyError, match="xx"):
        s.SklearnLearner(make_pipeline(FunctionTransformer(lambda X: X[["xx"]]), LR()))(data)
    with pytest.raises(pd.errors.InvalidIndexError):
        s.SklearnLearner(make_pipeline(FunctionTransformer(lambda X: X[:, [1]]), LR()))(data)


def test_a_frozen_estimator_is_left_as_it_is():
    data = loans()
    trained = LR().fit(*frame_and_labels(data))
    assert_as_by_hand(FixedThresholdClassifier(FrozenEstimator(trained), threshold=0.8), data)
    assert trained.random_state is None


def test_a_frozen_model_keeps_its_columns_and_its_classes(iris):
    X, y = frame_and_labels(iris)
    frozen = s.SklearnLearner(FrozenEstimator(GaussianNB().fit(X, y)))
    assert frozen(iris[50:])(iris).tolist() == frozen.estimator.predict(X).tolist()
    assert frozen(iris.select(X.columns[::-1])).columns == list(X.columns)
    with pytest.raises(ValueError, match="feature names"):
        frozen(iris.select(X.columns[1:]))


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
    assert float(model([None, 0])) == pytest.approx(model.estimator.intercept_)
    centring = s.SklearnLearner(make_pipeline(StandardScaler(), Ridge()))
    assert centring(postcodes(150)).estimator[-1].solver_ == "cholesky"
    with pytest.raises(s.DataError, match="6,000 values.*sparse"):
        centring(data)


@pytest.mark.parametrize("text", [object, "object", ["string", bool]], ids=str)
def test_a_selector_of_text_picks_the_labels(text):
    columns = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include=text)),
        ("passthrough", make_column_selector(dtype_exclude=text)),
    )
    model = s.SklearnLearner(make_pipeline(columns, LR()))(s.Table(mixed()))
    assert [picked for *_, picked in model.estimator[0].transformers_] == [["c"], ["x", "z"]]
    assert columns.transformers[0][2].dtype_include == text


def test_a_frozen_transformer_is_a_step_as_it_is_in_a_pipeline():
    frame = mixed()[["x", "z", "y"]]
    data, frozen = s.Table(frame), FrozenEstimator(PCA(1).fit(frame[["z", "x"]]))
    step = s.PreprocessedLearner(s.SklearnLearner(LR()), [frozen])(data)
    whole = s.SklearnLearner(make_pipeline(frozen, LR()))(data)
    np.testing.assert_allclose(step(data, s.GetProbabilities), whole(data, s.GetProbabilities))
