"""Files on an SFTP server."""

import contextlib
import datetime as dt
import posixpath
import re
import secrets
from collections.abc import AsyncIterator

import asyncssh

from sayso.drivers.http import MAX_REPLY_BYTES
from sayso.drivers.outbound import check_host
from sayso.drivers.services.service import Claim, Entry, Service
from sayso.drivers.signin.vendors import Sftp
from sayso.errors import StepError, UnsettledError
from sayso.flow.values import File
from sayso.text import Text

_CONNECT_S = 30


class _Pinned(asyncssh.SSHClient):
    def __init__(self, fingerprint: str) -> None:
        self._expected, self.seen = fingerprint, ""

    def validate_host_public_key(self, host: str, addr: str, port: int, key: asyncssh.SSHKey) -> bool:
        self.seen = key.get_fingerprint()
        return self.seen == self._expected


def _with_lines(key: str) -> str:
    """A box of one line drops a pasted key's line breaks."""
    found = re.fullmatch(r"(-----BEGIN [^-]+-----)([^-\n]+)(-----END [^-]+-----)", key)
    return "\n".join([found[1], *found[2].split(), found[3], ""]) if found else key + "\n"


class SftpService(Service):
    can_replace = True

    def __init__(self, server: Sftp) -> None:
        self._server = server

    @contextlib.asynccontextmanager
    async def _opened(self, path: str) -> AsyncIterator[asyncssh.SFTPClient]:
        server, pinned = self._server, _Pinned(self._server.fingerprint)
        await check_host(server.host)
        try:
            keys = server.private_key and [
                asyncssh.import_private_key(_with_lines(server.private_key), server.password)
            ]
            # Nothing of this machine's own is used: no ~/.ssh, and no agent.
            async with (
                asyncssh.connect(
                    server.host,
                    server.port,
                    client_factory=lambda: pinned,
                    known_hosts=([], [], []),
                    config=None,
                    agent_path=None,
                    gss_host=None,
                    x509_trusted_certs=None,
                    username=server.user,
                    password=None if keys else server.password,
                    client_keys=keys or None,
                    connect_timeout=_CONNECT_S,
                ) as connection,
                connection.start_sftp_client() as client,
            ):
                yield client
        except asyncssh.HostKeyNotVerifiable:
            message = Text(
                f"The fingerprint of {server.host} is {pinned.seen}, which is not the one in the connection. "
                "If its administrator confirms it, enter it there.",
                f"{server.host} 的指纹是 {pinned.seen}，与连接中填写的不同。请向对方管理员核实后填入。",
            )
            raise StepError("UNKNOWN_HOST_KEY", message) from None
        except (asyncssh.PermissionDenied, asyncssh.KeyImportError, asyncssh.KeyEncryptionError) as error:
            message = Text(f"Signing in to {server.host} failed: {error}.", f"登录 {server.host} 失败：{error}。")
            raise StepError("LOGIN_FAILED", message) from None
        except (asyncssh.Error, OSError) as error:
            is_lost = isinstance(error, asyncssh.SFTPConnectionLost | asyncssh.SFTPNoConnection)
            if isinstance(error, asyncssh.SFTPError) and not is_lost:
                message = Text(f'{server.host} refused "{path}": {error}.', f"{server.host} 拒绝了“{path}”：{error}。")
                raise StepError("SERVICE_REFUSED", message) from None
            message = Text(
                f"The connection to {server.host} failed: {error}.", f"与 {server.host} 的连接失败：{error}。"
            )
            raise UnsettledError("CONNECTION_FAILED", message, transient=True) from None

    async def entries(self, folder: str) -> list[Entry]:
        async with self._opened(folder) as client:
            found = {str(each.filename): each.attrs for each in await client.readdir(folder or ".")}
        return [
            Entry(
                posixpath.join(folder, name),
                name,
                its.type == asyncssh.FILEXFER_TYPE_DIRECTORY,
                its.size,
                f"{dt.datetime.fromtimestamp(its.mtime, dt.UTC):%Y-%m-%dT%H:%M:%SZ}" if its.mtime else None,
            )
            for name, its in sorted(found.items())
            if name not in (".", "..")
        ]

    async def download(self, file: str) -> tuple[str, bytes]:
        async with self._opened(file) as client, client.open(file, "rb") as opened:
            if ((await opened.stat()).size or 0) > MAX_REPLY_BYTES:
                limit = MAX_REPLY_BYTES // 1_000_000
                raise StepError("TOO_LARGE", Text(f'"{file}" is over {limit} MB.', f"“{file}”超过 {limit} MB。"))
            content: bytes = await opened.read()
        return posixpath.basename(file), content

    async def upload(self, file: File, folder: str, replace: bool, claim: Claim) -> str:
        """Under another name first, so that whoever watches the folder never takes half of it."""
        path, partial = posixpath.join(folder, file.name), posixpath.join(folder, f".{secrets.token_hex(8)}.part")
        async with self._opened(path) as client:
            if (is_there := await client.exists(path)) and not replace:
                message = Text(
                    f'"{path}" is there already. Rename it, or set "replace".',
                    f"“{path}”已存在。请改名，或设置“replace”。",
                )
                raise StepError("FILE_EXISTS", message)
            try:
                await client.put(file.path, partial, follow_symlinks=True)
                await claim()
                await (client.posix_rename if is_there else client.rename)(partial, path)
            except asyncssh.SFTPError:
                with contextlib.suppress(asyncssh.Error):
                    await client.remove(partial)
                raise
        return path
