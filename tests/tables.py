"""Random tables for tests, and ways to compare the trees grown on them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from trees.base.variable import Variable
from trees.tree.routes import Route, conditions, rule_for

LEVELS = ("nominal", "ordinal", "scale")
seeds = st.integers(0, 2**32 - 1)


def random_table(seed, target_level="nominal", rows=300, predictors=3):
    """A frame whose target `y` depends on predictors of mixed levels, and the levels as settings."""
    random = np.random.default_rng(seed)
    columns, levels = {}, {"y": {"level": target_level}}
    signal = random.normal(size=rows)
    for i in range(predictors):
        level, size = LEVELS[random.integers(3)], random.integers(2, 7)
        codes = random.choice(size, rows, p=random.dirichlet(np.full(size, 2.0)))
        signal += random.normal(scale=0.7, size=size)[codes]
        values = {
            "nominal": pd.Series([f"c{'abcdefg'[code]}" for code in codes]),
            "ordinal": pd.Series(codes, dtype=float),
            "scale": pd.Series((codes + random.normal(size=rows)).round(1)),
        }[level]
        # The first predictor is complete, so that no row has all of them missing.
        columns[f"x{i}"] = values.mask(random.random(rows) < (random.choice([0, 0.03, 0.25]) if i else 0))
        levels[f"x{i}"] = {"level": level}
    cuts = np.quantile(signal, np.linspace(0, 1, random.integers(3, 6))[1:-1])
    target = signal.round(2) if target_level == "scale" else cuts.searchsorted(signal)
    return pd.DataFrame({"y": target, **columns}), levels


def far_apart(offset, rows=4000):
    """A target with a spread of about 1, to which `z` adds a little and half of `x` adds the offset."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.choice([*"abcd"], rows), "z": random.choice([*"uv"], rows)})
    return frame.assign(y=random.normal(size=rows) + 0.5 * (frame["z"] == "v") + offset * (frame["x"] > "b"))


def branches(predictor, n_codes, groups):
    """Of a nominal predictor. The first takes the codes that no group has."""
    variable = Variable("x", "nominal", labels=tuple(map(str, range(n_codes))))
    return conditions(Route((rule_for(predictor, variable, groups),), 0), groups, variable)


def counted(counts, names=("x", "y")):
    """A frame with each combination of values repeated as often as `counts` says."""
    return pd.DataFrame([row for row, count in counts.items() for _ in range(count)], columns=list(names))


def shape(node):
    """What a tree's JSON says of its splits and sizes, whatever the order of children."""
    children = sorted(map(shape, node["children"]), key=repr)
    return float(round(node["n"], 6)), node["split"] and node["split"]["predictor"], children


def assert_same_tree(got, expected, rel=1e-6):
    assert got["n"] == pytest.approx(expected["n"])
    assert (got["split"] or {}).get("predictor") == (expected["split"] or {}).get("predictor")
    if expected["split"]:
        statistics = [node["split"]["statistic"] or np.inf for node in (got, expected)]
        assert statistics[0] == pytest.approx(statistics[1], rel=rel, abs=1e-9)
        assert got["split"]["p"] == pytest.approx(expected["split"]["p"], rel=100 * rel, abs=1e-300)
    for key in ("values", "interval", "missing", "counts", "mean"):
        if key in expected:
            assert got[key] == (
                expected[key] if key in ("values", "interval") else pytest.approx(expected[key])
            )
    for got_child, child in zip(got["children"], expected["children"], strict=True):
        assert_same_tree(got_child, child, rel)
