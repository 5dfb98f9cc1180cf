"""The share of the full tree's splits that each design keeps, and the sampled tree's size, over seeds."""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks.tables import wide
from benchmarks.timing import print_table
from chaidweb import InputError, Settings
from trees.analysis.run import run_analysis
from trees.sources.frames import read_frame
from trees.sources.readers.files import read_file

DESIGNS = ("simple", "paper", "balanced")


def kept_and_size(table, settings):
    """A design that collapses keeps nothing."""
    try:
        result = run_analysis(table, settings)
    except InputError:
        return 0.0, 0.0
    return result.comparison.splits_kept, len(result.sampled.tree.nodes) / len(result.tree.nodes)


def study(name, tables, target, rates):
    """`tables` maps each seed to its table."""
    for rate in rates:
        cells = []
        for design in DESIGNS:
            chosen = Settings(target=target, rate=rate, design=design)
            kept, sizes = zip(
                *(kept_and_size(t, chosen.replace(seed=s)) for s, t in tables.items()), strict=True
            )
            cells.append(f"{mean(kept):.0%}")
        yield name, f"{rate:.0%}", *cells, f"{mean(sizes):.2f}"


def studies(arguments):
    seeds = range(arguments.seed, arguments.seed + arguments.repeats)
    for rows, predictors in ((200_000, 8), (300_000, 20), (1_000_000, 20)):
        tables = {seed: read_frame(wide(rows, predictors, seed)) for seed in seeds}
        yield from study(f"wide, {rows:,} x {predictors}", tables, "y", (0.1, 0.01))
    for path, target in arguments.table:
        yield from study(Path(path).name, dict.fromkeys(seeds, read_file(Path(path))), target, (0.1,))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--table", nargs=2, action="append", default=[], metavar=("FILE", "TARGET"))
    print_table(["Table", "Rate", *DESIGNS, "Nodes, balanced / full"], studies(parser.parse_args()))
