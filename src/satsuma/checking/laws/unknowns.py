"""Laws on unknown values."""

import numpy as np

from satsuma.arrays import Array
from satsuma.baselines import MajorityLearner, MeanLearner
from satsuma.checking.trial import Broken, Trial, correlation
from satsuma.checking.variants import blank_row, blanked, spread, underived
from satsuma.data import Continuous, Table
from satsuma.feature import Discretize
from satsuma.protocol import fit

# With fewer complete rows or features, a sound model may rest on the very cell that is blanked.
_LEAST_ROWS = 40
_LEAST_FEATURES = 3
# A model that draws samples may change by chance, but not so many times in a row.
_TRIES = 4
# At most one training row in so many gets an unknown cell.
_ROWS_PER_UNKNOWN = 10
# A model that keeps less than this correlation when rows are left out is too unsteady to judge.
_STEADY = 0.5
# So many features are made unknown in predicted rows, one at a time.
_MOST_FEATURES = 10
# An answer within this share of the prior counts as the prior.
_NEAR_PRIOR = 0.05


def unknowns_are_handled(trial: Trial) -> None:
    """Unknown values are handled, and rows of unknown class are not learned from."""
    data = trial.data
    trial.answers(trial.model, blank_row(data))
    if len(data.usable()) < len(data) and not trial.facts.draws_samples:
        change = "after training without the rows of unknown class or of weight 0"
        trial.require_same_model(data.usable(), change)


def one_unknown_is_harmless(trial: Trial) -> None:
    """One unknown value, in training or in a predicted row, does not ruin the model."""
    data = trial.data[np.flatnonzero(~np.isnan(trial.data.X).any(axis=1))]
    if data._usable_rows().sum() < _LEAST_ROWS:
        return
    forms = {"": data}
    if trial.kind == "plain" and data.domain.continuous_features:
        forms["The numbers were cut into four labels each. "] = underived(Discretize()(data))
    for form, rows in forms.items():
        clean = trial.trained(rows, rows)
        if _are_alike(clean, trial):  # there is no model to ruin
            continue
        fault = _in_training(trial, rows, clean) or _in_prediction(trial, rows)
        if fault:
            raise Broken(f"{form}{fault} Does a NaN spread, or win a comparison?")


def _are_alike(answers: Array, trial: Trial) -> bool:
    return bool(np.allclose(answers, answers[0], trial.tolerance, trial.tolerance))


def _in_training(trial: Trial, data: Table, clean: Array) -> str:
    """Unknown cells may cost as much as the loss of their rows, but not most of the model."""
    random = np.random.default_rng(0)
    usable = np.flatnonzero(data._usable_rows())
    features = data.domain.features
    for _ in range(_TRIES):
        columns = random.permutation(len(features))[: len(usable) // _ROWS_PER_UNKNOWN]
        rows = np.sort(random.choice(usable, len(columns), replace=False))
        damaged = data
        for row, column in zip(rows, columns):
            damaged = blanked(damaged, features[column], row)
        without = data[np.delete(np.arange(len(data)), rows)]
        without_rows = correlation(clean, trial.trained(without, data))
        with_unknowns = correlation(clean, trial.trained(damaged, data))
        if without_rows < _STEADY or with_unknowns >= without_rows / 2:
            return ""
    return (
        f"One cell was made unknown in each of {len(rows)} training rows of {len(usable)}. The "
        f"answers then have a correlation of {with_unknowns:.2f} with the earlier ones, but of "
        f"{without_rows:.2f} if those rows are left out instead."
    )


def _in_prediction(trial: Trial, data: Table) -> str:
    """The known cells of a row must still count, unless the model falls back on the prior."""
    features = data.domain.features
    if len(features) < _LEAST_FEATURES:
        return ""
    model = fit(trial.learner, data)
    baseline = MeanLearner if isinstance(data.domain.class_var, Continuous) else MajorityLearner
    prior = trial.answers(baseline()(data), data[:1])
    for column in spread(len(features), _MOST_FEATURES):
        answers = trial.answers(model, blanked(data, features[column], slice(None)))
        if not _are_alike(answers, trial) or np.allclose(answers[0], prior, _NEAR_PRIOR, atol=0):
            return ""
    return (
        "Whichever feature is unknown in the predicted rows, they all get one answer, such as "
        f"{answers[0].round(3).tolist()}, whatever their other values are."
    )
