"""The engine on stored tables: sampled against full, memory, and how time grows with a table's shape."""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median

import numpy as np
import pandas as pd

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from chaidweb import Settings, analyze
from trees.analysis.run import run_analysis
from trees.sources.frames import read_frame
from trees.sources.store import load_table, save_table

BASE = {"rows": 100_000, "predictors": 20, "categories": 8, "classes": 2, "max_depth": 3}
CHANGES = {
    "rows": (1_000, 10_000, 100_000, 1_000_000, 10_000_000),
    "predictors": (4, 10, 100, 1_000),
    "categories": (100, 1_000),
    "classes": (5, 20),
    "max_depth": (5, 8),
}


def shapes(seed):
    for name, values in CHANGES.items():
        before = None
        for value in values:
            shape = BASE | {name: value}
            depth = shape.pop("max_depth")
            frame = wide(seed=seed, **shape)
            taken = seconds(lambda f=frame, d=depth: analyze(f, target="y", max_depth=d), budget=1)
            is_tenfold = before and value == 10 * before[0]
            yield name, f"{value:,}", duration(taken), f"{taken / before[1]:.1f}" if is_tenfold else ""
            before = value, taken


def sampled_against_full(folder, repeats):
    table = load_table(folder)
    run_analysis(table, Settings(target="y", rate=0.01))
    for rate in (0.01, 0.1):
        results = [run_analysis(table, Settings(target="y", rate=rate, seed=seed)) for seed in range(repeats)]
        full = median(result.full.seconds["total"] for result in results)
        total, grow = (median(r.sampled.seconds[stage] for r in results) for stage in ("total", "grow"))
        kept = mean(result.comparison.splits_kept for result in results)
        ratios = (f"{full / taken:.1f}" for taken in (total, grow))
        yield f"{rate:.0%}", duration(full), duration(total), duration(grow), *ratios, f"{kept:.0%}"


def _peak_bytes():
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def _in_a_fresh_process(folder):
    """Both trees' times, and the peak memory before and after them, mapped pages included."""
    analyze(wide(50_000), target="y", rate=0.1)
    base = _peak_bytes()
    result = run_analysis(load_table(folder), Settings(target="y", rate=0.01))
    return result.full.seconds["total"], result.sampled.seconds["total"], base, _peak_bytes()


def memory(folders):
    for rows, folder in folders.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            full, sampled, base, peak = pool.submit(_in_a_fresh_process, folder).result()
        codes = sum(column.data.nbytes for column in load_table(folder).columns.values())
        sizes = (f"{size / 1e6:,.0f} MB" for size in (codes, base))
        yield f"{rows:,}", duration(full), duration(sampled), *sizes, f"{(peak - base) / codes:.2f}"


def repeated(frame, times):
    columns = {
        name: pd.Categorical.from_codes(np.tile(column.cat.codes, times), dtype=column.dtype, validate=False)
        for name, column in frame.items()
    }
    return pd.DataFrame(columns, copy=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--rows", type=int, default=10_000_000, help="the largest table has ten times as many"
    )
    arguments = parser.parse_args()
    print_table(["Changed", "To", "Time", "Against a tenth"], shapes(arguments.seed))
    with tempfile.TemporaryDirectory() as root:
        frame = wide(arguments.rows, seed=arguments.seed)
        folders = {len(frame) * times: Path(root) / str(times) for times in (1, 10)}
        for rows, folder in folders.items():
            save_table(read_frame(repeated(frame, rows // len(frame))), folder)
        header = ["Rate", "Full", "Sampled", "Once drawn", "Times sooner", "Once drawn", "Splits kept"]
        print_table(header, sampled_against_full(folders[len(frame)], repeats=9))
        print_table(
            ["Rows", "Full", "1% sample", "Codes", "Constant", "Peak above it / codes"], memory(folders)
        )
