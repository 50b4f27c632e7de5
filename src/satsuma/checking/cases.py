"""The generated tables that a learner is checked on. They are the same at every call."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeAlias

from satsuma.data import Continuous, Discrete, Domain, Table, Variable

Cell: TypeAlias = str | float | None

_LABELS = "abcd"
# A variable is described by its number of labels, and one that has none is continuous.
_CONTINUOUS = 0
_SHARE_OF_CONSTANT_COLUMNS = 0.08
_MOST_WIDE_CASES = 3

_PLAIN_ROWS = 60
_PLAIN_ROWS_WITH_A_CLASS = 40
# Enough new rows to tell a model that has learned the rule from one that guesses.
_NEW_PLAIN_ROWS = 250
# A row of the plain table follows the rule if its first and its third feature are above these.
_FIRST_CUT = 0.25
_THIRD_CUT = 0.5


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
    label_counts = choose(
        [(2, 3, 4)] if discrete_only else [(_CONTINUOUS, 2, 3), (2, 3, 4), (_CONTINUOUS,)]
    )
    classes = _CONTINUOUS if task == "regression" else choose([2, 3, 4])
    present = max(1, classes - choose([0, 1, 0]))
    unknown = choose([0, 0.15, 0, 0.4])
    weights = choose([(1, 2, 3, 6), (1,), (0, 1, 1, 2, 4)] if weighted else [(1,)])
    signal = 1.0
    if wide:
        # Many weak features: what a selector keeps then depends on the weights, and shows.
        width = 40
        size = 24
        label_counts = (2,)
        classes = min(classes, 2)
        present = 2
        unknown = 0
        weights = (1, 2, 3, 6) if weighted else (1,)
        signal = 0.1
    # Cells come from a seed: under hypothesis, choosing each would take most of a test's time.
    random = Random(choose(range(2**32 + 1)))

    # Each row is of a kind, on which its class and its features depend.
    possible = [0, 1, 2] if classes == _CONTINUOUS else random.sample(range(classes), present)
    kinds = [random.choice(possible) for _ in range(size)]
    counts = [random.choice(label_counts) for _ in range(width)]
    columns = [_column(random, kinds, count, unknown, signal * random.random()) for count in counts]
    columns.append(_class_column(random, kinds, classes, unknown / 4))

    numbers = random.sample(range(1, width + 1), width)  # so that names give away no order
    features = [_variable(f"x{number}", count) for number, count in zip(numbers, counts)]
    data = Table(Domain(features, _variable("y", classes)), list(zip(*columns)))
    first_weight = random.choice(weights) or 1  # the first row is always usable
    return data.with_weights([first_weight, *random.choices(weights, k=size - 1)])


def _variable(name: str, labels: int) -> Variable:
    if labels == _CONTINUOUS:
        return Continuous(name)
    return Discrete(name, list(_LABELS[:labels]))


def _column(
    random: Random, kinds: list[int], labels: int, unknown: float, signal: float
) -> list[Cell]:
    is_constant = random.random() < _SHARE_OF_CONSTANT_COLUMNS
    scale = random.choice([1, 1, 10])

    def cell(kind: int) -> Cell:
        if random.random() < unknown:
            return None
        if is_constant:
            return 1.5 if labels == _CONTINUOUS else _LABELS[0]
        if labels == _CONTINUOUS:
            return round(scale * random.gauss(2 * signal * kind, 1), 3)
        if random.random() < signal:
            return _LABELS[kind % labels]
        return _LABELS[random.randrange(labels)]

    return [cell(kind) for kind in kinds]


def _class_column(random: Random, kinds: list[int], classes: int, unknown: float) -> list[Cell]:
    cells: list[Cell]
    if classes == _CONTINUOUS:
        cells = [round(random.gauss(2 * kind, 1), 2) for kind in kinds]
    else:
        cells = [_LABELS[kind] for kind in kinds]
    first, *others = cells
    return [first, *(None if random.random() < unknown else cell for cell in others)]


def generated(task: str, discrete_only: bool, weighted: bool, count: int) -> list[Table]:
    """So many random cases, with a few wide ones added; smallest first."""
    choose = Random(0).choice
    are_wide = [True] * min(_MOST_WIDE_CASES, count // 3) + [False] * count
    cases = [random_case(choose, task, discrete_only, weighted, wide) for wide in are_wide]
    return sorted(cases, key=lambda case: len(case) * len(case.domain))


def plain_case(task: str, discrete_only: bool, weighted: bool) -> Table:
    """A class that follows a simple rule, so that there is something to learn, and without ties.

    The last rows have no class: they show what a model says of rows that it was not trained on.
    """
    random = Random(0)
    rows = [_plain_row(random, task, discrete_only) for _ in range(_PLAIN_ROWS)]
    for row in rows[_PLAIN_ROWS_WITH_A_CLASS:]:
        row[-1] = None
    weights = [round(random.uniform(1, 2), 3) if weighted else 1 for _ in rows]
    return Table(_plain_domain(task, discrete_only), rows).with_weights(weights)


def new_plain_rows(task: str, discrete_only: bool) -> Table:
    """Other rows that follow the same rule."""
    random = Random(1)
    rows = [_plain_row(random, task, discrete_only) for _ in range(_NEW_PLAIN_ROWS)]
    return Table(_plain_domain(task, discrete_only), rows)


def _plain_domain(task: str, discrete_only: bool) -> Domain:
    labels = len(_LABELS) if discrete_only else _CONTINUOUS
    classes = _CONTINUOUS if task == "regression" else 2
    return Domain([_variable(f"x{at}", labels) for at in (1, 2, 3)], _variable("y", classes))


def _plain_row(random: Random, task: str, discrete_only: bool) -> list[Cell]:
    numbers = [random.random() for _ in range(3)]
    follows = numbers[0] > _FIRST_CUT and numbers[2] > _THIRD_CUT
    target: Cell = 3.0 * follows if task == "regression" else _LABELS[follows]
    if discrete_only:
        return [*(_LABELS[int(len(_LABELS) * number)] for number in numbers), target]
    return [*(round(number, 4) for number in numbers), target]
