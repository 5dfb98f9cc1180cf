"""axe finds nothing serious on the main pages."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.showing import show_result
from tests.results import compared
from trees.sources.examples import customers


def faults(page):
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [
        f"{page.url}: {rule['id']}: {node['html'][:160]}"
        for rule in found
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"][:3]
    ]


def test_the_way_from_a_file_to_a_tree_and_its_tabs(page, tmp_path):
    customers(2_000, seed=5).iloc[:, :8].join(customers(2_000, seed=5)["churned"]).to_csv(
        tmp_path / "customers.csv", index=False
    )
    found = faults(page)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "customers.csv")
    expect(page.get_by_role("button", name="Set up a run")).to_be_visible()
    found += faults(page)
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("churned")
    page.get_by_label("Validation", exact=True).select_option("holdout")
    found += faults(page)
    page.get_by_role("button", name="Run", exact=True).click()
    page.locator(".node-face").first.click()
    expect(page.locator("#panel-title")).to_be_visible()
    found += faults(page)

    tabs = [link.get_attribute("href") for link in page.locator(".result-tabs a").all()]
    assert len(tabs) == 6
    for address in [*tabs[1:], f"{tabs[0]}compare/", "/runs/", "/datasets/"]:
        page.goto(address)
        found += faults(page)
    assert found == []


def test_two_trees_in_both_views(page):
    show_result(page, compared()).first.wait_for()
    found = faults(page)
    page.get_by_role("button", name="Outline").click()
    assert found + faults(page) == []
