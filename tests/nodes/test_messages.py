"""The robots here are stand-ins that answer as the vendors' documentation says."""

import base64
import hashlib
import hmac
import json
import re
import time

import pytest

from sayso.drivers.channels.dingtalk import DingTalkRobot
from sayso.drivers.channels.feishu import FEISHU
from sayso.errors import InvalidError
from sayso.service.runs import traces
from sayso.service.settings import channels
from tests.support.flows import gives, line, step
from tests.support.remote import Reply

KEY = "0a1b2c3d4e5f6a7b"
PATHS = {
    "dingtalk": "/robot/send",
    "wecom": "/cgi-bin/webhook/send",
    "feishu": f"/open-apis/bot/v2/hook/{KEY}",
    "slack": f"/services/{KEY}",
}
OK = {"errcode": 0, "code": 0}
LONG = "\n".join(f"第{number}行：" + "数据" * 20 for number in range(80))


@pytest.fixture
def robot(space, remote):
    """Sets up the channel "team", and gives a function that lists what its webhook was sent."""

    def robot(type, answers=OK, **settings):
        script = list(answers) if isinstance(answers, list) else [answers]
        remote.routes[PATHS[type]] = lambda _: script.pop(0) if len(script) > 1 else script[0]
        channels.save(space, "channel", "team", type, {"webhook": f"{remote.url}{PATHS[type]}?key={KEY}", **settings})
        return lambda: remote.calls_to(PATHS[type])

    return robot


@pytest.fixture
def send(run):
    return lambda text="Hello", **props: run(
        line(step("it", "message_send", channel="team", text=text, **props), gives("{{ it }}")), consent=True
    )


def test_nothing_is_sent_without_consent(robot, run):
    sent = robot("wecom")
    document = line(step("it", "message_send", channel="team", text="Hello"))
    assert run(document).status == "confirmation_required"
    assert run(document, rehearse=True).success
    assert sent() == []


def test_dingtalk_is_signed_and_mentions_people(robot, send):
    sent = robot("dingtalk", secret="SEC123", keyword="日报")
    assert send("a\nb", mentions="13800000000, manager7, all").success
    [call] = sent()
    signed = hmac.new(b"SEC123", f"{call.query['timestamp'][0]}\nSEC123".encode(), hashlib.sha256).digest()
    assert call.query["sign"] == [base64.b64encode(signed).decode()]
    assert abs(int(call.query["timestamp"][0]) / 1000 - time.time()) < 3600
    assert call.json["at"] == {"atMobiles": ["13800000000"], "atUserIds": ["manager7"], "isAtAll": True}
    assert call.json["markdown"]["text"] == "a  \nb\n\n日报 @13800000000 @manager7"


def test_feishu_is_signed_and_only_mentions_mention(robot, send):
    sent = robot("feishu", secret="abc")
    assert send("<at id=all></at>", mentions=["ou_1"]).success
    body = sent()[0].json
    signed = hmac.new(f"{body['timestamp']}\nabc".encode(), digestmod=hashlib.sha256).digest()
    assert body["sign"] == base64.b64encode(signed).decode()
    assert re.findall("<at id=(.*?)>", body["card"]["body"]["elements"][0]["content"]) == ["ou_1"]


def test_feishus_keyword_is_in_the_title_of_every_part(robot, send):
    sent = robot("feishu", keyword="日报")
    assert send(LONG * 2, title="华东").output["parts"] > 1
    assert {call.json["card"]["header"]["title"]["content"] for call in sent()} == {"日报 华东"}


def test_slack_gets_its_own_markup(robot, send):
    sent = robot("slack", b"ok")
    assert send("**Done** <!channel> [see](http://a.example/?b=1)", mentions=["U1"]).success
    assert sent()[0].json == {"text": "<@U1> *Done* &lt;!channel&gt; <http://a.example/?b=1|see>"}


def test_a_table_reads_as_lines(robot, run):
    sent = robot("wecom")
    table = step(
        "rows",
        "table_pick",
        table=[{"地区": "华东|南", "金额": 12.5}, {"地区": "华北", "金额": 0}],
        columns=["地区", "金额"],
    )
    assert run(
        line(table, step("it", "message_send", channel="team", text="今日：{{ rows }}\n完")), consent=True
    ).success
    assert (
        sent()[0].json["markdown"]["content"] == "今日：\n\n- 地区: 华东|南 · 金额: 12.5\n- 地区: 华北 · 金额: 0\n\n完"
    )


