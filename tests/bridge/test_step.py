"""A transformer as a step gives what it would in a pipeline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import satsuma as s
from tests.bridge.cases import LR, mixed, reviews, text_pipeline


def test_a_frozen_transformer_is_a_step_as_it_is_in_a_pipeline():
    frame = mixed()[["x", "z", "y"]]
    data, frozen = s.Table(frame), FrozenEstimator(PCA(1).fit(frame[["z", "x"]]))
    step = s.PreprocessedLearner(s.SklearnLearner(LR()), [frozen])(data)
    whole = s.SklearnLearner(make_pipeline(frozen, LR()))(data)
    np.testing.assert_allclose(step(data, s.GetProbabilities), whole(data, s.GetProbabilities))


@pytest.mark.parametrize("types", [None, {"review": "discrete"}])
def test_a_step_gets_the_text_that_it_names(types):
    train = reviews(200, seed=0)
    new = reviews(20, seed=1)[["review"]]
    learner = s.PreprocessedLearner(s.SklearnLearner(LR()), [text_pipeline()[0]])
    found = learner(s.Table(train, types=types))(new, s.GetProbabilities)
    want = text_pipeline().fit(train, train.liked).predict_proba(new)
    np.testing.assert_allclose(found, want, atol=1e-6)


def length_of_label():
    step = FunctionTransformer(lambda X: X["c"].astype(str).str.len().to_frame())
    return s.PreprocessedLearner(s.SklearnLearner(LR()), [step])(s.Table(mixed()))


def test_a_step_gets_a_new_label_as_it_is():
    rows = pd.DataFrame({"c": ["a", "three"], "x": 0.5, "z": 0.5, "y": "no"})
    assert s.Table(length_of_label().domain, rows).X.tolist() == [[1], [5]]


def test_a_model_after_a_step_that_takes_new_labels_can_be_inspected():
    model = length_of_label()
    data = s.Table(mixed())
    assert sorted(x.name for x in s.permutation_importance(model, data, repeats=1)) == list("cxz")
    assert "c" in repr(s.partial_dependence(model, data, "c"))
