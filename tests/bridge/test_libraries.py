"""XGBoost, LightGBM and imbalanced-learn. Each test is skipped where its package is absent."""

import numpy as np
import pandas as pd
import pytest
from sklearn import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import satsuma as s
from tests.bridge.cases import LR, assert_as_by_hand, graded, loans, mixed, search, twins


@pytest.fixture
def xgboost():
    return pytest.importorskip("xgboost")


@pytest.fixture
def lightgbm():
    return pytest.importorskip("lightgbm")


@pytest.fixture
def imblearn():
    return pytest.importorskip("imblearn")


@pytest.fixture(params=["xgboost", "categorical xgboost", "lightgbm"])
def booster(request):
    if request.param == "lightgbm":
        return pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1)
    settings = {"n_estimators": 5, "enable_categorical": request.param != "xgboost", "n_jobs": 1}
    return pytest.importorskip("xgboost").XGBClassifier(**settings)


def probabilities(estimator, frame, label):
    data = s.Table(frame, types={"y": "discrete"})
    found = s.SklearnLearner(estimator)(data)(data, s.GetProbabilities)
    return found[:, data.domain.class_var.index(label)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "labels", [("no", "yes"), ("ok", "fraud"), (-1, 1), (2, 7), (False, True), (0.5, 1.5)], ids=str
)
def test_a_booster_equals_one_fitted_by_hand_however_the_classes_are_spelled(booster, labels):
    frame = mixed(*labels)
    frame.loc[::3, "z"] = np.nan
    X = frame[["c", "x", "z"]].astype({"c": "category"})
    if not getattr(booster, "enable_categorical", True):
        X = pd.get_dummies(X.c).join(X[["x", "z"]])
    want = clone(booster).fit(X, (frame.y == labels[1]) * 1).predict_proba(X)[:, 1]
    np.testing.assert_allclose(probabilities(booster, frame, labels[1]), want, atol=1e-5)


def test_a_booster_takes_a_class_without_rows(booster, iris):
    model = s.SklearnLearner(booster)(iris[np.r_[:50, 100:150]])
    assert model(iris[[0, 149]]).tolist() == ["Iris-setosa", "Iris-virginica"]


