"""The laws. Each one's docstring states it, and is what a user reads when it is broken."""

import io
import pickle
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from satsuma.checking.cases import plain_case
from satsuma.checking.trial import Broken, Trial, numbers_in
from satsuma.checking.unknowns import one_unknown_is_harmless
from satsuma.checking.variants import (
    NOT_WHOLE,
    contradicted,
    copied,
    relisted,
    repeated,
    spread,
    unused,
    with_other_classes,
)
from satsuma.contents import attributes_of, content_key
from satsuma.data import Discrete, Partition, Table
from satsuma.protocol import (
    LearnerLike,
    Mode,
    answers_without_each_row,
    call_of,
    fit,
    fresh,
    predict,
    stated,
)
from satsuma.wrappers import Wrapper

Law: TypeAlias = Callable[[Trial], None]

# A threshold that chooses a class this much less probable than the best must be stated.
_FAR_BEHIND = 0.05
# With one fold held out, three are left: a merged result is then merged again.
_FOLDS = 4


def valid_answers(trial: Trial) -> None:
    """Predictions are valid: probabilities are finite, not negative and sum to 1."""
    trial.answers(trial.model)  # predicting refuses anything else


def modes_agree(trial: Trial) -> None:
    """The three modes agree, and the value follows from the probabilities."""
    values, probabilities, both = (trial.model(trial.data, mode) for mode in Mode)
    for at in np.flatnonzero(values != both[0]):
        raise Broken(f"Row {at} gets {values[at]!r} by GetValue, but {both[0][at]!r} by GetBoth.")
    trial.require_same(probabilities, both[1], "{} from GetProbabilities, but {} from GetBoth")
    if not stated(trial.learner, "own_decisions"):
        _require_at_most_a_threshold(trial)


def _require_at_most_a_threshold(trial: Trial) -> None:
    """A threshold never gives up a class for a row that has more of it and less of its rival."""
    answer = predict(trial.model, trial.data, trial.data.domain)
    p, values, classes = answer.probabilities, answer.values, trial.data.domain.classes
    own, best = p[np.arange(len(p)), values], p.max(axis=1)
    behind = np.flatnonzero(own < best - trial.tolerance)
    # Each of the rows that are furthest behind is set against all others.
    for at in behind[np.argsort((own / best)[behind], kind="stable")[:500]]:
        has_theirs = p[at, values] > own + trial.tolerance
        have_its = p[:, values[at]] > own[at] + trial.tolerance
        if own[at] < _FAR_BEHIND * best[at] or (has_theirs & have_its).any():
            raise Broken(
                f"Row {at} gets '{classes[values[at]]}', but its probabilities are "
                f"{p[at].round(3).tolist()}. If that is meant, state own_decisions = True."
            )


def rows_agree_with_tables(trial: Trial) -> None:
    """A row gets the same answer alone as in a table, whatever else is in the batch."""
    data, expected, alone = trial.data, trial.expected, trial.expected.copy()
    backwards = trial.answers(trial.model, data[::-1])[::-1]
    trial.require_same(expected, backwards, "{}, but {} when the batch is reversed")
    for at in spread(len(data), 1000 if trial.kind == "own" else 4):  # single rows are slow
        alone[at] = trial.answers(trial.model, data[at : at + 1])[0]
    trial.require_same(expected, alone, "{} in the table, but {} alone")


def predicting_changes_nothing(trial: Trial) -> None:
    """Predicting does not change the model."""
    model = fit(trial.learner, trial.data)
    first = trial.answers(model)
    trial.answers(model, trial.data[[0, 0, -1]])
    trial.require_same(first, trial.answers(model), "{} at first, but {} after more predictions")


def training_changes_nothing(trial: Trial) -> None:
    """Training changes neither the learner nor its earlier models."""
    learner = fresh(trial.pristine)

    def snapshot() -> set[tuple[str, object]]:
        return {(name, content_key(x)) for name, x in attributes_of(learner).items()}

    before, model, after = snapshot(), fit(learner, trial.data), snapshot()
    if changed := ", ".join(sorted({name for name, _ in before ^ after})):
        raise Broken(f"Training changed the learner's {changed}. Keep that in the model.")
    first = trial.answers(model)
    fit(learner, with_other_classes(trial.data))
    what = "{}, but {} after the learner was trained on other rows"
    trial.require_same(first, trial.answers(model), what)


def refitting_repeats(trial: Trial) -> None:
    """Refitting on the same data gives the same model."""
    trial.require_same_model(copied(trial.data), "after training again")


def weights_are_repeats(trial: Trial) -> None:
    """Weights equal repeated rows: weight 2 is a row given twice, and weight 0 a row removed."""
    # A model that fits each row exactly shows the weights only where rows disagree.
    data = contradicted(trial.data, 3, 1) if trial.kind == "plain" else trial.weighted().data
    counts = np.minimum(np.round(data.weights), 6).astype(np.intp)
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
    for factor in (1e-4 * NOT_WHOLE, 1e4 * NOT_WHOLE):
        scaled = trial.data.with_weights(trial.data.weights * factor)
        trial.require_same_model(scaled, f"after multiplying all weights by {factor:.6g}")


