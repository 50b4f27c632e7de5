"""The learners that the command knows by name."""

import os
import sys
from contextlib import suppress
from importlib import import_module

import numpy as np

import satsuma
from satsuma.errors import NotFound, import_extra
from satsuma.protocol import Classifier, Learner, LearnerLike, as_learner, name_of

FOR_CLASSES = ["opt_small", "small", "nbc", "logreg", "majority"]
FOR_NUMBERS = ["linear", "mean"]
FROM_SKLEARN = ["forest", "svm"]


def built_in() -> dict[str, Learner]:
    """Every public learner that needs no settings, and a few with settings, by name."""
    found = {}
    for name in dir(satsuma):
        if name.endswith("Learner") and getattr(satsuma, name) is not Learner:
            with suppress(TypeError):  # it needs a learner to wrap
                learner = getattr(satsuma, name)()
                found[name_of(learner)] = learner
    return found | {
        "small": satsuma.SmallLearner(m=3),
        "nbc": satsuma.NaiveLearner(),
        "boosted": satsuma.BoostedLearner(satsuma.SmallLearner(m=1)),
        "bagged": satsuma.BaggedLearner(satsuma.NaiveLearner()),
    }


def learner_named(name: str, is_discrete: bool) -> tuple[str, LearnerLike]:
    """What to call the learner in the results, and the learner for this kind of class."""
    if ":" in name:
        return _imported(*name.rsplit(":", 1))
    if name in FROM_SKLEARN:
        return name, _from_sklearn(name, is_discrete)
    known = built_in()
    by_class = {type(learner).__name__: learner for learner in known.values()}
    if name not in known | by_class:
        raise NotFound.of("learner", name, [*known, *FROM_SKLEARN])
    return name, (known | by_class)[name]


def files_of(names: list[str]) -> list[str]:
    """The files in this folder that hold the learners given as module:Class."""
    modules = [name.rpartition(":")[0].removesuffix(".py") for name in names]
    return [module.replace(".", os.sep) + ".py" for module in modules if module]


def _imported(module_name: str, attribute: str) -> tuple[str, LearnerLike]:
    sys.path.insert(0, os.getcwd())
    module = import_module(module_name.removesuffix(".py"))
    if not hasattr(module, attribute):
        known = [known for known in vars(module) if not known.startswith("_")]
        raise NotFound.of(f"learner in {module_name} named", attribute, known)
    learner = as_learner(getattr(module, attribute))
    return name_of(learner), learner


def _from_sklearn(name: str, is_discrete: bool) -> Learner:
    import_extra("sklearn", "sklearn")
    from sklearn import ensemble, svm

    if name == "forest":
        forest = ensemble.RandomForestClassifier if is_discrete else ensemble.RandomForestRegressor
        return satsuma.SklearnLearner(forest(), name=name)
    learner = satsuma.SklearnLearner(svm.SVC(), name=name) if is_discrete else _ScaledSVR()
    return satsuma.PreprocessedLearner(learner, [satsuma.Normalize()], name=name)


class _ScaledSVR(Learner):
    """Support vector regression on a standardised class, since its margin is in the class's units.

    The scaling is written out, because a StandardScaler on the class would get no weights.
    """

    task = "regression"

    def _fit(self, data: satsuma.Table) -> Classifier:
        from sklearn import compose, svm

        mean = np.average(data.y, weights=data.weights)
        variance = np.cov(data.y, aweights=data.weights, ddof=0)
        unit = np.sqrt(variance) or 1  # a constant class has no deviation to divide by
        scaled = compose.TransformedTargetRegressor(
            svm.SVR(), func=lambda y: (y - mean) / unit, inverse_func=lambda y: y * unit + mean
        )
        return satsuma.SklearnLearner(scaled)(data)
