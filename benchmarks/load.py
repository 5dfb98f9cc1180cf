"""Many users at once, on loopback: a team's stack with a worker killed on the way, and `chaidweb serve`.

Each user uploads a table and starts runs, two at a time, opening each result as it arrives.
With `--long-texts`, one user opens every page of tables of long texts, and the web process is measured.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
import pandas as pd
import psutil

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table
from tests.conftest import ROOT, Server
from tests.stack import PASSWORD, Client, Stack, wait_until

HEADER = ["Set-up", "Users", "Runs", "Done", "5xx", "Locked", "Time", "Page, median", "95th percentile"]
TEXT_LENGTH = 5_000
# The first has too many texts to take part in a run. The others are near the limits of their roles.
TEXT_CASES = ((20_000, "y"), (4_000, "y"), (400, "text"))  # distinct texts, and the target
DATASET_PAGES = ("", "columns/0/", "runs/new/", "runs/new/?target=text", "runs/new/?target=y")
RUN_PAGES = ("", "trees/0/nodes/0/", "segments/", "decision/", "validation/", "score/", "export/", "again/")


class Load:
    def __init__(self, clients, runs_each):
        self.clients, self.runs_each = clients, runs_each
        self.ended, self.codes, self.page_seconds = [], Counter(), []
        self._table = wide(20_000, 10).to_csv(index=False)
        for client in clients:
            client.session.hooks["response"].append(self._record)

    def run(self, meanwhile=lambda: None):
        start = perf_counter()
        with ThreadPoolExecutor(len(self.clients)) as pool:
            users = [pool.submit(self._act, client) for client in self.clients]
            meanwhile()
            for user in users:
                user.result()
        self.seconds = perf_counter() - start

    def row(self, name, log):
        faults = sum(count for code, count in self.codes.items() if code >= 500)
        counts = len(self.clients), len(self.ended), self.ended.count("done"), faults
        times = map(duration, (self.seconds, *np.percentile(self.page_seconds, [50, 95])))
        return name, *counts, log.count("database is locked"), *times

    def _act(self, client):
        dataset = client.upload(self._table)
        for seed in range(0, self.runs_each, 2):
            for run in [client.start_run(dataset, "y", rate=10, seed=seed + i) for i in range(2)]:
                # As often as a run's page asks, once the run has waited a while.
                wait_until(lambda run=run: client.status(run) != "unfinished", seconds=300, pause=0.5)
                self.ended.append(client.status(run))
                for page in (run, f"{run}validation/", "/runs/"):
                    client.get(page)

    def _record(self, response, **_):
        self.codes[response.status_code] += 1
        if "html" in response.headers.get("Content-Type", ""):
            self.page_seconds.append(response.elapsed.total_seconds())


def team(n_users, n_runs):
    with Stack(workers=2) as stack:
        load = Load([stack.add_user(f"user{i}") for i in range(n_users)], n_runs // n_users)

        def kill_a_worker():
            wait_until(lambda: len(load.ended) >= n_runs // 3, seconds=300)
            stack.workers[0].kill()

        load.run(kill_a_worker)
        return load.row("MariaDB, Redis, 2 workers, 1 killed", stack.logs)


def embedded(n_users, n_runs):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder) / "home").start()
        try:
            names = [f"user{i}" for i in range(n_users)]
            script = f"for name in {names}: User.objects.create_user(name, password={PASSWORD!r})"
            command = [sys.executable, "manage.py", "shell", "--command", script]
            subprocess.run(command, cwd=ROOT, env=server.environment, check=True, capture_output=True)
            load = Load([Client(server.url).sign_in(name) for name in names], n_runs // n_users)
            load.run()
        finally:
            server.close()
        return load.row("`chaidweb serve`", server.log.read_text())


def texts_table(n_texts):
    words = " ".join(np.random.default_rng(0).choice(["lorem", "ipsum", "dolor", "amet"], TEXT_LENGTH))
    codes = np.arange(40_000) % n_texts
    texts = pd.Categorical.from_codes(codes, [f"{i} {words}"[:TEXT_LENGTH] for i in range(n_texts)])
    return pd.DataFrame({"text": texts, "x": codes // 2 % 20, "y": np.where(codes % 2, "yes", "no")})


def long_texts(n_texts, target):
    """Three rounds of the pages and the API's answers. Memory is read once each answer has been sent."""
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder) / "home").start()
        try:
            client, web = Client(server.url), psutil.Process(server.process.pid)
            client.get(server.printed_link.removeprefix(server.url))
            token = {"Authorization": f"Bearer {server.command('token').stdout.strip()}"}
            memory, sizes = [web.memory_info().rss], []
            dataset = client.upload(texts_table(n_texts).to_parquet(), "texts.parquet")
            uses_text = target == "y" and n_texts <= 5_000
            run = client.start_run(dataset, target, predictors="text" if uses_text else "x")
            assert client.wait(run) == "done"
            paths = [dataset + page for page in DATASET_PAGES] + [run + page for page in RUN_PAGES]
            paths += [f"/api/v1{path}".rstrip("/") for path in (dataset, run)]
            for path in paths * 3:
                answer = client.get(path, headers=token)
                answer.raise_for_status()
                sleep(0.2)
                sizes.append(len(answer.content))
                memory.append(web.memory_info().rss)
        finally:
            server.close()
    megabytes = (f"{each / 1e6:.0f} MB" for each in (memory[0], max(memory), memory[-1]))
    return f"{n_texts:,}", target, f"{max(sizes) // 1000} kB", *megabytes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--long-texts", action="store_true", help="instead, pages and memory with long texts")
    arguments = parser.parse_args()
    if arguments.long_texts:
        header = ["Texts of 5 kB", "Target", "Largest answer", "Memory at first", "Highest", "At the end"]
        print_table(header, (long_texts(*case) for case in TEXT_CASES))
    else:
        set_ups = ((team, arguments.users, arguments.runs), (embedded, 5, 50))
        print_table(HEADER, (set_up(n_users, n_runs) for set_up, n_users, n_runs in set_ups))
