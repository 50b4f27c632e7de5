"""How time and memory grow with the table."""

import numpy as np

from satsuma import (
    AUC,
    CA,
    Discrete,
    Domain,
    NaiveLearner,
    SmallLearner,
    cross_validation,
    leave_one_out,
)
from tests.benchmarks.measuring import arrays, in_new_process, on_fresh_tables


def folds(table):
    return AUC(cross_validation([NaiveLearner()], table))


def each_row(learner):
    return lambda table: CA(leave_one_out([learner], table))


GROWTH = {
    "rows, 50,000 x 50": (folds, (50_000, 50), (500_000, 50)),
    "rows, 500,000 x 50": (folds, (500_000, 50), (5_000_000, 50)),
    "rows, 50,000 x 50 continuous": (folds, (50_000, 0, 50), (500_000, 0, 50)),
    "columns, 50,000 x 50": (folds, (50_000, 50), (50_000, 500)),
    "columns, 200 x 2,000": (folds, (200, 2000), (200, 20_000)),
    "leave-one-out, 20,000 x 50": (each_row(NaiveLearner()), (20_000, 25, 25), (200_000, 25, 25)),
    "the same, SmallLearner, 500 x 50": (each_row(SmallLearner()), (500, 50), (5000, 50)),
}


def main():
    print(f"{'ten times the':36}{'time':>7}{'memory':>8}")
    for name, (work, *shapes) in GROWTH.items():
        small, large = (on_fresh_tables(work, *arrays(*shape), times=3) for shape in shapes)
        print(f"{name:36}{large[1] / small[1]:6.1f}x{large[2] / small[2]:7.1f}x", flush=True)

    took, peak = in_new_process(
        "from tests.benchmarks.scale import *\nfrom satsuma import Table\n"
        "table = Table.from_numpy(*(given := arrays(5_000_000, 50)))",
        "folds(table)",
    )
    print(f"5,000,000 x 50: {took:.2f}s, and {peak:.0f} MB for the whole process")

    X, y, domain = arrays(200_000, 50)
    labelled = Domain([*domain.features, Discrete("id", range(len(X)))], domain.class_var)
    plain = on_fresh_tables(folds, X, y, domain)[2]
    peak = on_fresh_tables(folds, np.column_stack([X, np.arange(len(X))]), y, labelled)[2]
    print(f"200,000 x 50: {plain:.0f} MB, and {peak:.0f} MB with a label for each row added")
