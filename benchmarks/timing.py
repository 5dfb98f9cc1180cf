"""Timing a call, and printing the outcome as a Markdown table."""

from statistics import median
from time import perf_counter


def seconds(call, *, repeats=9, budget=3.0):
    """The median time of `call` after one unmeasured run, repeated while the budget in seconds lasts."""
    call()
    times = []
    while len(times) < repeats and sum(times) < budget:
        start = perf_counter()
        call()
        times.append(perf_counter() - start)
    return median(times)


def duration(value):
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def print_table(header, rows):
    """Rows print as they come, so a long benchmark shows its progress."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
