"""Growing a tree, one level after another, until no node has a split that is worth its price."""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Table
from satsuma.tree.columns import Columns
from satsuma.tree.level import Level, Sample
from satsuma.tree.nodes import LEAF, LEFT, NEITHER, RIGHT, Splits, label_keys
from satsuma.tree.splitting import Choice, best_splits, no_splits

# A split may fall this short of its price, because it may open the way to better ones, as in XOR.
_LEAST_MERIT = -10.0
# The best merit among f useless features is about this times ln(1 + f).
_MERIT_BY_CHANCE = 1.5
# A cut has this many digits after the first digit of the gap in which it lies.
_DIGITS_OF_A_CUT = 2


class Summary(NamedTuple):
    """What the training rows in each node are like."""

    rows: Array
    weight: Array
    #: Nodes by outputs.
    means: Array
    variance: Array
    #: The share of the node's squared error that its split removes, beyond what chance would.
    explained: Array


class _Tests(NamedTuple):
    """One level's part of the arrays of `Splits`."""

    feature: Array
    cut: Array
    unknown_side: Array
    unknown_share: Array
    labels: Array


def grow(
    data: Table, columns: Columns, sample: Sample, depth: int | None, least: float
) -> tuple[Splits, Summary]:
    """A tree of at most `depth` splits on a path, with at least `least` rows in each leaf."""
    all_in_the_root = np.zeros(len(data), dtype=np.intp)
    level = Level(sample, rows=np.arange(len(data)), node=all_in_the_root)
    summaries: list[Summary] = []
    tests: list[_Tests] = []
    nodes_so_far = 0
    while True:
        splits_left = np.inf if depth is None else depth - len(tests)
        choice = _worthwhile_splits(level, columns, least, splits_left)
        moves = _moves(level, choice)
        nodes_so_far += level.nodes
        summaries.append(_summary(level, choice, columns.varying))
        tests.append(_tests(data, level, choice, moves, first_child=nodes_so_far))
        if not len(moves.rows):
            break
        level = _next_level(level, moves)
    # Join the levels, field by field.
    splits = Splits(*map(np.concatenate, zip(*tests)))
    summary = Summary(*map(np.concatenate, zip(*summaries)))
    return splits, summary


def _worthwhile_splits(level: Level, columns: Columns, least: float, splits_left: float) -> Choice:
    """The best splits, but for those that fall far short of their price and lead nowhere.

    Such a split is made on trial. It stays if the best splits of its children make up for it.
    """
    if splits_left == 0:
        return no_splits(level)
    choice = best_splits(level, columns, least)
    is_worthwhile = choice.merit > _LEAST_MERIT
    is_on_trial = (choice.feature != LEAF) & ~is_worthwhile
    if is_on_trial.any() and splits_left > 1:
        children = _next_level(level, _moves(level, choice.only(is_on_trial)))
        merit_of_child = np.maximum(best_splits(children, columns, least).merit, 0)
        merit_of_both = merit_of_child[LEFT::2] + merit_of_child[RIGHT::2]
        is_worthwhile[is_on_trial] = choice.merit[is_on_trial] + merit_of_both > 0
    return choice.only(is_worthwhile)


class _Moves(NamedTuple):
    """The rows that go on to the next level, each from a `node` to a `child` on one `side`."""

    rows: Array
    node: Array
    side: Array
    child: Array


def _moves(level: Level, choice: Choice) -> _Moves:
    has_split = choice.feature != LEAF
    goes_on = has_split[level.node]
    node = level.node[goes_on]
    side = np.where(choice.goes_right[goes_on], RIGHT, LEFT)
    earlier_splits = has_split.cumsum() - 1
    child = 2 * earlier_splits[node] + side  # each earlier split has taken two places
    return _Moves(level.rows[goes_on], node, side, child)


def _next_level(level: Level, moves: _Moves) -> Level:
    by_child = moves.child.argsort(kind="stable")
    return Level(level.sample, moves.rows[by_child], moves.child[by_child])


def _summary(level: Level, choice: Choice, features: int) -> Summary:
    by_chance = _MERIT_BY_CHANCE * np.log1p(features) * level.dimensions
    squared_error = level.size * level.dimensions  # in the units of a merit
    explained = np.maximum(choice.merit - by_chance, 0) / squared_error
    return Summary(level.size, level.weight, level.means.T, level.variance, explained)


def _tests(data: Table, level: Level, choice: Choice, moves: _Moves, first_child: int) -> _Tests:
    """The tests that send each row where it went."""
    nodes = level.nodes
    is_label = np.array([isinstance(x, Discrete) for x in data.domain.features], dtype=bool)
    feature = choice.feature[moves.node]
    x = data.X[moves.rows, feature]
    is_unknown = np.isnan(x)

    of_number = ~is_label[feature]
    cut = _cuts(x[of_number], moves.node[of_number], moves.side[of_number], nodes)

    of_label = is_label[feature] & ~is_unknown
    labels = np.unique(label_keys(data.domain, first_child + moves.child[of_label], x[of_label]))

    # If a node had unknown values, new ones follow them. Otherwise they divide as its rows did.
    unknown_side = np.full(nodes, NEITHER)
    unknown_side[moves.node[is_unknown]] = moves.side[is_unknown]
    weights = data.weights[moves.rows]
    share = np.bincount(moves.node, weights * (moves.side == RIGHT), nodes) / level.weight
    share = share.clip(0, 1)  # the two sums may round differently
    unknown_share = np.where(unknown_side == NEITHER, share, unknown_side == RIGHT)
    return _Tests(choice.feature, cut, unknown_side, unknown_share, labels)


def _cuts(x: Array, node: Array, side: Array, nodes: int) -> Array:
    """By node, a number between its two sides, or NaN if it tests no number.

    If one side has only unknown values, the cut is the infinity that keeps known ones out of it.
    """
    # The greatest known number on the left, and the least on the right.
    low = np.full(nodes, np.nan)
    high = np.full(nodes, np.nan)
    np.fmax.at(low, node[side == LEFT], x[side == LEFT])
    np.fmin.at(high, node[side == RIGHT], x[side == RIGHT])
    cut = np.full(nodes, np.nan)
    cut[~np.isnan(low)] = np.inf
    cut[~np.isnan(high)] = -np.inf
    has_both = low < high
    cut[has_both] = _round_middle(low[has_both], high[has_both])
    return cut


@np.errstate(all="ignore")
def _round_middle(low: Array, high: Array) -> Array:
    """A number of few digits near the middle, or `low` if there is no room for one."""
    step = 10 ** (np.floor(np.log10(high - low)) - _DIGITS_OF_A_CUT)
    middle = np.round((low / 2 + high / 2) / step) * step
    # Read from its own digits, a cut is exactly the number that its rule prints.
    middle = np.char.mod("%.15g", middle).astype(float)
    return np.where((low <= middle) & (middle < high), middle, low)