def _base_reads_sizes(learner: LearnerLike, task: str) -> bool:
    """Whether a learner inside has a setting in units of weight, as `m` is. That is its right."""
    if not isinstance(learner, Wrapper):
        return False
    if stated(base := learner.base, "weighs_evidence"):
        return _base_reads_sizes(base, task)
    try:
        for discrete_only in {True, stated(base, "discrete_only")}:
            weights_are_ratios(Trial(base, plain_case(task, discrete_only, weighted=True), 1e-6))
    except Exception:
        return True
    return False


def heavy_rows_prevail(trial: Trial) -> None:
    """Weights count: where rows contradict each other, the model follows the heavy ones."""
    if trial.kind == "random":  # on a few rows, chance would decide
        return
    tables = contradicted(trial.data, 1, 0.01), contradicted(trial.data, 0.01, 1)
    alone = np.array([trial.trained(data[data.weights == 1]) for data in tables])
    weighted = np.array([trial.trained(data) for data in tables])
    near, far = (abs(weighted - x).mean() for x in (alone, alone[::-1]))
    # The author's table may hold too little to follow. It only shows weights that do nothing.
    is_telling = trial.kind == "plain" or np.allclose(weighted[0], weighted[1], 0, trial.tolerance)
    if is_telling and near > 0.7 * far + trial.tolerance:
        raise Broken(
            "Each row was given again with another class and a hundredth of its weight. The "
            f"answers are then {near:.3f} from those that the heavy rows alone give, and "
            f"{far:.3f} from those that the light rows give. Are the weights passed on?"
        )


def weights_count_either_way(trial: Trial) -> None:
    """Weights count the same on the table and as the `weight` argument."""
    trial, call = trial.weighted(), call_of(trial.learner)
    data, weights = trial.data, trial.data.explicit_weights
    if weights is None or call.weight is None:
        return
    other = data.with_weights(np.arange(len(weights), 0, -1) ** 2)
    ways = {
        "from learner(data.with_weights(None), data.weights)": (data.with_weights(None), weights),
        "when `weight` should replace the table's weights": (other, weights),
        "from learner(data), without the `weight` argument": (copied(data), None),
    }
    for way, (table, weight) in ways.items():
        rest, keywords = call.passing(call.weight, None if weight is None else weight.copy())
        model = trial.learner(table, *rest, **keywords)
        trial.require_same(trial.expected, trial.answers(model), f"{{}}, but {{}} {way}")


def row_order_is_irrelevant(trial: Trial) -> None:
    """The order of the rows does not matter."""
    trial.require_same_model(trial.data[::-1], "after training on data[::-1]")


def column_order_is_irrelevant(trial: Trial) -> None:
    """The order of the columns does not matter."""
    backwards = trial.data.select(trial.data.domain.features[::-1])
    trial.require_same_model(backwards, "after training with the features reversed")


def label_order_is_irrelevant(trial: Trial) -> None:
    """The order in which labels are listed does not matter."""
    data, domain = trial.data, trial.data.domain
    # Folds and samples are drawn class by class, in the order of the list.
    which = set(domain.features if stated(trial.learner, "draws_samples") else domain)
    sizes = [len(variable.values) for variable in which if isinstance(variable, Discrete)]
    if sizes:
        backwards = relisted(data, which, lambda labels: labels[::-1])
        trial.require_same_model(backwards, "after training with the labels listed in reverse")
    if max(sizes, default=0) > 2:  # reversing keeps each label's neighbours
        rotated = relisted(data, which, lambda labels: (*labels[1:], *labels[:1]))
        trial.require_same_model(rotated, "after training with the first labels listed last")


def _with_new_labels(data: Table, place: int | None) -> tuple[Table, Table]:
    """The table with a label that no row has, listed at `place` or last; and rows that have it."""

    def listed(labels: tuple[str, ...]) -> list[str]:
        return [*labels[:place], unused("new", labels), *labels[len(labels[:place]) :]]

    features, wider = data.domain.features, relisted(data, set(data.domain.features), listed)
    X = np.array(wider.X)
    for turn, feature in enumerate(data.domain.discrete_features):
        # The first row has all the new labels, and each other row some.
        rows = [0, *range(1 + turn % 3, len(X), 3)]
        X[rows, features.index(feature)] = len(feature.values[:place])
    return wider, Table.from_numpy(X, domain=wider.domain, y=np.full(len(X), np.nan))


def labels_are_not_numbers(trial: Trial) -> None:
    """The positions of labels are not used as numbers, with some labels nearer than others."""
    if trial.data.domain.discrete_features:
        last, *others = (trial.trained(*_with_new_labels(trial.data, at)) for at in (None, 0, 1))
        for answers in others:
            what = "{} with a new label that is listed last, but {} if it is listed earlier"
            trial.require_same(last, answers, what)


