"""The smallest SmolLM2 in real servers. It shows that the protocols work, and nothing about quality.

Ollama is found on PATH or in SAYSO_TEST_OLLAMA.
"""

import asyncio
import os
import shutil
import subprocess

import httpx2
import pytest

from sayso.errors import StepError
from sayso.models import Message, ToolSpec, choose
from sayso.models.builtin import runtime, weights
from sayso.models.model import object_schema
from sayso.models.profiles import Endpoint, Profile
from sayso.service.settings import models
from tests.support.processes import eventually, unused_port

pytestmark = pytest.mark.real_model

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEMPLATE = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    if not (program := os.environ.get("SAYSO_TEST_OLLAMA") or shutil.which("ollama")):
        pytest.skip("Ollama is not installed")
    folder, url = tmp_path_factory.mktemp("ollama"), f"http://127.0.0.1:{unused_port()}"
    environment = os.environ | {
        "HOME": str(folder),
        "OLLAMA_MODELS": str(folder),
        "OLLAMA_HOST": url,
        "OLLAMA_NO_CLOUD": "1",
    }
    (folder / "Modelfile").write_text(f'FROM {weights.fetch(SMALLEST, print)}\nTEMPLATE """{TEMPLATE}"""\n')

    def is_up():
        try:
            return httpx2.get(url, trust_env=False).is_success
        except httpx2.TransportError:
            return False

    with (
        (folder / "log").open("w") as log,
        subprocess.Popen([program, "serve"], env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            eventually(is_up)
            subprocess.run([program, "create", "smol"], cwd=folder, env=environment, check=True, capture_output=True)
            yield url
        finally:
            server.terminate()


@pytest.fixture(params=["built-in", "llama.cpp server", "ollama"])
def model(request, space):
    profile, key = Profile(provider="local", model=SMALLEST), None
    if request.param == "ollama":
        profile = Profile(provider="ollama", model="smol", url=request.getfixturevalue("ollama"))
    elif request.param == "llama.cpp server":
        served = asyncio.run(runtime.serving(Endpoint("server", profile), None))
        profile, key = Profile(provider="compatible", model="smol", url=served.url), served.key
    models.save(space, "real", profile, key)
    return choose(space.store)


def test_text_streams_and_is_counted(model):
    shown = []
    text = asyncio.run(
        model.text("What is the capital of France?", temperature=0, max_tokens=200, on_text=shown.append)
    )
    assert shown[-1] == text and len(set(shown)) > 1
    assert model.usage.input_tokens > 5 and model.usage.output_tokens > 1


def test_a_schema_is_enforced_in_its_order(model):
    schema = object_schema({"zone": {"enum": ["north", "south"]}, "age": {"enum": [30, 31]}})
    assert list(asyncio.run(model.structured("Zoe is 31 and lives up north.", schema, repairs=0))) == ["zone", "age"]


def test_a_cut_reply_and_a_long_prompt_are_errors(model):
    with pytest.raises(StepError, match="REPLY_CUT"):
        asyncio.run(model.text("Tell a long story.", temperature=0, max_tokens=3))
    with pytest.raises(StepError, match="PROMPT_TOO_LONG"):
        asyncio.run(model.text("word " * 9000))


def test_ollama_reads_a_prompt_that_its_default_context_would_cut(space, ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama)
    seen = []
    with pytest.raises(StepError, match="REPLY_CUT"):
        asyncio.run(
            choose(space.store, on_usage=seen.append).text(
                "word " * 4200 + "Tell a story.", temperature=0, max_tokens=1
            )
        )
    assert seen[0].input_tokens > 4200


def test_a_model_without_tools_in_ollama_is_asked_in_json(space, ollama):
    models.save(space, "real", Profile(provider="ollama", model="smol", url=ollama))
    clock = ToolSpec(name="clock", description="Gives the time.", parameters=object_schema({}))
    reply = asyncio.run(choose(space.store).reply([Message("user", "What time is it?")], tools=[clock], max_tokens=200))
    assert [call.name for call in reply.tool_calls] == ["clock"] or not reply.text.startswith("{")
