"""Laws on what a trained model answers."""

import io
import pickle

import numpy as np

from satsuma.checking.trial import Broken, Trial
from satsuma.checking.variants import (
    spread,
)
from satsuma.protocol import (
    Mode,
    fit,
    predict,
)

# A threshold that chooses a class this much less probable than the best must be stated.
_FAR_BEHIND = 0.05
# So many of the rows that are furthest behind are each set against all the others.
_MOST_ROWS_BEHIND = 500
# Single rows are slow, so only so many are predicted alone.
_ALONE_IN_OWN_TABLE = 1000
_ALONE_IN_GENERATED_TABLE = 4


def valid_answers(trial: Trial) -> None:
    """Predictions are valid: probabilities are finite, not negative and sum to 1."""
    trial.answers(trial.model)  # predicting refuses anything else


def modes_agree(trial: Trial) -> None:
    """The three modes agree, and the value follows from the probabilities."""
    values = trial.model(trial.data, Mode.GetValue)
    probabilities = trial.model(trial.data, Mode.GetProbabilities)
    both_values, both_probabilities = trial.model(trial.data, Mode.GetBoth)
    differ = values != both_values
    if differ.any():
        at = int(differ.argmax())
        raise Broken(
            f"Row {at} gets {values[at]!r} by GetValue, but {both_values[at]!r} by GetBoth."
        )
    what = "{} from GetProbabilities, but {} from GetBoth"
    trial.require_same(probabilities, both_probabilities, what)
    if not trial.facts.own_decisions:
        _require_at_most_a_threshold(trial)


def _require_at_most_a_threshold(trial: Trial) -> None:
    """A threshold never gives up a class for a row that has more of it and less of its rival."""
    answer = predict(trial.model, trial.data, trial.data.domain)
    p = answer.probabilities
    values = answer.values
    chosen = p[np.arange(len(p)), values]
    best = p.max(axis=1)
    behind = np.flatnonzero(chosen < best - trial.tolerance)
    furthest_first = behind[np.argsort((chosen / best)[behind], kind="stable")]
    for at in furthest_first[:_MOST_ROWS_BEHIND]:
        # Two rows contradict a threshold if each has more of the class that the other one got.
        has_more_of_theirs = p[at, values] > chosen + trial.tolerance
        have_more_of_its = p[:, values[at]] > chosen[at] + trial.tolerance
        if chosen[at] < _FAR_BEHIND * best[at] or (has_more_of_theirs & have_more_of_its).any():
            raise Broken(
                f"Row {at} gets '{trial.data.domain.classes[values[at]]}', but its probabilities "
                f"are {p[at].round(3).tolist()}."
            )


def rows_agree_with_tables(trial: Trial) -> None:
    """A row gets the same answer alone as in a table, whatever else is in the batch."""
    data = trial.data
    backwards = trial.answers(trial.model, data[::-1])[::-1]
    trial.require_same(trial.expected, backwards, "{}, but {} when the batch is reversed")
    most = _ALONE_IN_OWN_TABLE if trial.kind == "own" else _ALONE_IN_GENERATED_TABLE
    alone = trial.expected.copy()
    for at in spread(len(data), most):
        alone[at] = trial.answers(trial.model, data[at : at + 1])[0]
    trial.require_same(trial.expected, alone, "{} in the table, but {} alone")


def predicting_changes_nothing(trial: Trial) -> None:
    """Predicting does not change the model."""
    model = fit(trial.learner, trial.data)
    first = trial.answers(model)
    trial.answers(model, trial.data[[0, 0, -1]])
    trial.require_same(first, trial.answers(model), "{} at first, but {} after more predictions")


def pickling_keeps_predictions(trial: Trial) -> None:
    """Pickling keeps the model's predictions."""
    classes: dict[int, type] = {}

    class Pickler(pickle.Pickler):
        def persistent_id(self, thing: object) -> int | None:
            # Where a class happens to be defined is no fault of the model.
            if isinstance(thing, type):
                classes[id(thing)] = thing
                return id(thing)
            return None

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> type:
            return classes[number]

    file = io.BytesIO()
    Pickler(file).dump(trial.model)
    again = Unpickler(io.BytesIO(file.getvalue())).load()
    trial.require_same(trial.expected, trial.answers(again), "{}, but {} after pickling")
