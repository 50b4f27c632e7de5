"""Authors get what they wrote: their defaults, and the model that they returned."""

import gc
import inspect
import tempfile
import warnings

import numpy as np
import pytest

import satsuma as s
from satsuma.files.options import Options
from satsuma.protocol import report_unseen

WEIGHTS = np.arange(150.0) % 3 + 1


@pytest.mark.parametrize("setting", ["w=5", "weights='distance'", "weight=0", "*, weight=0.5"])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_a_default_is_kept_and_the_weights_stay_on_the_table(iris, setting, weights):
    seen, names = [], {}
    name, default = setting.removeprefix("*, ").split("=")
    exec(f"def learner(data, {setting}): return note(data, {name})", names)
    names["note"] = lambda data, x: seen.append((x, data.weights.sum())) or s.NaiveLearner(data)
    data = iris.with_weights(weights)
    s.fit(names["learner"], data)
    assert seen == [(eval(default), data.weights.sum())]


def test_weights_reach_a_later_parameter_in_every_way_of_calling(iris):
    class Later(s.Learner):
        def __call__(self, data, m=0, weight=None):
            return s.PyClassifier(s.NaiveLearner(data, weight), got=(m, weight.sum()))

    for model in (Later(iris, WEIGHTS), Later(iris.with_weights(WEIGHTS))):
        assert model.got == (0, WEIGHTS.sum())


@pytest.mark.parametrize("parameters", ["m=0, weight=None", "weight=0", "**options"])
def test_a_learner_that_takes_no_weights_refuses_them_however_they_are_passed(iris, parameters):
    call = eval(f"lambda self, data, {parameters}: s.NaiveLearner(data)")
    learner = type("Unweighted", (s.Learner,), {"__call__": call, "takes_weights": False})
    learner()(iris)
    for train in (lambda: learner()(iris, weight=WEIGHTS), lambda: learner(iris, WEIGHTS)):
        with pytest.raises(s.DataError, match="cannot use weights"):
            train()


@pytest.mark.parametrize(
    "parameters", ["*, k=3, mode=s.GetValue", "k=3, mode=0", "k=3, *, mode=None", "mode=0, k=3"]
)
def test_a_whole_number_setting_is_not_taken_for_the_mode(iris, parameters):
    answer = "('Iris-setosa', [k / 3, 0, 0]) if mode == s.GetBoth else 'Iris-setosa'"
    call = eval(f"lambda self, row, {parameters}: {answer}")
    model = type("Nearest", (s.Classifier,), {"__call__": call, "domain": iris.domain})()
    assert model(iris[0]) == model(iris[0], mode=s.GetBoth)[0] == "Iris-setosa"
    assert s.predict(model, iris[:2]).probabilities.tolist() == [[1, 0, 0]] * 2


