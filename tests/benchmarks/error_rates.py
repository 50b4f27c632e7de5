"""How often 95% intervals cover the truth, and how often the t-test errs or finds a difference.

Three learners are the same but for their columns. Those of a and b are equally good, so a against
b gives false alarms; those of c are weaker, so a against c gives power. The truth is a learner's
mean score on new rows, over fresh training tables; for a given model it is that model's score.
Coverage and false alarms are shares of the runs that were answered, and power of all runs.
"""

import zlib
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

import satsuma as s
from satsuma.comparison.significance import Difference


class Setting(NamedTuple):
    rows: int = 200
    share: float | None = 0.3  # of the class "yes"; None for regression
    signal: tuple[float, float] = (0.6, 0.2)  # in each column of a and b; of c
    design: str = "folds"  # or "test set", "given model" or "proportion", which test 30%
    folds: int = 10
    repeats: int = 1
    groups: int = 0  # which hold 40% of the variance of the columns and the class
    weighted: bool = False
    learner: str = "naive"
    scores: tuple[str, ...] = ("AUC", "CA", "F1", "Recall")
    runs: int = 200


RARE = {"share": 0.05, "scores": ("AUC", "Brier_score", "F1", "Recall")}
NOISE = {"share": 0.5, "signal": (0, 0)}
DECISIONS = {"scores": ("CA", "F1", "Recall")}
NUMBERS = {"share": None, "learner": "linear", "scores": ("MSE", "R2", "median_error")}
SETTINGS = {
    "ordinary": Setting(runs=300),
    "ordinary_repeats": Setting(repeats=3, runs=120),
    "rare": Setting(signal=(1, 0.4), **RARE),
    "rare_repeats": Setting(signal=(1, 0.4), repeats=3, runs=120, **RARE),
    "rare_easy": Setting(signal=(2.2, 1), **RARE),
    "noise": Setting(**NOISE),
    "hold_out": Setting(design="test set", runs=300),
    "groups": Setting(groups=20, folds=5),
    "weights": Setting(weighted=True, folds=5),
    "regression": Setting(100, folds=5, **NUMBERS),
    "proportion": Setting(design="proportion", repeats=10, runs=120),
    "given_model": Setting(design="given model"),
    "given_regression": Setting(design="given model", **NUMBERS),
    "threshold": Setting(folds=5, learner="threshold", runs=100, **DECISIONS),
    "labels": Setting(learner="labels", **DECISIONS),
    "labels_noise": Setting(learner="labels", **NOISE, **DECISIONS),
}
COLUMNS = {name: [f"{name}{at}" for at in range(3)] for name in "abc"}


@s.score(higher_is_better=False, task="regression", bounds=(0, np.inf))
def median_error(tested):
    """A user's own score, and one that is not smooth."""
    return np.median(abs(tested.actual - tested.predicted))


def score_named(name):
    return median_error if name == "median_error" else getattr(s, name)


class Labels(s.Classifier):
    """Keeps a model's probabilities to itself."""

    def __init__(self, data):
        self.model = s.NaiveLearner(data)

    def _predict(self, data):
        return s.Prediction(values=self.model(data, s.GetProbabilities).argmax(axis=1))


BASES = {
    "naive": s.NaiveLearner(),
    "logreg": s.LogRegLearner(ridge=0.01),
    "linear": s.LinearRegressionLearner(ridge=0),
    "threshold": s.ThresholdLearner(s.NaiveLearner()),
    "labels": Labels,
}


def draw(setting, rng):
    n, count = setting.rows, setting.groups
    groups = np.arange(n) % (count or n)

    def noise(*shape):
        own = rng.normal(size=(n, *shape))
        if not count:
            return own
        return 0.6**0.5 * own + 0.4**0.5 * rng.normal(size=(count, *shape))[groups]

    X, signal = noise(9), np.repeat(setting.signal, [6, 3])
    if setting.share is None:
        y, class_var = X @ signal + noise(), s.Continuous("y")
    else:
        y, class_var = np.zeros(n), s.Discrete("y", ["no", "yes"])
        while not 3 <= y.sum() <= n - 3:
            y = 1.0 * (noise() < NormalDist().inv_cdf(setting.share))
        X = X + np.outer(y, signal)
    features = [s.Continuous(name) for names in COLUMNS.values() for name in names]
    data = s.Table.from_numpy(X, y, s.Domain(features, class_var))
    data = data.with_groups(groups) if count else data
    return data.with_weights(rng.lognormal(0, 1, n)) if setting.weighted else data


