"""From a file to a tree, against pandas reading it; and the memory that reading takes."""

import argparse
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from chaidweb import analyze

# In a process of its own, where reading a tiny file first pays for what every reading needs.
MEASURE = """
import re, sys
from trees.sources.readers.files import read_file
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
read_file(sys.argv[1])
before = peak()
read_file(sys.argv[2])
print(before, peak())
"""


def files(folder, rows, seed):
    """A name, a path, and how pandas reads it."""
    table, as_categories = wide(rows, seed=seed), partial(pd.read_csv, dtype="category")
    table.to_csv(path := folder / "wide.csv", index=False)
    yield f"CSV, {rows:,} x 20", path, as_categories
    lines = path.read_text().split("\n", 10)
    lines[9] = lines[9].rpartition(",")[0]
    path.write_text("\n".join(lines))
    yield "the same with a short row", path, as_categories
    wide(rows // 4, seed=seed, floats=True).to_csv(path, index=False, float_format="%.6f")
    yield f"CSV of floats, {rows // 4:,} x 20", path, pd.read_csv
    order = np.random.default_rng(seed).permutation(3 * rows).tolist()
    path.write_text("id,x,y\n" + "".join(f"ID{i:07},{i % 2},{i % 3}\n" for i in order))
    yield f"CSV with identifiers, {3 * rows:,} x 3", path, pd.read_csv
    table.to_parquet(path := folder / "wide.parquet")
    yield f"Parquet, {rows:,} x 20", path, pd.read_parquet
    table[: rows // 50].to_excel(path := folder / "wide.xlsx", index=False, engine="xlsxwriter")
    yield f"xlsx, {rows // 50:,} x 20", path, partial(pd.read_excel, engine="calamine")
    codes = table[: rows // 10].apply(lambda column: column.cat.codes).astype(float)
    labels = {name: dict(enumerate(table[name].cat.categories)) for name in table}
    pyreadstat.write_sav(codes, path := folder / "wide.sav", variable_value_labels=labels)
    yield f"sav, {rows // 10:,} x 20", path, pd.read_spss
    pyreadstat.write_dta(codes, path := folder / "wide.dta", variable_value_labels=labels)
    yield f"dta, {rows // 10:,} x 20", path, pd.read_stata
    pyreadstat.write_xport(codes, path := folder / "wide.xpt", file_format_version=5)
    yield f"SAS transport, {rows // 10:,} x 20", path, pd.read_sas


def unpacked_size(path):
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    return path.stat().st_size


def measure(name, path, read_with_pandas):
    ours = seconds(lambda: analyze(path, target="y"), repeats=3, budget=1)
    theirs = seconds(lambda: read_with_pandas(path), repeats=3, budget=1)
    (tiny := path.with_name("tiny.csv")).write_text("a,b\nx,1\ny,2\n")
    command = [sys.executable, "-c", MEASURE, tiny, path]
    before, after = map(int, subprocess.run(command, capture_output=True, check=True).stdout.split())
    megabytes = (f"{size / 1e6:.0f}" for size in (unpacked_size(path), before, after - before))
    return name, duration(ours), duration(theirs), f"{ours / theirs:.2f}", *megabytes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            [
                "File",
                "To a tree",
                "pandas reads it",
                "Ratio",
                "Unpacked, MB",
                "Base, MB",
                "Peak above base, MB",
            ],
            (measure(*file) for file in files(Path(scratch), arguments.rows, arguments.seed)),
        )
