"""Verifying, intervals and the adviser, on fresh `wide` tables."""

import argparse
from statistics import mean, median

import numpy as np

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table
from chaidweb import Settings, analyze
from trees.analysis.run import prepare
from trees.sources.frames import read_frame
from trees.sources.memory.source import MemorySource


def verifying(make, seeds):
    frames = [make(1_000_000, seed=seed) for seed in seeds]
    for depth in (3, 6):
        plain = [analyze(frame, target="y", max_depth=depth).full for frame in frames]
        guided = [
            analyze(frame, target="y", max_depth=depth, rate=0.1, full="verify").full for frame in frames
        ]
        scans = (f"{mean(grown.scans for grown in some):.2f}" for some in (guided, plain))
        times = (duration(median(grown.seconds["total"] for grown in some)) for some in (guided, plain))
        yield depth, *scans, *times


def covered(frame, **chosen):
    """For each estimated node, whether its interval holds the full data's first class share, or mean."""
    tree = analyze(frame, target="y", full="skip", **chosen).tree
    _, population = prepare(MemorySource(read_frame(frame)), Settings(target="y"), {}, lambda *_: None)
    for node in tree.nodes:
        if node.bounds:
            true = population.schema.summary(population.cross([node.path], [()]).totals[0].tolist())
            low, high = node.bounds[0]
            yield low <= (true.counts[0] / true.n if true.counts else true.mean) <= high


def coverage(make, seeds):
    frames = {seed: make(300_000, seed=seed) for seed in seeds}
    noise = np.random.default_rng(0).normal(size=300_000)
    scales = {seed: frame.assign(y=frame["y"].cat.codes + noise / 2) for seed, frame in frames.items()}
    for target, tables in (("classes", frames), ("scale", scales)):
        for design, rate, depth in (
            ("balanced", 0.1, 6),
            ("balanced", 0.01, 4),
            ("simple", 0.1, 3),
            ("simple", 0.01, 3),
        ):
            chosen = {"design": design, "rate": rate, "max_depth": depth}
            hits = [hit for seed, frame in tables.items() for hit in covered(frame, seed=seed, **chosen)]
            yield target, design, f"{rate:.0%}", depth, len(hits), f"{mean(hits):.1%}" if hits else ""


def advising(make, seeds):
    for rows, predictors in ((100_000, 8), (300_000, 20), (1_000_000, 20)):
        results = [
            analyze(make(rows, predictors, seed), target="y", rate="auto", seed=seed) for seed in seeds
        ]
        met = sum(result.comparison.splits_kept >= 0.95 for result in results)
        wrong = sum(
            result.advice.recommendation != "full"
            and result.sampled.seconds["total"] > result.full.seconds["total"]
            for result in results
        )
        rate = median(result.advice.rate for result in results)
        yield f"{rows:,} x {predictors}", f"{rate * 100:g}%", f"{met} of {len(results)}", wrong


def report(make, seeds):
    header = ["Depth", "Scans, verifying", "Scans, plain", "Sample and verify", "Plain"]
    print_table(header, verifying(make, seeds[:6]))
    print_table(["Target", "Design", "Rate", "Depth", "Estimated nodes", "Covered"], coverage(make, seeds))
    print_table(
        ["Table", "Median rate advised", "Kept 95% or more", "Slower way advised"], advising(make, seeds)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--repeats", type=int, default=20)
    arguments = parser.parse_args()
    report(wide, range(arguments.seed, arguments.seed + arguments.repeats))
