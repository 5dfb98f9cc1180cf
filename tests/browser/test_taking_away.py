from lxml import etree
from PIL import Image
from playwright.sync_api import expect


def test_the_tree_downloads_as_png_and_its_sql_is_copied(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Grow the tree of Family survey").click()
    page.get_by_role("link", name="Export").click()

    with page.expect_download() as svg:
        page.get_by_role("link", name="SVG drawing").click()
    with page.expect_download() as png:
        page.get_by_role("button", name="PNG image").click()
    drawing, image = etree.parse(svg.value.path()).getroot(), Image.open(png.value.path())
    assert image.size == (2 * int(drawing.get("width")), 2 * int(drawing.get("height")))
    assert (0x2B, 0x72, 0xA8, 255) in {colour for _, colour in image.getcolors(1 << 20)}  # a class's bar

    page.get_by_label("Dialect").select_option("mysql")
    page.get_by_label("Table").fill("families")
    expect(page.get_by_role("region", name="SQL")).to_contain_text("`families`")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    with page.expect_download() as sql:
        page.get_by_role("button", name="Download .sql").click()
    assert page.evaluate("navigator.clipboard.readText()") == sql.value.path().read_text()