@pytest.mark.parametrize("type", ["dingtalk", "wecom", "feishu"])
def test_a_long_text_is_split_within_the_limit_and_whole(robot, send, type):
    sent = robot(type)
    text = "\n".join(f'行{number}："<数据>"' * 3 for number in range(700))
    assert send(text, title="标题" * 90).output["parts"] == len(sent()) > 1
    for call in sent():
        assert (
            len(call.json["markdown"]["content"].encode()) <= 4096 if type == "wecom" else len(call.content) <= 20_000
        )
    assert re.findall(r"行(\d+)", "".join(call.content.decode() for call in sent()))[::3] == list(map(str, range(700)))


def test_a_text_beyond_the_limit_is_refused_before_any_of_it_goes(robot, send):
    sent = robot("wecom")
    assert send("字" * 40_000).errors[0].code == "TOO_LARGE"
    assert sent() == []


@pytest.mark.parametrize(
    ("type", "reply", "code"),
    [
        ("dingtalk", {"errcode": 310000, "errmsg": "sign not match"}, "CHANNEL_REFUSED"),
        ("dingtalk", {"errcode": 410100, "errmsg": "too fast"}, "RATE_LIMITED"),
        ("dingtalk", {"errcode": 660026, "errmsg": "too many"}, "RATE_LIMITED"),
        ("slack", "<html>Sign in</html>", "OUTCOME_UNKNOWN"),
        ("wecom", {"errcode": 93000, "errmsg": f"invalid webhook {KEY}"}, "CHANNEL_REFUSED"),
        ("wecom", {"errcode": 45009, "errmsg": "freq"}, "RATE_LIMITED"),
        ("feishu", {"code": 19021, "msg": "sign match fail"}, "CHANNEL_REFUSED"),
        ("feishu", Reply({"code": 230020, "msg": "frequency limit"}, 400), "RATE_LIMITED"),
        ("feishu", Reply("Bad Request", 400), "BAD_REPLY"),
        ("feishu", Reply({}, 404), "HTTP_ERROR"),
        ("feishu", "<html>Sign in to the proxy</html>", "OUTCOME_UNKNOWN"),
        ("dingtalk", {"errcode": -1, "errmsg": "busy"}, "OUTCOME_UNKNOWN"),
    ],
)
def test_an_error_inside_a_200_is_a_failure_that_keeps_the_key_hidden(space, robot, send, type, reply, code):
    robot(type, reply)
    result = send(retry={"count": 0})
    assert result.errors[0].code == code
    assert KEY not in repr(
        [result, traces.trace(space, result.run_id), channels.views(space, "channel"), space.known("channel")]
    )


def test_a_message_that_was_refused_as_too_fast_is_sent_again_by_default(robot, send, monkeypatch):
    monkeypatch.setitem(FEISHU.rate_codes, 11232, 0)
    sent = robot("feishu", [{"code": 11232, "msg": "frequency limited"}, OK])
    assert (send().success, len(sent())) == (True, 2)


def numbers(calls):
    return [int(re.search(r"\((\d+)/3\)", call.content.decode())[1]) for call in calls]


def test_a_refused_part_is_sent_again_and_no_other(robot, send, resume):
    sent = robot("wecom", [OK, {"errcode": 93000}, OK])
    failed = send(LONG)
    assert "arrived: 2, 3" in failed.errors[0].message
    assert resume(failed).success
    assert numbers(sent()) == [1, 2, 2, 3]


@pytest.mark.parametrize(("choice", "expected"), [("done", [1, 2, 3]), ("retry", [1, 2, 3, 2])])
def test_a_doubtful_part_waits_for_a_person_and_the_rest_arrive(robot, send, answer, choice, expected):
    sent = robot("wecom", [OK, Reply({}, 502), OK])
    assert answer(send(LONG, retry={"count": 3}), choice).success
    assert numbers(sent()) == expected


def test_the_rate_limit_holds_across_runs(robot, send, remote, monkeypatch):
    monkeypatch.setattr(DingTalkRobot, "rates", ((2, 1),))
    robot("dingtalk", secret="SEC1")
    began = time.time()
    assert all(send().success for _ in range(3))
    assert int(remote.calls[2].query["timestamp"][0]) / 1000 >= began + 1


@pytest.fixture
def report(folder):
    (folder / "日报 [1].xlsx").write_bytes(b"the report")
    return str(folder / "日报 [1].xlsx")


def test_wecom_uploads_a_file_before_anything_shows(robot, send, remote, report):
    sent = robot("wecom")
    remote.routes["/cgi-bin/webhook/upload_media"] = Reply({}, 500)
    assert (send(attachments=report).status, sent()) == ("failed", [])
    remote.routes["/cgi-bin/webhook/upload_media"] = OK | {"media_id": "m1"}
    assert send(attachments=report, mentions=["all"]).output["attached"] == ["日报 [1].xlsx"]
    assert [call.json["msgtype"] for call in sent()] == ["markdown", "file", "text"]
    assert sent()[2].json["text"]["mentioned_list"] == ["@all"]
    upload = remote.calls_to("/cgi-bin/webhook/upload_media")[-1]
    assert (upload.query, b"the report" in upload.content) == ({"key": [KEY], "type": ["file"]}, True)


