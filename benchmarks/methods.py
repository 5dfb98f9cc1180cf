"""CART beside scikit-learn's, then QUEST and C4.5, and what a sample of each keeps and saves."""

import argparse
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from chaidweb import InputError, Settings, analyze
from trees.analysis.run import run_analysis
from trees.sources.frames import read_frame
from trees.sources.readers.files import read_file

DESIGNS = ("simple", "paper", "balanced")
LIMITS = {"max_depth": 5, "min_parent": 100, "min_child": 50}


def speeds(rows):
    """From a DataFrame to a tree. scikit-learn is given the float32 array that it wants."""
    frame = wide(rows, floats=True)
    frame = frame.astype(dict.fromkeys(frame.columns[1:], "float32")).astype(
        dict.fromkeys(frame.columns[1:], float)
    )
    numbers, classes = np.asfortranarray(frame.iloc[:, 1:], np.float32), frame["y"].cat.codes.to_numpy()
    rival = DecisionTreeClassifier(max_depth=5, min_samples_split=100, min_samples_leaf=50)
    theirs = seconds(lambda: rival.fit(numbers, classes), repeats=1)
    yield "scikit-learn", duration(theirs), "1"
    cart = {"method": "cart", "surrogates": 0, "min_improvement": 0}
    leaves = analyze(frame, target="y", **cart).predict(frame)["node_id"].to_numpy()
    pairs = np.unique(np.column_stack([leaves, rival.apply(numbers)]), axis=0)
    assert len(pairs) == rival.get_n_leaves() == len(np.unique(leaves)), "the leaves differ"
    for name, chosen in {
        "CART, no surrogates (the same leaves)": cart,
        "CART": {"method": "cart"},
        "QUEST": {"method": "quest"},
        "C4.5, depth 5": {"method": "c45", "max_depth": 5},
        "CART, no surrogates, 10% sample alone": {**cart, "rate": 0.1, "full": "skip"},
        "CART, 10% sample alone": {"method": "cart", "rate": 0.1, "full": "skip"},
    }.items():
        ours = seconds(partial(analyze, frame, target="y", **chosen))
        yield name, duration(ours), f"{theirs / ours:.0f}"


def outcome(table, settings, seeds):
    """Splits kept, times sooner with the drawing counted, and the points of test risk that are lost."""
    try:
        results = [run_analysis(table, settings.replace(seed=seed)) for seed in seeds]
    except InputError:
        return "collapses"
    kept = mean(each.comparison.splits_kept for each in results)
    sooner = mean(each.full.seconds["total"] / each.sampled.seconds["total"] for each in results)
    lost = mean(each.sampled.test.risk.estimate - each.full.test.risk.estimate for each in results)
    return f"{kept:.0%}, {sooner:.1f}×, {100 * lost:+.1f}"


def samples(arguments):
    tables = {
        f"{arguments.rows:,} x 20 numbers": (read_frame(wide(arguments.rows, floats=True)), "y"),
        "200,000 x 8 categories": (read_frame(wide(200_000, 8)), "y"),
        **{Path(path).name: (read_file(Path(path)), target) for path, target in arguments.table},
    }
    for name, (table, target) in tables.items():
        for method in ("cart", "quest", "c45"):
            settings = Settings(target=target, method=method, rate=0.1, holdout=0.2, **LIMITS)
            cells = (outcome(table, settings.replace(design=d), range(arguments.repeats)) for d in DESIGNS)
            yield name, settings.growing.title, *cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--table", nargs=2, action="append", default=[], metavar=("FILE", "TARGET"))
    arguments = parser.parse_args()
    print_table(["Tree", "Time", "Times as fast"], speeds(arguments.rows))
    print_table(["Table", "Method", *DESIGNS], samples(arguments))
