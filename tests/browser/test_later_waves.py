import pandas as pd
import pyreadstat
from playwright.sync_api import expect

from tests.browser.test_putting_a_tree_to_work import downloaded


def write_wave(path, rates):
    rows = [(plan, "yes" if i < 5 * rate else "no") for plan, rate in rates.items() for i in range(500)]
    pd.DataFrame(rows, columns=["plan", "left"]).to_csv(path, index=False)
    return path


def test_a_tree_is_followed_over_two_waves_and_grown_again(page, tmp_path):
    rates = {"basic": 56, "plus": 30, "gold": 10}
    page.get_by_label("Choose a file").set_input_files(write_wave(tmp_path / "winter.csv", rates))
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("left")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".node-face").first).to_be_visible()
    run = page.url
    for name, basic in (("spring.csv", 53), ("summer.csv", 22)):
        page.goto(f"{run}score/")
        page.get_by_label("Choose a file").set_input_files(
            write_wave(tmp_path / name, rates | {"basic": basic})
        )
        expect(page.locator(".verdict")).to_be_visible()

    expect(page.get_by_text("▼ 22.0%")).to_be_visible()
    scores = downloaded(page, page.get_by_role("link", name=".sav"), tmp_path / "scores.sav")
    assert pyreadstat.read_sav(scores)[0].groupby("plan").probability_yes.first()["basic"] == 0.56
    report = downloaded(page, page.get_by_role("link", name="monitoring report"), tmp_path / "report.html")
    assert "Its rate fell from 56.0% to 22.0%." in report.read_text()

    page.get_by_role("button", name="Grow the tree again on this table").click()
    expect(page.locator(".verdict-figures")).to_contain_text("66.7%")  # predicted alike: all but basic
