"""Reading mail over IMAP."""

import asyncio
import contextlib
import datetime as dt
import imaplib
import ssl
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from imap_tools import AND, BaseMailBox, MailBox, MailBoxStartTls, MailBoxUnencrypted, MailMessage, errors
from pydantic import model_validator

from sayso.drivers import mime
from sayso.drivers.connections import SECURITIES, Connections, MailServer, Security, connection_prop, secret_prop
from sayso.drivers.documents.reading import html_as_markdown
from sayso.drivers.outbound import check_host
from sayso.drivers.received import keep_received
from sayso.drivers.signin.access import sign_in_for_mail
from sayso.errors import StepError
from sayso.flow.props import prop
from sayso.store.database import Store
from sayso.store.files import RunFiles
from sayso.text import Text, suggest

_TIMEOUT_S = 60
_AT_ONCE = 200


@dataclass(frozen=True)
class Wanted:
    folder: str
    unread: bool
    sender: str
    subject: str
    since: dt.date | None
    limit: int

    def fits(self, mail: MailMessage) -> bool:
        """Done here, since servers differ on searching headers, and many cannot search Chinese ones."""
        sender = f"{_sender_name(mail)} <{mail.from_}>"
        return self.sender.casefold() in sender.casefold() and self.subject.casefold() in _subject(mail).casefold()


class Place(NamedTuple):
    # IMAP's UIDVALIDITY and UID.
    numbering: int
    id: int


class Imap(MailServer):
    type = "imap"
    label = Text("Mailbox (IMAP)", "邮箱（IMAP）")

    host: str = prop("Server", "服务器", help=Text("Such as imap.example.com", "例如 imap.example.com"))
    security: Security = prop("Encryption", "加密方式", "tls", choices=SECURITIES)
    port: int | None = prop(
        "Port", "端口", None, ge=1, le=65535, help=Text("993 or 143 unless given", "默认按加密方式取 993 或 143")
    )
    user: str = prop("User name", "用户名")
    password: str = secret_prop("Password", "密码或授权码", "")
    connection: str | None = connection_prop()

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if not (self.password or self.connection):
            raise ValueError(Text("give a password or a connection", "请填写密码或连接"))
        return self

    async def fetch(self, wanted: Wanted, files: RunFiles) -> tuple[list[dict[str, Any]], bool]:
        """The newest messages, and whether there are more. Nothing is marked as read."""

        def work() -> tuple[list[dict[str, Any]], bool]:
            with self._opened(wanted.folder, readonly=True) as box:
                criteria = AND(all=True, seen=False if wanted.unread else None, date_gte=wanted.since)
                ids = sorted(box.uids(criteria, charset=None), key=int, reverse=True)
                if wanted.sender or wanted.subject:
                    ids = _fitting(box, ids, wanted)
                mails = box.fetch(uid_list=ids[: wanted.limit], mark_seen=False) if ids else ()
                return [_as_value(mail, files) for mail in mails], len(ids) > wanted.limit

        await check_host(self.host)
        return await asyncio.to_thread(work)

    async def end_of(self, folder: str) -> Place:
        def work() -> Place:
            with self._opened(folder, readonly=True) as box:
                return Place(_numbering(box, folder), max(map(int, box.uids(charset=None)), default=0))

        await check_host(self.host)
        return await asyncio.to_thread(work)

    def arrivals(self, wanted: Wanted, after: Place, files: RunFiles) -> Iterator[tuple[Place, dict[str, Any] | None]]:
        """Oldest first: each mail's place, and the mail if it is wanted. Nothing is marked as read."""
        with self._opened(wanted.folder, readonly=True) as box:
            if _numbering(box, wanted.folder) != after.numbering:
                message = Text(
                    f'The server has renumbered "{wanted.folder}", so new mail cannot be told from old. '
                    "See what has arrived lately, then turn this on again.",
                    f"服务器重新编号了“{wanted.folder}”，无法区分新旧邮件。请查看最近的来信，然后重新开启。",
                )
                raise StepError("MAILBOX_RENUMBERED", message)
            # The range holds the newest mail even if that is below it.
            ids = [id for id in map(int, box.uids(f"UID {after.id + 1}:*", charset=None)) if id > after.id]
            for id in sorted(ids)[: wanted.limit]:
                heads = box.fetch(uid_list=[str(id)], mark_seen=False, headers_only=True)
                is_wanted = any(wanted.fits(head) and not _may_loop(head) for head in heads)
                mail = next(box.fetch(uid_list=[str(id)], mark_seen=False), None) if is_wanted else None
                yield Place(after.numbering, id), None if mail is None else _as_value(mail, files)

    async def mark_read(self, folder: str, ids: list[str]) -> None:
        def work() -> None:
            with self._opened(folder, readonly=False) as box:
                # The library's `flag` would also expunge what someone else has marked for deletion.
                status, said = box.client.uid("STORE", ",".join(ids), "+FLAGS", r"(\Seen)")
                if status != "OK":
                    raise imaplib.IMAP4.error(said)

        if ids:
            await asyncio.to_thread(work)

    async def folders(self) -> list[str]:
        def work() -> list[str]:
            with self._opened("INBOX", readonly=True) as box:
                return [folder.name for folder in box.folder.list()]

        await check_host(self.host)
        return await asyncio.to_thread(work)

    def _connect(self) -> BaseMailBox:
        if self.security == "none":
            return MailBoxUnencrypted(self.host, self.port or 143, _TIMEOUT_S)
        opening, port = (MailBox, 993) if self.security == "tls" else (MailBoxStartTls, 143)
        return opening(self.host, self.port or port, _TIMEOUT_S, ssl_context=ssl.create_default_context())

    def _sign_in(self, method: Callable[[str, str, None], object]) -> None:
        try:
            method(self.user, self._token or self.password, None)
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error as error:
            raise errors.MailboxLoginError(("NO", [str(error)]), "OK") from None

    @contextlib.contextmanager
    def _opened(self, folder: str, readonly: bool) -> Iterator[BaseMailBox]:
        with self.masking_errors(), self._explained():
            box = self._connect()
            try:
                with_password = box.login if (self.user + self.password).isascii() else box.login_utf8
                self._sign_in(box.xoauth2 if self._token else with_password)
                if "ID" in box.client.capabilities:
                    # NetEase's servers open no folder for a client that has not named itself.
                    box.client.xatom("ID", '("name" "Sayso")')
                try:
                    box.folder.set(folder, readonly=readonly)
                except errors.MailboxFolderSelectError:
                    cause = Text(f'Cannot open the folder "{folder}".', f"无法打开文件夹“{folder}”。")
                    raise StepError("BAD_PROP", cause + suggest(folder, (f.name for f in box.folder.list()))) from None
                yield box
            finally:
                with contextlib.suppress(OSError, imaplib.IMAP4.error):
                    box.client.logout()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except errors.MailboxLoginError:
            message = Text(
                f"{self.host} refused the user name and password. "
                "Many providers want an app password, and IMAP turned on.",
                f"{self.host} 不接受这个用户名和密码。很多邮箱需要先开启 IMAP 并使用授权码。",
            )
            raise StepError("LOGIN_FAILED", message) from None
        except (OSError, UnicodeError, imaplib.IMAP4.error, errors.ImapToolsError) as error:
            message = Text(
                f"Reading mail from {self.host} failed: {error}. Check the server, port and encryption.",
                f"从 {self.host} 收取邮件失败：{error}。请检查服务器、端口和加密方式。",
            )
            raise StepError("CONNECTION_FAILED", message, transient=True) from None


