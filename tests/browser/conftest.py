"""Chromium, signed in to a real server."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# The first run on a machine waits for the engine to compile.
expect.set_options(timeout=120_000)


# Not for the whole session: Django refuses database calls while Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser, server):
    """Opens a browser of its own. The test fails on a script error, a breach of policy or another host."""
    pages, faults = [], []

    def new_page():
        page = browser.new_page(viewport={"width": 1360, "height": 900}, base_url=server.url)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        pages.append(page)
        return page

    yield new_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="session")
def owners_cookies():
    """Kept from the first sign-in, since each new link takes a process to make."""
    return []


@pytest.fixture
def page(new_page, server, owners_cookies):
    """The start page, as the local owner."""
    page = new_page()
    page.context.add_cookies(owners_cookies)
    page.goto("/" if owners_cookies else server.link)
    owners_cookies[:] = page.context.cookies()
    return page
