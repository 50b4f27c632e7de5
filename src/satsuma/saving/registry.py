"""The types that a model file may hold, each under a tag that never changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from satsuma.classification import bayes, logreg, majority
from satsuma.data import Continuous, Discrete, Domain, String
from satsuma.feature import derivations, design
from satsuma.protocol import PyClassifier
from satsuma.regression import linear, mean
from satsuma.statistics import Distribution, Moments
from satsuma.wrappers import bagged, boosted, preprocessed, small, tuned

T = TypeVar("T", bound=type)

# Saved files name these tags, and the fields of these classes. Renaming either needs a migration.
BUILT_IN: dict[str, type] = {
    "continuous": Continuous,
    "discrete": Discrete,
    "string": String,
    "domain": Domain,
    "distribution": Distribution,
    "moments": Moments,
    "binned": derivations.Binned,
    "filled": derivations.Filled,
    "restricted": derivations.Restricted,
    "indicator": derivations.Indicator,
    "scaled": derivations.Scaled,
    "encoding": design.Encoding,
    "coefficients": design.Coefficients,
    "wrapped": PyClassifier,
    "naive-bayes": bayes.NaiveClassifier,
    "logistic": logreg.LogRegClassifier,
    "majority": majority.MajorityClassifier,
    "linear": linear.LinearModel,
    "mean": mean.MeanModel,
    "small": small.SmallClassifier,
    "optimized-small": small.OptimizedSmallClassifier,
    "tuned": tuned.TunedClassifier,
    "preprocessed": preprocessed.PreprocessedClassifier,
    "boosted": boosted.BoostedClassifier,
    "bagged": bagged.BaggedClassifier,
}
TYPES = dict(BUILT_IN)
TAGS = {cls: tag for tag, cls in TYPES.items()}


def register(tag: str) -> Callable[[T], T]:
    """A class decorator that lets `save` and `load` handle a classifier or a derivation of yours.

    `tag` names the class in files, and has a dot, as in "mylab.centroid". The attributes are
    saved: numbers, text, arrays, lists, dicts, variables, domains and other models.
    """
    if not isinstance(tag, str) or "." not in tag:
        raise ValueError('Give a tag with a dot, as in @register("mylab.centroid").')

    def decorate(cls: T) -> T:
        # The same name again is a class redefined at the prompt.
        if TYPES.get(tag, cls).__qualname__ != cls.__qualname__ or cls in BUILT_IN.values():
            raise ValueError(f"The tag {tag!r} or the class is registered already. Choose another.")
        TYPES[tag], TAGS[cls] = cls, tag
        return cls

    return decorate
