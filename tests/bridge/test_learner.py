"""An estimator in `SklearnLearner` behaves as when it is fitted by hand on the same frame."""

import numpy as np
import pytest
from sklearn import clone, config_context
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    LogisticRegressionCV,
    Ridge,
    RidgeClassifier,
)
from sklearn.metrics import f1_score, make_scorer, roc_auc_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    KFold,
    ShuffleSplit,
    StratifiedKFold,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import satsuma as s


def loans(labels=("good", "bad"), rows=200):
    """The labels are listed out of scikit-learn's order, and the second is the rare one."""
    random = np.random.default_rng(0)
    y = (random.random(rows) < 0.3).astype(int)
    domain = s.Domain(map(s.Continuous, "abc"), s.Discrete("y", labels))
    return s.Table.from_numpy(random.normal(size=(rows, 3)) + 0.7 * y[:, None], y, domain)


def frame_and_labels(data):
    frame = data.to_pandas()
    return frame[[x.name for x in data.domain.features]], data[data.domain.class_var]


def assert_as_by_hand(estimator, data, as_array=False):
    train, test = data[::2], data[1::2]
    (X, y), (new, _) = frame_and_labels(train), frame_and_labels(test)
    X, new = (train.X, test.X) if as_array else (X, new)
    theirs, ours = clone(estimator).fit(X, y), s.SklearnLearner(estimator)(train)
    assert ours(test).tolist() == theirs.predict(new).tolist()
    if hasattr(theirs, "predict_proba"):
        order = [data.domain.classes.index(label) for label in theirs.classes_]
        found = ours(test, s.GetProbabilities)[:, order]
        np.testing.assert_allclose(found, theirs.predict_proba(new), atol=1e-9)


LR = LogisticRegression
NAN_SEARCH = GridSearchCV(LR(), {"C": [1]}, scoring=lambda *_: np.nan, cv=2)
F1_OF_BAD = make_scorer(f1_score, pos_label="bad")


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(
            StandardScaler(), FixedThresholdClassifier(LR(), threshold=0.2, pos_label="bad")
        ),
        GridSearchCV(FixedThresholdClassifier(LR(), pos_label="good"), {"threshold": [0.8, 0.9]}),
        TunedThresholdClassifierCV(LR(), scoring=F1_OF_BAD, cv=2, thresholds=5),
        GridSearchCV(LR(), {"class_weight": [None, {"bad": 3}]}, scoring=F1_OF_BAD, cv=2),
        DummyClassifier(strategy="constant", constant="bad"),
        GaussianNB(priors=[0.9, 0.1]),
        VotingClassifier([("a", LR(class_weight={0: 5, 1: 1}))], voting="soft"),
        RandomForestClassifier(2, random_state=1),  # which ties often
        RidgeClassifier(class_weight={"bad": 4}),
    ],
    ids=lambda x: type(x).__name__,
)
def test_settings_that_name_a_class_and_the_estimators_own_choice_survive(estimator):
    assert_as_by_hand(estimator, loans())


@pytest.mark.parametrize("labels", [("2", "1"), ("-1", "+1"), ("0.0", "1.0")])
@pytest.mark.parametrize("one", [1, "1"])
def test_a_number_and_its_text_name_the_same_class(labels, one):
    data = loans(labels)
    y = data["y"].astype(float).astype(int)

    def estimators(label):
        yield FixedThresholdClassifier(LR(), threshold=0.2, pos_label=label)
        yield DummyClassifier(strategy="constant", constant=label)
        yield GridSearchCV(
            LR(), [{"class_weight": [{label: 0.01}, {label: 2}]}], scoring="f1", cv=2
        )
        scoring = {"f": make_scorer(f1_score, pos_label=label)}
        yield GridSearchCV(LR(), {"C": [1e-5, 1]}, scoring=scoring, refit="f", cv=2)

    for given, by_hand in zip(estimators(one), estimators(1)):
        found = s.SklearnLearner(given)(data)(data).astype(float)
        assert found.tolist() == by_hand.fit(data.X, y).predict(data.X).tolist()


@pytest.mark.parametrize(
    ("labels", "name"),
    [(("False", "True"), True), (("0.5", "1.5"), 1.5), (("007", "8"), 8), (("1", "1.0"), "1.0")],
)
def test_other_labels_are_named_as_their_user_would(labels, name):
    learner = s.SklearnLearner(DummyClassifier(strategy="constant", constant=name))
    assert set(learner(loans(labels))(loans(labels))) == {labels[1]}


def test_a_label_reaches_the_members_of_an_ensemble_that_numbers_the_classes(iris):
    data, heavy = loans(), LR(class_weight={"bad": 1000})
    for estimator in (VotingClassifier([("a", heavy)]), OneVsRestClassifier(heavy)):
        assert set(s.SklearnLearner(estimator)(data)(data)) == {"bad"}
    assert_as_by_hand(OneVsRestClassifier(LR(class_weight={1: 9})), iris)


