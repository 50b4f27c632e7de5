import numpy as np
import pytest
from sklearn import metrics

import satsuma as s
from satsuma.evaluation.splitting.forward import ForwardFolds
from satsuma.feature.scorer import Ranking
from tests.comparison.standings import of_scores
from tests.plots.looking import TWO, texts


def bars(ax):
    """From top to bottom: each name with its bar's length, and each line's ends."""
    assert ax.yaxis_inverted() and [bar.get_center()[1] for bar in ax.patches] == pytest.approx(
        ax.get_yticks()
    )
    lengths = [bar.get_width() for bar in ax.patches]
    assert texts(ax.texts) == [f"{length:.3f}" for length in lengths]
    ranges = [tuple(line.get_xdata()) for line in ax.lines]
    return list(zip(texts(ax.get_yticklabels()), lengths)), ranges


def test_confusion_has_actual_classes_down_and_predicted_ones_across(titanic):
    results = s.cross_validation(TWO[0], titanic.with_weights(np.full(2201, 2)))
    counts = 2 * metrics.confusion_matrix(results.actual, results.predicted[0])
    ax = s.plot_confusion(s.confusion_matrices(results)[0])
    written = {text.get_position()[::-1]: int(text.get_text()) for text in ax.texts}
    assert written == dict(np.ndenumerate(counts))
    assert ax.get_title() == "naive, weighted"
    np.testing.assert_allclose(ax.images[0].get_array(), counts / counts.sum(1, keepdims=True))
    assert texts(ax.get_yticklabels()) == ["no", "yes"]
    assert ax.get_ylabel() == "Actual survived"


def test_feature_scores_are_the_best_ones_with_their_spread():
    ranking = Ranking("gain", map(s.Continuous, "abc"), [0.5, -1, 2], [0.25, 0, 1])
    ax = s.plot_feature_scores(ranking, most=2)
    assert bars(ax) == ([("c", 2), ("a", 0.5)], [(1, 3), (0.25, 0.75)])
    assert ax.get_title() == "The best 2 of 3"


@pytest.mark.slow
def test_scores_are_drawn_with_their_corrected_intervals(titanic):
    found = s.compare(TWO, titanic)
    results = found.results["titanic"]
    for subject in (found, results):
        for score in (s.F1, s.Brier_score):
            ax = s.plot_scores(subject, score=score, level=0.9)
            assert bars(ax)[0] == [*zip(results.names, map(pytest.approx, score(results)))]
            assert bars(ax)[1] == score.interval(results, 0.9)
            assert ax.get_xlabel().startswith(score.label(results))
            assert "90%" in ax.get_title()


def test_scores_without_an_interval_say_so_and_several_tables_show_their_range(heart):
    ax = s.plot_scores(s.compare(TWO, heart, folds=ForwardFolds("age", 3)))
    assert not bars(ax)[1]
    assert "no interval" in ax.get_title()
    ax = s.plot_scores(of_scores([[1, 2], [3, 6]], s.RMSE))
    assert bars(ax) == ([("a", 2), ("b", 4)], [(1, 3), (2, 6)])
