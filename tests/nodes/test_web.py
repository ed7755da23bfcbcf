from email import message_from_bytes

import pytest

from sayso.drivers import http
from sayso.drivers.outbound import check_address
from sayso.errors import StepError
from sayso.store import secrets
from tests.support.flows import asks_for, gives, line, step
from tests.support.remote import Remote, Reply


def test_text_stays_text_in_an_address_a_query_and_a_form(run, remote):
    text = "a/b?c=d&e #你好"
    url = "{{ input.base }}/items/{{ input.text }}?kept=1"
    put = step(
        "put", "http_request", method="put", url=url, query={"q": "{{ input.text }}"}, form={"f": "{{ input.text }}"}
    )
    assert run(line(asks_for(base="text", text="text"), put), {"base": remote.url, "text": text}).success
    (call,) = remote.calls
    assert call.path == "/items/a%2Fb%3Fc%3Dd%26e%20%23%E4%BD%A0%E5%A5%BD"
    assert call.query == {"kept": ["1"], "q": [text]}
    assert call.content.startswith(b"f=a%2Fb%3Fc%3Dd%26e")


def test_text_cannot_add_a_header_or_leave_a_path(run, remote):
    get = step("get", "http_request", url=remote.url + "/a/{{ input.text }}/b", headers={"X-Note": "{{ input.text }}"})
    document = line(asks_for(text="text"), get)
    assert run(document, {"text": "a\r\nX-Admin: 1"}).errors[0].code == "BAD_PROP"
    run(document, {"text": ".."})
    assert [call.path for call in remote.calls] == ["/a/%2E%2E/b"]


@pytest.mark.parametrize(
    ("encoding", "charset"), [("gbk", "gb2312"), ("gbk", ""), ("utf-8-sig", "utf-8"), ("utf-8", "unheard-of")]
)
def test_a_part_of_the_reply_in_its_own_charset(run, remote, encoding, charset):
    content = '{"data": [{"城市": "北京市陶喆路"}]}'.encode(encoding)
    remote.routes["/"] = Reply(content, headers={"Content-Type": f"application/json; charset={charset}"})
    get = step("get", "http_request", url=remote.url, path="data[0].城市")
    assert run(line(get, gives("{{ get.body }}"))).output == "北京市陶喆路"


def test_headers_do_not_follow_a_redirect_to_another_host_and_cookies_are_not_shared(run, remote):
    with Remote() as other:
        remote.routes["/"] = Reply(status=302, headers={"Location": other.url, "Set-Cookie": "signed=in"})
        for _ in range(2):
            assert run(line(step("get", "http_request", url=remote.url, headers={"X-Key": "k"}))).success
    assert (other.calls[0].headers["X-Key"], remote.calls[1].headers["Cookie"]) == (None, None)


def test_a_redirect_is_checked_like_the_first_address(run, remote, monkeypatch):
    monkeypatch.setenv("SAYSO_ALLOWED_HOSTS", "localhost")
    remote.routes["/"] = Reply(status=302, headers={"Location": f"{remote.url}/next"})
    result = run(line(step("get", "http_request", url=remote.url.replace("127.0.0.1", "localhost"))))
    assert (result.errors[0].code, len(remote.calls)) == ("ADDRESS_REFUSED", 1)


def test_a_reply_is_capped(run, remote, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 1000)
    remote.routes["/"] = b"x" * 1001
    assert run(line(step("get", "http_request", url=remote.url))).errors[0].code == "TOO_LARGE"


def test_a_download_is_a_file_and_stays_within_the_allowed_folders(run, remote, folder):
    remote.routes["/"] = b"\x00\xff"

    def download(path):
        return run(line(step("get", "http_request", url=remote.url, save_as=str(path))))

    assert download(folder / "a.bin").artifacts.files == [str(folder / "a.bin")]
    assert (folder / "a.bin").read_bytes() == b"\x00\xff"
    assert download(folder / "a.bin").errors[0].code == "FILE_EXISTS"
    for outside in (folder / ".." / "a.bin", "../a.bin"):
        assert download(outside).errors[0].code == "PATH_NOT_ALLOWED"


def test_nothing_is_sent_if_its_reply_could_not_be_saved(run, remote, folder):
    (folder / "receipt.json").write_text("old")
    pay = {"method": "POST", "url": remote.url, "save_as": str(folder / "receipt.json")}
    refused = run(line(step("pay", "http_request", **pay)), consent=True)
    assert (refused.errors[0].code, remote.calls) == ("FILE_EXISTS", [])
    assert run(line(step("pay", "http_request", **pay, replace=True)), consent=True).success
    assert (folder / "receipt.json").read_text() == '{"ok": true}'


@pytest.mark.parametrize("headers", [{"X Key": "a"}, {"密钥": "a"}, {"X-Note": "a\x0bb"}])
def test_a_header_that_cannot_be_sent_leaves_no_doubt(run, remote, headers):
    result = run(line(step("pay", "http_request", method="POST", url=remote.url, headers=headers)), consent=True)
    assert (result.status, result.errors[0].code, remote.calls) == ("failed", "BAD_PROP", [])


