import pytest

from sayso.drivers import http
from sayso.drivers.outbound import check_address
from sayso.errors import StepError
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


def test_a_part_of_the_reply_in_its_own_charset(run, remote):
    content = '{"data": [{"城市": "北京"}]}'.encode("gbk")
    remote.routes["/"] = Reply(content, headers={"Content-Type": "application/json; charset=gbk"})
    get = step("get", "http_request", url=remote.url, path="data[0].城市")
    assert run(line(get, gives("{{ get.body }}"))).output == "北京"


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
