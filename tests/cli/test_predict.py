import io
from pathlib import Path

import pandas as pd
import pytest

import satsuma as s

NEW = "ticket;weight;colour;horsepower\n007;2100;red;70\n=1+1;4000;blue;\n012;3000;red;110\n"


@pytest.fixture
def model(satsuma, mpg):
    trained = s.LinearRegressionLearner(mpg.select("weight", "horsepower"))
    s.save(trained, "cars.model")
    Path("new.csv").write_text(NEW)
    return trained


def test_the_answers_are_the_models_in_the_order_of_the_rows(satsuma, model):
    status, out, err = satsuma("predict cars.model new.csv")
    assert (status, err) == (0, "")
    rows = [[2100, 70], [4000, None], [3000, 110]]
    expected = [float(model(row)) for row in rows]
    assert pd.read_csv(io.StringIO(out))["predicted"].tolist() == pytest.approx(expected)


def test_columns_that_were_no_features_are_kept_as_text_that_no_spreadsheet_runs(satsuma, model):
    frame = pd.read_csv(io.StringIO(satsuma("predict cars.model new.csv")[1]), dtype=str)
    assert list(frame.columns) == ["ticket", "colour", "predicted"]
    assert frame["ticket"].tolist() == ["007", "'=1+1", "012"]


def test_features_with_labels_are_left_out_as_those_with_numbers_are(satsuma, titanic):
    s.save(s.NaiveLearner(titanic), "ship.model")
    Path("guests.csv").write_text("guest,status,age,sex\nAda,first,adult,female\n")
    header = satsuma("predict ship.model guests.csv")[1].splitlines()[0]
    assert header == "guest,predicted,P(no),P(yes)"


def test_an_id_keeps_its_leading_zeros(satsuma, model):
    Path("one.csv").write_text("id,weight,horsepower\n0042,2100,70\n")
    assert satsuma("predict cars.model one.csv")[1].splitlines()[1].startswith("0042,")


def test_out_holds_what_is_otherwise_printed(satsuma, model):
    assert satsuma("predict cars.model new.csv --out answers.csv") == (0, "", "")
    assert Path("answers.csv").read_text() == satsuma("predict cars.model new.csv")[1]


def test_the_flags_of_training_change_no_answer(satsuma, model):
    plain = satsuma("predict cars.model new.csv")
    assert satsuma("predict cars.model new.csv --target mpg --groups colour") == plain


def test_classes_get_their_probabilities_beside_the_actual_class(satsuma, titanic):
    s.save(s.NaiveLearner(titanic), "ship.model")
    header = satsuma("predict ship.model titanic")[1].splitlines()[0]
    assert header == "predicted,P(no),P(yes),survived"


@pytest.mark.parametrize("name", ["cars.model", "new.csv", "./new.csv"])
def test_no_input_is_replaced(satsuma, model, name):
    before = Path(name).read_bytes()
    status, _, err = satsuma(f"predict cars.model new.csv --out {name}")
    assert status == 1
    assert "would replace" in err
    assert Path(name).read_bytes() == before


def test_a_missing_column_is_named_and_leaves_no_file(satsuma, model):
    Path("short.csv").write_text("weight,colour\n2100,red\n")
    status, _, err = satsuma("predict cars.model short.csv --out answers.csv")
    assert status == 1
    assert "'horsepower'" in err
    assert not Path("answers.csv").exists()
