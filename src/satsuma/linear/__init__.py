"""What the linear models share. `matrix.py` is the place to start."""

from satsuma.linear.errors import Spread as Spread
from satsuma.linear.matrix import Design as Design
from satsuma.linear.model import CLEARLY as CLEARLY
from satsuma.linear.model import LinearClassifier as LinearClassifier
from satsuma.linear.model import LinearLearner as LinearLearner
from satsuma.linear.predictor import Predictor as Predictor
