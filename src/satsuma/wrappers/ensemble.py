"""What boosted and bagged classifiers share."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import attrs

from satsuma.data import Domain
from satsuma.protocol import Classifier
from satsuma.protocol.classifier import used_domain


@attrs.define(slots=False, repr=False, eq=False)
class Ensemble(Classifier):
    """Several `members`, trained on tables of one domain."""

    domain: Domain
    name: str
    members: list[Any]

    @property
    def used_domain(self) -> Domain:
        return self._needed

    @cached_property
    def _needed(self) -> Domain:
        """Only the columns that some member needs."""
        domains = [used_domain(member) or self.domain for member in self.members]
        roots = {root for domain in domains for v in domain.columns for root in v.roots()}
        features = [v for v in self.domain.features if not roots.isdisjoint(v.roots())]
        return Domain(features, self.domain.class_var, self.domain.metas)
