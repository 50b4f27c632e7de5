"""The gallery's learners against what their authors could do without Satsuma's help."""

import numpy as np

import satsuma
from satsuma import Table, cross_validation
from tests.benchmarks.measuring import arrays, on_fresh_tables, seconds
from tests.tables import example

tree, aode = example("tree"), example("aode")


def grow_on_arrays(X, y, weights, discrete, depth, least):
    """`TreeLearner.grow` for two classes, with arrays in place of the table."""
    classes = np.eye(2)[y] * weights[:, None]
    counts = classes.sum(axis=0)
    if not depth or counts.sum().round(9) < least or np.count_nonzero(counts) < 2:
        return tree.Node(counts)
    splits = [tree.best_split(x, classes, kind) for x, kind in zip(X.T, discrete)]
    merits = [(round(gain / counts.sum(), 9), at) for at, (gain, _) in enumerate(splits)]
    merit, column = max(merits)
    if merit <= 0:
        return tree.Node(counts)
    branch = tree.branches(X[:, column], splits[column][1])
    unknown, children = np.isnan(branch), {}
    for child in np.unique(branch[~unknown]):
        share = weights[branch == child].sum() / weights[~unknown].sum()
        new = weights * np.where(unknown, share, branch == child)
        rows = new > 0
        children[int(child)] = grow_on_arrays(
            X[rows], y[rows], new[rows], discrete, depth - 1, least
        )
    return tree.Node(counts, column, splits[column][1], children)


class Plain(satsuma.Scorer):
    def _score(self, feature, data):
        return np.std(data._stored(feature))


class WithSettings(Plain):
    def __init__(self, bins=(2, 4), name="mine"):
        self.bins, self.name = bins, name


def main():
    def report(name, ours, theirs):
        print(f"{name:62}{ours:8.3f}s{theirs:8.3f}s{ours / theirs:6.2f}x", flush=True)

    def timed(work, data):
        return on_fresh_tables(work, *data, times=3)[1]

    data = arrays(100_000, 30)
    learner = aode.AODELearner()
    report(
        "AODE, 100,000 x 30: 10 folds, against one fit and all rows",
        timed(lambda table: cross_validation([learner], table), data),
        timed(lambda table: learner(table)(table, satsuma.GetProbabilities), data),
    )
    for rows, each in ((20_000, 5), (5_000, 1)):
        X, y, _ = data = arrays(rows, each, each)
        bare = X, y, np.ones(rows), [True] * each + [False] * each, 30, 2
        report(
            f"Tree, {rows:,} x {2 * each}, against bare arrays",
            timed(tree.TreeLearner(30, 2), data),
            min(seconds(grow_on_arrays, *bare)[0] for _ in range(3)),
        )
    X, y, domain = arrays(2000, 100)

    def nested(scorer):
        learner = satsuma.OptimizedSmallLearner(scorer=scorer)
        tables = (Table.from_numpy(X, y, domain) for _ in range(3))
        return min(seconds(cross_validation, [learner], table)[0] for table in tables)

    report(
        "Nested selection: a scorer with settings, against one without",
        nested(WithSettings()),
        nested(Plain()),
    )
