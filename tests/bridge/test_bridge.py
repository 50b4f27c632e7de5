import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import satsuma as s


def test_classes_are_aligned_weights_passed_and_the_estimator_left_alone(iris):
    estimator, weights = GaussianNB(), np.arange(100) + 1
    found = s.SklearnLearner(estimator)(iris[50:], weights)(iris, s.GetProbabilities)
    assert not hasattr(estimator, "classes_") and not found[:, 0].any()
    np.testing.assert_allclose(
        found[:, 1:], estimator.fit(iris.X[50:], iris.y[50:], weights).predict_proba(iris.X)
    )


def test_discrete_features_and_unknowns_are_encoded(mpg, heart):
    theirs, ours = s.SklearnLearner(LinearRegression)(mpg), s.LinearRegressionLearner(mpg)
    np.testing.assert_allclose(theirs(mpg), ours(mpg))
    assert len(theirs(mpg[:0])) == 0 and "LinearRegression()" in repr(theirs)
    forest = s.SklearnLearner(RandomForestClassifier(5))
    np.testing.assert_array_equal(*s.cross_validation([forest, forest], heart, 2).probabilities)


def test_an_estimators_own_choice_of_class_counts(iris):
    assert set(np.unique(s.SklearnLearner(SVC())(iris)(iris, s.GetProbabilities))) == {0, 1}
    eager = s.SklearnLearner(FixedThresholdClassifier(GaussianNB(), threshold=0.0))(iris[50:])
    assert set(eager(iris[50:])) == {"Iris-virginica"}


def test_weights_are_refused_unless_every_part_uses_them(iris):
    weights = np.arange(150) % 3
    for estimator in (KNeighborsClassifier(), make_pipeline(PCA(), GaussianNB())):
        with pytest.raises(s.DataError, match="cannot use weights"):
            s.SklearnLearner(estimator)(iris, weights)
    learner = s.SklearnLearner(
        make_pipeline(StandardScaler(), "passthrough", LogisticRegression(tol=1e-9))
    )
    answers = (
        x(iris, s.GetProbabilities)
        for x in (learner(iris, weights), learner(iris[np.arange(150).repeat(weights)]))
    )
    np.testing.assert_allclose(*answers, atol=1e-6)


def test_an_estimators_parameters_can_be_tuned(iris):
    knn = KNeighborsClassifier()
    for estimator, name in (
        (knn, "n_neighbors"),
        (make_pipeline(PCA(), knn), "kneighborsclassifier__n_neighbors"),
    ):
        model = s.TunedLearner(s.SklearnLearner(estimator), {name: [119, 7]}, s.CA)(iris)
        assert model.settings == {name: 7} and knn.n_neighbors == 5


def test_a_bare_estimator_or_a_transformer_gets_advice(iris):
    with pytest.raises(TypeError, match="Wrap it: SklearnLearner"):
        s.cross_validation([GaussianNB()], iris)
    with pytest.raises(TypeError, match="classifier or regressor"):
        s.SklearnLearner(PCA())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("learner", [s.NaiveLearner(), s.LinearRegressionLearner()])
def test_a_learner_passes_scikit_learns_own_checks(learner):
    assert {result["status"] for result in check_estimator(s.as_estimator(learner))} <= {
        "passed",
        "skipped",
    }


def test_a_learner_works_in_pipelines_searches_and_on_frames(iris, heart):
    steps = make_pipeline(StandardScaler(), s.as_estimator(s.SmallLearner()))
    search = GridSearchCV(steps, {"learnerclassifier__learner__m": [1, 3]}, cv=3).fit(
        iris.X, iris.y
    )
    assert (
        len(search.best_estimator_[-1].model_.features)
        == search.best_params_["learnerclassifier__learner__m"]
    )
    frame = heart.to_pandas()
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    found = s.as_estimator(s.NaiveLearner).fit(X, y).predict_proba(X[:3])
    np.testing.assert_allclose(found, s.NaiveLearner(heart)(heart[:3], s.GetProbabilities))


def test_class_weights_go_by_label_and_groups_reach_a_search(iris):
    y, estimator = iris.y.astype(int) + 1, LogisticRegression(class_weight={2: 1000}, max_iter=999)
    data = s.Table.from_numpy(iris.X, y)
    assert (
        s.SklearnLearner(estimator)(data)(data).astype(int).tolist()
        == estimator.fit(iris.X, y).predict(iris.X).tolist()
    )
    search = s.SklearnLearner(GridSearchCV(GaussianNB(), {}, cv=GroupKFold(3)))
    assert search(iris.with_groups(np.arange(150) % 3)).estimator.n_splits_ == 3
