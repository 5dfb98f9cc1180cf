"""Typing errors, Back, a second tab, a double click and a lost connection lose nothing."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_steering import grow

MOODS = pd.DataFrame(
    {"side": ["a", "b"] * 150, "mood\nnow": ["bad", "good", "so\r\nso"] * 100, "mark": [1, 2, 3] * 100}
)


@pytest.fixture
def moods(page, tmp_path):
    """The page of a dataset whose names and labels have line breaks."""
    MOODS.to_parquet(tmp_path / "moods.parquet")
    page.get_by_label("Choose a file").set_input_files(tmp_path / "moods.parquet")
    expect(button(page, "Set up a run")).to_be_visible()
    return page.url


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose_target(page, position, level=None):
    page.get_by_label("Target", exact=True).select_option(index=position + 1)
    if level:
        page.get_by_label("Its level").select_option(level)


def run(page):
    button(page, "Run").click()
    expect(page.locator(".result")).to_be_visible()
    return page.request.get(f"{page.url}settings.json").json()


def test_a_mistyped_number_stays_in_its_box_with_the_reason(page, moods):
    button(page, "Set up a run").click()
    choose_target(page, 0)
    page.get_by_text("Further settings").click()
    for label, text in {"Sample rate": "5-10", "Greatest depth": "4e", "Alpha to split": "0,01"}.items():
        page.get_by_label(label).clear()
        page.get_by_label(label).press_sequentially(text)
    button(page, "Run").click()

    expect(page.locator(".errorlist")).to_have_text(
        ["“4e” is not a whole number.", "“5-10” is not a number."]
    )
    expect(page.get_by_label("Greatest depth")).to_have_value("4e")
    page.get_by_label("Sample rate").clear()
    page.get_by_label("Greatest depth").fill("4")
    assert run(page)["alpha_split"] == 0.01


def test_corrections_outlast_back_to_the_datasets_page(page, moods):
    page.get_by_label("Level of mark").select_option("nominal")
    button(page, "Edit mark").click()
    page.get_by_label("Level").select_option("scale")
    page.get_by_label("Or cut points").fill("1.5")
    button(page, "Save").click()
    expect(page.get_by_text("Cut at 1.5")).to_be_visible()
    page.go_back()
    page.go_back()

    expect(page.get_by_label("Level of mark")).to_have_value("scale")
    button(page, "Set up a run").click()
    choose_target(page, 0)
    assert run(page)["columns"]["mark"] == {"level": "scale", "cuts": [1.5]}


def test_corrections_outlast_another_sheet(page, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for name in ("mark", "side"):
            MOODS[[name]].assign(y=1).to_excel(book, sheet_name=name, index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "two.xlsx")
    page.get_by_label("Missing codes of mark").fill("3")
    button(page, "Save corrections").click()
    expect(page.get_by_text("Corrections saved")).to_be_visible()
    for name in ("side", "mark"):
        page.get_by_text("Reading options").click()
        page.get_by_label("Sheet").select_option(name)
        button(page, "Read again").click()
        expect(page.get_by_label(f"Level of {name}")).to_be_visible()

    expect(page.get_by_label("Missing codes of mark")).to_have_value("3")


def test_costs_and_level_outlast_a_new_order_another_target_and_line_breaks(page, moods):
    button(page, "Set up a run").click()
    choose_target(page, 1, "ordinal")
    expect(page.locator("#target-order li")).to_have_count(3)
    page.get_by_text("Further settings").click()
    page.get_by_label(re.compile("Cost of predicting bad for so")).fill("2,5")
    page.get_by_label("Class of interest").select_option(index=3)
    choose_target(page, 0)
    expect(page.get_by_label("Cost of predicting a for b")).to_be_visible()
    choose_target(page, 1)
    expect(page.get_by_label("Its level")).to_have_value("ordinal")
    first = run(page)

    page.get_by_role("link", name="Change and run again").click()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Change the order").click()
    opened.value.get_by_label(re.compile(r"Move so\s+so up")).click()
    with opened.value.expect_navigation():
        button(opened.value, "Save").click()
    page.evaluate("dispatchEvent(new Event('focus'))")  # a headless page never loses the focus
    expect(page.locator("#target-order li")).to_have_text(["bad", "so so", "good"])
    second = run(page)

    assert second["columns"][second["target"]] == {"level": "ordinal", "order": ["bad", "so\r\nso", "good"]}
    for settings in (first, second):
        assert settings["costs"] == [{"actual": "so\r\nso", "predicted": "bad", "cost": 2.5}]
        assert settings["focus"] == "so\r\nso"


def test_a_form_sent_twice_at_once_starts_one_run(page, moods):
    button(page, "Set up a run").click()
    choose_target(page, 0)
    page.evaluate("""async () => {
        const send = () => fetch("", { method: "POST", body: new FormData(document.querySelector("#run")) });
        await Promise.all([send(), send()]);
    }""")

    page.goto(f"{moods}runs/")
    expect(page.locator("tbody tr")).to_have_count(1, timeout=1000)


def test_a_double_click_sends_a_form_once(page, moods):
    sent = []
    page.goto(f"{moods}delete/")
    # An answer without content leaves the page in place, as a slow one does.
    page.route("**/delete/", lambda route: (sent.append(route), route.fulfill(status=204)))

    button(page, "Delete").dblclick(delay=100)
    page.goto("/")

    assert len(sent) == 1


def test_a_name_that_was_not_saved_keeps_its_warning_until_it_is(page, tmp_path):
    grow(page, tmp_path)
    warning, name = page.locator(".unsaved-names"), page.get_by_label("Name", exact=True)

    def select(node):
        page.locator(".node-face").nth(node).click()
        expect(page.locator("#panel-title")).to_contain_text(f"Node {node}")

    page.route("**/nodes/1/name/", lambda route: route.abort())
    select(1)
    name.fill("Young")
    expect(warning).to_contain_text("“Young” was not saved")
    select(2)
    name.fill("Old")
    expect(page.locator(".name-saved")).to_have_count(1)
    expect(warning).to_contain_text("“Young” was not saved")
    select(1)
    expect(name).to_have_value("Young")

    page.unroute("**/nodes/1/name/")
    button(page, "Try again").click()
    expect(warning).to_be_hidden()
    page.reload()
    expect(name).to_have_value("Young")


def test_a_renamed_segment_has_one_name_on_the_scores_page_and_in_its_file(page, tmp_path):
    grow(page, tmp_path)
    page.get_by_role("link", name="Score", exact=True).click()
    segments = page.url.replace("/score/", "/segments/")
    page.get_by_label("Choose a file").set_input_files(tmp_path / "ages.csv")
    expect(page.get_by_role("link", name="Download the scored CSV")).to_be_visible()
    scores = page.url
    page.goto(segments)
    page.get_by_label("Name of node 1").fill("Youngsters")
    expect(page.locator(".name-saved")).to_have_count(1)

    page.goto(scores)
    expect(page.locator("main")).to_contain_text("Youngsters")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the scored CSV").click()
    assert "Youngsters" in download.value.path().read_text()


def test_after_undo_the_list_has_the_version_kept_and_names_typed_since(page, tmp_path):
    grow(page, tmp_path)
    page.locator(".node-face").first.click()
    for cuts, words in (("9 49", "at 9 and 49"), ("9; 29,5", "at 9 and 29.5")):
        kept = page.url.partition("#")[0]
        page.get_by_role("button", name="Adjust this split").click()
        page.get_by_label("Cut points").fill(cuts)
        expect(page.get_by_role("slider")).to_have_count(2)
        button(page, "Apply").click()
        expect(page.locator(".versions summary")).to_contain_text(words)
    page.locator(".node-face").nth(1).click()
    expect(page.locator("#panel-title")).to_contain_text("Node 1")
    page.get_by_label("Name", exact=True).fill("Children")
    expect(page.locator(".name-saved")).to_have_count(1)
    button(page, "Undo").click()

    expect(page).to_have_url(kept)
    expect(page.locator(".node-face").nth(1)).to_contain_text("Children")
    page.get_by_role("link", name="Runs", exact=True).click()
    assert kept.endswith(page.locator("tbody th a").first.get_attribute("href"))
