"""Many users at once, on loopback: a team's stack with a worker killed on the way, and `chaidweb serve`.

Each user uploads a table and starts runs, two at a time, opening each result as it arrives.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.tables import wide
from benchmarks.timing import duration, print_table
from tests.conftest import ROOT, Server
from tests.stack import PASSWORD, Client, Stack, wait_until

HEADER = ["Set-up", "Users", "Runs", "Done", "5xx", "Locked", "Time", "Page, median", "95th percentile"]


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    set_ups = ((team, arguments.users, arguments.runs), (embedded, 5, 50))
    print_table(HEADER, (set_up(n_users, n_runs) for set_up, n_users, n_runs in set_ups))
