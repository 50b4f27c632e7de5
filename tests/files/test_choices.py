import numpy as np
import pytest

from satsuma import Table
from tests.files.samples import CLEAN, metas, written


def test_named_weights_replace_flagged_ones(read):
    data = read("w#old,new,y\n2,3,a\n4,5,b\n", weights="new")
    assert data.weights.tolist() == [3, 5]
    assert metas(data) == ["old", "new"]


def test_options_choose_roles_and_types_by_name_in_any_case(read):
    options = {"target": "Town", "types": {"age": "discrete"}, "metas": "outcome"}
    data = read(CLEAN, **options, ignore=["dose"], unknown=[40])
    assert [variable.name for variable in data.domain.columns] == ["age", "town", "outcome"]
    assert data.column("age").tolist() == ["31", None, None, "62"]


def test_a_false_target_gives_no_class(read):
    assert read(CLEAN, target=False).domain.class_var is None


def test_a_target_is_the_class_even_if_it_is_declared_as_text(read):
    assert read(CLEAN, target="town", types={"town": "string"}).domain.class_var.name == "town"


def test_of_several_classes_those_not_chosen_become_metas(read):
    assert metas(read("a\tb\tc\nd\td\td\n\tclass\tclass\nx\ty\tz\n", "a.tab", target="b")) == ["c"]


@pytest.mark.parametrize("name", ["a.tab", "a.parquet"])
def test_stored_groups_that_are_declined_become_a_meta(tmp_path, iris, name):
    iris.with_groups(np.arange(150) // 3 + 5).save(tmp_path / name)
    data = Table(tmp_path / name, groups=False)
    assert data.groups is None
    assert data["group"][:4].tolist() == [5, 5, 5, 6]


@pytest.mark.parametrize("groups", [False, "site"])
def test_stored_groups_that_were_guessed_leave_no_column_behind(read, tmp_path, groups):
    rows = np.arange(40)
    read(written(id=rows // 2, site=rows % 5, y=rows / 3)).save(tmp_path / "a.tab")
    assert set(metas(Table(tmp_path / "a.tab", groups=groups))) <= {"id", "site"}
