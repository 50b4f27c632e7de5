"""Linear and logistic regression. Start at `_fit` in `regression.py` or `logistic.py`.

Both turn a table into a design matrix, choose a ridge, fit, and build a model. The standard errors
come from another fit, without the ridge, which is made only when they are asked for.

The learners
    regression       linear regression, and its choice of the ridge
    logistic         logistic regression
    model            what both learners, and both models, have in common
    ridges           the ridges that "auto" tries, and when it takes none

From a table to the design matrix X
    survey           the means and ranges of the numbers, and the labels that occur
    columns          standardised numbers, and indicators of labels
    cross_products   the covariances of those columns, which merge across folds
    axes             their principal axes, on which X'X is diagonal
    design_matrix    X itself, and products with it
    screening        X without what the next two files find
    wild_values      values such as 999999
    nearly_constant  combinations such as a total less its rounded parts

Fitting a number
    least_squares    the normal equations, and the loss on rows left out

Fitting classes
    log_loss         the loss, its gradient and its Hessian
    curvature        a cheap stand-in for the Hessian
    newton           Newton's method
    logistic_ridge   the choice of the ridge
    left_out         the loss on rows left out, by which a ridge is judged
    dependence       how many independent rows a table with groups is worth

Predicting
    predictor        a slope for each number, and a look-up for each label
    bounds           what becomes of a number far from those of training

Standard errors
    standard_errors  classical errors, and the choice between them and the jackknife
    jackknife        errors under groups or uneven weights
    separation       Firth's fit, where maximum likelihood has no finite answer

Reporting
    terms            from the parameters of X to coefficients in the features' own units
    coefficients     a number for each term, looked up by name
    printout         the printed model
    number_format    one format for a column of numbers
"""

from satsuma.linear.bounds import Bounds as Bounds
from satsuma.linear.logistic import LogRegLearner as LogRegLearner
from satsuma.linear.predictor import Predictor as Predictor
from satsuma.linear.regression import LinearRegressionLearner as LinearRegressionLearner
from satsuma.linear.standard_errors import Inference as Inference
