from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot
from sklearn import calibration, metrics

import satsuma as s
from satsuma.evaluation.scoring import AP
from tests.plots.looking import TWO, learners_lines, texts


@pytest.mark.slow
@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize(("plot", "score"), [(s.plot_roc, s.AUC), (s.plot_precision_recall, AP)])
def test_the_area_under_each_curve_is_its_score(titanic, zoo, plot, score, pooled):
    weighted = titanic.with_weights(np.arange(2201) % 7)
    for data, target in ((weighted, "no"), (zoo, "reptile")):
        results = s.cross_validation(TWO, data)
        ax, areas = plot(results, target, pooled), score(results, target=target, pooled=pooled)
        assert [np.trapezoid(y, x) for x, y in learners_lines(ax)] == pytest.approx(areas)
        assert texts(ax.get_legend().get_texts())[1] == f"small ({score.name} {areas[1]:.3f})"
        assert ax.get_title().endswith(f"= {target}")


def test_the_curves_pass_through_scikit_learns_points(heart):
    results = s.learn_and_test_on_test_data(TWO[0], heart[::2], heart[1::2])
    truth, given = results.actual, results.probabilities[0][:, 1]
    precision, recall, _ = metrics.precision_recall_curve(truth, given)
    reached = np.diff(recall) < 0
    for plot, points in (
        (s.plot_roc, metrics.roc_curve(truth, given)[:2]),
        (s.plot_precision_recall, (recall[:-1][reached], precision[:-1][reached])),
    ):
        (drawn,) = learners_lines(ax := plot(results, "1"))
        assert {*zip(*np.round(points, 9))} <= {*zip(*drawn.round(9))}
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Recall", "Precision")
    assert ax.lines[0].get_ydata() == pytest.approx([truth.mean()] * 2)


@pytest.mark.slow
def test_roc_ranks_rows_whose_probabilities_tie_and_takes_the_rarer_class():
    random, y = np.random.default_rng(0), np.arange(200) % 3 > 0
    X = (random.normal(size=200) + 1.5 * y)[:, None] + random.normal(0, 0.3, (200, 3000))
    results = s.cross_validation(TWO[0], s.Table.from_numpy(X, np.where(y, "good", "bad")), 2)
    ((x, height),) = learners_lines(ax := s.plot_roc(results))
    assert np.trapezoid(height, x) == pytest.approx(s.AUC(results)[0])
    assert ax.get_title().endswith("= bad")
    assert s.plot_calibration(results).get_title()[-3:] == "bad"


def test_calibration_bins_hold_equal_weight():
    wdbc = s.Table("wdbc")
    data = wdbc[:560].select(wdbc.domain.features[:2])
    results = s.cross_validation(TWO[0], data)
    ((x, y),) = learners_lines(s.plot_calibration(results, "B", bins=7))
    truth, given = results.actual == 0, results.probabilities[0][:, 0]
    expected = calibration.calibration_curve(truth, given, n_bins=7, strategy="quantile")
    np.testing.assert_allclose([y, x], expected)

    results = s.cross_validation(TWO[0], data.with_weights(1 + np.arange(560) % 4))
    ((x, y),) = learners_lines(s.plot_calibration(results, "B", bins=7))
    pairs = np.column_stack([results.probabilities[0][:, 0], results.actual == 0])
    repeated = pairs.repeat(results.weights.astype(int), axis=0)
    in_bins = repeated[repeated[:, 0].argsort()].reshape(7, -1, 2)
    np.testing.assert_allclose([x, y], in_bins.mean(axis=1).T)


def test_calibration_does_not_order_rows_that_tie_by_their_class(titanic):
    results = s.test_on_data([s.MajorityLearner(titanic)], titanic)
    np.testing.assert_allclose(learners_lines(s.plot_calibration(results, "yes")), 711 / 2201)


@pytest.mark.slow
@pytest.mark.parametrize("place", ["new", "subplot", "rectangle"])
def test_each_learners_residuals_get_a_panel_with_the_same_scales(mpg, place):
    learners = [s.LinearRegressionLearner, s.MeanLearner, s.TreeLearner, s.KNNLearner]
    results = s.cross_validation(learners, mpg.with_weights(1 + np.arange(len(mpg)) % 2), 2)
    own = None
    if place != "new":
        figure = pyplot.figure()
        own = figure.add_subplot(122) if place == "subplot" else figure.add_axes((0.5, 0, 0.5, 1))
    panels = s.plot_residuals(results, own).figure.axes
    for ax, name, predicted in zip(panels, results.names, results.predicted, strict=True):
        (cloud,) = ax.collections
        np.testing.assert_allclose(cloud.get_offsets().T, [predicted, mpg.y - predicted])
        assert cloud.get_sizes()[1] == pytest.approx(2 * cloud.get_sizes()[0])
        assert ax.get_title().startswith(name)
        assert ax.get_ylim() == panels[0].get_ylim()
        assert own is None or ax.get_position().x0 >= 0.5
    assert not any(a.bbox.overlaps(b.bbox) for a, b in combinations(panels, 2))


@pytest.mark.slow
def test_long_titles_and_large_ticks_of_residuals_keep_apart(mpg):
    data = mpg.with_column("mpg", mpg.y * 23456)
    learners = {
        f"a learner with a very long name, {at}": s.TreeLearner(depth=at) for at in (1, 2, 3)
    }
    figure = s.plot_residuals(s.cross_validation(learners, data, 2)).figure
    figure.canvas.draw()
    shown = [panel.title for panel in figure.axes]
    for panel in figure.axes:
        low, high = panel.get_xlim()
        shown += [x for x in panel.get_xticklabels() if low <= x.get_position()[0] <= high]
    boxes = [text.get_window_extent() for text in shown]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
