"""An estimator's inner folds keep each group together and give scores, or they are refused.

A part that is fitted to the table's own rows gets a list of folds, which is checked here. A part
that gets other rows, as inside a search, needs a splitter, and the groups by metadata routing.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.families import (
    ADABOOST,
    COMPOSITES,
    FORESTS,
    GRADIENT_BOOSTING,
    GROUP_SPLITTERS,
    SEARCHES,
    STACKING,
    VOTING,
    is_a,
)
from satsuma.bridge.internals import takes_splitter
from satsuma.bridge.parts import (
    Estimator,
    Refusal,
    Setting,
    children,
    estimators_in,
    is_foreign,
    parts,
)
from satsuma.bridge.weights import why_no_weights
from satsuma.data import Discrete, Table
from satsuma.evaluation import counts_by_group, unit_count

# These fit their members to all of their own rows, in order.
_KEEPING_ROWS = (
    *("Pipeline", "ColumnTransformer", "FeatureUnion", "OneVsRestClassifier", *VOTING),
    *("TransformedTargetRegressor", "FixedThresholdClassifier", "SelectFromModel"),
)


class SplitsGroups(Refusal):
    """A part would put rows of one group on both sides of its folds."""


class Groups(NamedTuple):
    """The group of each row, and the most folds to make of them."""

    labels: Array
    most_folds: int
    are_guessed: bool


def groups_to_keep(data: Table) -> Groups | None:
    """A table's groups, if it has any.

    Guessed ones must make no estimator fail, as a fold without some class could. So there are no
    more folds than any class has groups.
    """
    if data.groups is None:
        return None
    count = unit_count(data)
    if not data.groups_are_guessed:
        return Groups(data.groups, max(2, count), are_guessed=False)
    if count == 1:
        return None
    if isinstance(data.domain.class_var, Discrete):
        count = _fewest_groups_of_a_class(data, count)
    return Groups(data.groups, count, are_guessed=True)


def _fewest_groups_of_a_class(data: Table, group_count: int) -> int:
    """A class of one row does not count, because folds of rows would lack it too."""
    classes = data.y.astype(np.intp)
    groups_by_class = np.count_nonzero(counts_by_group(data.sampling_units, classes), axis=0)
    has_several_rows = np.bincount(classes) > 1
    return int(groups_by_class[has_several_rows].min(initial=group_count))


def _cannot_keep(part: Estimator, how: str) -> SplitsGroups:
    return SplitsGroups(
        f"{type(part).__name__} cannot keep groups together {how}. "
        "The groups are the table's, or the copies of a row in BaggedLearner."
    )


def _changing_rows(setting: Setting) -> list[Estimator]:
    """The parts after which a row may have another number: some around this one, and samplers."""
    found = []
    for outer, inner in pairwise((*setting.around, setting.part)):
        steps = children(outer)
        earlier = steps[: steps.index(inner)] if inner in steps else steps
        found += [step for step in earlier if hasattr(step, "fit_resample")]
        is_final_of_stacking = inner is getattr(outer, "final_estimator", None)
        if not (is_a(outer, *_KEEPING_ROWS) or is_final_of_stacking):
            found.append(outer)
    return found


def check_listed_folds(setting: Setting) -> None:
    """Refuse folds that are listed by row number where the numbers mean other rows."""
    cv = setting.value
    is_listed = isinstance(cv, list | tuple | np.ndarray) or is_a(cv, "PredefinedSplit")
    if setting.name == "cv" and is_listed and (changing := _changing_rows(setting)):
        raise Refusal(
            f"The folds of {type(setting.part).__name__} list rows by number, but "
            f"{type(changing[0]).__name__} gives it other rows. Give cv a number of folds."
        )


def keep_groups(setting: Setting, y: Array, groups: Groups, is_weighted: bool) -> bool:
    """Make a setting keep groups together. True if the groups must be routed to its part.

    If that cannot be done, the setting stays as it was, and `SplitsGroups` is raised.
    """
    from sklearn.linear_model import RidgeCV

    name = setting.name
    value = setting.value
    if name == "cv" and str(value) != "prefit":
        return _fold_by_groups(setting, y, groups, is_weighted)
    if name == "early_stopping" and value == "auto":
        setting.change(False)
    elif name == "final_estimator" and value is None and is_a(setting.part, "StackingRegressor"):
        setting.change(RidgeCV())  # the default, spelled out so that its folds are seen to
    elif _sets_random_rows_aside(setting):
        how = f"in the rows that {name}={value!r} sets aside. Turn that off"
        raise _cannot_keep(setting.part, how)
    return False


def _sets_random_rows_aside(setting: Setting) -> bool:
    match setting.name:
        case "early_stopping":
            return bool(setting.value and getattr(setting.part, "validation_fraction", None))
        case "n_iter_no_change":
            return bool(setting.value) and is_a(setting.part, *GRADIENT_BOOSTING)
        case "probability":
            return setting.value is True
    return False


def _fold_by_groups(setting: Setting, y: Array, groups: Groups, is_weighted: bool) -> bool:
    wrong_cv = _cannot_keep(
        setting.part, f"with cv={setting.value!r:.60}. Use a splitter for groups"
    )
    if not takes_splitter(setting.part):
        raise _cannot_keep(setting.part, "because its cv can only be a number. Leave it out")
    if isinstance(setting.value, float):  # a share of rows, which are drawn at random
        raise wrong_cv
    changing = _changing_rows(setting)
    most_folds = groups.most_folds
    if groups.are_guessed:  # each set of folds around these may hold back half of the groups
        most_folds //= 2 ** len(changing)
    splitter = _with_groups_for_rows(setting.value, y, most_folds)
    takes_groups = is_a(splitter, *GROUP_SPLITTERS)

    if changing:
        if not takes_groups:
            raise wrong_cv
        _check_routing(setting, is_weighted)
        setting.change(splitter)
        return True

    folds = list(splitter.split(y, y, groups.labels if takes_groups else None))
    labels = groups.labels
    if not all(set(labels[train]).isdisjoint(labels[test]) for train, test in folds):
        raise wrong_cv
    setting.change(folds)
    return False


def _with_groups_for_rows(cv: Any, y: Array, most_folds: int) -> Any:
    """The splitter that `cv` stands for. Plain folds of rows become such folds of groups."""
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv

    splitter = check_cv(cv, y, classifier=y.dtype != float)
    if most_folds < 2 or not is_a(splitter, "KFold", "StratifiedKFold"):
        return splitter
    kind = StratifiedGroupKFold if is_a(splitter, "StratifiedKFold") else GroupKFold
    count = min(splitter.n_splits, most_folds)
    return kind(count, shuffle=splitter.shuffle, random_state=splitter.random_state)


def _check_routing(setting: Setting, is_weighted: bool) -> None:
    """Refuse if metadata routing would not bring the groups, and any weights, to a part."""
    for outer in (*_changing_rows(setting), *setting.around):
        if is_foreign(outer) or is_a(outer, *STACKING, *ADABOOST):
            raise _cannot_keep(outer, f"for {type(setting.part).__name__}, which must go around it")
    estimator = setting.around[0]
    for part in parts(estimator):
        if is_a(part, *ADABOOST):  # it refuses to be fitted while routing is on
            raise _cannot_keep(part, "where folds lie inside folds. Tune with TunedLearner")
    if is_weighted and (why := why_no_weights(estimator, is_routed=True)):
        raise SplitsGroups(f"The data has weights, and groups for inner folds.{why}")


def require_scores(part: Estimator) -> None:
    """Refuse a fitted search that had nothing to choose by, and took its first candidate."""
    if is_a(part, *SEARCHES) and np.isnan(vars(part).get("best_score_", 0)):
        raise Refusal(
            f"Every score in {type(part).__name__} is NaN, so it could not choose. "
            "Pass error_score='raise' to see the cause."
        )
    if is_a(part, "MetaEstimatorMixin", *COMPOSITES) and not is_a(part, *FORESTS):
        for inner in estimators_in(vars(part)):
            require_scores(inner)
