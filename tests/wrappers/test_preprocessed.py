"""A scikit-learn transformer is a step, and gives what it gives in a pipeline."""

import pickle

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.manifold import TSNE
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler, TargetEncoder

import satsuma as s
from tests.bridge.cases import LR, mixed


def behind(*steps):
    return s.PreprocessedLearner(s.SklearnLearner(GaussianNB()), steps)


@pytest.mark.parametrize(
    "steps",
    [
        [PCA(3)],
        [LinearDiscriminantAnalysis()],
        [SelectKBest(k=2)],
        [StandardScaler(), PolynomialFeatures(include_bias=False), PCA(2)],
        [make_pipeline(StandardScaler(), PCA(2)).set_output(transform="pandas")],
    ],
    ids=str,
)
def test_a_transformer_is_fitted_on_the_training_rows_as_in_a_pipeline(iris, steps):
    train, test = iris[::2], iris[1::2]
    model = pickle.loads(pickle.dumps(behind(*steps)(train)))
    assert not any(hasattr(step, "n_features_in_") for step in steps)
    want = make_pipeline(*steps, GaussianNB()).fit(train.X, train.y).predict_proba(test.X)
    np.testing.assert_allclose(model(test, s.GetProbabilities), want, atol=1e-9)
    np.testing.assert_allclose(
        list(model(test.X[30].tolist(), s.GetProbabilities)), want[30], atol=1e-9
    )
    assert len(model(test[:0])) == 0


def test_selecting_features_on_noise_scores_at_chance():
    noise = s.Table.from_numpy(np.random.default_rng(0).normal(size=(60, 500)), np.arange(60) % 2)
    learner = s.PreprocessedLearner(s.NaiveLearner(), [SelectKBest(k=10)])
    assert s.CA(s.cross_validation([learner], noise, 5))[0] < 0.65


def test_labels_and_unknowns_are_encoded_and_metas_and_groups_stay(heart):
    seen = []
    data = heart.with_column("ward", np.arange(len(heart)) % 7).with_groups("ward")
    model = s.PreprocessedLearner(lambda x: seen.append(x) or s.NaiveLearner(x), PCA(2))(data)
    encoded = s.Impute()(s.Continuize()(heart))
    flags = [x for x in encoded.domain.features if x.name.endswith("=0")]  # one column each
    np.testing.assert_allclose(seen[0].X, PCA(2).fit_transform(encoded.drop(flags).X), atol=1e-9)
    assert [x.name for x in seen[0].domain.features] == ["pca0", "pca1"]
    assert seen[0]["ward"].tolist() == seen[0].groups.tolist() == data.groups.tolist()
    assert "after PCA(n_components=2)" in repr(model)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("encoder", [OneHotEncoder(), TargetEncoder(shuffle=False)], ids=repr)
def test_an_encoder_gets_labels_by_name_and_may_cross_fit(titanic, encoder):
    step = make_column_transformer((encoder, ["status", "sex"]))
    frame, y = titanic.to_pandas(), titanic["survived"]
    want = make_pipeline(step, GaussianNB()).fit(frame, y).predict_proba(frame)
    np.testing.assert_allclose(behind(step)(titanic)(titanic, s.GetProbabilities), want, atol=1e-9)


def test_refitting_a_target_encoder_gives_the_same_model(titanic):
    first, second = (behind(TargetEncoder())(titanic)(titanic, s.GetProbabilities) for _ in "ab")
    np.testing.assert_array_equal(first, second)


class Doubled(TransformerMixin, BaseEstimator):
    calls = 0

    def fit(self, X, y):
        return self

    def transform(self, X):
        Doubled.calls += 1
        return 2 * X


def test_the_columns_are_computed_together_once(iris):
    Doubled.calls = 0
    model = s.PreprocessedLearner(s.NaiveLearner(), [Doubled()])(iris)
    assert model(iris).tolist() == s.NaiveLearner(iris)(iris).tolist()
    assert Doubled.calls == 2


def test_weights_are_passed_on(iris):
    weights, seen = 1 + np.arange(150) // 30, []
    learner = s.PreprocessedLearner(lambda x: seen.append(x) or s.NaiveLearner(x), StandardScaler)
    learner(iris, weights)
    np.testing.assert_allclose(seen[0].weights @ seen[0].X, 0, atol=1e-9)
    assert seen[0].weights.tolist() == weights.tolist()


