"""All code in the README, the manual and the examples runs, and prints what it says."""

import doctest
import re
import runpy
import shutil
import sys
import types
import typing

import pytest

import satsuma
from tests.tables import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code_in_a_page_runs_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for sample in page.parent.glob("*.csv"):
        shutil.copy(sample, tmp_path)
    text, module = page.read_text(encoding="utf-8"), types.ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for language, code in re.findall(r"```(python|pycon)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, vars(module))
        else:
            test = doctest.DocTestParser().get_doctest(code, vars(module), page.name, str(page), 0)
            assert runner.run(test, clear_globs=False).failed == 0
            vars(module).update(test.globs)
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists(), link


def test_every_public_name_has_a_docstring_and_is_in_the_reference():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for name in satsuma.__all__:
        thing = getattr(satsuma, name)
        assert thing.__doc__ or typing.get_origin(thing), name  # an alias of a type cannot have one
        assert re.search(rf"`@?{name}\b", reference), name


@pytest.mark.slow
def test_the_feature_selection_example_gives_the_published_figures(capsys):
    runpy.run_path(str(ROOT / "docs/examples/own_learners.py"), run_name="__main__")
    twice = "  row 20: mm <0.439, 0.561>\n  opt_small: 0.942, small: 0.937, nbc: 0.933\n"
    assert capsys.readouterr().out == (
        "titanic, row 0: no <0.593, 0.407>\ntitanic, row 42: no\n"
        "57 features; the best five: p-33, p-12, p-35, p-34, p-36\n"
        f"written here\n{twice}built in\n{twice}"
    )


def test_the_iris_example_agrees_with_scikit_learn(capsys):
    runpy.run_path(str(ROOT / "docs/examples/gaussian_iris.py"), run_name="__main__")
    assert capsys.readouterr().out.endswith("accuracy: 0.960\nagrees with GaussianNB: True\n")
