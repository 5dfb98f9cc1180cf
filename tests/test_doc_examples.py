"""The manual's commands and examples run, on the table that the tutorial makes."""

import json
import re
import shlex
import sqlite3
from contextlib import closing, redirect_stdout
from pathlib import Path

import pytest

from chaidweb import analyze
from chaidweb.cli import main, make_parser
from tests.test_docs import PAGES, ROOT


def blocks(page, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def run_command(line):
    command, _, out = line.partition(" > ")
    arguments = shlex.split(command, comments=True)[1:]
    if "://" in command or arguments[0] in ("serve", "web", "worker", "link", "manage"):
        make_parser().parse_args(arguments)  # it needs a server, or is one
        return
    with Path(out or "printed.txt").open("w", encoding="utf-8") as file, redirect_stdout(file):
        assert main(arguments) == 0, line


def run_block(language, text, names):
    if language == "python":
        exec(text, names)
    elif language == "json":
        if "target" in (settings := json.loads(text)):
            assert analyze("customers.csv", settings).tree.root.split
    else:
        for line in re.findall(r"^chaidweb .*", text, re.MULTILINE):
            run_command(line)


@pytest.fixture
def names(tmp_path, monkeypatch):
    """What the pages assume: `frame`, customers.csv, shop.sqlite, settings.json and result.json."""
    monkeypatch.chdir(tmp_path)
    names = {}
    run_block(*blocks(ROOT / "docs/tutorial.md", "python")[0], names)
    with closing(sqlite3.connect("shop.sqlite")) as connection:
        names["frame"].to_sql("customers", connection, index=False)
    Path("settings.json").write_text(blocks(ROOT / "docs/settings.md", "json")[0][1])
    run_command("chaidweb analyze customers.csv --target churned --json > result.json")
    return {"frame": names["frame"]}


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if re.search(r'^(chaidweb |```python)|"target":', page.read_text(), re.MULTILINE)
    ],
    ids=lambda page: page.name,
)
def test_a_pages_examples_run(page, names):
    for language, text in blocks(page, "sh|python|json"):
        run_block(language, text, names)