def learners(setting):
    base = BASES[setting.learner]
    return {
        name: lambda data, *, own=own: s.fit(base, data.select(*own))
        for name, own in COLUMNS.items()
    }


def new_rows(setting, rng, rows):
    return draw(setting._replace(rows=rows, groups=0, weighted=False), rng)


def truths(setting, rng, tables=75):
    """For each score, the truth of a and b."""
    found, pair = [], list(learners(setting).values())[:2]
    share = 1 - 1 / setting.folds if setting.design == "folds" else 0.7
    for _ in range(tables):
        train = s.split(draw(setting, rng), share)[0]
        results = s.learn_and_test_on_test_data(pair, train, new_rows(setting, rng, 2000))
        found.append([score_named(name)(results) for name in setting.scores])
    return np.mean(found, axis=(0, 2))


def trials(name, setting, seed):
    """For each run, the results of the three learners, and each score's truth for a and b."""
    rng, three = np.random.default_rng([seed, zlib.crc32(name.encode())]), learners(setting)
    cut = round(0.7 * setting.rows)
    if setting.design == "given model":
        # Models a and b are mirror images, and so are exactly as good as each other.
        train = draw(setting._replace(rows=cut), rng)
        X = np.hstack([train.X[:, :3], train.X[:, :3], train.X[:, 6:]])
        train = s.Table.from_numpy(X, train.y, train.domain)
        models = {name: learner(train) for name, learner in three.items()}
        many = s.test_on_data(models["a"], new_rows(setting, rng, 200_000))
        truth = [score_named(name)(many)[0] for name in setting.scores]
    else:
        truth = truths(setting, rng)
    for _ in range(setting.runs):
        data = draw(setting, rng)
        if setting.design == "folds":
            results = s.cross_validation(three, data, setting.folds, repeats=setting.repeats)
        elif setting.design == "proportion":
            results = s.proportion_test(three, data, 0.7, setting.repeats)
        elif setting.design == "test set":
            results = s.learn_and_test_on_test_data(three, data[:cut], data[cut:])
        else:
            results = s.test_on_data(models, data[cut:])
        yield results, truth


def verdicts(results, score, truth):
    """Whether a and b are covered, and a differs from b and from c. NaN is a refusal."""

    def covers(learner):
        ((low, high),) = score.interval(results._only(learner))
        return low <= truth <= high

    def differs(other):
        return Difference(results, score, ("a", other)).t_test().p < 0.05

    for question, argument in (covers, 0), (covers, 1), (differs, "b"), (differs, "c"):
        try:
            yield float(question(argument))
        except s.UndefinedScore:
            yield np.nan


def measure(name, setting, seed=0):
    """For each score, the shares: coverage, false alarms, power, no interval, no test."""
    found = [
        [list(verdicts(results, score_named(x), true)) for x, true in zip(setting.scores, truth)]
        for results, truth in trials(name, setting, seed)
    ]
    figures = {}
    for score, runs in zip(setting.scores, np.swapaxes(found, 0, 1)):
        covered, alarms, hits = np.ma.masked_invalid(runs[:, :2]), runs[:, 2], runs[:, 3] == 1
        alarms = np.ma.masked_invalid(alarms)
        shares = covered.mean(), alarms.mean(), hits.mean(), covered.mask.mean(), alarms.mask.mean()
        figures[score] = [float(np.ma.filled(share, np.nan)) for share in shares]
    return figures


def slopes(groups, runs=500, seed=0):
    """How often a slope's interval leaves out 0, for a useless column and for a useful one."""
    rng, setting = np.random.default_rng(seed), Setting(100, None, (0.6, 0), groups=groups)
    models = (BASES["linear"](draw(setting, rng).select("a0", "c0")) for _ in range(runs))
    ends = np.array([[model.interval("c0"), model.interval("a0")] for model in models])
    return (ends.prod(axis=2) > 0).mean(axis=0)


def report(name, figures):
    for score, shares in figures.items():
        print(f"{name:18}{score:14}" + "".join(f"{100 * x:14.1f}" for x in shares), flush=True)


def main(*names):
    """All settings and "slopes", or those that are named."""
    heads = ["coverage", "false alarms", "power", "no interval", "no test"]
    print(f"{'percent':18}{'score':14}" + "".join(f"{head:>14}" for head in heads))
    for name in names or [*SETTINGS, "slopes"]:
        if name in SETTINGS:
            report(name, measure(name, SETTINGS[name]))
            continue
        for groups in 4, 10, 30:
            alarms, power = slopes(groups)
            report(name, {f"{groups} groups": [1 - alarms, alarms, power]})