def test_weights_are_refused_by_a_step_that_takes_none(iris):
    with pytest.raises(s.DataError, match="cannot use weights.*PCA takes none"):
        behind(PCA(2))(iris, 1 + np.arange(150) // 30)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Labels that training never saw")
@pytest.mark.parametrize(
    "steps",
    [
        [make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["c"]))],
        [StandardScaler()],
        [StandardScaler(), SimpleImputer(strategy="median")],
        [SimpleImputer(add_indicator=True)],
    ],
    ids=lambda steps: "-".join(type(step).__name__ for step in steps),
)
@pytest.mark.parametrize("weights", [None, 1 + np.arange(200) / 99], ids=["plain", "weighted"])
def test_a_step_treats_unknowns_new_labels_and_weights_as_a_pipeline_does(steps, weights):
    frame = mixed()
    frame.loc[(frame.y == "yes") & (frame.index % 2 == 0), ["c", "z"]] = None
    data, new = s.Table(frame), s.Table(frame[:8].assign(c=["new", None, "a", "b"] * 2))
    as_steps = s.PreprocessedLearner(s.SklearnLearner(LR()), steps)(data, weights)
    in_pipeline = s.SklearnLearner(make_pipeline(*steps, LR()))(data, weights)
    found, want = (model(new, s.GetProbabilities) for model in (as_steps, in_pipeline))
    np.testing.assert_allclose(found, want, atol=1e-6)


def test_the_learner_states_the_limits_of_its_base_and_of_its_steps():
    plain = s.PreprocessedLearner(s.NaiveLearner(), [s.Impute(), lambda data: data])
    assert plain.takes_weights
    assert not (plain.weighs_evidence or plain.draws_samples)
    assert s.PreprocessedLearner(s.NaiveLearner(), [s.Discretize("entropy")]).weighs_evidence
    assert s.PreprocessedLearner(s.LogRegLearner(), [s.Impute()]).weighs_evidence
    random = s.PreprocessedLearner(s.NaiveLearner(), [PCA()])
    assert random.draws_samples
    assert "rows" in random.uses_order


def test_inner_folds_by_a_column_survive_a_step_and_are_not_needed_to_predict(mpg):
    tuned = s.TunedLearner(s.LinearRegressionLearner(), {"ridge": [0.1, 1]}, folds="origin")
    model = s.PreprocessedLearner(tuned, [PCA(3)])(mpg)
    assert model(mpg.drop("origin")).tolist() == model(mpg).tolist()


@pytest.mark.parametrize("name", ["n_components", "steps.0.n_components"])
def test_a_transformers_settings_can_be_tuned(zoo, name):
    step = PCA(2)
    assert s.TunedLearner(behind(step), {name: [1, 6]}, s.CA, 2)(zoo).settings == {name: 6}
    assert step.n_components == 2


def test_a_transformer_that_cannot_take_new_rows_is_refused():
    with pytest.raises(TypeError, match="TSNE.. is not a step"):
        behind(TSNE())


def test_a_step_that_returns_an_array_is_refused(iris):
    with pytest.raises(TypeError, match="must return a Table"):
        behind(lambda data: data.X)(iris)


def test_a_step_that_shifts_the_features_by_hand_is_refused(iris):
    with pytest.raises(ValueError, match="could not be repeated"):
        behind(lambda data: s.Table.from_numpy(data.X + 100, data.y, data.domain))(iris)


def test_steps_learn_from_the_training_rows_alone(iris):
    learner = s.PreprocessedLearner(s.NaiveLearner(), [lambda data: data[::-1], s.Normalize()])
    results = s.cross_validation([learner], iris, 2, store_classifiers=True)
    scaled = results.classifiers[0][0].classifier.domain[0]
    assert scaled.derivation.offset == pytest.approx(iris.X[results.folds == 1, 0].mean())


def test_a_step_may_choose_rows(mpg):
    assert s.PreprocessedLearner(s.MeanLearner, [lambda data: data[:2]])(mpg)(mpg[0]) == 16.5


@pytest.mark.parametrize("first", [0, 1])
def test_a_step_that_changes_the_class_is_refused(mpg, first):
    def logged(data):
        return s.Table.from_numpy(data.X[first:], np.log(data.y[first:]), data.domain)

    with pytest.raises(ValueError, match="could not be repeated"):
        s.PreprocessedLearner(s.MeanLearner, [logged])(mpg)


def test_a_step_that_replaces_a_column_is_told_of_derive(mpg):
    def logged(data):
        return data.with_column("weight", np.log(data["weight"]))

    with pytest.raises(ValueError, match="could not be repeated.*derive"):
        s.PreprocessedLearner(s.MeanLearner, [logged])(mpg)


def test_a_learner_that_predicts_another_class_is_refused(mpg):
    def renamed(data):
        domain = s.Domain(data.domain.features, s.Continuous("log mpg"))
        return s.MeanLearner(s.Table.from_numpy(data.X, np.log(data.y), domain))

    with pytest.raises(ValueError, match="predicts Continuous\\('log mpg'"):
        s.cross_validation([renamed], mpg)


def test_a_step_that_returns_no_table_is_refused(iris):
    with pytest.raises(TypeError, match="must return a Table"):
        s.PreprocessedLearner(s.NaiveLearner, [len])(iris)


def test_a_step_that_scales_the_features_by_hand_is_refused(iris):
    def doubled(data):
        return s.Table.from_numpy(data.X * 2, data.y, data.domain)

    with pytest.raises(ValueError, match="could not be repeated"):
        s.PreprocessedLearner(s.NaiveLearner, [doubled])(iris)
