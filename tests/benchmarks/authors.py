"""The gallery's learners against what their authors could do without Satsuma's help."""

import numpy as np

import satsuma
from satsuma import Table, cross_validation
from tests.benchmarks.measuring import arrays, on_fresh_tables, seconds
from tests.tables import example

aode = example("aode")


class Plain(satsuma.Scorer):
    def _score(self, feature, data):
        return np.std(data.stored(feature))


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
