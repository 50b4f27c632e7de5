"""Linear and logistic regression. `design_matrix.py` is the place to start."""

from satsuma.linear.least_squares import LinearRegressionLearner as LinearRegressionLearner
from satsuma.linear.logistic import LogRegLearner as LogRegLearner
from satsuma.linear.predictor import Predictor as Predictor
