def from_menu(page, name, menu="More"):
    """Opens the page's menu, or with `menu="Menu"` the site's, and chooses from it."""
    opened = page.locator(".menu", has=page.get_by_text(menu, exact=True))
    opened.locator("summary").click()
    opened.get_by_text(name, exact=True).click()
