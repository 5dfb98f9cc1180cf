import json
import subprocess
import sys

import pytest

from chaidweb.cli import main
from tests.tables import counted


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    counted({("서울", "yes"): 90, ("서울", "no"): 10, ("b", "yes"): 20, ("b", "no"): 80}).to_csv(
        path, index=False
    )
    return str(path)


def test_analyze_prints_the_tree_for_people(table, capsys):
    assert main(["analyze", table, "--target", "y", "--rate", "0.5"]) == 0

    assert "x: 서울" in capsys.readouterr().out


def test_a_flag_overrides_the_settings_file(table, tmp_path, capsys):
    file = tmp_path / "settings.json"
    file.write_text(json.dumps({"target": "y", "max_depth": 2, "min_child": 7}))

    main(["analyze", table, "--settings", str(file), "--max-depth", "0", "--no-bonferroni", "--json"])

    settings = json.loads(capsys.readouterr().out)["settings"]
    assert (settings["max_depth"], settings["min_child"], settings["bonferroni"]) == (0, 7, False)


def test_inspect_counts_each_label(table, capsys):
    main(["inspect", table, "--json"])
    assert json.loads(capsys.readouterr().out)["columns"][1]["counts"] == {"yes": 110, "no": 90}

    main(["inspect", table])
    assert "yes (110), no (90)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "'target' is required"),
        (["--target", "y", "--rate", "ten"], "'rate'"),
        (["--target", "y", "--settings", "absent.json"], "absent.json"),
        (["--target", "y", "--encoding", "klingon"], "klingon"),
    ],
)
def test_bad_input_exits_with_one_line(table, capsys, arguments, message):
    assert main(["analyze", table, *arguments]) == 1

    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err


def test_help_imports_none_of_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "chaidweb", "analyze", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--max-depth" in done.stdout
    assert "argparse" in imported
    assert not imported & {"pandas", "scipy", "numpy", "numba", "django"}


@pytest.mark.parametrize(
    ("command", "out", "message"),
    [
        ("analyze", "table.csv", "would overwrite the data"),
        ("analyze", "given.json", "would overwrite the settings"),
        ("score", "table.csv", "would overwrite the data"),
        ("score", "given.json", "would overwrite the result"),
        ("export", "given.json", "would overwrite the result"),
        *((command, "absent/out", "does not exist") for command in ("analyze", "score", "export")),
        *((command, ".", "is a folder") for command in ("analyze", "score", "export")),
    ],
)
def test_no_command_writes_over_its_input_or_to_nowhere(table, tmp_path, capsys, command, out, message):
    given = tmp_path / "given.json"
    given.write_text(json.dumps({"target": "y", "rate": 0.5}))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    arguments = {
        "analyze": [table, "--settings", str(given), "--sample-out"],
        "score": [str(given), table, "--out"],
        "export": [str(given), "--format", "svg", "--out"],
    }

    assert main([command, *arguments[command], str(tmp_path / out)]) == 1

    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
