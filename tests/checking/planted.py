"""The simplest of learners, and one with a planted fault for each law."""

import itertools

import numpy as np

import satsuma as s


class Constant(s.Classifier):
    def __init__(self, domain, p):
        self.domain = domain
        self.p = p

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
        self.class_var = domain.class_var
        self.p = p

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
    self.domain = domain
    self.p = p
    self.rule = lambda: p


def unseen_fails(self, data):
    def predict(row, mode):
        if any(row[v] == "new" or "new" in v.values for v in data.domain.discrete_features):
            raise KeyError("new")
        return ByRow(data.domain, self.answer(data))(row, mode)

    return predict


def gentle(p, shift):
    return (p + shift) / (p + shift).sum(axis=-1, keepdims=True)


class TwoFaced(Constant):
    def __call__(self, row, mode=s.GetValue):
        if mode == s.GetValue:
            return self.domain.classes[0]
        return ByRow(self.domain, self.p)(row, mode)


def merged(
    merge, select=None, count=lambda data: frequencies(data, data.weights) * data.weights.sum()
):
    counts = s.statistic(merge=merge, select=select)(count)
    return prior(answer=lambda _, data: counts(data) / counts(data).sum())


def known_cells(select):
    """A learner that also counts each feature's known cells, in several kinds of containers."""

    @s.statistic(merge=lambda a, b: {"known": [a["known"][0] + b["known"][0]]}, select=select)
    def known(data, scale):
        return {"known": [scale * data.weights @ ~np.isnan(data.X)]}

    def answer(_, data):
        first = np.argmin([feature.name for feature in data.domain.features])
        share = known(data, scale=2)["known"][0][first] / data.weights.sum()
        return gentle(frequencies(data, data.weights), 3 - share)

    return prior(answer=answer)


def by_name(found, whole, part):
    return {"known": [found["known"][0][[whole.features.index(x) for x in part.features]]]}


def in_place(first, second):
    first += second
    return first


def classes_in_merged_order(_, data):
    y = s.statistic(merge=np.append)(lambda rows: rows.y)(data)
    return np.bincount(y.astype(int), data.weights, len(data.domain.classes)) / data.weights.sum()


def shortcut(leaves_out):
    def _leave_one_out(self, data):
        own = np.eye(len(data.domain.classes))[data.y.astype(int)] * data.weights[:, None]
        rest = own.sum(axis=0) - leaves_out * own
        return rest / rest.sum(axis=1, keepdims=True)

    return prior(_fit=Prior._fit, _leave_one_out=_leave_one_out)


CALLS = itertools.count()


FAULTS = {
    "valid_answers": prior(answer=lambda _, data: frequencies(data, data.weights) * 0.9),
    "modes_agree": prior(model=TwoFaced),
    "rows_agree_with_tables": model(
        Constant, _predict=lambda m, data: np.tile(gentle(m.p, len(data)), (len(data), 1))
    ),
    "predicting_changes_nothing": model(Constant, _predict=drifting),
    "training_changes_nothing": prior(answer=remembering),
    "training_changes_nothing, shared": prior(answer=sharing),
    "refitting_repeats": prior(
        answer=lambda _, data: gentle(frequencies(data, data.weights), next(CALLS) % 7)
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
        answer=lambda _, data: np.full(len(data.domain.classes), 1 / len(data.domain.classes))
    ),
    "unknowns_are_handled": prior(
        __call__=lambda _, data, weight=None: Prior(
            s.Table.from_numpy(data.X, np.nan_to_num(data.y), data.domain),
            data.weights if weight is None else weight,
        )
    ),
    "unseen_labels_are_handled": prior(_fit=unseen_fails),
    "pickling_keeps_predictions": model(Constant, __init__=with_a_closure),
    "merging_agrees": merged(np.maximum),
    "merging_agrees, means of means": merged(
        lambda a, b: (a + b) / 2, count=lambda x: frequencies(x, x.weights)
    ),
    "merging_agrees, in place": merged(in_place),
    "merging_agrees, select": known_cells(lambda found, *_: found),
    "merging_agrees, order": prior(answer=classes_in_merged_order),
    "leaving_one_out_agrees": shortcut(False),
}
