"""Weights reach every part and every score, or the part that would lose them is named."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, VotingClassifier
from sklearn.feature_selection import RFECV, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import LogisticRegressionCV, PoissonRegressor, Ridge
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import satsuma as s
from tests.bridge.cases import HOLDERS, LR, NAN_SEARCH, NUMBERS, frame_and_labels, loans, search

EXACT = LR(tol=1e-10)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        EXACT,
        make_pipeline(StandardScaler(), "passthrough", EXACT),
        make_pipeline(make_column_transformer((NUMBERS, ["a", "b"])), EXACT),
        GridSearchCV(make_pipeline(StandardScaler(), EXACT), {}, cv=2),
        VotingClassifier([("a", make_pipeline(StandardScaler(), EXACT))], voting="soft"),
        OneVsRestClassifier(EXACT),
        OneVsRestClassifier(LogisticRegressionCV(Cs=[1], cv=2, tol=1e-10)),
        RFECV(EXACT, min_features_to_select=3, cv=2),
        FixedThresholdClassifier(EXACT),
        GridSearchCV(AdaBoostClassifier(n_estimators=3), {}, cv=2),
        make_pipeline(StandardScaler(), AdaBoostClassifier(n_estimators=3)),
        make_pipeline(make_column_transformer(("passthrough", ["a"])), EXACT),
    ],
    ids=lambda x: type(x).__name__,
)
def test_weight_two_equals_a_repeated_row(estimator):
    data, learner = loans(), s.SklearnLearner(estimator)
    weights = np.arange(len(data)) % 3 + 2 * data.y.astype(int)
    models = learner(data, weights), learner(data[np.arange(len(data)).repeat(weights)])
    np.testing.assert_allclose(*(model(data, s.GetProbabilities) for model in models), atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("scoring", [None, "accuracy", ["accuracy"]], ids=str)
def test_a_search_scores_with_the_weights(scoring):
    data = loans()
    weights = np.where(data["y"] == "bad", 100.0, 1)
    pipeline = Pipeline(
        [("scale", StandardScaler()), ("model", DummyClassifier(strategy="constant"))]
    )
    grid, refit = {"model__constant": ["good", "bad"]}, "accuracy" if scoring else True
    learner = s.SklearnLearner(GridSearchCV(pipeline, grid, scoring=scoring, refit=refit))
    assert set(learner(data)(data)) == {"good"}
    assert set(learner(data, weights)(data)) == {"bad"}


def test_weights_arrive_whatever_the_user_has_configured():
    data = loans()
    with config_context(enable_metadata_routing=True):
        model = s.SklearnLearner(AdaBoostClassifier(n_estimators=1))(data, 1 + 9 * data.y)
    want = AdaBoostClassifier(n_estimators=1).fit(data.X, data["y"], 1 + 9 * data.y)
    assert model(data).tolist() == want.predict(data.X).tolist()


class Weighing(LR):
    """Refuses rows in which the heavy class is not the larger."""

    def fit(self, X, y, sample_weight=None):
        assert np.average(y == max(y), weights=sample_weight) > 0.7
        return super().fit(X, y, sample_weight)


def heavy_minority():
    data = loans(("0", "1"))
    return data.with_weights(np.where(data.y, 30.5, 1))


@pytest.mark.parametrize("outer", HOLDERS)
@pytest.mark.parametrize("inner", HOLDERS)
@pytest.mark.slow
def test_no_nesting_loses_weights(outer, inner):
    learner, data = s.SklearnLearner(HOLDERS[outer](HOLDERS[inner](Weighing()))), heavy_minority()
    if inner == "bagging" and outer in ("columns", "rest", "threshold"):
        with pytest.raises(s.DataError, match="does not reach BaggingClassifier"):
            learner(data)
    else:
        assert (learner(data)(data) == "1").mean() > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("holder", [name for name in HOLDERS if name != "bagging"])
@pytest.mark.parametrize("around", ["alone", "pipeline"])
def test_a_search_over_any_model_scores_with_the_weights(holder, around):
    estimator = HOLDERS["search"](HOLDERS[around](HOLDERS[holder](LR())))
    assert s.SklearnLearner(estimator)(heavy_minority()).estimator.best_score_ > 0.85  # else 0.4


def test_a_search_keeps_the_models_own_score():
    data = (
        loans()
        .with_column("a", np.arange(200.0) % 5)
        .with_class("a")
        .with_weights(1 + np.arange(200) / 9)
    )
    X, weights = data.X, data.weights
    estimator = GridSearchCV(PoissonRegressor(), {}, cv=2)
    routed = GridSearchCV(make_pipeline("passthrough", PoissonRegressor()), {}, cv=2)
    want = estimator.fit(X, data.y, sample_weight=weights).best_score_
    assert s.SklearnLearner(routed)(data).estimator.best_score_ == pytest.approx(want)


def test_a_threshold_for_a_frozen_model_is_chosen_with_the_weights():
    data = heavy_minority()
    frozen = FrozenEstimator(LR().fit(frame_and_labels(data)[0], data.y.astype(int)))
    tuned = TunedThresholdClassifierCV(frozen, scoring="accuracy", cv="prefit", refit=False)
    assert s.SklearnLearner(tuned)(data).estimator.best_threshold_ < 0.2


@pytest.mark.slow
def test_weights_and_groups_arrive_together():
    data, inner = heavy_minority().with_groups(np.arange(200) // 2), HOLDERS["search"](Weighing())
    for holder in ("search", "calibration"):
        assert (s.SklearnLearner(HOLDERS[holder](inner))(data)(data) == "1").mean() > 0.7
    with pytest.raises(s.DataError, match="weights, and groups.*BaggingClassifier"):
        s.SklearnLearner(make_pipeline(StandardScaler(), BaggingClassifier(inner)))(data)


class Scoring(LR):
    def score(self, X, y):
        return 0


@pytest.mark.parametrize(
    ("estimator", "blamed"),
    [
        (KNeighborsClassifier(), "KNeighborsClassifier"),
        (search(3), "KNeighborsClassifier"),
        (make_pipeline(StandardScaler(), GaussianProcessRegressor()), "GaussianProcessRegressor"),
        (CalibratedClassifierCV(KNeighborsClassifier()), "KNeighborsClassifier"),
        (make_pipeline(PCA(), GaussianNB()), "PCA"),
        (make_pipeline(SelectKBest(k=1), GaussianNB()), "SelectKBest"),
        (GridSearchCV(Pipeline([("m", LR())]), {"m": [KNeighborsClassifier()]}), "KNeighbors"),
        (NAN_SEARCH, "scoring of GridSearchCV"),
        (GridSearchCV(Ridge(), {}, scoring="neg_max_error"), "scoring of GridSearchCV"),
        (GridSearchCV(Scoring(), {}), "score of Scoring"),
        (BaggingClassifier(LR(), bootstrap=False), "BaggingClassifier.*bootstrap"),
        (GridSearchCV(BaggingClassifier(), {"bootstrap": [True, False]}), "bootstrap"),
        (OneVsRestClassifier(BaggingClassifier(KNeighborsClassifier())), "reach BaggingClassifier"),
        (GridSearchCV(make_pipeline(StandardScaler(), BaggingClassifier()), {}), "reach Bagging"),
        (GridSearchCV(make_pipeline(StandardScaler(), AdaBoostClassifier()), {}), "reach AdaBoost"),
        (TransformedTargetRegressor(transformer=StandardScaler()), "its transformer"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_part_that_would_lose_weights_is_named(estimator, blamed):
    data = loans() if is_classifier(estimator) else loans().with_class("a")
    learner = s.SklearnLearner(estimator, "mine")
    for holding in (learner, s.BaggedLearner(s.PreprocessedLearner(learner, [s.Impute()]))):
        with pytest.raises(s.DataError, match=f"cannot use weights.*{blamed}"):
            holding(data, 1.5 + loans().y)


def test_an_ensemble_that_draws_rows_by_weight_needs_no_member_that_takes_them():
    data = heavy_minority()
    model = s.SklearnLearner(BaggingClassifier(KNeighborsClassifier(25)))(data)
    assert (model(data) == "1").mean() > 0.7
