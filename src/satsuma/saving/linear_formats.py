"""The linear models of earlier formats, in today's terms."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Domain
from satsuma.linear import Bounds, Inference, Predictor
from satsuma.statistics import Slots
from satsuma.tags import TAGS

Fields = dict[str, Any]
Step = Callable[[Fields], tuple[str | None, Any]]

_NOTES_OF_FORMAT_1 = (
    "Stored by Satsuma 0.1.0, where an unknown value takes the training mean.",
    "A discrete value is compared with its feature's most frequent one.",
)
_NO_ERRORS = (
    "A penalised model from before Satsuma 0.4.0 has no errors or intervals. Train it again."
)


def _slot(domain: Domain, column: Any) -> int:
    """The slot that an encoded column indicates, or -1 if it is a number of the domain."""
    if column in domain or TAGS.get(type(column.derivation)) != "indicator":
        return -1
    feature = column.derivation.source
    index: int = column.derivation.index
    if feature not in domain and TAGS.get(type(feature.derivation)) == "restricted":
        index = feature.derivation.kept[index]
        feature = feature.derivation.source
    return int(Slots.of(domain).firsts[domain.discrete_features.index(feature), 0]) + index


def _predictor_of_format_1(fields: Fields, offsets: Array, slopes: Array) -> Predictor:
    """Scores were offsets + (columns - means) @ slopes, with 0 for an unknown or unseen value."""
    domain = fields["domain"]
    columns = fields["encoding"]["domain"].features
    means = fields["encoding"]["means"]
    slots = Slots.of(domain)
    places = np.array([_slot(domain, column) for column in columns], dtype=int)
    is_label = places >= 0
    features = slots.features_at(places[is_label])
    mean_effects = np.zeros((len(slots.starts), len(offsets)))
    np.add.at(mean_effects, features, means[is_label, None] * slopes[is_label])
    labels = np.zeros((slots.total, len(offsets)))
    labels[places[is_label]] = slopes[is_label] - mean_effects[features]
    of_numbers = slopes[~is_label]
    return Predictor(offsets, labels, of_numbers, np.zeros_like(of_numbers), means[~is_label])


def _model_of_format_1(
    fields: Fields, predictor: Predictor, ridge: float, outcomes: Iterable[str]
) -> Fields:
    named = tuple(outcomes)
    coefficients = attrs.evolve(fields["coefficients"], notes=_NOTES_OF_FORMAT_1, outcomes=named)
    errors = attrs.evolve(fields["standard_errors"], kind="std. error", outcomes=named)
    return {
        "domain": fields["domain"],
        "name": fields["name"],
        "ridge": ridge,
        "predictor": predictor,
        "coefficients": coefficients,
        "standard_errors": errors,
    }


def _linear_of_format_1(fields: Fields) -> tuple[str, Fields]:
    offsets = np.array([fields["offset"]])
    predictor = _predictor_of_format_1(fields, offsets, fields["slopes"][:, None])
    return "linear", _model_of_format_1(fields, predictor, 0.0, ["coefficient"])


def _logistic_of_format_1(fields: Fields) -> tuple[str, Fields]:
    """Format 1 holds scores only for the classes that had rows, and does not hold the ridge."""
    class_var = fields["domain"].class_var
    present = fields["classes"]
    offsets = np.full(len(class_var.values), -np.inf)
    offsets[present] = fields["offsets"]
    slopes = np.zeros((len(fields["slopes"]), len(offsets)))
    slopes[:, present] = fields["slopes"]
    predictor = _predictor_of_format_1(fields, offsets, slopes)
    return "logistic", _model_of_format_1(fields, predictor, np.nan, class_var.labels(present[1:]))


def _coefficients_of_format_1(fields: Fields) -> tuple[str, Fields]:
    return "coefficients", fields | {"outcomes": (), "kind": "coefficient"}


FROM_FORMAT_1: dict[str, Step] = {
    "encoding": lambda fields: (None, fields),
    "coefficients": _coefficients_of_format_1,
    "linear": _linear_of_format_1,
    "logistic": _logistic_of_format_1,
}


def _treatment(
    low: float, high: float, stand_in: float, follows: bool
) -> Literal["followed", "capped", "ignored", "unknown"]:
    """Formats 2 and 3 tell the treatment by the number that stands in for one below `low`."""
    if follows:
        return "followed"
    if np.isnan(stand_in):
        return "unknown"
    return "capped" if stand_in == low < high else "ignored"


def _predictor_of_format_3(fields: Fields) -> tuple[str, Fields]:
    limits = fields.pop("limits")
    follows = fields.pop("follows", False)
    if limits is not None:
        lows, highs, stand_ins, _ = limits
        treatments = (_treatment(*each, follows) for each in zip(lows, highs, stand_ins))
        fields["bounds"] = Bounds(lows, highs, tuple(treatments))
    return "predictor", fields


def _fallback_of_format_3(fields: Fields) -> tuple[str, Fields]:
    least, most = fields["reach"]
    renamed = {"without": fields["sturdy"], "is_needed": fields["is_fragile"]}
    return "fallback", renamed | {"least": least, "most": most}


def _model_of_format_3(fields: Fields) -> Fields:
    """A penalised model held posterior deviations. Without its rows, no errors can replace them."""
    errors = fields.pop("standard_errors")
    if not fields["ridge"] > 0:  # format 1 has NaN
        return fields | {"inference": Inference(errors, None)}
    errors = attrs.evolve(errors, values=None, kind="std. error", notes=(_NO_ERRORS,))
    return fields | {"inference": Inference(errors, attrs.evolve(errors, kind="unpenalised"))}


FROM_FORMAT_3: dict[str, Step] = {
    "linear": lambda fields: ("linear", _model_of_format_3(fields)),
    "logistic": lambda fields: ("logistic", _model_of_format_3(fields)),
    "predictor": _predictor_of_format_3,
    "fallback": _fallback_of_format_3,
}