def test_a_mistyped_class_is_refused_and_an_absent_one_is_not(iris):
    with pytest.raises(ValueError, match="Did you mean 'bad'"):
        s.SklearnLearner(LR(class_weight={"badd": 2}))(loans())
    model = s.SklearnLearner(LR(class_weight={"Iris-setosa": 2}))(iris[50:])
    assert model.estimator.class_weight == {} and not model(iris, s.GetProbabilities)[:, 0].any()


@pytest.mark.filterwarnings("ignore")
def test_a_search_whose_every_score_is_nan_is_an_error():
    search = GridSearchCV(LR(), {"C": [1, 2]}, scoring="f1", cv=2)
    for estimator in (
        search,
        make_pipeline(StandardScaler(), search),
        BaggingClassifier(NAN_SEARCH, 1),
    ):
        with pytest.raises(s.DataError, match="Every score in GridSearchCV is NaN"):
            s.SklearnLearner(estimator)(loans())


NUMBERS = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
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


def test_a_bare_estimator_gets_labels_encoded_and_unknowns_imputed(mpg, heart):
    weighted = heart.with_weights(1 + np.arange(len(heart)) % 3)
    for estimator, data in ((DecisionTreeClassifier(random_state=0), weighted), (Ridge(), mpg)):
        encoded, model = s.Impute()(s.Continuize()(data)), s.SklearnLearner(estimator)(data)
        want = clone(estimator).fit(encoded.X, data[data.domain.class_var], data._explicit_weights)
        assert model.columns == [feature.name for feature in encoded.domain.features]
        assert model(data).tolist() == pytest.approx(want.predict(encoded.X).tolist())
        assert len(model(data[:0])) == 0 and type(estimator).__name__ in repr(model)


class Numbered(ClassifierMixin, BaseEstimator):
    """Like some libraries' estimators, it takes only numbers, and classes from 0."""

    def fit(self, X, y):
        self.inner_ = GaussianNB().fit(X[:, :], y)
        self.classes_ = np.arange(len(np.bincount(y)))
        return self

    def predict(self, X):
        return self.inner_.predict(X)


def test_code_that_cannot_take_a_frame_or_labels_gets_numbers(heart):
    want = s.SklearnLearner(GaussianNB())(heart)(heart).tolist()
    sliced = make_pipeline(FunctionTransformer(lambda X: X[:, :]), GaussianNB())
    for estimator in (Numbered(), sliced):
        assert s.SklearnLearner(estimator)(heart)(heart).tolist() == want


def test_a_frozen_estimator_is_left_as_it_is():
    data = loans()
    trained = LR().fit(*frame_and_labels(data))
    assert_as_by_hand(FixedThresholdClassifier(FrozenEstimator(trained), threshold=0.8), data)
    assert trained.random_state is None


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


def test_an_estimator_without_probabilities_gives_its_margins(iris):
    data = loans()
    answer = s.predict(s.SklearnLearner(SVC())(data), data)
    want = SVC().fit(data.X, data["y"]).decision_function(data.X)
    assert not answer.has_probabilities
    np.testing.assert_allclose(answer.margins[:, 0] - answer.margins[:, 1], want)
    answer = s.predict(s.SklearnLearner(SVC(decision_function_shape="ovo"))(iris), iris)
    np.testing.assert_allclose(answer.margins, SVC().fit(iris.X, iris.y).decision_function(iris.X))


@pytest.mark.parametrize("estimator", [GaussianNB(), LR()])
def test_rows_stay_ranked_where_probabilities_round_to_0_and_1(estimator):
    data = loans()
    x = np.linspace(300, 400, 20)
    far = s.Table.from_numpy(np.column_stack([x, x, x]), np.zeros(20), data.domain)
    logs = s.predict(s.SklearnLearner(estimator)(data), far).log_probabilities
    assert roc_auc_score(x > 350, logs[:, 1] - logs[:, 0]) in (0, 1)


def twins():
    """Noise, in which each group is one row six times. Only a leak scores well."""
    random, group = np.random.default_rng(0), np.tile(np.arange(40), 6)
    return s.Table.from_numpy(random.normal(size=(40, 3))[group], group % 2).with_groups(group)


def search(cv):
    return GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=cv)


@pytest.mark.parametrize(
    "cv", [3, None, KFold(3), StratifiedKFold(3, shuffle=True), GroupKFold(3)], ids=str
)
def test_inner_folds_keep_groups_together(cv):
    model = s.SklearnLearner(make_pipeline(StandardScaler(), search(cv)))(twins())
    groups, folds = twins().groups, model.estimator[-1].cv
    assert len(folds) == model.estimator[-1].n_splits_ == (3 if cv else 5)
    assert all(set(groups[train]).isdisjoint(groups[test]) for train, test in folds)


