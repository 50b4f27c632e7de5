import pytest

from satsuma import NaiveLearner
from tests.files.samples import metas, written
from tests.tables import assert_same

CLASSES = ["a"] * 10 + ["b"] * 10
AMOUNTS = [at * 1.5 for at in range(20)]


@pytest.mark.parametrize("site", [list("pqrs") * 5, [10, 9, 2, 3] * 5, [0, 1] * 10])
def test_the_options_for_weights_and_groups_do_what_the_methods_do(read, site):
    text = written(x=AMOUNTS, y=CLASSES, n=[1, 0, 1, 1] * 5, site=site)
    data = read(text, weights="n", groups="Site")
    expected = read(text, target="y").with_groups("site")
    assert data.domain.class_var.name == "y"
    assert metas(data) == ["n", "site"]
    assert data.weights.tolist() == [1, 0, 1, 1] * 5
    assert data.groups.tolist() == expected.groups.tolist()


def test_na_in_a_second_file_is_the_label_that_the_model_knows(read):
    model = NaiveLearner(read("region,y\nEMEA,a\nNA,b\nEMEA,a\n"))
    assert list(model(read("region,y\nNA,a\n"))) == ["b"]


def test_a_large_file_is_read_as_its_parts_are(read):
    rows = "1,5;a;\n2,25;b;7\n"
    assert_same(read("x;y;z\n" + rows * 30_000)[-2:], read("x;y;z\n" + rows))


def test_unnamed_row_numbers_and_a_last_column_of_ids_become_metas(read):
    data = read(",x,id\n" + "".join(f"{at},{at / 2},p{at}\n" for at in range(10)))
    assert metas(data) == ["column 1", "id"]
    assert "no class, metas" in repr(data)


NAMES = [f"name {at}" for at in range(20)]
GUESSED = written(**{"": AMOUNTS}, Id=range(20), name=NAMES, day="2024-01-31", y=CLASSES)


@pytest.mark.parametrize("reason", ["no name", "is an id", "seldom recur", "dates"])
def test_describe_says_why_a_column_is_a_meta(read, reason):
    assert reason in read(GUESSED).describe().to_markdown()


def test_a_column_whose_type_is_given_is_not_set_aside(read):
    types = {"column 1": "continuous", "Id": "continuous", "name": "discrete", "day": "discrete"}
    assert metas(read(GUESSED, types=types)) == []
