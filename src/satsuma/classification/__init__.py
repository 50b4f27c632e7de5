"""Orange 2's dotted paths, such as `classification.bayes.NaiveLearner`. No model lives here."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from satsuma.protocol import Classifier as Classifier
from satsuma.protocol import Learner as Learner
from satsuma.protocol import PyClassifier as PyClassifier
from satsuma.protocol import PyLearner as PyLearner

if TYPE_CHECKING:
    from satsuma.classification import bayes as bayes
    from satsuma.classification import logreg as logreg
else:

    def __getattr__(name: str) -> ModuleType:
        """A family of models is loaded when its path is first used."""
        if name not in ("bayes", "logreg"):
            raise AttributeError(f"satsuma.classification has no {name!r}.")
        return import_module(f"{__name__}.{name}")
