"""The numbers by which a model's answers rank rows."""

import numpy as np

from satsuma.arrays import Array, log
from satsuma.errors import UndefinedScore
from satsuma.protocol import Prediction


def strengths_of(prediction: Prediction) -> Array:
    """Rows by classes: the model's margins, or else its log-probabilities up to a constant."""
    if prediction.margins is not None:
        return prediction.margins
    if not prediction.has_probabilities:
        raise UndefinedScore("the model gives neither probabilities nor margins to rank rows by.")
    return log(prediction.probabilities) if prediction.logs is None else prediction.logs


@np.errstate(invalid="ignore", over="ignore")
def odds_of(prediction: Prediction, first: Array, second: Array) -> Array:
    """One strength less another; 0 if both rule their class out. Logs are in whole billionths."""
    odds: Array = first - second
    odds[odds != odds] = 0
    return np.rint(odds * 1e9) if prediction.margins is None else odds


def against_the_rest(prediction: Prediction) -> Array:
    """Rows by classes: the numbers by which rows are ranked for each class against all others."""
    strengths = strengths_of(prediction)
    if strengths.shape[1] == 2:
        return odds_of(prediction, strengths, strengths[:, ::-1])
    is_top = np.equal.outer(np.arange(strengths.shape[1]), strengths.argmax(axis=1)).T
    others = np.where(is_top, -np.inf, strengths)
    top, second = strengths.max(axis=1, keepdims=True), others.max(axis=1, keepdims=True)
    if prediction.margins is None:
        # The top class is kept out of the sum, in which it would drown the others.
        shares = np.exp(others - np.where(second > -np.inf, second, 0))
        total = shares.sum(axis=1, keepdims=True)
        top, second = top + np.log1p((total - shares) * np.exp(second - top)), second + log(total)
    elif np.count_nonzero(strengths.max(axis=0) > -np.inf) > 2:
        return strengths  # only if the model knows two classes is each margin relative to the other
    return odds_of(prediction, strengths, np.where(is_top, second, top))


def weights_by_rank(odds: Array, positive: Array, weights: Array | None) -> tuple[Array, Array]:
    """The positive and the negative weight at each distinct value of `odds`, ascending."""
    order = odds.argsort()
    odds, positive, weight = (
        odds[order],
        positive[order],
        1.0 if weights is None else weights[order],
    )
    ranks = np.zeros(len(odds), np.intp)
    (odds[1:] != odds[:-1]).cumsum(out=ranks[1:])
    return np.bincount(ranks, positive * weight), np.bincount(ranks, ~positive * weight)
