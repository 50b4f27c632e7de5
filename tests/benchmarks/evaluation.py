"""AUC and intervals with many classes against scikit-learn's, and tuning on forward folds."""

import time

import numpy as np
from sklearn import model_selection as selection
from sklearn.metrics import roc_auc_score

import satsuma
from satsuma import AUC, NaiveLearner, Table, cross_validation
from tests.benchmarks.measuring import arrays
from tests.benchmarks.speed import search


def best_of_three(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def report(name, ours, peer):
    took = best_of_three(ours)
    print(f"{name:44}{took:8.3f}s{peer:8.3f}s{took / peer:8.2f}", flush=True)


def with_many_classes(rows, classes):
    random = np.random.default_rng(0)
    y = np.arange(rows) % classes
    X = random.normal(size=(classes, 5))[y] + random.normal(size=(rows, 5))
    return cross_validation([NaiveLearner()], Table.from_numpy(X, y))


def many_classes(rows, classes=300):
    """The peer scores the same probabilities in one call, where Satsuma goes fold by fold."""
    results = with_many_classes(rows, classes)
    y = results.actual
    probabilities = results.probabilities[0]
    peer = best_of_three(lambda: roc_auc_score(y, probabilities, multi_class="ovr"))
    size = f"{rows:,} rows, {classes} classes"
    report(f"AUC of pairs, {size}", lambda: AUC(results), peer)
    report(f"AUC one vs rest, {size}", lambda: AUC(results, method="one vs rest"), peer)
    report(f"printing, {size}", lambda: repr(results), peer)


def summary(rows, classes=100):
    """The intervals of the usual scores, against the peer's AUC alone on 120 draws of the rows."""
    results = with_many_classes(rows, classes)
    answers = results.actual, results.probabilities[0]
    peer = 120 * best_of_three(lambda: roc_auc_score(*answers, multi_class="ovr"))
    report(f"summary, {rows:,} rows, {classes} classes", results.summary, peer)


def forward_tuning():
    X, y, domain = arrays(20_000, 200)
    learner = satsuma.OptimizedSmallLearner(folds=satsuma.ForwardFolds("time"))
    peer = search().set_params(cv=selection.TimeSeriesSplit())
    report(
        "tuning on forward folds, 20,000 x 200",
        lambda: learner(Table.from_numpy(X, y, domain).with_column("time", np.arange(len(y)))),
        best_of_three(lambda: peer.fit(X, y)),
    )


def main():
    print(f"{'':44}{'Satsuma':>9}{'peer':>9}{'share':>8}")
    many_classes(6_000)
    many_classes(30_000)
    summary(5_000)
    forward_tuning()
