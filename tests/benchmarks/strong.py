"""The stack and gradient boosting: losses beside CatBoost's, and speed beside LightGBM's.

    python -m tests.benchmarks strong                  predicting, and a few small tables
    python -m tests.benchmarks strong tuned [FOLDER]   the tables that the settings were chosen on
    python -m tests.benchmarks strong held-out         tables that they were not
    python -m tests.benchmarks strong large            two whole tables, beside LightGBM's defaults
    python -m tests.benchmarks strong "AER/HMDA deny, MASS/Boston medv"

A last word `catboost` runs CatBoost on the tables, in place of taking its recorded losses. Tables
are cut to 2,000 rows and tested in five folds. Losses and FOLDER are as in `quality.py`.
"""

import time
import warnings

import lightgbm
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import satsuma as s
from satsuma.boosting.growing import Fold, Problem
from tests.benchmarks import quality
from tests.benchmarks.measuring import peak_megabytes

MOST_ROWS = 2000
SMALL = "MASS/Pima.tr2 type, modeldata/penguins species, ISLR/Hitters Salary, ggplot2/mpg hwy cty"
LARGE = "ggplot2/diamonds price, modeldata/hotel_rates avg_price_per_room"
#: The losses of CatBoost's defaults in these folds, with labels passed as categories. It was too
#: slow to finish on the other four of the tables that the settings were chosen on.
RECORDED = {
    "modeldata/credit_data": 0.41378,
    "modeldata/lending_club": 0.21463,
    "modeldata/ad_data": 0.36467,
    "modeldata/attrition": 0.32729,
    "modeldata/scat": 0.72167,
    "modeldata/hpc_data": 0.52983,
    "modeldata/penguins": 0.073102,
    "ISLR/OJ": 0.41665,
    "MASS/biopsy": 0.090718,
    "MASS/fgl": 0.56275,
    "MASS/Pima.tr2": 0.54001,
    "dslabs/olive": 0.13667,
    "AER/HMDA": 0.27401,
    "anneal.tab": 0.027047,
    "crx.tab": 0.3207,
    "horse-colic.tab": 0.78856,
    "ionosphere.tab": 0.192,
    "lymphography.tab": 0.52642,
    "modeldata/concrete": 3.9989,
    "modeldata/chem_proc_yield": 1.0393,
    "ISLR/Hitters": 284.35,
    "datasets/airquality": 18.261,
    "ggplot2/mpg": 1.5495,
}


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def has_classes(data):
    return isinstance(data.domain.class_var, s.Discrete)


def baseline_for(data):
    return s.MajorityLearner() if has_classes(data) else s.MeanLearner()


def forest_for(data):
    if has_classes(data):
        return RandomForestClassifier(random_state=0)
    return RandomForestRegressor(max_features=1 / 3, random_state=0)


def label_columns(data):
    return [at for at, x in enumerate(data.domain.features) if isinstance(x, s.Discrete)]


def cross_validated(learner, data):
    """The loss in five folds, and the folds."""
    results = s.cross_validation([learner], data, folds=5)
    answers = results.probabilities if has_classes(data) else results.predicted
    return quality.loss(data, answers[0]), results.folds


def catboost_loss(data, folds):
    import catboost

    labels = label_columns(data)
    X = pd.DataFrame(data.X)
    X[labels] = X[labels].fillna(-1).astype(int)
    kind = catboost.CatBoostClassifier if has_classes(data) else catboost.CatBoostRegressor
    answers = np.zeros((len(data), len(data.domain.classes)) if has_classes(data) else len(data))
    for fold in np.unique(folds):
        test = folds == fold
        model = kind(cat_features=labels, thread_count=1, verbose=0, allow_writing_files=False)
        model.fit(X[~test], data.y[~test])
        if has_classes(data):
            answers[np.ix_(test, model.classes_.astype(int))] = model.predict_proba(X[test])
        else:
            answers[test] = model.predict(X[test])
    return quality.loss(data, answers)


def measure(name, data, runs_catboost):
    """Losses as shares of guessing's, and processor seconds."""
    if len(data) > MOST_ROWS:
        data = data[np.sort(np.random.default_rng(0).choice(len(data), MOST_ROWS, replace=False))]
    guessing, folds = cross_validated(baseline_for(data), data)
    row = {"classes": has_classes(data)}
    for key, learner in (
        ("ours", s.StackedLearner()),
        ("forest", s.SklearnLearner(forest_for(data))),
    ):
        seconds, (loss, _) = timed(cross_validated, learner, data)
        row[key] = loss / guessing
        row[f"{key} s"] = seconds
    if runs_catboost:
        seconds, loss = timed(catboost_loss, data, folds)
        row["CatBoost"] = loss / guessing
        row["CatBoost s"] = seconds
    else:
        row["CatBoost"] = RECORDED.get(name, np.nan) / guessing
    figures = ", ".join(f"{key} {x:.3f}" for key, x in row.items() if key != "classes")
    print(f"{name}: {figures}", flush=True)
    return row


