from itertools import combinations

import numpy as np
import pytest

import satsuma as s
from tests.plots.looking import ODD, texts


@pytest.mark.slow
@pytest.mark.parametrize("table", ["heart_disease", "auto-mpg"])
def test_a_tree_is_drawn_as_its_rules_in_boxes_that_keep_apart(table):
    model = s.TunedLearner(s.TreeLearner(), {"depth": [8]}, folds=2)(s.Table(table))
    ax = s.plot_tree(model)
    rules = [rule for rule in model.classifier.rules() if rule.depth <= 4]
    for rule, text in zip(rules, reversed(ax.texts), strict=True):
        assert text.get_text().startswith(rule.feature)
        assert text.get_position()[0] == rule.depth
        assert text.get_text().endswith(f"n = {rule.support:.0f}")
        is_dashed = text.get_bbox_patch().get_linestyle() == "--"
        assert is_dashed == (rule.depth == 4 and not rule.is_leaf)
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert ax.get_title().startswith("Inside")
    assert ax.get_title().endswith("depth 4 of 8")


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


def test_a_box_shows_what_its_rows_are_beside_its_answer(titanic):
    boxes = texts(s.plot_tree(s.TreeLearner(titanic, depth=1)).texts)
    assert "sex = female\nyes (70%)\nobserved 73%, n = 470" in boxes


def test_a_box_with_too_many_labels_still_says_where_unknowns_go():
    towns = s.Discrete("town", [f"Little Town {n}" for n in range(40)])
    town = np.arange(400) % 40
    X = np.where(town == 0, np.nan, town)[:, None]
    data = s.Table.from_numpy(X, town % 2, s.Domain([towns], s.Discrete("y", ["no", "yes"])))
    assert "or unknown" in " ".join(" ".join(texts(s.plot_tree(s.TreeLearner(data)).texts)).split())
