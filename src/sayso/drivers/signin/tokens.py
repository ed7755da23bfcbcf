"""A connection's tokens: sealed, and renewed when they are needed, by one worker at a time.

A refresh token may work only once, and a server that sees one twice may end the sign-in.
"""

import asyncio
import secrets as random
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from pydantic import BaseModel

from sayso.drivers.signin.oauth import REQUEST_TIMEOUT_S, GrantError, Token
from sayso.drivers.signin.sites import TokenSite
from sayso.errors import StepError, StorageError
from sayso.flow.masking import Masker
from sayso.flow.values import digest
from sayso.store import secrets
from sayso.store.database import Store
from sayso.store.records import Records
from sayso.text import Text

# A renewer that died is waited for this long.
TURN_S = REQUEST_TIMEOUT_S + 10
_LOOK_EVERY_S = 0.1
_STORING_S = 60


class Kept(BaseModel):
    # Of the settings that it was given for.
    fingerprint: str = ""
    sealed: str | None = None
    was_refused: bool = False
    renewer: str | None = None
    turn_ends_at: float = 0


KEPT = Records("connection_token", Kept, Text("connection", "连接"))
# A renewal has a thread and a loop to itself, so that nothing queues between the server's answer and the write,
# and so that a pause, a time-out or an orderly exit does not cut it short.
_renewers = ThreadPoolExecutor(64, thread_name_prefix="sayso-token")


class Tokens:
    def __init__(self, store: Store, name: str, site: TokenSite) -> None:
        self._store, self._name, self._site = store, name, site
        self._fingerprint = digest(site.type, site.model_dump(exclude={"test_path", *site.secret_names()}))

    def _own(self, kept: Kept | None) -> Kept:
        return kept if kept and kept.fingerprint == self._fingerprint else Kept(fingerprint=self._fingerprint)

    def kept(self) -> Kept:
        return self._own(KEPT.find(self._store, self._name))

    def _opened(self, kept: Kept) -> Token | None:
        return Token.model_validate_json(secrets.unseal(self._store, kept.sealed)) if kept.sealed else None

    def _sealed(self, token: Token) -> Kept:
        return Kept(fingerprint=self._fingerprint, sealed=secrets.seal(self._store, token.model_dump_json()))

    def put(self, token: Token) -> None:
        KEPT.put(self._store, self._name, self._sealed(token))

    async def access(self, refused: str | None = None) -> str:
        """A token that is good now, and is not the one that was just `refused`."""
        while True:
            kept = await asyncio.to_thread(self.kept)
            token = self._opened(kept)
            if token and token.renew_at > time.time() and token.access != refused:
                return token.access
            if not token and self._site.flow != "client":
                raise self._needs_sign_in()
            if kept.turn_ends_at < time.time():
                renewal = _renewers.submit(copy_context().run, self._renew_apart, kept)
                if renewed := await asyncio.wrap_future(renewal):
                    return renewed.access
            await asyncio.sleep(_LOOK_EVERY_S)

    def _renew_apart(self, kept: Kept) -> Token | None:
        return asyncio.run(self._renew(kept))

    def _replace(self, expected: Kept, new: Kept) -> bool:
        def swap(kept: Kept | None) -> Kept:
            return new if self._own(kept) == expected else kept or Kept()

        return KEPT.change(self._store, self._name, swap) is new

    async def _renew(self, kept: Kept) -> Token | None:
        """None if another worker came first."""
        turn = kept.model_copy(update={"renewer": random.token_hex(8), "turn_ends_at": time.time() + TURN_S})
        if not self._replace(kept, turn):
            return None
        old, site = self._opened(kept), self._site
        try:
            if site.flow == "client":
                token = await site.app_token()
            elif old and old.refresh:
                token = await site.client().token("refresh_token", refresh_token=old.refresh)
            else:
                raise GrantError("invalid_grant")
        except StepError as error:
            if isinstance(error, GrantError) and error.reason in _ENDS_A_SIGN_IN and site.flow != "client":
                self._replace(turn, Kept(fingerprint=self._fingerprint, was_refused=True))
                raise self._needs_sign_in() from None
            self._replace(turn, Kept(fingerprint=self._fingerprint, sealed=kept.sealed))
            said = Masker([*site.credentials(), (old and old.refresh) or ""]).message(error.message)
            # Never an unknown outcome: the step's own request has not gone out.
            raise StepError(error.code, self._about + said, transient=error.transient, halts="batch") from None

        def keep(now: Kept | None) -> Kept:
            """Also after its turn has run out, since the old one is spent. Not over a newer sign-in."""
            return sealed if self._own(now).sealed in (kept.sealed, None) else now or Kept()

        sealed = self._sealed(token)
        gives_up_at = time.monotonic() + _STORING_S
        while True:
            try:
                KEPT.change(self._store, self._name, keep)
                return token
            except StorageError:
                # This is the only copy, so a database that is restarting is waited for.
                if time.monotonic() > gives_up_at:
                    raise
                await asyncio.sleep(_LOOK_EVERY_S)

    @property
    def _about(self) -> Text:
        return Text(f'The connection "{self._name}" got no token.', f"连接“{self._name}”未能取得令牌。")

    def _needs_sign_in(self) -> StepError:
        message = Text(
            f'The connection "{self._name}" needs signing in. Press Connect under Settings → Connections.',
            f"连接“{self._name}”需要登录。请在“设置 → 连接”中点击“登录”。",
        )
        return StepError("SIGN_IN_NEEDED", message, halts="batch")


_ENDS_A_SIGN_IN = ("invalid_grant", "interaction_required", "login_required", "consent_required", "bad_refresh_token")
