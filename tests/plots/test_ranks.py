from itertools import combinations

import numpy as np
import pytest

import satsuma as s
from tests.comparison.standings import of_scores


@pytest.mark.slow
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
