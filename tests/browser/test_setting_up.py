import json

from playwright.sync_api import expect

VISITS = "visits,upgraded\n" + "daily,yes\nnever,no\nweekly,yes\nweekly,no\n" * 200


def test_labels_are_reordered_and_a_run_takes_costs_and_a_holdout(page, tmp_path):
    (tmp_path / "visits.csv").write_text(VISITS)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "visits.csv")
    page.get_by_label("Level of visits").select_option("ordinal")
    page.get_by_role("button", name="Set order").click()
    page.locator(".grip", has_text="weekly").drag_to(page.locator(".grip", has_text="daily"))
    for _ in range(2):
        page.get_by_label("Move never up").press("Enter")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("upgraded")
    page.get_by_text("Further settings").click()
    page.get_by_label("Cost of predicting no for yes").fill("5")
    page.get_by_label("Validation", exact=True).select_option("holdout")
    page.get_by_label("Hold-out (%)").fill("25")
    expect(page.get_by_label("Sample rate")).to_have_value("")  # a sample would save no time
    page.get_by_role("button", name="Run", exact=True).click()

    expect(page.locator(".result")).to_be_visible()
    settings = json.loads(page.request.get(f"{page.url}settings.json").text())
    assert settings["columns"]["visits"]["order"] == ["never", "weekly", "daily"]
    assert settings["costs"] == [{"actual": "yes", "predicted": "no", "cost": 5}]
    assert settings["holdout"] == 0.25


def test_the_run_form_keeps_its_values_while_the_targets_order_is_changed(page, tmp_path):
    (tmp_path / "visits.csv").write_text(VISITS)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "visits.csv")
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("visits")
    page.get_by_label("Its level").select_option("ordinal")
    page.get_by_label("Sample rate").fill("40")

    with page.expect_popup() as opened:
        page.get_by_role("link", name="Change the order").click()
    opened.value.get_by_label("Move never up").click()
    with opened.value.expect_navigation():
        opened.value.get_by_role("button", name="Save").click()
    page.evaluate("dispatchEvent(new Event('focus'))")  # a headless page never loses the focus

    expect(page.locator("#target-order li")).to_have_text(["never", "daily", "weekly"])
    expect(page.get_by_label("Sample rate")).to_have_value("40")


def test_going_back_to_the_run_form_keeps_the_targets_level_and_costs(page, tmp_path):
    (tmp_path / "marks.csv").write_text(
        "side,mark\n" + "".join(f"{'ab'[i % 2]},{i % 10}\n" for i in range(200))
    )
    page.get_by_label("Choose a file").set_input_files(tmp_path / "marks.csv")
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("mark")
    page.get_by_label("Its level").select_option("ordinal")
    expect(page.locator("#target-order li")).to_have_count(10)
    page.get_by_text("Further settings").click()
    page.get_by_label("Class of interest").select_option("4")
    for actual in "12":
        page.get_by_label("Actual class").last.select_option(actual)
        page.get_by_label("Predicted class").last.select_option("0")
        page.get_by_label("Cost", exact=True).last.fill("5")
        page.get_by_role("button", name="Add a cost").click()

    def run():
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.locator(".result")).to_be_visible()
        return page.request.get(f"{page.url}settings.json").json()

    first = run()
    page.go_back()

    assert (first["columns"]["mark"]["level"], first["focus"], len(first["costs"])) == ("ordinal", "4", 2)
    assert run() == first
