"""An estimator that picks columns gets the frame that it would get by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler

import satsuma as s
from tests.bridge.cases import (
    LR,
    NUMBERS,
    assert_as_by_hand,
    frame_and_labels,
    graded,
    loans,
    mixed,
)

BY_TYPE = make_column_transformer(
    (NUMBERS, make_column_selector(dtype_include="number")),
    (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
)


@pytest.mark.slow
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


def test_histogram_boosting_gets_labels_and_names(heart):
    assert_as_by_hand(HistGradientBoostingClassifier(max_iter=3), heart)
    assert_as_by_hand(HistGradientBoostingClassifier(max_iter=3, monotonic_cst={"a": -1}), loans())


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


@pytest.mark.parametrize("text", [object, "object", ["string", bool]], ids=str)
def test_a_selector_of_text_picks_the_labels(text):
    columns = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include=text)),
        ("passthrough", make_column_selector(dtype_exclude=text)),
    )
    model = s.SklearnLearner(make_pipeline(columns, LR()))(s.Table(mixed()))
    assert [picked for *_, picked in model.estimator[0].transformers_] == [["c"], ["x", "z"]]
    assert columns.transformers[0][2].dtype_include == text


def with_flags():
    frame = mixed().assign(truth=lambda x: x.x > 0, one=lambda x: (x.z < 0) * 1)
    return frame[["truth", "one", "y"]]


def spy(seen):
    """A pipeline that notes each frame that it gets."""
    step = FunctionTransformer(lambda given: seen.append(given) or np.zeros((len(given), 1)))
    return s.SklearnLearner(make_pipeline(step, LR()))


def test_flags_reach_a_frame_as_they_came():
    spy(seen := [])(s.Table(with_flags()))
    pd.testing.assert_frame_equal(seen[0], with_flags().drop(columns="y"))


def test_a_flag_is_0_or_1_in_whatever_order_its_labels_are_listed():
    frame = with_flags()
    backwards = s.Table(frame).with_column(s.Discrete("one", ["1", "0"]), frame.one)
    model = s.SklearnLearner(LR())(backwards)
    np.testing.assert_allclose(model.estimator.coef_, LR().fit(frame.iloc[:, :2], frame.y).coef_)
    assert model.columns == ["truth", "one"]
    assert model([None, None]) in ("no", "yes")


def on_grades(encoder):
    return make_pipeline(make_column_transformer((encoder, ["grade"])), LinearRegression())


@pytest.mark.parametrize("grades", [range(1, 13), [0.5, 2, 10.5], [-10, -2, 3], ["007", "10", "9"]])
def test_an_ordinal_encoder_orders_numbered_labels_as_by_hand(grades):
    X, y = graded(grades)
    data = s.Table(X.assign(y=y))
    model = s.SklearnLearner(on_grades(OrdinalEncoder()))(data)
    np.testing.assert_allclose(model(data), on_grades(OrdinalEncoder()).fit(X, y).predict(X))


@pytest.mark.parametrize("grades", [[4, 6, 8], ["4", "6", "8"]], ids=["numbers", "text"])
@pytest.mark.parametrize("hold", [lambda x: x, FrozenEstimator], ids=["listed", "frozen"])
def test_an_encoder_finds_the_numbered_labels_that_it_knows(grades, hold):
    X, y = graded(grades)
    categories = "auto" if hold is FrozenEstimator else [grades]
    by_hand = on_grades(OneHotEncoder(categories=categories, handle_unknown="ignore")).fit(X, y)
    data = s.Table(X.assign(y=y))
    np.testing.assert_allclose(s.SklearnLearner(hold(by_hand))(data)(data), by_hand.predict(X))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*never saw")
@pytest.mark.parametrize(
    ("known", "new"), [(["a", "b"], "c"), ([4, 6], 8), ([4, 6], 4.5), ([4, 6], "ten"), ([0, 1], 2)]
)
def test_a_new_label_arrives_as_it_is_in_any_kind_of_row(known, new):
    X, _ = graded(known)
    model = spy(seen := [])(s.Table(X.assign(y=mixed(rows=300).y)))
    rows = pd.DataFrame({"grade": [new, None, known[0]], "x": 0.5})
    for given in (rows, s.Table(rows, target=False), s.Table(model.domain, rows.assign(y="no"))):
        model(given)
        assert seen[-1].grade[[0, 2]].tolist() == [new, known[0]]
        assert seen[-1].grade.isna().tolist() == [False, True, False]
    for row in ({"grade": new, "x": 0.5}, [new, 0.5]):
        model(row)
        assert seen[-1].grade.tolist() == [new]


@pytest.mark.filterwarnings("ignore:.*never saw")
def test_a_new_label_arrives_through_a_wrapper():
    model = s.BaggedLearner(spy(seen := []), t=1)(s.Table(mixed()))
    model({"c": "new", "x": 0, "z": 0})
    assert seen[-1].c.tolist() == ["new"]


def test_an_encoder_tells_a_new_label_from_an_unknown_one():
    data = s.Table("voting")
    X, y = frame_and_labels(data)
    pipeline = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LR())
    row = dict.fromkeys(X.columns, "abstained")
    with pytest.warns(UserWarning, match="never saw"):
        found = s.SklearnLearner(pipeline)(data)(row, s.GetProbabilities)
    want = pipeline.fit(X, y).predict_proba(type(X)([row]))[0]
    assert [found[label] for label in pipeline.classes_] == pytest.approx(want)
