"""Hypothesis strategies for whole tables."""

from __future__ import annotations

from functools import cache
from random import Random
from typing import Any

import hypothesis
from hypothesis import strategies as st

from satsuma.checking.cases import Case, variable_for


@st.composite
def cases(
    draw: st.DrawFn,
    task: str = "classification",
    discrete_only: bool = False,
    weighted: bool = True,
    wide: bool = False,
) -> Case:
    """Tables with mixed types, unknowns, weights, absent classes and constant columns."""
    width = draw(st.sampled_from([2, 1, 3, 4, 7, 9, 12]))
    size = draw(st.sampled_from([8, 12, 5, 16, 24, 3, 2, 1]))
    kinds = draw(st.sampled_from([(2, 3, 4)] if discrete_only else [(0, 2, 3), (2, 3, 4), (0,)]))
    classes = 0 if task == "regression" else draw(st.sampled_from([2, 3, 4]))
    present = max(1, classes - draw(st.sampled_from([0, 1, 0])))
    unknown = draw(st.sampled_from([0, 0.15, 0, 0.4]))
    weights = draw(st.sampled_from([(1, 2, 3, 6), (1,), (0, 1, 1, 2, 4)] if weighted else [(1,)]))
    signal = 1.0
    if wide:
        # Many weak features: what a selector keeps then depends on the weights, and shows.
        width, size, kinds, unknown, signal = 40, 24, (2,), 0, 0.1
        classes, present, weights = min(classes, 2), 2, (1, 2, 3, 6) if weighted else (1,)
    # Cells come from a seed: drawing each of them would take most of the time that a check has.
    random = Random(draw(st.integers(0, 2**32)))

    seen = random.sample(range(classes), present) if classes else [0, 1, 2]
    y = [random.choice(seen) for _ in range(size)]
    labels = [*(random.choice(kinds) for _ in range(width)), classes]
    columns = [
        _column(random, y, count, unknown, signal * random.random()) for count in labels[:-1]
    ]
    target: list[Any] = ["abcd"[at] if classes else round(random.gauss(2 * at, 1), 2) for at in y]
    target[1:] = [None if random.random() < unknown / 4 else cell for cell in target[1:]]
    names = [*(f"x{at + 1}" for at in random.sample(range(width), width)), "y"]
    return Case(
        tuple(map(variable_for, names, labels)),
        tuple(zip(*columns, target)),
        (random.choice(weights) or 1, *random.choices(weights, k=size - 1)),
    )


def _column(random: Random, y: list[int], labels: int, unknown: float, signal: float) -> list[Any]:
    constant, scale = random.random() < 0.08, random.choice([1, 1, 10])

    def cell(at: int) -> Any:
        if random.random() < unknown:
            return None
        if not labels:
            return 1.5 if constant else round(scale * random.gauss(2 * signal * at, 1), 3)
        return "abcd"[
            0 if constant else at % labels if random.random() < signal else random.randrange(labels)
        ]

    return [cell(at) for at in y]


@cache
def generated(task: str, discrete_only: bool, weighted: bool, count: int) -> list[Case]:
    """The same cases at every call, smallest first."""
    found: dict[Case, None] = {}

    def collect(case: Case) -> None:
        found[case] = None

    quick = hypothesis.settings(
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    for wide, examples in ((False, count), (True, 3)):
        test = hypothesis.given(cases(task, discrete_only, weighted, wide))(collect)
        hypothesis.seed(0)(hypothesis.settings(quick, max_examples=examples)(test))()
    return sorted(found, key=lambda case: len(case.rows) * len(case.variables))
