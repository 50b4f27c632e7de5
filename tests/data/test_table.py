import pickle
import random
from collections.abc import Sequence

import numpy as np
import pytest
from hypothesis import given

import satsuma as s
from satsuma import Continuous, DataError, Discrete, Domain, Instance, Normalize, String, Table
from satsuma.files.formats import bundled
from tests.tables import ROOT, assert_same, tables

DOMAIN = Domain(
    [Discrete("sex", ["female", "male"]), Continuous("age"), Discrete("y", ["no", "yes"])],
    metas=[String("name")],
)
ROWS = [["male", 31, "no", "Al"], ["female", None, "yes"], ["?", 7.5, None, "Cy"]]
PEOPLE = Table(DOMAIN, ROWS)


def test_lists_become_labels_numbers_and_unknowns():
    np.testing.assert_equal(PEOPLE.X, [[1, 31], [0, np.nan], [np.nan, 7.5]])
    np.testing.assert_equal(PEOPLE.y, [0, 1, np.nan])
    assert PEOPLE.column("sex").tolist() == PEOPLE["sex"].tolist() == ["male", "female", None]


def test_a_row_is_indexed_by_name_position_or_variable():
    row = PEOPLE[0]
    assert (row["age"], row[0], row[DOMAIN["name"]], row.get_class()) == (31, "male", "Al", "no")
    assert len(row) == 3


def test_rows_are_equal_by_their_domain_and_values():
    row = PEOPLE[0]
    assert row == Instance(DOMAIN, ROWS[0]) == ["male", 31, "no"]
    assert len({row, PEOPLE[-3]}) == 1
    assert row != Instance(Domain([DOMAIN["sex"]]), row)


@given(tables())
def test_weights_and_groups_follow_the_rows_everywhere(data):
    data = data.with_groups(np.arange(len(data)) // 2)
    for key in (slice(1, 4), slice(None, None, -2), [0, 0, -1], data.weights > 1, []):
        chosen = data[:][key][:]
        np.testing.assert_equal(
            [chosen.X, chosen.weights, chosen.groups],
            [data.X[key], data.weights[key], data.groups[key]],
        )
        assert_same(pickle.loads(pickle.dumps(chosen)), chosen)
    assert_same(Table(list(data)), data)
    converted = Normalize()(data)
    np.testing.assert_equal([converted.weights, converted.groups], [data.weights, data.groups])


def test_nothing_handed_in_or_out_can_change_a_table():
    X, y, weights = np.ones((2, 1)), np.ones(2), np.full(2, 2.0)
    data = Table.from_numpy(X, y).with_weights(weights).with_groups(y)
    X[:] = y[:] = weights[:] = 5
    for table in (data, data[[0, 1]], pickle.loads(pickle.dumps(data))):
        for array in (table.X, table.y, table.weights, table.groups, table.column(0)):
            assert array.max() < 5
            assert not array.flags.writeable
    with pytest.raises(AttributeError):
        data.domain = None


def test_from_numpy_guesses_the_class_from_its_type():
    X = np.zeros((3, 1))
    assert Table.from_numpy(X, [10, 9, 10]).domain.class_var.values == ("9", "10")
    assert Table.from_numpy(X, ["b", None, "a"]).column("y").tolist() == ["b", None, "a"]
    assert Table.from_numpy(X, [1.0, 2.0, 1.0]).domain.class_var == Continuous("y")


def test_a_masked_cell_is_unknown():
    assert np.isnan(Table.from_numpy(np.ma.masked_equal(np.zeros((3, 1)), 0)).X).all()


def test_a_column_used_as_weights_or_groups_stops_being_a_feature(heart):
    data = heart.with_weights("age").with_groups("gender")
    assert [meta.name for meta in data.domain.metas] == ["age", "gender"]
    assert len(data.domain.features) == 11
    assert (data.weights[0], data.groups[0], data[0].weight) == (63, "male", 63)


def test_a_pickled_selection_holds_only_its_own_cells(promoters):
    assert len(pickle.dumps(promoters[:2])) < len(pickle.dumps(promoters)) - 100 * 57


def test_bundled_sets_load_by_name_as_their_readme_says():
    readme = (ROOT / "datasets" / "README.md").read_text()
    assert len(bundled()) == 10
    for name in bundled():
        data = Table(f"{name}.tab")
        assert f"| {name} | {len(data):,} | {len(data.domain.features)} |" in readme


def test_a_file_of_the_same_name_comes_before_a_bundled_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PEOPLE.save("iris.tab")
    assert len(Table("iris")) == len(Table("iris.tab")) == 3


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: PEOPLE.with_weights([1, -1, 1]), "row 1 is negative"),
        (lambda: PEOPLE.with_weights([1, np.nan, 1]), "NaN"),
        (lambda: PEOPLE.with_weights([1, np.inf, 1]), "infinite"),
        (lambda: PEOPLE.with_weights([0, 0, 0]), "all zero"),
        (lambda: PEOPLE.with_weights([1, 1]), "wrong length"),
        (lambda: PEOPLE.with_weights("sex"), "must be numbers"),
        (lambda: PEOPLE.with_weights("y"), "The class"),
        (lambda: PEOPLE.with_groups("name"), "row 1 is unknown"),
        (lambda: Table(DOMAIN, [["male", 31]]), r"wrong length.*\(row 0\)"),
        (lambda: Table(DOMAIN, [["mal", 31, "no"]]), "Did you mean 'male'"),
        (lambda: Table(DOMAIN, [["male", np.inf, "no"]]), "infinite"),
        (lambda: Table(DOMAIN, ["male", 31, "no"]), "must be a list"),
        (lambda: Table(DOMAIN, np.zeros((1, 3))), "from_numpy"),
        (lambda: Table(DOMAIN, ROWS, target="y"), "for reading"),
        (lambda: Table(np.zeros((1, 3))), "from_numpy"),
        (lambda: Table.from_numpy([[1, np.inf]]), "Row 0, column 'x1': inf is infinite"),
        (lambda: Table.from_numpy([[2, 1]], [0], DOMAIN), "not a value index"),
        (lambda: Table.from_numpy([[0.5, 1]], [0], DOMAIN), "not a value index"),
        (lambda: Table.from_numpy([[1]], [0], DOMAIN), "1 columns"),
        (lambda: Table.from_numpy([1, 2]), "rows by features"),
        (lambda: Table.from_numpy([[1]], [1, 2]), "one value for each"),
        (lambda: Table.from_numpy([["a"]]), "must hold numbers"),
        (lambda: PEOPLE[3], "no row 3"),
        (lambda: PEOPLE[[5]], "no row 5"),
        (lambda: PEOPLE[[True]], "mask has 1"),
        (lambda: PEOPLE[0, 1], "indexed by"),
    ],
)
def test_bad_input_is_named(mistake, message):
    with pytest.raises((ValueError, TypeError, IndexError), match=message):
        mistake()


def test_a_missing_file_is_named():
    with pytest.raises(FileNotFoundError, match="Did you mean 'titanic'"):
        Table("titanik")


def test_a_table_without_a_class_has_no_y():
    with pytest.raises(DataError, match="no class"):
        Table("iris", target=False).y  # noqa: B018


def test_a_table_is_a_sequence(iris):
    drawn = random.Random(0).sample(iris, 5)
    assert isinstance(iris, Sequence)
    assert len(s.Table(drawn)) == 5
    assert drawn[0] in iris
