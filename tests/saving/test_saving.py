import json
import pickle
import subprocess
import sys
import zipfile

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.naive_bayes import GaussianNB

import satsuma as s
from satsuma import tags
from satsuma.feature.derivations import Scaled
from satsuma.saving.archive import MODEL_FORMAT
from tests.tables import ROOT

STORED = ROOT / "tests" / "stored"


def with_dates_and_text(cars):
    rows = range(len(cars))
    dates = [f"{1 + at % 28:02}/{1 + at % 12:02}/{1970 + at // 31} {at % 3}:30" for at in rows]
    notes = [["Heavy, RED car", "light car", None, "très léger"][at % 4] for at in rows]
    return cars.with_column(s.String("sold"), dates).with_column(s.String("note"), notes)


def formulas(cars):
    """Each operator and function of the language, so that stored models hold their meaning."""
    texts = {
        "power": "log(weight) / sqrt(horsepower) + log1p(abs(-acceleration)) ** 2 - exp(1)",
        "waves": "sin(weight) * cos(weight) + min(weight // 500, 6) + max(weight % 7, 3)",
        "kind": "'small' if cylinders in [3, 4] and not origin == 1 else 'other'",
        "odd": "unknown(horsepower) or 2000 <= weight < 2500 or origin != 1",
        "when": "year(sold) + month(sold) * day(sold) + weekday(sold) * hour(sold)",
        "age": "days(sold) - day_of_year(sold) - days('1970-06-01')",
        "said": "length(note) if contains(note, 'car') else None",
    }
    for name, text in texts.items():
        cars = cars.derive(name, text)
    return cars.drop("weight")


def models():
    """One model with each built-in type, and the data set that it predicts."""
    heart, mpg = s.Table("heart_disease"), s.Table("auto-mpg")
    steps = [s.Normalize(), s.Discretize("entropy"), s.Impute(), s.Continuize()]
    prepared = s.PreprocessedLearner(s.LogRegLearner(ridge=0.1), steps)
    twice = s.Continuous("twice", derivation=Scaled(heart.domain["age"], 0, 0.5).output(0))
    start = 1e5 * mpg["acceleration"]
    timed = mpg.select("origin").with_column("start", start)
    timed = timed.with_column("end", start + mpg["weight"])
    unfinished = timed.with_column("end", np.where(np.arange(len(mpg)) % 20, timed["end"], np.nan))
    logged = mpg.with_column("weight", np.log(mpg["weight"]))
    wild = mpg.with_column("weight", np.where(np.arange(len(mpg)) == 0, 999999, mpg["weight"]))
    sold = with_dates_and_text(mpg)
    featured = [formulas, s.Calendar("sold"), s.Words("note", most=5), s.Impute(columns=["power"])]
    boosting = s.GradientBoostingLearner(folds=2, most_rounds=5)
    linear = s.LinearRegressionLearner()
    return {
        "naive": (
            s.PyClassifier(
                s.NaiveLearner(heart, m=1), "outer", prior=s.MajorityLearner(heart).prior
            ),
            heart,
        ),
        "logreg": (s.SmallLearner(prepared, m=8)(heart[:40]), heart),
        "optimized": (s.OptimizedSmallLearner(heart, ms=[1, 4]), heart),
        "tuned": (
            s.TunedLearner(
                s.BoostedLearner(s.SmallLearner(m=1)), {"t": np.array([1, 3]), "scorer": [s.Gini]}
            )(heart),
            heart,
        ),
        "decided": (
            s.ThresholdLearner(s.CalibratedLearner(s.BalancedLearner(s.LogRegLearner())))(heart),
            heart,
        ),
        "voted": (
            s.BaggedLearner(s.ThresholdLearner(s.NaiveLearner(), "1", 0.1), t=3)(heart),
            heart,
        ),
        "derived": (
            s.NaiveLearner(s.Table(s.Domain([twice], heart.domain.class_var), heart)),
            heart,
        ),
        "tree": (s.TreeLearner(heart, depth=3), heart),
        "regression_tree": (s.TreeLearner(mpg, depth=3), mpg),
        "knn": (s.KNNLearner(heart[:40], k=3), heart),
        "regression_knn": (s.KNNLearner(mpg[::10], k=3), mpg),
        "majority": (s.MajorityLearner(heart), heart),
        "linear": (s.BaggedLearner(s.LinearRegressionLearner(), t=2)(mpg), mpg),
        "fragile": (s.LinearRegressionLearner(timed), unfinished),
        "mean": (s.MeanLearner(mpg), mpg),
        "firth": (s.LogRegLearner(s.Table("iris")), s.Table("iris")),
        "fenced": (s.LinearRegressionLearner(wild, ridge=0.01), wild),
        "replaced": (linear(logged), logged),
        "features": (s.PreprocessedLearner(linear, featured)(sold), sold),
        "tied_knn": (s.KNNLearner(heart[:40], k=4), heart),
        "adaboost": (s.BoostedLearner(s.TreeLearner(1), t=3)(heart), heart),
        "boosting": (boosting(s.Table("zoo")), s.Table("zoo")),
        "regression_boosting": (boosting(mpg), mpg),
        "stacked": (s.StackedLearner([s.LogRegLearner(), boosting], folds=2)(heart), heart),
        "log": (s.TransformedLearner(linear, by="log")(mpg), mpg),
        "log1p": (s.TransformedLearner(linear, by="log1p")(mpg), mpg),
        "sqrt": (s.TransformedLearner(linear, by="sqrt")(mpg), mpg),
    }