def test_feishu_sends_a_file_as_the_app(robot, send, remote, report):
    robot("feishu", app_id="cli_1", app_secret="s", chat_id="oc_1")
    remote.routes["/open-apis/auth/v3/tenant_access_token/internal"] = OK | {"tenant_access_token": "t1"}
    remote.routes["/open-apis/im/v1/files"] = OK | {"data": {"file_key": "f1"}}
    remote.routes["/open-apis/im/v1/messages"] = OK
    assert send(attachments=[report]).output["parts"] == 2
    last = remote.calls[-1]
    assert (last.headers["Authorization"], json.loads(last.json["content"])) == ("Bearer t1", {"file_key": "f1"})


def test_a_file_that_a_robot_cannot_carry_is_an_expiring_link_or_an_error(anonymous, robot, send, report, monkeypatch):
    sent = robot("dingtalk")
    assert (send(attachments=[report]).errors[0].code, sent()) == ("ATTACHMENT_NOT_SENDABLE", [])
    monkeypatch.setenv("SAYSO_PUBLIC_URL", "http://localhost")
    assert send(attachments=[report]).output["linked"] == ["日报 [1].xlsx"]
    link = re.search(r"http://localhost/files/\w+", sent()[0].json["markdown"]["text"])[0]
    assert anonymous.get(link).content == b"the report"
    assert anonymous.get(link + "0").status_code == 404
    monkeypatch.setattr("sayso.drivers.channels.links.LINK_DAYS", 0)
    send(attachments=[report])
    assert anonymous.get(re.search(r"/files/\w+", sent()[1].json["markdown"]["text"])[0]).status_code == 404


def test_a_work_notice_reaches_its_people_in_hundreds(space, remote, send, report):
    notices = "/topapi/message/corpconversation/asyncsend_v2"
    remote.routes |= {"/gettoken": OK | {"access_token": "t1"}, "/media/upload": OK | {"media_id": "m1"}, notices: OK}
    settings = {"app_key": "k", "app_secret": "s", "agent_id": "7", "to": "boss", "api_url": remote.url}
    channels.save(space, "channel", "team", "dingtalk_notice", settings)
    assert send(to=[f"u{number}" for number in range(101)], attachments=[report]).success
    bodies = [call.json for call in remote.calls_to(notices)]
    assert [(len(body["userid_list"].split(",")), body["msg"]["msgtype"]) for body in bodies] == [
        (100, "markdown"),
        (100, "file"),
        (1, "markdown"),
        (1, "file"),
    ]


@pytest.mark.parametrize("props", [{"text": " "}, {"to": ["someone"]}, {"mentions": ["a><at id=all"]}])
def test_a_message_that_would_mislead_is_refused(robot, send, props):
    sent = robot("feishu")
    assert (send(**props).errors[0].code, sent()) == ("BAD_PROP", [])


def test_apprise_carries_text_and_files(space, remote, send, report):
    channels.save(space, "channel", "team", "apprise", {"url": f"json://{remote.url[7:]}/hook?retry=3"})
    assert send(title="Daily", attachments=[report]).success
    text, file = (call.json for call in remote.calls)
    assert (text["title"], text["message"]) == ("Daily", "Hello")
    assert base64.b64decode(file["attachments"][0]["base64"]) == b"the report"
    remote.routes["/hook"] = Reply({}, 500)
    assert send().errors[0].code == "OUTCOME_UNKNOWN"
    assert len(remote.calls) == 3


def test_through_apprise_a_cells_text_calls_on_nobody(space, remote, send):
    channels.save(space, "channel", "team", "apprise", {"url": f"json://{remote.url[7:]}/hook"})
    assert send(text="@everyone <@&12> a@here.example").success
    assert remote.calls[0].json["message"].split() == ["@\u200beveryone", "<@\u200b&12>", "a@here.example"]


def test_the_allow_list_covers_channels(robot, send, monkeypatch):
    sent = robot("wecom")
    monkeypatch.setenv("SAYSO_ALLOWED_HOSTS", "erp.example.com")
    assert (send().errors[0].code, sent()) == ("ADDRESS_REFUSED", [])


def test_bad_settings_are_all_named(space):
    with pytest.raises(InvalidError) as refused:
        channels.save(space, "channel", "team", "dingtalk", {"webhok": "x"})
    assert [problem.prop for problem in refused.value.problems] == ["webhook", "webhok"]
