"""A row means the same to a model, whatever else its file holds."""

import pandas
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satsuma as s

pytestmark = pytest.mark.filterwarnings("ignore:Labels that training never saw")

#: The cells of a training column.
COLUMNS = [
    ["DE", "US", "NA"],
    ["Good", "OK", "NA"],
    ["Na", "K", "NA"],
    ["2", "4", "more", "n/a"],
    ["null", "some", "3", "N/A"],
    ["007", "012", "7", "n/a"],
    ["038", "250.01", "V45", "E8", "V1"],
    ["1.1", "1.10", "v2", "v3", "v4"],
    ["1E3", "1000", "2B4", "C", "D"],
    ["1,5", "2,5", "none", "all", "few"],
    ["0", "1", "NA", "null"],
    ["1.5", "312", "2.25", "NA"],
    ["10.2019", "11.2020", "3.5"],
    ["Aa", "AA", "aa"],
    ["yes", "no", "nan"],
    ["Low Fat", "low fat", "Regular", "REGULAR."],
    ["01234", "02345", "13456"],
]
STRANGERS = ["", "?", "NA", "na", "n/a", "NULL", "nan", "#N/A", "new", "YES", "2.0", "02", "0.5"]
STRANGERS += ["1234", "12", "LOW FAT"]


def text_of(names, rows):
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in [names, *rows])


@pytest.mark.slow
@settings(max_examples=150)
@given(st.sampled_from(COLUMNS), st.booleans(), st.data())
def test_a_rows_prediction_does_not_depend_on_its_neighbours(tmp_path_factory, cells, last, data):
    """A file may be refused with a question, but never if it is read with `metas=True`."""
    path = tmp_path_factory.getbasetemp() / "rows.csv"
    rows = [(cell, z, 3**at + z + 0.5) for at, cell in enumerate(cells) for z in range(6)]
    path.write_text(text_of("xzy", rows))
    model = s.LinearRegressionLearner(s.Table(path))
    is_numeric = isinstance(model.training_domain["x"], s.Continuous)
    any_cell = st.sampled_from(cells) | st.sampled_from(STRANGERS[: 8 if is_numeric else None])

    def answer(column, **options):
        order = slice(None, None, -1 if last else 1)
        path.write_text(text_of("xz"[order], [(cell, 2)[order] for cell in column]))
        return model(s.Table(path, **options))[0]

    cell = data.draw(any_cell)
    others = data.draw(st.lists(any_cell, max_size=3))
    alone = answer([cell], metas=True)
    assert answer([cell, *others], metas=True) == alone
    assert model(pandas.DataFrame({"x": [cell, *others], "z": 2}))[0] == alone
    for column in ([cell], [cell, *others], [cell, *others, *cells * 5]):
        try:
            assert answer(column) == alone
        except s.DataError as error:
            assert str(error).startswith("rows.csv, line")
            assert "pass" in str(error).lower()


@pytest.mark.parametrize("word", ["n/a", "null"])
def test_a_word_among_many_numbers_is_the_label_that_the_model_has(read, word):
    model = s.NaiveLearner(read("doors,y\n" + f"2,a\n4,a\nmore,a\n{word},b\n" * 4))
    new = f"doors,z\n{word},1\n" + "2,1\n4,1\n" * 5000
    assert model(read(new))[0] == "b"
    assert model(read(new, unknown=word))[0] == "a"


@pytest.mark.slow
@pytest.mark.parametrize("learner", [s.NaiveLearner, s.LogRegLearner, s.MajorityLearner])
@pytest.mark.parametrize(
    "spelled", [["Ann", "Bo"], ["DeVale", "Devale"], ["007", "12"], ["1.10", "12E3"], ["0", "1"]]
)
@pytest.mark.parametrize("last", [False, True])
def test_predictions_keep_what_training_set_aside_as_it_is_spelled(
    read, tmp_path, learner, spelled, last
):
    rows = [(f"name {at}", at + 1, at % 7 + 0.5, "ab"[at % 7 > 3]) for at in range(40)]
    s.save(learner(read(text_of(["who", "case", "x", "y"], rows))), tmp_path / "model")
    model = s.load(tmp_path / "model")
    columns = {"who": spelled, "case": [7, 9], "x": [0.5, 6.5]}
    frame = pandas.DataFrame(columns).iloc[:, :: -1 if last else 1]
    for new in (read(frame.to_csv(index=False)), frame, polars.DataFrame(columns)):
        found = s.predictions(model, new)
        assert {meta.name for meta in found.domain.metas} == {"who", "case"}
        assert found["who"].tolist() == spelled
        assert found["case"].tolist() == [7, 9]
        assert found["predicted"].tolist() == model(new).tolist()


