import warnings

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import satsuma as s
from tests.comparison.test_store import by_margins
from tests.plots.looking import ODD, TWO, texts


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


@pytest.mark.slow
@pytest.mark.parametrize(("plot", "subject"), (PLOTS := odd_subjects()).values(), ids=PLOTS)
def test_a_plot_is_labelled_inside_its_figure_and_shows_names_as_typed(plot, subject):
    ax = plot(subject)
    ax.figure.canvas.draw()
    named = [x for x in ax.figure.findobj(Text) if ODD in x.get_text() and x.get_visible()]
    assert ax.get_xlabel()
    assert named
    assert not any(text.get_parse_math() for text in named)
    for text in named:
        corners = text.get_window_extent().corners()
        assert all(ax.figure.bbox.padded(1).contains(*corner) for corner in corners)
    own = pyplot.subplots()[1]
    assert plot(subject, ax=own) is own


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


OF_ONE_SUBJECT = {name for name in s.__all__ if name.startswith("plot_")} - {"plot_dependence"}


@pytest.mark.parametrize("name", sorted(OF_ONE_SUBJECT))
def test_a_plot_says_what_it_takes(name, iris):
    with pytest.raises(TypeError, match="This plot takes"):
        getattr(s, name)(iris)


def test_a_score_in_the_place_of_the_axes_is_refused(iris):
    with pytest.raises(TypeError, match="Give options by name"):
        s.plot_scores(s.cross_validation([s.NaiveLearner], iris, 2), s.F1)


def raw_mathematics(axis):
    axis.figure.canvas.draw()
    ticks = axis.get_ticklabels()
    return [tick for tick in ticks if "$" in tick.get_text() and not tick.get_parse_math()]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["curve", "m", "residuals"])
def test_an_axis_that_is_made_logarithmic_sets_its_ticks_as_mathematics(name):
    plot, subject = PLOTS[name]
    ax = plot(subject)
    ax.set_xscale("log")
    assert raw_mathematics(ax.xaxis) == []


@pytest.mark.slow
def test_an_axis_that_was_logarithmic_keeps_its_ticks_as_mathematics():
    plot, subject = PLOTS["curve"]
    ax = pyplot.subplots()[1]
    ax.set_xscale("log")
    assert raw_mathematics(plot(subject, ax=ax).xaxis) == []
