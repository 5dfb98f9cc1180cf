"""Two users, whose every name holds markup, on every kind of page."""

import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.menus import from_menu
from tests.conftest import ROOT

# Plotly would obey the <b>, and a browser all of it. No file or sheet name may hold a slash.
MARKUP = "x'><b>§<img src=x>"
PASSWORD = "a long enough password"


def marked(word):
    return f"{MARKUP}{word}"


def shows_as_text(page, *words):
    for word in words:
        in_input = page.locator(f'input[value*="{marked(word)}"]')
        expect(page.locator("body", has_text=marked(word)).or_(in_input).first).to_be_attached()
    for chart in page.locator(".chart:visible").all():
        chart.scroll_into_view_if_needed()
        expect(chart.locator("svg").first).to_be_attached()
    expect(page.locator("img[src=x]")).to_have_count(0)
    for text in (
        page.title(),
        page.locator("body").inner_text(),
        *page.locator("svg text").all_text_contents(),
    ):
        assert text.count("§") == text.count("<b>§"), page.url


@pytest.fixture
def colleague(server, new_page):
    """The page of a second user, signed in by password. The admin's form would refuse such a name."""
    script = f"User.objects.create_user({marked('user')!r}, password={PASSWORD!r})"
    command = [sys.executable, "manage.py", "shell", "--settings=chaidweb.settings", "-c", script]
    subprocess.run(command, cwd=ROOT, env=server.environment, check=True, capture_output=True)
    page = new_page()
    page.goto("/")
    page.get_by_label("Username").fill(marked("user"))
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    return page


def test_markup_stays_text_for_an_owner_a_viewer_and_the_admin(page, colleague, tmp_path):
    owner, viewer, name = colleague, page, marked("file.xlsx")
    rows = [("a", "yes")] * 270 + [("a", "no")] * 30 + [("b", "yes")] * 30 + [("b", "no")] * 270
    frame = pd.DataFrame(rows, columns=[marked("x"), marked("y")]).map(marked)
    with pd.ExcelWriter(tmp_path / name) as workbook:
        for sheet in ("sheet", "second"):
            frame.to_excel(workbook, sheet_name=marked(sheet), index=False)
    visited = {}

    def check(*words):
        shows_as_text(owner, "user", *words)
        return owner.url

    def press(name, role="button"):
        owner.get_by_role(role, name=name, exact=True).first.click()

    def keep(*words):
        visited[check(*words)] = words

    owner.get_by_label("Choose a file").set_input_files(tmp_path / name)
    dataset = check("file", "sheet", "x", "a")
    keep("file", "x", "a")
    press(f"Edit {marked('x')}")
    check("x", "a")
    owner.goto(dataset)
    press("Set up a run")
    owner.get_by_label("Target", exact=True).select_option(marked("y"))
    check("x", "y")
    owner.get_by_label("Sample rate").fill("10")
    press("Run")
    owner.locator(".side-0 .node-face").nth(1).click()
    owner.get_by_label("Name", exact=True).fill(marked("segment"))
    with owner.expect_response("**/name/"):
        owner.keyboard.press("Enter")
    run = check("x", "a", "yes").partition("#")[0]
    visited[run] = ("x", "a", "segment")
    for tab, words in {"segments": ("segment", "a"), "validation": ("x", "yes"), "export": ("x",)}.items():
        owner.goto(f"{run}{tab}/")
        keep(*words)
    owner.goto(f"{run}audit/")
    press("Audit the sample")
    keep("x", "a")
    owner.goto(f"{run}score/")
    owner.get_by_label("Dataset", exact=True).select_option(label=name)
    keep("x", "file")
    press("Score")
    keep("file", "yes")
    owner.goto(f"{run}again/")
    press("Run")
    from_menu(owner, "Compare")
    check("y")
    owner.get_by_role("button", name="Compare with run").click()
    keep("x", "a")
    owner.goto(f"{run}experiment/")
    check("file", "y")
    press("Run the experiment")
    expect(owner.get_by_role("link", name="Download CSV")).to_be_visible()
    keep("y", "file")
    for url in ("/", "/datasets/", "/runs/", "/experiments/"):
        owner.goto(url)
        keep("file")
    for url in (f"{dataset}delete/", f"{run}delete/", "/password/", "/connections/", "/nowhere/"):
        owner.goto(url)
        check()

    assert viewer.goto(dataset).status == 404
    owner.goto(dataset)
    from_menu(owner, "Share")
    owner.get_by_label("Person or group").select_option(label="owner")
    press("Share")
    expect(owner.get_by_role("button", name="Can view")).to_have_attribute("aria-pressed", "true")
    check("file")
    for url, words in visited.items():
        viewer.goto(url)
        shows_as_text(viewer, "user", *words)
    viewer.goto(run)
    expect(viewer.get_by_role("link", name="Change and run again")).to_have_count(0)
    press("Can analyse")
    expect(owner.get_by_role("button", name="Can analyse")).to_have_attribute("aria-pressed", "true")
    viewer.reload()
    expect(viewer.get_by_role("link", name="Change and run again")).to_be_visible()
    press("Remove owner")
    expect(owner.get_by_text("The dataset is private")).to_be_visible()
    assert viewer.reload().status == 404

    for model in ("auth/user", "trees/dataset", "trees/run", "trees/experiment"):
        viewer.goto(f"/admin/{model}/")
        shows_as_text(viewer, "user")
        viewer.locator("#result_list th a", has_text="§").first.click()
        shows_as_text(viewer, "user")
    viewer.goto("/admin/trees/storage/")
    shows_as_text(viewer, "user")
    viewer.goto("/admin/trees/dataset/")
    viewer.locator(".action-select").first.check()
    viewer.locator("[name=action]").select_option("reassign")
    viewer.locator("[name=index]").click()
    expect(viewer.get_by_label("New owner")).to_be_visible()
    shows_as_text(viewer, "user", "file")
