import json

from playwright.sync_api import expect

from trees.sources.examples import customers

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector("#upload").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def test_a_file_goes_from_upload_to_comparison(page, tmp_path):
    customers(20_000, seed=5).to_csv(tmp_path / "customers.csv", index=False)

    page.get_by_label("Choose a file").set_input_files(tmp_path / "customers.csv")
    expect(page.get_by_text("20,000 rows · 18 columns")).to_be_visible()
    expect(page.get_by_text("Separator “,”")).to_be_visible(timeout=1000)
    page.get_by_label("Level of household_size").select_option("nominal")
    page.get_by_role("button", name="Set up a run").click()
    expect(page.get_by_role("checkbox", name="customer_id")).not_to_be_checked()
    page.get_by_label("Target", exact=True).select_option("churned")
    page.get_by_label("Sample rate").fill("10")
    page.get_by_role("button", name="Run", exact=True).click()

    expect(page.locator(".result")).to_contain_text("Splits kept")
    expect(page.locator(".js-plotly-plot").first).to_be_attached()
    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Result as JSON").click()
    result = json.loads(download.value.path().read_text())
    assert result["full"]["tree"]["split"]["predictor"] == "contract"
    assert result["sampled"]["rows"] == 2000
    assert result["settings"]["columns"]["household_size"]["level"] == "nominal"


def test_one_click_on_an_example_reaches_its_tree_and_another_a_comparison(page):
    page.get_by_role("button", name="Grow the tree of Family survey").click()

    expect(page.locator(".result")).to_contain_text("upbringing")
    expect(page.locator(".result")).not_to_contain_text("saved no time")
    page.get_by_role("button", name="Compare with a sample").click()
    expect(page.locator(".result")).to_contain_text("Splits kept")


def test_dropped_files_that_hold_no_table_get_a_message(page):
    page.evaluate(DROP, ["empty.csv", ""])
    expect(page.get_by_role("alert")).to_have_text("The file is empty.")

    page.evaluate(DROP, ["header.csv", "a,b,c\n"])
    expect(page.get_by_role("alert")).to_contain_text("The file could not be read")
    expect(page.get_by_role("button", name="Read again")).to_be_visible()
