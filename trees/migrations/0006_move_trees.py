"""Release 0.1 kept a run's result in four tables, and that of an experiment's row in one packed field.

This migration changes no table, which MySQL could not undo. If it is cut off, it can be run again.
"""

import json
import zlib
from collections.abc import Iterator
from typing import Any

from django.db import migrations

KINDS = ("full", "sampled")


def move_trees_of_runs(apps: Any, schema_editor: Any) -> None:
    runs, trees, candidates, timings = (
        apps.get_model("trees", name).objects for name in ("Run", "Tree", "Rivals", "Timing")
    )
    for run in sorted(set(trees.values_list("run", flat=True))):
        result = runs.values_list("summary", flat=True).get(pk=run) | {"seconds": {}} | dict.fromkeys(KINDS)
        for tree in trees.filter(run=run):
            result[tree.kind] = tree.content | {"seconds": {}}
            by_node = dict(candidates.filter(tree=tree).values_list("node", "candidates"))
            for node in walk(tree.content["tree"]):
                node["candidates"] = by_node.get(node["id"], [])
        for timing in timings.filter(run=run).order_by("pk"):
            (result[timing.kind] if timing.kind else result)["seconds"][timing.stage] = timing.seconds
        store(apps, result, None, run_id=run)


def move_trees_of_experiments(apps: Any, schema_editor: Any) -> None:
    """A sampled row was stored without its full tree, which is that of the last full row before it."""
    trials = apps.get_model("trees", "Trial").objects.exclude(packed=None)
    full = None
    for trial in list(trials.order_by("experiment_id", "position").values_list("pk", flat=True)):
        result = json.loads(zlib.decompress(trials.values_list("packed", flat=True).get(pk=trial)))
        is_sampled = result["sampled"] is not None
        tree, size = store(apps, result, full if is_sampled else None, trial_id=trial)
        trials.filter(pk=trial).update(size=size)
        if not is_sampled:
            full = tree


def store(apps: Any, result: dict[str, Any], partner: Any, **holder: int) -> tuple[Any, int]:
    """The last tree stored, and the bytes that all of them take."""
    trees, candidates = (apps.get_model("trees", name) for name in ("StoredTree", "NodeCandidates"))
    kinds = [kind for kind in KINDS if result[kind]]
    size = 0
    for kind in kinds:
        by_node = {
            node["id"]: pack(found)
            for node in walk(result[kind]["tree"])
            if (found := node.pop("candidates"))
        }
        content = pack(result[kind])
        summary = pack(result | dict.fromkeys(KINDS)) if kind == kinds[-1] else None
        tree = trees.objects.create(kind=kind, content=content, summary=summary, partner=partner, **holder)
        rows = (candidates(tree=tree, node=node, content=packed) for node, packed in by_node.items())
        candidates.objects.bulk_create(rows, batch_size=20)
        size += sum(map(len, (content, summary or b"", *by_node.values())))
        partner = tree
    return tree, size


def pack(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), level=1)


def walk(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for child in node["children"]:
        yield from walk(child)


def move_trees(apps: Any, schema_editor: Any) -> None:
    """One operation, and so one transaction."""
    move_trees_of_runs(apps, schema_editor)
    move_trees_of_experiments(apps, schema_editor)


class Migration(migrations.Migration):
    dependencies = [("trees", "0005_one_store_of_trees")]

    operations = [migrations.RunPython(move_trees)]
