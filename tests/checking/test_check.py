"""The checker itself: sound learners pass, and each planted fault is found."""

import itertools
import runpy
import sys

import numpy as np
import pytest

import satsuma as s
from satsuma.checking import laws
from tests.tables import ROOT


class Constant(s.Classifier):
    def __init__(self, domain, p):
        self.domain, self.p = domain, p

    def _predict(self, data):
        return np.tile(self.p, (len(data), 1))


def frequencies(data, weights):
    counts = np.bincount(data.y.astype(int), weights, len(data.domain.class_var.values))
    return counts / counts.sum()


class Prior(s.Learner):
    model = Constant

    def _fit(self, data):
        return self.model(data.domain, self.answer(data))

    def answer(self, data):
        return frequencies(data, data.weights)


class ByRow:
    def __init__(self, domain, p):
        self.class_var, self.p = domain.class_var, p

    def probabilities(self, row):
        return self.p

    def __call__(self, row, mode=s.GetValue):
        p = self.probabilities(row)
        answers = s.Value(self.class_var, np.argmax(p)), s.Distribution(self.class_var, p)
        return (*answers, answers)[mode]


class OldStyle(s.Learner):
    def __call__(self, data, weight=None):
        data = (data if weight is None else data.with_weights(weight)).usable()
        return s.PyClassifier(classifier=ByRow(data.domain, frequencies(data, data.weights)))


class Baseline(s.Learner):
    task = "both"

    def _fit(self, data):
        discrete = isinstance(data.domain.class_var, s.Discrete)
        return Prior(data) if discrete else s.MeanLearner(data)


def prior(**changes):
    return type("Planted", (Prior,), changes)()


def model(base, **changes):
    return prior(model=type("Model", (base,), changes))


def blend(p, at):
    return p / 2 + np.eye(len(p))[int(at) % len(p)] / 2


@pytest.mark.parametrize(
    "learner",
    [
        Prior,
        OldStyle(),
        lambda data: s.NaiveLearner(data),
        prior(model=ByRow, __init__=lambda self: vars(self).update(log=sys.__stdout__)),
        prior(
            takes_weights=False, discrete_only=True, answer=lambda _, data: frequencies(data, None)
        ),
        s.BaggedLearner(lambda data: Prior(data), t=2),
        s.SmallLearner(Baseline()),
        Baseline(),
    ],
)
def test_a_sound_learner_passes(learner):
    assert len(s.check_learner(learner, tables=20).laws) >= 13


def drifting(self, data):
    self.p = self.p / 2 + 0.5 / len(self.p)
    return np.tile(self.p, (len(data), 1))


def remembering(self, data):
    self.last_size = len(data)
    return frequencies(data, data.weights)


def sharing(self, data, memory={}):  # noqa: B006
    p = memory.setdefault(len(data.domain.class_var.values), frequencies(data, data.weights))
    p[:] = frequencies(data, data.weights)
    return p


def with_a_closure(self, domain, p):
    self.domain, self.p, self.rule = domain, p, lambda: p


def unseen_fails(self, data):
    def predict(row, mode):
        if any(row[v] == "new" or "new" in v.values for v in data.domain.discrete_features):
            raise KeyError("new")
        return ByRow(data.domain, self.answer(data))(row, mode)

    return predict


def gentle(p, shift):
    return (p + shift) / (p + shift).sum(axis=-1, keepdims=True)


CALLS = itertools.count()
FAULTS = {
    "valid_answers": prior(answer=lambda _, data: frequencies(data, data.weights) * 0.9),
    "modes_agree": model(
        ByRow,
        __call__=lambda m, row, mode=0: (
            ByRow.__call__(m, row, mode) if mode else m.class_var.values[0]
        ),
    ),
    "rows_agree_with_tables": model(
        Constant, _predict=lambda m, data: np.tile(gentle(m.p, len(data)), (len(data), 1))
    ),
    "predicting_changes_nothing": model(Constant, _predict=drifting),
    "training_changes_nothing": prior(answer=remembering),
    "training_changes_nothing, shared": prior(answer=sharing),
    "refitting_repeats": prior(
        answer=lambda _, data: gentle(frequencies(data, data.weights), next(CALLS) % 7)
    ),
    "true_class_is_unused": model(
        ByRow,
        probabilities=lambda m, row: (
            m.p if row.get_class().is_special() else blend(m.p, row.get_class())
        ),
    ),
    "weights_are_repeats": prior(answer=lambda _, data: frequencies(data, None)),
    "weights_are_repeats, truncated": prior(
        answer=lambda _, data: frequencies(data, np.ceil(data.weights))
    ),
    "weights_count_either_way, table first": prior(
        __call__=lambda _, data, weight=None: Prior(
            data, weight if data.explicit_weights is None else None
        )
    ),
    "weights_count_either_way": prior(__call__=lambda self, data, weight=None: Prior(data)),
    "weights_are_refused": prior(
        takes_weights=False, __call__=staticmethod(lambda data, weight=None: Prior(data))
    ),
    "row_order_is_irrelevant": prior(
        answer=lambda _, data: blend(frequencies(data, data.weights), data.y[0])
    ),
    "column_order_is_irrelevant": prior(
        _fit=lambda _, data: s.NaiveLearner(
            s.Table(s.Domain(data.domain.features[:1], data.domain.class_var), data)
        )
    ),
    "label_order_is_irrelevant": prior(
        answer=lambda _, data: blend(frequencies(data, data.weights), data.y.min())
    ),
    "absent_classes_are_handled": prior(
        _fit=lambda _, data: s.NaiveLearner(data, m=1).__class__(
            data.domain,
            "",
            1,
            0,
            np.ones(len(data.domain.class_var.values)),
            s.class_counts(data).table,
            None,
        ),
        discrete_only=True,
    ),
    "unknowns_are_handled": prior(
        __call__=lambda _, data, weight=None: Prior(
            s.Table.from_numpy(data.X, np.nan_to_num(data.y), data.domain),
            data.weights if weight is None else weight,
        )
    ),
    "unseen_labels_are_handled": prior(_fit=unseen_fails),
    "pickling_keeps_predictions": model(Constant, __init__=with_a_closure),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_and_its_table_can_be_pasted(fault):
    statement = getattr(laws, fault.split(",")[0]).__doc__
    with pytest.raises(AssertionError) as caught:
        s.check_learner(FAULTS[fault], tables=20)
    report = str(caught.value).split(f"* {statement}")[1].split("\n\n* ")[0]
    exec(report[report.index("from satsuma") :], pasted := {})
    assert len(pasted["data"]) <= 3 and len(pasted["data"].domain.features) <= 2


@pytest.mark.parametrize("m", [5, 25])
def test_a_selector_that_ranks_without_the_weight_argument_is_found_every_time(m):
    learner = runpy.run_path(str(ROOT / "docs/examples/own_learners.py"))["SmallLearner"](m)
    reports = []
    for _ in range(2):
        with pytest.raises(AssertionError, match="breaks 1 of .*\n\n.*`weight` argument") as caught:
            s.check_learner(learner, tables=10)
        reports.append(str(caught.value))
    assert reports[0] == reports[1]


def test_a_crash_is_reported_with_its_place_and_its_likely_cause():
    def careless(data):
        int(data.X.sum())
        return Prior(data)

    with pytest.raises(AssertionError, match=r"(?s)in careless,\s+line.*unknown\s+values"):
        s.check_learner(careless)
