"""All that the bridge takes from scikit-learn's private names, for want of a public way.

Each function has a test, and the extra `sklearn` admits only the versions that passed them.
"""

from typing import Any

from satsuma.bridge.families import is_a


def is_made_scorer(scorer: object) -> bool:
    """Whether a scorer comes from `make_scorer`, as the named ones do, or is a plain function."""
    return is_a(scorer, "_BaseScorer")


def positive_label(scorer: Any) -> Any:
    """The `pos_label` of a scorer, or its metric's default; None if it has neither."""
    return scorer._get_pos_label()


def metric_options(scorer: Any) -> dict[str, Any]:
    """The keywords that a scorer gives its metric. Changing them changes the scorer."""
    options: dict[str, Any] = scorer._kwargs
    return options


def scorer_takes_weights(scorer: Any) -> bool:
    """Whether a scorer's metric has a `sample_weight`."""
    return is_made_scorer(scorer) and bool(scorer._accept_sample_weight())


def takes_splitter(part: object) -> bool:
    """Whether a part's `cv` may be a splitter, and not only a number."""
    allowed = getattr(part, "_parameter_constraints", {}).get("cv")
    return allowed is None or "cv_object" in allowed
