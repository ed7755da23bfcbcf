"""Numbers are shown in one way. The app is tested on the same cases."""

import json
from pathlib import Path

import pytest

from sayso.flow.numbers import format_for
from tests.support.flows import gives, line, step

CASES = json.loads(Path(__file__).with_name("numbers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_column_of_numbers(case):
    assert list(map(format_for(case["numbers"]), case["numbers"])) == case["shown"]


def test_a_message_rounds_an_average_and_a_request_and_the_output_keep_it(cli, run, remote):
    remote.routes["/hook"] = "ok"
    cli("channel", "add", "team", "slack", f"webhook={remote.url}/hook")
    flow = line(
        step("mean", "table_query", tables={}, sql="SELECT 10 / 3 AS mean, 7.1234 AS rate"),
        step(
            "tell",
            "message_send",
            channel="team",
            text="{{ mean.rows[0].mean }} at {{ mean.rows[0].rate }}\n\n{{ mean }}",
        ),
        step("post", "http_request", method="POST", url=f"{remote.url}/api", body="mean={{ mean.rows[0].mean }}"),
        gives("{{ mean.rows[0].mean }}"),
    )
    assert run(flow, consent=True).output == 10 / 3
    told = remote.calls_to("/hook")[0].content.decode()
    assert "3.33 at 7.1234" in told and "3.333" not in told
    assert remote.calls_to("/api")[0].content == b"mean=3.33333333333333"
