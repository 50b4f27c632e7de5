"""Orange 2's path to logistic regression, which is in `satsuma.linear`."""

from satsuma.linear import LogRegLearner as LogRegLearner
