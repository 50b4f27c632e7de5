"""The linear models of format 1, in today's terms."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Domain
from satsuma.linear import Predictor
from satsuma.statistics import Slots
from satsuma.tags import TAGS

Fields = dict[str, Any]

_NOTES = (
    "Stored by Satsuma 0.1.0, where an unknown value takes the training mean.",
    "A discrete value is compared with its feature's most frequent one.",
)


def _slot(domain: Domain, column: Any) -> int:
    """The slot that an encoded column indicates, or -1 if it is a number of the domain."""
    if column in domain or TAGS.get(type(column.derivation)) != "indicator":
        return -1
    feature = column.derivation.source
    index: int = column.derivation.index
    if feature not in domain and TAGS.get(type(seen := feature.derivation)) == "restricted":
        feature, index = seen.source, seen.kept[index]
    return int(Slots.of(domain).firsts[domain.discrete_features.index(feature), 0]) + index


def _model(fields: Fields, offsets: Array, slopes: Array, ridge: float, outcomes: Any) -> Fields:
    """Scores were offsets + (columns - means) @ slopes, with 0 for an unknown or unseen value."""
    domain, encoding = fields["domain"], fields["encoding"]
    places = np.array([_slot(domain, column) for column in encoding["domain"].features], dtype=int)
    slots, is_label, means = Slots.of(domain), places >= 0, encoding["means"]
    owners = slots.starts.searchsorted(places[is_label]) - 1
    mean_effects = np.zeros((len(slots.starts), len(offsets)))
    np.add.at(mean_effects, owners, means[is_label, None] * slopes[is_label])
    labels = np.zeros((slots.total, len(offsets)))
    labels[places[is_label]] = slopes[is_label] - mean_effects[owners]
    of_numbers = slopes[~is_label]
    predictor = Predictor(offsets, labels, of_numbers, 0 * of_numbers, means[~is_label], None)
    named = {"outcomes": tuple(outcomes)}
    return {
        "domain": domain,
        "name": fields["name"],
        "ridge": ridge,
        "predictor": predictor,
        "coefficients": attrs.evolve(fields["coefficients"], notes=_NOTES, **named),
        "standard_errors": attrs.evolve(fields["standard_errors"], kind="std. error", **named),
    }


def _linear(fields: Fields) -> tuple[str, Fields]:
    offsets, slopes = np.array([fields["offset"]]), fields["slopes"][:, None]
    return "linear", _model(fields, offsets, slopes, 0.0, ["coefficient"])


def _logistic(fields: Fields) -> tuple[str, Fields]:
    """Format 1 holds scores only for the classes that had rows, and does not hold the ridge."""
    class_var, present = fields["domain"].class_var, fields["classes"]
    offsets = np.full(len(class_var.values), -np.inf)
    slopes = np.zeros((len(fields["slopes"]), len(offsets)))
    offsets[present], slopes[:, present] = fields["offsets"], fields["slopes"]
    return "logistic", _model(fields, offsets, slopes, np.nan, class_var.labels(present[1:]))


FROM_FORMAT_1: dict[str, Callable[[Fields], tuple[str | None, Any]]] = {
    "encoding": lambda fields: (None, fields),
    "coefficients": lambda fields: (
        "coefficients",
        fields | {"outcomes": (), "kind": "coefficient"},
    ),
    "linear": _linear,
    "logistic": _logistic,
}

FROM_FORMAT_3: dict[str, Callable[[Fields], tuple[str | None, Any]]] = {}
