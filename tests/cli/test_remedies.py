import re

import pytest

import satsuma as s
from satsuma.cli import reading
from satsuma.cli.remedies import with_flags


class Unweighted(s.MajorityLearner):
    takes_weights = False


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--types a=discrete 'b=c=string'", {"types": {"a": "discrete", "b=c": "string"}}),
        ("--ignore a,b --ignore '\"c, d\"'", {"ignore": ["a", "b", "c, d"]}),
        ("--metas a --unknown -9 n/a", {"metas": ["a"], "unknown": ["-9", "n/a"]}),
        ("--unknown '\"--\"' --unknown=-x", {"unknown": ["--", "-x"]}),
        ("--header 3 --decimal , --sheet 2024", {"header": 3, "decimal": ",", "sheet": "2024"}),
        (r"--no-header --delimiter '\t'", {"header": False, "delimiter": "\t"}),
        ("--encoding cp1250 --target 'a b'", {"encoding": "cp1250", "target": "a b"}),
        ("--weights w --groups g", {"weights": "w", "groups": "g"}),
    ],
)
def test_flags_and_remedies_both_mean_the_readers_options(run, monkeypatch, iris, flags, options):
    seen = []
    monkeypatch.setattr(reading, "Table", lambda _, **given: seen.append(given) or iris)
    remedy = with_flags(" ".join(f"{name}={value!r}" for name, value in options.items()))
    for typed in (flags, remedy):
        assert run(f"any.csv --learners majority {typed}")[0] == 0
    assert seen == [options, options]


def test_the_remedy_of_a_real_error_can_be_pasted(run, tmp_path):
    ages = ["about 40", *range(20, 60)]
    lines = [f"{age},{'ab'[at % 2]}" for at, age in enumerate(ages)]
    (tmp_path / "trial.csv").write_text("\n".join(["my age,outcome", *lines]))
    status, _, err = run("trial.csv")
    assert status == 1
    assert "types=" not in err
    assert "unknown=" not in err
    remedy = re.search("--unknown '.*?'", err)[0]
    assert run(f"trial.csv --learners nbc {remedy}")[0] == 0


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("iris auto-mpg", "Compare on them separately"),
        ("iris --folds 151", "Use fewer folds. "),
        ("auto-mpg --folds origin --repeats 2", "Leave out --repeats"),
        ("auto-mpg --groups origin --folds 3 --repeats 2", "Use --repeats 1"),
        ("auto-mpg --folds origin --groups cylinders", "leave out --groups"),
        (f"iris --weights 'sepal width' --learners {__name__}:Unweighted", "leave out --weights"),
        ("iris --counts 'sepal width'", "--counts needs whole"),
        ("iris --counts 'sepal width' --weights 'petal width'", "not both"),
    ],
)
def test_a_remedy_is_one_that_a_shell_can_follow(run, line, remedy):
    status, _, err = run(line)
    assert status == 1
    assert remedy in err


@pytest.mark.parametrize("name", ["n_jobs", "n_jobs=2", "ignore=['a']", "repeat needs"])
def test_a_columns_name_is_never_rewritten(run, tmp_path, name):
    rows = "".join(f"{at},{'ab'[at % 2]}\n" for at in range(5, 30))
    (tmp_path / "runs.csv").write_text(f"{name},y\n{rows}many,a\n")
    status, _, err = run("runs.csv")
    assert status == 1
    assert f"column {name!r}" in err
    assert "--unknown many" in err
