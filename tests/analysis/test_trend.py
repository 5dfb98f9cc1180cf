import json
import math

import numpy as np
import pandas as pd
import pytest
from lxml import html
from scipy import stats

import chaidweb
from chaidweb.cli import main
from trees.scoring.moves import means_p, proportions_p
from trees.tree.summary import Summary

RATES = {"a": 0.56, "b": 0.3, "c": 0.1}


def exactly(sizes, rates=RATES):
    """Rows in which each plan has just this size and this rate."""
    rows = [
        (plan, "yes" if i < round(n * rates[plan]) else "no") for plan, n in sizes.items() for i in range(n)
    ]
    return pd.DataFrame(rows, columns=["plan", "left"])


def even(n, rates=RATES):
    return exactly(dict.fromkeys(rates, n), rates)


def moved(result, frame):
    return chaidweb.monitor(result, {"later": frame}).waves[0].moves.moved


@pytest.fixture(scope="module")
def result():
    return chaidweb.analyze(even(1000), target="left")


def test_a_fall_in_one_rate_is_flagged_though_no_size_has_changed(result):
    waves = {"March": even(300), "April": even(300, RATES | {"a": 0.22}), "May": even(300)[["plan"]]}

    march, april, may = chaidweb.monitor(result, waves).to_dict()["waves"]

    assert [each["rate"]["moved"] for each in march["segments"] + april["segments"]] == [0, 0, 0, 1, 0, 0]
    assert april["segments"][0]["rate"] == {"training": 0.56, "value": 0.22, "moved": True}
    assert april["psi"] == pytest.approx(0)
    scores, left = waves["April"].plan.map(RATES), waves["April"].left == "yes"
    auc = stats.mannwhitneyu(scores[left], scores[~left]).statistic / left.sum() / (~left).sum()
    assert (april["gini"], april["rate"]) == pytest.approx((2 * auc - 1, left.mean()))
    assert (may["gini"], may["segments"][0]["rate"]) == (None, None)


def test_a_move_must_be_beyond_chance_and_large_enough():
    large = chaidweb.analyze(even(30_000), target="left")

    assert moved(large, even(9, RATES | {"a": 0.22})) == []  # large, but two rows of nine
    assert moved(large, even(30_000, RATES | {"a": 0.53})) == []  # certain, but slight
    assert moved(large, even(30_000, RATES | {"c": 0.13})) == [3]
    assert moved(large, exactly({"a": 1000, "b": 1500, "c": 2000})) == [1, 3]
    assert moved(large, exactly({"a": 500, "b": 500})) == [1, 2, 3]


def test_uneven_weights_widen_what_chance_can_do():
    weighted = chaidweb.analyze(even(1000).assign(w=1.0), target="left", weight="w")
    later = even(300, RATES | {"a": 0.22}).assign(w=1.0)
    assert moved(weighted, later) == [1]

    later.loc[[0, 298, 299, 300, 301], "w"] = 1000.0
    assert moved(weighted, later) == []


def test_waves_of_one_population_are_seldom_flagged():
    rng = np.random.default_rng(0)

    def drawn(n):
        group = rng.integers(12, size=n)
        return pd.DataFrame({"x": group, "y": rng.random(n) < 0.04 + 0.08 * group})

    result = chaidweb.analyze(drawn(20_000), target="y")
    trend = chaidweb.monitor(result, {str(i): drawn(400) for i in range(100)})

    assert len(result.tree.leaves) >= 10
    assert sum(bool(wave.moves.moved) for wave in trend.waves) <= 9


def test_the_tests_agree_with_scipy():
    assert proportions_p(0.5, 1000, 0.42, 500) == pytest.approx(
        stats.chi2_contingency([[500, 500], [210, 290]]).pvalue
    )
    welch = stats.ttest_ind_from_stats(10, 2, 80, 11, 3, 25, equal_var=False).pvalue
    assert means_p(Summary(80, (), 10, 2, 80), Summary(25, (), 11, 3, 25)) == pytest.approx(welch)


def test_a_mean_that_moves_is_flagged(tmp_path):
    rng = np.random.default_rng(1)

    def drawn(b):
        return pd.DataFrame({"plan": ["a", "b"] * 500, "spend": rng.normal(np.tile([10, b], 500), 2)})

    trend = chaidweb.monitor(chaidweb.analyze(drawn(20), target="spend"), {"1": drawn(20), "2": drawn(17)})
    chaidweb.write_monitoring(trend, tmp_path / "report.html")

    assert [wave.moves.moved for wave in trend.waves] == [[], [2]]
    assert "Its mean fell from" in (tmp_path / "report.html").read_text()


def test_the_command_writes_a_report_in_the_users_words_that_needs_no_other_file(tmp_path, capsys):
    columns = {"plan": {"title": "Tariff", "labels": {"a": "<script>A</script>"}}}
    result = chaidweb.analyze(even(1000), target="left", columns=columns)
    (tmp_path / "result.json").write_text(json.dumps(result.to_dict()))
    even(300).to_csv(tmp_path / "march.csv", index=False)
    even(300, RATES | {"a": 0.22}).to_csv(tmp_path / "april.csv", index=False)
    paths = [str(tmp_path / name) for name in ("result.json", "march.csv", "april.csv", "report.html")]

    assert main(["monitor", *paths[:3], "--out", paths[3]]) == 0

    page = html.parse(paths[3]).getroot()
    for text in (capsys.readouterr().out, page.text_content()):
        assert "1 of 3 segments has moved since training" in text
        assert "Tariff: <script>A</script> (node 1). Its rate fell from 56.0% to 22.0%." in text
    assert "▼ 22.0%" in page.xpath("//td[@class='weak']/text()")
    assert not page.xpath("//script | //*[@src or @href]")


def test_a_wave_that_cannot_be_scored_is_named(result):
    with pytest.raises(chaidweb.InputError, match=r"Wave “May”: .*plan"):
        chaidweb.monitor(result, {"April": even(10), "May": even(10)[["left"]]})


def test_the_next_wave_is_aligned_though_it_has_other_labels(result, tmp_path, capsys):
    _, same = chaidweb.next_wave(result, even(500).assign(unused=[0, 1, 2] * 500))
    assert (same.alignment.verdict, same.rows, same.scores.agreement) == ("identical", 1500, 1)

    frame = even(500, {"a": 0.1, "b": 0.3, "c": 0.1, "new": 0.9})
    later, compared = chaidweb.next_wave(result, frame)

    assert (len(later.tree.leaves), compared.alignment.root.status) == (3, "regrouped")
    old, new = (each.predict(frame).prediction for each in (result, later))
    assert compared.scores == pytest.approx([(old == other).mean() for other in (new, frame.left)] + [0.85])

    (tmp_path / "result.json").write_text(json.dumps(result.to_dict()))
    frame.to_csv(tmp_path / "later.csv", index=False)
    assert main(["next-wave", str(tmp_path / "result.json"), str(tmp_path / "later.csv")]) == 0
    assert "inner nodes differ" in capsys.readouterr().out


def test_cut_points_that_part_the_rows_alike_count_as_kept():
    def drawn(seed):
        x = np.random.default_rng(seed).random(4000)
        return pd.DataFrame({"x": x, "y": x > 0.5})

    first = chaidweb.analyze(drawn(0), target="y", method="cart", max_depth=1)
    later, compared = chaidweb.next_wave(first, drawn(1))

    assert not math.isclose(*(each.tree.root.split.route.rules[0].cuts[0] for each in (first, later)))
    assert compared.alignment.verdict == "identical"
