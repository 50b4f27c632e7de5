"""What the tree and the neighbours both promise."""

import ast
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from satsuma import GetProbabilities
from tests.benchmarks.measuring import peak_megabytes
from tests.tables import ROOT
from tests.tree.cases import awkward_tables, table

both = pytest.mark.parametrize("learner", [s.TreeLearner(), s.KNNLearner()], ids=repr)
OWN = ("self", "np")
ANOTHER_PACKAGE = r"satsuma\.(?!tree|neighbours)"
X = np.random.default_rng(0).normal(size=(600, 3))
Y = 1 * (X[:, 0] + X[:, 1] > 0)


def answers(learner, X, y=Y):
    data = s.Table.from_numpy(X, y)
    return s.predict(learner(data[:400]), data[400:]).numbers


SOURCES = [
    *(ROOT / "src/satsuma/tree").glob("*.py"),
    *(ROOT / "src/satsuma/neighbours").glob("*.py"),
]


@pytest.mark.parametrize("path", sorted(SOURCES), ids=lambda x: f"{x.parent.name}/{x.name}")
def test_they_use_only_what_the_reference_offers_to_authors(path):
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", reference))))
    iris = s.Table("iris")
    # Names such as `shape` are listed only to give a hint, and are no members.
    things = iris, iris.domain, iris.domain.class_var
    kernel = {name for thing in things for name in dir(thing) if hasattr(thing, name)}
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and re.match(ANOTHER_PACKAGE, node.module):
            assert {x.name for x in node.names} <= set(s.__all__)
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in OWN:
            assert not node.attr.startswith("_")
            assert node.attr in documented or node.attr not in kernel


@both
@pytest.mark.parametrize("unit", [1e-200, 1000, 1e200])
def test_units_do_not_matter(learner, unit):
    np.testing.assert_allclose(answers(learner, X * [unit, 1, 1]), answers(learner, X))
    np.testing.assert_allclose(
        answers(learner, X, X[:, 0] * unit), answers(learner, X, X[:, 0]) * unit
    )


@both
def test_constant_and_empty_columns_change_no_value(learner):
    wider = np.column_stack([X, np.arange(600) >= 400, np.full(600, np.nan)])
    np.testing.assert_allclose(answers(learner, wider), answers(learner, X))


@both
def test_wild_values_do_no_harm(learner):
    wild = X.copy()
    wild[[3, 5, 401], [0, 1, 0]] = 1e300, -999_999, 1e300
    assert (answers(learner, wild).argmax(axis=1) == Y[400:]).mean() > 0.9


@both
def test_no_class_that_has_rows_is_ruled_out(learner, zoo):
    weights = np.where(zoo.y == zoo.y[0], 1e-12, 1)
    assert learner(zoo, weights)(zoo, GetProbabilities).min() > 0


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Labels that")
@both
@given(awkward_tables(classes=[2, 5]), st.permutations("vwxyz"))
def test_the_names_of_classes_decide_nothing(learner, data, names):
    class_var = s.Discrete("y", names[: len(data.domain.classes)])
    renamed = s.Table.from_numpy(data.X, data.y, s.Domain(data.domain.features, class_var))
    renamed = renamed.with_weights(data.explicit_weights)
    np.testing.assert_allclose(
        learner(renamed[::2])(renamed, GetProbabilities), learner(data[::2])(data, GetProbabilities)
    )


@pytest.mark.slow
@pytest.mark.parametrize("wrapper", [None, s.BaggedLearner])
@pytest.mark.parametrize("giant", [1e3, 1e12])
@both
def test_a_few_heavy_rows_do_not_flatten_the_model(learner, giant, wrapper):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 700)
    data = table(x=x, y=3 * x + random.normal(size=700))
    population = np.append([giant, 1.1 * giant], random.uniform(5, 15, 198))
    learner = wrapper(learner) if wrapper else learner
    train = data[:200].with_weights(population)
    assert s.R2(s.learn_and_test_on_test_data([learner], train, data[200:]))[0] > 0.9


def frequency_table(seed, scale=1, amounts=False):
    """All cells of three features, with two outcomes each."""
    cells = np.indices((2, 4, 5, 2)).reshape(4, -1).T.astype(float)
    cells[cells[:, 2] == 4, 2] = np.nan
    features = [
        s.Discrete("flag", list("ab")),
        s.Discrete("label", list("abcd")),
        s.Continuous("dose"),
    ]
    class_var = s.Continuous("y") if amounts else s.Discrete("y", ["no", "yes"])
    data = s.Table.from_numpy(cells[:, :3], cells[:, 3], s.Domain(features, class_var))
    counts = np.random.default_rng(seed).integers(1, 12, len(data))
    data = data.with_weights(scale * counts)
    assert data.is_counted
    return data


@pytest.mark.slow
@both
@given(st.integers(0, 999), st.booleans())
def test_a_frequency_table_gets_the_answers_of_its_rows(learner, seed, amounts):
    data = frequency_table(seed, amounts=amounts)
    from_counts = s.predict(learner(data), data).numbers
    np.testing.assert_allclose(from_counts, s.predict(learner(data.repeat()), data).numbers)


@both
def test_the_memory_for_a_frequency_table_does_not_grow_with_its_counts(learner):
    def train_and_predict(data):
        learner(data)(data)

    train_and_predict(frequency_table(0))  # which imports what it needs
    assert peak_megabytes(train_and_predict, frequency_table(0, scale=10**9)) < 2


@pytest.mark.slow
@both
def test_they_can_be_tuned_bagged_boosted_and_saved(learner, heart, tmp_path):
    grid = {"depth": [0, 3]} if learner.name == "tree" else {"k": [1000, 9]}
    for wrapped in (
        s.TunedLearner(learner, grid),
        s.BaggedLearner(learner),
        s.BoostedLearner(learner),
    ):
        model = wrapped(heart[::2])
        s.save(model, tmp_path / "model")
        again = s.load(tmp_path / "model")
        assert (again(heart, GetProbabilities) == model(heart, GetProbabilities)).all()
        assert s.AUC(s.test_on_data([again], heart[1::2]))[0] > 0.75


@pytest.mark.parametrize(
    ("learner", "setting", "value"),
    [
        (s.TreeLearner, "depth", -1),
        (s.TreeLearner, "depth", 2.5),
        (s.TreeLearner, "least", None),
        (s.TreeLearner, "shrink", "much"),
        (s.TreeLearner, "depth", True),
        (s.TreeLearner, "least", True),
        (s.TreeLearner, "shrink", True),
        (s.TreeLearner, "shrink", np.nan),
        (s.KNNLearner, "k", True),
        (s.KNNLearner, "k", np.inf),
        (s.KNNLearner, "k", 0),
        (s.KNNLearner, "k", "5"),
    ],
)
def test_a_bad_setting_is_named(learner, setting, value):
    with pytest.raises(ValueError, match=f"{setting} must be"):
        learner(**{setting: value})