MODELS = models()


def answers(model, data):
    return model(data[::10], s.GetValue if data.name == "auto-mpg" else s.GetProbabilities)


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_a_saved_or_pickled_model_predicts_and_prints_identically(name, tmp_path):
    model, data = MODELS[name]
    s.save(model, tmp_path / "model")
    for again in (s.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(answers(again, data), answers(model, data))
        assert repr(again) == repr(model)
        assert type(again) is type(model)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.zip")), ids=lambda path: path.stem)
def test_models_of_every_format_open_and_predict_as_they_did(path):
    name, version = path.stem.split("-")
    expected = json.loads((STORED / f"predictions-{version}.json").read_text())[name]
    np.testing.assert_allclose(answers(s.load(path), MODELS[name][1]), expected, rtol=1e-9)


def test_the_stored_models_of_the_current_format_hold_every_built_in_type():
    paths = STORED.glob(f"*-{MODEL_FORMAT}.zip")
    manifests = [json.loads(zipfile.Path(path, "manifest.json").read_text()) for path in paths]
    stored = {entry["type"] for manifest in manifests for entry in manifest["objects"]}
    s.load(STORED / "mean-1.zip")  # which imports them all
    assert stored == set(filter(tags.is_built_in, tags.TYPES))


@pytest.mark.slow
def test_a_model_predicts_identically_in_a_new_process(tmp_path, heart):
    model = s.SmallLearner(heart)
    s.save(model, tmp_path / "model")
    script = (
        "import satsuma as s, sys; print(s.load(sys.argv[1])(s.Table('heart_disease'), 1).tolist())"
    )
    shown = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True)
    assert json.loads(shown) == model(heart, s.GetProbabilities).tolist()


def test_no_rows_or_ids_are_stored(tmp_path, read):
    data = read("x,id,y\n1.25,secret,a\n2,other,a\n", metas=["id"], types={"id": "discrete"})
    s.save(s.SmallLearner(data), tmp_path / "model")
    assert "secret" not in zipfile.Path(tmp_path / "model", "manifest.json").read_text()


@s.register("tests.own")
class Own(s.Classifier):
    __slots__ = ("extras",)

    def __init__(self, domain, **extras):
        self.domain, self.extras = domain, extras

    def _predict(self, data):
        return data.X[:, 0]


@s.register("tests.doubled")
@attrs.frozen
class Doubled(s.Derivation):
    source: s.Variable

    def compute(self, x):
        return 2 * x


class Reordering(s.Learner):
    def _fit(self, data):
        return s.NaiveLearner(
            s.Table(s.Domain(data.domain.features[::-1], data.domain.class_var), data)
        )


def test_own_classes_opt_in_and_the_order_of_lists_is_kept(tmp_path, mpg, iris):
    doubled = s.Continuous("twice", derivation=Doubled(mpg.domain["weight"]))
    extras = {"pair": (1, np.float64("inf")), "by_number": {3: None}}
    s.save(Own(s.Domain([doubled], mpg.domain.class_var), **extras), tmp_path / "model")
    again = s.load(tmp_path / "model")
    assert again(mpg[0]) == 7008
    assert again.extras == extras
    domain = s.Domain([], mpg.domain.class_var, [mpg.domain["weight"]])
    s.save(
        Own(domain, labels=iris["iris"][:2], used=iris.domain.continuous_features),
        tmp_path / "model",
    )
    again = s.load(tmp_path / "model")
    assert again.domain == domain
    assert again.extras["labels"].tolist() == ["Iris-setosa"] * 2
    s.save(Reordering(iris), tmp_path / "model")
    assert s.load(tmp_path / "model")(iris.X[0]) == "Iris-setosa"


