"""Every page, job and download in Chromium, from the click to the drawn page."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table, seconds
from tests.conftest import ROOT, Server
from trees.exports.formats import FORMATS

TABS = ("segments", "validation", "audit", "compare", "score", "export")
PILE = 5_000
# Of a run, in the order in which they are visited.
RUN_PAGES = ("trees/0/nodes/3/", "", "segments/", "decision/", "validation/", "compare/", "score/", "export/")
LOOSE = {"max_depth": 8, "min_parent": 20, "min_child": 7, "alpha_split": 0.9, "alpha_merge": 0.5}
PILE_UP = """
from trees.models import Run
run = Run.objects.filter(dataset={dataset}).values().last()
Run.objects.bulk_create([Run(**run | dict(id=None)) for _ in range({n_runs})], batch_size=200)
"""
NEXT_FRAME = "new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))"
SERVED = """() => performance.getEntriesByType("navigation").flatMap(
  (page) => [(page.responseEnd - page.requestStart) / 1000, page.decodedBodySize])"""
RECORD_FRAMES = """() => {
  window.stamps = [];
  requestAnimationFrame(function record(now) { stamps.push(now); requestAnimationFrame(record); });
}"""


class Analyst:
    """Each step gives its seconds."""

    def __init__(self, page):
        self.page = page

    @property
    def path(self):
        return self.page.evaluate("location.pathname")

    def until(self, act, selector, text=""):
        """Checked on every frame, as a locator's own waiting backs off to half a second."""
        start = perf_counter()
        act()
        shown = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"
        self.page.wait_for_function(shown, arg=[selector, text])
        self.page.evaluate(NEXT_FRAME)
        return perf_counter() - start

    def press(self, button, selector, text=""):
        handle = self.page.locator(button).first.element_handle()
        return self.until(lambda: handle.evaluate("element => element.click()"), selector, text)

    def open(self, path):
        def load():
            assert self.page.goto(path).ok, path

        return self.until(load, "main")

    def follow_to_download(self, path):
        """With any wait for a worker, which a plain request would leave out."""
        start = perf_counter()
        with self.page.expect_download() as download:
            self.page.evaluate("path => { location.href = path }", path)
        download.value.path()
        return perf_counter() - start

    def upload(self, file, shown):
        return self.until(lambda: self.page.locator("input[type=file]").set_input_files(file), shown)

    def add_dataset(self, file):
        self.open("/")
        return self.upload(file, "button[name=continue]")

    def run(self, dataset, target, **fields):
        self.open(f"{dataset}runs/new/")
        self.page.locator("select[name=target]").select_option(target)
        for name, value in fields.items():
            self.page.locator(f"[name={name}]").evaluate("(field, value) => field.value = value", value)
        return self.press("button:text-is('Run')", ".node-face")

    def open_panel(self, node):
        return self.press(f"#diagram-0-{node} .node-face", "#panel-title", f"Node {node} ")

    def edit(self):
        next_run = int(self.path.split("/")[2]) + 1
        self.press(".panel-candidates button", ".grouping-body:not([hidden])")
        self.page.locator("[name=below]").select_option("regrow")
        return self.press("button:text-is('Apply')", "#panel-title", f"of run {next_run}")


def pages_of(dataset, run):
    return {
        "start page": "/",
        **{f"list of {kind}": f"/{kind}/" for kind in ("datasets", "runs", "experiments", "connections")},
        "preview": dataset,
        "a dataset's runs": f"{dataset}runs/",
        "run form": f"{dataset}runs/new/",
        "trees": run,
        **{f"{tab} tab": f"{run}{tab}/" for tab in TABS},
    }


def journey(analyst, file, target):
    """The seconds of each step with one file, and the paths of its dataset and its first run."""
    taken = {"upload, to the preview": analyst.add_dataset(file)}
    dataset = analyst.path
    taken["Run, to a drawn comparison"] = analyst.run(dataset, target, rate=10)
    run = analyst.path
    taken["Run again with another seed"] = analyst.run(dataset, target, rate=10, seed=7)
    taken["open a node's panel"] = analyst.open_panel(0)
    taken["edit"] = analyst.edit()
    taken["a second edit"] = analyst.edit()
    taken |= {f"{tab} tab, first visit": analyst.open(f"{run}{tab}/") for tab in TABS}
    analyst.open(f"{run}compare/")
    taken["compare two runs"] = analyst.press("button[formaction*='/compare/']", ".node-face")
    analyst.open(f"{run}audit/")
    taken["audit"] = analyst.press(".audit-offer button", "a[href$='sample.csv']")
    analyst.open(f"{run}score/")
    taken["upload and score"] = analyst.upload(file, "a[href$='scored.csv']")
    downloads = {f"result.{name}": f"{run}result.{name}" for name in FORMATS} | {
        "sample.csv": f"{run}sample.csv",
        "scored.csv": f"{analyst.path}scored.csv",
    }
    taken |= {f"download {name}": analyst.follow_to_download(path) for name, path in downloads.items()}
    taken["download a node's rows"] = analyst.follow_to_download(f"{run}trees/0/nodes/2/rows.csv")
    analyst.open(f"{run}experiment/")
    taken["experiment, as the form comes"] = analyst.press(
        "#experiment button.primary", "body:not(:has([data-status-url])) a[href$='table.csv']"
    )
    return taken, dataset, run


def piled_up(analyst, server, dataset, run):
    """The pile is copies of one run's row. Their trees are left out, as no list reads them."""
    pages = pages_of(dataset, run)

    def visit():
        return [duration(seconds(lambda path=path: analyst.open(path), repeats=1)) for path in pages.values()]

    before = visit()
    script = PILE_UP.format(dataset=dataset.split("/")[2], n_runs=PILE)
    command = [sys.executable, "manage.py", "shell", "--verbosity", "0", "--command", script]
    subprocess.run(command, cwd=ROOT, env=server.environment, check=True)
    return zip(pages, before, visit(), strict=True)


