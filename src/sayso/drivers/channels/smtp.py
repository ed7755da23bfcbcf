"""Email over SMTP."""

import asyncio
import contextlib
import email.policy
import email.utils
import mimetypes
import re
import smtplib
import ssl
from collections.abc import Sequence
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage, MIMEPart
from functools import partial

from pydantic import field_validator

from sayso.drivers.channels.channel import REQUEST_TIMEOUT_S, Channel, Message, Part, no_recipients
from sayso.drivers.connections import SECURITIES, MailServer, Names, Security, connection_prop, secret_prop
from sayso.drivers.outbound import check_host
from sayso.drivers.prose import MARKDOWN, tables_as_lists, with_literal_stars
from sayso.errors import StepError, UnsettledError
from sayso.flow.props import prop
from sayso.flow.values import File
from sayso.text import Text

_PORTS = {"tls": 465, "starttls": 587, "none": 25}
_ADDRESS = re.compile(
    r"(?:(?P<name>[^<>\r\n]*)<)?(?P<user>[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+)@(?P<domain>[A-Za-z0-9.-]+)(?(name)>)"
)
# Mail programs drop style sheets, so each cell carries its own.
_CELL = "border:1px solid #ccc;padding:4px 10px"


def _for_header(text: str) -> str:
    """The email package decodes =?utf-8?q?…?= in what it is given, and that may hold a line break and a new header."""
    return " ".join(text.splitlines()).replace("=?", "= ?")


def _address(text: str) -> Address:
    if not (found := _ADDRESS.fullmatch(text.strip())):
        raise ValueError(Text(f'"{text}" is not an email address', f"“{text}”不是邮箱地址"))
    return Address(_for_header(found["name"] or "").strip(' "'), found["user"], found["domain"])


def _name_in_type(part: MIMEPart, kind: str, name: str) -> None:
    """Some mail programs read no RFC 2231 file name, only this older form, which the email package would rewrite."""
    if not name.isascii():
        encoded = Header(name, "utf-8", header_name="name").encode(linesep="\r\n")
        del part["Content-Type"]
        part.set_raw("Content-Type", f'{kind};\r\n name="{encoded}"')


def _page(markdown: str) -> str:
    page = MARKDOWN.render(with_literal_stars(markdown, r"\*")).replace(
        "<table>", '<table style="border-collapse:collapse">'
    )
    return re.sub(r'<(t[hd])(?: style="([^"]*)")?>', rf'<\1 style="{_CELL};\2">', page)


