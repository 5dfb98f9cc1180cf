from playwright.sync_api import expect

from tests.browser.menus import from_menu
from trees.sources.examples import customers


def test_a_sample_is_judged_audited_and_verified(page, tmp_path):
    customers(20_000, seed=5).to_csv(tmp_path / "customers.csv", index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "customers.csv")
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("churned")
    page.get_by_label("Sample rate").fill("10")
    page.get_by_label("Full tree").select_option("skip")
    page.get_by_text("Further settings").click()
    page.get_by_label("Sampling design").select_option("simple")
    page.get_by_role("button", name="Run", exact=True).click()

    page.get_by_role("button", name="Outline").click()
    expect(page.locator(".node .whisker").first).to_be_visible()
    expect(page.locator(".node .basis").first).to_contain_text("recurs")
    page.locator(".node-face").nth(1).click()
    expect(page.locator(".panel")).to_contain_text("The 95% interval for")

    from_menu(page, "Sample audit")
    page.get_by_role("button", name="Audit the sample").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the sample").click()
    assert len(download.value.path().read_bytes().splitlines()) == 2001

    page.get_by_role("link", name="Trees").click()
    page.get_by_role("button", name="Verify", exact=True).click()
    expect(page.locator(".verdict")).to_contain_text("now exactly the full tree")
