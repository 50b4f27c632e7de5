"""From the objects of an earlier model format to today's, so that they predict what they did."""

from collections.abc import Callable
from typing import Any

import numpy as np

from satsuma.arrays import log
from satsuma.saving import linear_formats, tree_formats

Fields = dict[str, Any]

# These belong to the earlier formats, and must not follow today's rules.
_VARIANCE_FLOOR = 1e-9  # as a share of the overall variance
_UNDERFLOW = 1e-290  # a feature with a smaller variance is constant
_TIE = 1e-9


def _naive_bayes(fields: Fields) -> tuple[str, Fields]:
    """Format 1 holds no variances, so they are computed by the rule that it had."""
    moments = fields["moments"]
    ddof = fields["ddof"]
    if moments is None:
        return "naive-bayes", fields | {"variances": None}
    total = moments.total()
    overall = np.where(total.weight > ddof, total.variance(ddof), total.variance())
    own = np.where(moments.weight > ddof, moments.variance(ddof), overall)
    floored = np.maximum(own, _VARIANCE_FLOOR * overall)
    return "naive-bayes", fields | {"variances": np.where(overall > _UNDERFLOW, floored, 0)}


def _bagged(fields: Fields) -> tuple[str, Fields]:
    """In format 1, the most probable class wins whatever the members decide."""
    return "bagged", fields | {"by_vote": False}


def _calibrated(fields: Fields) -> tuple[str, Fields]:
    fields["_calibration"] = fields.pop("calibration")
    fields["_keeps_values"] = fields.pop("own_decisions", False)
    return "calibrated", fields


def _threshold(fields: Fields) -> tuple[str, Fields]:
    """Format 2 compares probabilities, and lets one pass that is short by a billionth."""
    least = np.array(fields["threshold"] * (1 - _TIE))
    return "threshold", fields | {"_cut": float(log(least / (1 - least)))}


#: For each format, by tag, the step to the next format.
_STEPS: dict[int, dict[str, Callable[[Fields], tuple[str | None, Any]]]] = {
    1: {"naive-bayes": _naive_bayes, "bagged": _bagged, **linear_formats.FROM_FORMAT_1},
    2: {"calibrated": _calibrated, "threshold": _threshold},
    3: {**linear_formats.FROM_FORMAT_3, **tree_formats.FROM_FORMAT_3},
}


def migrated(tag: str, fields: Fields, version: int) -> tuple[str | None, Any]:
    """One stored object's tag and fields in today's format; or None, and a plain value."""
    order = fields.pop("input_domain", None) if version == 1 else None
    new_tag: str | None = tag
    for number, steps in _STEPS.items():
        if number >= version and new_tag in steps:
            new_tag, fields = steps[new_tag](fields)
    if order is not None:
        fields["training_domain"] = order
        fields["domain"] = order if fields.get("domain") is None else fields["domain"]
    return new_tag, fields
