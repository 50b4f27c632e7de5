"""Which laws apply to a learner."""

from collections.abc import Callable
from typing import TypeAlias

from satsuma.checking.laws.answers import (
    modes_agree,
    pickling_keeps_predictions,
    predicting_changes_nothing,
    rows_agree_with_tables,
    valid_answers,
)
from satsuma.checking.laws.labels import (
    absent_classes_are_handled,
    labels_are_not_numbers,
    unseen_labels_are_handled,
)
from satsuma.checking.laws.order import (
    column_order_is_irrelevant,
    label_order_is_irrelevant,
    row_order_is_irrelevant,
)
from satsuma.checking.laws.skill import not_worse_than_guessing
from satsuma.checking.laws.training import (
    leaving_one_out_agrees,
    merging_agrees,
    refitting_repeats,
    training_changes_nothing,
)
from satsuma.checking.laws.unknowns import one_unknown_is_harmless, unknowns_are_handled
from satsuma.checking.laws.weights import (
    base_reads_sizes,
    counts_are_rows,
    heavy_rows_prevail,
    weights_are_ratios,
    weights_are_repeats,
    weights_count_either_way,
)
from satsuma.checking.statements import Statements
from satsuma.checking.trial import Trial
from satsuma.protocol import LearnerLike

Law: TypeAlias = Callable[[Trial], None]


#: The laws on order, each with the word that waives it in a learner's `uses_order`.
ORDERS: dict[Law, str] = {
    row_order_is_irrelevant: "rows",
    column_order_is_irrelevant: "columns",
    label_order_is_irrelevant: "labels",
    labels_are_not_numbers: "labels",
}
#: The laws that a sound learner may break where it must choose among equals.
BROKEN_BY_TIES = {
    weights_are_repeats,
    weights_are_ratios,
    merging_agrees,
    leaving_one_out_agrees,
    row_order_is_irrelevant,
    column_order_is_irrelevant,
    label_order_is_irrelevant,
}


def laws_for(learner: LearnerLike, facts: Statements, task: str, keeps_classes: bool) -> list[Law]:
    """The laws that apply to a learner with these facts."""
    classifies = task == "classification"
    draws = facts.draws_samples
    weighted = facts.takes_weights
    weighs = facts.weighs_evidence
    applies: dict[Law, bool] = {
        valid_answers: True,
        not_worse_than_guessing: True,
        modes_agree: classifies,
        rows_agree_with_tables: True,
        predicting_changes_nothing: True,
        training_changes_nothing: True,
        refitting_repeats: True,
        weights_are_repeats: weighted and not (draws or weighs),
        weights_are_ratios: weighted and weighs and not base_reads_sizes(learner, task),
        heavy_rows_prevail: weighted and (draws or weighs),
        weights_count_either_way: weighted,
        counts_are_rows: weighted and facts.takes_counts and not draws,
        row_order_is_irrelevant: not draws,
        column_order_is_irrelevant: True,
        label_order_is_irrelevant: True,
        labels_are_not_numbers: True,
        absent_classes_are_handled: classifies and not keeps_classes,
        unknowns_are_handled: True,
        one_unknown_is_harmless: True,
        unseen_labels_are_handled: True,
        pickling_keeps_predictions: True,
        merging_agrees: True,
        leaving_one_out_agrees: hasattr(learner, "_leave_one_out"),
    }
    return [law for law in applies if applies[law] and ORDERS.get(law) not in facts.uses_order]
