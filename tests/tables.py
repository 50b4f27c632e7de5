"""Tables for tests: generated, rebuilt and compared."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from satsuma import Continuous, Discrete, Domain, Table
from satsuma.checking.cases import random_case

ROOT = Path(__file__).parents[1]


@st.composite
def cases(draw, task="classification", discrete_only=False, weighted=True, wide=False):
    """The checker's tables, with hypothesis making the choices."""
    return random_case(
        lambda xs: xs[draw(st.integers(0, len(xs) - 1))], task, discrete_only, weighted, wide
    )


def tables(task="classification", least=1, **limits):
    """Small tables with mixed types, unknowns, weights, absent classes and constant columns."""
    return cases(task, **limits).filter(lambda data: data._usable_rows().sum() >= least)


@st.composite
def hard_tables(draw, sizes=(12, 40)):
    """Tables on which careless merging fails: offsets, outliers and weights of every size."""
    random, rows = np.random.default_rng(draw(st.integers(0, 999))), draw(st.sampled_from(sizes))
    y = random.choice([0, 2, 3][: draw(st.integers(2, 3))], rows)
    counts = [2, 3, 5, draw(st.sampled_from([4, 200]))]
    codes = (
        random.integers(0, 2, (rows, 4)) * y[:, None] + random.integers(0, 200, (rows, 4))
    ) % counts
    numbers = random.normal(size=(rows, 3)) + y[:, None] / 2
    numbers[:, 0] += draw(st.sampled_from([0, 1e9]))
    numbers[random.integers(rows), 1] += draw(st.sampled_from([0, 1e10]))
    X = np.hstack([codes, numbers])
    X[random.random(X.shape) < draw(st.sampled_from([0, 0.15]))] = np.nan
    features = [Discrete(f"d{at}", range(count)) for at, count in enumerate(counts)]
    domain = Domain([*features, *map(Continuous, "abc")], Discrete("y", list("pqrs")))
    spread = draw(st.sampled_from([0, 1, 6]))
    return Table.from_numpy(X, y, domain).with_weights(np.exp(spread * random.normal(size=rows)))


def rebuilt(data):
    """An equal table that shares nothing with this one."""
    domain = Domain(data.domain.features, data.domain.class_var)
    return (
        Table.from_numpy(data.X, data.y, domain).with_weights(data.weights).with_groups(data.groups)
    )


def assert_same(first, second):
    assert first.domain == second.domain
    for variable in first.domain.columns:
        a, b = first.stored(variable), second.stored(variable)
        assert list(map(repr, a.tolist())) == list(map(repr, b.tolist())), variable
    assert first.weights.tolist() == second.weights.tolist()
    groups = [None if x.groups is None else repr(x.groups.tolist()) for x in (first, second)]
    assert groups[0] == groups[1]


def example(name):
    """A file of docs/examples as a module."""
    if name not in sys.modules:
        spec = spec_from_file_location(name, ROOT / "docs" / "examples" / f"{name}.py")
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]
