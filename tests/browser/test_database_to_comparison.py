from playwright.sync_api import expect

from trees.sources.examples import customers


def test_a_table_goes_from_connecting_to_comparison(page, mariadb):
    mariadb.load("customers", customers(20_000, seed=5))
    address = mariadb.address

    page.get_by_role("link", name="Connect a database").click()
    for label in ("Host", "Port", "Database", "User"):
        page.get_by_label(label, exact=True).fill(str(getattr(address, label.lower())))
    page.get_by_label("Password").fill("wrong")
    page.get_by_role("button", name="Test the connection").click()
    expect(page.get_by_role("status")).to_contain_text("password")
    page.get_by_label("Password").fill(address.password)
    page.get_by_role("button", name="Test the connection").click()
    expect(page.get_by_role("status")).to_contain_text("Connected.")
    page.get_by_role("button", name="Save and browse").click()

    page.get_by_role("link", name="customers", exact=True).click()
    expect(page.get_by_role("region", name="First rows")).to_contain_text("household_size")
    page.get_by_role("button", name="Work in place").click()
    expect(page.get_by_text("20,000 rows · 18 columns")).to_be_visible()
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("churned")
    page.get_by_label("Sample rate").fill("10")
    page.get_by_role("button", name="Run", exact=True).click()

    expect(page.locator(".result")).to_contain_text("Splits kept")
    expect(page.locator(".result")).to_contain_text("contract")
