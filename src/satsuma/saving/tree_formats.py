"""The trees, neighbours and boosted models of earlier model formats, in today's terms."""

from collections.abc import Callable
from typing import Any

import numpy as np

from satsuma.tree import LEFT, NEITHER, RIGHT, Splits

Fields = dict[str, Any]

# Shares this close differ only by rounding.
_SAME_SHARE = 1e-9


def _tree(fields: Fields) -> tuple[str, Fields]:
    """Format 3 holds nothing about a node's rows but their weight.

    An unknown value took both branches, leaning to the side of the unknown training values.
    """
    feature = fields.pop("feature")
    unknown_share = fields.pop("unknown")
    support = fields["support"]
    parents = np.flatnonzero(feature >= 0)
    lean = np.zeros(len(feature))
    of_right_children = support[2::2]
    lean[parents] = unknown_share[parents] - of_right_children / support[parents]
    unknown_side = np.select([lean > _SAME_SHARE, lean < -_SAME_SHARE], [RIGHT, LEFT], NEITHER)
    splits = Splits(feature, fields.pop("cut"), unknown_side, unknown_share, fields.pop("labels"))
    return "tree", fields | {"splits": splits, "rows": None, "observed": None}


def _knn(fields: Fields) -> tuple[str, Fields]:
    """In format 3, a row takes as many of the k places as it weighs, and nearness wins no tie."""
    return "knn", fields | {"counts": fields["weights"], "casting_vote": 0.0}


def _boosted(fields: Fields) -> tuple[str, Fields]:
    """Up to format 3, the probabilities are the softmax of the votes, or a lone member's own."""
    slopes = None
    if len(fields["members"]) > 1:
        slopes = np.full(len(fields["classes"]), sum(fields["alphas"]))
    return "boosted", fields | {"slopes": slopes}


FROM_FORMAT_3: dict[str, Callable[[Fields], tuple[str | None, Any]]] = {
    "tree": _tree,
    "knn": _knn,
    "boosted": _boosted,
}