def losses(entries, folder=None, runs_catboost=False):
    tables = quality.tables(entries, folder)
    rows = pd.DataFrame([measure(name, data, runs_catboost) for name, data in tables])
    for classes, part in rows.groupby("classes"):
        print(f"{'Classes' if classes else 'Numbers'}, {len(part)} tables")
        if len(both := part.dropna()):
            against = both["ours"].mean() / both["CatBoost"].mean()
            seconds = both["ours s"].sum() / both["forest s"].sum()
            print(f"  on {len(both)}: {against:.3f} of CatBoost's loss, in {seconds:.1f} forests")
        print(
            f"  mean loss against the forest's: {part['ours'].mean() / part['forest'].mean():.3f}"
        )
        print(f"  the worst table, as a share of guessing: {part['ours'].max():.3f}")
        print(f"  time against the forest's: {part['ours s'].sum() / part['forest s'].sum():.1f}")


def large():
    for name, data in quality.tables(LARGE, None):
        train, test = s.split(data, 0.8)
        rows = lightgbm.Dataset(np.array(train.X), train.y, categorical_feature=label_columns(data))
        peer = lightgbm.train({"num_threads": 1, "verbose": -1}, rows)
        theirs = quality.loss(test, peer.predict(np.array(test.X)))
        seconds, model = timed(s.StackedLearner(), train)
        print(f"{name}: the stack trains on {len(train):,} rows in {seconds:.0f} s")
        for each in model, model.members[1]:
            ours = quality.loss(test, s.predict(each, test).values)
            print(f"  {each.name}: RMSE {ours:.5g}, ", end="")
            print(f"{ours / theirs:.3f} times that of LightGBM's defaults", flush=True)
        predicting(name, train, model.members[1])


def same_boosters(data, rounds):
    """LightGBM's own form of the default model's trees, and the coding of their input."""
    learner = s.GradientBoostingLearner()
    problem = Problem(data, learner.leaves, learner.rate)
    _, folds = cross_validated(baseline_for(data), data)
    boosters = problem.boosters(
        [Fold(np.flatnonzero(folds != at), np.flatnonzero(folds == at)) for at in range(5)]
    )
    for booster in boosters:
        for _ in range(rounds):
            booster.grow()
    return boosters, problem.coding


def predicting(name, data, model):
    """Many rows, beside LightGBM with the same trees. An undecided row takes the slower way."""
    boosters, coding = same_boosters(data, model.rounds)
    rows = data[np.random.default_rng(0).integers(len(data), size=100_000)]
    X = np.ascontiguousarray(coding.matrix(rows))
    theirs, _ = timed(lambda: [booster.scores(X, model.rounds) for booster in boosters])
    ours, _ = timed(model, rows)
    feature = data.domain[next(iter(model.gains))]
    blanked, _ = timed(model, rows.with_column(feature, [None] * len(rows)))
    few, many = (peak_megabytes(model, rows[:count]) for count in (2_000, 20_000))
    print(f"{name}, {model.rounds} rounds: 100,000 rows in {ours:.2f} s")
    print(f"  against LightGBM: {ours / theirs:.2f}; with a blank column {blanked / theirs:.2f}")
    print(f"  memory: {few:.0f} MB for 2,000 rows, {many:.0f} MB for 20,000")

    forest = forest_for(data).fit(data.X[:MOST_ROWS], data.y[:MOST_ROWS])
    theirs, _ = timed(lambda: [forest.predict(data.X[at : at + 1]) for at in range(100)])
    ours, _ = timed(list, map(model, data[:100]))
    print(f"  one row: {10 * ours:.2f} ms, {ours / theirs:.2f} times the forest's", flush=True)


def main(*words):
    with warnings.catch_warnings(action="ignore"):  # of labels that a training fold lacks
        measure_what(words)


def measure_what(words):
    runs_catboost = "catboost" in words
    what, *folder = [word for word in words if word != "catboost"] or ["small"]
    if what == "large":
        large()
        return
    if what == "small":
        for name in "heart_disease", "auto-mpg", "titanic", "iris":
            data = s.Table(name)
            predicting(name, data, s.GradientBoostingLearner()(data))
    entries = {
        "small": SMALL,
        "tuned": f"{quality.CLASSIFICATION}, {quality.REGRESSION}",
        "held-out": f"{quality.HELD_OUT_CLASSIFICATION}, {quality.HELD_OUT_REGRESSION}",
    }
    losses(entries.get(what, what), *folder, runs_catboost=runs_catboost)
