"""The checker itself: sound learners pass, and each planted fault is found."""

import itertools
import os
import runpy
import subprocess
import sys

import numpy as np
import pytest

import satsuma as s
from satsuma.checking import shrinking
from satsuma.checking.laws import applicable
from satsuma.evaluation.running import progress_bar
from tests.checking.learners import FAULTY, SOUND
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
    assert len(s.check_learner(learner, tables=8).laws) >= 13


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


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_and_its_table_can_be_pasted(fault):
    statement = getattr(applicable, fault.split(",")[0]).__doc__
    with pytest.raises(AssertionError) as caught:
        s.check_learner(FAULTS[fault], tables=12)
    report = str(caught.value).split(f"* {statement}")[1].split("\n\n* ")[0]
    exec(report[report.index("from satsuma") :], pasted := {})
    most_rows = 4 if fault.startswith("merging") else 3  # a row for each fold
    assert len(pasted["data"]) <= most_rows and len(pasted["data"].domain.features) <= 2


@pytest.mark.parametrize("learner", [merged(np.add), known_cells(by_name), shortcut(True)])
def test_sound_shortcuts_pass(learner):
    assert "merged from folds" in repr(s.check_learner(learner, tables=8))


def test_a_plain_object_that_disagrees_with_itself_is_asked_in_one_mode_only(titanic):
    def two_faced(self, row, mode=s.GetValue):
        return ByRow.__call__(self, row, mode) if mode else "yes"

    trained = model(ByRow, __call__=two_faced)(titanic)
    assert trained(titanic[0]) == trained(titanic[0], s.GetBoth)[0] == "no"


def test_a_model_cannot_see_the_true_class(titanic):
    def peeking(self, row):
        return self.p if row.get_class().is_special() else blend(self.p, row.get_class())

    trained = model(ByRow, probabilities=peeking)(titanic)
    assert list(trained(titanic[0], s.GetProbabilities)) == pytest.approx(trained.p)
    np.testing.assert_allclose(trained(titanic[:9], s.GetProbabilities), [trained.p] * 9)


def test_a_learner_that_takes_no_weights_cannot_be_given_any(titanic):
    learner = prior(
        takes_weights=False, __call__=staticmethod(lambda data, weight=None: Prior(data))
    )
    with pytest.raises(s.DataError, match="cannot use weights"):
        s.fit(learner, titanic.with_weights(1 + titanic.y))


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_is_not_accused(name):
    assert "keeps all" in repr(s.check_learner(SOUND[name], tables=2))


@pytest.mark.parametrize("name", FAULTY)
def test_a_slip_in_a_real_model_is_caught(name, monkeypatch):
    monkeypatch.setattr(shrinking, "smallest", lambda data, _: data)  # for speed
    learner, words = FAULTY[name]
    with pytest.raises(AssertionError, match=rf"\n\* .*{words}"):
        for tables in (2, 8, 40):  # most slips show at once
            s.check_learner(learner, tables)


def test_ties_are_also_told_without_weights_or_numbers():
    for name in ("unweighted tree", "tree of labels"):
        assert s.check_learner(SOUND[name], tables=15).laws


def test_an_optimisers_tolerance_is_a_setting():
    learner = prior(answer=lambda _, data: gentle(frequencies(data, data.weights), data.y[0] / 1e4))
    with pytest.raises(AssertionError, match=r"pass\s+a\s+larger\s+tolerance="):
        s.check_learner(learner, tables=5)
    assert s.check_learner(learner, tables=5, tolerance=1e-3).laws


def test_an_order_that_is_stated_waives_its_own_law_alone():
    first_row = FAULTS["row_order_is_irrelevant"].answer.__func__
    assert s.check_learner(prior(answer=first_row, uses_order=("rows",)), tables=5).laws
    with pytest.raises(AssertionError, match=r"uses_order\s+=\s+\('rows',\)"):
        s.check_learner(prior(answer=first_row, uses_order=("columns",)), tables=5)
    with pytest.raises(TypeError, match="is a tuple"):
        s.check_learner(prior(uses_order="rows"))
    with pytest.raises(ValueError, match="Did you mean 'rows'"):
        s.check_learner(prior(uses_order=["row"]))


