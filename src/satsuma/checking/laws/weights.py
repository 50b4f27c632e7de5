"""Laws on the weights of rows."""

import numpy as np

from satsuma.checking.cases import plain_case
from satsuma.checking.statements import Statements
from satsuma.checking.trial import Broken, Trial
from satsuma.checking.variants import (
    NOT_WHOLE,
    contradicted,
    copied,
    repeated,
)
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
# The answers must be clearly nearer to the heavy rows' than to the light rows': at most this share.
_NEARER = 0.7
_EXACT = 1e-6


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
    # In one table the rows are heavy and their twins light, and in the other the reverse.
    tables = [contradicted(trial.data, 1, _LIGHT), contradicted(trial.data, _LIGHT, 1)]
    from_heavy = np.array([trial.trained(data[data.weights == 1]) for data in tables])
    from_light = from_heavy[::-1]
    from_all = np.array([trial.trained(data) for data in tables])
    to_heavy = abs(from_all - from_heavy).mean()
    to_light = abs(from_all - from_light).mean()
    # The author's table may hold too little to follow. It only shows weights that do nothing.
    do_nothing = np.allclose(from_all[0], from_all[1], rtol=0, atol=trial.tolerance)
    is_telling = trial.kind == "plain" or do_nothing
    if is_telling and to_heavy > _NEARER * to_light + trial.tolerance:
        raise Broken(
            "Each row was given again with another class and a hundredth of its weight. The "
            f"answers are then {to_heavy:.3f} from those that the heavy rows alone give, and "
            f"{to_light:.3f} from those that the light rows give. Are the weights passed on?"
        )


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
