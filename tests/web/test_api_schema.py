"""Requests made up from the OpenAPI document, sent to a real server."""

import subprocess
import sys
import time

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.web.conftest import PLANS

N_EXAMPLES = 10  # for each operation, of valid requests and of invalid ones


@pytest.fixture
def session(own_server):
    printed = own_server.command("token")
    assert (printed.stderr, len(printed.stdout.split())) == ("", 1)
    with requests.Session() as session:
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {printed.stdout.strip()}"
        yield session


def test_no_request_ends_in_a_server_error_or_in_an_undescribed_reply(own_server, session):
    base = f"{own_server.url}/api/v1"
    dataset = session.post(f"{base}/datasets", files={"file": ("plans.csv", PLANS)}).json()["id"]
    run = session.post(f"{base}/runs", json={"dataset": dataset, "settings": {"target": "left"}}).json()
    while run["status"] in ("queued", "running"):
        time.sleep(0.1)
        run = session.get(f"{base}/runs/{run['id']}").json()
    assert (run["status"], run["id"], dataset) == ("done", 1, 1)
    schema = schemathesis.openapi.from_dict(session.get(f"{base}/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)  # or half the requests would end at 401
    operations = [each.ok() for each in schema.get_all_operations()]
    # Those that would spoil the dataset or the run for the others come last.
    operations.sort(
        key=lambda each: (each.method == "delete", each.path.endswith("/read"), "datasets" in each.path)
    )
    answered = set()

    def check(case, is_aimed):
        if is_aimed:  # at what exists, as a made-up id or name gets no further than the first check
            case.path_parameters = dict.fromkeys(case.path_parameters or {}, 1)
            body = case.body if isinstance(case.body, dict) else {}
            if isinstance(body.get("settings"), dict):
                body |= {"dataset": 1, "settings": body["settings"] | {"target": "left"}}
            if isinstance(body.get("rows"), list):
                body["rows"] = [
                    {"plan": each} for row in body["rows"] if isinstance(row, dict) for each in row.values()
                ]
        response = case.call(own_server.url, session=session, headers=dict(session.headers))
        case.validate_response(
            response, checks=[not_a_server_error, status_code_conformance, response_schema_conformance]
        )
        answered.add(response.status_code)

    for operation in operations:
        for mode in (GenerationMode.NEGATIVE, GenerationMode.POSITIVE):

            @seed(0)
            @settings(
                max_examples=N_EXAMPLES,
                deadline=None,
                database=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(operation.as_strategy(generation_mode=mode), st.sampled_from([True, True, False]))
            def attempt(case, is_aimed):
                check(case, is_aimed)

            attempt()
    assert answered >= {200, 204, 400, 404}
    assert 401 not in answered


def test_the_pages_start_without_the_apis_library():
    code = (
        "import sys, django; django.setup(); from django.urls import reverse; reverse('tokens'); "
        "sys.exit('ninja' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
