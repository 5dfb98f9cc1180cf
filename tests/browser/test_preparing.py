"""From a raw file to a labelled tree of chosen rows and new columns."""

import pandas as pd
from playwright.sync_api import expect

ROWS = range(900)
LOANS = pd.DataFrame(
    {
        "debt": [100 + i * 37 % 700 for i in ROWS],
        "income": [300 + i * 53 % 400 for i in ROWS],
        "home": ["own", "rent", "<b>parents</b>"] * 300,
        "opened": [f"2024-{1 + i % 12:02}-{1 + i % 25:02}" for i in ROWS],
    }
)
LOANS["bad"] = ((LOANS.debt > LOANS.income) ^ (LOANS.index % 7 == 0)).astype(int)


def test_rows_and_columns_are_clicked_together_and_the_tree_is_tested_on_a_later_period(page, tmp_path):
    LOANS.to_csv(tmp_path / "loans.csv", index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "loans.csv")
    outcome, save = (
        page.locator("[data-outcome]:visible"),
        page.get_by_role("button", name="Save", exact=True),
    )

    page.get_by_role("link", name="Choose rows").click()
    page.get_by_label("Or type").fill("hom = 'own'")
    expect(page.locator("mark")).to_have_text("hom")
    page.get_by_label("Or type").fill("home = 'own'")
    expect(page.get_by_role("checkbox", name="own")).to_be_checked()
    page.get_by_role("checkbox", name="<b>parents</b>").check()
    expect(outcome).to_contain_text("600 of 900 rows")
    save.click()

    page.get_by_role("link", name="New column").click()
    page.get_by_label("Name", exact=True).fill("load")
    page.get_by_label("Column", exact=True).select_option("debt")
    page.get_by_label("Second column").select_option("income")
    save.click()  # before the preview has come
    page.get_by_role("link", name="load", exact=True).click()
    expect(page.get_by_label("Second column")).to_have_value("income")
    expect(outcome).to_contain_text("0.3333333")
    page.get_by_role("link", name="Cancel").click()

    page.get_by_role("button", name="Edit bad").click()
    page.get_by_label("Label of 1").fill("Defaulted")
    save.click()

    page.get_by_role("button", name="Set up a run").click()
    expect(page.locator("[data-rows]")).to_contain_text("Where home IN")
    page.locator("[data-rows]").click()
    expect(outcome).to_contain_text("600 of 900 rows")
    page.locator("[data-rows]").click()
    page.get_by_label("Target", exact=True).select_option("bad")
    page.get_by_text("Further settings").click()
    page.get_by_label("Smallest child").fill("5%")
    page.get_by_label("Validation", exact=True).select_option("holdout_where")
    page.get_by_role("combobox", name="Column", exact=True).select_option("opened")
    page.get_by_label("Value", exact=True).fill("2024-10-01")
    kept_back = "150 of 600 rows are kept back"
    expect(outcome).to_contain_text(kept_back)
    page.get_by_role("button", name="Run", exact=True).click()

    expect(page.locator(".result")).to_contain_text("Defaulted")
    settings = page.request.get(f"{page.url}settings.json").json()
    assert (settings["derived"], settings["min_child"]) == ({"load": "debt / income"}, "5%")
    assert settings["holdout_where"] == "opened >= '2024-10-01'"

    page.go_back()
    expect(page.get_by_label("Value", exact=True)).to_have_value("2024-10-01")
    expect(outcome.last).to_contain_text(kept_back)
