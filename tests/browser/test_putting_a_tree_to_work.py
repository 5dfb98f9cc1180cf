import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
from openpyxl import load_workbook
from playwright.sync_api import expect


def downloaded(page, control, path):
    with page.expect_download() as download:
        control.click()
    download.value.save_as(path)
    return path


def test_a_split_is_edited_and_the_new_tree_compared_scored_and_exported(page, tmp_path):
    ages = np.tile(np.arange(100) + 0.5, 10)
    frame = pd.DataFrame({"age": ages, "retired": np.where(ages > 60, "yes", "no")})
    frame.to_csv(tmp_path / "people.csv", index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "people.csv")
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("retired")
    page.get_by_text("Further settings").click()
    page.get_by_label("Greatest depth").fill("1")
    page.get_by_role("button", name="Run", exact=True).click()

    page.locator(".node-face").first.click()
    page.get_by_role("button", name="Adjust this split").click()
    page.get_by_label("Cut points").fill("50")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("button", name="Compare with the original").click()
    expect(page.locator(".verdict-changes")).to_contain_text("split node 0 by age")
    expect(page.locator(".verdict-figures")).to_contain_text("90.0%")  # all but those in their fifties
    page.locator(".side-1 .node-face").nth(1).click()
    expect(page.locator(".panel-rule")).to_contain_text("≤ 50")

    page.get_by_role("link", name="(edited)").click()
    page.get_by_role("link", name="Score", exact=True).click()
    later = pd.DataFrame({"age": [20, 50, 55, 80], "retired": ["no", "no", "no", "yes"]})
    later.to_csv(tmp_path / "later.csv", index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "later.csv")
    expect(page.locator(".verdict-figures")).to_contain_text("75.0%")
    link = page.get_by_role("link", name="Download the scored CSV")
    predictions = pd.read_csv(downloaded(page, link, tmp_path / "scored.csv")).prediction.tolist()
    assert predictions == ["no", "no", "yes", "yes"]

    page.get_by_role("link", name="(edited)").click()
    page.get_by_role("link", name="Export", exact=True).click()
    workbook = downloaded(page, page.get_by_role("link", name=".xlsx"), tmp_path / "tree.xlsx")
    assert any("≤ 50" in str(cell) for row in load_workbook(workbook)["Segments"].values for cell in row)
    page.get_by_label("Dialect").select_option("sqlite")
    page.get_by_label("Table", exact=True).fill("later")
    rules = downloaded(page, page.get_by_role("button", name="Download .sql"), tmp_path / "tree.sql")
    with closing(sqlite3.connect(":memory:")) as database:
        later.to_sql("later", database, index=False)
        assert pd.read_sql(rules.read_text(), database).prediction.tolist() == predictions
