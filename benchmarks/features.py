"""Designs, verify, audit, sweep, an edit and each export, from Python."""

import argparse
from functools import partial

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from chaidweb import analyze, audit, sweep
from trees.exports.formats import FORMATS

# Rows, predictors and the sample's rate.
SHAPES = [(1_000, 4, 0.5), (1_000_000, 20, 0.1)]
DESIGNS = ("balanced", "simple")


def calls(frame, rate):
    grow = partial(analyze, frame, target="y")
    yield "full tree", grow
    derived = {"same": "x001 = x002", "group": "CASE WHEN x003 = 'c0000' THEN 'first' ELSE x003 END"}
    yield (
        "full tree, a filter and two derived columns",
        partial(grow, where="x000 <> 'c0001'", derived=derived),
    )
    for design in DESIGNS:
        yield f"sampled tree alone, {design}", partial(grow, rate=rate, design=design, full="skip")
    # With many predictors its cells are too small to give any rows.
    paper = {"design": "paper", "predictors": ["x000", "x001", "x002"]}
    yield "sampled tree alone, paper, 3 predictors", partial(grow, rate=rate, full="skip", **paper)
    yield "both trees, compared", partial(grow, rate=rate)
    yield "verify", partial(grow, rate=rate, full="verify")
    yield "audit", partial(audit, frame, grow(rate=rate))
    varied = {"rates": [rate, rate / 2], "designs": DESIGNS, "repeats": 3}
    yield "sweep of 12 draws", partial(sweep, frame, target="y", **varied)
    yield "edit", partial(grow, edits=[{"node": 0, "action": "split", "predictor": "x001"}])


def features(seed):
    columns = [dict(calls(wide(rows, predictors, seed), rate)) for rows, predictors, rate in SHAPES]
    for name in columns[0]:
        yield name, *(duration(seconds(column[name], budget=0.5)) for column in columns)


def exports(results):
    for each in FORMATS.values():
        taken = (seconds(partial(each.write, result), budget=0.3) for result in results)
        yield each.title, *map(duration, taken)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print_table(["Feature", *(f"{n:,} x {p}, rate {rate:.0%}" for n, p, rate in SHAPES)], features(seed))
    frame = wide(1_000_000, seed=seed)
    results = [analyze(frame, target="y", max_depth=depth) for depth in (3, 6)]
    print_table(["Export", *(f"{len(result.tree.nodes):,} nodes" for result in results)], exports(results))
