"""Scores of features, and preprocessing as derived variables."""

from satsuma.feature import scoring
from satsuma.feature.discretize import Discretize
from satsuma.feature.preprocessing import Continuize, Impute, Normalize, Preprocessor

__all__ = ["Continuize", "Discretize", "Impute", "Normalize", "Preprocessor", "scoring"]
