"""What the linear models share. `matrix.py` is the place to start."""

from satsuma.linear.coefficients import Coefficients as Coefficients
from satsuma.linear.coefficients import Terms as Terms
from satsuma.linear.coefficients import clustered as clustered
from satsuma.linear.matrix import Design as Design
from satsuma.linear.model import LinearClassifier as LinearClassifier
from satsuma.linear.predictor import Predictor as Predictor
from satsuma.linear.ridge import CLEARLY as CLEARLY
from satsuma.linear.ridge import PLENTY as PLENTY
from satsuma.linear.ridge import Ridge as Ridge
from satsuma.linear.ridge import candidates as candidates
from satsuma.linear.ridge import check_ridge as check_ridge
from satsuma.linear.ridge import design_effect as design_effect
from satsuma.linear.ridge import solve as solve
from satsuma.linear.wild import tamed as tamed
