"""A learner as a scikit-learn estimator."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import satsuma as s


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "learner",
    [
        s.NaiveLearner(),
        s.LinearRegressionLearner(),
        s.LinearRegressionLearner(ridge=0.1),
        s.LogRegLearner(),
    ],
    ids=repr,
)
@pytest.mark.slow
def test_a_learner_passes_scikit_learns_own_checks(learner):
    results = check_estimator(s.as_estimator(learner), on_fail=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    # Where the ridge is chosen, only the ratios of weights matter: 2 is not worth two rows.
    is_chosen = getattr(learner, "ridge", 0) == "auto"
    excused = {"check_sample_weight_equivalence_on_dense_data"} if is_chosen else set()
    assert failed <= excused


def test_every_column_of_a_frame_is_a_feature_and_its_index_is_none():
    X = pd.DataFrame({"index": np.arange(40), "id": [f"p{at}" for at in range(40)], "k": 0.5})
    X.index.name, y = "row", 2.0 * X["index"]
    estimator = s.as_estimator(s.LinearRegressionLearner()).fit(X, y)
    assert [x.name for x in estimator.domain_.features] == ["index", "id", "k"]
    assert estimator.score(X, y) > 0.99


def test_the_roles_that_a_frame_notes_set_no_column_aside(iris):
    noted = iris.with_weights(1 + iris.y).to_pandas().drop(columns="iris")
    estimator = s.as_estimator(s.NaiveLearner()).fit(noted, iris.y)
    assert [x.name for x in estimator.domain_.features] == list(noted)
    assert estimator.score(noted, iris.y) == 1


def test_a_learner_works_in_a_search_over_a_pipeline(iris):
    steps = make_pipeline(StandardScaler(), s.as_estimator(s.SmallLearner()))
    search = GridSearchCV(steps, {"learnerclassifier__learner__m": [1, 3]}, cv=3).fit(
        iris.X, iris.y
    )
    assert (
        len(search.best_estimator_[-1].model_.features)
        == search.best_params_["learnerclassifier__learner__m"]
    )


def test_a_learner_on_a_frame_answers_as_on_its_table(heart):
    frame = heart.to_pandas()
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    found = s.as_estimator(s.NaiveLearner).fit(X, y).predict_proba(X[:3])
    np.testing.assert_allclose(found, s.NaiveLearner(heart)(heart[:3], s.GetProbabilities))
