import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

import satsuma as s
from tests.plots.looking import ODD, learners_lines, texts

PETALS = ["petal length", "petal width"]


def test_one_column_gives_a_line_for_each_class(iris):
    model = s.NaiveLearner(iris)
    found = s.partial_dependence(model, iris, "petal length")
    lines = learners_lines(s.plot_dependence(model, iris, "petal length"))
    assert np.array(lines)[:, 1] == pytest.approx(found.answers.T)


@pytest.mark.parametrize("features", [("age", "gender"), ("gender", "age")])
def test_numbers_run_along_the_bottom_with_a_line_for_each_label(heart, features):
    model = s.LogRegLearner(heart)
    other = next(name for name in features if name != "age")
    found = s.partial_dependence(model, heart, other, "age")
    ax = s.plot_dependence(model, heart, *features)
    assert ax.get_xlabel() == "age"
    assert np.array(learners_lines(ax))[:, 1] == pytest.approx(found.answers[..., 1])


def test_labels_name_the_ticks(titanic):
    ax = s.plot_dependence(s.NaiveLearner(titanic), titanic, "status", "sex")
    assert texts(ax.get_xticklabels()) == list(titanic.domain["status"].values)


def test_each_region_has_the_colour_of_the_rows_of_the_class_that_the_model_gives(iris):
    data = iris.select(*PETALS)
    model = s.NaiveLearner(data)
    mesh, *points = s.plot_dependence(model, data, *PETALS).collections
    corners = mesh.get_coordinates()
    centres = ((corners[1:, 1:] + corners[:-1, :-1]) / 2).reshape(-1, 2)
    given = s.predict(
        model, s.Table.from_numpy(centres, domain=s.Domain(data.domain.features, None))
    )
    colours = np.array([to_rgb(each.get_facecolor()[0]) for each in points[:3]])
    assert np.asarray(mesh.get_array())[..., :3].reshape(-1, 3) == pytest.approx(
        colours[given.values]
    )


def test_the_rows_lie_on_top_of_the_regions(iris):
    _, *points = s.plot_dependence(s.NaiveLearner(iris), iris, *PETALS).collections
    for at in range(3):
        assert points[at].get_offsets().tolist() == iris.select(*PETALS).X[iris.y == at].tolist()


def test_rows_without_a_class_are_drawn_too(iris):
    ax = s.plot_dependence(s.NaiveLearner(iris), iris.drop("iris"), *PETALS)
    assert len(ax.collections[-1].get_offsets()) == len(iris)


def test_many_classes_get_distinct_colours():
    data = s.Table.from_numpy(np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 10)
    _, *points = s.plot_dependence(s.NaiveLearner(data), data, *data.domain.features).collections
    assert len({tuple(each.get_facecolor()[0]) for each in points[:10]}) == 10


def test_two_numbers_in_regression_give_a_map_of_the_mean_answer(mpg):
    data = mpg.select("weight", "horsepower")[:30]
    model = s.LinearRegressionLearner(data)
    values = {"weight": [2000, 3000, 4000], "horsepower": [80, 160]}
    found = s.partial_dependence(model, data, *values, values=values)
    (mesh,) = s.plot_dependence(model, data, *values, values=values).collections
    assert np.asarray(mesh.get_array()) == pytest.approx(found.answers.T)


@pytest.mark.slow
@pytest.mark.parametrize("features", [["x"], ["kind"], ["x", "kind"], ["x", ODD]])
@pytest.mark.parametrize("target", [None, ODD])
def test_names_are_shown_as_typed(features, target):
    columns = [s.Continuous("x"), s.Continuous(ODD), s.Discrete("kind", [ODD, "b"])]
    domain = s.Domain(columns, s.Discrete("y", ["a", "b", ODD]))
    X = np.column_stack([np.arange(12), np.arange(12) % 5, np.arange(12) % 2])
    data = s.Table.from_numpy(X, np.arange(12) % 3, domain)
    ax = s.plot_dependence(s.NaiveLearner(data), data, *features, target=target)
    ax.figure.canvas.draw()
    named = [text for text in ax.figure.findobj(Text) if ODD in text.get_text()]
    named = [text for text in named if text.get_visible()]
    assert named
    assert not any(text.get_parse_math() for text in named)


def test_too_many_lines_are_refused(mpg):
    data = mpg.with_column("maker", [f"m{at % 40}" for at in range(len(mpg))])
    with pytest.raises(ValueError, match="40 labels.*values="):
        s.plot_dependence(s.MeanLearner(data), data, "weight", "maker")


def test_a_target_is_refused_in_regression(mpg):
    with pytest.raises(ValueError, match="no target"):
        s.plot_dependence(s.MeanLearner(mpg), mpg, "weight", target="a")


def test_a_model_and_a_table_in_the_wrong_order_are_refused(iris):
    with pytest.raises(TypeError, match="[Tt]able"):
        s.plot_dependence(iris, s.NaiveLearner(iris), "petal length")


def test_the_legend_lies_below_slanted_labels(heart):
    ax = s.plot_dependence(s.NaiveLearner(heart), heart, "chest pain", "gender")
    ax.figure.canvas.draw()
    assert ax.get_legend().get_window_extent().y1 <= ax.xaxis.label.get_window_extent().y0
