"""What a run's times say, in words."""

from trees.analysis.result import Result
from trees.reports.origins import FIRST_LOOK, FULL, SAMPLED
from trees.reports.trust import TIMING_NOISE, is_verified
from trees.reports.wording import (
    duration,
    number,
)


def times_ready(result: Result) -> dict[str, float]:
    """The seconds until each tree was ready, if a first look came before the others."""
    names = {"first_look": FIRST_LOOK, "sampled": SAMPLED, "full": FULL}
    ready = {name: result.ready[key] for key, name in names.items() if key in result.ready}
    return ready if FIRST_LOOK in ready and len(ready) > 1 else {}


def verified_time_note(result: Result) -> str:
    return "The full tree’s total includes the sampled tree that guided it." if is_verified(result) else ""


def shared_time_note(result: Result) -> str:
    """The stages that count towards no tree's time; empty if none was timed."""
    stages = {
        "read": "reading",
        "prepare": "preparing",
        "compile": "compiling",
        "advise": "advising",
        "trust": "checking the estimates",
        "compare": "comparing",
        "validate": "validating",
        "stability": "resampling",
    }
    spent = [
        f"{stages.get(key, key)} {duration(s)}" for key, s in (result.seconds or {}).items() if s >= 1e-4
    ]
    times = "the total time" if times_ready(result) else "these times"
    return f"Not counted in {times}: {', '.join(spent)}." if spent else ""


def time_saved(result: Result) -> str:
    """By how much sampling was quicker; empty if it was not, or there is nothing to compare."""
    if not (result.full and result.sampled) or is_verified(result):
        return ""
    full, sampled = result.full.seconds["total"], result.sampled.seconds["total"]
    if not 0 < sampled * TIMING_NOISE < full:
        return ""
    return f"The sampled tree came {number(round(full / sampled, 1))} times as fast as the full tree."
