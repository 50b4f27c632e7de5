import subprocess
import sys

import attrs
import numpy as np
import pandas
import pytest

import satsuma as s
from tests.tables import assert_same

ON_COLUMNS = [
    (s.Discretize, "age"),
    (s.Normalize, "age"),
    (s.Impute, "thal"),
    (s.Continuize, "thal"),
]


@pytest.mark.parametrize(("step", "name"), ON_COLUMNS)
def test_a_step_changes_only_the_columns_that_are_named(heart, step, name):
    result = step(columns=[name])(heart)
    others = heart.drop(name).domain.features
    assert set(others) <= set(result.domain.features)
    assert result.drop(others).domain.features == step()(heart.select(name)).domain.features


@pytest.mark.parametrize(("step", "name"), ON_COLUMNS)
def test_columns_may_be_one_name_or_variables(heart, step, name):
    assert step(columns=name) == step(columns=[heart.domain[name]])
    assert repr(step(columns=name)) == f"{step.__name__}(columns=[{name!r}])"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (s.Impute(columns=["agee"]), "Did you mean 'age'"),
        (s.Impute(columns=["diameter narrowing"]), "is the class or a meta"),
        (s.Discretize(columns=["thal"]), "'thal' is discrete"),
        (s.Continuize(columns=["age"]), "'age' is continuous"),
    ],
    ids=repr,
)
def test_a_column_that_a_step_cannot_work_on_is_refused(heart, step, message):
    with pytest.raises(ValueError, match=message):
        step(heart)


def orders(size=120):
    random = np.random.default_rng(0)
    days = pandas.Timestamp("2024-01-03") + pandas.to_timedelta(np.arange(size), "D")
    moods = random.choice(["Good", "bad", "fine"], size)
    frame = pandas.DataFrame(
        {
            "date": days.strftime("%d/%m/%Y"),
            "note": [f"{mood} tea, order {at}" for at, mood in enumerate(moods)],
            "shop": random.choice(["north", "south"], size),
            "amount": random.lognormal(3, 1, size).round(2),
        }
    )
    score = np.log(frame["amount"]) + (moods == "Good") + (days.weekday > 4)
    return frame.assign(score=(score + random.normal(0, 0.1, size)).round(3))


def with_formulas(data):
    data = data.derive("log amount", "log(amount) if shop == 'north' else log1p(amount)")
    return data.derive("early", "day(date) < 10 and contains(note, 'tea')").drop("amount")


STEPS = [with_formulas, s.Calendar("date"), s.Words("note", most=8)]
ELSEWHERE = """
import pandas, satsuma as s
frame = pandas.read_csv("raw.csv")
stamped = frame.assign(date=pandas.to_datetime(frame["date"], dayfirst=True))
for name in "plain", "bagged":
    model = s.load(name)
    for rows in s.Table("raw.csv"), frame, stamped, s.Table("one.csv"):
        print(*model(rows))
    print(float(model(frame.iloc[0].to_dict())))
"""


@pytest.mark.slow
def test_a_new_process_gives_the_same_answers_for_a_file_a_frame_a_dict_and_one_row(tmp_path):
    frame = orders()
    frame.to_csv(tmp_path / "train.csv", index=False)
    raw = frame[["shop", "amount", "note", "date"]]
    raw.to_csv(tmp_path / "raw.csv", index=False)
    raw[:1].to_csv(tmp_path / "one.csv", index=False)  # 03/01/2024 does not show its order
    data = s.Table(tmp_path / "train.csv", target="score")
    plain = s.PreprocessedLearner(s.LinearRegressionLearner(), STEPS)
    expected = []
    for name, learner in {"plain": plain, "bagged": s.BaggedLearner(plain, 2)}.items():
        model = learner(data)
        s.save(model, tmp_path / name)
        expected += [model(data)] * 3 + [model(data[:1])] * 2

    command = [sys.executable, "-W", "error::UserWarning", "-c", ELSEWHERE]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr == ""
    for line, answers in zip(done.stdout.splitlines(), expected, strict=True):
        np.testing.assert_allclose(np.array(line.split(), dtype=float), answers, rtol=1e-12)


@pytest.mark.slow
def test_the_steps_keep_the_checkers_laws():
    data = s.Table(orders(40), target="score")
    s.check_learner(s.PreprocessedLearner(s.LinearRegressionLearner(), STEPS), tables=0, data=data)


COMPUTED = []


@s.register("tests.distances")
@attrs.frozen
class Distances(s.Derivation):
    sources: list
    centres: np.ndarray

    def compute(self, *columns):
        COMPUTED.append(len(columns[0]))
        return ((np.column_stack(columns)[:, None] - self.centres) ** 2).sum(axis=2)


class ToCentroids(s.Preprocessor):
    def _derive_all(self, data):
        centres = np.array([data.X[data.y == c].mean(axis=0) for c in range(3)])
        joint = Distances(data.domain.features, centres)
        return [
            s.Continuous(x, derivation=joint.output(at)) for at, x in enumerate(data.domain.classes)
        ]


def test_a_step_derives_several_columns_from_several_in_one_computation(iris, tmp_path):
    COMPUTED.clear()
    s.save(s.PreprocessedLearner(s.NaiveLearner(), [ToCentroids()])(iris), tmp_path / "model")
    model = s.load(tmp_path / "model")
    answers = model(iris[::3])
    assert COMPUTED == [150, 50]
    assert (answers == iris["iris"][::3]).mean() > 0.85
    expected = ((iris.X - iris.X[50:100].mean(axis=0)) ** 2).sum(axis=1)
    np.testing.assert_allclose(s.Table(model.domain, iris)["Iris-versicolor"], expected)


def test_a_step_that_is_given_a_table_is_applied_to_it(heart):
    for step in (s.Discretize, s.Impute, s.Normalize, s.Continuize):
        assert_same(step(heart), step()(heart))
    assert_same(s.Discretize(heart, "width", bins=3), s.Discretize("width", 3)(heart))


def test_a_step_that_needs_a_setting_may_be_given_a_table_as_that(heart):
    class Like(s.Preprocessor):
        def __init__(self, reference):
            self.reference = reference

    assert Like(heart).reference is heart


def test_derived_names_never_clash():
    data = s.Table(s.Domain([s.Discrete("a", ["b"]), s.Continuous("a=b")], None), [["b", 5]])
    assert [v.name for v in s.Continuize()(data).domain] == ["a=b'", "a=b"]
