"""An IMAP server on loopback, with three unread letters for demouser, whose password is demopass."""

import imaplib
import socket
import subprocess
import sys
from email.message import EmailMessage

import pytest

from tests.support.processes import eventually, unused_port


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
