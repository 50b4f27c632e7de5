"""The generated tables that a learner is checked on."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeAlias

from satsuma.data import Continuous, Discrete, Domain, Table, Variable

Cell: TypeAlias = str | float | None


def random_case(
    choose: Callable[[Sequence[Any]], Any],
    task: str,
    discrete_only: bool,
    weighted: bool,
    wide: bool,
) -> Table:
    """Mixed types, unknowns, weights, absent classes and constant columns."""
    width = choose([2, 1, 3, 4, 7, 9, 12])
    size = choose([8, 12, 5, 16, 24, 3, 2, 1])
    kinds = choose([(2, 3, 4)] if discrete_only else [(0, 2, 3), (2, 3, 4), (0,)])
    classes = 0 if task == "regression" else choose([2, 3, 4])
    present = max(1, classes - choose([0, 1, 0]))
    unknown = choose([0, 0.15, 0, 0.4])
    weights = choose([(1, 2, 3, 6), (1,), (0, 1, 1, 2, 4)] if weighted else [(1,)])
    signal = 1.0
    if wide:
        # Many weak features: what a selector keeps then depends on the weights, and shows.
        width, size, kinds, unknown, signal = 40, 24, (2,), 0, 0.1
        classes, present, weights = min(classes, 2), 2, (1, 2, 3, 6) if weighted else (1,)
    # Cells come from a seed: under hypothesis, choosing each would take most of a test's time.
    random = Random(choose(range(2**32 + 1)))

    seen = random.sample(range(classes), present) if classes else [0, 1, 2]
    y = [random.choice(seen) for _ in range(size)]
    labels = [*(random.choice(kinds) for _ in range(width)), classes]
    columns = [
        _column(random, y, count, unknown, signal * random.random()) for count in labels[:-1]
    ]
    target: list[Cell] = ["abcd"[at] if classes else round(random.gauss(2 * at, 1), 2) for at in y]
    target[1:] = [None if random.random() < unknown / 4 else cell for cell in target[1:]]
    names = [*(f"x{at + 1}" for at in random.sample(range(width), width)), "y"]
    data = Table(Domain(list(map(_variable, names, labels))), list(zip(*columns, target)))
    return data.with_weights([random.choice(weights) or 1, *random.choices(weights, k=size - 1)])


def _variable(name: str, labels: int) -> Variable:
    return Discrete(name, list("abcd"[:labels])) if labels else Continuous(name)


def _column(random: Random, y: list[int], labels: int, unknown: float, signal: float) -> list[Cell]:
    constant, scale = random.random() < 0.08, random.choice([1, 1, 10])

    def cell(at: int) -> Cell:
        if random.random() < unknown:
            return None
        if not labels:
            return 1.5 if constant else round(scale * random.gauss(2 * signal * at, 1), 3)
        if constant:
            return "a"
        return "abcd"[at % labels if random.random() < signal else random.randrange(labels)]

    return [cell(at) for at in y]


def generated(task: str, discrete_only: bool, weighted: bool, count: int) -> list[Table]:
    """The same cases at every call, with a few wide ones added; smallest first."""
    choose, kinds = Random(0).choice, [True] * min(3, count // 3) + [False] * count
    cases = [random_case(choose, task, discrete_only, weighted, wide) for wide in kinds]
    return sorted(cases, key=lambda case: len(case) * len(case.domain))


def plain_case(task: str, discrete_only: bool, weighted: bool) -> Table:
    """A class that follows a simple rule, so that there is something to learn, and without ties.

    The last rows have no class: they show what a model says of rows that it was not trained on.
    """
    random, rows = Random(0), []
    for at in range(60):
        x = [random.random() for _ in range(3)]
        follows = x[0] > 0.25 and x[2] > 0.5
        target: Cell = 3.0 * follows if task == "regression" else "ab"[follows]
        cells: list[Cell] = ["abcd"[int(4 * v)] if discrete_only else round(v, 4) for v in x]
        rows.append([*cells, target if at < 40 else None])
    variables = [_variable(f"x{at}", 4 if discrete_only else 0) for at in (1, 2, 3)]
    weights = [round(random.uniform(1, 2), 3) if weighted else 1 for _ in rows]
    domain = Domain(variables, _variable("y", 0 if task == "regression" else 2))
    return Table(domain, rows).with_weights(weights)
