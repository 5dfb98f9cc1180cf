"""Exploring and steering in Chromium, from the click to the drawn page: `python -m benchmarks.steering`."""

import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.sync_api import sync_playwright

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table
from tests.conftest import Server

# Rows, predictors and depth.
SHAPES = [(1_000_000, 20, 3), (50_000, 1000, 5)]
REPEATS = 5


def grow(page, path, depth):
    page.get_by_label("Choose a file").set_input_files(path)
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("y")
    page.get_by_label("Sample rate (%)").fill("")
    page.get_by_text("Further settings").click()
    page.locator("[name=max_depth]").fill(str(depth))
    page.get_by_role("button", name="Run", exact=True).click()
    return page.locator(".trees-heads h3 span").inner_text()


def click_to_panel(page, clicked, shown):
    """Seconds from a click until the frame after `shown` is in the panel's title."""
    clicked.wait_for()
    start = perf_counter()
    clicked.evaluate("element => element.click()")
    page.wait_for_function(
        "shown => document.getElementById('panel-title')?.textContent.includes(shown)", arg=shown
    )
    return perf_counter() - start


def measure(page, server, path, depth):
    page.goto(server.link)
    extent = grow(page, path, depth)
    faces, run = page.locator(".node-face"), int(page.url.split("/")[-2])
    panels = [click_to_panel(page, faces.nth(1 - i % 2), f"Node {1 - i % 2} ") for i in range(REPEATS)]
    rival = page.locator(".panel-rivals button").first
    edits = [click_to_panel(page, rival, f"of run {run + 1 + i}") for i in range(REPEATS)]
    return extent, duration(median(panels)), duration(edits[0]), duration(median(edits))


def main():
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        server, path = Server(Path(folder) / "home").start(), Path(folder) / "wide.parquet"
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 900}, bypass_csp=True)
        page.set_default_timeout(120_000)

        def rows():
            for n_rows, n_predictors, depth in SHAPES:
                wide(n_rows, n_predictors).to_parquet(path)
                yield n_predictors, *measure(page, server, path, depth)

        try:
            print_table(["Predictors", "Tree", "Open a panel", "First edit", "Edit"], rows())
        finally:
            server.close()


if __name__ == "__main__":
    main()
