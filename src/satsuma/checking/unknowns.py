"""The law that one unknown value must not ruin a model."""

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.baselines import MajorityLearner, MeanLearner
from satsuma.checking.trial import Broken, Trial
from satsuma.checking.variants import blanked, spread, underived
from satsuma.data import Continuous, Table
from satsuma.feature import Discretize
from satsuma.protocol import fit

# With fewer complete rows or features, a sound model may rest on the very cell that is blanked.
_LEAST_ROWS, _LEAST_FEATURES = 40, 3
# A model that draws samples may change by chance, but not so many times in a row.
_TRIES = 4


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
        if not _are_alike(clean, trial) and (
            fault := _in_training(trial, rows, clean) or _in_prediction(trial, rows)
        ):
            raise Broken(f"{form}{fault} Does a NaN spread, or win a comparison?")


def _are_alike(answers: Array, trial: Trial) -> bool:
    return bool(np.allclose(answers, answers[0], trial.tolerance, trial.tolerance))


def _correlation(first: Array, second: Array) -> float:
    a, b = (x - x.mean(axis=0) for x in np.nan_to_num([first, second], posinf=0, neginf=0))
    return float(ratio((a * b).sum(), np.sqrt((a * a).sum() * (b * b).sum())))


def _in_training(trial: Trial, data: Table, clean: Array) -> str:
    """Unknown cells may cost as much as the loss of their rows, but not most of the model."""
    random, usable = np.random.default_rng(0), np.flatnonzero(data._usable_rows())
    features = data.domain.features
    for _ in range(_TRIES):
        columns = random.permutation(len(features))[: len(usable) // 10]
        rows, damaged = np.sort(random.choice(usable, len(columns), replace=False)), data
        for row, column in zip(rows, columns):
            damaged = blanked(damaged, features[column], row)
        without = data[np.delete(np.arange(len(data)), rows)]
        kept, left = (_correlation(clean, trial.trained(x, data)) for x in (without, damaged))
        if left >= kept / 2 or kept < 0.5:
            return ""
    return (
        f"One cell was made unknown in each of {len(rows)} training rows of {len(usable)}. The "
        f"answers then have a correlation of {left:.2f} with the earlier ones, but of {kept:.2f} "
        "if those rows are left out instead."
    )


def _in_prediction(trial: Trial, data: Table) -> str:
    """The known cells of a row must still count, unless the model falls back on the prior."""
    features, model = data.domain.features, fit(trial.learner, data)
    if len(features) < _LEAST_FEATURES:
        return ""
    baseline = MeanLearner if isinstance(data.domain.class_var, Continuous) else MajorityLearner
    prior = trial.answers(baseline()(data), data[:1])
    for column in spread(len(features), 10):
        answers = trial.answers(model, blanked(data, features[column], slice(None)))
        if not _are_alike(answers, trial) or np.allclose(answers[0], prior, 0.05, 0):
            return ""
    return (
        "Whichever feature is unknown in the predicted rows, they all get one answer, such as "
        f"{answers[0].round(3).tolist()}, whatever their other values are."
    )
