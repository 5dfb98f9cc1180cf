"""From a raw file to a credit policy, without leaving the product."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_putting_a_tree_to_work import downloaded

BAD_IN_100 = {"A": 2, "B": 10, "C": 30, "D": 60}


def loans(bad_in_100):
    """400 loans of each grade. The worse the grade, the lower the income."""
    grades, place = np.repeat(list(bad_in_100), 400), np.arange(1600)
    is_bad = place % 100 < pd.Series(grades).map(bad_in_100)
    income = 80 - 10 * (place // 400) + place * 7 % 20
    return pd.DataFrame({"grade": grades, "income": income, "outcome": np.where(is_bad, "bad", "good")})


def test_a_file_becomes_a_credit_policy_with_its_sql_and_its_monitoring(page, tmp_path):
    frame = loans(BAD_IN_100)
    frame.to_csv(tmp_path / "loans.csv", index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "loans.csv")
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("outcome")
    page.locator("input[name=predictors][value=income]").uncheck()
    page.get_by_role("button", name="Run", exact=True).click()

    expect(page.locator(".result-tabs")).to_be_visible()
    page.get_by_role("link", name="Segments", exact=True).click()
    page.get_by_text("Choose columns").click()
    page.get_by_role("checkbox", name="income").check()
    page.get_by_role("button", name="Profile the segments").click()
    means = page.locator(".heat-map tbody tr").last.locator("td")
    expect(means).to_have_text(["74.5", "▼ 59.5 80", "▼ 69.5 93", "▲ 79.5 107", "▲ 89.5 120"])

    page.get_by_role("link", name="Decision", exact=True).click()
    page.get_by_label("If it is “good”").fill("100")
    page.get_by_label("If it is “bad”").fill("-500")
    page.get_by_role("button", name="Work out the profit").click()
    # Grade A earns 392 × 100 - 8 × 500, and grade B 360 × 100 - 40 × 500.
    expect(page.locator(".decision-summary")).to_contain_text("of “bad” of 6.0%, earn 51,200")
    page.locator(".chart").first.locator(".point").first.click(force=True)
    expect(page.locator(".decision-summary")).to_contain_text("chosen cut-off selects 1 of 4")
    page.get_by_role("button", name="Take the best cut-off").click()
    page.get_by_role("button", name="Select down to node 3").click()
    expect(page.get_by_label("Select at most")).to_have_value("75")
    policy = np.where(frame.grade == "D", "reject", "select").tolist()

    page.get_by_role("link", name="Export", exact=True).click()
    page.get_by_label("Dialect").select_option("sqlite")
    rules = downloaded(page, page.get_by_role("button", name="Download .sql"), tmp_path / "policy.sql")
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        assert pd.read_sql(rules.read_text(), database).decision.tolist() == policy

    page.get_by_role("link", name="Score", exact=True).click()
    loans(BAD_IN_100 | {"B": 35}).to_csv(tmp_path / "next year.csv", index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "next year.csv")
    link = page.get_by_role("link", name="Download the scored CSV")
    assert pd.read_csv(downloaded(page, link, tmp_path / "scored.csv")).decision.tolist() == policy

    report = downloaded(page, page.get_by_role("link", name="monitoring report"), tmp_path / "report.html")
    assert all(said in report.read_text() for said in ("next year", "10.0%", "35.0%"))  # grade B's bad rate
