"""Linear and logistic regression. `design_matrix.py` is the place to start."""

from satsuma.linear.bounds import Bounds as Bounds
from satsuma.linear.logistic import LogRegLearner as LogRegLearner
from satsuma.linear.predictor import Predictor as Predictor
from satsuma.linear.regression import LinearRegressionLearner as LinearRegressionLearner
from satsuma.linear.standard_errors import Inference as Inference
