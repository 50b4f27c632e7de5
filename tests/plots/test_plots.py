import warnings
from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from sklearn import calibration, metrics

import satsuma as s
from satsuma.evaluation.scoring import AP
from satsuma.evaluation.splitting.forward import ForwardFolds
from satsuma.feature.scorer import Ranking
from tests.comparison.test_comparison import of_scores
from tests.comparison.test_store import by_margins

ODD = r"_$x_1\bad{$"
TWO = [s.NaiveLearner(), s.SmallLearner(m=1)]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def texts(labels):
    return [label.get_text() for label in labels]


def learners_lines(ax):
    """All lines but the grey guide."""
    return [line.get_xydata().T for line in ax.lines if line.get_zorder()]


def odd_subjects():
    random = np.random.default_rng(0)
    features, y = [s.Continuous(ODD), s.Continuous("b")], np.arange(60) % 2
    domain = s.Domain(features, s.Discrete(f"y{ODD}", ["no", ODD]))
    data = s.Table.from_numpy(random.normal(size=(60, 2)) + y[:, None], y, domain)
    learners = {ODD: s.NaiveLearner(), "base": s.MajorityLearner(), "small": s.SmallLearner(m=1)}
    results, one = s.cross_validation(learners, data, 3), s.compare(learners, data, folds=3)
    many = s.compare(learners, [data[at:] for at in range(6)], folds=3)
    numbers = s.cross_validation({ODD: s.MeanLearner}, data.with_class(ODD), 3)
    tuned = s.TunedLearner(s.NaiveLearner(), {"name": [ODD, "b"], "m": [0, 1]})(data)
    return {
        "roc": (s.plot_roc, results),
        "precision": (s.plot_precision_recall, results),
        "calibration": (s.plot_calibration, results),
        "residuals": (s.plot_residuals, numbers),
        "confusion": (s.plot_confusion, s.confusion_matrices(results)[0]),
        "curve": (s.plot_learning_curve, s.learning_curve(learners, data, folds=3)),
        "features": (s.plot_feature_scores, s.InfoGain().rank(data)),
        "m": (s.plot_tuning, s.OptimizedSmallLearner(data, name=ODD)),
        "grid": (s.plot_tuning, tuned),
        "scores": (s.plot_scores, one),
        "ranks": (s.plot_critical_difference, many),
        "few ranks": (s.plot_critical_difference, one),
    }


@pytest.mark.parametrize(("plot", "subject"), (PLOTS := odd_subjects()).values(), ids=PLOTS)
def test_a_plot_is_labelled_inside_its_figure_and_shows_names_as_typed(plot, subject):
    ax = plot(subject)
    ax.figure.canvas.draw()
    named = [x for x in ax.figure.findobj(Text) if ODD in x.get_text() and x.get_visible()]
    assert ax.get_xlabel() and named and not any(text.get_parse_math() for text in named)
    for text in named:
        corners = text.get_window_extent().corners()
        assert all(ax.figure.bbox.padded(1).contains(*corner) for corner in corners)
    own = pyplot.subplots()[1]
    assert plot(subject, ax=own) is own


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


def test_roc_ranks_rows_whose_probabilities_tie_and_takes_the_rarer_class():
    random, y = np.random.default_rng(0), np.arange(200) % 3 > 0
    X = (random.normal(size=200) + 1.5 * y)[:, None] + random.normal(0, 0.3, (200, 3000))
    results = s.cross_validation(TWO[0], s.Table.from_numpy(X, np.where(y, "good", "bad")), 2)
    ((x, height),) = learners_lines(ax := s.plot_roc(results))
    assert np.trapezoid(height, x) == pytest.approx(s.AUC(results)[0])
    assert (
        ax.get_title().endswith("= bad") and s.plot_calibration(results).get_title()[-3:] == "bad"
    )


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
        assert ax.get_title().startswith(name) and ax.get_ylim() == panels[0].get_ylim()
        assert own is None or ax.get_position().x0 >= 0.5
    assert not any(a.bbox.overlaps(b.bbox) for a, b in combinations(panels, 2))


def test_an_installed_font_supplies_what_the_default_one_lacks(iris):
    ax = s.plot_roc(s.cross_validation({"の\u200d": TWO[0]}, iris, 2), "Iris-setosa")
    with warnings.catch_warnings(action="error"):  # matplotlib's own STIX fonts have this letter
        ax.figure.canvas.draw()
    assert texts(ax.get_legend().get_texts())[0].startswith("の\u200d")


