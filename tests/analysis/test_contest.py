import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chaidweb import Settings, analyze, compare_methods
from chaidweb.cli import main
from trees.analysis.run import prepare
from trees.growing.settings import overridden
from trees.sources.data import as_source
from trees.sources.opening import open_source
from trees.tree.paired import paired_p


def table(n=3000, seed=0):
    random = np.random.default_rng(seed)
    x, z = random.random(n), random.random(n)
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "band": np.where((x > 0.35) & (x < 0.45), "in", "out"),
            "noisy": np.where(random.random(n) < 0.2 + 0.4 * x + 0.3 * z, "a", "b"),
            "coin": random.choice(["a", "b"], n),
            "amount": 3 * x + z + random.normal(0, 1, n),
        }
    )


@pytest.mark.parametrize("target", ["noisy", "amount"])
def test_the_paired_test_is_that_of_each_rows_losses(target):
    frame = table(600)
    common = {"target": target, "predictors": ["x", "z"], "method": "cart", "max_depth": 1}
    first, second = (analyze(frame, common, first_split=name).tree for name in "xz")

    def losses(tree, name):
        low, high = map(tree.prediction, tree.leaves)
        predicted = np.where(frame[name] <= tree.root.split.route.rules[0].cuts[0], low, high)
        return (frame[target] - predicted) ** 2 if target == "amount" else (frame[target] != predicted) * 1.0

    gaps = losses(first, "x") - losses(second, "z")
    with open_source(frame) as source:
        rows = prepare(as_source(source, Settings(**common)), Settings(**common), {}, lambda *_: None)[1]
        crossed = rows.cross(*([leaf.path for leaf in tree.leaves] for tree in (first, second)))

    assert paired_p(first, second, crossed) == pytest.approx(
        stats.chi2.sf(gaps.sum() ** 2 / (gaps**2).sum(), 1)
    )


def test_no_method_wins_on_noise():
    compared = compare_methods(table(), target="coin", predictors=["x", "z"])

    assert (compared.winner, len(compared.entries), compared.test_rows) == (None, 6, 900)
    assert not any(entry.is_beaten for entry in compared.entries)


def test_exact_thresholds_beat_deciles_on_a_band_between_them():
    compared = compare_methods(table(), target="band", predictors=["x", "z"])

    beaten = {entry.method for entry in compared.entries if entry.is_beaten}
    assert beaten >= {"chaid", "exhaustive", "park-cho"}
    assert not beaten & {"cart", "c45"}
    assert compared.winner is None


def test_a_method_that_beats_all_others_is_named():
    frame = table().assign(step=lambda rows: 10.0 * (rows.x > 0.35) + rows.z / 100)

    compared = compare_methods(frame, target="step", predictors=["x"])

    assert compared.winner == "cart"
    assert {entry.method for entry in compared.entries} == {"chaid", "exhaustive", "park-cho", "cart"}
    assert math.isclose(compared.entries[0].gains[-1], 1)


def test_the_command_line_switches_an_old_file_to_another_method_and_compares(tmp_path, capsys):
    data, old = str(tmp_path / "rows.csv"), tmp_path / "old.json"
    table(600).to_csv(data, index=False)
    old.write_text(
        json.dumps(Settings(target="noisy", predictors=["x"], min_child=9, alpha_merge=0.2).to_dict())
    )

    assert main(["analyze", data, "--settings", str(old), "--method", "cart", "--json"]) == 0
    settings = json.loads(capsys.readouterr().out)["settings"]
    assert (settings["max_depth"], settings["min_child"]) == (5, 9)
    assert main(["compare-methods", data, "--settings", str(old)]) == 0
    assert "QUEST" in capsys.readouterr().out


def test_a_complexity_turns_pruning_on_and_stays_with_its_method():
    pruned = overridden(Settings(target="y", method="cart").to_dict(), {"complexity": 0.1})
    switched = Settings.parse(overridden(pruned, {"method": "quest"}))

    assert (pruned["prune"], switched.prune, switched.complexity) == (True, True, None)
