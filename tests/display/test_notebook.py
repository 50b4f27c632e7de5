import numpy as np
import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import satsuma as s

HOSTILE = "<script>$x$\n"


def everything(data):
    models = [
        learner(data)
        for learner in (
            s.NaiveLearner(),
            s.LogRegLearner(ridge=0.1),
            s.MajorityLearner(),
            s.SmallLearner(m=25),
            s.OptimizedSmallLearner(folds=2),
            s.TunedLearner(s.NaiveLearner(), {"m": np.arange(30.0)}, folds=2),
            s.BoostedLearner(s.SmallLearner(m=1), t=30),
            s.BaggedLearner(s.NaiveLearner(), t=2),
            s.PreprocessedLearner(s.NaiveLearner(), [s.Discretize()]),
        )
    ]
    learners = {f"{HOSTILE}{m}": s.NaiveLearner(m=m) for m in range(6)}
    results = s.cross_validation(learners, data, 2)
    many = s.compare(learners, {f"{HOSTILE}{n}": data[n:] for n in range(25)}, s.CA, 2)
    return [
        *(data, data.domain, data[0], data[0][0], data.describe(), data.domain.class_var, *models),
        *(models[0](data[0], s.GetBoth), models[0].explain(data[0]), models[0].means),
        *(models[1].coefficients, s.InfoGain().rank(data), results, many, many.friedman()),
        *(
            s.confusion_matrices(results),
            s.predict(models[0], data),
            s.learning_curve(learners, data, folds=2),
        ),
        *(s.compare(learners, data, s.CA, 2), many.t_test(table=many.tables[0])),
    ]


@pytest.mark.slow
def test_everything_fits_a_screen_reads_well_and_is_escaped():
    random = np.random.default_rng(0)
    features = [s.Continuous(f"{HOSTILE}{'long' * 50}{at}") for at in range(30)]
    features += [
        s.Discrete(f"d{at}{HOSTILE}", [f"{HOSTILE}{x}" for x in range(3)]) for at in range(30)
    ]
    domain = s.Domain(
        features, s.Discrete(HOSTILE, [f"{HOSTILE}{x}" for x in range(4)]), [s.String("id")]
    )
    data = s.Table.from_numpy(random.integers(0, 3, (90, 60)), np.arange(90) % 4, domain)
    for thing in everything(data.with_weights(random.random(90)).with_groups(np.arange(90) // 2)):
        text = repr(thing)
        assert len(text) < 4000, text
        assert text.count("\n") < 40, text
        assert " at 0x" not in text, text
        assert "np." not in text, text
        assert "array(" not in text, text
        if hasattr(thing, "_repr_html_"):
            assert max(map(len, text.splitlines())) <= 100, text
            assert "<script" not in thing._repr_html_()


def test_a_table_shows_its_size_class_weights_and_first_rows(titanic):
    lines = repr(titanic.with_weights(np.full(2201, 2))).splitlines()
    assert lines[0] == "titanic: 2,201 rows, 3 features, class 'survived', weighted (total 4,402)"
    assert lines[2].split() == ["0", "2", "first", "adult", "male", "yes"]
    assert repr(titanic[0]) == "['first', 'adult', 'male', 'yes']"
    assert "0 rows" in repr(titanic[:0])


def test_regression_models_show_what_they_learned(mpg):
    assert "23.5146" in repr(s.MeanLearner(mpg))
    assert "std. error" in repr(s.LinearRegressionLearner(mpg))
    assert "RMSE" in repr(s.cross_validation([s.MeanLearner], mpg))


def test_describe_is_weighted(heart):
    weights = np.arange(len(heart)) % 3
    summary, age = heart.with_weights(weights).describe(), heart.column("age").repeat(weights)
    assert [summary["age"][key] for key in ("mean", "std", "max")] == pytest.approx(
        [age.mean(), age.std(), age.max()]
    )
    male = (heart.column("gender") == "male").repeat(weights).mean()
    assert summary["gender"]["shares"]["male"] == pytest.approx(male)
    assert summary["thal"]["unknown"] == 2


def test_column_names_complete_in_ipython(iris):
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    shell.Completer.use_jedi = False
    shell.user_ns.update(data=iris, row=iris[0], about=iris.describe(), best=s.Gini().rank(iris))
    for typed in ('data["pet', 'data.domain["pet', 'row["pet', 'about["pet', 'best["pet'):
        with provisionalcompleter():
            found = {c.text for c in shell.Completer.completions(typed, len(typed))}
        assert {"petal length", "petal width"} <= found, typed


def test_a_grid_takes_whatever_an_author_puts_in_it(titanic):
    class Shown(s.Classifier):
        def _grids(self):
            return [s.Grid("t", ["a", 1, "c"], zip(titanic[0], [None, np.float32(2)], [True, ()]))]

    assert repr(Shown()) == "t\na          1  c\nfirst      ?  True\nadult  2.000  ()"
    assert Shown().to_pandas().loc["adult", "1"] == 2


def test_a_grid_needs_a_name_for_each_column():
    with pytest.raises(ValueError, match="0 names in its header, but a row of 2 cells"):
        s.Grid("t", rows=[["a", 1]])