@pytest.mark.parametrize("reply", [Reply(status=301, headers={"Location": "/new"}), b"[" * 150 + b"]" * 150])
def test_a_post_with_an_unusable_reply_is_neither_a_success_nor_a_refusal(run, remote, reply):
    remote.routes["/"] = reply
    result = run(line(step("pay", "http_request", method="POST", url=remote.url, json={"n": 1})), consent=True)
    assert (result.errors[0].code, len(remote.calls)) == ("OUTCOME_UNKNOWN", 1)


def test_several_files_in_one_field_are_all_uploaded(run, remote, folder):
    for name in "ab":
        (folder / f"{name}.txt").write_text(f"content of {name}")
    put = step("put", "http_request", method="PUT", url=remote.url, form={"note": "hello", "files": "{{ found }}"})
    assert run(line(step("found", "file_list", folder=str(folder)), put)).success
    assert all(part in remote.calls[0].content for part in (b"hello", b"content of a", b"content of b"))


def test_a_table_as_the_body_is_sent_whole(run, remote):
    rows = [{"n": n} for n in range(300)]
    put = step("put", "http_request", method="PUT", url=remote.url, body="{{ table }}")
    assert run(line(step("table", "table_pick", table=rows), put)).success
    assert remote.calls[0].json["rows"] == rows


def test_the_key_in_a_secret_address_stays_out_of_errors(space, run, remote):
    secrets.put(space.store, "HOOK", f"{remote.url}/hooks/T0k3n0123456789abcdef?version=2")
    remote.routes["/hooks/T0k3n0123456789abcdef"] = Reply({}, 404)
    result = run(line(step("get", "http_request", url="{{ secrets.HOOK }}")))
    assert "404" in result.errors[0].message
    assert "T0k3n" not in repr(result)


def test_a_secret_that_was_pasted_with_a_space_is_masked_without_it(space, run, remote):
    secrets.put(space.store, "KEY", "s3cr3t-0123456789 ")
    remote.routes["/"] = lambda call: {"seen": call.headers["X-Key"]}
    get = step("get", "http_request", url=remote.url, headers={"X-Key": "{{ secrets.KEY }}"})
    assert run(line(get, gives("{{ get.body.seen }}"))).output == "••••••"


@pytest.mark.parametrize("address", ["169.254.169.254", "fe80::1%eth0", "::ffff:169.254.0.1", "100.100.100.200"])
def test_link_local_addresses_are_refused(address):
    with pytest.raises(StepError, match="link-local"):
        check_address("name.example", ["10.0.0.1", address])


@pytest.mark.parametrize(
    ("allowed", "host", "address", "refused"),
    [
        ("", "erp", "10.1.2.3", False),
        ("*.corp.example, 10.0.0.0/8", "erp.corp.example", "192.168.0.1", False),
        ("*.corp.example, 10.0.0.0/8", "erp", "10.1.2.3", False),
        ("*.corp.example, 10.0.0.0/8", "corp.example.other.example", "192.168.0.1", True),
    ],
)
def test_the_allow_list(monkeypatch, allowed, host, address, refused):
    monkeypatch.setenv("SAYSO_ALLOWED_HOSTS", allowed)
    if refused:
        with pytest.raises(StepError, match="allow-list"):
            check_address(host, [address])
    else:
        assert check_address(host, [address]) is None


def test_a_cookie_set_on_a_redirect_is_sent_on_and_to_its_own_site_only(run, remote):
    with Remote() as other:
        elsewhere = other.url.replace("127.0.0.1", "localhost")
        remote.routes["/login"] = Reply(status=302, headers={"Location": "/home", "Set-Cookie": "session=new"})
        remote.routes["/home"] = Reply(status=302, headers={"Location": elsewhere})
        get = step("get", "http_request", url=f"{remote.url}/login", headers={"Cookie": "session=old; lang=zh"})
        assert run(line(get)).success
    assert (remote.calls[1].headers["Cookie"], other.calls[0].headers["Cookie"]) == ("session=new; lang=zh", None)


@pytest.mark.parametrize("form", [{"note": "三月"}, {"note": "三月", "file": "{{ input.file }}"}])
def test_a_typed_multipart_header_gets_its_boundary(run, remote, tmp_path, form):
    (tmp_path / "a.txt").write_text("A")
    put = step("put", "http_request", method="PUT", url=remote.url, form=form)
    put["props"]["headers"] = {"Content-Type": "multipart/form-data"}
    assert run(line(asks_for(file="file"), put), {"file": tmp_path / "a.txt"}).success
    (call,) = remote.calls
    parts = message_from_bytes(f"Content-Type: {call.headers['Content-Type']}\n\n".encode() + call.content)
    assert [part.get_payload(decode=True).decode() for part in parts.get_payload()] == ["三月", "A"][: len(form)]
