import lightgbm
import numpy as np
import pytest
from sklearn.svm import SVC

import satsuma as s

pytestmark = pytest.mark.filterwarnings("ignore:.*training never saw")

QUICK = s.GradientBoostingLearner(rate=0.3, most_rounds=20)
LINE = s.LinearRegressionLearner()


def numbers(model, data):
    return s.predict(model, data).numbers


@pytest.mark.parametrize(("name", "linear"), [("heart_disease", "logreg"), ("auto-mpg", "linear")])
@pytest.mark.slow
def test_the_default_stack_answers_with_its_shares_of_the_linear_model_and_boosting(name, linear):
    data = s.Table(name)[::2]
    model = s.StackedLearner()(data)
    assert [member.name for member in model.members] == [linear, "boosting"]
    parts = [share * numbers(x, data) for share, x in zip(model.shares, model.members)]
    np.testing.assert_allclose(numbers(model, data), sum(parts))


def test_members_are_trained_on_all_rows(mpg):
    model = s.StackedLearner([LINE, QUICK])(mpg)
    for member, learner in zip(model.members, [LINE, QUICK]):
        np.testing.assert_equal(member(mpg), learner(mpg)(mpg))


def test_the_printed_losses_are_those_of_weighted_cross_validation(mpg):
    data = mpg.with_weights(np.random.default_rng(0).uniform(1, 9, len(mpg)))
    learners = {"line": LINE, "mean": s.MeanLearner}
    model = s.StackedLearner(learners, folds=3)(data)
    results = s.cross_validation(learners, data, 3)
    errors = [np.average((x - data.y) ** 2, weights=data.weights) for x in results.predicted]
    printed = model.to_pandas()
    assert list(printed.index) == ["line", "mean"]
    np.testing.assert_allclose(printed["held-out RMSE"], np.sqrt(errors))
    assert list(printed["share"]) == model.shares


def test_a_member_that_only_remembers_its_rows_gets_little():
    random = np.random.default_rng(0)
    data = s.Table.from_numpy(random.normal(size=(400, 3)), random.normal(size=400))
    assert s.StackedLearner([s.KNNLearner(k=1), s.MeanLearner])(data).shares[0] < 0.15


def test_the_held_out_loss_of_boosting_is_not_its_training_loss():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 5))
    data = s.Table.from_numpy(X, 5 * X[:, 0] + random.normal(size=400))
    model = s.StackedLearner([QUICK])(data)
    assert s.RMSE(s.test_on_data([model], data))[0] < 0.9 < model.losses[0] < 1.5


def test_boosting_grows_one_booster_in_each_of_the_stacks_folds(mpg, monkeypatch):
    sizes = []
    usual = lightgbm.Booster

    def counted(settings, rows):
        sizes.append(rows.num_data())
        return usual(settings, rows)

    monkeypatch.setattr(lightgbm, "Booster", counted)
    s.StackedLearner([LINE, QUICK], folds=2)(mpg)
    assert sizes == [199, 199]


def test_a_member_keeps_inner_folds_of_its_own(mpg):
    own = s.GradientBoostingLearner(s.ForwardFolds("model_year", 2), most_rounds=5)
    model = s.StackedLearner([LINE, own], folds=2)(mpg)
    np.testing.assert_equal(model.members[1](mpg), own(mpg)(mpg))
    assert "model_year" not in [feature.name for feature in model.domain.features]


@pytest.mark.slow
def test_forward_folds_reach_the_default_boosting(mpg):
    folds = s.ForwardFolds("model_year", 2)
    model = s.StackedLearner(folds=folds)(mpg)
    np.testing.assert_equal(model.members[1](mpg), s.GradientBoostingLearner(folds)(mpg)(mpg))


def test_a_function_and_a_model_without_probabilities_can_be_members(iris):
    def always_setosa(data):
        return lambda row: "Iris-setosa"

    model = s.StackedLearner([always_setosa, s.SklearnLearner(SVC()), s.NaiveLearner])(iris)
    assert np.isfinite(model.losses).all()
    assert s.CA(s.test_on_data([model], iris))[0] > 0.95


def test_without_inner_folds_the_shares_are_equal_and_the_model_says_so(mpg):
    model = s.StackedLearner([LINE, QUICK])(mpg.with_groups(np.zeros(len(mpg))))
    assert model.shares == [0.5, 0.5]
    assert "too few" in repr(model)


@pytest.mark.parametrize("rows", [1, 2, 5])
@pytest.mark.parametrize("name", ["iris", "auto-mpg"])
def test_a_handful_of_rows_is_enough(name, rows):
    data = s.Table(name)
    assert np.isfinite(numbers(s.StackedLearner()(data[::30][:rows]), data[::30])).all()


def test_a_stack_has_the_limits_of_its_members():
    class Picky(s.NaiveLearner):
        discrete_only = True
        takes_weights = False

    stack = s.StackedLearner([QUICK, Picky])
    assert (stack.task, stack.discrete_only, stack.takes_weights) == ("classification", True, False)
    assert s.StackedLearner().task == "both"


@pytest.mark.parametrize(
    ("learners", "message"),
    [([], "no learners"), ([LINE, s.NaiveLearner()], "one task"), ([SVC()], "SklearnLearner")],
)
def test_a_mistake_is_named(learners, message):
    with pytest.raises((ValueError, TypeError), match=message):
        s.StackedLearner(learners)


def test_a_members_setting_can_be_tuned(heart):
    stack = s.StackedLearner([s.NaiveLearner(), s.MajorityLearner()], folds=2)
    model = s.TunedLearner(stack, {"m": [1e6, 3]}, s.Brier_score, folds=2)(heart)
    assert model.classifier.members[0].m == model.settings["m"]


def test_a_saved_stack_gives_the_same_answers(heart, tmp_path):
    model = s.StackedLearner([s.LogRegLearner, QUICK])(heart)
    s.save(model, tmp_path / "model")
    np.testing.assert_equal(numbers(s.load(tmp_path / "model"), heart), numbers(model, heart))