def test_the_laws_also_run_on_the_authors_table(heart, mpg):
    learner = prior(answer=lambda _, data: frequencies(data[:100], data.weights[:100]))
    with pytest.raises(AssertionError, match="(?s)order of the rows.*given as data="):
        s.check_learner(learner, tables=2, data=heart)
    rows = np.arange(len(heart))
    rich = s.Discretize()(heart).with_column("ward", rows % 9).with_groups("ward")
    assert "on 1 table:" in repr(
        s.check_learner(s.NaiveLearner(), 0, data=rich.with_weights(rows / 99))
    )
    assert s.check_learner(lambda data: s.MeanLearner(data), tables=2, data=mpg).laws
    with pytest.raises(s.DataError, match="does classification"):
        s.check_learner(Prior(), data=mpg)


def test_the_laws_reach_the_end_of_the_authors_table(heart):
    class Hasty(s.Learner):
        def __init__(self, **facts):
            vars(self).update(facts)

        def _fit(self, data):
            return s.NaiveLearner(data.with_weights(None) if len(data) > 250 else data)

    for learner in (Hasty(), Hasty(draws_samples=True), Hasty(weighs_evidence=True)):
        with pytest.raises(AssertionError, match=r"\* Weights"):
            s.check_learner(learner, 0, data=heart)

    def odd_alone(model, data):
        is_odd = len(data) == 1 and np.isnan(data.X).sum() == 1
        return np.tile(gentle(model.p, is_odd), (len(data), 1))

    with pytest.raises(AssertionError, match="Row 87 gets .* alone"):
        s.check_learner(model(Constant, _predict=odd_alone), 0, data=heart)


def test_a_learner_that_weighs_evidence_owes_ratios_in_place_of_repeated_rows():
    class Smoothed(s.Learner):
        def __init__(self, weights, weighs_evidence=True):
            self.weights, self.weighs_evidence = weights, weighs_evidence

        def _fit(self, data):
            return s.NaiveLearner(data, self.weights(data), m=2)

    assert "Only the ratios" in repr(s.check_learner(Smoothed(s.evidence), 10))
    for learner, words in [
        (Smoothed(s.evidence, False), r"repeated rows.*state\s+weighs_evidence"),
        (Smoothed(lambda data: data.weights), "Only the ratios"),
        (Smoothed(lambda data: np.ones(len(data))), "follows the heavy"),
    ]:
        with pytest.raises(AssertionError, match=f"(?s)breaks 1 of.*{words}"):
            s.check_learner(learner, 3)


def test_a_wrapper_is_not_blamed_for_a_setting_in_units_of_weight():
    assert "Only the ratios" in repr(s.check_learner(s.CalibratedLearner(s.NaiveLearner()), 1))
    learner = s.BaggedLearner(s.CalibratedLearner(s.NaiveLearner(m=2), 2), t=1)
    assert "Only the ratios" not in repr(s.check_learner(learner, 1))


def test_a_slow_check_shows_one_bar(monkeypatch, capsys):
    monkeypatch.setattr(progress_bar, "DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    s.check_learner(s.OptimizedSmallLearner(), 1)
    shown = capsys.readouterr().err
    assert "check/s" in shown and "fold" not in shown


def test_a_check_leaves_no_folder_behind(tmp_path):
    script = (
        "import satsuma as s\n"
        "try: s.check_learner(lambda data: s.MajorityLearner(data[:1]), 3)\n"
        "except AssertionError: print('shrunk')"
    )
    source = {**os.environ, "PYTHONPATH": str(ROOT / "src")}
    assert b"shrunk" in subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=source
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("m", [5, 25])
def test_a_selector_that_ranks_without_the_weight_argument_is_found(m, monkeypatch):
    monkeypatch.setattr(shrinking, "_MOST_TRIES", 10)
    learner = runpy.run_path(str(ROOT / "docs/examples/own_learners.py"))["SmallLearner"](m)
    with pytest.raises(AssertionError, match="breaks 1 of .*\n\n.*`weight` argument"):
        s.check_learner(learner, tables=10)


def test_a_report_is_the_same_every_time():
    reports = set()
    for _ in range(2):
        with pytest.raises(AssertionError) as caught:
            s.check_learner(FAULTS["weights_are_repeats"], tables=5)
        reports.add(str(caught.value))
    assert len(reports) == 1


def test_a_crash_is_reported_with_its_place_and_a_table_that_shows_its_cause():
    def careless(data):
        int(data.X.sum())
        return Prior(data)

    with pytest.raises(AssertionError, match=r"(?s)in careless,\s+line.*None"):
        s.check_learner(careless, tables=10)


def test_a_column_of_inner_folds_is_not_checked_as_a_feature():
    learner = s.TunedLearner(s.NaiveLearner(), {"m": [0, 2]}, folds="gender")
    assert "keeps all" in repr(s.check_learner(learner, tables=0, data=s.Table("heart_disease")))
