"""A tree does what it prints."""

import copy
import html
import pickle

import numpy as np
import pytest
from hypothesis import given

import satsuma as s
from satsuma import GetProbabilities
from satsuma.tree import classifier
from tests.tree.cases import awkward_tables, rules_with_rows, yes_or_no


@pytest.mark.slow
@given(awkward_tables())
def test_the_rules_describe_their_rows(data):
    for rule, own, _ in rules_with_rows(s.TreeLearner(data), data):
        outcomes = data.y if rule.probability is None else data["y"] == rule.answer
        assert rule.rows == own.sum()
        assert rule.support == pytest.approx(data.weights[own].sum())
        assert rule.observed == pytest.approx(np.average(outcomes[own], weights=data.weights[own]))


@pytest.mark.slow
@given(awkward_tables())
def test_a_row_gets_the_answer_of_the_leaf_whose_rules_it_passes(data):
    model = s.TreeLearner(data)
    for rule, own, _ in rules_with_rows(model, data):
        if rule.is_leaf:
            assert set(model(data[own]).tolist()) == {rule.answer}
        if rule.is_leaf and rule.probability is not None:
            assert model(data[own], GetProbabilities).max(axis=1) == pytest.approx(rule.probability)


@pytest.mark.parametrize("pair", [(0.3, 0.1 + 0.2), (0.7 - 0.4, 0.3), (-1, 1), (29e3, 31e3)])
def test_a_printed_cut_is_exact(pair):
    data = s.Table.from_numpy(np.repeat(pair, 5)[:, None], np.repeat([0, 1], 5))
    model = s.TreeLearner(data)
    cut = float(model.rules()[1].test.removeprefix("<= "))
    assert [model([x]) for x in (cut, np.nextafter(cut, np.inf))] == ["0", "1"]


def test_an_unknown_takes_both_branches_where_training_had_none(titanic, monkeypatch):
    monkeypatch.setattr(classifier, "_PATHS_AT_ONCE", 2)
    model = s.TreeLearner(titanic, shrink=0)
    assert model([None] * 3, GetProbabilities)["yes"] == pytest.approx(711 / 2201)
    women = titanic.y[titanic["sex"] == "female"].mean()
    assert model([None, None, "female"], GetProbabilities)["yes"] == pytest.approx(women)


@pytest.mark.parametrize("values", [2, 5])
@pytest.mark.parametrize("feature", [s.Continuous("x"), s.Discrete("x", range(5))])
def test_being_unknown_can_tell_the_class(feature, values):
    y = np.arange(200) % 2
    x = np.where(y, np.nan, np.arange(200) // 2 % values)
    model = s.TreeLearner(yes_or_no([feature], [x], y))
    assert model([None], GetProbabilities)["yes"] > 0.95
    assert "is unknown" in [rule.test for rule in model.rules()]


@pytest.mark.filterwarnings("ignore:Labels that")
@pytest.mark.parametrize("label", ["b", "typo"])
def test_a_label_that_training_never_saw_is_ignored_and_no_unknown(label):
    y = np.arange(200) % 4 == 0
    data = yes_or_no([s.Discrete("x", ["a", "b"])], [np.where(y, np.nan, 0)], 1 * y)
    assert s.TreeLearner(data)([label], GetProbabilities)["yes"] == pytest.approx(0.25)


def test_a_screen_shows_the_top_levels(mpg):
    lines = repr(s.TreeLearner(mpg)).splitlines()
    assert len(lines) == 34
    assert lines[4].startswith("|  ")
    assert "more rows" in lines[-1]


def test_an_export_has_every_rule(mpg):
    model = s.TreeLearner(mpg)
    frame = model.to_pandas()
    assert len(frame) == len(model.rules())
    assert frame["mpg"].iloc[0] == pytest.approx(mpg.y.mean())


def test_the_printout_shows_what_the_rows_are_beside_the_answer(titanic):
    women = s.TreeLearner(titanic, depth=1).to_pandas().loc["sex = female"]
    assert women["observed"] == pytest.approx(344 / 470)
    assert women["probability"] < women["observed"]


def test_a_weighted_tree_prints_its_rows_beside_their_weight(iris):
    root = s.TreeLearner(iris, np.full(150, 0.5)).to_pandas().iloc[0]
    assert (root["rows"], root["support"]) == (150, 75)


@pytest.mark.parametrize("export", ["_repr_html_", "to_markdown", "to_latex"])
def test_no_rule_is_cut_short_in_html_or_an_export(export):
    towns = s.Discrete("town", [f"Upper Little Town {n}" for n in range(60)])
    town = np.arange(600) % 60
    text = getattr(s.TreeLearner(yes_or_no([towns], [town], town % 2)), export)()
    assert ", ".join(towns.values[::2]) in html.unescape(text)


@pytest.mark.parametrize("code_page", ["cp1250", "cp1251", "cp1252", "cp932"])
def test_a_tree_prints_in_the_code_pages_of_windows(heart, code_page):
    text = repr(s.TreeLearner(heart))
    assert text.encode(code_page).decode(code_page) == text


@pytest.mark.slow
def test_a_very_deep_tree_prints_copies_and_saves(tmp_path):
    data = s.Table.from_numpy(np.arange(1200.0)[:, None], np.arange(1200) % 2)
    model = s.TreeLearner(data, least=1)
    assert repr(model).startswith("tree: 1,200 leaves, depth 1199")
    assert len(repr(model)) < 1500
    s.save(model, tmp_path / "tree")
    for again in copy.deepcopy(model), pickle.loads(pickle.dumps(model)), s.load(tmp_path / "tree"):
        assert (again(data, GetProbabilities) == model(data, GetProbabilities)).all()


@pytest.mark.parametrize("answer", ["much", "little"])
def test_long_names_do_not_push_the_answers_off_the_screen(answer):
    question = "How satisfied are you with our service? - "
    answers = s.Discrete("y", [question + "much", question + "little"])
    domain = s.Domain([s.Continuous(question + "price")], answers)
    data = s.Table.from_numpy(np.arange(20.0)[:, None], np.arange(20) // 10, domain)
    assert answer in repr(s.TreeLearner(data))