def test_a_search_over_a_booster_takes_weights_and_groups(booster):
    data = s.Table(mixed()).with_groups(np.arange(200) // 2)
    estimator = GridSearchCV(booster, {"learning_rate": [0.9], "max_depth": [1]}, cv=2)
    model = s.SklearnLearner(estimator)(data, np.where(data["y"] == "yes", 99.5, 1))
    assert (model(data) == "yes").mean() > 0.7
    assert model.estimator.best_score_ > 0.8


def test_to_a_booster_a_new_label_is_an_unknown_one(booster):
    model = s.SklearnLearner(booster)(s.Table(mixed()))
    with pytest.warns(UserWarning, match="never saw"):
        assert (
            model(["new", 0, 0], s.GetProbabilities)["yes"]
            == model([None, 0, 0], s.GetProbabilities)["yes"]
        )


@pytest.mark.slow
def test_a_search_over_a_booster_scores_the_class_that_it_names(booster):
    def best(labels, scoring):
        estimator = GridSearchCV(booster, {}, scoring=scoring, cv=KFold(2))
        return s.SklearnLearner(estimator)(s.Table(mixed(*labels, share=0.3))).estimator.best_score_

    want = best((0, 1), "f1")
    assert best((2, 1), "f1") == want < best((1, 2), "f1")
    assert best(("ok", "fraud"), make_scorer(f1_score, pos_label="fraud")) == want
    with pytest.raises(s.DataError, match="pos_label"):
        best(("ok", "fraud"), "f1")


def test_xgboosts_constraints_stay_on_their_column(xgboost):
    settings = {"n_estimators": 5, "monotone_constraints": (0, -1, 0), "n_jobs": 1}
    learner = s.SklearnLearner(xgboost.XGBClassifier(enable_categorical=True, **settings))
    rows = s.Table(pd.DataFrame({"c": "a", "x": [-2.0, 0.5, 2.0], "z": 0.5}), target=False)
    assert (np.diff(learner(s.Table(mixed()))(rows, s.GetProbabilities)[:, 1]) <= 0).all()
    with pytest.raises(ValueError, match="enable_categorical"):
        s.SklearnLearner(xgboost.XGBClassifier(enable_categorical=False, **settings))(
            s.Table(mixed())
        )


@pytest.mark.slow
def test_samplers_equal_those_fitted_by_hand(imblearn):
    over, sampled = imblearn.over_sampling, imblearn.pipeline.make_pipeline
    encoder = make_column_transformer((OneHotEncoder(), ["c"]), remainder="passthrough")
    smote = over.SMOTE(sampling_strategy={"bad": 150}, random_state=0)
    assert_as_by_hand(sampled(smote, LR()), loans())
    assert_as_by_hand(
        imblearn.ensemble.BalancedBaggingClassifier(n_estimators=2, random_state=0), loans()
    )
    assert_as_by_hand(
        sampled(over.SMOTENC(["c"], random_state=0), encoder, LR()), s.Table(mixed(share=0.2))
    )


def test_a_sampler_before_xgboost_adds_the_class_that_it_names(imblearn, xgboost):
    sampler = imblearn.over_sampling.RandomOverSampler(sampling_strategy={1: 5000})
    pipeline = imblearn.pipeline.make_pipeline(
        sampler, xgboost.XGBClassifier(max_depth=1, n_estimators=9)
    )
    assert probabilities(pipeline, mixed(1, 2), 1).mean() > 0.8


def test_a_sampler_is_named_if_weights_groups_or_listed_folds_cannot_pass_it(imblearn):
    def behind(estimator):
        return imblearn.pipeline.make_pipeline(
            imblearn.over_sampling.RandomOverSampler(), estimator
        )

    for estimator, data in (
        (behind(LR()), loans().with_weights(1.5 + loans().y)),
        (behind(CalibratedClassifierCV(LR())), twins()),
        (behind(search([(np.arange(50), np.arange(50, 200))])), loans()),
    ):
        with pytest.raises(s.DataError, match="RandomOverSampler"):
            s.SklearnLearner(estimator)(data)


def test_a_search_around_a_sampler_keeps_groups_together(imblearn):
    sampler = imblearn.over_sampling.RandomOverSampler()
    around = GridSearchCV(imblearn.pipeline.make_pipeline(sampler, KNeighborsClassifier(1)), {})
    assert s.SklearnLearner(around)(twins()).estimator.best_score_ < 0.8


@pytest.mark.parametrize("library", ["xgboost.XGBClassifier", "lightgbm.LGBMClassifier"])
@pytest.mark.slow
def test_scale_pos_weight_weights_the_positive_class_or_is_refused(library):
    module, name = library.split(".")
    booster = getattr(pytest.importorskip(module), name)(n_estimators=3, scale_pos_weight=5)
    spellings = (0, 1), ("no", "yes"), ("fine", "fraud"), (1, 2)
    tables = [s.Table(mixed(*labels, share=0.2)) for labels in spellings]
    first, *others = (s.SklearnLearner(booster)(x)(x, s.GetProbabilities) for x in tables)
    np.testing.assert_allclose(others, [first] * 3)
    for estimator in (booster, GridSearchCV(type(booster)(), {"scale_pos_weight": [1, 5]})):
        with pytest.raises(s.DataError, match="would weight 'ok'.*positive class is 'fraud'"):
            s.SklearnLearner(estimator)(s.Table(mixed("ok", "fraud", share=0.2)))


def test_a_frozen_model_gets_its_columns_in_its_own_order(lightgbm, iris):
    frame = iris.to_pandas()
    X, y = frame.iloc[:, 3::-1], frame.iloc[:, 4].astype(str)
    for estimator in (LR(max_iter=1000), lightgbm.LGBMClassifier(n_estimators=5, verbose=-1)):
        model = s.SklearnLearner(FrozenEstimator(estimator.fit(X, y)))(iris)
        assert model(iris).tolist() == estimator.predict(X).tolist()


def test_a_booster_learns_from_columns_whose_names_it_would_refuse(booster):
    plain = mixed().assign(v=lambda X: X.x * X.z, w=lambda X: X.x - X.z)
    awkward = {
        "c": 'kind: {"a", "b"}',
        "x": "width [cm]",
        "z": "width _cm_",
        "v": "width__cm_",
        "w": "a<b",
    }
    found = [s.Table(x, target="y") for x in (plain, plain.rename(columns=awkward))]
    models = [s.SklearnLearner(booster)(data) for data in found]
    np.testing.assert_array_equal(*(x(data, s.GetProbabilities) for x, data in zip(models, found)))
    assert "width [cm]" in models[1].columns


def test_a_name_with_brackets_can_still_be_picked_before_a_booster(lightgbm):
    columns = make_column_transformer(("passthrough", ["width [cm]"]))
    pipeline = make_pipeline(columns, lightgbm.LGBMClassifier(n_estimators=3, verbose=-1))
    assert_as_by_hand(pipeline, s.Table(mixed().rename(columns={"x": "width [cm]"})))


@pytest.mark.parametrize("grades", [[4, 6, 8], ["4", "6", "8"], [0.5, 1.5, 3]], ids=str)
def test_a_frozen_lightgbm_knows_its_numbered_categories(lightgbm, grades):
    X, y = graded(grades)
    by_hand = lightgbm.LGBMRegressor(n_estimators=30, verbose=-1, n_jobs=1).fit(X, y)
    data = s.Table(X.assign(y=y))
    model = s.SklearnLearner(FrozenEstimator(by_hand))(data)
    np.testing.assert_allclose(model(data), by_hand.predict(X))


@pytest.mark.parametrize("grades", [[4, 6, 8], [0.5, 1.5, 3]], ids=str)
def test_a_booster_learns_from_numbered_labels(booster, grades):
    X, y = graded(grades)
    data = s.Table(X.assign(y=np.where(y > 2.5, "high", "low")))
    assert s.AUC(s.test_on_data(s.SklearnLearner(booster)(data), data))[0] > 0.99
