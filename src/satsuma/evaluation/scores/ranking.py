"""The numbers by which a model's answers rank rows, and the two scores of one such ranking.

A class's *strength* in a row is its log-probability, or its margin if the model gives margins.
Here *odds* are a difference of strengths, and so log odds. Only their order is used.
"""

import numpy as np

from satsuma.arrays import Array, log
from satsuma.errors import UndefinedScore
from satsuma.protocol import Prediction

# Log odds are compared to 9 decimals, so that an error of rounding breaks no tie.
_STEPS_PER_UNIT = 1e9


def strengths_of(prediction: Prediction) -> Array:
    """Rows by classes: the model's margins, or else its log-probabilities up to a constant."""
    if prediction.margins is not None:
        return prediction.margins
    if prediction.logs is not None:
        return prediction.logs
    if not prediction.has_probabilities:
        raise UndefinedScore("the model gives neither probabilities nor margins to rank rows by.")
    return log(prediction.probabilities)


@np.errstate(invalid="ignore", over="ignore")
def odds_of(prediction: Prediction, first: Array, second: Array) -> Array:
    """One strength less another, or 0 if both rule their class out."""
    odds: Array = first - second
    odds[np.isnan(odds)] = 0
    if prediction.margins is None:  # margins have no known scale, so they are not rounded
        odds = np.rint(odds * _STEPS_PER_UNIT)
    return odds


def against_the_rest(prediction: Prediction) -> Array:
    """Rows by classes: the numbers by which rows are ranked for each class against all others."""
    strengths = strengths_of(prediction)
    classes = strengths.shape[1]
    if classes == 2:
        return odds_of(prediction, strengths, strengths[:, ::-1])
    has_margins = prediction.margins is not None
    if has_margins and np.count_nonzero(strengths.max(axis=0) > -np.inf) > 2:
        # Among three or more classes, each margin already sets its class against the rest.
        return strengths

    is_top = np.equal.outer(np.arange(classes), strengths.argmax(axis=1)).T
    others = np.where(is_top, -np.inf, strengths)
    top = strengths.max(axis=1, keepdims=True)
    second = others.max(axis=1, keepdims=True)
    if has_margins:
        return odds_of(prediction, strengths, np.where(is_top, second, top))

    # The rest's strength is the log of a sum. The top class is added last, or it would drown the
    # others, and rows that the model is nearly sure of would tie.
    shares = np.exp(others - np.where(second > -np.inf, second, 0))
    total = shares.sum(axis=1, keepdims=True)
    rest_of_top = second + log(total)
    rest_of_others = top + np.log1p((total - shares) * np.exp(second - top))
    return odds_of(prediction, strengths, np.where(is_top, rest_of_top, rest_of_others))


def weights_by_rank(odds: Array, positive: Array, weights: Array | None) -> tuple[Array, Array]:
    """The positive and the negative weight at each distinct value of `odds`, ascending."""
    order = odds.argsort()
    odds = odds[order]
    positive = positive[order]
    weight = 1.0 if weights is None else weights[order]
    ranks = np.zeros(len(odds), np.intp)
    is_higher = odds[1:] != odds[:-1]
    is_higher.cumsum(out=ranks[1:])
    return np.bincount(ranks, positive * weight), np.bincount(ranks, ~positive * weight)


def area_under_roc(odds: Array, positive: Array, weights: Array | None) -> float:
    """The chance that a positive row has the higher odds, with a tie counting half."""
    if weights is None:  # sorting values is several times as quick as sorting positions
        positives = odds.compress(positive)
        negatives = odds.compress(~positive)
        positives.sort()
        negatives.sort()
        below = negatives.searchsorted(positives, "left")
        below_or_tied = negatives.searchsorted(positives, "right")
        half_wins = int(np.add.reduce(below + below_or_tied))
        return half_wins / (2 * len(positives) * len(negatives))
    positives, negatives = weights_by_rank(odds, positive, weights)
    positives_so_far = positives.cumsum()
    negatives_so_far = negatives.cumsum()
    wins = positives[1:] @ negatives_so_far[:-1]
    losses = negatives[1:] @ positives_so_far[:-1]
    # Going by wins less losses gives exactly a half when all rows tie.
    lead = float(wins - losses) / float(positives_so_far[-1] * negatives_so_far[-1])
    return min(max(0.5 + lead / 2, 0.0), 1.0)


def average_precision(odds: Array, positive: Array, weights: Array | None) -> float:
    """The mean over positive rows of the precision among the rows ranked at least as high."""
    positives, negatives = weights_by_rank(odds, positive, weights)
    hits = positives[::-1].cumsum()
    chosen = (positives + negatives)[::-1].cumsum()
    return float(np.average(hits / chosen, weights=positives[::-1]))
