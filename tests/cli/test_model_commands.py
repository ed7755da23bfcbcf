from sayso.models.builtin import offers
from tests.support.models import ScriptedModel


def test_a_model_is_added_tried_and_given_roles(cli):
    with ScriptedModel().say("OK") as server:
        cli(
            "model", "add", "main", "m", "--url", server.address, "--key", "--set", "local_only=true", stdin="the-key\n"
        )
        assert cli("model", "test")["passed"]
        assert server.calls[0].headers["Authorization"] == "Bearer the-key"
    assert not cli("model", "test", "main", status=1)["passed"]
    cli("model", "use", "main", "--role", "judge")
    assert cli("model", "fallback")["fallbacks"] == []
    listed = cli("model", "list")
    assert listed["routing"]["roles"] == {"default": "main", "judge": "main"}
    assert listed["models"][0]["profile"]["local_only"]


def test_a_slip_names_its_remedy(cli):
    assert 'Did you mean "ollama"' in cli("model", "add", "main", "olama:qwen3", status=2)["message"]
    assert (
        'Did you mean "local_only"'
        in cli("model", "add", "a", "local:a/b", "--set", "localonly=1", status=2)["message"]
    )


def test_setup_fetches_the_built_in_model(cli, hub):
    repository, _, file = offers.DEFAULT.rpartition("/")
    hub.publish(repository, {file: b"GGUF"})
    assert cli("model", "setup", "--yes") == {"name": "built-in"}
    assert cli("model", "download", offers.DEFAULT)["path"].endswith(".gguf")


def test_an_agent_is_saved_from_a_file(cli, tmp_path):
    (tmp_path / "clerk.json").write_text('{"tool": []}')
    assert 'Did you mean "tools"' in cli("agent", "save", "clerk", tmp_path / "clerk.json", status=2)["message"]
    (tmp_path / "clerk.json").write_text('{"tools": ["calculator"]}')
    cli("agent", "save", "clerk", tmp_path / "clerk.json")
    assert [each["settings"]["tools"] for each in cli("agent", "list")] == [["calculator"]]