def _numbering(box: BaseMailBox, folder: str) -> int:
    return box.folder.status(folder, ["UIDVALIDITY"])["UIDVALIDITY"]


def _may_loop(mail: MailMessage) -> bool:
    """A workflow that answers its own mail, or an out-of-office reply, would never stop."""
    is_reply = mime.header(mail.obj, "auto-submitted").lower().startswith("auto-replied")
    return is_reply or mime.header(mail.obj, "x-mailer") == "Sayso"


def _fitting(box: BaseMailBox, ids: list[str], wanted: Wanted) -> list[str]:
    found: list[str] = []
    for at in range(0, len(ids), _AT_ONCE):
        heads = box.fetch(uid_list=ids[at : at + _AT_ONCE], mark_seen=False, headers_only=True, bulk=True)
        found += [mail.uid for mail in heads if mail.uid and wanted.fits(mail)]
        if len(found) > wanted.limit:
            break
    return sorted(found, key=int, reverse=True)


def _subject(mail: MailMessage) -> str:
    return " ".join(mime.header(mail.obj, "subject").split())


def _sender_name(mail: MailMessage) -> str:
    return mime.header(mail.obj, "from").rpartition("<")[0].strip(' "')


def _as_value(mail: MailMessage, files: RunFiles) -> dict[str, Any]:
    text = "".join(mime.bodies(mail.obj, "text/plain")).replace("\r\n", "\n").strip()
    return {
        "id": mail.uid,
        "subject": _subject(mail),
        "sender": mail.from_,
        "sender_name": _sender_name(mail),
        "to": list(mail.to),
        # The library gives 1900 for a date that it cannot read.
        "date": mail.date.isoformat() if mail.date.year > 1900 else None,
        "text": text or html_as_markdown("".join(mime.bodies(mail.obj, "text/html"))),
        "attachments": [keep_received(files, mime.file_name(each.part), each.payload) for each in mail.attachments],
    }


MAILBOXES: Connections[Imap] = Connections("mailbox", Text("mailbox", "邮箱"), Imap)


async def open_mailbox(store: Store, name: str) -> Imap:
    mailbox = await asyncio.to_thread(MAILBOXES.open, store, name)
    await sign_in_for_mail(store, mailbox)
    return mailbox
