import ast
import subprocess
import sys

import pytest

import satsuma
from satsuma.errors import import_extra
from tests.tables import ROOT

LAYERS = [
    {"errors", "display"},
    {"data"},
    {"statistics"},
    {"protocol"},
    {"feature"},
    {"classification", "regression"},
    {"evaluation"},
    {"wrappers"},
    {"bridge", "checking", "saving", "cli", "__init__", "__main__"},
]


def test_a_layer_imports_only_from_itself_and_those_above_it():
    level = {name: at for at, names in enumerate(LAYERS) for name in names}
    package = ROOT / "src" / "satsuma"
    for path in package.rglob("*.py"):
        own = level[path.relative_to(package).parts[0].removesuffix(".py")]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) else []
            for parts in (f"{x}.__init__".split(".") for x in modules if x.startswith("satsuma")):
                assert level[parts[1]] <= own, (path, parts)


def test_importing_every_name_loads_only_numpy_and_attrs():
    script = (
        "import sys, numpy; before = set(sys.modules); from satsuma import *; "
        "print(*sorted({m.split('.')[0] for m in set(sys.modules) - before} - "
        "sys.stdlib_module_names))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) <= {"attr", "attrs", "numpy", "satsuma"}


def test_orange_2_paths_are_real_after_a_bare_import():
    paths = (
        "data.Table data.Domain feature.scoring.InfoGain classification.Classifier "
        "classification.PyLearner classification.PyClassifier classification.bayes.NaiveLearner "
        "classification.logreg.LogRegLearner evaluation.testing.cross_validation "
        "evaluation.scoring.AUC"
    )
    checks = "; ".join(f"assert O.{x} is O.{x.split('.')[-1]}" for x in paths.split())
    subprocess.run([sys.executable, "-c", f"import satsuma as O; {checks}"], check=True)


def test_names_complete_and_a_mistyped_one_gets_a_hint():
    assert {"NaiveLearner", "evaluation"} <= set(dir(satsuma))
    with pytest.raises(AttributeError, match="Did you mean 'NaiveLearner'"):
        satsuma.NaiveLerner  # noqa: B018


def test_a_missing_extra_is_named_with_the_projects_path():
    with pytest.raises(ImportError, match=r'pip install ".*[/\\].*\[plot\]"'):
        import_extra("a_module_that_is_not_installed", "plot")
