"""The formulas of naive Bayes. Classes lie along the first axis, and the other axes broadcast."""

from __future__ import annotations

import numpy as np

from satsuma.data.arrays import Array, ratio
from satsuma.statistics import Moments

#: The least variance of a class, as a share of its feature's overall variance.
VARIANCE_FLOOR = 1e-9


def log(x: Array) -> Array:
    """The logarithm, with log 0 = -inf."""
    with np.errstate(divide="ignore"):
        logs: Array = np.log(x)
    return logs


def conditional(n_vc: Array, prior: Array, m: float) -> Array:
    """P(c|v) = (n(v,c) + m P(c)) / (n(v) + m), and P(c) for a value that was never seen."""
    n_v = n_vc.sum(axis=0)
    return np.where(n_v > 0, ratio(n_vc + m * prior, n_v + m), prior)


def discrete_terms(n_vc: Array, prior: Array, m: float) -> Array:
    """log P(c|v) / P(c): -inf where a value rules a class out."""
    return log(ratio(conditional(n_vc, prior, m), prior))


def gaussians(moments: Moments, ddof: float) -> tuple[Array, Array]:
    """Each class's mean and variance. The variance of a constant feature is 0."""
    overall = moments.total()
    spread = np.where(overall.weight > ddof, overall.variance(ddof), overall.variance())
    variance = np.where(moments.weight > ddof, moments.variance(ddof), spread)
    variance = np.where(spread > 1e-290, np.maximum(variance, VARIANCE_FLOOR * spread), 0)
    return np.where(moments.weight > 0, moments.mean, overall.mean), variance


def normal_terms(x: Array, mean: Array, variance: Array, prior: Array) -> Array:
    """log N(x; mean, variance) less that of the likeliest class; 0 for an unknown or a constant."""
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        z = np.clip((x - mean) / np.sqrt(variance), -1e150, 1e150)
        terms = -(z**2 + np.log(variance)) / 2
    terms = np.where(prior > 0, np.where(np.isfinite(terms), terms, 0), -np.inf)
    # Without this, a far outlier that all classes share would drown the other features.
    relative: Array = terms - terms.max(axis=0)
    return relative


def ruled_out(terms: Array, n_v: Array) -> tuple[Array, Array]:
    """Where the terms are zero counts, and the terms with 1 / n(v) in their place."""
    zero = np.isneginf(terms)
    return zero, np.where(zero, -log(np.where(n_v > 0, n_v, 1)), terms)


def in_the_limit(scores: Array, zeros: Array) -> Array:
    """As m goes to 0, only the classes with the fewest zero counts keep their scores."""
    zeros = np.where(np.isneginf(scores), np.inf, zeros)
    return np.where(zeros == zeros.min(axis=0), scores, -np.inf)


def normalised(scores: Array) -> Array:
    """Probabilities from log scores."""
    odds: Array = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds
