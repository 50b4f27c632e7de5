import sys

import numpy as np
import pandas
import pytest

import satsuma as s
from tests.cli.printed import scores_in


def test_a_new_public_learner_is_known_by_its_name(run, monkeypatch):
    class LazyLearner(s.MajorityLearner):
        def __init__(self):
            super().__init__(name="lazy")

    monkeypatch.setitem(s._HOMES, "LazyLearner", __name__)
    monkeypatch.setitem(vars(s), "LazyLearner", LazyLearner)
    assert list(scores_in(run("iris --learners lazy LazyLearner")[1])) == ["lazy", "LazyLearner"]


@pytest.mark.slow
@pytest.mark.parametrize(("table", "score"), [("wdbc", "AUC"), ("auto-mpg", "R2")])
def test_scikit_learns_models_are_good_whatever_the_units(run, table, score):
    data = s.Table(table)
    for column in (data.domain.continuous_features[1], data.domain.class_var):
        if isinstance(column, s.Continuous):
            data = data.with_column(column.name, data[column] * 1e6)
    data[np.arange(len(data)) % 2 == 0].save("scaled.tab")
    status, out, _ = run(f"scaled.tab --learners tree forest knn svm --score {score} --folds 2")
    found = {name: float(row[0]) for name, row in list(scores_in(out).items())[:4]}
    assert status == 0
    assert found["tree"] > 0.5
    assert min(found[name] for name in ("forest", "knn", "svm")) > (0.97 if score == "AUC" else 0.7)


def test_svm_takes_weights_in_regression_whatever_the_classes_unit(run):
    x, found = np.linspace(-1, 1, 60), []
    for unit in (1, 1e6):
        pandas.DataFrame({"x": x, "w": x + 1.5, "y": unit * x**2}).to_csv("a.csv", index=False)
        found.append(scores_in(run("a.csv --weights w --learners svm --score R2 --folds 3")[1]))
    assert found[0] == found[1]
    assert float(found[0]["svm"][0]) > 0.9


def test_a_tree_and_neighbours_need_no_scikit_learn(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert list(scores_in(run("iris --learners tree knn --folds 2")[1])) == ["tree", "knn"]
