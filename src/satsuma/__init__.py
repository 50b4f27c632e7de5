"""Satsuma: a learner, called with a table, returns a classifier.

>>> import satsuma
>>> titanic = satsuma.Table("titanic")
>>> satsuma.LogRegLearner()(titanic)(titanic[0], satsuma.GetBoth)
(<satsuma.Value 'survived'='no'>, <0.593, 0.407>)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from satsuma.data import (
    Continuous,
    Derivation,
    Discrete,
    Domain,
    Instance,
    String,
    Table,
    Value,
    Variable,
)
from satsuma.errors import DataError, UndefinedScore, did_you_mean
from satsuma.protocol import (
    Classifier,
    GetBoth,
    GetProbabilities,
    GetValue,
    Learner,
    PyClassifier,
    PyLearner,
    fit,
    predict,
)
from satsuma.statistics import Distribution, class_counts, class_moments

if TYPE_CHECKING:
    from satsuma import classification as classification
    from satsuma import data as data
    from satsuma import evaluation as evaluation
    from satsuma import feature as feature
    from satsuma import regression as regression
    from satsuma.bridge import SklearnLearner, as_estimator
    from satsuma.checking import check_learner
    from satsuma.classification.bayes import NaiveLearner
    from satsuma.classification.logreg import LogRegLearner
    from satsuma.classification.majority import MajorityLearner
    from satsuma.evaluation.comparison import Comparison, compare
    from satsuma.evaluation.plots import (
        plot_calibration,
        plot_confusion,
        plot_critical_difference,
        plot_feature_scores,
        plot_learning_curve,
        plot_roc,
        plot_scores,
        plot_tuning,
    )
    from satsuma.evaluation.results import Results
    from satsuma.evaluation.sampling import split
    from satsuma.evaluation.scoring import (
        AUC,
        CA,
        F1,
        MAE,
        MCC,
        MSE,
        R2,
        RMSE,
        Brier_score,
        Precision,
        Recall,
        confusion_matrices,
        logloss,
        score,
    )
    from satsuma.evaluation.significance import critical_difference
    from satsuma.evaluation.testing import (
        cross_validation,
        learn_and_test_on_test_data,
        learning_curve,
        leave_one_out,
        proportion_test,
        test_on_data,
    )
    from satsuma.feature import Continuize, Discretize, Impute, Normalize, Preprocessor
    from satsuma.feature.scoring import GainRatio, Gini, InfoGain
    from satsuma.regression.linear import LinearRegressionLearner
    from satsuma.regression.mean import MeanLearner
    from satsuma.saving import load, register, save
    from satsuma.wrappers import (
        BaggedLearner,
        BoostedLearner,
        OptimizedSmallLearner,
        PreprocessedLearner,
        SmallLearner,
        TunedLearner,
        Wrapper,
    )

__all__ = [
    "AUC",
    "CA",
    "F1",
    "MAE",
    "MCC",
    "MSE",
    "R2",
    "RMSE",
    "BaggedLearner",
    "BoostedLearner",
    "Brier_score",
    "Classifier",
    "Comparison",
    "Continuize",
    "Continuous",
    "DataError",
    "Derivation",
    "Discrete",
    "Discretize",
    "Distribution",
    "Domain",
    "GainRatio",
    "GetBoth",
    "GetProbabilities",
    "GetValue",
    "Gini",
    "Impute",
    "InfoGain",
    "Instance",
    "Learner",
    "LinearRegressionLearner",
    "LogRegLearner",
    "MajorityLearner",
    "MeanLearner",
    "NaiveLearner",
    "Normalize",
    "OptimizedSmallLearner",
    "Precision",
    "PreprocessedLearner",
    "Preprocessor",
    "PyClassifier",
    "PyLearner",
    "Recall",
    "Results",
    "SklearnLearner",
    "SmallLearner",
    "String",
    "Table",
    "TunedLearner",
    "UndefinedScore",
    "Value",
    "Variable",
    "Wrapper",
    "as_estimator",
    "check_learner",
    "class_counts",
    "class_moments",
    "compare",
    "confusion_matrices",
    "critical_difference",
    "cross_validation",
    "fit",
    "learn_and_test_on_test_data",
    "learning_curve",
    "leave_one_out",
    "load",
    "logloss",
    "plot_calibration",
    "plot_confusion",
    "plot_critical_difference",
    "plot_feature_scores",
    "plot_learning_curve",
    "plot_roc",
    "plot_scores",
    "plot_tuning",
    "predict",
    "proportion_test",
    "register",
    "save",
    "score",
    "split",
    "test_on_data",
]

# The layers above the protocol are loaded on first use, lowest first.
_LAYERS = ("feature", "classification", "regression", "evaluation", "wrappers")
_MODULES = """
    feature feature.scoring classification.bayes classification.logreg classification.majority
    regression.linear regression.mean evaluation.sampling evaluation.testing evaluation.scoring
    wrappers evaluation.significance evaluation.comparison evaluation.plots saving checking bridge
"""


def _load(name: str) -> Any:
    if name in _LAYERS:
        return import_module(f"satsuma.{name}")
    if name not in __all__:
        raise AttributeError(f"satsuma has no {name!r}.{did_you_mean(name, __all__)}")
    modules = (import_module(f"satsuma.{module}") for module in _MODULES.split())
    globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
    return globals()[name]


if not TYPE_CHECKING:  # or type checkers would accept any name
    __getattr__ = _load


def __dir__() -> list[str]:
    return [*__all__, "data", *_LAYERS]