def test_a_classifier_without_a_mode_gives_values(iris):
    results = s.cross_validation([lambda data: lambda row, k=3: "Iris-setosa" * (k // 3)], iris)
    assert s.CA(results) == pytest.approx([1 / 3])


class Owner(s.Classifier):
    def __init__(self, domain):
        self.domain, self.file = domain, tempfile.TemporaryFile()  # noqa: SIM115

    def __del__(self):
        self.file.close()

    def _predict(self, data):
        self.file.seek(0)
        return np.full((len(data), 3), 1 / 3)


def test_a_model_is_the_object_that_its_learner_returned(iris):
    made = []

    class Inner(s.Learner):
        def _fit(self, data):
            made.append(Owner(data.select("petal width").domain))
            return made[-1]

    model = s.fit(lambda data: Inner(data.drop("sepal width")), iris)
    assert model is made.pop() and model.training_domain == iris.domain
    s.test_on_data([model], iris.select("petal width"))
    assert s.fit(lambda data: model, iris.select("petal width"))([0.2]) == "Iris-setosa"
    gc.collect()
    assert model([5.1, 3.5, 1.4, 0.2]) == "Iris-setosa"


def test_far_out_numbers_are_reported_once_through_any_wrappers(iris):
    class Wary(Owner):
        def _predict(self, data):
            report_unseen("petal width", np.count_nonzero(data["petal width"] > 2.4), "capped")
            return super()._predict(data)

    bagged = s.BaggedLearner(lambda data: Wary(data.domain), 3)(iris)
    by_row = s.PyClassifier(lambda row, mode: bagged(row, mode), domain=iris.domain)
    for model in (bagged, by_row):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model(iris), model(iris[0])
        assert [str(x.message) for x in caught] == [
            "Numbers of a size that training never saw: 'petal width' was capped in 3 rows."
        ]


def test_help_shows_every_option_of_a_table():
    parameters = inspect.signature(s.Table).parameters
    for name in inspect.signature(Options).parameters:
        assert name in parameters and f"`{name}`" in s.Table.__doc__


def test_a_ranking_slices_and_says_how_to_get_its_first(promoters):
    ranking = s.InfoGain().rank(promoters)
    assert dict(ranking[:3]) == {x: ranking[x] for x in ranking.features[:3]}
    with pytest.raises(ValueError, match="best first"):
        ranking[::-1]
    assert promoters.select(ranking[:3]).domain.features == list(ranking.features[:3])
    with pytest.raises(TypeError, match=r"ranking.features\[0\]"):
        ranking[0]


def bare(function):
    return lambda *rest, **keywords: function(*rest, **keywords)


def naming_the_first(function):
    return lambda first, *rest, **keywords: function(first, *rest, **keywords)


@pytest.mark.parametrize("decorator", [bare, naming_the_first])
def test_a_decorator_that_hides_the_signature_changes_nothing(iris, decorator):
    seen, naive = [], s.NaiveLearner(iris)

    @decorator
    def window(data, w=5):
        seen.append((w, data.weights.sum()))
        return decorator(lambda row, mode: naive(row, mode))

    class Model(s.Classifier):
        domain = iris.domain
        __call__ = decorator(lambda self, row, mode=s.GetValue: naive(row, mode))

    class Unweighted(s.Learner):
        takes_weights = False
        __call__ = decorator(lambda self, data, weight=None: naive)

    expected = naive(iris, s.GetProbabilities)
    for model in (s.fit(window, iris.with_weights(WEIGHTS)), Model()):
        np.testing.assert_allclose(s.predict(model, iris).probabilities, expected)
        np.testing.assert_allclose(model(iris, s.GetProbabilities), expected)
        np.testing.assert_allclose(model(iris, mode=s.GetProbabilities), expected)
    assert seen == [(5, WEIGHTS.sum())]
    with pytest.raises(s.DataError, match="cannot use weights"):
        Unweighted()(iris, WEIGHTS)


def test_no_weights_leave_a_default_alone(iris):
    seen = []
    s.fit(lambda data, weightID=0: seen.append(weightID) or s.NaiveLearner(data), iris)
    assert seen == [0]


def test_a_setting_called_weights_is_weights_only_if_it_is_a_column(iris):
    class Unweighted(s.Learner):
        takes_weights = False

        def __call__(self, data, weights="uniform"):
            return s.NaiveLearner(data)

    for setting in ("distance", [1, [2]], {"Iris-setosa": 2}):
        assert Unweighted()(iris, setting)(iris[0]) == "Iris-setosa"
    for weights in ("sepal length", WEIGHTS.tolist()):
        with pytest.raises(s.DataError, match="cannot use weights"):
            Unweighted()(iris, weights)


def test_a_table_in_the_wrong_place_is_named_as_the_cause(iris):
    learner = s.NaiveLearner()
    calls = {s.fit: learner, s.compare: [learner], s.permutation_importance: learner(iris)}
    for call, second in (calls | {s.predictions: learner(iris)}).items():
        with pytest.raises(TypeError, match="wrong place"):
            call(iris, second)
