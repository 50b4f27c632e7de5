"""An estimator gets one form of the features, and equals one that is fitted by hand."""

import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn import clone
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators
from sklearn.utils._param_validation import InvalidParameterError

import satsuma as s
from tests.bridge.cases import HOLDERS, LR, NUMBERS, assert_as_by_hand, loans, mixed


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


@pytest.mark.slow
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


def test_unknown_numbers_are_left_to_an_estimator_that_handles_them():
    data = loans()
    holed = data.with_column("a", np.where(data["a"] > 1, np.nan, data["a"]))
    assert_as_by_hand(make_pipeline(NUMBERS, LR()), holed)
    assert_as_by_hand(
        make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=0)), holed
    )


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


@pytest.mark.parametrize("data", [loans(), s.Table(mixed())])
def test_scikit_learns_error_about_a_setting_arrives(data):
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
