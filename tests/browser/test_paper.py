from playwright.sync_api import expect


def test_one_click_repeats_the_paper_and_a_row_opens_its_comparison(page):
    page.get_by_role("button", name="Run the experiments").click()

    expect(page.get_by_role("heading", level=2)).to_have_text(["1,383 rows", "100,000 rows", "200,000 rows"])
    expect(page.locator(".chart.js-plotly-plot")).to_have_count(9)
    expect(page.locator("tr.full").nth(1)).to_contain_text("95.4 s")
    page.get_by_role("link", name="40%").first.click()
    expect(page.locator(".result")).to_contain_text("of 1,383 rows")