def large_tree(analyst, file, depth):
    page = analyst.page
    analyst.add_dataset(file)
    taken = [analyst.run(analyst.path, "y", rate="", max_depth=depth), analyst.open_panel(0), analyst.edit()]
    analyst.open(analyst.path)
    n_nodes = page.locator(".diagram h3").text_content().split()[-2]
    kilobytes = len(page.request.get(analyst.path).body()) // 1000
    taken.append(analyst.press("[data-action=expand]", "#trees:not([aria-busy=true])"))
    return file.stem, n_nodes, kilobytes, *map(duration, (*taken, *np.percentile(panning(page), [50, 95])))


def by_tree_size(analyst, server, file, settings):
    """The first request for each page of a run that the API has started, so that nothing of it was opened."""
    analyst.add_dataset(file)
    requests, dataset = analyst.page.request, int(analyst.path.split("/")[2])
    token = {"Authorization": f"Bearer {server.command('token').stdout.strip()}"}
    settings = {"target": "y", "holdout": 0.3, "profits": {"yes": 1, "no": -1}, **settings}
    run = requests.post("/api/v1/runs", data={"dataset": dataset, "settings": settings}, headers=token).json()
    while run["status"] in ("queued", "running"):
        sleep(0.2)
        run = requests.get(f"/api/v1/runs/{run['id']}", headers=token).json()
    cells = []
    for page in RUN_PAGES:
        drawn = analyst.until(lambda page=page: analyst.page.goto(f"/runs/{run['id']}/{page}"), "body")
        served, size = analyst.page.evaluate(SERVED)
        cells.append(f"{duration(served)}, {duration(drawn)}, {size // 1000} kB")
    analyst.open(f"/runs/{run['id']}/")
    return analyst.page.locator(".diagram h3").text_content().split(" · ")[-1], *cells


def sums(rows, seed):
    """Eight predictors that all matter alike, so that a tree goes on splitting while it has rows."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, 5, (rows, 8))).add_prefix("x")
    return frame.assign(y=np.where(frame.sum(axis=1) + 2 * random.logistic(size=rows) > 16, "yes", "no"))


def tree_sizes(analyst, server, folder, seed):
    columns = []
    for rows, settings in ((2_000, {}), (6_000, LOOSE), (120_000, LOOSE), (240_000, LOOSE)):
        sums(rows, seed).to_parquet(file := folder / f"sums of {rows}.parquet")
        columns.append(by_tree_size(analyst, server, file, settings))
    header, *rows = zip(
        ("First request: served, drawn, size", "panel", "trees", *RUN_PAGES[2:]), *columns, strict=True
    )
    print_table(header, rows)


def panning(page):
    """The seconds of each frame, while the lowest levels are dragged across and back at actual size."""
    page.locator("[data-action=fit]").click()
    page.locator("[data-action=reset]").click()
    frame = page.locator(".diagram-frame")
    frame.evaluate("frame => { frame.scrollIntoView(false); frame.scrollTop = frame.scrollHeight }")
    page.mouse.move(1300, 700)
    page.mouse.down()
    page.evaluate(RECORD_FRAMES)
    for across in (50, 1300, 50):
        before = frame.evaluate("frame => frame.scrollLeft")
        page.mouse.move(across, 700, steps=40)
        assert frame.evaluate("frame => frame.scrollLeft") != before, "The drag did not pan the tree"
    page.mouse.up()
    return np.diff(page.evaluate("stamps")) / 1000


def measure(analyst, server, folder, arguments):
    def written(rows, predictors):
        file = folder / f"{rows:,} x {predictors}.parquet"
        wide(rows, predictors, arguments.seed).to_parquet(file)
        return file

    small, large = written(5_000, 4), written(1_000_000, 20)
    tables = [(Path(file), target) for file, target in arguments.table] or [(small, "y")]
    tables.append((large, "y"))
    analyst.page.goto(server.link)
    # The workers load the engine meanwhile, and may have to compile it.
    analyst.add_dataset(small)
    analyst.run(analyst.path, "y")
    for page in RUN_PAGES:  # so that no tree is charged with loading the code
        analyst.page.request.get(analyst.path + page)
    tree_sizes(analyst, server, folder, arguments.seed)
    if arguments.sizes_only:
        return
    columns, datasets, runs = zip(*(journey(analyst, *table) for table in tables), strict=True)
    steps = ((step, *(duration(taken[step]) for taken in columns)) for step in columns[0])
    print_table(["Step, done once", *(file.name for file, _ in tables)], steps)
    print_table(
        [
            "Table",
            "Nodes",
            "Page, kB",
            "Run",
            "Open a panel",
            "Edit",
            "Expand all",
            "Frame, panning",
            "95th percentile",
        ],
        (large_tree(analyst, *case) for case in ((large, 6), (written(20_000, 1000), 5))),
    )
    header = [f"Page, for {tables[0][0].name}", "A few runs", f"{PILE:,} runs"]
    print_table(header, piled_up(analyst, server, datasets[0], runs[0]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--table", nargs=2, action="append", default=[], metavar=("FILE", "TARGET"))
    parser.add_argument("--sizes-only", action="store_true", help="only a run's pages, by the tree's size")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        server = Server(Path(folder) / "home").start()
        try:
            window = {"width": 1360, "height": 900}
            page = browser.new_page(viewport=window, bypass_csp=True, base_url=server.url)
            page.set_default_timeout(120_000)
            measure(Analyst(page), server, Path(folder), arguments)
        finally:
            server.close()
