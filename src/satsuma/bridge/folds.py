"""An estimator's inner folds keep each group together and give scores, or they are refused."""

from itertools import pairwise

import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.parts import (
    Estimator,
    Refusal,
    Setting,
    children,
    estimators_in,
    is_a,
    is_foreign,
)

# These fit their members to all of their own rows, in order.
_KEEPING_ROWS = (
    *("Pipeline", "ColumnTransformer", "FeatureUnion", "_BaseVoting", "OneVsRestClassifier"),
    *("TransformedTargetRegressor", "FixedThresholdClassifier", "SelectFromModel"),
)


def _changing_rows(setting: Setting) -> list[Estimator]:
    """The parts after which a row may have another number: some around this one, and samplers."""
    found = []
    for outer, inner in pairwise((*setting.around, setting.part)):
        steps = children(outer)
        earlier = steps[: steps.index(inner)] if inner in steps else steps
        found += [step for step in earlier if hasattr(step, "fit_resample")]
        if not is_a(outer, *_KEEPING_ROWS) and inner is not getattr(outer, "final_estimator", None):
            found.append(outer)
    return found


def splits_groups(part: Estimator, how: str) -> Refusal:
    """The error for a part that would put rows of one group on both sides."""
    return Refusal(
        f"{type(part).__name__} cannot keep groups together {how}. "
        "The groups are the table's, or the copies of a row in BaggedLearner."
    )


def check_listed_folds(setting: Setting) -> None:
    """Refuse folds that are listed by row number where the numbers mean other rows."""
    is_listed = isinstance(setting.value, list | tuple | np.ndarray) or is_a(
        setting.value, "PredefinedSplit"
    )
    if setting.name == "cv" and is_listed and (changing := _changing_rows(setting)):
        raise Refusal(
            f"The folds of {type(setting.part).__name__} list rows by number, but "
            f"{type(changing[0]).__name__} gives it other rows. Give cv a number of folds."
        )


def keep_groups(setting: Setting, y: Array, groups: Array) -> bool:
    """Make a setting keep groups together. True if the groups must be routed to its part."""
    from sklearn.linear_model import RidgeCV

    part, name, value = setting.part, setting.name, setting.value
    if name == "cv" and str(value) != "prefit":
        return _group_folds(setting, y, groups)
    if name == "early_stopping" and value == "auto":
        setting.change(False)
    elif name == "final_estimator" and value is None and is_a(part, "StackingRegressor"):
        setting.change(RidgeCV())  # the default, spelled out so that its folds are seen to
    elif (
        (name == "early_stopping" and value and getattr(part, "validation_fraction", None))
        or (name == "n_iter_no_change" and value and is_a(part, "BaseGradientBoosting"))
        or (name == "probability" and value is True)
    ):
        raise splits_groups(part, f"in the rows that {name}={value!r} sets aside. Turn that off")
    return False


def _group_folds(setting: Setting, y: Array, groups: Array) -> bool:
    """Folds of the table's own rows are listed and checked. Others get the groups by routing."""
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv

    part, advice = setting.part, f"with cv={setting.value!r:.60}. Use a splitter for groups"
    allowed = getattr(part, "_parameter_constraints", {}).get("cv", ["cv_object"])
    if "cv_object" not in allowed:
        raise splits_groups(part, "because its cv can only be a number. Leave it out")
    if isinstance(setting.value, float):
        raise splits_groups(part, advice)
    cv = check_cv(setting.value, y, classifier=y.dtype != float)
    if is_a(cv, "KFold", "StratifiedKFold"):
        splitter = StratifiedGroupKFold if is_a(cv, "StratifiedKFold") else GroupKFold
        count = max(2, min(cv.n_splits, len(np.unique(groups))))
        cv = splitter(count, shuffle=cv.shuffle, random_state=cv.random_state)
    keeps_groups, changing = is_a(cv, "GroupsConsumerMixin"), _changing_rows(setting)
    if not changing:
        cv = list(cv.split(y, y, groups if keeps_groups else None))
        keeps_groups = all(set(groups[train]).isdisjoint(groups[test]) for train, test in cv)
    if not keeps_groups:
        raise splits_groups(part, advice)
    for outer in (*changing, *setting.around) if changing else ():
        if is_foreign(outer) or is_a(outer, "_BaseStacking", "BaseWeightBoosting"):
            raise splits_groups(outer, f"for {type(part).__name__}, which must go around it")
    setting.change(cv)
    return bool(changing)


def require_scores(part: Estimator) -> None:
    """Refuse a search that had nothing to choose by, and would take its first candidate."""
    if is_a(part, "BaseSearchCV") and np.isnan(vars(part).get("best_score_", 0)):
        raise Refusal(
            f"Every score in {type(part).__name__} is NaN, so it could not choose. "
            "Pass error_score='raise' to see the cause."
        )
    if is_a(part, "MetaEstimatorMixin", "_BaseComposition") and not is_a(part, "BaseForest"):
        for inner in estimators_in(vars(part)):
            require_scores(inner)
