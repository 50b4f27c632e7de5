"""What the tree and the neighbours both promise."""

import ast
import re

import numpy as np
import pytest

import satsuma as s
from satsuma import GetProbabilities
from tests.tables import ROOT

both = pytest.mark.parametrize("learner", [s.TreeLearner(), s.KNNLearner()], ids=repr)
OWN = ("self", "np", "nodes")
X = np.random.default_rng(0).normal(size=(600, 3))
Y = 1 * (X[:, 0] + X[:, 1] > 0)


def answers(learner, X, y=Y):
    data = s.Table.from_numpy(X, y)
    return s.predict(learner(data[:400]), data[400:]).numbers


@pytest.mark.parametrize("module", ["tree/tree", "tree/growing", "neighbours/knn"])
def test_they_use_only_what_the_reference_offers_to_authors(module):
    source = (ROOT / f"src/satsuma/{module}.py").read_text(encoding="utf-8")
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", reference))))
    kernel = {*dir(s.Table), *dir(s.Table("iris").domain), *dir(s.Discrete("x", ["a"]))}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and re.match(r"satsuma\.(?!.*growing)", node.module):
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
        (s.KNNLearner, "k", 0),
        (s.KNNLearner, "k", "5"),
    ],
)
def test_a_bad_setting_is_named(learner, setting, value):
    with pytest.raises(ValueError, match=f"{setting} must be"):
        learner(**{setting: value})
