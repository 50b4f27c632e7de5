"""Gradient-boosted trees. `learner.py` is the place to start."""

from satsuma.boosting.learner import GradientBoostingLearner as GradientBoostingLearner
