"""Learners for a continuous class."""

from satsuma.regression import linear as linear
from satsuma.regression import mean as mean
from satsuma.regression.mean import MeanLearner as MeanLearner
