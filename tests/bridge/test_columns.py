"""An estimator gets the columns that it names, even if the reader set them aside."""

import pickle
import time

import numpy as np
import pandas as pd
import pytest
from sklearn import clone
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import satsuma as s
from tests.bridge.cases import LR, mixed, reviews, text_pipeline

TRAIN = reviews(200, seed=0)
NEW = reviews(30, seed=1)[["review"]]
COLUMN = "review"


class Picking(BaseEstimator):
    def fit(self, X, y):
        return self

    def transform(self, X):
        return X["review"]


def after(step):
    return make_pipeline(step, TfidfVectorizer(), LR())


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("types", [None, {"review": "discrete"}, {"review": "string"}], ids=str)
@pytest.mark.parametrize(
    "estimator",
    [
        text_pipeline(),
        FrozenEstimator(text_pipeline().fit(TRAIN, TRAIN.liked)),
        after(FunctionTransformer(lambda X: X["review"])),
        after(FunctionTransformer(lambda X: X.review)),
        after(FunctionTransformer(lambda X: X[COLUMN])),
        after(FunctionTransformer(pd.DataFrame.get, kw_args={"key": "review"})),
        after(Picking()),
    ],
    ids=["columns", "frozen", "key", "attribute", "global", "setting", "class"],
)
def test_a_text_pipeline_reads_new_text_as_by_hand(estimator, types):
    model = s.SklearnLearner(estimator)(s.Table(TRAIN, types=types))
    want = clone(estimator).fit(TRAIN, TRAIN.liked).predict_proba(NEW)
    np.testing.assert_allclose(model(NEW, s.GetProbabilities), want)
    assert model({"review": NEW.review[0]}, s.GetProbabilities)["yes"] == pytest.approx(want[0, 1])


def test_results_do_not_call_a_text_that_was_read_set_aside():
    results = s.cross_validation([s.SklearnLearner(text_pipeline())], s.Table(TRAIN), 3)
    assert s.AUC(results)[0] > 0.9
    assert "review" not in repr(results)


@pytest.mark.slow
@pytest.mark.parametrize("types", [None, {"review": "discrete"}], ids=str)
@pytest.mark.parametrize(
    "wrap", [lambda x: s.BaggedLearner(x, t=2), s.CalibratedLearner], ids=["bagged", "calibrated"]
)
def test_a_named_text_arrives_through_a_wrapper(wrap, types):
    model = wrap(s.SklearnLearner(text_pipeline()))(s.Table(TRAIN, types=types))
    assert model(NEW).tolist() == reviews(30, seed=1).liked.tolist()


def test_a_model_of_text_survives_pickling():
    model = s.SklearnLearner(text_pipeline())(s.Table(TRAIN))
    assert pickle.loads(pickle.dumps(model))(NEW).tolist() == model(NEW).tolist()


def test_rows_without_the_named_text_are_refused():
    model = s.SklearnLearner(text_pipeline())(s.Table(TRAIN))
    with pytest.raises(s.DataError, match="Missing columns: 'review'"):
        model(NEW.rename(columns={"review": "comment"}))


def test_a_vectorizer_gets_an_unknown_text_as_an_empty_one():
    model = s.SklearnLearner(text_pipeline())(s.Table(TRAIN))
    assert model({"review": None}, s.GetProbabilities) == model(
        {"review": "?!"}, s.GetProbabilities
    )


def test_a_meta_that_is_not_named_is_not_given():
    frame = mixed().assign(id=np.arange(200), code=np.arange(200))
    columns = make_column_transformer(("drop", ["c", "code"]), remainder="passthrough")
    model = s.SklearnLearner(make_pipeline(columns, LR()))(s.Table(frame, target="y", metas="code"))
    assert model.columns == ["c", "x", "z", "code"]


def test_a_word_in_another_setting_names_no_column():
    frame = TRAIN.assign(content=TRAIN.review, word=TRAIN.review)
    assert s.SklearnLearner(text_pipeline())(s.Table(frame, target="liked")).columns == ["review"]


DAYS = pd.date_range("2024-01-01", periods=120, freq="29h")


@pytest.mark.parametrize(
    ("dates", "hour"),
    [
        (DAYS, lambda X: X["when"].dt.hour.to_frame()),
        (DAYS.strftime("%Y-%m-%d %H:%M"), lambda X: X["when"].str[11:13].astype(int).to_frame()),
    ],
    ids=["timestamps", "text"],
)
def test_a_named_date_arrives_in_the_form_that_it_came_in(dates, hour):
    frame = pd.DataFrame({"when": dates, "y": DAYS.hour + 0.5})
    learner = s.SklearnLearner(make_pipeline(FunctionTransformer(hour), LinearRegression()))
    model = learner(s.Table(frame[:60]))
    np.testing.assert_allclose(model(frame[60:]), frame.y[60:])


def test_a_text_in_the_place_of_a_timestamp_is_refused():
    step = FunctionTransformer(lambda X: X["when"].dt.hour.to_frame())
    data = s.Table(pd.DataFrame({"when": DAYS, "y": DAYS.hour + 0.5}))
    with pytest.raises(s.DataError, match="'when' held timestamps.*'soon'"):
        s.SklearnLearner(make_pipeline(step, LinearRegression()))(data)({"when": "soon"})


class Timed(BaseEstimator):
    """Its code has the words of two metas, but means neither."""

    def __init__(self, name="timed"):
        self.name = name

    def fit(self, X, y):
        self.started_ = (self.name, time.time())
        return self

    def transform(self, X):
        return X


def test_an_attribute_that_is_no_column_brings_no_meta():
    frame = mixed()[["x", "y"]].assign(time=np.arange(200), name=[f"n{x}" for x in range(200)])
    data = s.Table(frame, target="y", metas=["time", "name"])
    assert s.SklearnLearner(make_pipeline(Timed(), LR()))(data).columns == ["x"]


def test_a_text_that_a_helper_function_names_arrives():
    def is_tasty(frame, again=True):
        if again:
            return features(frame, again=False)
        return frame["review"].str.contains("tasty").to_frame()

    def features(frame, again=True):
        return is_tasty(frame, again)

    data = s.Table(reviews(60, 0), target="liked")
    model = s.SklearnLearner(make_pipeline(FunctionTransformer(features), LR()))(data)
    assert model.columns == ["review"]