def test_learners_that_begin_alike_stay_distinct(titanic, mpg):
    names = [f"{'a very long name of a learner, ' * 3}{end}" for end in ("one", "two")]
    results = s.cross_validation(dict.fromkeys(names, TWO[0]), titanic, 2)
    for plot in s.plot_roc, s.plot_precision_recall, s.plot_calibration:
        assert len(set(texts(plot(results).get_legend().get_texts()))) == 2
    ax = s.plot_residuals(s.cross_validation(dict.fromkeys(names, s.MeanLearner), mpg, 2))
    assert len({panel.get_title() for panel in ax.figure.axes}) == 2
    ax = s.plot_critical_difference(s.compare(dict.fromkeys(names, TWO[0]), titanic, folds=2))
    assert len(set(texts(ax.texts[:2]))) == 2


def test_confusion_has_actual_classes_down_and_predicted_ones_across(titanic):
    results = s.cross_validation(TWO[0], titanic.with_weights(np.full(2201, 2)))
    counts = 2 * metrics.confusion_matrix(results.actual, results.predicted[0])
    ax = s.plot_confusion(s.confusion_matrices(results)[0])
    written = {text.get_position()[::-1]: int(text.get_text()) for text in ax.texts}
    assert written == dict(np.ndenumerate(counts)) and ax.get_title() == "naive, weighted"
    np.testing.assert_allclose(ax.images[0].get_array(), counts / counts.sum(1, keepdims=True))
    assert texts(ax.get_yticklabels()) == ["no", "yes"] and ax.get_ylabel() == "Actual survived"


def test_a_learning_curve_runs_from_few_rows_to_many_and_names_its_score(titanic):
    curve = s.learning_curve(TWO, titanic, proportions=[1, 0.01, 0.1], folds=2)
    ax = s.plot_learning_curve(curve, s.F1)
    for at, (x, y) in enumerate(learners_lines(ax)):
        assert x.tolist() == sorted(curve.sizes)
        assert y.tolist() == [s.F1(curve[step])[at] for step in (1, 2, 0)]
    assert ax.get_ylabel() == "F1 (yes)" and texts(ax.get_legend().get_texts()) == [
        "naive",
        "small",
    ]


def test_tuning_shows_each_score_and_rings_the_chosen_one(promoters):
    model = s.OptimizedSmallLearner(promoters, ms=[1, 4, 50])
    line, ring = learners_lines(s.plot_tuning(model))
    assert dict(line.T) == model.scores and dict(ring.T) == {4: model.scores[4]}
    model = s.TunedLearner(s.SmallLearner(), {"m": [50, 4, 1]})(promoters)
    line, ring = learners_lines(ax := s.plot_tuning(model))
    assert line[1].tolist() == model.scores and dict(ring.T) == {1: max(model.scores)}
    assert texts(ax.get_xticklabels()) == ["50", "4", "1"]


def bars(ax):
    """From top to bottom: each name with its bar's length, and each line's ends."""
    assert ax.yaxis_inverted() and [bar.get_center()[1] for bar in ax.patches] == pytest.approx(
        ax.get_yticks()
    )
    lengths = [bar.get_width() for bar in ax.patches]
    assert texts(ax.texts) == [f"{length:.3f}" for length in lengths]
    ranges = [tuple(line.get_xdata()) for line in ax.lines]
    return list(zip(texts(ax.get_yticklabels()), lengths)), ranges


def test_feature_scores_are_the_best_ones_with_their_spread():
    ranking = Ranking("gain", map(s.Continuous, "abc"), [0.5, -1, 2], [0.25, 0, 1])
    ax = s.plot_feature_scores(ranking, most=2)
    assert bars(ax) == ([("c", 2), ("a", 0.5)], [(1, 3), (0.25, 0.75)])
    assert ax.get_title() == "The best 2 of 3"


def test_scores_are_drawn_with_their_corrected_intervals(titanic):
    found = s.compare(TWO, titanic)
    results = found.results["titanic"]
    for subject in (found, results):
        for score in (s.F1, s.Brier_score):
            ax = s.plot_scores(subject, score=score, level=0.9)
            assert bars(ax)[0] == [*zip(results.names, map(pytest.approx, score(results)))]
            assert bars(ax)[1] == score.interval(results, 0.9)
            assert ax.get_xlabel().startswith(score.label(results)) and "90%" in ax.get_title()