def test_folds_inside_folds_keep_groups_together_too():
    nested = GridSearchCV(search(3), {}, cv=2)
    assert s.SklearnLearner(nested)(twins()).estimator.best_estimator_.best_score_ < 0.8
    nearest = KNeighborsClassifier(1)
    for estimator in (CalibratedClassifierCV(nearest), StackingClassifier([("a", nearest)])):
        assert s.SklearnLearner(estimator)(twins())(twins(), s.GetProbabilities).max() < 0.8
    with pytest.raises(s.DataError, match="cannot keep groups together"):
        s.SklearnLearner(StackingClassifier([("a", search(3))]))(twins())


@pytest.mark.parametrize("cv", [KFold(3, shuffle=True), ShuffleSplit(2)], ids=str)
def test_refitting_gives_the_same_model_and_leaves_the_estimator_alone(cv):
    estimator = GridSearchCV(RandomForestClassifier(2), {}, cv=cv, scoring="roc_auc")
    learner = s.SklearnLearner(estimator)
    assert learner(loans()).estimator.best_score_ == learner(loans()).estimator.best_score_
    assert cv.random_state is estimator.estimator.random_state is None
    assert not hasattr(estimator, "best_score_")


EXACT = LR(tol=1e-10)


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
        GridSearchCV(make_pipeline(StandardScaler(), AdaBoostClassifier(n_estimators=3)), {}, cv=2),
    ],
    ids=lambda x: type(x).__name__,
)
def test_weight_two_equals_a_repeated_row(estimator):
    data, learner = loans(), s.SklearnLearner(estimator)
    weights = np.arange(len(data)) % 3 + 2 * data.y.astype(int)
    models = learner(data, weights), learner(data[np.arange(len(data)).repeat(weights)])
    np.testing.assert_allclose(*(model(data, s.GetProbabilities) for model in models), atol=1e-6)


@pytest.mark.parametrize("scoring", [None, "accuracy", ["accuracy"]], ids=str)
def test_a_search_scores_with_the_weights(scoring):
    data = loans()
    weights = np.where(data["y"] == "bad", 100.0, 1)
    pipeline = Pipeline(
        [("scale", StandardScaler()), ("model", DummyClassifier(strategy="constant"))]
    )
    grid, refit = {"model__constant": ["good", "bad"]}, "accuracy" if scoring else True
    learner = s.SklearnLearner(GridSearchCV(pipeline, grid, scoring=scoring, refit=refit))
    assert set(learner(data)(data)) == {"good"} and set(learner(data, weights)(data)) == {"bad"}


def test_weights_arrive_whatever_the_user_has_configured():
    data = loans()
    with config_context(enable_metadata_routing=True):
        model = s.SklearnLearner(AdaBoostClassifier(n_estimators=1))(data, 1 + 9 * data.y)
    want = AdaBoostClassifier(n_estimators=1).fit(data.X, data["y"], 1 + 9 * data.y)
    assert model(data).tolist() == want.predict(data.X).tolist()


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(),
        search(3),
        make_pipeline(StandardScaler(), GaussianProcessRegressor()),
        CalibratedClassifierCV(KNeighborsClassifier()),
        make_pipeline(PCA(), GaussianNB()),
        GridSearchCV(Pipeline([("model", LR())]), {"model": [KNeighborsClassifier()]}),
        NAN_SEARCH,
    ],
    ids=lambda x: type(x).__name__,
)
def test_weights_are_refused_where_a_part_would_drop_them(estimator):
    with pytest.raises(s.DataError, match="cannot use weights"):
        data = loans() if is_classifier(estimator) else loans().with_class("a")
        s.SklearnLearner(estimator)(data, 1 + loans().y)


def test_a_pipeline_or_a_search_is_named_after_its_model():
    learner = s.SklearnLearner(GridSearchCV(make_pipeline(PCA(), SVC()), {}))
    assert learner.name == "SVC" and "name=" not in repr(learner)
    assert repr(s.SklearnLearner(LinearRegression, "ols")).endswith("Regression(), name='ols')")


def test_an_estimators_parameters_can_be_tuned(iris):
    knn = KNeighborsClassifier()
    for estimator, name in (
        (knn, "n_neighbors"),
        (make_pipeline(PCA(), knn), "kneighborsclassifier__n_neighbors"),
    ):
        model = s.TunedLearner(s.SklearnLearner(estimator), {name: [119, 7]}, s.CA)(iris)
        assert model.settings == {name: 7} and knn.n_neighbors == 5


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_what_cannot_work_gets_advice(iris):
    with pytest.raises(TypeError, match="Wrap it: SklearnLearner"):
        s.cross_validation([GaussianNB()], iris)
    with pytest.raises(TypeError, match="classifier or regressor.*PreprocessedLearner"):
        s.SklearnLearner(PCA())
    with pytest.raises(s.DataError, match="KNeighborsClassifier cannot work here.*n_neighbors"):
        s.SklearnLearner(KNeighborsClassifier())(iris[48:52])(iris)
    constant = s.Table.from_numpy(np.ones((4, 1)), list("abab"))
    with pytest.raises(s.DataError, match="NaN for probabilities"):
        s.SklearnLearner(GaussianNB())(constant)(constant)
    assert set(s.SklearnLearner(SVC())(iris[:50])(iris)) == {"Iris-setosa"}
