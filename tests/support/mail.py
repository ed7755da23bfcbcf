"""Mail servers on loopback: SMTP, and IMAP with three unread letters for demouser, whose password is demopass."""

import base64
import email.policy
import imaplib
import socket
import subprocess
import sys
from email.message import EmailMessage

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from sayso.service.settings import channels
from tests.support.processes import eventually, unused_port


class PostOffice:
    def __init__(self):
        self.received = []
        self.proofs = []
        self.hangs_up = False

    async def auth_XOAUTH2(self, server, words):
        self.proofs.append(base64.b64decode(words[1]).decode())
        return AuthResult(success=True)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(
            (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
        )
        if self.hangs_up:
            server.transport.abort()
        return "250 OK"


@pytest.fixture
def office(space):
    def sign_in(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"bot@example.com", b"app-password"), handled=False)

    office = PostOffice()
    server = Controller(office, "127.0.0.1", unused_port(), authenticator=sign_in, auth_require_tls=False)
    server.start()
    office.settings = {"host": "127.0.0.1", "port": server.port, "security": "none", "sender": "报表 <bot@example.com>"}
    channels.save(
        space, "channel", "mail", "email", office.settings | {"password": "app-password", "to": "a@example.com"}
    )
    yield office
    server.stop()


def letter(subject, sender, html=False, attachment=None):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = subject, sender, "Mon, 02 Mar 2026 09:00:00 +0800"
    mail.set_content(
        "<p>请<b>查收</b></p>" if html else "请查收",
        subtype="html" if html else "plain",
        charset="gb2312",
        cte="base64",
    )
    if attachment:
        mail.add_attachment(b"a,b\n1,2\n", maintype="text", subtype="csv", filename=attachment)
    return mail.as_bytes()


@pytest.fixture(scope="module")
def imap_port():
    port = unused_port()
    options = ["--host", "127.0.0.1", "--port", str(port), "--no-tls", "--no-service", "managesieve"]
    with subprocess.Popen([sys.executable, "-c", "from pymap.main import main; main()", *options, "dict"]) as server:

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(listens)
            with imaplib.IMAP4("127.0.0.1", port) as client:
                client.login("demouser", "demopass")
                client.append(
                    "INBOX", None, None, letter("三月发票", "财务 <ap@example.com>", attachment="../../发票.csv")
                )
                client.append("INBOX", None, None, letter("Lunch", "cook@example.com"))
                client.append("INBOX", None, None, letter("四月发票", "财务 <ap@example.com>", html=True))
            yield port
        finally:
            server.kill()
