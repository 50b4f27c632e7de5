"""Linear and logistic regression. The learners are in `regression.py` and `logistic.py`.

Both go the same way. A table becomes `columns`, those become a `design_matrix`, and `screening`
keeps wild values and noise out of it. `least_squares` or `newton` fits it. The `model` then has a
`predictor`, `coefficients`, and `standard_errors` on demand.
"""

from satsuma.linear.bounds import Bounds as Bounds
from satsuma.linear.logistic import LogRegLearner as LogRegLearner
from satsuma.linear.predictor import Predictor as Predictor
from satsuma.linear.regression import LinearRegressionLearner as LinearRegressionLearner
from satsuma.linear.standard_errors import Inference as Inference
