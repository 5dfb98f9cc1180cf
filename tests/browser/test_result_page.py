"""The outline of a result, on hand-made results, with the real server's files and policy."""

import pytest
from playwright.sync_api import expect

from tests.browser.showing import show_result
from tests.results import alone, build, bushy, compared, plans, with_weak_node
from trees.base.variable import Variable
from trees.tree.nodes import Node, Tree
from trees.tree.summary import Summary


@pytest.fixture
def show(page):
    def show(result, fragment=""):
        page.add_init_script("sessionStorage.setItem('tree-view', 'outline')")
        return show_result(page, result, fragment)

    return show


def scrolled(page):
    return page.evaluate("scrollY")


def test_counterparts_stand_side_by_side_with_their_marks_in_words(page, show):
    rows = show(compared())

    expect(rows.locator(".mark")).to_have_text(["Kept", "Regrouped", "Replaced", "Lost", "Extra", "Kept"])
    full, sampled = (node.bounding_box() for node in rows.nth(1).locator(".node").all())
    assert full["y"] == sampled["y"]
    assert full["x"] + full["width"] < sampled["x"]
    expect(rows.nth(1).locator(".side-0")).to_contain_text("Split by size χ² = 24.5 df = 1 p < 0.001")
    expect(rows.locator(".basis")).to_have_text(["exact", *["estimated"] * 4])
    expect(page.locator(".pair-lost .side-1")).to_contain_text("Not split: no predictor is significant")


def test_markup_in_labels_and_notes_stays_text(page, show):
    markup = "</script><em>x</em>"
    target = Variable(markup, "nominal", labels=(markup, "no"))
    predictor = Variable(markup, "nominal", labels=(markup, "서울"))
    tree = build((0, {(0,): (1, 9), (1,): (5, 5)}), target=target, predictors=(predictor,))
    rows = show(alone(tree, warnings=(markup,), notes=(markup,), left_out=((markup, markup),)))
    rows.nth(1).locator(".node-face").click()

    expect(page.locator(".panel-rule")).to_contain_text(f"{markup} is {markup}")
    expect(page.locator("em")).to_have_count(0)


def test_the_keyboard_folds_opens_the_panel_and_finds_differences(page, show):
    rows = show(compared())
    rows.first.focus()

    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowLeft")
    expect(rows).to_have_count(14)
    page.keyboard.press("ArrowRight")
    expect(rows).to_have_count(16)
    page.keyboard.press("n")
    expect(page.locator(".pair-replaced")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".panel-target td b")).to_have_text(["25.0%", "75.0%"])
    page.keyboard.press("o")
    expect(page.locator("#panel-title")).to_contain_text("Sampled tree")
    page.keyboard.press("Home")
    expect(page.locator(".panel-rule")).to_have_text("All rows")
    page.keyboard.press("Escape")
    expect(page.locator(".panel")).to_be_hidden()


def test_zoom_scales_both_trees_and_fit_shows_them_whole(page, show):
    rows = show(compared())
    roots = rows.first.locator(".node")
    rows.first.focus()
    before = [root.bounding_box()["width"] for root in roots.all()]

    page.keyboard.press("+")
    after = [root.bounding_box()["width"] for root in roots.all()]
    assert after == pytest.approx([1.25 * width for width in before], abs=1)
    page.keyboard.press("f")
    expect(rows.first).to_be_in_viewport(ratio=0.99)
    expect(rows.last).to_be_in_viewport(ratio=0.99)


def test_the_wheel_scrolls_the_page_and_a_drag_pans_without_clicking(page, show):
    show(compared()).first.wait_for()
    page.mouse.move(300, 700)

    with page.expect_console_message(lambda line: line.text == "scrolled"):
        page.evaluate("addEventListener('scrollend', () => console.log('scrolled'))")
        page.mouse.wheel(0, 100)
    assert scrolled(page) == 100
    page.mouse.down()
    page.mouse.move(300, 500, steps=4)
    page.mouse.up()
    assert scrolled(page) == 300
    expect(page.locator(".panel")).to_be_hidden()
    expect(page.locator(".tool-zoom")).to_have_text("100%")


def test_a_large_tree_opens_folded_and_unfolds_whole(page, show):
    rows = show(bushy(8, 3))

    expect(rows).to_have_count(1 + 8 + 64)
    page.get_by_role("button", name="Expand all").click()
    expect(rows).to_have_count(1 + 8 + 64 + 512)
    page.get_by_role("button", name="Collapse all").click()
    expect(rows).to_have_count(1 + 8)


def test_a_dot_in_the_small_drawing_leads_to_its_node(page, show):
    show(compared())
    page.locator(".overview .dot-lost").click()
    expect(page.locator(".pair-lost")).to_be_focused()


def test_a_narrow_window_does_not_scroll_the_page_sideways(page, show):
    page.set_viewport_size({"width": 390, "height": 800})
    show(compared()).first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_scale_target_shows_mean_and_spread(show):
    tree = Tree(
        Variable("y", "scale", "number"), (), Node(0, (), Summary(50, mean=22.5, sd=9.25), stop="pure")
    )
    rows = show(alone(tree))
    expect(rows).to_contain_text("mean 22.5 sd 9.25")
    expect(rows.locator(".spread-range")).to_be_visible()


def test_both_time_charts_are_drawn(page, show):
    show(compared())
    expect(page.locator(".times-chart .bartext")).to_have_text(["2.00 s", "500 ms", "2.00 s", "200 ms"])


def test_a_node_that_does_not_hold_up_says_so_beside_its_test_figures(page, show):
    rows = show(with_weak_node(plans(holdout=0.3)))
    expect(rows.nth(1).locator(".node-rows-title > span")).to_have_text(["Training", "Test"])
    expect(rows.filter(has_text="Does not hold up")).to_contain_text(["1 plan basic"])


def test_a_link_to_a_folded_node_unfolds_it_and_brings_it_into_view(page, show):
    show(bushy(8, 3), "#node-0-584")
    expect(page.locator(".panel-rule")).to_contain_text("x2 is group 7")
    expect(page.locator(".pair:focus")).to_be_in_viewport()
