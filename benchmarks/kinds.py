"""Each kind of tree against the plain one, on the same predictors."""

import argparse

import numpy as np
import pandas as pd

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from chaidweb import analyze


def kinds(rows, seed):
    plain, random = wide(rows, seed=seed), np.random.default_rng(seed)
    graded = wide(rows, seed=seed, classes=5)
    amount = graded["y"].cat.codes + random.normal(size=rows)
    many = pd.Categorical.from_codes(random.integers(1000, size=rows), [f"z{i:04}" for i in range(1000)])
    yield "plain", plain, {}
    yield "exhaustive", plain, {"method": "exhaustive"}
    yield "likelihood ratio", plain, {"statistic": "likelihood-ratio"}
    yield "re-splitting", plain, {"resplit": True}
    yield "frequencies", plain.assign(f=random.integers(1, 4, rows)), {"frequency": "f"}
    yield "survey weights", plain.assign(w=random.uniform(0.5, 2, rows)), {"weight": "w"}
    yield "scale target", plain.assign(y=amount), {}
    yield "ordinal target, 5 classes", graded, {"columns": {"y": {"level": "ordinal"}}}
    yield "one more predictor, of 1,000 categories", plain.assign(many=many), {}
    yield "hold-out", plain, {"holdout": 0.3}
    yield "10 folds", plain, {"folds": 10}


def timings(rows, seed):
    first = None
    for name, frame, chosen in kinds(rows, seed):
        taken = seconds(lambda frame=frame, chosen=chosen: analyze(frame, target="y", **chosen), repeats=15)
        first = first or taken
        yield name, duration(taken), f"{taken / first:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print_table(["Tree", "Time", "Against plain"], timings(arguments.rows, arguments.seed))
