"""Tables and models that the tests of calibration and of thresholds share."""

import numpy as np
from scipy.special import expit

import satsuma as s


def copies(rows, seed):
    """One feature ten times over, so naive Bayes is far too sure; and the true chances."""
    random = np.random.default_rng(seed)
    y = (random.random(rows) < 0.2) * 1
    x = random.normal(size=rows) + y
    return s.Table.from_numpy(x[:, None].repeat(10, 1), y), expit(x - 0.5 + np.log(0.25))


def with_a_rare_class(is_rare, classes=1):
    y = np.where(is_rare, "rare", np.array(["no", "other"])[np.arange(200) % classes])
    x = np.random.default_rng(0).normal(size=200) + 3 * is_rare
    return s.Table.from_numpy(x[:, None], y).with_column("site", np.arange(200) // 10)


class Stretched(s.Classifier):
    def __init__(self, model, kind, scale):
        self.domain, self.model, self.kind, self.scale = model.domain, model, kind, scale

    def _predict(self, data):
        logs = s.predict(self.model, data).log_probabilities
        return s.Prediction(**{self.kind: self.scale * logs})
