"""Each kind of tree against the plain one, on the same predictors; and trees with thousands of postcodes."""

import argparse
from functools import partial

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


def with_postcode(rows, categories, classes, pull, seed):
    """Uneven postcodes and three small predictors. `pull` is how far postcodes move the target."""
    random = np.random.default_rng(seed)
    sizes = random.lognormal(0, 1.2, categories)
    codes, others = random.choice(categories, rows, p=sizes / sizes.sum()), random.integers(4, size=(3, rows))
    score = (
        pull * random.normal(size=categories)[codes] + 0.3 * others.sum(axis=0) + random.logistic(size=rows)
    )
    frame = pd.DataFrame({f"x{i}": pd.Categorical(each.astype(str)) for i, each in enumerate(others)})
    postcode = pd.Categorical.from_codes(codes, [f"z{i:04}" for i in range(categories)])
    return frame.assign(postcode=postcode, y=pd.qcut(score, classes, labels=False) if classes else score)


def postcode_timings(rows, seed):
    """Where the postcode splits the root, each child has few. Where it does not, every node has them all."""
    for name, classes, level, chosen in [
        ("2 classes", 2, "nominal", {}),
        ("50 classes", 50, "nominal", {}),
        ("50 classes, likelihood ratio", 50, "nominal", {"statistic": "likelihood-ratio"}),
        ("50 classes, exhaustive", 50, "nominal", {"method": "exhaustive"}),
        ("ordinal target, 5 classes", 5, "ordinal", {}),
        ("scale target", 0, "scale", {}),
    ]:
        cells = []
        for pull in (1, 0):
            frame = with_postcode(rows, 5000, classes, pull, seed)
            settings = {"predictors": list(frame.columns[:-1]), "columns": {"y": {"level": level}}, **chosen}
            cells.append(duration(seconds(partial(analyze, frame, target="y", **settings))))
        yield name, *cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--postcode-rows", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print_table(["Tree", "Time", "Against plain"], timings(arguments.rows, arguments.seed))
    print_table(
        ["5,000 postcodes", "They split the root", "They never split"],
        postcode_timings(arguments.postcode_rows, arguments.seed),
    )
