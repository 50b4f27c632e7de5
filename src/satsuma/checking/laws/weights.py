"""Laws on the weights of rows."""

import numpy as np

from satsuma.arrays import Array
from satsuma.checking.cases import plain_case
from satsuma.checking.statements import Statements
from satsuma.checking.trial import Broken, Trial
from satsuma.checking.variants import (
    NOT_WHOLE,
    contradicted,
    copied,
    repeated,
)
from satsuma.data import Table
from satsuma.protocol import (
    LearnerLike,
    call_of,
)
from satsuma.wrappers import Wrapper

# Repeating a row more often shows nothing new, and takes time.
_MOST_COPIES = 6
# Far enough from 1 that any setting in units of weight shows.
_FACTORS = (1e-4 * NOT_WHOLE, 1e4 * NOT_WHOLE)
_LIGHT = 0.01
# Weights must move the answers at least this share of the way that the heavy rows alone would.
_LEAST_SHARE_FOLLOWED = 0.2
_EXACT = 1e-6


class WeightsIgnored(Broken):
    """Opposite weights give the very same answers."""


def weights_are_repeats(trial: Trial) -> None:
    """Weights equal repeated rows: weight 2 is a row given twice, and weight 0 a row removed."""
    # A model that fits each row exactly shows the weights only where rows disagree.
    data = contradicted(trial.data, 3, 1) if trial.kind == "plain" else trial.weighted().data
    counts = np.minimum(np.round(data.weights), _MOST_COPIES).astype(np.intp)
    if counts[data._usable_rows()].any():
        trial.require_same(
            trial.trained(data.with_weights(counts)),
            trial.trained(repeated(data.with_weights(None), counts)),
            "{}, but {} when rows are repeated instead of weighted",
        )
    halves = repeated(trial.data.with_weights(trial.data.weights / 2), 2)
    trial.require_same_model(halves, "when each row is given twice, with half its weight")


def counts_are_rows(trial: Trial) -> None:
    """A frequency table gives the model of its repeated rows."""
    if trial.kind != "plain":  # on the others, ties would decide
        return
    counted = contradicted(trial.data, 3, 1)
    if counted.is_counted:
        what = "{} from a frequency table, but {} from data.repeat()"
        trial.require_same(trial.trained(counted), trial.trained(counted.repeat()), what)


def weights_are_ratios(trial: Trial) -> None:
    """Only the ratios of weights matter: multiplying all by one number changes nothing."""
    trial = trial.weighted()
    for factor in _FACTORS:
        scaled = trial.data.with_weights(trial.data.weights * factor)
        trial.require_same_model(scaled, f"after multiplying all weights by {factor:.6g}")


def base_reads_sizes(learner: LearnerLike, task: str) -> bool:
    """Whether a learner inside has a setting in units of weight, as `m` is. That is its right."""
    if not isinstance(learner, Wrapper):
        return False
    base = learner.base
    facts = Statements.of(base)
    if facts.weighs_evidence:
        return base_reads_sizes(base, task)
    try:
        for discrete_only in {True, facts.discrete_only}:
            data = plain_case(task, discrete_only, weighted=True)
            weights_are_ratios(Trial(base, facts, data, _EXACT))
    except Exception:
        return True
    return False


def heavy_rows_prevail(trial: Trial) -> None:
    """Weights count: where rows contradict each other, the model follows the heavy ones."""
    if trial.kind == "random":  # on a few rows, chance would decide
        return
    # In one table the rows are heavy and their twins light, and in the other the reverse. Both
    # have the same rows, so a learner draws the same samples, and their chance cancels.
    tables = [contradicted(trial.data, 1, _LIGHT), contradicted(trial.data, _LIGHT, 1)]
    by_weights = _change(trial, *tables)
    by_rows = _change(trial, *(data[data.weights == 1] for data in tables))
    if abs(by_rows).max() <= trial.tolerance:  # the classes themselves change nothing
        return
    seen = "Each row was given twice, with two classes, one a hundred times as heavy as the other."
    if abs(by_weights).max() <= trial.tolerance:
        raise WeightsIgnored(f"{seen} Swapping the weights changes nothing. Are they passed on?")
    share = np.vdot(by_weights, by_rows) / np.vdot(by_rows, by_rows)
    # The author's table may hold too little to follow. It only shows weights that do nothing.
    if trial.kind == "plain" and share < _LEAST_SHARE_FOLLOWED:
        raise Broken(
            f"{seen} Swapping the weights moves the answers only {share:.0%} of the way that "
            "training on the heavy rows alone does. Are the weights passed on everywhere?"
        )


def _change(trial: Trial, first: Table, second: Table) -> Array:
    """How the answers change from one training table to another."""
    change: Array = np.nan_to_num(trial.trained(second) - trial.trained(first), posinf=0, neginf=0)
    return change


def weights_count_either_way(trial: Trial) -> None:
    """Weights count the same on the table and as the `weight` argument."""
    trial = trial.weighted()
    call = call_of(trial.learner)
    data = trial.data
    weights = data.explicit_weights
    if weights is None or call.weight is None:
        return
    other = data.with_weights(np.arange(len(weights), 0, -1) ** 2)
    ways = [
        ("from learner(data.with_weights(None), data.weights)", data.with_weights(None), weights),
        ("when `weight` should replace the table's weights", other, weights),
        ("from learner(data), without the `weight` argument", copied(data), None),
    ]
    for way, table, weight in ways:
        arguments, keywords = call.passing(call.weight, None if weight is None else weight.copy())
        model = trial.learner(table, *arguments, **keywords)
        trial.require_same(trial.expected, trial.answers(model), f"{{}}, but {{}} {way}")
