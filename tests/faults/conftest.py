"""One team installation with short periods, which each test may break and must leave working."""

import re
from contextlib import contextmanager
from itertools import count

import numpy as np
import pandas as pd
import psutil
import pytest

from tests.servers import serve_or_skip
from tests.stack import Stack, wait_until

PLANS = "plan,left\n" + "basic,yes\nplus,no\n" * 200


class Team:
    def __init__(self, stack):
        self.stack, self.worker = stack, stack.workers[0]
        self.seeds = count()  # or a second run would be taken for a double click
        self.ada = stack.add_user("ada")
        self.small = self.ada.upload(PLANS)
        codes = np.random.default_rng(0).integers(0, 9, (300_000, 16))
        frame = pd.DataFrame(codes).add_prefix("x").assign(left=codes[:, :6].sum(axis=1) > 24)
        self.large_file = frame.to_csv(index=False)
        self.large = self.ada.upload(self.large_file)
        assert self.ada.wait(self.quick_run()) == "done"

    def sql(self, query):
        return self.stack.database.execute(query)

    def row(self, job, columns):
        kind, pk = re.fullmatch(r"/(\w+)s/(\d+)/", job).groups()
        return self.sql(f"SELECT {columns} FROM trees_{kind} WHERE id = {pk}")[0]

    def quick_run(self):
        return self.ada.start_run(self.small, "left", seed=next(self.seeds))

    def slow_run(self):
        return self.ada.start_run(
            self.large, "left", rate=10, max_depth=3, validation="folds", folds=5, seed=next(self.seeds)
        )

    def long_experiment(self):
        """Of 900 short rows."""
        plan = {"target": "left", "method": "chaid", "max_depth": 5, "by": "rate", "designs": "balanced"}
        plan |= {"rates": "90", "repeats": 900, "seed": next(self.seeds)}
        return re.search(r"/experiments/\d+/", self.ada.post(f"{self.large}experiments/new/", plan).url)[0]

    def process_of(self, job, claim=1):
        kind, pk = re.fullmatch(r"/(\w+)s/(\d+)/", job).groups()
        query = f"SELECT pid FROM trees_lease WHERE kind = 'trees.{kind.title()}' AND number = {pk}"
        return psutil.Process(wait_until(lambda: self.sql(f"{query} AND claim = {claim}"), 60, 0.005)[0][0])

    def held_run(self):
        """A run whose process makes no report, as inside a long kernel."""
        run = self.slow_run()
        process = self.process_of(run)
        process.suspend()
        assert self.row(run, "status") == ("running",)
        return run, process

    def assert_done_once(self, run, attempts):
        assert self.ada.wait(run, 60) == "done", self.stack.logs
        trees = "(SELECT COUNT(*) FROM trees_storedtree WHERE run_id = trees_run.id AND kind = 'full')"
        assert self.row(run, f"attempts, {trees}") == (attempts, 1)

    @contextmanager
    def without_redis(self):
        """It comes back empty."""
        self.stack.broker.stop()
        try:
            yield
        finally:
            self.stack.broker.start()

    def files(self):
        return {path for name in ("files", "incoming") for path in (self.stack.home / name).rglob("*")}


@pytest.fixture(scope="module")
def stack():
    yield from serve_or_skip(Stack(CHAIDWEB_LEASE_SECONDS="3"))


@pytest.fixture(scope="module")
def team(stack):
    return Team(stack)


@pytest.fixture
def restart_worker(team):
    """With other settings, until the test ends."""
    original = team.worker.environment

    def restart(**variables):
        team.worker.environment = original | variables
        team.worker.restart()

    yield restart
    restart()
