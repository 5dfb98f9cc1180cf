"""A predictor of 5,000 postcodes: how long its tree takes, and how soon Ctrl-C stops it."""

import argparse
import signal
import threading
from functools import partial
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.timing import duration, print_table, seconds
from chaidweb import analyze

# A name, the target's classes and level, and other settings.
CASES = (
    ("2 classes", 2, "nominal", {}),
    ("50 classes", 50, "nominal", {}),
    ("50 classes, likelihood ratio", 50, "nominal", {"statistic": "likelihood-ratio"}),
    ("50 classes, exhaustive", 50, "nominal", {"method": "exhaustive"}),
    ("ordinal, 5 classes", 5, "ordinal", {}),
    ("ordinal, 11 classes", 11, "ordinal", {}),
    ("scale", 0, "scale", {}),
)
MOMENTS = (0.1, 0.3, 0.5, 0.7)  # of Ctrl-C, as shares of the whole run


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


def seconds_to_stop(run, after):
    """From Ctrl-C until `run` has ended. It is repeated, so that the signal cannot miss it."""
    timer = threading.Timer(after, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    start = perf_counter()
    try:
        timer.start()
        while True:
            run()
    except KeyboardInterrupt:
        return perf_counter() - start - after


def timings(rows, seed):
    for name, classes, level, chosen in CASES:
        times, waits = [], []
        # Where the postcode splits the root, each child has few. Where it does not, every node has them all.
        for pull in (1, 0):
            frame = with_postcode(rows, 5000, classes, pull, seed)
            settings = {"predictors": list(frame.columns[:-1]), "columns": {"y": {"level": level}}, **chosen}
            run = partial(analyze, frame, target="y", **settings)
            times.append(seconds(run, repeats=3))
            waits += [seconds_to_stop(run, moment * times[-1]) for moment in MOMENTS]
        yield name, *map(duration, times), duration(max(waits))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts deaf to it
    print_table(
        ["Target", "They split the root", "They never split", "Longest wait after Ctrl-C"],
        timings(arguments.rows, arguments.seed),
    )
