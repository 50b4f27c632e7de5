import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import satsuma as s
from satsuma.cli import train


@pytest.fixture
def sales(satsuma):
    random = np.random.default_rng(0)
    size = 120
    frame = pd.DataFrame({"id": np.arange(size) + 1000})
    frame["sold"] = pd.date_range("2024-01-01", periods=size).strftime("%Y-%m-%d")
    wood = random.choice(["oak", "pine"], size)
    frame["title"] = [f"A {kind} table, lot {at}" for at, kind in enumerate(wood)]
    frame["width"] = random.uniform(1, 3, size).round(2)
    frame["depth"] = random.uniform(1, 2, size).round(2)
    noise = random.normal(0, 2, size)
    frame["price"] = (30 * frame.width * frame.depth + 50 * (wood == "oak") + noise).round(2)
    frame.to_csv("sales.csv", index=False)
    frame.drop(columns="price").tail(3).to_csv("new.csv", index=False)
    return frame


@pytest.fixture
def tested(monkeypatch):
    """The learner and the folds of each cross-validation that the command runs."""
    calls = []

    def recording(learners, data, folds, *rest, **options):
        calls.append((next(iter(learners.values())), folds))
        return s.cross_validation([s.MeanLearner()], data, folds)

    monkeypatch.setattr(train, "cross_validation", recording)
    monkeypatch.setattr(train, "fit", lambda _, data: s.MeanLearner(data))
    return calls


@pytest.mark.slow
def test_a_raw_file_becomes_a_model_that_predicts_raw_files(satsuma, sales):
    status, _, err = satsuma(
        "train sales.csv --target price --calendar sold --words title "
        "--derive 'area=width * depth' --out price.model"
    )
    assert status == 0, err
    answers = pd.read_csv(io.StringIO(satsuma("predict price.model new.csv")[1]))
    assert answers["id"].tolist() == sales["id"].tail(3).tolist()
    assert answers["predicted"].tolist() == pytest.approx(sales["price"].tail(3).tolist(), abs=8)


@pytest.mark.slow
def test_the_scores_are_the_librarys_with_intervals_beside_the_baseline(satsuma, titanic):
    out = satsuma("train titanic --learner naive --out ship.model")[1]
    results = s.cross_validation([s.NaiveLearner(), s.MajorityLearner()], titanic, 5)
    assert out.startswith(str(results.summary(s.AUC, s.CA)))


def test_the_saved_model_is_that_of_all_rows(satsuma, titanic):
    satsuma("train titanic --learner naive --out ship.model")
    expected = s.NaiveLearner(titanic)(titanic, s.GetProbabilities)
    assert np.array_equal(s.load("ship.model")(titanic, s.GetProbabilities), expected)


def test_the_default_learner_is_the_stack(satsuma, sales, tested):
    satsuma("train sales.csv --out a.model")
    assert isinstance(tested[0][0], s.StackedLearner)


@pytest.mark.parametrize(
    ("flags", "folds"),
    [
        ("", 5),
        ("--calendar sold", s.ForwardFolds("sold", 5)),
        ("--calendar sold --folds 3", 3),
        ("--forward sold --folds 3", s.ForwardFolds("sold", 3)),
    ],
)
def test_a_calendar_is_tested_in_time_unless_folds_are_given(satsuma, sales, tested, flags, folds):
    satsuma(f"train sales.csv {flags} --out a.model")
    assert tested[0][1] == folds


def test_forward_reaches_all_inner_folds(satsuma, sales, tested):
    satsuma("train sales.csv --forward sold --transform log --out a.model")
    learner = tested[0][0]
    assert learner.folds == learner.learner.folds == s.ForwardFolds("sold")


def test_scores_in_time_have_no_intervals(satsuma, sales):
    out = satsuma("train sales.csv --forward sold --learner linear --out a.model")[1]
    assert out.splitlines()[1].split() == ["learner", "RMSE", "R2"]
    assert "interval" not in out


@pytest.mark.parametrize("flag", ["--folds", "--forward"])
def test_the_column_of_the_folds_is_no_feature_of_the_saved_model(satsuma, flag):
    satsuma(f"train auto-mpg --learner linear {flag} model_year --out cars.model")
    assert "model_year" not in [x.name for x in s.load("cars.model").domain.features]


def test_columns_that_were_set_aside_name_their_flags(satsuma, sales):
    out = satsuma("train sales.csv --learner linear --out a.model")[1]
    assert "--calendar sold" in " ".join(out.split())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--derive width*depth", "NAME=FORMULA"),
        ("--derive 'width == 2'", "NAME=FORMULA"),
        ("--derive 'area=widht * depth'", "Did you mean 'width'"),
        ("--forward sold --folds id", "number of periods"),
        ("--learner forest", "cannot be saved"),
        ("--learner naive", "continuous"),
        ("--score AUC", "continuous"),
        ("--out sales.csv", "would replace"),
        ("--out nowhere/a.model", "folder does not exist"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(satsuma, sales, flags, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, err = satsuma(f"train sales.csv --out a.model {flags}")
    assert status == 1
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_file_of_a_learner_is_not_replaced(satsuma):
    Path("mine.py").write_text("from satsuma import NaiveLearner as Mine\n")
    assert "would replace" in satsuma("train titanic --learner mine:Mine --out mine.py")[2]


def test_a_class_that_the_transform_cannot_take_is_named_by_its_row_in_the_file(satsuma, sales):
    sales.loc[100, "price"] = 0
    sales.to_csv("sales.csv", index=False)
    assert "row 100 " in satsuma("train sales.csv --transform log --out a.model")[2]
