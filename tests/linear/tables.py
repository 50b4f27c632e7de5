"""Tables for the tests of linear models, each for either `kind` of learner."""

import numpy as np
import pandas as pd

import satsuma as s


def table(kind, scores, seed=1, **columns):
    """A table whose class is the scores with noise, or the sign of that."""
    y = scores + np.random.default_rng(seed).logistic(size=len(scores))
    y = np.where(y > 0, "p", "n") if kind is s.LogRegLearner else y
    return s.Table(pd.DataFrame({**columns, "y": y}), target="y")


def score(model, rows):
    """The predicted number, or the log-odds."""
    if isinstance(model.domain.class_var, s.Continuous):
        return np.asarray(model(rows), dtype=float)
    logs = np.log(np.asarray(model(rows, s.GetProbabilities)))
    return logs[..., 1] - logs[..., 0]


def noise(rows, width, seed=2):
    lines = np.random.default_rng(seed).normal(size=(width, rows))
    return {f"n{at}": line for at, line in enumerate(lines)}


def messy(kind, seed, rows):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    label = random.choice(["a", "b", "c", None], rows)
    scores = 2 * x + (label == "a")
    x[:2] = np.nan, random.choice([0, 999999])
    return table(
        kind, scores, seed, x=x, label=label, **noise(rows, random.choice([1, 30]), seed + 1)
    )


def flat(thing):
    """What is printed, without its line breaks."""
    return " ".join(str(thing).split())


def counted(kind, scale=1):
    """A frequency table of 24 cells, with a wild value and an unknown label."""
    cells = [(x, label, y) for x in (0, 1, 2, 900) for label in ("a", "b", None) for y in (0, 1)]
    frame = pd.DataFrame(cells, columns=["x", "label", "y"])
    counts = np.random.default_rng(0).integers(3, 12, len(frame)) + 2 * frame.y * (frame.x == 2)
    frame["n"] = np.where(frame.x == 900, 1, counts) * scale
    types = {"x": "continuous", "y": "discrete" if kind is s.LogRegLearner else "continuous"}
    return s.Table(frame, target="y", weights="n", types=types)
