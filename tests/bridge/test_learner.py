"""What `SklearnLearner` answers, states and refuses."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import satsuma as s
from tests.bridge.cases import LR, NAN_SEARCH, loans, reviews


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


@pytest.mark.filterwarnings("ignore")
def test_a_search_whose_every_score_is_nan_is_an_error():
    for estimator in (
        NAN_SEARCH,
        make_pipeline(StandardScaler(), NAN_SEARCH),
        BaggingClassifier(NAN_SEARCH, 1),
    ):
        with pytest.raises(s.DataError, match="Every score in GridSearchCV is NaN"):
            s.SklearnLearner(estimator)(loans())


@pytest.mark.parametrize("cv", [KFold(3, shuffle=True), ShuffleSplit(2)], ids=str)
def test_refitting_gives_the_same_model_and_leaves_the_estimator_alone(cv):
    estimator = GridSearchCV(RandomForestClassifier(2), {}, cv=cv, scoring="roc_auc")
    learner = s.SklearnLearner(estimator)
    assert learner(loans()).estimator.best_score_ == learner(loans()).estimator.best_score_
    assert cv.random_state is estimator.estimator.random_state is None
    assert not hasattr(estimator, "best_score_")


def test_a_pipeline_or_a_search_is_named_after_its_model():
    learner = s.SklearnLearner(GridSearchCV(make_pipeline(PCA(), SVC()), {}))
    assert learner.name == "SVC"
    assert "name=" not in repr(learner)
    assert repr(s.SklearnLearner(LinearRegression, "ols")).endswith("Regression(), name='ols')")


def test_an_estimators_parameters_can_be_tuned(iris):
    knn = KNeighborsClassifier()
    for estimator, name in (
        (knn, "n_neighbors"),
        (make_pipeline(PCA(), knn), "kneighborsclassifier__n_neighbors"),
    ):
        model = s.TunedLearner(s.SklearnLearner(estimator), {name: [119, 7]}, s.CA)(iris)
        assert model.settings == {name: 7}
        assert knn.n_neighbors == 5


def test_a_bare_estimator_is_told_to_be_wrapped(iris):
    with pytest.raises(TypeError, match="Wrap it: SklearnLearner"):
        s.cross_validation([GaussianNB()], iris)


def test_a_transformer_is_sent_to_the_steps():
    with pytest.raises(TypeError, match="classifier or regressor.*PreprocessedLearner"):
        s.SklearnLearner(PCA())


def test_scikit_learns_complaint_about_the_rows_names_the_estimator(iris):
    with pytest.raises(s.DataError, match="KNeighborsClassifier cannot work here.*n_neighbors"):
        s.SklearnLearner(KNeighborsClassifier())(iris[48:52])(iris)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_probabilities_that_are_nan_are_refused():
    constant = s.Table.from_numpy(np.ones((4, 1)), list("abab"))
    with pytest.raises(s.DataError, match="NaN for probabilities"):
        s.SklearnLearner(GaussianNB())(constant)(constant)


def test_rows_of_one_class_give_a_constant_model(iris):
    assert set(s.SklearnLearner(SVC())(iris[:50])(iris)) == {"Iris-setosa"}


@pytest.mark.parametrize("types", [None, {"review": "string"}], ids=str)
def test_an_estimator_whose_columns_were_all_set_aside_is_refused(types):
    data = s.Table(reviews(200, seed=0), types=types)
    with pytest.raises(s.DataError, match="no feature to learn from.*'review'.*Words"):
        s.cross_validation([s.SklearnLearner(LR())], data)
