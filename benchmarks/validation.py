"""What validating costs: many folds with and without frequencies, and the memory of a very large tree."""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from time import perf_counter

import numpy as np

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from chaidweb import analyze

LARGE_TREE = {"max_depth": 12, "min_parent": 20, "min_child": 8, "alpha_split": 0.5, "bonferroni": False}
RUNS = {
    "plain": {},
    "2 folds": {"folds": 2},
    "hold-out": {"holdout": 0.3},
    "a 50% sample, compared": {"rate": 0.5},
}


def many_folds(seed):
    frame, plain = wide(200_000, seed=seed), None
    for name, most in (("none", 0), ("1 to 5", 5), ("1 to 1,000", 1000)):
        counts = np.random.default_rng(seed).integers(1, most + 1, len(frame)) if most else None
        table, chosen = (frame.assign(n=counts), {"frequency": "n"}) if most else (frame, {})
        taken = seconds(partial(analyze, table, target="y", folds=100, **chosen), repeats=1)
        plain = plain or taken
        yield name, duration(taken), f"{taken / plain:.1f}"


def large_tree(seed, chosen):
    """The nodes, seconds and peak megabytes of one run, which must have its process to itself."""
    frame = wide(170_000, seed=seed, classes=4)
    analyze(frame.head(1000), target="y")
    start = perf_counter()
    result = analyze(frame, target="y", **LARGE_TREE, **chosen)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return len(result.tree.nodes), perf_counter() - start, peak


def large_trees(seed):
    plain = None
    for name, chosen in RUNS.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            n_nodes, taken, peak = pool.submit(large_tree, seed, chosen).result()
        plain = plain or peak
        yield name, f"{n_nodes:,}", duration(taken), f"{peak:,.0f} MB", f"{peak / plain:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print_table(["Run", "Nodes", "Time", "Peak memory", "Against plain"], large_trees(seed))
    print_table(["Frequencies", "100 folds", "Against none"], many_folds(seed))
