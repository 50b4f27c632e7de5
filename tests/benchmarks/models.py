"""The tree and the neighbours: losses on real tables, and speed beside scikit-learn's."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import satsuma as s
from tests.benchmarks import quality
from tests.benchmarks.measuring import arrays, peak_megabytes, seconds


def shares(data):
    """Each learner's loss in the same five folds, as a share of the baseline's."""
    classifies = isinstance(data.domain.class_var, s.Discrete)
    tree = DecisionTreeClassifier if classifies else DecisionTreeRegressor
    forest = RandomForestClassifier if classifies else RandomForestRegressor
    learners = {
        "baseline": s.MajorityLearner() if classifies else s.MeanLearner(),
        "tree": s.TreeLearner(),
        "knn": s.KNNLearner(),
        "10 bagged trees": s.BaggedLearner(s.TreeLearner(), t=10),
        "sklearn's forest": s.SklearnLearner(forest(random_state=0)),
        "sklearn's tree": s.SklearnLearner(tree(random_state=0)),
    }
    results = s.cross_validation(learners, data, folds=5)
    answers = results.probabilities if classifies else results.predicted
    baseline, *losses = (quality.loss(data, x) for x in answers)
    return dict(zip(results.names[1:], np.array(losses) / baseline))


def real(title, entries, folder):
    rows = pd.DataFrame({name: shares(data) for name, data in quality.tables(entries, folder)}).T
    summary = pd.DataFrame({"mean": rows.mean(), "worst": rows.max()}).T
    print(f"{title}\n{pd.concat([rows, summary]).round(3).to_string()}", flush=True)


def report(what, ours, theirs):
    ours, theirs = (min(seconds(work)[0] for _ in range(3)) for work in (ours, theirs))
    print(f"{what}: {ours:.2f} s, {ours / theirs:.2f} times scikit-learn's {theirs:.2f} s")


def speed():
    X, y, domain = arrays(100_000, continuous=20)
    for kind, classes in ("noisy", y), ("clean", X[:, :3].sum(axis=1) > 0):
        report(
            f"tree, fit on 100,000 x 20 with {kind} classes",
            lambda y=classes: s.TreeLearner(s.Table.from_numpy(X, 1 * y, domain)),
            lambda y=classes: DecisionTreeClassifier().fit(X, y),
        )
    data = s.Table.from_numpy(X, y, domain)
    model, peer = s.KNNLearner(data[:20_000]), KNeighborsClassifier(10).fit(X[:20_000], y[:20_000])
    peak = peak_megabytes(model, data[-20_000:])
    what = f"knn, 20,000 rows from 20,000 x 20, in {peak:.0f} MB"
    report(what, lambda: model(data[-20_000:]), lambda: peer.predict(X[-20_000:]))


def main(folder=None):
    speed()
    real("Classes, tables that the rules were chosen on", quality.CLASSIFICATION, folder)
    real("Numbers, tables that the rules were chosen on", quality.REGRESSION, folder)
    real("Classes, held-out tables", quality.HELD_OUT_CLASSIFICATION, folder)
    real("Numbers, held-out tables", quality.HELD_OUT_REGRESSION, folder)
