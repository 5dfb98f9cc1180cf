"""Every button of every form, pressed on the page as it comes."""

import re

import pandas as pd
from playwright.sync_api import expect

TABLE = pd.DataFrame(
    {
        "plan": ["basic", "plus", "two\nlines"] * 200,
        "age": [i % 97 if i % 50 else None for i in range(600)],
        "kids": [i % 4 for i in range(600)],
        "left": ["yes" if i % 97 > 40 or i % 3 == 0 else "no" for i in range(600)],
    }
)
SUBMITS = "main form button:not([type=button]), main button[form]"
STEPS = (
    "The tree as",
    "Pruned",
    "Split on",
    "Cut",
    "Regrouped",
    "Set the costs",
)  # of a history, which lead to other versions
PROBLEMS = ".errorlist:visible, .notice.error:visible"
# These cannot go without a choice, and must ask for that alone.
ASKS_FOR = {
    "Run": ["target"],
    "Run the experiment": ["target"],
    "Score": ["dataset"],
    "Save the password": ["new_password1", "new_password2"],
}


def press_each(page, url, skip=(), prepare=None):
    """Returns the buttons' names."""

    def open_page():
        page.goto("/health/?only=web")  # or an address that differs in its fragment alone would not load
        page.goto(url)
        if prepare:
            prepare()
        folds = page.locator("main details:not(.menu), main .menu:has(button)")  # a menu covers what is below
        folds.evaluate_all("(all) => all.forEach((each) => { each.open = true; })")
        return page.locator(SUBMITS).locator("visible=true")

    def names_of(buttons):
        return [re.sub(r"\s+", " ", name).strip() for name in buttons.all_text_contents()]

    pressed = [name for name in dict.fromkeys(names_of(open_page())) if not name.startswith(skip)]
    for name in pressed:
        buttons = open_page()  # pressing one may have added others
        button = buttons.nth(names_of(buttons).index(name))
        asked = button.evaluate(
            "(b) => b.form.noValidate ? [] : [...b.form.querySelectorAll(':invalid')].map((e) => e.name)"
        )
        if not asked:
            with page.expect_navigation() as navigation:
                button.click()
            assert navigation.value is None or navigation.value.ok, name
            expect(page.locator("[data-status-url]")).to_have_count(0)
            asked = page.locator("[aria-invalid=true]").evaluate_all("(all) => all.map((e) => e.name)")
            assert asked or page.locator(PROBLEMS).all_inner_texts() == [], name
        assert asked in ([], ASKS_FOR.get(name)), name
    return pressed


def test_every_form_can_be_sent_as_it_comes_and_changes_nothing_unasked(page, tmp_path):
    TABLE.to_excel(tmp_path / "plans.xlsx", index=False)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "plans.xlsx")
    expect(page.get_by_role("button", name="Set up a run")).to_be_visible()
    dataset = page.url

    assert {"Read again", "Set up a run", "Edit plan"} <= set(press_each(page, dataset))
    for position in range(len(TABLE.columns)):
        assert press_each(page, f"{dataset}columns/{position}/") == ["Save"]
    assert press_each(page, f"{dataset}rows/") == ["Save"]
    expect(page.get_by_text("Corrected")).to_have_count(0)
    assert press_each(page, f"{dataset}runs/new/") == ["Run"]
    page.get_by_label("Target", exact=True).select_option("left")
    page.get_by_label("Sample rate").fill("50")
    page.get_by_label("Full tree").select_option("skip")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".result")).to_be_visible()
    sampled = page.url

    assert press_each(page, f"{sampled}again/") == ["Run"]
    assert (
        page.request.get(f"{page.url}settings.json").json()
        == page.request.get(f"{sampled}settings.json").json()
    )
    assert press_each(page, sampled)[0].startswith("Verify")
    run = page.url
    for tab in ("validation", "audit", "compare", "score"):
        assert press_each(page, f"{run}{tab}/"), tab
    page.get_by_label("Dataset").select_option(dataset.split("/")[-2])
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.get_by_role("link", name="Download the scored CSV")).to_be_visible()
    assert press_each(page, page.url) == ["Score again", "Delete"]
    page.goto(f"{run}export/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download .sql").click()
    assert "SELECT" in download.value.path().read_text()

    def panel_opens():
        page.get_by_role("button", name="Adjust this split").click()
        expect(page.get_by_role("button", name="Apply")).to_be_visible()

    # One splits on a scale, and the other on categories.
    for node, prune in enumerate(("Start from the root", "Prune")):
        pressed = press_each(page, f"{run}#node-0-{node}", ("Grow", "Redo", "How firm", *STEPS), panel_opens)
        assert pressed == [prune, "Apply", "Change costs"]
    edited = page.url.partition("#")[0]
    assert press_each(page, edited, (*STEPS, "How firm")) == [
        "Compare with the original",
        "Undo",
        "Compare with a sample",
    ]

    assert press_each(page, f"{dataset}experiments/new/") == ["Run the experiment"]
    assert press_each(page, f"{run}experiment/") == ["Run the experiment"]
    assert press_each(page, f"{page.url}again/") == ["Run the experiment"]
    experiment = page.url
    assert press_each(page, "/password/") == ["Save the password"]
    for doomed in (experiment, run, dataset):
        assert press_each(page, f"{doomed}delete/") == ["Delete"]


def test_a_connections_forms_can_be_sent_as_they_come(page, mariadb):
    mariadb.load("as_it_comes", TABLE)
    page.goto("/connections/new/")
    for label in ("Host", "Port", "Database", "User", "Password"):
        page.get_by_label(label, exact=True).fill(str(getattr(mariadb.address, label.lower())))
    page.get_by_role("button", name="Save and browse").click()
    expect(page.get_by_role("link", name="as_it_comes")).to_be_visible()
    connection = page.url

    assert press_each(page, f"{connection}edit/", ("Test",)) == ["Save and browse"]
    assert press_each(page, f"{connection}?table=as_it_comes") == [
        "Preview the query",
        "Take a snapshot",
        "Work in place",
    ]
    assert "Refresh the preview" in press_each(page, page.url, ("Edit",))
    assert press_each(page, f"{connection}delete/") == ["Delete"]
