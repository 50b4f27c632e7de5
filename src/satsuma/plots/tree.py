"""A tree, drawn from its root on the left to its leaves on the right."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING

from satsuma.display import figure, shorten, shorten_apart
from satsuma.errors import check_number
from satsuma.plots.canvas import COLOURS, as_typed, axes
from satsuma.protocol import Classifier
from satsuma.tree import Rule, TreeClassifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEAVES = 128
# In characters. A name and its test share a line only if they are short.
_BOX_WIDTH = 30
_LONGEST_TEST = 45
_LONGEST_CLASS = 18
_SHORT_CONDITION = 20
_OR_UNKNOWN = " or unknown"


def plot_tree(model: Classifier, depth: int = 4, ax: Axes | None = None) -> Axes:
    """A tree's first `depth` levels, also from inside a wrapper. A dashed box has more below it.

    A box has a rule, its answer, and what is observed in its n training rows.
    """
    check_number("depth", depth, 0)
    tree = _tree_in(model)
    all_rules = tree.rules()
    rules = [rule for rule in all_rules if rule.depth <= depth]
    leaves = (len(rules) + 1) // 2
    levels = 1 + max(rule.depth for rule in rules)
    if leaves > _MOST_LEAVES:
        raise ValueError(f"A plot has room for {_MOST_LEAVES} leaves, not {leaves:,}. Lower depth.")

    ax = axes(ax, width=max(5, 2.4 * levels), height=0.8 + 0.85 * leaves)
    _draw(ax, tree, rules, depth)
    ax.set(xlim=(-0.5, levels - 0.5), ylim=(-0.5, leaves - 0.5))
    ax.set_axis_off()

    title = f"{shorten(tree.name, 20)} for {shorten(tree.domain.require_class().name, 24)}"
    if tree is not model:
        title = f"Inside its wrapper: {title}"
    if len(rules) < len(all_rules):
        title += f", to depth {depth} of {max(rule.depth for rule in all_rules)}"
    return as_typed(ax, title=title)


def _tree_in(model: object) -> TreeClassifier:
    while not isinstance(model, TreeClassifier):
        model = getattr(model, "classifier", None)
        if model is None:
            raise TypeError("This plot takes one tree: TreeLearner(data), or bagged.members[0].")
    return model


def _draw(ax: Axes, tree: TreeClassifier, rules: list[Rule], depth: int) -> None:
    """The leaves stand one above another, and any other node midway between its children."""
    classes = getattr(tree.domain.class_var, "values", ())
    short_classes = _short_forms(classes, _LONGEST_CLASS)
    # Backwards, a node comes after its children, whose heights are then the last two waiting.
    waiting: list[float] = []
    leaves = 0
    for rule, condition in reversed(list(zip(rules, _conditions(rules)))):
        if rule.is_leaf or rule.depth == depth:
            height = float(leaves)
            leaves += 1
        else:
            children = [waiting.pop(), waiting.pop()]
            height = sum(children) / 2
            for child in children:
                _draw_branch(ax, rule.depth, height, child)
        waiting.append(height)

        colour = COLOURS[0]
        if isinstance(rule.answer, str):
            colour = COLOURS[classes.index(rule.answer) % len(COLOURS)]
        has_more = rule.depth == depth and not rule.is_leaf
        box = {"boxstyle": "round", "fc": "white", "ec": colour, "ls": "--" if has_more else "-"}
        text = "\n".join([condition, _answer(rule, short_classes), _training_rows(rule)])
        ax.text(rule.depth, height, text, ha="center", va="center", size=8, bbox=box)


def _draw_branch(ax: Axes, depth: int, parent: float, child: float) -> None:
    across = [depth, depth + 0.5, depth + 0.5, depth + 1]
    ax.plot(across, [parent, parent, child, child], color="0.5", linewidth=0.8)


def _short_forms(texts: Sequence[str], width: int) -> dict[str, str]:
    return dict(zip(texts, shorten_apart(texts, width)))


def _conditions(rules: list[Rule]) -> list[str]:
    """Each rule's feature and test. A long list of labels is cut, but never its "or unknown"."""
    names = _short_forms([rule.feature for rule in rules], _BOX_WIDTH)
    tests = _short_forms([rule.test.removesuffix(_OR_UNKNOWN) for rule in rules], _LONGEST_TEST)
    conditions = []
    for rule in rules:
        name = names[rule.feature]
        test = tests[rule.test.removesuffix(_OR_UNKNOWN)]
        if rule.test.endswith(_OR_UNKNOWN):
            test += _OR_UNKNOWN
        gap = " " if len(name + test) < _SHORT_CONDITION else "\n"
        conditions.append(f"{name}{gap}{fill(test, _BOX_WIDTH)}".strip())
    return conditions


def _answer(rule: Rule, short_classes: dict[str, str]) -> str:
    if isinstance(rule.answer, str):
        return f"{short_classes[rule.answer]} ({rule.probability:.0%})"
    return figure(rule.answer)


def _training_rows(rule: Rule) -> str:
    if rule.observed is None:
        return f"after shrinking, n = {rule.support:,.6g}"
    observed = f"{rule.observed:.0%}" if isinstance(rule.answer, str) else figure(rule.observed)
    return f"observed {observed}, n = {rule.rows:,}"
