"""Counts are rows; other weights are ratios."""

import pickle

import numpy as np
import polars
import pyarrow
import pytest

import satsuma as s


@pytest.fixture
def counted(titanic):
    frame = titanic.to_pandas().astype(str).value_counts().reset_index()
    return s.Table(frame, target="survived", weights="count")


def test_repeat_gives_each_row_as_often_as_its_weight_says(iris):
    data = iris[[9, 0, 5]].with_weights([2, 0, 1]).with_groups(["a", "b", "c"]).repeat()
    assert list(data) == [iris[9], iris[9], iris[5]]
    assert data.groups.tolist() == ["a", "a", "c"]
    assert data.weights.tolist() == [1, 1, 1]
    assert list(iris.repeat()) == list(iris)


@pytest.mark.parametrize(("weight", "cause"), [(1.5, "row 1 has 1.5"), (1e15, "limit is 100,")])
def test_repeat_refuses_what_are_no_counts_or_too_many(iris, weight, cause):
    with pytest.raises(s.DataError, match=cause):
        iris[:2].with_weights([1, weight]).repeat()


def test_the_counts_of_a_frequency_table_are_evidence_in_all_tables_made_from_it(counted):
    for made in (
        counted,
        counted.select("sex"),
        counted[3:9].with_column("x", range(6)),
        counted.with_groups("status").usable(),
        counted.select("age").with_weights(counted.weights.tolist()),
        s.Continuize()(counted),
        pickle.loads(pickle.dumps(counted.select("sex"))),
    ):
        np.testing.assert_array_equal(s.evidence(made), made.weights)
    assert s.evidence(counted.with_weights(counted.weights / 7)).sum() < len(counted)


@pytest.mark.parametrize(("labels", "classes"), [(2, 2), (2, 5), (3, 3), (40, 2)])
def test_any_two_way_table_is_a_frequency_table(labels, classes):
    cells = np.indices((labels, classes)).reshape(2, -1)
    data = s.Table.from_numpy(cells[:1].T, cells[1]).with_weights(np.arange(cells.shape[1]) + 3)
    assert s.evidence(data).sum() == data.weights.sum()


def test_observations_with_whole_weights_are_worth_kishs_number_of_rows(titanic, heart, mpg):
    random = np.random.default_rng(0)
    by_groups = s.Table.from_numpy(np.arange(60)[:, None] % 3, random.normal(size=60))
    for data in (titanic, heart, mpg, by_groups, s.Table("lenses"), s.Table("car")):
        w = random.integers(20_000, 60_000, len(data)).astype(float)
        weighted = data.with_weights(w)
        np.testing.assert_allclose(s.evidence(weighted), w * w.sum() / (w @ w))
        assert s.evidence(weighted.select(0)[:4]).sum() <= 4


@pytest.mark.parametrize("fact", ["weighs_evidence", "draws_samples"])
def test_a_learner_that_judges_or_samples_rows_gets_the_rows_of_a_frequency_table(counted, fact):
    def fit(self, data):
        return s.PyClassifier(s.MajorityLearner(data), rows=len(data))

    assert type("Own", (s.Learner,), {"_fit": fit, fact: True})(counted).rows == 2201
    assert type("Own", (s.Learner,), {"_fit": fit})(counted).rows == len(counted)


@pytest.mark.parametrize("aside", [{"groups": "status"}, {"metas": "status"}])
def test_groups_and_metas_tell_the_cells_of_a_frequency_table_apart(titanic, aside):
    frame = titanic.to_pandas().astype(str).value_counts().reset_index()
    cells = s.Table(frame, target="survived", weights="count", **aside)
    assert s.evidence(cells).sum() == 2201
    with pytest.raises(s.DataError, match="repeat"):
        s.cross_validation([s.NaiveLearner()], cells, 3)


def test_a_survey_with_groups_is_no_frequency_table(titanic):
    weights = np.random.default_rng(0).integers(2, 9, len(titanic))
    for size in (1, 2, 5, 50):
        survey = titanic.with_groups(np.arange(len(titanic)) // size).with_weights(weights)
        assert s.evidence(survey).sum() < len(titanic)


def test_a_table_of_a_frequency_tables_rows_is_one_too(counted):
    adults = s.Table([row for row in counted if row["age"] == "adult"])
    np.testing.assert_array_equal(s.evidence(adults), adults.weights)


def cells_of(data):
    return data.to_pandas().astype(str).value_counts().reset_index()


@pytest.mark.parametrize("ignore", ["status", ["status", "age"]])
@pytest.mark.parametrize("form", ["file", "pandas", "polars", "arrow"])
def test_a_frequency_table_stays_one_when_columns_are_ignored(titanic, tmp_path, ignore, form):
    frame = cells_of(titanic)
    frame.to_csv(tmp_path / "cells.csv", index=False)
    sources = {
        "file": tmp_path / "cells.csv",
        "pandas": frame,
        "polars": polars.from_pandas(frame),
        "arrow": pyarrow.table(frame),
    }
    cells = s.Table(sources[form], target="survived", weights="count", ignore=ignore)
    assert s.evidence(cells).sum() == 2201


def test_a_column_that_the_file_marks_as_ignored_tells_cells_apart(titanic, read):
    marked = cells_of(titanic).rename(columns={"status": "i#status", "count": "w#count"})
    assert read(marked.to_csv(index=False)).is_counted


def test_an_ignored_id_makes_no_frequency_table_of_a_survey(titanic):
    weights = np.random.default_rng(0).integers(2, 9, len(titanic))
    frame = titanic.to_pandas().assign(person=range(len(titanic)), w=weights)
    assert not s.Table(frame, weights="w", ignore="person").is_counted


@pytest.mark.parametrize("aside", [{"ignore": "site"}, {"metas": "site"}])
def test_the_column_of_counts_does_not_tell_cells_apart(read, aside):
    cells = [f"{site},{a},{y}" for site in range(100, 112) for a in "pq" for y in ("no", "yes")]
    counts = np.random.default_rng(0).integers(1, 9, len(cells))
    text = "site,a,y,Freq\n" + "".join(f"{cell},{count}\n" for cell, count in zip(cells, counts))
    assert read(text, weights="Freq", target="y", **aside).is_counted