class Email(Channel, MailServer):
    type = "email"
    label = Text("Email (SMTP)", "邮件（SMTP）")
    has_recipients = True
    has_copies = True

    host: str = prop("Server", "服务器", help=Text("Such as smtp.example.com", "例如 smtp.example.com"))
    security: Security = prop("Encryption", "加密方式", "tls", choices=SECURITIES)
    port: int | None = prop(
        "Port",
        "端口",
        None,
        ge=1,
        le=65535,
        help=Text("465, 587 or 25 unless given", "默认按加密方式取 465、587 或 25"),
    )
    sender: str = prop("From", "发件人", help=Text("Such as Reports <bot@example.com>", "例如 报表 <bot@example.com>"))
    user: str | None = prop(
        "User name", "用户名", None, help=Text("The sender's address unless given", "默认为发件人地址")
    )
    password: str | None = secret_prop("Password", "密码或授权码", None)
    connection: str | None = connection_prop()
    to: Names = prop("To", "默认收件人", [])
    attachments_mb: float = prop(
        "Attachments up to (MB)",
        "附件上限（MB）",
        18,
        ge=0,
        le=200,
        help=Text("Larger ones go as links.", "超出的部分改为发送链接。"),
    )

    @field_validator("sender", "to")
    @classmethod
    def _are_addresses(cls, given: str | list[str]) -> str | list[str]:
        for each in [given] if isinstance(given, str) else given:
            _address(each)
        return given

    def carried(self, files: Sequence[File]) -> list[File]:
        taken: list[File] = []
        for file in files:
            if sum(each.size for each in [*taken, file]) <= self.attachments_mb * 1_000_000:
                taken.append(file)
        return taken

    async def parts(self, message: Message) -> list[Part]:
        try:
            sender = _address(message.sender or self.sender)
            people = [_address(each) for each in message.to or self.to]
            cc, bcc, reply_to = ([*map(_address, each)] for each in (message.cc, message.bcc, message.reply_to))
        except ValueError as error:
            raise StepError("BAD_PROP", Text(f"{error.args[0].en}.", f"{error.args[0].zh}。")) from None
        if not people:
            raise no_recipients()
        await check_host(self.host)
        mail = EmailMessage(email.policy.SMTP.clone(cte_type="7bit", refold_source="none"))
        mail["From"], mail["To"], mail["Subject"] = sender, people, _for_header(message.headline)
        mail["Date"], mail["Message-ID"] = email.utils.localtime(), email.utils.make_msgid(domain=sender.domain)
        mail["X-Mailer"] = "Sayso"
        for header, addresses in (("Cc", cc), ("Reply-To", reply_to)):
            if addresses:
                mail[header] = addresses
        bodies = message.bodies or {"plain": tables_as_lists(message.text), "html": _page(message.text)}
        for at, (subtype, body) in enumerate(bodies.items()):
            (mail.add_alternative if at else mail.set_content)(body, subtype=subtype)
        for file in message.files:
            kind, packing = mimetypes.guess_type(file.name)
            # A message/* part may not be base64.
            kind = kind if kind and not packing and not kind.startswith("message/") else "application/octet-stream"
            maintype, subtype = kind.split("/")
            mail.add_attachment(
                file.path.read_bytes(), maintype=maintype, subtype=subtype, filename=_for_header(file.name)
            )
            _name_in_type([*mail.iter_attachments()][-1], kind, _for_header(file.name))
        everyone = [each.addr_spec for each in (*people, *cc, *bcc)]
        return [partial(asyncio.to_thread, self._send, sender.addr_spec, everyone, mail)]

    def _connect(self, sender: str) -> smtplib.SMTP:
        port, context = self.port or _PORTS[self.security], ssl.create_default_context()
        opening = partial(smtplib.SMTP_SSL, context=context) if self.security == "tls" else smtplib.SMTP
        server = opening(self.host, port, timeout=REQUEST_TIMEOUT_S)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(server.close)
            if self.security == "starttls":
                server.starttls(context=context)
            server.ehlo_or_helo_if_needed()
            if self._token:
                # A refusal comes as a challenge, which wants an empty answer.
                proof = f"user={self.user or sender}\1auth=Bearer {self._token}\1\1"
                server.auth("XOAUTH2", lambda challenge=None: proof if challenge is None else "")
            elif self.password:
                server.login(self.user or sender, self.password)
            on_failure.pop_all()
        return server

    def _send(self, sender: str, people: list[str], mail: EmailMessage) -> None:
        content, is_sending = mail.as_bytes(), False
        try:
            with contextlib.closing(self._connect(sender)) as server:
                _expect_ok(sender, *server.mail(sender))
                # smtplib would send to those that are accepted, and a second try would then reach them twice.
                for person in dict.fromkeys(people):
                    _expect_ok(person, *server.rcpt(person))
                is_sending = True
                _expect_ok("", *server.data(content))
                with contextlib.suppress(OSError):
                    server.quit()
        except smtplib.SMTPResponseException as error:
            said = error.smtp_error if isinstance(error.smtp_error, str) else error.smtp_error.decode(errors="replace")
            message = Text(
                f"The mail server answered {error.smtp_code}: {said}.", f"邮件服务器返回 {error.smtp_code}：{said}。"
            )
            if isinstance(error, smtplib.SMTPAuthenticationError):
                message += Text(
                    "Check the user name and password. Many providers want an app password.",
                    "请检查用户名和密码，很多邮箱需要使用授权码。",
                )
            kind = UnsettledError if is_sending and error.smtp_code < 400 else StepError
            raise kind("CHANNEL_REFUSED", message, transient=400 <= error.smtp_code < 500) from None
        except (OSError, UnicodeError) as error:
            message = Text(
                f"The connection to {self.host} failed: {error}. Check the server, port and encryption.",
                f"与 {self.host} 的连接失败：{error}。请检查服务器、端口和加密方式。",
            )
            raise (UnsettledError if is_sending else StepError)("CONNECTION_FAILED", message, transient=True) from None


def _expect_ok(about: str, code: int, said: bytes) -> None:
    if code not in (250, 251):
        raise smtplib.SMTPResponseException(code, said.decode(errors="replace") + (about and f" ({about})"))
