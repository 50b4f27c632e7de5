import subprocess
import sys
from importlib.metadata import packages_distributions

import pytest

import satsuma
from satsuma.errors import import_extra

OPTIONAL_PARTS = {"linear", "tree", "neighbours", "boosting", "bridge", "inspection"}
OPTIONAL_PARTS |= {"comparison", "plots", "checking", "saving", "cli"}


@pytest.mark.slow
def test_importing_every_name_loads_only_numpy_and_attrs():
    script = (
        "import sys, numpy; before = set(sys.modules); from satsuma import *; "
        "print(*set(sys.modules) - before)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    # The standard library is whatever no installed package provides: its own list has gaps.
    loaded = {module.split(".")[0] for module in modules} & packages_distributions().keys()
    assert "attrs" in loaded
    assert loaded <= {"attr", "attrs", "numpy", "satsuma"}


@pytest.mark.slow
def test_selecting_features_for_naive_bayes_loads_no_optional_part():
    script = """
import sys, satsuma as Orange
data = Orange.data.Table("promoters")
learners = [Orange.OptimizedSmallLearner(), Orange.classification.bayes.NaiveLearner()]
repr(Orange.evaluation.testing.cross_validation(learners, data))
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    loaded = {module.split(".")[1] for module in modules if module.startswith("satsuma.")}
    assert loaded.isdisjoint(OPTIONAL_PARTS)


@pytest.mark.slow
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
