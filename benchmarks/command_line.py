"""Each command from the start of its process to the end, on a small CSV and a large Parquet file."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table
from trees.exports.formats import FORMATS

CHAIDWEB = [sys.executable, "-m", "chaidweb"]
YARDSTICK = "import pandas, scipy.stats"
# Name, rows, predictors and the sample's rate.
FILES = [("small.csv", 1_000, 4, 0.5), ("large.parquet", 1_000_000, 20, 0.1)]


def timed(command, out=subprocess.DEVNULL, env=None):
    start = perf_counter()
    ended = subprocess.run(list(map(str, command)), stdout=out, stderr=subprocess.PIPE, text=True, env=env)
    if ended.returncode:
        sys.exit(f"{command} failed:\n{ended.stderr}")
    return perf_counter() - start


def write_table(path, rows, predictors, seed):
    """`wide`, with the further columns that the kinds of tree need. Gives the predictors' names."""
    frame, random = wide(rows, predictors, seed), np.random.default_rng(seed)
    amount = (frame["y"].cat.codes + random.normal(size=rows)).round(2)
    further = {"amount": amount, "grade": amount.round().clip(-1, 3), "times": random.integers(1, 4, rows)}
    table = frame.assign(**further, weight=random.uniform(0.5, 2, rows).round(2))
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
    else:
        table.to_parquet(path)
    return list(frame.columns[1:])


def commands(path, predictors, rate):
    """Each feature's arguments."""

    def with_settings(name, command="analyze", **settings):
        file = path.with_name(f"{path.stem} {name}.json")
        file.write_text(json.dumps({"target": "y", "predictors": predictors} | settings))
        return name, [command, path, "--settings", file]

    result, out = path.with_suffix(".json"), path.with_name("out")
    name, plain = with_settings("analyze")
    with result.open("w") as file:
        timed([*CHAIDWEB, *plain, "--json"], file)
    yield "inspect", ["inspect", path]
    yield name, plain
    yield with_settings("exhaustive", method="exhaustive")
    yield with_settings("likelihood ratio, re-splitting", statistic="likelihood-ratio", resplit=True)
    yield with_settings("frequencies and survey weights", frequency="times", weight="weight")
    yield with_settings("scale target", target="amount")
    yield with_settings("ordinal target", target="grade", columns={"grade": {"level": "ordinal"}})
    for design in ("balanced", "simple"):
        yield with_settings(f"both trees, {design}", rate=rate, design=design)
    # With many predictors its cells are too small to give any rows.
    few = predictors[:3]
    yield with_settings("both trees, paper, 3 predictors", rate=rate, design="paper", predictors=few)
    yield with_settings("verify", rate=rate, full="verify")
    name, sweep = with_settings("sweep of 6 draws", "sweep")
    yield name, [*sweep, "--rates", f"{rate},{rate / 2}", "--designs", "balanced", "--repeats", 3]
    yield with_settings("hold-out", holdout=0.3)
    yield with_settings("10 folds", folds=10)
    yield with_settings("edit", edits=[{"node": 0, "action": "split", "predictor": predictors[1]}])
    yield "score", ["score", result, path, "--out", out]
    for each in FORMATS:
        yield f"export {each}", ["export", result, "--format", each, "--out", out]


def start_up(analyze):
    """They take turns, so that other work on the machine falls on all alike."""
    rivals = {
        f'python -c "{YARDSTICK}"': [sys.executable, "-c", YARDSTICK],
        "chaidweb --help": [*CHAIDWEB, "--help"],
        "chaidweb analyze small.csv": [*CHAIDWEB, *analyze],
    }
    rounds = [[timed(command) for command in rivals.values()] for _ in range(3)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for name, taken in zip(rivals, medians, strict=True):
        yield f"`{name}`", duration(taken), f"{taken / medians[0]:.2f}"


def first_trees(analyze):
    """As after installing: nothing is compiled yet."""
    for method in ("chaid", "cart", "quest", "c45"):
        with TemporaryDirectory() as cache:
            taken = timed(
                [*CHAIDWEB, *analyze, "--method", method], env=os.environ | {"NUMBA_CACHE_DIR": cache}
            )
        yield method, duration(taken)


def main(folder, seed, every_kind):
    columns = [
        dict(commands(folder / name, write_table(folder / name, rows, predictors, seed), rate))
        for name, rows, predictors, rate in FILES
    ]
    small = columns[0]

    def cell(column, name):
        # On the small file, every kind of run is the same start-up and a few milliseconds.
        if column is small and column[name][0] == "analyze" and name != "analyze" and not every_kind:
            return ""
        return duration(timed([*CHAIDWEB, *column[name]]))

    print_table(["Start-up, median of 3", "Time", "Against the imports"], start_up(small["analyze"]))
    print_table(["First tree after installing, run once", "Time"], first_trees(small["analyze"]))
    print_table(
        ["Command, run once", *(f"{name}, {rows:,} x {predictors}" for name, rows, predictors, _ in FILES)],
        ((name, *(cell(column, name) for column in columns)) for name in small),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--every-kind", action="store_true", help="of run, on the small file too")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        main(Path(folder), arguments.seed, arguments.every_kind)