def unseen_labels_are_handled(trial: Trial) -> None:
    """A label that training never saw is handled."""
    if trial.data.domain.discrete_features:
        wider, rows = _with_new_labels(trial.data, None)
        trial.answers(trial.model, rows)
        trial.trained(wider, rows)


def absent_classes_are_handled(trial: Trial) -> None:
    """A class without rows is handled, and is not the answer for a row of unknown values."""
    class_var = trial.data.domain.require_class()
    wider = relisted(trial.data, [class_var], lambda labels: [unused("absent", labels), *labels])
    model = fit(trial.learner, wider)
    predict(model, wider, wider.domain)
    blank = Table(wider.domain, [[None] * len(wider.domain)])
    absent, *others = predict(model, blank, wider.domain).probabilities[0]
    if absent >= max(others) - 1e-9:
        raise Broken(
            f"After adding a class that no row has, a row of unknowns gives it {absent:.3f}, and "
            "no class more. Is the prior learned from the data?"
        )


def unknowns_are_handled(trial: Trial) -> None:
    """Unknown values are handled, and rows of unknown class are not learned from."""
    data = trial.data
    trial.answers(trial.model, Table(data.domain, [[None] * len(data.domain)]))
    if len(data.usable()) < len(data) and not stated(trial.learner, "draws_samples"):
        change = "after training without the rows of unknown class or of weight 0"
        trial.require_same_model(data.usable(), change)


def pickling_keeps_predictions(trial: Trial) -> None:
    """Pickling keeps the model's predictions."""
    file, classes = io.BytesIO(), dict[int, type]()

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

    Pickler(file).dump(trial.model)
    again = Unpickler(io.BytesIO(file.getvalue())).load()
    trial.require_same(trial.expected, trial.answers(again), "{}, but {} after pickling")


def merging_agrees(trial: Trial) -> None:
    """Statistics that are merged from folds give the model that all their rows give."""
    data, features = trial.data.usable(), trial.data.domain.features
    if len(data) < _FOLDS:
        return
    train = Partition(data, np.arange(len(data)) % _FOLDS).train(0)
    for hook, rows in {"merge": train, "select": train.select(features[:0:-1] or features)}.items():
        try:
            direct = trial.trained(copied(rows))
        except Exception:  # the learner needs a row or a feature that is left out
            return
        what = "{} from a training set, but {} from the same one inside a cross-validation"
        trial.require_same(direct, trial.trained(rows), f"{what}. Check each statistic's `{hook}`")


def leaving_one_out_agrees(trial: Trial) -> None:
    """The `_leave_one_out` shortcut gives what training without the row gives."""
    data = trial.data.usable()
    quick = answers_without_each_row(trial.learner, data) if len(data) > 1 else None
    if quick is not None:
        slow = numbers_in(quick).copy()
        for at in spread(len(data), 30 if trial.kind == "own" else 6):
            slow[at] = trial.trained(data[np.arange(len(data)) != at], data[[at]])[0]
        what = "{} from training without it, but {} from _leave_one_out"
        trial.require_same(slow, numbers_in(quick), what)


#: The laws on order, each with the word that waives it in a learner's `uses_order`.
ORDERS: dict[Law, str] = {
    row_order_is_irrelevant: "rows",
    column_order_is_irrelevant: "columns",
    label_order_is_irrelevant: "labels",
    labels_are_not_numbers: "labels",
}
#: The laws that a sound learner may break where it must choose among equals.
BROKEN_BY_TIES = {weights_are_repeats, weights_are_ratios, merging_agrees, leaving_one_out_agrees}
BROKEN_BY_TIES |= {row_order_is_irrelevant, column_order_is_irrelevant, label_order_is_irrelevant}


def laws_for(learner: LearnerLike, task: str) -> list[Law]:
    """The laws that apply to a learner with the limits that it states."""
    classifies, draws = task == "classification", stated(learner, "draws_samples")
    weighted, weighs = stated(learner, "takes_weights"), stated(learner, "weighs_evidence")
    applies: dict[Law, bool] = {
        valid_answers: True,
        modes_agree: classifies,
        rows_agree_with_tables: True,
        predicting_changes_nothing: True,
        training_changes_nothing: True,
        refitting_repeats: True,
        weights_are_repeats: weighted and not (draws or weighs),
        weights_are_ratios: weighted and weighs and not _base_reads_sizes(learner, task),
        heavy_rows_prevail: weighted and (draws or weighs),
        weights_count_either_way: weighted,
        row_order_is_irrelevant: not draws,
        column_order_is_irrelevant: True,
        label_order_is_irrelevant: True,
        labels_are_not_numbers: True,
        absent_classes_are_handled: classifies,
        unknowns_are_handled: True,
        one_unknown_is_harmless: True,
        unseen_labels_are_handled: True,
        pickling_keeps_predictions: True,
        merging_agrees: True,
        leaving_one_out_agrees: hasattr(learner, "_leave_one_out"),
    }
    used = stated(learner, "uses_order")
    return [law for law in applies if applies[law] and ORDERS.get(law) not in used]
