"""Against real servers: aiosmtpd, and pymap for IMAP."""

import base64
import imaplib
import socketserver
import ssl
import threading

import pytest
import trustme
from aiosmtpd.controller import Controller

from sayso.errors import StepError
from sayso.service import runs, schedules, workflows
from sayso.service.schedules.mail import watch_mail
from sayso.service.settings import channels
from sayso.store import schedules as stored_schedules
from tests.support.flows import gives, line, step
from tests.support.mail import PostOffice, letter
from tests.support.processes import unused_port


def sending(**props):
    return line(step("it", "message_send", channel="mail", **{"text": "Hello"} | props))


def test_a_mail_has_its_table_and_attachments(office, run, folder):
    (folder / "三月.csv").write_bytes(b"a,b\n1,2\n")
    text = "<script>x</script>\n\n| 地区 | 金额 |\n| --- | --- |\n| 华东 | 12 |"
    document = sending(text=text, title="月报\r\nBcc: x@example.com", attachments=[str(folder / "三月.csv")])
    assert run(document, consent=True).success
    [(people, mail)] = office.received
    assert (people, mail["Subject"], mail["From"]) == (
        ["a@example.com"],
        "月报 Bcc: x@example.com",
        "报表 <bot@example.com>",
    )
    page = mail.get_body(["html"]).get_content()
    assert ">华东</td>" in page
    assert "<script>" not in page
    assert [(each.get_filename(), each.get_payload(decode=True)) for each in mail.iter_attachments()] == [
        ("三月.csv", b"a,b\n1,2\n")
    ]
    assert next(mail.iter_attachments()).get_param("name") == "三月.csv"


@pytest.mark.parametrize(
    "to", ["b@example.com; nobody@example.com", "b@example.com, not an address", "{{ '' }}", "{{ [] }}"]
)
def test_one_bad_recipient_means_that_nobody_gets_it(office, run, to):
    assert run(sending(to=to), consent=True).status == "failed"
    assert office.received == []


def test_a_lost_reply_is_an_unknown_outcome(office, run):
    office.hangs_up = True
    assert run(sending(retry={"count": 2, "delay_s": 0}), consent=True).errors[0].code == "OUTCOME_UNKNOWN"
    assert len(office.received) == 1


@pytest.mark.parametrize(
    ("change", "said"), [({"password": "wrong"}, "app password"), ({"security": "starttls"}, "STARTTLS")]
)
def test_wrong_settings_are_explained(space, office, change, said):
    channels.save(space, "channel", "mail", "email", office.settings | {"to": "a@example.com"} | change)
    with pytest.raises(StepError, match=said):
        channels.send_test(space, "mail")


@pytest.fixture
def read(space, run, imap_port):
    def read(password="demopass", **props):
        settings = {
            "host": "127.0.0.1",
            "port": imap_port,
            "security": "none",
            "user": "demouser",
            "password": password,
        }
        channels.save(space, "mailbox", "inbox", "imap", settings)
        return run(line(step("it", "mail_read", mailbox="inbox", **props), gives("{{ it }}")))

    return read


def test_mail_is_found_by_chinese_subject_with_its_attachments(read):
    found = read(subject="发票", sender="财务", since="2020-01-01").output
    assert [(mail["subject"], mail["text"]) for mail in found["messages"]] == [
        ("四月发票", "请**查收**"),
        ("三月发票", "请查收"),
    ]
    assert found["attachments"] == [{"name": "发票.csv", "size": 8}]
    assert found["messages"][0]["date"] == "2026-03-02T09:00:00+08:00"
    newest = read(subject="发票", limit=1).output
    assert (newest["messages"][0]["subject"], newest["more"]) == ("四月发票", True)


@pytest.mark.parametrize("name", [b'filename="=?gb2312?b?zNWGtC5jc3Y=?="', b"filename*=gb2312''%CC%D5%86%B4.csv"])
def test_mail_that_is_labelled_gb2312_keeps_its_rarer_characters(read, imap_port, name):
    content = (
        b"From: =?gb2312?b?zNWGtA==?= <tao@example.com>\nSubject: =?gb2312?b?zNWGtA==?= rare\n"
        b"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain; charset=gb2312\n\n"
        b"\xcc\xd5\x86\xb4\n--b\nContent-Type: text/csv\nContent-Disposition: attachment; %b\n\na\n--b--\n"
    ) % name
    with imaplib.IMAP4("127.0.0.1", imap_port) as client:
        client.login("demouser", "demopass")
        client.append("INBOX", None, None, content)
    [mail] = read(subject="rare", limit=1).output["messages"]
    assert (mail["subject"], mail["sender_name"], mail["text"]) == ("陶喆 rare", "陶喆", "陶喆")
    assert mail["attachments"][0]["name"] == "陶喆.csv"


def test_mail_stays_unread_unless_asked(read):
    assert [read(subject="lunch", mark_read=mark).output["count"] for mark in (False, True, False)] == [1, 1, 0]
    assert read(subject="lunch", unread=False).output["count"] == 1