def test_what_cannot_be_saved_is_refused_with_advice(tmp_path, iris):
    for thing, message in (
        (type("Sub", (Own,), {})(iris.domain), "satsuma.register"),
        (s.PyClassifier(lambda row, mode: 0), "the model.classifier, a function"),
        (Own(iris.domain, rows=iris), "holds no rows"),
        (s.NaiveLearner(), "Train a learner first"),
    ):
        with pytest.raises(TypeError, match=message):
            s.save(thing, tmp_path / "model")
    assert not list(tmp_path.iterdir())
    for tag in ("own", "tests.own"):
        with pytest.raises(ValueError, match="tag"):
            s.register(tag)(Reordering)


def test_a_model_that_holds_an_estimator_is_told_at_once_to_use_pickle(tmp_path, iris):
    learner = s.SklearnLearner(GaussianNB())
    unregistered = type("Sub", (Own,), {})
    for model in (
        learner(iris),
        s.as_estimator(s.NaiveLearner()).fit(iris.X, iris.y),
        s.BaggedLearner(learner, t=2)(iris),
        s.PreprocessedLearner(s.NaiveLearner(), [PCA(2)])(iris),
        s.PreprocessedLearner(s.LogRegLearner(), [PCA(2), s.Discretize()])(iris),
        unregistered(iris.domain, function=lambda: 0, inside=[GaussianNB()]),
    ):
        with pytest.raises(TypeError, match=r"^Cannot save a model that holds an.*pickle\.dump"):
            s.save(model, tmp_path / "model")


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_is_told_from_a_damaged_file(tmp_path, protocol):
    (tmp_path / "model").write_bytes(pickle.dumps(MODELS["mean"][0], protocol))
    with pytest.raises(s.DataError, match="is a pickle.*pickle.load"):
        s.load(tmp_path / "model")


def test_a_learner_that_returns_a_loaded_model_does_not_change_it(iris):
    model = s.load(STORED / "majority-1.zip")
    before, data = dict(vars(model)), s.Table("heart_disease")
    s.test_on_data([type("Stored", (s.Learner,), {"_fit": lambda *_: model})()(data[:9])], data)
    assert vars(model).keys() == before.keys()
    assert model.absent_labels == {}


@pytest.mark.parametrize(
    ("member", "old", "new", "message"),
    [
        ("manifest.json", b'"version": 1', b'"version": %d' % (MODEL_FORMAT + 1), "newer"),
        ("manifest.json", b'"majority", "fields"', b'"this.s", "fields"', "not registered"),
        (
            "manifest.json",
            b'"majority", "fields": {',
            b'"tests.own", "fields": {"__class__": 1, ',
            "damaged",
        ),
        ("manifest.json", b'["0", "1"]', b'["1", "0"]', "inconsistent"),
        ("0.npy", b"(2,), }" + b" " * 12, b"(9999999999999,), }", "not as long"),
        (
            "manifest.json",
            b'{"tuple": ["0", "1"]}',
            b'{"tuple": {"array": 0}}',
            "list is a ndarray",
        ),
        ("manifest.json", b'{"tuple": ["0", "1"]}', b'{"array": 0}', "list is a ndarray"),
        ("0.npy", b"'<f8'", b"'|O' ", "damaged"),
    ],
)
def test_an_altered_file_is_refused(tmp_path, member, old, new, message):
    with (
        zipfile.ZipFile(STORED / "majority-1.zip") as source,
        zipfile.ZipFile(tmp_path / "m", "w") as copy,
    ):
        assert old in source.read(member)
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    with pytest.raises(s.DataError, match=message):
        s.load(tmp_path / "m")
    assert "this" not in sys.modules


@given(st.integers(0, 999))
def test_a_truncated_file_is_refused(tmp_path_factory, share):
    content, path = (STORED / "naive-1.zip").read_bytes(), tmp_path_factory.getbasetemp() / "cut"
    path.write_bytes(content[: len(content) * share // 1000])
    with pytest.raises(s.DataError, match="damaged"):
        s.load(path)
