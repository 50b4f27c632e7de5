"""An id that recurs gives the groups."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s

PATIENTS = np.arange(120) // 3


def frame(**ids):
    random = np.random.default_rng(0)
    rows = len(next(iter(ids.values())))
    return pd.DataFrame({**ids, "x": random.normal(size=rows), "y": random.normal(size=rows)})


def together(keys):
    """For each pair of rows, whether they have the same key."""
    keys = np.asarray(keys)
    return (keys[:, None] == keys).tolist()


@pytest.mark.parametrize("ids", [PATIENTS, [f"P{x}" for x in PATIENTS]], ids=["numbers", "text"])
def test_a_recurring_id_gives_the_groups_that_naming_it_would(read, ids):
    text = frame(patient_id=ids).to_csv(index=False)
    assert read(text).groups.tolist() == read(text, groups="patient_id").groups.tolist()
    assert read(text).groups_are_guessed
    assert not read(text, groups="patient_id").groups_are_guessed


def test_groups_false_declines():
    data = s.Table(frame(id=PATIENTS), groups=False)
    assert data.groups is None
    assert [meta.name for meta in data.domain.metas] == ["id"]


def test_given_groups_replace_the_guess():
    assert s.Table(frame(id=PATIENTS, site=PATIENTS % 2), groups="site").sampling_units.max() == 1


@pytest.mark.parametrize("ids", [np.arange(120), np.where(PATIENTS % 2, np.arange(120), np.nan)])
def test_an_id_that_does_not_recur_gives_no_groups(ids):
    assert s.Table(frame(id=ids)).groups is None


def test_an_id_that_the_user_set_aside_or_made_the_index_gives_the_groups_too():
    visits = frame(id=PATIENTS)
    for data in (s.Table(visits, metas="id"), s.Table(visits.set_index("id"))):
        assert together(data.groups) == together(PATIENTS)


@pytest.mark.slow
@pytest.mark.parametrize("spell", [lambda x: -x, lambda x: f"blank {x}"], ids=["numbers", "text"])
@given(st.sets(st.integers(0, 119), max_size=60))
def test_a_blank_id_is_a_group_of_its_own(spell, blanks):
    ids = [None if at in blanks else spell(int(x)) for at, x in enumerate(PATIENTS)]
    expected = [1000 + at if at in blanks else x for at, x in enumerate(PATIENTS)]
    assert together(s.Table(frame(id=ids)).groups) == together(expected)


@pytest.mark.parametrize("order", [1, -1])
def test_of_nested_ids_the_coarsest_gives_the_groups(order):
    ids = [("pupil_id", PATIENTS), ("school_id", PATIENTS // 4), ("test_id", np.arange(120))]
    assert together(s.Table(frame(**dict(ids[::order]))).groups) == together(PATIENTS // 4)


def test_an_id_that_contains_two_crossed_ones_gives_the_groups():
    schools = PATIENTS // 4
    teachers = 3 * schools + np.arange(120) % 3
    data = s.Table(frame(pupil_id=PATIENTS, teacher_id=teachers, school_id=schools))
    assert together(data.groups) == together(schools)


def test_a_blank_in_the_coarsest_id_splits_no_finer_one():
    pupils = np.arange(180) // 3
    schools = (pupils // 4).astype(float)
    schools[[0, 1, 2, 3]] = np.nan  # all rows of pupil 0, and one of pupil 1
    expected = np.where(pupils == 0, 99, pupils // 4)
    assert together(s.Table(frame(pupil_id=pupils, school_id=schools)).groups) == together(expected)


def test_crossed_ids_give_no_groups_and_are_named():
    data = s.Table(frame(user_id=PATIENTS, item_id=np.arange(120) % 11))
    assert data.groups is None
    assert "'user_id', 'item_id' recur and cross" in repr(data.describe())


def test_an_id_with_too_large_a_group_gives_way_to_a_finer_one():
    data = s.Table(frame(pupil_id=PATIENTS, school_id=np.maximum(PATIENTS, 20)))
    assert together(data.groups) == together(PATIENTS)
    assert "'school_id' recurs, but gives no groups" in repr(data.describe())


def stored_again(data, way, folder):
    if way == "frame":
        return s.Table(data.to_pandas())
    if way == "pickle":
        return pickle.loads(pickle.dumps(data))
    data.save(folder / f"visits{way}")
    return s.Table(folder / f"visits{way}")


@pytest.mark.parametrize("groups", [None, False, "id"])
@pytest.mark.parametrize("way", [".tab", ".parquet", "frame", "pickle"])
def test_a_stored_table_keeps_what_it_was_stored_with(tmp_path, way, groups):
    data = s.Table(frame(id=PATIENTS), groups=groups)
    again = stored_again(data, way, tmp_path)
    np.testing.assert_array_equal(again.groups, data.groups)
    assert again.groups_are_guessed == data.groups_are_guessed
    assert again.domain == data.domain


def test_a_csv_file_gets_no_column_for_guessed_groups(tmp_path):
    again = stored_again(s.Table(frame(id=PATIENTS)), ".csv", tmp_path)
    assert (tmp_path / "visits.csv").read_text().startswith("id,x,y\n")
    assert again.groups_are_guessed


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data[::2],
        lambda data: data.drop("id"),
        lambda data: data.with_column("z", data["x"]),
        lambda data: data.with_weights(np.arange(120) % 3),
        lambda data: data.with_weights(np.arange(120) % 3).repeat(),
        lambda data: s.Normalize()(data),
        lambda data: s.Table(list(data)),
    ],
)
def test_guessed_groups_stay_a_guess_wherever_the_rows_go(change):
    assert change(s.Table(frame(id=PATIENTS))).groups_are_guessed


SITES = ["Leeds", "leeds", "York", "York.", "Leeds", "York"]


@pytest.mark.parametrize(
    "grouped",
    [
        lambda read, text: read(text, groups="site"),
        lambda read, text: read(text.replace("site", "g#site")),
        lambda read, text: read(text, metas="site").with_groups("site"),
    ],
    ids=["option", "tag", "with_groups"],
)
def test_spellings_that_are_one_label_are_one_group(read, grouped):
    data = grouped(read, frame(site=SITES).to_csv(index=False))
    assert data.groups.tolist() == ["Leeds", "Leeds", "York", "York", "Leeds", "York"]


def test_the_column_that_gives_the_groups_keeps_its_spellings():
    assert s.Table(frame(site=SITES), groups="site")["site"].tolist() == SITES


@pytest.mark.parametrize("kind", ["discrete", "string"])
def test_a_given_type_keeps_groups_apart(kind):
    data = s.Table(frame(site=SITES), groups="site", types={"site": kind})
    assert data.groups.tolist() == SITES


@pytest.mark.parametrize("name", ["t.tab", "t.parquet"])
def test_saved_groups_keep_their_spellings(tmp_path, name):
    s.Table(frame(x2=np.arange(6) / 2)).with_groups(SITES).save(tmp_path / name)
    assert s.Table(tmp_path / name).groups.tolist() == SITES


def test_a_guessed_id_is_one_group_in_any_case():
    ids = [f"{letter}{patient:03}" for patient in range(40) for letter in "PPp"]
    assert together(s.Table(frame(patient_id=ids)).groups) == together(PATIENTS)
