"""Copies what lists show from each run's settings and stored tree. If it is cut off, it can be run again."""

import json
import zlib
from contextlib import suppress
from typing import Any

from django.db import migrations


def n_leaves(node: dict[str, Any]) -> int:
    return sum(map(n_leaves, node["children"])) or 1


def copy_figures(apps: Any, schema_editor: Any) -> None:
    runs, trees = (apps.get_model("trees", name).objects for name in ("Run", "StoredTree"))
    for pk in list(runs.values_list("pk", flat=True)):
        figures = {"method": runs.values_list("settings", flat=True).get(pk=pk).get("method", "chaid")}
        stored = trees.filter(run=pk).last() or trees.filter(trial__run=pk).last()
        if stored:
            with suppress(zlib.error, ValueError, KeyError):  # a damaged tree must not stop the upgrade
                grown = json.loads(zlib.decompress((stored.partner or stored).content))
                test = grown["test"] or {}
                figures |= {f"test_{key}": test.get(key) for key in ("accuracy", "auc", "r_squared")}
                figures["n_leaves"] = n_leaves(grown["tree"])
        runs.filter(pk=pk).update(**figures)


class Migration(migrations.Migration):
    dependencies = [("trees", "0012_names_and_figures_of_runs")]

    operations = [migrations.RunPython(copy_figures, migrations.RunPython.noop)]
