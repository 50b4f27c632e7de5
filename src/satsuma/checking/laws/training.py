"""Laws on training: it leaves no trace, it repeats, and its shortcuts change nothing."""

import numpy as np

from satsuma.checking.trial import Broken, Trial, numbers_in
from satsuma.checking.variants import (
    copied,
    spread,
    with_other_classes,
)
from satsuma.contents import attributes_of, content_key
from satsuma.data import Partition
from satsuma.protocol import (
    answers_without_each_row,
    fit,
    fresh,
)

# With one fold held out, three are left: a merged result is then merged again.
_FOLDS = 4
# Each row that is left out costs a fit, so only so many are.
_LEFT_OUT_OF_OWN_TABLE = 30
_LEFT_OUT_OF_GENERATED_TABLE = 6


def training_changes_nothing(trial: Trial) -> None:
    """Training changes neither the learner nor its earlier models."""
    learner = fresh(trial.pristine)

    def snapshot() -> set[tuple[str, object]]:
        return {(name, content_key(x)) for name, x in attributes_of(learner).items()}

    before = snapshot()
    model = fit(learner, trial.data)
    changed = sorted({name for name, _ in before ^ snapshot()})
    if changed:
        raise Broken(
            f"Training changed the learner's {', '.join(changed)}. Keep that in the model."
        )
    first = trial.answers(model)
    fit(learner, with_other_classes(trial.data))
    what = "{}, but {} after the learner was trained on other rows"
    trial.require_same(first, trial.answers(model), what)


def refitting_repeats(trial: Trial) -> None:
    """Refitting on the same data gives the same model."""
    trial.require_same_model(copied(trial.data), "after training again")


def merging_agrees(trial: Trial) -> None:
    """Statistics that are merged from folds give the model that all their rows give."""
    data = trial.data.usable()
    if len(data) < _FOLDS:
        return
    train = Partition(data, np.arange(len(data)) % _FOLDS).train(0)
    features = data.domain.features
    backwards_without_first = features[:0:-1] or features
    by_hook = {"merge": train, "select": train.select(backwards_without_first)}
    for hook, rows in by_hook.items():
        try:
            direct = trial.trained(copied(rows))
        except Exception:  # the learner needs a row or a feature that is left out
            return
        what = "{} from a training set, but {} from the same one inside a cross-validation"
        trial.require_same(direct, trial.trained(rows), f"{what}. Check each statistic's `{hook}`")


def leaving_one_out_agrees(trial: Trial) -> None:
    """The `_leave_one_out` shortcut gives what training without the row gives."""
    data = trial.data.usable()
    if len(data) < 2:
        return
    quick = answers_without_each_row(trial.learner, data)
    if quick is None:
        return
    most = _LEFT_OUT_OF_OWN_TABLE if trial.kind == "own" else _LEFT_OUT_OF_GENERATED_TABLE
    slow = numbers_in(quick).copy()
    for at in spread(len(data), most):
        others = data[np.arange(len(data)) != at]
        slow[at] = trial.trained(others, data[[at]])[0]
    what = "{} from training without it, but {} from _leave_one_out"
    trial.require_same(slow, numbers_in(quick), what)
