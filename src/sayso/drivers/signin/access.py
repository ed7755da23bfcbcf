"""Requests through a saved connection."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from sayso.drivers import http
from sayso.drivers.connections import Connection, Connections, MailServer
from sayso.drivers.signin.sites import Basic, Bearer, Key, OAuthBrowser, OAuthClient, OAuthDevice, Site, TokenSite
from sayso.drivers.signin.tokens import Tokens
from sayso.drivers.signin.vendors import DingTalk, Feishu, Google, Microsoft, Sftp
from sayso.errors import SaysoError, StepError
from sayso.flow.masking import Masker
from sayso.store.database import Store
from sayso.text import Text

CONNECTIONS: Connections[Connection] = Connections(
    "connection",
    Text("connection", "连接"),
    Basic,
    Bearer,
    Key,
    OAuthClient,
    OAuthBrowser,
    OAuthDevice,
    Microsoft,
    Google,
    Feishu,
    DingTalk,
    Sftp,
)

# Is told each credential before it is sent.
Hide = Callable[..., object]


def unsuited(name: str) -> StepError:
    message = Text(
        f'The connection "{name}" is of a type that cannot be used here. Choose another.',
        f"连接“{name}”的类型不能用在这里，请另选一个。",
    )
    return StepError("BAD_PROP", message)


class Access:
    def __init__(self, store: Store, name: str, site: Site, hide: Hide | None = None) -> None:
        self.name, self.site = name, site
        self.tokens = Tokens(store, name, site) if isinstance(site, TokenSite) else None
        self._hide = hide
        self._sent = set(filter(None, site.credentials()))

    @classmethod
    async def open(cls, store: Store, name: str, hide: Hide | None = None) -> Self:
        site = await asyncio.to_thread(CONNECTIONS.open, store, name)
        if not isinstance(site, Site):
            raise unsuited(name)
        return cls(store, name, site, hide)

    def address(self, url: str) -> str:
        """A path follows the connection's address. A whole address has to be on its host."""
        if url.startswith("/"):
            return self.site.url.rstrip("/") + url
        if http.origin_of(url) not in map(http.origin_of, self.site.addresses()):
            host = http.origin_of(self.site.url)
            message = Text(
                f'The connection "{self.name}" signs in to {host} only, not to {http.origin_of(url)}.',
                f"连接“{self.name}”只能用于 {host}，不能用于 {http.origin_of(url)}。",
            )
            raise StepError("ADDRESS_REFUSED", message)
        return url

    async def token(self, refused: str | None = None) -> str:
        """Empty for a type that has none."""
        token = await self.tokens.access(refused) if self.tokens else ""
        self._sent.update(filter(None, [token]))
        if self._hide:
            self._hide(*self._sent)
        return token

    async def send(self, method: str, url: str, **request: Any) -> http.Reply:
        """As `http.send`. A token that is refused is renewed, once."""
        url, token = self.address(url), await self.token()
        with self.masking_errors():
            try:
                return await http.send(method, url, **self._signed(token, **request))
            except http.RefusedError as error:
                if not (token and self.site.is_stale(error.reply)):
                    raise
            return await http.send(method, url, **self._signed(await self.token(refused=token), **request))

    def _signed(
        self, token: str, headers: Mapping[str, str] = {}, params: Mapping[str, Any] = {}, **rest: Any
    ) -> dict[str, Any]:
        headers = {name.lower(): value for name, value in headers.items()} | self.site.headers(token)
        return rest | {"headers": headers, "params": {**params, **self.site.query()}}

    @contextlib.contextmanager
    def masking_errors(self) -> Iterator[None]:
        try:
            yield
        except SaysoError as error:
            error.message = Masker(self._sent).message(error.message)
            error.args = (error.code, error.message)
            raise


async def access_of(store: Store, source: Connection, hide: Hide | None = None) -> Access | None:
    """For settings that may name a connection."""
    name = getattr(source, "connection", None)
    return await Access.open(store, name, hide) if name else None


async def sign_in_for_mail(store: Store, server: Connection) -> None:
    if isinstance(server, MailServer) and (access := await access_of(store, server)):
        if not access.tokens:
            raise unsuited(access.name)
        server.use_token(await access.token())
