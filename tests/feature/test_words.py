import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

import satsuma as s

TEXTS = st.lists(st.text("abAB1 ,.-\n", max_size=12), min_size=1, max_size=12)


def written(texts, column=s.String("t")):  # noqa: B008
    data = s.Table.from_numpy(np.empty((len(texts), 0)), np.arange(len(texts)) % 2)
    return data.with_column(column, texts)


def words_of(data, **settings):
    features = s.Words("t", **settings)(data).domain.features
    return [feature.name.removeprefix("t: ") for feature in features]


@given(TEXTS)
def test_the_cells_are_those_of_count_vectorizer(texts):
    texts = [f"{text} b" for text in texts]
    data = s.Words("t")(written(texts))
    oracle = CountVectorizer(binary=True, token_pattern=r"\w+").fit(texts)
    names = [f"t: {word}" for word in oracle.get_feature_names_out()]
    assert len(data.domain.features) == len(names)
    np.testing.assert_equal(data.select(names).X, oracle.transform(texts).toarray())


def test_many_texts_keep_their_rows():
    numbers = np.arange(4500) % 7
    data = s.Words("t")(written([f"w{number} row{at}" for at, number in enumerate(numbers)]))
    np.testing.assert_equal(data["t: w3"] == "1", numbers == 3)


def test_the_commonest_words_are_those_in_most_rows_and_the_alphabet_breaks_ties():
    assert words_of(written(["z z z z y", "y x", "w"]), most=3) == ["y", "w", "x"]


@given(TEXTS, st.randoms())
def test_a_weight_counts_as_repeated_rows_in_any_order_and_unit(texts, random):
    counts = np.array([random.randrange(4) for _ in texts[1:]] + [1])
    data = written(texts)
    repeated = data[np.arange(len(data)).repeat(counts)[::-1]]
    assert words_of(data.with_weights(counts * 0.1), most=3) == words_of(repeated, most=3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("GREAT, great!", ["great"]),
        ("'Don't' DON\u2019T cats'", ["cats", "don't"]),
        ("Очень ХОРОШО", ["очень", "хорошо"]),
        ("बहुत अच्छा।", ["अच्छा", "बहुत"]),
        ("Café CAFE\u0301", ["café"]),
        ("Straße STRASSE", ["strasse"]),
        ("می\u200cخواهم، خوب", ["خوب", "می\u200cخواهم"]),
        ("nice\u2764\ufe0f\U0001f600tea\0", ["nice", "tea"]),
        ("很好吃。不贵", ["不贵", "很好吃"]),
    ],
)
def test_words_are_found_in_any_case_and_script(text, words):
    assert words_of(written([text])) == words


def test_an_unknown_text_is_unknown_and_a_text_without_words_is_not():
    data = s.Words("t")(written(["tea", None, "!"]))
    assert data["t: tea"].tolist() == ["1", None, "0"]


def test_a_cell_takes_one_byte():
    data = s.Words("t")(written(["a b", "b c"]))
    assert data.block(data.domain.features).nbytes == 6


@pytest.mark.parametrize("column", [s.String("t"), "t"], ids=["text", "labels"])
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: s.CalibratedLearner(x, folds=2)])
def test_new_texts_are_read_without_a_warning(column, wrap):
    learner = s.PreprocessedLearner(s.NaiveLearner(m=2), [s.Words("t")])
    model = wrap(learner)(written(["bad tea", "good tea"] * 10, column))
    new = ["Truly BAD", "good, thanks"] * 5
    with warnings.catch_warnings(action="error"):
        assert model(written(new)).tolist() == ["0", "1"] * 5
        assert model({"t": new[1]}) == "1"


def test_nothing_is_learned_from_a_tested_row():
    data = written([f"all own{at}" for at in range(12)])
    known = []

    def spy(rows):
        own = {f"t: {text.split()[1]}" for text in rows["t"]}
        known.append({feature.name for feature in rows.domain.features} - own)
        return s.MajorityLearner(rows)

    s.cross_validation([s.PreprocessedLearner(spy, [s.Words("t")])], data, 3)
    assert known == [{"t: all"}] * 3


def test_the_small_learner_shows_the_telling_words():
    data = written(["the tea is bad", "the tea is good"] * 10)
    model = s.PreprocessedLearner(s.SmallLearner(s.NaiveLearner(m=2), m=2), [s.Words("t")])(data)
    assert "kept 't: good', 't: bad'" in repr(model)
    assert model({"t": "good"}) == "1"


def test_the_number_of_words_can_be_tuned():
    learner = s.PreprocessedLearner(s.NaiveLearner(m=2), [s.Words("t")])
    model = s.TunedLearner(learner, {"most": [1, 3]}, folds=2)(written(["a bad", "a good"] * 10))
    assert model.settings == {"most": 3}


@pytest.mark.parametrize("mark", ["NA", "n/a", "null", "#N/A"])
def test_a_mark_for_no_text_is_unknown_wherever_it_comes_from(read, mark):
    data = written(["good tea", "bad tea", mark, "good", mark, "na null a n"])
    data = data.derive("size", "length(t)").derive("blank", "unknown(t)")
    domain = s.Words("t")(data).domain
    features = s.Domain(domain.features, None)
    expected = s.Table(features, written([None])).X[0]
    for rows in (written([mark]), read(f"t,x\n{mark},1\n"), read(f"t,x\n{mark},1\ntea,2\n")):
        np.testing.assert_array_equal(s.Table(features, rows).X[0], expected)


def test_a_turkish_capital_i_is_the_small_one():
    assert words_of(written(["İyi", "iyi"])) == ["iyi"]
