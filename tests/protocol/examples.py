"""Tables, learners and models for the tests of the protocol."""

import dataclasses
import tempfile

import numpy as np

import satsuma as s
from satsuma import GetValue

WEIGHTS = np.arange(150.0) % 3 + 1


class Owner(s.Classifier):
    def __init__(self, domain):
        self.domain, self.file = domain, tempfile.TemporaryFile()  # noqa: SIM115

    def __del__(self):
        self.file.close()

    def _predict(self, data):
        self.file.seek(0)
        return np.full((len(data), 3), 1 / 3)


def bare(function):
    return lambda *rest, **keywords: function(*rest, **keywords)


class Constant(s.Classifier):
    def __init__(self, domain, p):
        self.domain, self.p = domain, p

    def _predict(self, data):
        assert np.isnan(data.y).all()
        assert data[0].get_class().is_special()
        assert np.isnan(s.Table(s.Domain(list(data.domain), None), data).X[:, -1]).all()
        return np.tile(self.p, (len(data), 1))


class Cautious(s.PyClassifier):
    """Row by row, with the classes reversed, and a value that is not the most probable."""

    def __init__(self):
        pass

    def __call__(self, row, mode=GetValue):
        class_var = s.Discrete("survived", ["yes", "no"])
        answers = s.Value(class_var, "yes"), s.Distribution(class_var, [0.25, 0.75])
        return (*answers, answers)[mode]


class Plain(s.Learner):
    def __init__(self, m=1, label="x"):
        self.m, self.label, self.built = m, label, getattr(self, "built", 0) + 1

    def _fit(self, data):
        model = Constant(data.domain, [0.5, 0.5])
        model.seen = self.built, self.m, data.weights.sum()
        return model


T, MPG = s.Table("titanic"), s.Table("auto-mpg")


def tried_with(model, data=T):
    return s.cross_validation([lambda _: model], data[:4], 2)


RANDOM = np.random.default_rng(0)


NOISE = s.Table.from_numpy(RANDOM.normal(size=(200, 1)), RANDOM.choice(["a", "b"], 200))


class ByTable(s.Classifier):
    def __init__(self, domain, answer):
        self.domain, self.answer = domain, answer

    def _predict(self, data):
        return self.answer(data)


def answering(look):
    def answer(row, mode=GetValue):
        look(s.Table([row]))
        return ("a", [1, 0], ("a", [1, 0]))[mode]

    return answer


class ByRow(ByTable):
    def __call__(self, row, mode=GetValue):
        return answering(self.answer)(row, mode)


@dataclasses.dataclass
class Forgetful(s.Learner):
    extra: object = None
    fits: list = dataclasses.field(default_factory=list)

    def _fit(self, data):
        self.fits.append(1)
        p = 1 / len(self.fits)
        return ByTable(data.domain, lambda rows: [[p, 1 - p]] * len(rows))