def test_a_wrong_password_or_folder_is_explained(read):
    assert read(password="wrong").errors[0].code == "LOGIN_FAILED"
    assert "INBOX" in read(folder="收件箱").errors[0].message


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_an_encrypted_connection_needs_a_trusted_certificate(space, tmp_path, monkeypatch, security):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    office = PostOffice()
    options = {"ssl_context": context} if security == "tls" else {"tls_context": context, "require_starttls": True}
    server = Controller(office, "127.0.0.1", unused_port(), **options)
    server.start()
    try:
        settings = {"host": "127.0.0.1", "port": server.port, "sender": "bot@example.com", "to": "a@example.com"}
        channels.save(space, "channel", "mail", "email", settings | {"security": security})
        with pytest.raises(StepError, match="CERTIFICATE_VERIFY_FAILED"):
            channels.send_test(space, "mail")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        channels.send_test(space, "mail")
    finally:
        server.stop()
    assert len(office.received) == 1


def test_an_encoded_word_in_a_title_or_a_name_adds_no_header(office, run):
    word = "=?utf-8?q?Hi=0D=0AReply-To:_x@example.com?="
    assert run(sending(title=word, to=[f"{word} <a@example.com>"]), consent=True).success
    assert office.received[0][1]["Reply-To"] is None


def test_mail_is_sent_with_a_token(space, office, run, authority):
    authority.connect(space, "https://mail.example.com")
    channels.save(space, "channel", "mail", "email", office.settings | {"password": "", "connection": "erp"})
    assert run(sending(to="a@example.com"), consent=True).success
    assert office.proofs == [f"user=bot@example.com\1auth=Bearer {authority.issued[0]}\1\1"]


def test_a_mailbox_is_opened_with_a_token(space, authority):
    class Greeter(socketserver.StreamRequestHandler):
        """As much of IMAP as listing folders takes. pymap has no XOAUTH2."""

        def handle(self):
            self.wfile.write(b"* OK\r\n")
            for words in map(bytes.split, self.rfile):
                said = {b"CAPABILITY": b"* CAPABILITY IMAP4rev1\r\n", b"LIST": b'* LIST () "/" INBOX\r\n'}
                verdict = b"OK"
                if words[1:] == [b"AUTHENTICATE", b"XOAUTH2"]:
                    self.wfile.write(b"+ \r\n")
                    user, proof, *_ = base64.b64decode(self.rfile.readline()).decode().split("\1")
                    verdict = b"OK" if user == "user=li" and proof.split()[1] in authority.live else b"NO"
                self.wfile.write(b"%s%s %s done\r\n" % (said.get(words[1], b""), words[0], verdict))

    authority.connect(space, "https://mail.example.com")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Greeter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"host": "127.0.0.1", "port": server.server_address[1], "security": "none", "user": "li"}
        channels.save(space, "mailbox", "box", "imap", settings | {"connection": "erp"})
        assert channels.folders_of(space, "box") == ["INBOX"]
        authority.live.clear()
        with pytest.raises(StepError, match="LOGIN_FAILED"):
            channels.folders_of(space, "box")
        server.shutdown()


def test_copies_go_out_and_a_blind_one_is_not_named(office, run):
    assert run(sending(cc="b@example.com", bcc=["c@example.com"], reply_to="d@example.com"), consent=True).success
    [(people, mail)] = office.received
    assert people == ["a@example.com", "b@example.com", "c@example.com"]
    assert (mail["Cc"], mail["Reply-To"], "c@example" in str(mail)) == ("b@example.com", "d@example.com", False)


def test_each_mail_that_arrives_starts_one_run(space, imap_port):
    def deliver(*letters):
        with imaplib.IMAP4("127.0.0.1", imap_port) as client:
            client.login("demouser", "demopass")
            client.create("Watched")
            for each in letters:
                client.append("Watched", None, None, each)

    def use(password):
        login = {"host": "127.0.0.1", "port": imap_port, "security": "none", "user": "demouser", "password": password}
        channels.save(space, "mailbox", "box", "imap", login)

    deliver(letter("旧发票", "a@example.com"))
    use("demopass")
    arrived = step("mail", "trigger_mail", mailbox="box", folder="Watched", subject="发票")
    workflows.save(space, line(arrived, gives("{{ mail.subject }} {{ mail.attachments[0].name }}")), name="bills")
    schedules.turn_on(space, "bills")
    before = stored_schedules.seen(space.store, "bills")
    away = b"Auto-Submitted: auto-replied\n" + letter("Re: 发票", "a@example.com")
    deliver(letter("Lunch", "b@example.com"), letter("新发票", "a@example.com", attachment="a.csv"), away)
    schedules.turn_on(space, "bills")
    use("wrong")
    watch_mail(space)
    assert "refused" in schedules.views(space)[0].warning
    use("demopass")
    for _ in range(2):
        watch_mail(space)
        # As if the server had died before it recorded how far it had come.
        stored_schedules.mark_seen(space.store, "bills", *next(iter(before.items())))
    assert [runs.wait(space, each.run_id).output for each in runs.newest(space)] == ["新发票 a.csv"]
    assert "refused" not in (schedules.views(space)[0].warning or "")
