"""Exported rules read numbers as the training data wrote them, and misread none that is written otherwise."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pytest

from chaidweb import Result, analyze
from tests.exports import test_spss_rules as spss
from tests.exports.test_derived_rules import ENGINES
from tests.exports.test_rules import deepest, evaluate, loaded  # noqa: F401
from trees.exports.formats import FORMATS
from trees.exports.pmml.model import pmml
from trees.exports.sql.rules import sql_rules
from trees.sources.frames import read_frame
from trees.sources.store import load_table, save_table

AMOUNTS = np.arange(-500, 1500) * 1234.25
CONTINENTAL = str.maketrans(",.", ".,")
WRITERS = {
    "thousands": lambda x: f"{x:,.0f}",
    "comma": lambda x: f"{x:,.2f}".translate(CONTINENTAL),
    "dollars": lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}",
    "euros": lambda x: f"{x:,.2f} EUR".replace(",", "\u202f").replace(".", ",").replace("-", "−"),
    "percent": lambda x: f"{x:.2f} %",
    "ledger": lambda x: f"{abs(x):,.2f}{'-' * int(x < 0)}",
    "swiss": lambda x: f"CHF {x:,.2f}".replace(",", "'"),
}
TEXTS = pd.DataFrame({name: list(map(write, AMOUNTS)) for name, write in WRITERS.items()})
NUMBERS = pd.DataFrame(dict.fromkeys(WRITERS, AMOUNTS)).assign(thousands=AMOUNTS.round())
CLASSES = np.array(list("abcde"))[np.arange(2000) // 400]
needs_pspp = pytest.mark.skipif(not shutil.which("pspp"), reason="PSPP is not installed")


def grown(frame, **settings):
    result = analyze(frame.assign(y=CLASSES), target="y", screen_predictors=False, **settings)
    assert len(result.tree.leaves) >= 5
    return Result.from_dict(json.loads(json.dumps(result.to_dict())))


@cache
def results():
    """A tree on each way of writing, one with surrogates, and two on derived columns."""
    # A row that `where` leaves out keeps this column text.
    words = TEXTS[["dollars"]].assign(dollars=TEXTS.dollars.where(np.arange(2000) != 1, "unknown"))
    return [
        *(grown(TEXTS[[name]]) for name in WRITERS),
        grown(TEXTS, method="cart"),
        grown(TEXTS, derived={"total": "comma + dollars"}, predictors=["total"]),
        grown(words, derived={"copy": "TRIM(dollars)"}, predictors=["copy"], where="dollars <> 'unknown'"),
    ]


@pytest.mark.parametrize("n_rows", [10, 2000, 70_000])
@pytest.mark.parametrize("source", ["csv", "parquet", "sqlite"])
def test_every_source_tells_formatted_numbers_from_plain_ones(source, n_rows, tmp_path):
    amounts = np.resize(np.arange(n_rows) * 1001.0, max(n_rows, 200))
    ways = {"plain": "{:.1f}", "thousands": "{:,.0f}", "percent": "{:.0f}%"}
    frame = pd.DataFrame({name: list(map(way.format, amounts)) for name, way in ways.items()})
    frame["y"], data = amounts > np.median(amounts), tmp_path / f"rows.{source}"
    if source == "sqlite":
        with closing(sqlite3.connect(data)) as connection:
            frame.to_sql("rows", connection, index=False)
    else:
        getattr(frame, f"to_{source}")(data, index=False)

    result = analyze(data, target="y", predictors=list(ways), max_depth=1)

    assert [each.is_formatted for each in result.tree.predictors] == [False, True, True]


def test_a_stored_dataset_keeps_which_numbers_were_formatted(tmp_path):
    save_table(read_frame(TEXTS[["dollars"]].assign(plain=AMOUNTS)), tmp_path / "table")

    assert [each.is_formatted for each in load_table(tmp_path / "table").fields.values()] == [True, False]


def some(frame):
    """Every ninth row, with gaps."""
    frame = frame[::9].reset_index(drop=True)
    frame.loc[7::20] = None
    return frame


def leaves_in_sql(execute, dialect, result, table, id_position):
    rows = sorted(execute(sql_rules(result, dialect, table)), key=lambda row: row[id_position])
    return [row[-2 - len(result.tree.target.labels) - bool(result.settings.where)] for row in rows]


@pytest.mark.parametrize("engine", ENGINES)
def test_sql_gives_formatted_text_the_leaves_of_the_numbers_that_it_spells(request, engine):
    for table, frame in (("as_texts", some(TEXTS)), ("as_numbers", some(NUMBERS))):
        dialect, execute = loaded(request, engine, table, frame.assign(id=range(len(frame))))
        chosen = results()[: None if table == "as_texts" else -1]
        for result in chosen[2:4] if engine == "spark" else chosen:  # which takes seconds for each
            expected = result.predict(some(TEXTS)).node_id.tolist()
            assert leaves_in_sql(execute, dialect, result, table, len(WRITERS)) == expected
    for result in results()[:-1]:
        assert result.predict(NUMBERS).equals(result.predict(TEXTS))


@pytest.mark.parametrize("engine", ENGINES)
def test_sql_gives_no_leaf_to_text_that_is_written_otherwise(request, engine):
    days = pd.date_range("2020-01-01", periods=2000)
    cases = {  # by column: what it was trained on, and then three texts that can be read and four others
        "plain": (AMOUNTS, ["12.5", " -3e2", "n/a", "2,283", "$5", "12abc", "1.2.3"]),
        "thousands": (TEXTS.thousands, ["12,34,567", "1e-3", "US$ 5", "1,5", "1.234,5", "5K", "65+"]),
        "comma": (TEXTS.comma, ["1.234", "-,5", "?", "12.5", "1,234.5", "0.123", "<5"]),
        "day": (days, ["2021-02-03", "2024-02-03 10:00:00", "", "01/02/2024", "3.2.21", "1 Feb 2021", "5"]),
    }
    frame = pd.DataFrame({name: texts for name, (_, texts) in cases.items()})
    dialect, execute = loaded(request, engine, "otherwise", frame.assign(id=range(7)))
    for name, (known, _) in cases.items():
        result = grown(pd.DataFrame({name: known}))
        readable = [result.predict(frame[[name]][i : i + 1]).node_id.item() for i in range(3)]

        assert leaves_in_sql(execute, dialect, result, "otherwise", 4) == [*readable, *[None] * 4], name


def test_the_deepest_tree_on_formatted_numbers_fits_sqlites_parser(request):
    plain, new, expected = deepest()
    formatted = json.loads(json.dumps(plain.to_dict()).replace('"notation": null', '"notation": ","'))
    dialect, execute = loaded(request, "sqlite", "deep", new)

    found = leaves_in_sql(execute, dialect, Result.from_dict(formatted), "deep", new.shape[1] - 1)

    assert found == expected.node_id.tolist()


def test_pmml_takes_formatted_text_and_doubles(evaluate):  # noqa: F811
    for result in results():
        document, expected = pmml(result), result.predict(some(TEXTS)).node_id.tolist()
        for frame in (TEXTS,) if result.settings.where else (TEXTS, NUMBERS):
            names, rows = evaluate(document, some(frame))
            assert pd.DataFrame(rows, columns=names).node_id.astype(int).tolist() == expected


def test_pmml_gives_no_leaf_to_text_that_is_written_otherwise(evaluate):  # noqa: F811
    for result, texts in zip(results(), (["5", "1,5", "5K"], ["5", "1.234", "1,234.5"]), strict=False):
        names, rows = evaluate(pmml(result), pd.DataFrame({result.tree.order[0]: texts}))

        assert pd.DataFrame(rows, columns=names).prediction.notna().tolist() == [True, False, False]


@needs_pspp
@pytest.mark.parametrize("name", WRITERS)
def test_spss_reads_a_derived_text_as_the_number_that_it_spells(name, tmp_path):
    frame = ("#" + TEXTS[[name]]).set_axis(["coded"], axis=1)
    result = grown(frame, derived={"amount": "SUBSTRING(coded, 2, 30)"}, predictors=["amount"])

    spss.check(result, frame[::9], tmp_path)


@needs_pspp
def test_spss_stops_at_a_string_variable_in_place_of_numbers(tmp_path):
    data = 'DATA LIST LIST /thousands (A12).\nBEGIN DATA\n"2,283"\nEND DATA.\n'
    (tmp_path / "run.sps").write_bytes(data.encode() + FORMATS["sps"].write(results()[0]))

    done = subprocess.run(["pspp", "run.sps"], cwd=tmp_path, capture_output=True, text=True, timeout=60)

    assert done.returncode
    assert "error" in done.stdout
