"""Inner folds keep groups together, or the part that cannot is named."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    StackingClassifier,
    StackingRegressor,
)
from sklearn.linear_model import LogisticRegressionCV, Ridge, SGDClassifier
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    LeaveOneOut,
    PredefinedSplit,
    RepeatedKFold,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.svm import SVC

import satsuma as s
from tests.bridge.cases import HOLDERS, LR, loans, search, twins


@pytest.mark.parametrize(
    "cv",
    [
        3,
        np.int64(3),
        GroupShuffleSplit(3),
        None,
        KFold(3),
        StratifiedKFold(3, shuffle=True),
        GroupKFold(3),
    ],
    ids=str,
)
def test_inner_folds_keep_groups_together(cv):
    model = s.SklearnLearner(make_pipeline(StandardScaler(), search(cv)))(twins())
    groups, folds = twins().groups, model.estimator[-1].cv
    assert len(folds) == model.estimator[-1].n_splits_ == (3 if cv else 5)
    assert all(set(groups[train]).isdisjoint(groups[test]) for train, test in folds)


def test_folds_inside_folds_keep_groups_together_too():
    nested = GridSearchCV(search(3), {}, cv=2)
    assert s.SklearnLearner(nested)(twins()).estimator.best_estimator_.best_score_ < 0.8


def test_calibration_and_stacking_keep_groups_together():
    nearest = KNeighborsClassifier(1)
    for estimator in (CalibratedClassifierCV(nearest), StackingClassifier([("a", nearest)])):
        assert s.SklearnLearner(estimator)(twins())(twins(), s.GetProbabilities).max() < 0.8


def test_folds_inside_a_member_of_stacking_are_refused():
    with pytest.raises(s.DataError, match="cannot keep groups together"):
        s.SklearnLearner(StackingClassifier([("a", search(3))]))(twins())


class Watchful(LR):
    """Refuses to be scored on a twin of a row that it was fitted to."""

    def fit(self, X, y, sample_weight=None):
        self.seen_ = set(np.asarray(X)[:, -1].round(6))
        return super().fit(X, y, sample_weight)

    def score(self, X, y, sample_weight=None):
        assert self.seen_.isdisjoint(np.asarray(X)[:, -1].round(6))
        return super().score(X, y, sample_weight)


@pytest.mark.parametrize("outer", HOLDERS)
@pytest.mark.parametrize("inner", ["alone", "pipeline", "search", "bagging", "stacking"])
@pytest.mark.slow
def test_no_nesting_splits_a_group(outer, inner):
    estimator = HOLDERS[outer](HOLDERS[inner](HOLDERS["search"](Watchful())))
    learner = s.SklearnLearner(estimator)
    if "stacking" in (outer, inner) or (outer == "final" and inner in ("search", "bagging")):
        with pytest.raises(s.DataError, match="^StackingClassifier cannot keep groups together"):
            learner(twins())
    else:
        assert len(learner(twins())(twins())) == 240


@pytest.mark.parametrize(
    ("estimator", "blamed"),
    [
        (search(ShuffleSplit()), "GridSearchCV.*ShuffleSplit"),
        (search(LeaveOneOut()), "GridSearchCV.*LeaveOneOut"),
        (search(RepeatedKFold()), "GridSearchCV.*RepeatedKFold"),
        (search(TimeSeriesSplit()), "GridSearchCV.*TimeSeriesSplit"),
        (search([(np.arange(100), np.arange(100, 240))]), "GridSearchCV"),
        (GridSearchCV(search(ShuffleSplit()), {}), "GridSearchCV.*ShuffleSplit"),
        (TunedThresholdClassifierCV(LR(), cv=0.3), "TunedThresholdClassifierCV.*0.3"),
        (AdaBoostClassifier(LogisticRegressionCV()), "AdaBoostClassifier.*LogisticRegressionCV"),
        (GridSearchCV(CalibratedClassifierCV(AdaBoostClassifier()), {}), "AdaBoostClassifier"),
        (MLPClassifier(early_stopping=True), "MLPClassifier.*early_stopping"),
        (GridSearchCV(SGDClassifier(), {"early_stopping": [False, True]}), "SGDClassifier"),
        (HistGradientBoostingClassifier(early_stopping=True), "Hist.*early_stopping"),
        (GradientBoostingClassifier(n_iter_no_change=3), "GradientBoosting.*n_iter_no_change"),
        (SVC(probability=True), "SVC.*probability"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_part_that_would_split_groups_is_named(estimator, blamed):
    with pytest.raises(s.DataError, match=f"^{blamed}") as caught:
        s.SklearnLearner(estimator)(twins())
    assert "cannot keep groups together" in str(caught.value)


def test_any_splitter_will_do_if_its_folds_keep_groups_together():
    data = twins()
    for cv in (PredefinedSplit(data.groups // 10), TimeSeriesSplit(3)):
        rows = data[np.argsort(data.groups)] if isinstance(cv, TimeSeriesSplit) else data
        assert s.SklearnLearner(search(cv))(rows).estimator.best_score_ < 0.8


def test_folds_in_a_grid_keep_groups_together():
    estimator = GridSearchCV(search(2), {"cv": np.array([2, 3])}, cv=2)
    assert s.SklearnLearner(estimator)(twins()).estimator.best_estimator_.best_score_ < 0.8


def test_automatic_early_stopping_is_off_on_a_table_with_groups():
    learner = s.SklearnLearner(HistGradientBoostingClassifier(max_iter=1))
    assert learner(twins()).estimator.early_stopping is False
    assert learner(loans()).estimator.early_stopping == "auto"


def test_a_target_encoder_does_not_see_the_class_of_a_rows_twins():
    data = twins().with_column(s.Discrete("twin", range(40)), twins().groups).select("twin")
    learner = s.SklearnLearner(make_pipeline(TargetEncoder(), LR()))
    if "cv_object" in TargetEncoder._parameter_constraints["cv"]:
        assert learner(data).estimator[-1].coef_[0, 0] < 1
    else:
        with pytest.raises(s.DataError, match="TargetEncoder cannot keep groups together"):
            learner(data)


def test_listed_folds_are_refused_where_they_would_mean_other_rows():
    listed = search([(np.arange(50), np.arange(50, 100))])
    with pytest.raises(s.DataError, match="list rows by number, but BaggingClassifier"):
        s.SklearnLearner(BaggingClassifier(listed))(loans())


def test_the_rows_of_a_frequency_table_are_divided_and_not_its_cells(titanic):
    cells, counts = np.unique(np.column_stack([titanic.X, titanic.y]), axis=0, return_counts=True)
    data = s.Table.from_numpy(cells[:, :-1], cells[:, -1], titanic.domain).with_weights(counts)
    learner = s.SklearnLearner(GridSearchCV(LR(), {"C": [1e-4, 1]}, cv=KFold(3, shuffle=True)))
    assert learner(data).estimator.best_score_ == learner(data.repeat()).estimator.best_score_


def test_the_default_final_model_of_stacking_keeps_groups_together():
    data = s.Table.from_numpy(twins().X, twins().groups / 7).with_groups(twins().groups)
    folds = s.SklearnLearner(StackingRegressor([("a", Ridge())]))(
        data
    ).estimator.final_estimator_.cv
    assert all(set(data.groups[train]).isdisjoint(data.groups[test]) for train, test in folds)


def guessed_twins():
    data = twins()
    frame = pd.DataFrame(data.X, columns=list("abc")).assign(id=data.groups, y=data["y"])
    return s.Table(frame, types={"y": "discrete"})


def test_inner_folds_keep_guessed_groups_together():
    assert s.SklearnLearner(search(3))(guessed_twins()).estimator.best_score_ < 0.8


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        search(TimeSeriesSplit()),
        StackingClassifier([("a", search(2))], cv=2),
        GridSearchCV(CalibratedClassifierCV(AdaBoostClassifier(n_estimators=2), cv=2), {}, cv=2),
        HistGradientBoostingClassifier(max_iter=2, early_stopping=True),
        SVC(probability=True),
    ],
    ids=lambda x: type(x).__name__,
)
def test_guessed_groups_cause_no_refusal(estimator):
    data = guessed_twins()
    assert len(s.SklearnLearner(estimator)(data)(data)) == 240


def test_guessed_groups_cause_no_refusal_beside_weights():
    bagged = BaggingClassifier(HOLDERS["search"](LR()), 2)
    data = guessed_twins().with_weights(1 + np.arange(240) / 99)
    assert len(s.SklearnLearner(make_pipeline(StandardScaler(), bagged))(data)(data)) == 240


def test_a_part_that_cannot_keep_guessed_groups_does_not_stop_one_that_can():
    stopping = HistGradientBoostingClassifier(max_iter=2, early_stopping=True)
    data = guessed_twins()
    folds = s.SklearnLearner(GridSearchCV(stopping, {}, cv=2))(data).estimator.cv
    assert all(set(data.groups[train]).isdisjoint(data.groups[test]) for train, test in folds)


@pytest.mark.slow
@pytest.mark.parametrize("holders", [2, 3, 4])
def test_a_class_in_few_guessed_groups_fails_no_folds_inside_folds(holders):
    data = guessed_twins()
    data = data.with_column("y", data.groups < holders)
    nested = GridSearchCV(CalibratedClassifierCV(LR(), cv=2), {}, cv=2, error_score="raise")
    assert np.isfinite(s.SklearnLearner(nested)(data).estimator.best_score_)


def test_a_third_class_in_one_guessed_group_leaves_a_search_its_scores():
    data = guessed_twins()
    data = data.with_column("y", np.where(data.groups == 0, "rare", data["y"]))
    model = s.SklearnLearner(GridSearchCV(LR(), {}, cv=2, scoring="roc_auc_ovr"))(data)
    assert np.isfinite(model.estimator.best_score_)


@pytest.mark.slow
@pytest.mark.parametrize(("holders", "folds"), [(1, 5), (3, 3), (20, 5)])
def test_a_class_in_few_guessed_groups_is_in_every_inner_fold(holders, folds):
    data = guessed_twins()
    data = data.with_column("y", data.groups < holders)
    model = s.SklearnLearner(GridSearchCV(LR(), {"C": [1, 2]}, scoring="roc_auc"))(data)
    assert model.estimator.n_splits_ == folds
    assert np.isfinite(model.estimator.best_score_)
