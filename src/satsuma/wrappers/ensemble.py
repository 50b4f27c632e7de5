"""What boosted and bagged classifiers share."""

from __future__ import annotations

import attrs

from satsuma.data import Domain
from satsuma.protocol import Classifier, domain_of


@attrs.define(slots=False, repr=False, eq=False)
class Ensemble(Classifier):
    """Several `members`, trained on tables of one domain."""

    domain: Domain
    name: str
    members: list[Classifier]

    def __attrs_post_init__(self) -> None:
        """Narrow the domain to the columns that some member needs."""
        whole = self.training_domain = self.domain
        domains = [domain_of(member) or whole for member in self.members]
        roots = {root for domain in domains for v in domain.columns for root in v.roots()}
        features = [v for v in whole.features if not roots.isdisjoint(v.roots())]
        self.domain = Domain(features, whole.class_var, whole.metas)
