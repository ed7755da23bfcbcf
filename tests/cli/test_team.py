from sayso.service import accounts, workflows
from sayso.service.publishing import keys
from tests.support.flows import line, step
from tests.support.team import GREETER


def test_users(cli, space):
    cli("user", "add", "ann", "--role", "builder", "--group", "finance", stdin="a good password\r\n")
    assert accounts.sign_in(space, "ann", "a good password")[0].groups == {"finance"}
    assert (
        cli("user", "change", "ann", "--disable").items()
        >= {
            "name": "ann",
            "role": "builder",
            "groups": ["finance"],
            "is_disabled": True,
        }.items()
    )
    assert [entry["action"] for entry in cli("audit", "user")] == ["change_user", "add_user"]


def test_publishing_gives_consent_only_with_yes(cli, space):
    workflows.save(space, line(step("pay", "http_request", method="POST", url="http://127.0.0.1/pay")), name="job")
    published = cli("publish", "job")
    assert (published["consent"], published["irreversible"][0]["node"]) == (False, "pay")
    assert cli("publish", "job", "--yes")["consent"]
    assert keys.caller_with(space, cli("key", "add", "job", "ERP", "--at-once", 2)["key"], "api").at_once == 2
    assert cli("publication", "webhook", "job", "--event-id", "body.id")["new_secrets"].keys() == {"webhook"}


def test_eval_exits_by_its_pass_rate(cli, space, tmp_path):
    workflows.save(space, GREETER, name="job")
    (tmp_path / "cases.csv").write_text("who,expected\nAnn,ann\nBo,Cy\n")
    report = cli("eval", "job", "cases.csv", "--scorer", "contains", "--scorer", "regex=^Hello", status=1)
    assert [case["passed"] for case in report["cases"]] == [True, False]
    assert cli("eval", "job", "cases", "--scorer", "contains", "--min-pass-rate", 0.5)["pass_rate"] == 0.5


def test_export_and_import(cli, space):
    workflows.save(space, GREETER, name="job")
    cli("export", "job", "--to", "job.json")
    workflows.save(space, GREETER | {"description": "changed"}, name="job")
    assert cli("import", "job.json", "--if-taken", "copy")["workflow"] == "job (2)"
