"""Scoring a million rows in memory, against growing their tree."""

from functools import partial

import numpy as np

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from chaidweb import analyze
from trees.scoring.scored import score
from trees.sources.frames import read_frame

ROWS = 1_000_000


def cases():
    frame = wide(ROWS)
    yield "categorical", frame, 3
    yield "categorical", frame, 6
    noise = np.random.default_rng(0).normal(size=ROWS)
    yield "scale target", frame.assign(y=frame["y"].cat.codes + noise), 3
    yield "floats", wide(ROWS, floats=True), 3


def timed(name, frame, depth):
    grow = partial(analyze, frame, target="y", max_depth=depth)
    result = grow()
    calls = (grow, partial(result.predict, frame), lambda: score(result, read_frame(frame)))
    return name, depth, *(duration(seconds(call, budget=1)) for call in calls)


if __name__ == "__main__":
    header = ["Table", "Depth", "`analyze`", "`predict`", "Leaves and summary"]
    print_table(header, (timed(*case) for case in cases()))
