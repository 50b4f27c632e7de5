import pandas
import pytest

from satsuma import DataError, NaiveLearner
from tests.tables import assert_same

CLASSES, AMOUNTS = ["a"] * 10 + ["b"] * 10, [at * 1.5 for at in range(20)]


def written(**columns):
    return pandas.DataFrame(columns).to_csv(index=False)


def metas(data):
    return [meta.name for meta in data.domain.metas]


def test_tickets_are_a_meta_but_stray_words_among_numbers_are_refused(read):
    numbers = [str(17000 + 37 * at) for at in range(15)]
    tickets = [*numbers, "PX 17", "PX 18", "A/5 21", "C 9", "LINE 2"]
    assert read(written(ticket=tickets, y=CLASSES)).column("ticket").tolist() == tickets
    with pytest.raises(DataError, match="'withheld' is not a number"):
        read(written(income=[*numbers, "withheld", "none", "-", "refused", "ask"], y=CLASSES))


def test_describe_says_why_a_column_is_a_meta_and_types_overrides_it(read):
    names = [f"name {at}" for at in range(20)]
    text = written(**{"": AMOUNTS}, Id=range(20), name=names, day="2024-01-31", y=CLASSES)
    described = read(text).describe().to_markdown()
    for reason in ("no name", "is an id", "seldom recur", "dates"):
        assert reason in described
    types = {"column 1": "continuous", "Id": "continuous", "name": "discrete", "day": "discrete"}
    assert metas(read(text, types=types)) == []


@pytest.mark.parametrize("site", [list("pqrs") * 5, [10, 9, 2, 3] * 5, [0, 1] * 10])
def test_the_options_for_weights_and_groups_do_what_the_methods_do(read, site):
    text = written(x=AMOUNTS, y=CLASSES, n=[1, 0, 1, 1] * 5, site=site)
    data = read(text, weights="n", groups="Site")
    expected = read(text, target="y").with_groups("site")
    assert data.domain.class_var.name == "y" and metas(data) == ["n", "site"]
    assert data.weights.tolist() == [1, 0, 1, 1] * 5
    assert data.groups.tolist() == expected.groups.tolist()


def test_named_weights_replace_flagged_ones(read):
    data = read("w#old,new,y\n2,3,a\n4,5,b\n", weights="new")
    assert data.weights.tolist() == [3, 5] and metas(data) == ["old", "new"]


def test_na_in_a_second_file_is_the_label_that_the_model_knows(read):
    model = NaiveLearner(read("region,y\nEMEA,a\nNA,b\nEMEA,a\n"))
    assert list(model(read("region,y\nNA,a\n"))) == ["b"]


def test_a_large_file_is_read_as_its_parts_are(read):
    rows = "1,5;a;\n2,25;b;7\n"
    assert_same(read("x;y;z\n" + rows * 30_000)[-2:], read("x;y;z\n" + rows))
