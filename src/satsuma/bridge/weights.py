"""Weights reach every part that learns and every score that chooses, or they are refused."""

from inspect import signature

from satsuma.bridge.parts import Estimator, children, is_a, is_foreign, parts, scorers, settings

# Weights would not change what these learn. An imputer's fills are the one exception.
_NEEDING_NONE = (
    *("OneHotEncoder", "OrdinalEncoder", "MinMaxScaler", "MaxAbsScaler", "PolynomialFeatures"),
    *("MissingIndicator", "_BaseImputer", "FrozenEstimator"),
)
# These draw rows by weight, so that their members need none.
_DRAWING = "BaseBagging", "AdaBoostRegressor"
# These hand `sample_weight` on without metadata routing, though their `fit` does not name it.
_HANDING_ON = "BaseSearchCV", "_BaseHeterogeneousEnsemble", "TransformedTargetRegressor"
_USUAL_SCORES = {"ClassifierMixin.score": "accuracy", "RegressorMixin.score": "r2"}


def _takes(part: Estimator, method: str = "fit") -> bool:
    return hasattr(part, method) and "sample_weight" in signature(getattr(part, method)).parameters


def _model_in(estimator: Estimator) -> Estimator:
    return _model_in(estimator[-1]) if is_a(estimator, "Pipeline") else estimator


def _only_holds(part: Estimator) -> bool:
    is_composite = is_a(part, "_BaseComposition") or bool(children(part))
    return is_composite and not is_foreign(part) and not _takes(part)


def _learning(part: Estimator) -> list[Estimator]:
    """The parts that must get weights, to use them or to hand them on."""
    is_stateless = not part.__sklearn_tags__().requires_fit and hasattr(part, "transform")
    if is_a(part, *_NEEDING_NONE) or (is_stateless and not children(part)):
        return []
    members = [] if is_a(part, *_DRAWING) else children(part)
    inside = [found for member in members for found in _learning(member)]
    return [part, *inside] if inside or hasattr(part, "scoring") or not _only_holds(part) else []


def needs_routing(part: Estimator) -> bool:
    """Whether plain arguments of `fit` would not bring weights to every part."""
    if is_a(part, "Pipeline"):
        return any(map(needs_routing, children(part)))
    if not (_learning(part) and children(part)) or is_a(part, *_DRAWING):
        return False
    hands_on = _takes(part) or is_a(part, *_HANDING_ON)
    return not (hands_on and all(map(_takes, _learning(part)[1:] + children(part))))


def why_no_weights(estimator: Estimator, is_routed: bool = False) -> str:
    """A sentence that names a part in which weights would be lost, or "" if they all arrive."""
    learning = _learning(estimator)
    for part in learning:
        name = type(part).__name__
        if not (_takes(part) or _only_holds(part)):
            return f" {name} takes none."
        if is_a(part, "TransformedTargetRegressor") and part.transformer in learning:
            return f" {name} gives none to its transformer. MinMaxScaler needs none."
        if is_a(part, "BaseWeightBoosting", *_DRAWING) and (is_routed or needs_routing(estimator)):
            return f" Here they need metadata routing, which does not reach {name}."
        if is_a(part, "BaseSearchCV") and not part.scoring:
            model = _model_in(part.estimator)
            if is_foreign(model) and not _takes(model, "score"):
                return f" The score of {type(model).__name__} takes none. Give {name} a scoring."
    for setting in (x for x in settings(estimator) if x.part in learning):
        name = type(setting.part).__name__
        if setting.name == "bootstrap" and not setting.value and is_a(setting.part, *_DRAWING):
            return f" {name} uses them only with bootstrap=True."
        for scorer in scorers(setting).values():
            if not (is_a(scorer, "_BaseScorer") and scorer._accept_sample_weight()):
                return f" The scoring of {name} takes none. Use make_scorer on a metric that does."
    return ""


def weight_arguments(part: Estimator, is_routed: bool) -> list[str]:
    """The arguments of `fit` that take the weights. For routing, the parts are made to ask."""
    if is_routed:
        _ask_for_weights(part)
    elif is_a(part, "Pipeline"):
        steps = [(name, step) for name, step in part.steps if step in children(part)]
        return [f"{name}__{x}" for name, step in steps for x in weight_arguments(step, False)]
    return ["sample_weight"] if _learning(part) else []


def _ask_for_weights(estimator: Estimator) -> None:
    learning = _learning(estimator)
    for part in filter(_takes, parts(estimator)):
        part.set_fit_request(sample_weight=part in learning)
    for part in learning:
        if _takes(part, "set_score_request"):
            part.set_score_request(sample_weight=True)
        # A default must be spelled out: the `score` of most ensembles drops routed weights.
        if is_a(part, "LogisticRegressionCV") and part.scoring in (None, "warn"):
            part.scoring = "accuracy"
        elif hasattr(part, "estimator") and getattr(part, "scoring", "") is None:
            part.scoring = _USUAL_SCORES.get(_model_in(part.estimator).score.__qualname__)
    for setting in settings(estimator):
        if named := scorers(setting):
            asking = {name: x.set_score_request(sample_weight=True) for name, x in named.items()}
            setting.change(asking.get("", asking))
