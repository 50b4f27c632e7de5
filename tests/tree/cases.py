"""Tables for the tests of trees and neighbours, and the rows that a printed rule describes."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import satsuma as s

YES_OR_NO = s.Discrete("y", ["no", "yes"])


def yes_or_no(features, columns, y):
    return s.Table.from_numpy(np.column_stack(columns), y, s.Domain(features, YES_OR_NO))


def table(**columns):
    return s.Table(pd.DataFrame(columns))


@st.composite
def awkward_tables(draw, classes=(0, 2, 5), weighted=(False, True)):
    """Flags, labels and numbers with unknowns; skewed amounts or rare classes; uneven weights."""
    random = np.random.default_rng(draw(st.integers(0, 9999)))
    rows = draw(st.sampled_from([8, 40, 150]))
    columns = {
        s.Discrete("flag", ["off", "on"]): random.random(rows) < 0.3,
        s.Discrete("label", list("dcaeb")): random.integers(0, 5, rows),
        s.Continuous("rare"): random.random(rows) < 0.1,
        s.Continuous("whole"): 1000 * random.integers(0, 6, rows),
        s.Continuous("real"): random.normal(size=rows),
    }
    X = np.column_stack(list(columns.values())).astype(float)
    strength = 2 * X[:, 0] + X[:, 1] % 2 + X[:, 4] + random.normal(size=rows)
    X[random.random(X.shape) < draw(st.sampled_from([0, 0.1]))] = np.nan
    if count := draw(st.sampled_from(classes)):
        class_var = s.Discrete("y", list("pqrst")[:count])
        y = np.digitize(strength, [2, 3, 3.5, 4][: count - 1])
    else:
        class_var = s.Continuous("y")
        y = np.where(strength > 2, np.exp(2 * strength), 0)
    data = s.Table.from_numpy(X, y, s.Domain(list(columns), class_var))
    if draw(st.sampled_from(weighted)):
        return data.with_weights(random.lognormal(0, 2, rows))
    return data


def passes(data, rule):
    """Which rows pass a rule's test, read from its text alone."""
    x = data[rule.feature]
    is_unknown = np.isnan(data.select(rule.feature).X[:, 0])
    if rule.test in ("is unknown", "is known"):
        return is_unknown == (rule.test == "is unknown")
    sign, value = rule.test.removesuffix(" or unknown").split(" ", 1)
    if sign == "<=":
        by_value = x <= float(value)
    elif sign == ">":
        by_value = x > float(value)
    else:
        by_value = np.isin(x.astype(str), value.strip("{}").split(", "))
    return by_value | (is_unknown & rule.test.endswith(" or unknown"))


def rules_with_rows(model, data):
    """Each rule, with masks of its own rows and of its parent's."""
    at_depth = {-1: np.ones(len(data), dtype=bool)}
    for rule in model.rules():
        above = at_depth[rule.depth - 1]
        at_depth[rule.depth] = above & passes(data, rule) if rule.depth else above
        yield rule, at_depth[rule.depth], above
