"""The hub is a server of the test's own, and the checkpoint is one of random weights."""

import asyncio
import subprocess
import sys

import httpx2
import pytest

from sayso.errors import StepError
from sayso.models import choose
from sayso.models.builtin import offers, runtime, weights
from tests.support.hub import tiny_checkpoint
from tests.support.processes import eventually

pytestmark = pytest.mark.usefixtures("hub")


@pytest.fixture(autouse=True)
def unloaded():
    yield
    runtime.stop()


def test_qwen_is_offered_with_its_size_and_kept_once_accepted(space, hub):
    repository, _, file = offers.DEFAULT.rpartition("/")
    hub.publish(repository, {file: b"GGUF" + bytes(3_000_000)})
    asked, seen = [], []
    model = choose(space.store, consent=lambda offer: asked.append(offer) or True, on_progress=seen.append)
    assert hub.calls == []
    asyncio.run(model.first())
    assert [(offer.model, offer.size) for offer in asked] == [(offers.DEFAULT, 3_000_004)]
    assert "3 MB" in asked[0].words.en
    assert (seen[-1].stage, seen[-1].done, seen[-1].total) == ("download", 3_000_004, 3_000_004)
    assert asyncio.run(choose(space.store).first()).profile.model == offers.DEFAULT
    assert weights.cached_models() == [offers.DEFAULT]
    assert not list(space.settings.home.rglob("*.gguf"))


def test_smollm3_is_offered_when_the_hub_refuses_qwen_and_no_means_no_download(space, hub):
    hub.publish(offers.SECOND, tiny_checkpoint("smollm3"))
    asked = []
    with pytest.raises(StepError, match="No model is set up"):
        asyncio.run(choose(space.store, consent=lambda offer: bool(asked.append(offer))).text("Hello"))
    assert [offer.model for offer in asked] == [offers.SECOND]
    assert {call.method for call in hub.calls} == {"HEAD"}


def test_a_hub_that_gives_nothing_names_the_ways_round_it():
    with pytest.raises(StepError, match=r"HF_ENDPOINT.*local:PATH"):
        offers.offer()


def test_a_quantisation_is_picked_from_a_gguf_repository(hub):
    files = {name: b"GGUF" + name.encode() for name in ("mmproj-Q4_K_M.gguf", "m-Q8_0.gguf", "m-Q4_K_M.gguf")}
    hub.publish("team/m-GGUF", files)
    assert weights.fetch("team/m-GGUF", print).read_bytes() == files["m-Q4_K_M.gguf"]
    assert weights.fetch("team/m-GGUF:q8_0", print).read_bytes() == files["m-Q8_0.gguf"]
    with pytest.raises(StepError, match=r"m-Q8_0\.gguf"):
        weights.fetch("team/m-GGUF:Q2_K", print)


@pytest.mark.parametrize("model_type", ["llama", "smollm3"])
def test_a_checkpoint_is_converted_once_and_then_needs_no_hub(hub, monkeypatch, space, model_type):
    hub.publish("team/tiny", tiny_checkpoint(model_type))
    seen = []
    path = weights.fetch("team/tiny", seen.append)
    assert {progress.stage for progress in seen} == {"download", "convert"}
    assert [each.name for each in path.parent.iterdir() if each.suffix != ".lock"] == [path.name]
    calls = len(hub.calls)
    assert (weights.fetch("team/tiny", pytest.fail), len(hub.calls)) == (path, calls)
    monkeypatch.setenv("SAYSO_MODEL", "local:team/tiny")
    assert asyncio.run(choose(space.store).choice("Either", ["x", "y"])) in ("x", "y")


def test_windows_without_the_cpp_runtime_is_told_what_to_install(space, tmp_path, monkeypatch):
    (tmp_path / "model.gguf").write_bytes(b"GGUF")
    (tmp_path / "xllamacpp.py").write_text('raise ImportError("DLL load failed while importing xllamacpp")')
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("SAYSO_MODEL", f"local:{tmp_path / 'model.gguf'}")
    with pytest.raises(StepError, match="vc_redist"):
        asyncio.run(choose(space.store).text("Hello"))


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub):
    hub.publish("team/other", tiny_checkpoint() | {"config.json": b'{"model_type": "qwen3", "vocab_size": 9}'})
    with pytest.raises(StepError, match="GGUF"):
        weights.fetch("team/other", print)
    assert [call.path.rpartition("/")[2] for call in hub.calls if call.method == "GET"] == ["config.json"]


@pytest.mark.parametrize(
    ("content", "words"), [(None, "no file or folder"), (b"<html>", "not a GGUF"), (b"GGUF, but cut", "could not load")]
)
def test_a_bad_file_is_a_clear_error(space, tmp_path, monkeypatch, content, words):
    path = tmp_path / "model.gguf"
    if content:
        path.write_bytes(content)
    monkeypatch.setenv("SAYSO_MODEL", f"local:{path}")
    with pytest.raises(StepError, match=words):
        asyncio.run(choose(space.store).text("Hello"))


@pytest.fixture
def tiny_folder(tmp_path, monkeypatch):
    folder = tmp_path / "模型 tiny"
    folder.mkdir()
    for name, content in tiny_checkpoint().items():
        (folder / name).write_bytes(content)
    monkeypatch.setenv("SAYSO_MODEL", f"local:{folder}")
    return folder


def test_decoding_holds_even_random_weights_to_a_schema_and_its_order(space, tiny_folder):
    properties = {name: {"enum": ["x", "y"]} for name in ("zebra", "apple", "mango")}
    schema = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    model = choose(space.store)
    assert list(asyncio.run(model.structured("Anything at all", schema))) == ["zebra", "apple", "mango"]
    asyncio.run(model.structured("Anything at all, again", schema))
    assert model.usage.cached_tokens > 10
    with pytest.raises(StepError, match="PROMPT_TOO_LONG"):
        asyncio.run(model.text("word " * 5000))


_HOST = """
import asyncio, time
from sayso.models import profiles
from sayso.models.builtin import runtime
print(asyncio.run(runtime.serving(profiles.from_environment(), None)).url, flush=True)
time.sleep(60)
"""


def test_the_runtime_wants_its_key_and_dies_with_its_parent(tiny_folder):
    with subprocess.Popen([sys.executable, "-c", _HOST], stdout=subprocess.PIPE, text=True) as parent:
        try:
            url = parent.stdout.readline().strip()
            assert httpx2.post(f"{url}/chat/completions", json={}, trust_env=False).status_code == 401
        finally:
            parent.kill()

    def is_gone():
        try:
            httpx2.get(f"{url}/models", trust_env=False)
        except httpx2.TransportError:
            return True

    eventually(is_gone)