def test_scores_without_an_interval_say_so_and_several_tables_show_their_range(heart):
    ax = s.plot_scores(s.compare(TWO, heart, folds=ForwardFolds("age", 3)))
    assert not bars(ax)[1] and "no interval" in ax.get_title()
    ax = s.plot_scores(of_scores([[1, 2], [3, 6]], s.RMSE))
    assert bars(ax) == ([("a", 2), ("b", 4)], [(1, 3), (2, 6)])


@pytest.mark.parametrize(("learners", "tables"), [(15, 30), (15, 8), (5, 40), (2, 20)])
def test_bars_join_exactly_the_learners_that_do_not_differ(learners, tables):
    random = np.random.default_rng(0)
    found = of_scores(random.normal(size=(tables, learners)) + random.permutation(learners) / 3)
    ax, distance = s.plot_critical_difference(found), found.critical_difference()
    spans = [line.get_xdata() for line in ax.lines if line.get_linewidth() > 2]
    assert set(np.ravel(spans)) <= set(found.ranks)
    for low, high in combinations(sorted(found.ranks), 2):
        assert any(a <= low and high <= b for a, b in spans) == (high - low < distance)
    assert not any(
        (a <= c and d <= b) or (c <= a and b <= d) for (a, b), (c, d) in combinations(spans, 2)
    )
    assert np.ptp(ax.lines[-1].get_xdata()) == pytest.approx(distance)

    leads = {tuple(line.get_xydata()[-1]): line.get_xdata()[0] for line in ax.lines[:learners]}
    led = {text.get_text().split()[0]: leads[text.xy] for text in ax.texts[:learners]}
    assert led == dict(zip(found.learners, found.ranks))
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in (*ax.texts, *ax.get_xticklabels())]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("table", ["heart_disease", "auto-mpg"])
def test_a_tree_is_drawn_as_its_rules_in_boxes_that_keep_apart(table):
    model = s.TunedLearner(s.TreeLearner(), {"depth": [8]}, folds=2)(s.Table(table))
    ax = s.plot_tree(model)
    rules = [rule for rule in model.classifier.rules() if rule.depth <= 4]
    for rule, text in zip(rules, reversed(ax.texts), strict=True):
        assert text.get_text().startswith(rule.feature) and text.get_position()[0] == rule.depth
        assert text.get_text().endswith(f"n = {rule.support:.0f}")
        is_dashed = text.get_bbox_patch().get_linestyle() == "--"
        assert is_dashed == (rule.depth == 4 and not rule.is_leaf)
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert ax.get_title().startswith("Inside") and ax.get_title().endswith("depth 4 of 8")


def test_a_drawn_tree_shows_names_as_typed_and_apart():
    features = [s.Continuous(f"{ODD}{'long' * 20}{end}") for end in "ab"]
    X = np.random.default_rng(0).normal(size=(80, 2))
    domain = s.Domain(features, s.Discrete(ODD, ["no", ODD]))
    ax = s.plot_tree(s.TreeLearner(s.Table.from_numpy(X, 1 * (X > 0).all(axis=1), domain)))
    ax.figure.canvas.draw()
    assert len({text.splitlines()[0] for text in texts(ax.texts)}) == 3


def test_a_tree_too_large_to_draw_is_refused(mpg):
    with pytest.raises(ValueError, match="Lower depth"):
        s.plot_tree(s.TreeLearner(mpg, least=1), depth=99)


def test_a_mistake_is_named(iris, mpg):
    classes, numbers = s.cross_validation(TWO[0], iris), s.cross_validation(s.MeanLearner, mpg)
    for mistake, message in (
        (lambda: s.plot_roc(classes), "target="),
        (lambda: s.plot_roc(classes, "rose"), "no 'iris' value 'rose'"),
        (lambda: s.plot_calibration(numbers), "discrete class"),
        (
            lambda: s.plot_calibration(s.cross_validation(by_margins, iris), "Iris-setosa"),
            "no probab",
        ),
        (lambda: s.plot_residuals(classes), "continuous class"),
        (lambda: s.plot_tuning(s.OptimizedSmallLearner(iris[:9])), "nothing to plot"),
    ):
        with pytest.raises(ValueError, match=message):
            mistake()


@pytest.mark.parametrize("name", [name for name in s.__all__ if name.startswith("plot_")])
def test_a_plot_says_what_it_takes(name, iris):
    with pytest.raises(TypeError, match="This plot takes"):
        getattr(s, name)(iris)


def test_a_score_in_the_place_of_the_axes_is_refused(iris):
    with pytest.raises(TypeError, match="Give options by name"):
        s.plot_scores(s.cross_validation([s.NaiveLearner], iris, 2), s.F1)
