"""Predictions through the HTTP API of a real `chaidweb serve`, over one connection on loopback."""

import json
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import requests

from benchmarks.timing import duration, print_table
from chaidweb import analyze
from tests.conftest import Server
from trees.sources.examples import EXAMPLES

CALLS = 200
TREES = {"CHAID": {}, "CHAID, depth 8": {"max_depth": 8}, "CART, with surrogates": {"method": "cart"}}


def timed(session, base):
    frame = EXAMPLES["customers"].make(100_000, 0)
    rows = json.loads(frame.head(CALLS + 100).to_json(orient="records"))
    for name, settings in TREES.items():
        result = analyze(frame, target="churned", **settings)
        run = session.post(f"{base}/runs/import", files={"file": json.dumps(result.to_dict())}).json()["id"]
        for n_rows in (1, 10, 100):
            times = []
            for first in range(1 + CALLS):
                start = perf_counter()
                reply = session.post(
                    f"{base}/runs/{run}/predict", json={"rows": rows[first : first + n_rows]}
                )
                assert len(reply.json()["rows"]) == n_rows
                times.append(perf_counter() - start)
            figures = (times[0], *np.percentile(times[1:], [50, 95]))
            yield name, len(result.tree.nodes), n_rows, *map(duration, figures)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, requests.Session() as session:
        server = Server(Path(folder, "home")).start()
        try:
            session.trust_env = False
            session.headers["Authorization"] = f"Bearer {server.command('token').stdout.strip()}"
            header = ["Tree", "Nodes", "Rows", "First call", "Median", "95th percentile"]
            print_table(header, timed(session, f"{server.url}/api/v1"))
        finally:
            server.close()
