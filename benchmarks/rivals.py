"""From a DataFrame to a tree of depth 3: chaidweb beside PyPI CHAID, treegov and one LightGBM tree.

Needs the `bench` extra. Every tool gets the input that suits it best, the same size limits and all cores.
"""

import argparse
import logging
from functools import partial

import lightgbm
import pandas as pd
from backend_v3 import chaid_engine, tree_builder, types  # treegov installs under this name
from CHAID import Tree

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from chaidweb import analyze


def pypi_chaid(frame, target):
    levels = {name: "nominal" for name in frame if name != target}
    tree = Tree.from_pandas_df(
        frame, levels, target, max_depth=3, min_parent_node_size=100, min_child_node_size=50
    )
    tree.build_tree()


def treegov(frame, target):
    classes = sorted(map(str, frame[target].unique()))
    builder = tree_builder.TreeBuilder(
        chaid_engine.ChaidEngine(),
        target_type=types.TargetType.BINARY if len(classes) == 2 else types.TargetType.CATEGORICAL,
        target_class=classes[0],
        class_labels=tuple(classes),
        max_depth=3,
        min_child_size=50,
    )
    predictors = frame.drop(columns=target)
    builder.build(predictors, frame[target], dict.fromkeys(predictors, types.PredictorType.NOMINAL))


def one_lightgbm_tree(frame, target):
    data = lightgbm.Dataset(frame.drop(columns=target), frame[target].cat.codes)
    options = {"objective": "binary", "max_depth": 3, "num_leaves": 8, "min_data_in_leaf": 50, "verbose": -1}
    lightgbm.train(options, data, num_boost_round=1)


RIVALS = {"PyPI CHAID": pypi_chaid, "treegov": treegov, "LightGBM": one_lightgbm_tree}


def as_codes(frame, target):
    """The two CHAID packages are several times quicker on whole numbers than on text."""
    return frame.assign(**{name: frame[name].cat.codes.astype(int) for name in frame if name != target})


def race(name, frame, target, rivals, rival_frame=None):
    ours = seconds(lambda: analyze(frame, target=target), repeats=31)
    given = frame if rival_frame is None else rival_frame
    for rival in rivals:
        best = given if rival == "LightGBM" else as_codes(given, target)
        theirs = seconds(partial(RIVALS[rival], best, target), repeats=5)
        yield name, rival, duration(theirs), duration(ours), f"{theirs / ours:.3g}"


def races(arguments):
    shape = f"{arguments.rows:,} x 20"
    yield from race(f"categorical, {shape}", wide(arguments.rows, seed=arguments.seed), "y", RIVALS)
    yield from race(
        f"floats, {shape}", wide(arguments.rows, seed=arguments.seed, floats=True), "y", ["LightGBM"]
    )
    for path, target in arguments.table:
        frame = pd.read_parquet(path) if path.endswith(".parquet") else pd.read_csv(path)
        # The others do not bin numbers, so they are given deciles, outside their time.
        numbers = [name for name in frame.select_dtypes("number") if name != target]
        deciles = {name: pd.qcut(frame[name], 10, labels=False, duplicates="drop") for name in numbers}
        binned = frame.assign(**deciles).astype("category")
        yield from race(path.rsplit("/", 1)[-1], frame, target, RIVALS, binned)


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # treegov logs every forced merge
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--table", nargs=2, action="append", default=[], metavar=("FILE", "TARGET"))
    print_table(["Table", "Rival", "Its time", "chaidweb", "Times faster"], races(parser.parse_args()))
