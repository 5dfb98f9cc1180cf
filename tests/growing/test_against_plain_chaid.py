"""The compiled engine gives the tree of a plain slow version, and only the data's meaning matters to it."""

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaidweb import analyze
from tests.plain_chaid import PlainChaid, bins
from tests.tables import LEVELS, assert_same_tree, random_table, seeds, shape

quick = settings(max_examples=40, deadline=None, derandomize=True)
levels = st.sampled_from(LEVELS)
rules = st.fixed_dictionaries(
    {
        "method": st.sampled_from(["chaid", "chaid", "exhaustive"]),
        "statistic": st.sampled_from(["pearson", "likelihood-ratio"]),
        "max_depth": st.integers(1, 3),
        "min_parent": st.sampled_from([2, 60]),
        "min_child": st.sampled_from([5, 25]),
        "alpha_split": st.sampled_from([0.01, 0.05, 0.3]),
        "alpha_merge": st.sampled_from([0.01, 0.05, 0.3, 1.0]),
        "bonferroni": st.booleans(),
        "resplit": st.booleans(),
    }
)
SMALL = {"min_parent": 40, "min_child": 15}


def tree(frame, **chosen):
    return analyze(frame, target="y", **chosen).to_dict()["full"]["tree"]


@settings(quick, max_examples=120)
@given(seeds, levels, rules, st.booleans())
def test_the_engine_grows_the_plain_versions_tree(seed, level, rule, weighted):
    frame, columns = random_table(seed, level)
    weights = np.random.default_rng(seed).uniform(0.3, 3, len(frame)) if weighted else np.ones(len(frame))
    predictors = {}
    for name in frame.columns[1:]:
        values = [None if pd.isna(value) else value for value in frame[name]]
        own = columns[name]["level"]
        predictors[name] = (bins(values, 10) if own == "scale" else values, own != "nominal")
    plain = PlainChaid(frame["y"].to_numpy(), level, predictors, weights / weights.mean(), **rule)

    weight = {"weight": "w"} if weighted else {}
    got = tree(frame.assign(w=weights), predictors=list(predictors), columns=columns, **weight, **rule)

    assert_same_tree(got, plain.grow(list(range(len(frame)))))


@pytest.mark.parametrize(
    ("level", "n_classes", "rule"),
    [
        ("nominal", 2, {}),
        ("nominal", 12, {}),
        # Many p lie within a few ties of 1, so the first pair that ties with the best is not the best.
        ("nominal", 120, {"statistic": "likelihood-ratio"}),
        ("ordinal", 4, {}),
        ("scale", 50, {}),
    ],
)
def test_many_uneven_categories_merge_as_in_the_plain_version(level, n_classes, rule):
    random = np.random.default_rng(0)
    shares = random.lognormal(0, 1.5, 24)
    codes = random.choice(24, 1500, p=shares / shares.sum())
    y = (random.random(len(codes)) ** random.uniform(0.4, 2.5, 24)[codes] * n_classes).astype(int)
    x, rule = [f"c{code:02}" for code in codes], rule | {"max_depth": 1, "bonferroni": False}
    plain = PlainChaid(y, level, {"x": (x, False)}, np.ones(len(y)), **rule)

    got = tree(pd.DataFrame({"y": y, "x": x}), predictors=["x"], columns={"y": {"level": level}}, **rule)

    assert got["children"]
    assert_same_tree(got, plain.grow(list(range(len(y)))))


@quick
@given(seeds, levels)
def test_the_order_of_rows_does_not_matter(seed, level):
    frame, columns = random_table(seed, level)
    shuffled = frame.sample(frac=1, random_state=seed)

    assert_same_tree(tree(shuffled, columns=columns, **SMALL), tree(frame, columns=columns, **SMALL))


@quick
@given(seeds, levels)
def test_the_order_of_columns_and_the_names_of_categories_do_not_matter(seed, level):
    frame, columns = random_table(seed, level, rows=900)
    # Uneven weights rule out exact ties, which these orders do decide.
    frame["w"] = np.random.default_rng(seed).uniform(0.9, 1.1, len(frame))
    renamed = frame[frame.columns[::-1]].replace(
        {f"c{a}": b for a, b in zip("abcdef", "zqxkma", strict=True)}
    )

    trees = [tree(each, columns=columns, weight="w", **SMALL) for each in (frame, renamed)]

    assert shape(trees[0]) == shape(trees[1])


@settings(quick, max_examples=6)
@given(seeds, levels, st.integers(2, 7))
def test_the_number_of_threads_does_not_matter(seed, level, n_threads):
    frame, columns = random_table(seed, level, rows=200_000, predictors=6)
    usual, trees = numba.config.NUMBA_NUM_THREADS, []
    try:
        for numba.config.NUMBA_NUM_THREADS in (1, n_threads):
            trees.append(tree(frame, columns=columns))
    finally:
        numba.config.NUMBA_NUM_THREADS = usual

    assert_same_tree(*trees)