def test_predictions_of_a_frame_have_its_class_and_the_columns_that_the_model_does_not_use(iris):
    found = s.predictions(s.NaiveLearner(iris), iris.to_pandas().assign(plot=range(150)))
    assert [meta.name for meta in found.domain.metas] == ["plot"]
    assert found["iris"].tolist() == iris["iris"].tolist()


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_few_tickets_or_counts_with_an_open_end_are_not_refused(read, size):
    tickets = [f"{'' if at % 5 else 'PC '}{17000 + 7 * at}" for at in range(90)]
    rows = [f"{x},{['0', '3+', '0', '1', '0', '2'][at % 6]}" for at, x in enumerate(tickets)]
    model = s.NaiveLearner(read("Ticket,kids,y\n" + "".join(f"{x},{x[-1] == '+'}\n" for x in rows)))
    found = s.predictions(model, read("\n".join(["Ticket,kids", *rows[:size]])))
    assert found["Ticket"].tolist() == tickets[:size]
    assert found["predicted"].tolist() == [str(at == 1) for at in range(size)]


@pytest.mark.parametrize(
    "rows", ["1.057;3\n", "1.057;3\n2.356;4\n", "1.057;31.01.2024\n5;1.2.2024\n"]
)
def test_a_point_between_semicolons_is_asked_about_unless_a_number_shows_it(read, rows):
    with pytest.raises(s.DataError, match="decimal"):
        read("visits;z\n" + rows)
    assert read("visits;z\n" + rows, decimal=",")["visits"][0] == 1057
    assert read("ratio;z\n1.057;2.5\n")["ratio"][0] == 1.057


def test_a_saved_csv_raises_no_question_about_thousands(tmp_path):
    s.Table(pandas.DataFrame({"x": [1.057, 312, -2.125], "y": 0.5})).save(tmp_path / "a.csv")
    assert s.Table(tmp_path / "a.csv")["x"].tolist() == [1.057, 312, -2.125]


def test_a_test_file_with_a_comment_and_final_periods_matches_its_training_file(read):
    train = read("20, low\n22, low\n50, high\n55, high\n", "pay.data", header=False)
    test = read("|second part\n21, low.\n52, high.\n", "pay.test", header=False)
    assert s.Table(train.domain, test).column("column 2").tolist() == ["low", "high"]


@pytest.mark.parametrize("times", [1, 5000])
def test_a_code_that_lost_its_zeros_matches_its_label(read, times):
    model = s.NaiveLearner(read("district,y\n" + "01234,a\n00045,b\n13456,c\n" * 4))
    answers = model(read("district,z\n" + "1234,1\n45,1\n13456,1\n" * times))
    assert answers[:3].tolist() == ["a", "b", "c"]


@pytest.mark.parametrize(
    "row", [{"district": 45}, {"district": "45"}, [45.0], pandas.DataFrame({"district": [45]})]
)
def test_a_code_without_its_zeros_matches_in_any_kind_of_row(read, row):
    model = s.NaiveLearner(read("district,y\n" + "01234,a\n00045,b\n13456,c\n" * 4))
    assert model(row) == "b"


def test_a_declared_code_is_found_without_its_zeros(read):
    data = read("zip,y\n501,a\n10001,b\n", types={"zip": ["00501", "10001"]})
    assert data["zip"].tolist() == ["00501", "10001"]


def test_a_code_in_a_long_file_of_numbers_matches_its_label(read):
    model = s.NaiveLearner(read("icd,y\n" + "038,b\n250.01,a\nV45,a\nE8,a\nV1,a\n" * 4))
    assert model(read("icd,z\n" + "038,1\n250.01,1\n" * 5000))[0] == "b"


@pytest.mark.parametrize("twin", ["38", "0038"])
def test_a_number_that_fits_two_labels_is_asked_about(read, twin):
    model = s.NaiveLearner(
        read("icd,y\n" + f"038,b\n250.01,a\n{twin},a\nV45,a\nE8,a\nV1,a\nV2,a\n" * 4)
    )
    new = "icd,z\n" + "038,1\n250.01,1\n" * 5000
    with pytest.raises(s.DataError, match="lost the spelling"):
        model(read(new))
    assert model(read(new, types={"icd": "discrete"}))[0] == "b"


def test_a_short_files_number_that_fits_two_codes_is_taken_for_neither(read):
    train = read("code,y\n" + "07,a\n007,b\n012,c\n" * 3)
    assert s.Table(train.domain, read("code,y\n7,a\n12,c\n"))["code"].tolist() == [None, "012"]


@pytest.mark.parametrize("times", [2, 5000])
def test_labels_that_training_kept_apart_stay_apart_in_a_file_that_merges_them(read, times):
    rows = "unit,y\n" + "mWh,small\nMWh,large\nkWh,middle\n" * times
    model = s.NaiveLearner(read(rows, types={"unit": "discrete"}))
    assert model(read(rows))[:3].tolist() == ["small", "large", "middle"]
