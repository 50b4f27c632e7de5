"""What a learner states about itself. It decides which tables and which laws the learner gets."""

from __future__ import annotations

import attrs

from satsuma.errors import check_choice
from satsuma.protocol import TASKS, UNSTATED, LearnerLike, stated

ORDERS = ("rows", "columns", "labels")


@attrs.frozen
class Statements:
    """The protocol's facts for one learner, apart from it, so that others can be tried."""

    task: str
    discrete_only: bool
    positive_only: bool
    takes_weights: bool
    takes_counts: bool
    draws_samples: bool
    weighs_evidence: bool
    own_decisions: bool
    uses_order: tuple[str, ...]

    @classmethod
    def of(cls, learner: LearnerLike) -> Statements:
        """What the learner states, checked."""
        facts = {name: stated(learner, name) for name in attrs.fields_dict(cls)}
        check_choice("task", facts["task"], (*TASKS, UNSTATED))
        orders = facts.pop("uses_order")
        if isinstance(orders, str):
            raise TypeError(f"uses_order is a tuple. Write uses_order = ({orders!r},).")
        for order in orders:
            check_choice("order", order, ORDERS)
        return cls(**facts, uses_order=tuple(orders))
