"""Codes from an authenticator app (TOTP, RFC 6238)."""

import base64
import hmac
import secrets
import time
import unicodedata

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from pydantic import BaseModel, Field

from sayso.errors import RequestError
from sayso.service.workspace import Workspace
from sayso.store import rate_limits, users
from sayso.store.secrets import seal, unseal
from sayso.store.users import Account
from sayso.text import Text

_STEP_S = 30

WRONG_CODE = Text(
    "The code is wrong, or was used already. Wait for the next, and check the phone's clock.",
    "验证码不正确或已使用过。请等待下一个，并检查手机时间。",
)


class Enrolment(BaseModel):
    secret: str
    picture: str = Field(description="The QR code, as a data address.")


def _totp(secret: str) -> TOTP:
    return TOTP(base64.b32decode(secret), 6, SHA1(), _STEP_S)


def is_on(account: Account) -> bool:
    return bool(account.profile.get("factor"))


def offer(space: Workspace, account: Account) -> Enrolment:
    """It counts only once a code has shown that the app has it."""
    import segno

    secret = base64.b32encode(secrets.token_bytes(20)).decode()
    users.change_profile(space.store, account.name, offered_factor=seal(space.store, secret))
    code = segno.make(_totp(secret).get_provisioning_uri(account.name, "Sayso"))
    return Enrolment(secret=secret, picture=code.svg_data_uri(scale=4, light="white"))


def turn_on(space: Workspace, account: Account, code: str) -> None:
    if not accepts(space, account, code, "offered_factor"):
        raise RequestError("WRONG_CODE", WRONG_CODE)
    users.change_profile(space.store, account.name, factor=account.profile["offered_factor"], offered_factor=None)


def turn_off(space: Workspace, account: Account) -> None:
    users.change_profile(space.store, account.name, factor=None, offered_factor=None)


def accepts(space: Workspace, account: Account, code: str, which: str = "factor") -> bool:
    """Each code once, and from a clock that is up to one step off."""
    if not (sealed := account.profile.get(which)):
        return False
    totp, typed = (
        _totp(unseal(space.store, sealed)),
        "".join(unicodedata.normalize("NFKC", code).split()).encode(errors="replace"),
    )
    now = int(time.time()) // _STEP_S
    for step in (now, now - 1, now + 1):
        if hmac.compare_digest(totp.generate(step * _STEP_S), typed):
            with space.store.write() as db:
                return not rate_limits.count(space.store, db, f"code {account.id} {step}", 1, 4 * _STEP_S)
    return False
