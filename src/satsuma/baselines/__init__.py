"""The models that ignore the features, and that every other model must beat."""

from satsuma.baselines.majority import MajorityLearner as MajorityLearner
from satsuma.baselines.mean import MeanLearner as MeanLearner
