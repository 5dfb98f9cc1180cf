from playwright.sync_api import expect

# Ten rows for each age from 0 to 99, and 100 with none. From 50 on, and with none, all leave.
AGES = [*map(str, range(100)), *[""] * 10] * 5
TABLE = "age,side,left\n" + "".join(
    f"{age},{side},{'no' if age and int(age) < 50 else 'yes'}\n" for age in AGES for side in "ab"
)


def grow(page, tmp_path):
    (tmp_path / "ages.csv").write_text(TABLE)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "ages.csv")
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("left")
    page.get_by_role("button", name="Run", exact=True).click()


def test_a_name_that_is_still_being_typed_survives_leaving_the_page(page, tmp_path):
    grow(page, tmp_path)
    page.locator(".node-face").nth(1).click()
    page.get_by_label("Name", exact=True).press_sequentially("Young")
    expect(page.locator(".name-saved")).to_have_count(1)
    page.reload()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Young")

    page.get_by_role("link", name="Segments").click()
    page.get_by_label("Name of node 2").press_sequentially("Old")
    expect(page.locator(".name-saved")).to_have_count(1)
    page.go_back()
    page.go_forward()
    expect(page.get_by_label("Name of node 2")).to_have_value("Old")


def test_a_split_is_moved_named_sorted_and_undone(page, tmp_path):
    grow(page, tmp_path)
    page.locator(".node-face").first.click()
    page.get_by_role("button", name="Adjust this split").click()
    cuts, missing = page.get_by_label("Cut points"), page.get_by_label("Group of (missing)")
    expect(cuts).to_have_value("49")

    missing.select_option(index=0)
    cuts.fill("500")
    expect(page.locator("[data-note]")).to_contain_text("A split needs two")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("[data-notice]")).to_contain_text("on one side")
    expect(cuts).to_have_value("500")

    cuts.fill("9, 49")
    expect(page.get_by_role("slider")).to_have_count(2)
    missing.select_option(label="3")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".versions summary")).to_contain_text("Cut age at 9 and 49")
    expect(page.locator(".node-size b")).to_have_text(["1,100", "100", "400", "600"])
    expect(page.locator(".panel")).to_contain_text("set by hand")

    page.get_by_role("link", name="Segments").click()
    page.get_by_role("button", name="Rows").click()
    expect(page.locator(".segments tbody th")).to_have_text(["3", "2", "1"])
    page.locator(".slice").nth(1).hover()
    expect(page.locator(".hovertext")).to_contain_text("rows, rate")
    page.get_by_label("Name of node 1").fill("<em>Young")
    page.keyboard.press("Enter")
    expect(page.locator(".name-saved")).to_have_count(1)
    page.get_by_role("link", name="age: ≤ 9").click()
    expect(page.locator(".node-selected")).to_contain_text("<em>Young")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download rows").click()
    assert len(download.value.path().read_bytes().splitlines()) == 101

    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".side-0 .node-size b")).to_have_text(["1,100", "500", "600"])


def test_cuts_and_categories_are_moved_by_mouse_and_keys_before_anything_is_applied(page, tmp_path):
    grow(page, tmp_path)
    page.locator(".node-face").first.click()
    page.get_by_role("button", name="Adjust this split").click()
    cuts, handles, groups = (
        page.get_by_label("Cut points"),
        page.get_by_role("slider"),
        page.locator("div.grouping-row"),
    )
    expect(page.locator("[data-test]")).to_contain_text("χ² = 1,100")

    handles.drag_to(page.locator(".bins-size").nth(8), force=True)
    expect(cuts).not_to_have_value("49")
    dragged = int(cuts.input_value())
    expect(groups.first).to_contain_text(f"{10 * (dragged + 1)} rows")
    expect(page.locator("[data-test]")).not_to_contain_text("1,100")
    page.keyboard.press("ArrowLeft")
    expect(cuts).not_to_have_value(str(dragged))
    assert int(cuts.input_value()) < dragged < 49
    page.get_by_role("button", name="Add a cut").click()
    expect(groups).to_have_count(3)
    page.keyboard.press("Delete")
    expect(groups).to_have_count(2)
    page.locator("li.grouping-row").drag_to(page.get_by_text("Drag here for a new group"))
    expect(page.locator(".grouping-lone")).to_contain_text("(missing)100 rows")
    expect(page.locator(".versions")).to_have_count(0)

    previewed = [words.split()[0] for words in page.locator(".grouping-name small").all_inner_texts()]
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".node-size b")).to_have_text(["1,100", *previewed])
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Redo").click()
    expect(page.locator(".node-size b")).to_have_text(["1,100", *previewed])
