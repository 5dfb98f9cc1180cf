"""From CHAID to another method: its form, its panel, its size, and all the methods compared."""

from playwright.sync_api import expect

from tests.browser.menus import from_menu
from tests.web.test_methods import customers


def test_a_user_switches_to_cart_picks_a_size_edits_and_compares_methods(page, tmp_path):
    customers(3000).to_csv(tmp_path / "challengers.csv", index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "challengers.csv")
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("left")
    page.get_by_text("Further settings").click()
    page.get_by_label("Smallest child").fill("20")
    page.get_by_label("Method").select_option("c45")
    expect(page.get_by_label("Prune", exact=True)).to_be_checked()
    page.get_by_label("Method").select_option("cart")
    expect(page.get_by_label("Alpha to merge")).to_be_hidden()
    page.get_by_label("Priors").select_option("by-class")
    page.get_by_label("Prior of no").fill("3")
    page.get_by_label("Prior of yes").fill("2")
    page.get_by_label("Validation", exact=True).select_option("folds")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".result")).to_be_visible()
    settings = page.request.get(f"{page.url}settings.json").json()
    assert [settings[key] for key in ("max_depth", "min_parent", "min_child", "prune")] == [5, 100, 20, False]

    page.go_back()
    expect(page.get_by_label("Prior of no")).to_have_value("3")
    expect(page.get_by_label("Greatest depth")).to_have_value("5")
    page.go_forward()
    page.get_by_role("link", name="Validation").click()
    point = page.locator("[data-picks] .trace").first.locator(".point").nth(-2)
    point.scroll_into_view_if_needed()
    point.click(force=True)
    expect(page.get_by_role("link", name="Trees")).to_have_attribute("aria-current", "page")
    assert page.request.get(f"{page.url}settings.json").json()["complexity"] > 0

    page.locator(".node-face").first.click()
    expect(page.get_by_role("heading", name="Surrogates")).to_be_visible()
    page.get_by_role("button", name="Try plan").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", name="(edited)")).to_be_visible()

    from_menu(page, "Compare")
    page.get_by_role("button", name="Compare methods").click()
    expect(page.get_by_role("region", name="Methods compared").locator("tbody tr")).to_have_count(6)
    expect(page.locator(".chart .scatterlayer .trace")).to_have_count(6)
