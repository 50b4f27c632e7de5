"""Weights reach every part that learns and every score that chooses, or they are refused.

Plain arguments of `fit` are used where they reach every part, because any estimator takes those.
Elsewhere scikit-learn's metadata routing is turned on, and each part is made to ask for weights.
"""

from inspect import signature

from satsuma.bridge.families import (
    ADABOOST,
    BAGGING,
    COMPOSITES,
    IMPUTERS,
    SEARCHES,
    STACKING,
    VOTING,
    is_a,
)
from satsuma.bridge.internals import scorer_takes_weights
from satsuma.bridge.parts import (
    Estimator,
    Setting,
    children,
    is_foreign,
    parts,
    scorers,
    set_scorers,
    settings,
)

# Weights would not change what these learn. Imputers take none, and may fill without them.
_NEEDING_NONE = (
    *("OneHotEncoder", "OrdinalEncoder", "MinMaxScaler", "MaxAbsScaler", "PolynomialFeatures"),
    *("MissingIndicator", "FrozenEstimator", *IMPUTERS),
)
# These draw rows by weight, so that their members need none.
_DRAWING_ROWS = (*BAGGING, "AdaBoostRegressor")
# These hand `sample_weight` on without metadata routing, though their `fit` does not name it.
_HANDING_ON = (*SEARCHES, *VOTING, *STACKING, "TransformedTargetRegressor")
_USUAL_SCORES = {"ClassifierMixin.score": "accuracy", "RegressorMixin.score": "r2"}


def _takes_weights(part: Estimator, method: str = "fit") -> bool:
    return hasattr(part, method) and "sample_weight" in signature(getattr(part, method)).parameters


def _last_step(estimator: Estimator) -> Estimator:
    return _last_step(estimator[-1]) if is_a(estimator, "Pipeline") else estimator


def _only_holds_parts(part: Estimator) -> bool:
    """Whether a part learns nothing itself, as a pipeline."""
    is_composite = is_a(part, *COMPOSITES) or bool(children(part))
    return is_composite and not is_foreign(part) and not _takes_weights(part)


def _needing_weights(part: Estimator) -> list[Estimator]:
    """The parts that must get weights, to use them or to hand them on. The outermost is first."""
    is_stateless = hasattr(part, "transform") and not part.__sklearn_tags__().requires_fit
    if is_a(part, *_NEEDING_NONE) or (is_stateless and not children(part)):
        return []
    if is_a(part, *_DRAWING_ROWS):
        return [part]
    inside = [found for child in children(part) for found in _needing_weights(child)]
    if _only_holds_parts(part) and not inside and not hasattr(part, "scoring"):
        return []
    return [part, *inside]


def needs_routing(part: Estimator) -> bool:
    """Whether plain arguments of `fit` would not bring weights to every part."""
    if is_a(part, "Pipeline"):  # it has an argument for each step
        return any(map(needs_routing, children(part)))
    needing = _needing_weights(part)
    if not needing or not children(part) or is_a(part, *_DRAWING_ROWS):
        return False
    hands_on = _takes_weights(part) or is_a(part, *_HANDING_ON)
    return not (hands_on and all(map(_takes_weights, needing[1:] + children(part))))


def why_no_weights(estimator: Estimator, is_routed: bool = False) -> str:
    """A sentence that names a part in which weights would be lost, or "" if they all arrive."""
    needing = _needing_weights(estimator)
    is_routed = is_routed or needs_routing(estimator)
    for part in needing:
        if why := _why_lost_in_part(part, needing, is_routed):
            return f" {why}"
    for setting in settings(estimator):
        if setting.part in needing and (why := _why_lost_by_setting(setting)):
            return f" {why}"
    return ""


def _why_lost_in_part(part: Estimator, needing: list[Estimator], is_routed: bool) -> str:
    name = type(part).__name__
    if not (_takes_weights(part) or _only_holds_parts(part)):
        return f"{name} takes none."
    if is_a(part, "TransformedTargetRegressor") and part.transformer in needing:
        return f"{name} gives none to its transformer. MinMaxScaler needs none."
    if is_routed and is_a(part, *ADABOOST, *BAGGING):
        return f"Here they need metadata routing, which does not reach {name}."
    if is_a(part, *SEARCHES) and not part.scoring:
        model = _last_step(part.estimator)
        if is_foreign(model) and not _takes_weights(model, "score"):
            return f"The score of {type(model).__name__} takes none. Give {name} a scoring."
    return ""


def _why_lost_by_setting(setting: Setting) -> str:
    name = type(setting.part).__name__
    if setting.name == "bootstrap" and not setting.value and is_a(setting.part, *BAGGING):
        return f"{name} uses them only with bootstrap=True."
    if not all(map(scorer_takes_weights, scorers(setting).values())):
        return f"The scoring of {name} takes none. Use make_scorer on a metric that does."
    return ""


def weight_arguments(part: Estimator, is_routed: bool) -> list[str]:
    """The arguments of `fit` that take the weights."""
    if is_a(part, "Pipeline") and not is_routed:
        steps = [(name, step) for name, step in part.steps if step in children(part)]
        return [f"{name}__{x}" for name, step in steps for x in weight_arguments(step, False)]
    return ["sample_weight"] if _needing_weights(part) else []


def ask_for_weights(estimator: Estimator) -> None:
    """Make every part and scorer that needs weights ask for them. Routing must be on."""
    needing = _needing_weights(estimator)
    for part in filter(_takes_weights, parts(estimator)):
        part.set_fit_request(sample_weight=part in needing)
    for part in needing:
        if _takes_weights(part, "set_score_request"):
            part.set_score_request(sample_weight=True)
        _spell_out_scoring(part)
    for setting in settings(estimator):
        if named := scorers(setting):
            asking = {name: x.set_score_request(sample_weight=True) for name, x in named.items()}
            set_scorers(setting, asking)


def _spell_out_scoring(part: Estimator) -> None:
    """The default scoring is the model's `score`, which in most ensembles drops routed weights."""
    if is_a(part, "LogisticRegressionCV") and part.scoring in (None, "warn"):
        part.scoring = "accuracy"
    elif hasattr(part, "estimator") and hasattr(part, "scoring") and part.scoring is None:
        part.scoring = _USUAL_SCORES.get(_last_step(part.estimator).score.__qualname__)
