"""What describe() and results say about a reader's guesses."""

import numpy as np
import pandas
import pytest

import satsuma as s
from satsuma.data import reader_notes

ROWS = np.arange(30)
FRAME = pandas.DataFrame(
    {
        "编号": ROWS + 1,
        "date": pandas.date_range("2024", periods=30),
        "review": [f"a note of {count} words" for count in ROWS],
        "fat": ["Low Fat", "low fat", "Low Fat", "Regular", "Regular"] * 6,
        "price": np.sin(ROWS),
    }
)


def described(data):
    return " ".join(str(data.describe()).split())


def results_of(data):
    return " ".join(str(s.cross_validation([s.TreeLearner()], data, folds=3)).split())


def test_describe_names_a_guessed_class():
    assert "'price' is the class: it is the last column" in described(s.Table(FRAME))


def test_results_name_a_guessed_class():
    assert "The class is 'price', the last column" in results_of(s.Table(FRAME))


def test_a_class_that_was_named_or_marked_is_no_guess(iris):
    for data in (s.Table(FRAME, target="price"), s.Table(s.Table(FRAME).to_pandas()), iris):
        assert "last column" not in described(data) + results_of(data)


def test_a_remark_falls_silent_when_its_column_gets_another_role():
    data = s.Table(FRAME[["fat", "price"]]).with_class("fat")
    assert reader_notes(data.domain) == []
    assert "why" not in data.describe()["price"]


@pytest.mark.parametrize("step", ['Calendar("date")', 'Words("review")'])
@pytest.mark.parametrize("shown", [described, results_of])
def test_a_column_of_dates_or_text_is_named_with_the_step_that_uses_it(shown, step):
    assert step in shown(s.Table(FRAME))


def test_a_meta_that_the_learners_read_is_not_said_to_be_unused():
    notes = " ".join(reader_notes(s.Table(FRAME).domain, used=["date"]))
    assert "date" not in notes.replace("dates", "")
    assert 'Words("review")' in notes


@pytest.mark.parametrize("shown", [described, results_of])
def test_a_feature_that_counts_the_rows_is_named(shown):
    assert "counts the rows" in shown(s.Table(FRAME))


def test_describe_says_which_labels_were_merged():
    data = s.Table(FRAME)
    assert "merged: 'low fat' into 'Low Fat'" in described(data)
    assert "'low fat' into 'Low Fat'" in data.describe().to_markdown()
    assert data.describe()["fat"]["merged"] == {"low fat": "Low Fat"}


@pytest.mark.parametrize("features", [19, 20, 57])
def test_describe_shows_the_class_of_a_wide_table(promoters, features):
    data = promoters.select(promoters.domain.features[:features])
    lines = [line.split()[:2] for line in str(data.describe()).splitlines()]
    assert [data.domain.class_var.name, "class"] in lines
