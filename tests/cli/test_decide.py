import json
from pathlib import Path

import pandas as pd
import pytest

from chaidweb.cli import main
from tests.tables import counted


@pytest.fixture
def files(tmp_path, capsys):
    table, result = tmp_path / "table.csv", tmp_path / "result.json"
    frame = counted({("a", "yes"): 90, ("a", "no"): 10, ("b", "yes"): 20, ("b", "no"): 80})
    frame.assign(wage=range(200)).to_csv(table, index=False)
    main(["analyze", str(table), "--target", "y", "--predictors", "x", "--json"])
    result.write_text(capsys.readouterr().out)
    return str(table), str(result)


def test_analyze_prints_the_profit_and_the_best_cut_off(files, capsys):
    main(
        ["analyze", files[0], "--target", "y", "--predictors", "x", "--profit", "yes=10", "--profit", "no=-5"]
    )

    assert "earn 850.00, against 650.00 for selecting all" in capsys.readouterr().out


def test_totals_have_the_decimals_of_the_largest(files, capsys):
    main(["decide", files[1], "--profit", "yes=20", "--profit", "no=-20"])

    assert "earn 1,600, against 400 for selecting all" in capsys.readouterr().out


def test_a_cut_off_set_afterwards_reaches_the_scores(files, tmp_path, capsys):
    table, result = files
    assert main(["decide", result]) == 1
    main(["decide", result, "--profit", "yes=10", "--profit", "no=-5", "--cutoff", "1", "--out", result])
    assert "The best would select 50.0% and earn 850.00" in capsys.readouterr().out

    main(["decide", result, "--cutoff", "best", "--out", result, "--json"])

    assert [row["mean_profit"] for row in json.loads(capsys.readouterr().out)] == [8.5, -2]
    main(["score", result, table, "--out", str(tmp_path / "scored.csv")])
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert set(zip(scored.x, scored.decision, strict=True)) == {("a", "select"), ("b", "reject")}


def test_a_profile_is_printed_and_saved_with_the_result(files, capsys):
    table, result = files

    main(["profile", result, table, "--columns", "wage, x", "--out", result])
    assert "49.5 (50) ▼" in capsys.readouterr().out
    main(["profile", result, table, "--columns", "wage", "--json"])

    assert sorted(row["value"] for row in json.loads(capsys.readouterr().out)) == [49.5, 149.5]
    assert len(json.loads(Path(result).read_text())["profile"]["columns"]) == 2
