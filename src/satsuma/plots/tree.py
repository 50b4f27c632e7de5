"""A tree, drawn from its root on the left to its leaves on the right."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING

from satsuma.display import figure, shorten, shorten_apart
from satsuma.errors import check_number
from satsuma.plots.canvas import COLOURS, as_typed, axes
from satsuma.protocol import Classifier
from satsuma.tree import TreeClassifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEAVES = 128
_BOX_WIDTH = 30


def plot_tree(model: Classifier, depth: int = 4, ax: Axes | None = None) -> Axes:
    """A tree's first `depth` levels, also from inside a wrapper. A dashed box has more below it."""
    check_number("depth", depth, 0)
    tree: object = model
    while not isinstance(tree, TreeClassifier):
        if (tree := getattr(tree, "classifier", None)) is None:
            raise TypeError("This plot takes one tree: TreeLearner(data), or bagged.members[0].")
    every, class_var = tree.rules(), tree.domain.require_class()
    rules = [rule for rule in every if rule.depth <= depth]
    leaves, levels = (len(rules) + 1) // 2, 1 + max(rule.depth for rule in rules)
    if leaves > _MOST_LEAVES:
        raise ValueError(f"A plot has room for {_MOST_LEAVES} leaves, not {leaves:,}. Lower depth.")
    ax = axes(ax, max(5, 2.4 * levels), 0.8 + 0.7 * leaves)
    tests = shorten_apart([rule.test for rule in rules], 50)
    labels = getattr(class_var, "values", ())
    short_labels = dict(zip(labels, shorten_apart(labels, 18)))
    names = ["", *(feature.name for feature in tree.domain.features)]
    short_names = dict(zip(names, shorten_apart(names, _BOX_WIDTH)))
    # Backwards, a node comes after its children, whose heights are then the last two waiting.
    waiting: list[float] = []
    ends = 0
    for rule, test in reversed(list(zip(rules, tests))):
        if rule.is_leaf or rule.depth == depth:
            y, ends = float(ends), ends + 1
        else:
            children = waiting.pop(), waiting.pop()
            y, x = sum(children) / 2, rule.depth
            for end in children:
                ax.plot([x, x + 0.5, x + 0.5, x + 1], [y, y, end, end], color="0.5", linewidth=0.8)
        waiting.append(y)
        if isinstance(rule.answer, str):
            answer = f"{short_labels[rule.answer]} ({rule.probability:.0%})"
            colour = COLOURS[labels.index(rule.answer) % len(COLOURS)]
        else:
            answer, colour = figure(rule.answer), COLOURS[0]
        name = short_names[rule.feature]
        condition = (
            (" " if len(name + test) < 20 else "\n").join([name, fill(test, _BOX_WIDTH)]).strip()
        )
        is_cut = rule.depth == depth and not rule.is_leaf
        box = {"boxstyle": "round", "fc": "white", "ec": colour, "ls": "--" if is_cut else "-"}
        text = f"{condition}\n{answer}, n = {rule.support:,.6g}"
        ax.text(rule.depth, y, text, ha="center", va="center", size=8, bbox=box)
    ax.set(xlim=(-0.5, levels - 0.5), ylim=(-0.5, leaves - 0.5))
    ax.set_axis_off()
    title = f"{shorten(tree.name, 20)} for {shorten(class_var.name, 24)}"
    if tree is not model:
        title = f"Inside its wrapper: {title}"
    if len(rules) < len(every):
        title += f", to depth {depth} of {max(rule.depth for rule in every)}"
    return as_typed(ax, title=title)
