"""Schemathesis against every described route: whatever is sent, the answer is not a 5xx.

SAYSO_TEST_FUZZ_CASES sets how many valid and how many invalid requests each route gets.
"""

import contextlib
import os
import re
import subprocess
import sys
from itertools import count

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from sayso.service import accounts
from tests.support import sealed_server
from tests.support.processes import eventually, unused_port
from tests.support.server import SIGNED, TOKEN
from tests.support.team import GREETER, PASSWORD, key_for, publish

CASES = int(os.environ.get("SAYSO_TEST_FUZZ_CASES", 4))

LEFT_OUT = {
    "downloads a model": r"/api/model-setup/(offer|download)",
    "looks for model servers on this machine's ports": r"/api/model-setup/found",
    "may start a model or an MCP server": r"POST /api/(models/.*/test|model-setup/test)|(PUT|POST) /api/tool-sources.*",
    "connects through a native driver": r"(PUT|POST) /api/databases.*",
    "starts a browser": r"POST /api/browsers",
}


@pytest.fixture
def address(home, remote, tmp_path):
    port = unused_port()
    env = os.environ | {"SAYSO_TOKEN": TOKEN, "SAYSO_ALLOWED_HOSTS": "127.0.0.1", "HOME": str(tmp_path)}
    command = [
        sys.executable,
        "-P",
        sealed_server.__file__,
        remote.server_port,
        "serve",
        "--port",
        port,
        "--no-browser",
    ]
    with (tmp_path / "server.log").open("w") as log:
        server = subprocess.Popen(list(map(str, command)), env=env, cwd=tmp_path, stdout=log, stderr=log)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def real_things(http, address, space):
    """Values for path parameters that name something, so that requests get past "not found"."""

    def call(method, path, **content):
        with contextlib.suppress(requests.ConnectionError):
            return http.request(method, address + path, headers=content.pop("headers", SIGNED), **content).json()

    accounts.add(space, "ann", PASSWORD, "runner")
    view, key = publish(space, GREETER, chat={}, webhook={}), key_for(space, per_minute=100_000)
    eventually(lambda: call("GET", "/api/health"))
    run_id = call("POST", "/published/job/runs", headers=key, json={"input": {"who": "Ann"}})["run_id"]
    call("PUT", "/api/workflows/job/data-sets/cases", json={})
    evaluation = call("POST", "/api/workflows/job/evaluations", json={"data_set": "cases"})["id"]
    named = {"name": "job", "run_id": run_id, "user": "ann", "data_set": "cases", "evaluation_id": evaluation}
    return named | {"token": view.chat_token, "visitor": "v" * 20}, key, call("GET", "/api/openapi.json")


def test_no_request_meets_a_fault_of_the_server(address, space, tmp_path):
    http = requests.Session()
    http.trust_env = False
    real, key, described = real_things(http, address, space)
    faults, answered, turn = {}, set(), count()

    def fuzz(operation, mode):
        @settings(max_examples=CASES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def send(case):
            if next(turn) % 4:
                case.path_parameters.update({name: real[name] for name in real.keys() & case.path_parameters.keys()})
            request = case.as_transport_kwargs(base_url=address)
            request["headers"] = dict(request["headers"]) | (key if "/published/" in operation.path else SIGNED)
            with http.request(**request, stream=True, timeout=60, allow_redirects=False) as reply:
                answered.add(operation.label)
                if reply.status_code >= 500:
                    faults[operation.label] = f"{reply.request.url} {str(reply.request.body)[:300]}"

        # A route with no parameters has no invalid request.
        with contextlib.suppress(Unsatisfiable, pytest.skip.Exception, schemathesis.core.control.SkipTest):
            send()

    operations = [each.ok() for each in schemathesis.openapi.from_dict(described).get_all_operations()]
    operations = [
        each for each in operations if not any(re.search(f"(?:{out})$", each.label) for out in LEFT_OUT.values())
    ]
    # What takes things away goes last.
    operations.sort(key=lambda each: (each.method == "delete", "/published/" not in each.path, each.method != "get"))
    for operation in operations:
        for mode in GenerationMode:
            fuzz(operation, mode)
    assert faults == {}, (tmp_path / "server.log").read_text()
    assert answered == {each.label for each in operations} and len(answered) > 100
    print(f"{next(turn)} requests to {len(answered)} routes")
