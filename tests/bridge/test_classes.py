"""A setting that names a class means that class, or is refused."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import satsuma as s
from tests.bridge.cases import HOLDERS, LR, assert_as_by_hand, loans, mixed

F1_OF_BAD = make_scorer(f1_score, pos_label="bad")


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.parametrize("labels", [(1, 2), (1, -1), ("ok", "fraud")], ids=str)
@pytest.mark.parametrize("holder", ["alone", "pipeline", "search", "bagging", "voting", "rest"])
@pytest.mark.parametrize(("cls", "most"), [(LR, 100), (HistGradientBoostingClassifier, 2)])
@pytest.mark.slow
def test_a_heavy_class_wins_wherever_it_is_named(labels, holder, cls, most):
    data, heavy = s.Table(mixed(*labels)), {labels[0]: 1000}
    direct = HOLDERS[holder](cls(max_iter=most, class_weight=heavy))
    plain = HOLDERS[holder](cls(max_iter=most))
    key = next(name for name in plain.get_params() if name.endswith("class_weight"))
    for estimator in (direct, GridSearchCV(plain, {key: [heavy]}, cv=2)):
        assert (s.SklearnLearner(estimator)(data)(data) == str(labels[0])).mean() > 0.75


def test_a_model_that_a_grid_puts_into_an_ensemble_gets_its_class():
    data = s.Table(mixed(1, 2))
    for grid in (
        {"estimator": [LR(class_weight={1: 99})]},
        {"estimator": [LR()], "estimator__class_weight": np.array([{1: 99}])},
    ):
        model = s.SklearnLearner(GridSearchCV(BaggingClassifier(n_estimators=2), grid, cv=2))(data)
        assert (model(data) == "1").mean() > 0.9


def test_a_class_that_would_be_another_to_some_models_is_refused(iris):
    three = s.Table.from_numpy(iris.X, iris.y.astype(int))
    models = [LR(), HistGradientBoostingClassifier()]
    swapping = GridSearchCV(Pipeline([("m", LR())]), {"m": models, "m__class_weight": [{2: 9}]})
    for estimator in (OneVsRestClassifier(LR(class_weight={1: 9})), swapping):
        with pytest.raises(s.DataError, match="class_weight.*would name other classes"):
            s.SklearnLearner(estimator)(three)


def test_a_members_own_numbers_pass_where_they_are_no_labels(iris):
    assert_as_by_hand(OneVsRestClassifier(LR(class_weight={1: 9})), iris)


def test_a_members_own_numbers_are_refused_where_some_are_labels():
    with pytest.raises(s.DataError, match="no class 0"):
        voting = VotingClassifier([("a", LR(class_weight={0: 1, 1: 5}))])
        s.SklearnLearner(voting)(s.Table(mixed(1, 2)))


def test_a_score_does_not_guess_its_class():
    with pytest.raises(s.DataError, match="pos_label=1 in GridSearchCV must name a class"):
        s.SklearnLearner(GridSearchCV(LR(), {"C": [1, 2]}, scoring="f1"))(loans())


def test_a_mistyped_class_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'bad'"):
        s.SklearnLearner(LR(class_weight={"badd": 2}))(loans())


def test_the_weight_of_a_class_without_rows_is_dropped(iris):
    model = s.SklearnLearner(LR(class_weight={"Iris-setosa": 2}))(iris[50:])
    assert model.estimator.class_weight == {}
    assert not model(iris, s.GetProbabilities)[:, 0].any()


def test_a_setting_that_names_only_a_class_without_rows_is_refused(iris):
    with pytest.raises(s.DataError, match="no class that the training rows have"):
        s.SklearnLearner(DummyClassifier(strategy="constant", constant="Iris-setosa"))(iris[50:])


@pytest.mark.parametrize("labels", [("False", "True"), ("FALSE", "TRUE")])
def test_truth_values_are_named_by_0_and_1_too_as_by_hand(labels):
    search = GridSearchCV(LR(class_weight={1: 3}), {}, scoring="f1", cv=2)
    ours, theirs = (s.SklearnLearner(search)(loans(x)) for x in (labels, ("0", "1")))
    assert ours.estimator.classes_.dtype == bool
    assert ours.estimator.best_score_ == theirs.estimator.best_score_
    assert [x == labels[1] for x in ours(loans(labels))] == [x == "1" for x in theirs(loans())]
