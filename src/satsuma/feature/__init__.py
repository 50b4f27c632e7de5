"""Scores of features, and preprocessing as derived variables."""

from satsuma.feature import scoring as scoring
from satsuma.feature.calendar import Calendar as Calendar
from satsuma.feature.discretize import Discretize as Discretize
from satsuma.feature.preprocessing import MOST_INDICATORS as MOST_INDICATORS
from satsuma.feature.preprocessing import Continuize as Continuize
from satsuma.feature.preprocessing import Impute as Impute
from satsuma.feature.preprocessing import Normalize as Normalize
from satsuma.feature.preprocessing import most_frequent as most_frequent
from satsuma.feature.preprocessing import value_weights as value_weights
from satsuma.feature.scorer import Ranking as Ranking
from satsuma.feature.scorer import Scorer as Scorer
from satsuma.feature.scorer import ScorerLike as ScorerLike
from satsuma.feature.scorer import as_scorer as as_scorer
from satsuma.feature.scoring import GainRatio as GainRatio
from satsuma.feature.scoring import Gini as Gini
from satsuma.feature.scoring import InfoGain as InfoGain
from satsuma.feature.scoring import VarianceReduction as VarianceReduction
from satsuma.feature.step import Preprocessor as Preprocessor
from satsuma.feature.words import Words as Words
