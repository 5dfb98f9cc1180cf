"""Full and sampled trees in place, on a throw-away MariaDB or PostgreSQL server."""

import argparse
import tracemalloc
from itertools import product
from statistics import mean, median

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table
from chaidweb import Settings
from tests.servers import MariaDB, PostgreSQL
from trees.analysis.run import run_analysis
from trees.sources.sql.connect import open_session
from trees.sources.sql.source import SqlSource

SERVERS = {"mariadb": MariaDB, "postgresql": PostgreSQL}


def run(server, table, route=None, **chosen):
    with open_session(server.address) as session:
        source = SqlSource(session, session.relation(table, None), route=route)
        return run_analysis(source, Settings(target="y", **chosen))


def routes(server, table):
    for route in ("count", "stream", None):
        result = run(server, table, route)
        taken = duration(result.full.seconds["total"])
        yield route or "chosen by trial", duration(result.seconds["read"]), taken, result.full.scans


def rates(server, tables, repeats):
    for (name, table), rate in product(tables.items(), (0.1, 0.01)):
        results = [run(server, table, "stream", rate=rate, seed=seed) for seed in range(repeats)]
        full, sampled = (median(getattr(r, k).seconds["total"] for r in results) for k in ("full", "sampled"))
        read = median(result.seconds["read"] for result in results)
        kept = mean(result.comparison.splits_kept for result in results)
        ratios = f"{full / sampled:.1f}", f"{(read + full) / (read + sampled):.1f}"
        yield name, f"{rate:.0%}", duration(sampled), duration(full), *ratios, f"{kept:.0%}"


def verifying(server, table):
    for depth in (3, 6):
        plain = run(server, table, max_depth=depth).full
        advised = run(server, table, max_depth=depth, rate="auto", full="skip").advice
        guided = run(server, table, max_depth=depth, rate=0.1, full="verify").full
        yield (
            depth,
            duration(guided.seconds["total"]),
            duration(plain.seconds["total"]),
            advised.recommendation,
        )


def memory(server, tables):
    """With a sample of one size, whatever the table's."""
    for rows, table in tables.items():
        tracemalloc.start()
        run(server, table, rate=5000 / rows)
        yield f"{rows:,}", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
        tracemalloc.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=SERVERS, default="mariadb")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    frame, few = wide(arguments.rows, seed=arguments.seed), arguments.rows // 4
    with SERVERS[arguments.engine]() as server:
        tables = {few: server.load("part", frame[:few]), len(frame): server.load("whole", frame)}
        print_table(["Route", "Looking at the columns", "Full tree", "Scans"], routes(server, "whole"))
        keyed = server.load("keyed", frame.reset_index(names="id"), {"id": "INTEGER PRIMARY KEY"})
        header = ["Key", "Rate", "Sampled", "Full", "Times sooner", "With the look", "Splits kept"]
        print_table(header, rates(server, {"integer": keyed, "none": "whole"}, arguments.repeats))
        print_table(["Depth", "Sample 10% and verify", "Plain", "Advice"], verifying(server, "whole"))
        print_table(["Rows", "Peak memory allocated"], memory(server, tables))
