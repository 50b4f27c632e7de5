import attrs
import numpy as np
import pandas
import pytest

import satsuma as s
from satsuma import (
    Continuous,
    DataError,
    Discrete,
    Discretize,
    Domain,
    GetProbabilities,
    Impute,
    LogRegLearner,
    NaiveLearner,
    Normalize,
    String,
    Table,
)
from satsuma.feature.derivations import Binned

TRAIN = (
    "colour,size,doors,y\nred,1.5,1,a\nred,2,2,a\ngreen,3,2,b\ngreen,4.5,3,b\n"
    "red,4,3,b\ngreen,1,1,a\n"
)


@pytest.mark.parametrize("learner", [NaiveLearner(m=1), LogRegLearner(ridge=0.1)])
@pytest.mark.parametrize(
    "second",
    [
        "colour,size,doors,y\nred,2,1,b\nred,3,2,b\n",
        "Doors, COLOUR ,size\n1,red,2\n2,red,3\n",
        "id,size,doors,colour,note\n7,2.0,1.0,Red,x\n8,3.0,2.0,Red,y\n",
        "colour,doors,size\nred,1,2\nred,2,3\nblue,9,1\n",
    ],
)
def test_a_second_file_gets_the_answers_of_clean_rows(read, learner, second):
    model = learner(read(TRAIN, types={"doors": "discrete"}))
    expected = [model(row, GetProbabilities) for row in (["red", 2, 1], ["red", 3, "2"])]
    np.testing.assert_allclose(model(read(second), GetProbabilities)[:2], expected)


def test_a_label_never_seen_is_unknown_alone_or_in_a_frame(read):
    model = NaiveLearner(read(TRAIN))
    unknown = model([None, 2, 1], GetProbabilities)
    assert model(["blue", 2, 1], GetProbabilities) == unknown
    frame = pandas.DataFrame({"size": ["2"], "colour": ["blue"], "doors": [1], "junk": ["1,234"]})
    np.testing.assert_allclose(model(frame, GetProbabilities), [unknown])
    with pytest.warns(UserWarning, match="Did you mean 'green'"):
        assert model(["gren", 2, 1], GetProbabilities) == unknown


@pytest.mark.parametrize("label", ["NA", "Na", "null"])
@pytest.mark.parametrize("others", ["", "GBR,2\n"])
def test_a_label_that_looks_like_unknown_survives_in_a_small_second_file(read, label, others):
    model = NaiveLearner(read(f"r,y\nDE,a\n{label},b\nUS,a\n"))
    assert model(read(f"r,z\n{label},1\n{others}"), GetProbabilities)[0].tolist() == [0, 1]


@pytest.mark.parametrize("labels", [("1.1", "1.10"), ("1,5", "2,5")])
def test_labels_that_were_read_as_numbers_are_found_by_their_spelling_or_refused(read, labels):
    rows = "{};a\n{};b\n".format(*labels)
    model = NaiveLearner(read("v;y\n" + rows, types={"v": "discrete"}))
    assert model(read("v;y\n" + rows)).tolist() == ["a", "b"]
    with pytest.raises(DataError, match="was read as numbers"):
        model(read("v;y\n" + rows * 5000))  # a long file does not keep the spelling


def test_every_missing_column_is_listed(read):
    with pytest.raises(DataError, match="Missing columns: 'colour', 'doors'.*Did you mean 'color'"):
        NaiveLearner(read(TRAIN))(read("color,size\nred,1\n"))


def test_a_column_with_no_matching_value_shows_both_sets_of_labels(read):
    with pytest.raises(DataError, match="'G', 'R', and 'green', 'red'"):
        NaiveLearner(read(TRAIN))(read("colour,size,doors\n" + "R,1,1\nG,2,2\n" * 5))


def test_text_and_numbers_convert_to_each_other():
    texts = Table(Domain([], None, [String("n")]), [["1.0"], [None], ["2"]])
    numbers = Table(Domain([Continuous("n")], None), texts)
    np.testing.assert_equal(numbers.X.ravel(), [1, np.nan, 2])
    assert Table(Domain([Discrete("n", [2, 1])], None), texts).column("n").tolist() == [
        "1",
        None,
        "2",
    ]
    assert Table(texts.domain, numbers).column("n").tolist() == ["1", None, "2"]


@pytest.mark.parametrize("step", [Discretize(), Normalize(), Impute()])
def test_preprocessing_is_applied_exactly_once(step, iris, tmp_path):
    prepared = step(iris)
    prepared.save(tmp_path / "prepared.tab")
    model = LogRegLearner(prepared, ridge=0.1)
    for rows in (iris, Table(tmp_path / "prepared.tab")):
        np.testing.assert_allclose(model(rows, GetProbabilities), model(prepared, GetProbabilities))
    assert iris[0][prepared.domain[0]] == prepared[0][0]


def test_rows_that_were_preprocessed_otherwise_are_refused(iris):
    with pytest.raises(DataError, match="Missing columns"):
        NaiveLearner(Normalize()(iris))(Normalize()(iris[:60]))
    with pytest.raises(DataError, match="preprocessed in another way"):
        NaiveLearner(iris)(Discretize()(iris))


def test_metas_are_not_needed_for_predicting(zoo):
    model, plain = NaiveLearner(zoo), Table(Domain(zoo.domain.features[::-1], None), zoo)
    assert model(plain).tolist() == model(zoo).tolist()


@attrs.frozen
class Shifted(s.Derivation):
    source: s.Variable

    def compute(self, x):
        return x[1:]


def test_a_derivation_must_give_one_value_for_each_row(iris):
    with pytest.raises(ValueError, match="one value for each row"):
        iris[0][s.Continuous("x", derivation=Shifted(iris.domain[0]))]


def test_derivations_that_hold_arrays_compare_by_content(iris):
    def derived(*cuts):
        return s.Continuous("x", derivation=Binned(iris.domain[0], np.array(cuts)))

    assert derived(5, 6) == derived(5, 6) != derived(5, 7)
