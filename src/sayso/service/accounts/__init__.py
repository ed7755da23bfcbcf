"""People, their roles and groups, and signing in. With no accounts there is only the owner."""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import BaseModel

from sayso.errors import ConflictError, ForbiddenError, NotFoundError, RequestError
from sayso.service.accounts import audit, second_factor
from sayso.service.accounts.directory import actor_of
from sayso.service.accounts.profiles import TEAM, TeamSettings, UserProfile
from sayso.service.actors import OWNER, Actor, Role, spelled
from sayso.service.errors import LimitError, UnidentifiedError
from sayso.service.workspace import Workspace
from sayso.store import rate_limits, users
from sayso.store.users import Account
from sayso.text import Text, suggest

SIGN_IN_LASTS_S = 14 * 86_400
MIN_PASSWORD, MAX_PASSWORD = 8, 1024
MAX_GROUPS = 100
ATTEMPT_WINDOW_S = 15 * 60
# The tightest limit is per address, so that one person's typing does not lock a colleague out.
ATTEMPTS_AT_NAME_FROM_ADDRESS, ATTEMPTS_AT_NAME, ATTEMPTS_FROM_ADDRESS = 5, 30, 100

_NAME = re.compile(r"\w[\w.@+·-]{0,79}")
# These stand for Sayso itself in runs and answers.
_RESERVED = (OWNER.name, "rehearsal", "schedule", "form")
_hasher = PasswordHasher()
# Each hash takes 64 MB.
_hashing = threading.Semaphore(2)


class User(UserProfile):
    id: str
    name: str
    role: Role
    groups: list[str]
    is_disabled: bool
    has_second_factor: bool
    is_from_provider: bool


class Colleague(BaseModel):
    id: str
    name: str


def _user(account: Account) -> User:
    flags = {"has_second_factor": second_factor.is_on(account), "is_from_provider": not account.password_hash}
    return User.model_validate(account.profile | vars(account) | flags)


def everyone(space: Workspace) -> list[User]:
    return [_user(account) for account in users.everyone(space.store)]


def colleagues(space: Workspace) -> list[Colleague]:
    return [Colleague(id=each.id, name=each.name) for each in users.everyone(space.store) if not each.is_disabled]


def find(space: Workspace, name: str) -> User:
    return _user(account_of(space, name))


def add(
    space: Workspace, name: str, password: str, role: Role, groups: Iterable[str] = (), *, actor: Actor = OWNER
) -> User:
    return _user(enrol(space, name, _hash(password), role, groups, actor=actor))


def enrol(
    space: Workspace, name: str, hashed: str, role: Role, groups: Iterable[str], *, actor: Actor, **profile: str
) -> Account:
    """Someone who signs in through a provider has no password, and so no hash."""
    name = spelled(name)
    if not _NAME.fullmatch(name):
        message = Text(
            "A user name has up to 80 letters, digits and . @ + - _ signs, with no spaces.",
            "用户名最多 80 个字符，可用文字、数字和 . @ + - _，不能有空格。",
        )
        raise RequestError("BAD_INPUT", message)
    account = Account(name, role, group_names(groups), False, hashed, profile=profile)
    if name in _RESERVED or not (added := users.add(space.store, account)):
        raise ConflictError(
            "NAME_TAKEN", Text(f'"{name}" is taken. Choose another name.', f"“{name}”已被占用，请换一个。")
        )
    audit.record(space, actor.name, "add_user", name, role=role, groups=account.groups)
    return added


def change(
    space: Workspace,
    name: str,
    *,
    role: Role | None = None,
    groups: Iterable[str] | None = None,
    is_disabled: bool | None = None,
    password: str | None = None,
    has_second_factor: Literal[False] | None = None,
    actor: Actor = OWNER,
) -> User:
    """Only what is given changes. A new password also lifts the limit on attempts."""
    name = (account := account_of(space, name)).name
    if password is not None and not account.password_hash:
        raise _no_password()
    if is_disabled or role not in (None, actor.role):
        refuse_own(actor, name)
    given = {"role": role, "groups": None if groups is None else group_names(groups), "is_disabled": is_disabled}
    changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    hashed = {} if password is None else {"password_hash": _hash(password)}
    if changes or hashed:
        users.change(space.store, name, **changes, **hashed)
    if has_second_factor is False:
        second_factor.turn_off(space, account)
        audit.record(space, actor.name, "turn_second_factor_off", name)
    if changes:
        audit.record(space, actor.name, "change_user", name, **changes)
    if hashed:
        with space.store.write() as db:
            rate_limits.clear(db, f"sign-in {name} ")
        audit.record(space, actor.name, "set_password", name)
    return find(space, name)


def set_profile(space: Workspace, name: str, profile: UserProfile, *, actor: Actor = OWNER) -> User:
    """Only the parts that `profile` was given change."""
    account, changes = account_of(space, name), profile.model_dump(mode="json", include=profile.model_fields_set)
    if absence := profile.absence:
        changes["absence"]["stand_in"] = successor_of(space, account, absence.stand_in)
        if absence.first_day and absence.last_day and absence.last_day < absence.first_day:
            raise RequestError("BAD_INPUT", Text("The last day is before the first.", "结束日期早于开始日期。"))
    users.change_profile(space.store, account.name, **changes)
    stand_in = changes.get("absence") and changes["absence"]["stand_in"]
    audit.record(space, actor.name, "change_profile", account.name, stand_in=stand_in or "")
    return find(space, name)


def successor_of(space: Workspace, account: Account, name: str) -> str:
    """The id of someone who can act in the account's place."""
    other = account_of(space, name)
    if other.id == account.id or other.is_disabled:
        raise RequestError("BAD_INPUT", Text("Choose another person who can sign in.", "请选择另一位可以登录的成员。"))
    return other.id


def team_settings(space: Workspace) -> TeamSettings:
    return TEAM.find(space.store, "settings") or TeamSettings()


def set_team_settings(space: Workspace, settings: TeamSettings) -> TeamSettings:
    if (channel := settings.notice_channel) and channel not in (known := space.known("channel")):
        cause = Text(f'There is no channel "{channel}".', f"没有名为“{channel}”的渠道。")
        raise RequestError("BAD_INPUT", cause + suggest(channel, known))
    TEAM.put(space.store, "settings", settings)
    return settings


def sign_in(space: Workspace, name: str, password: str, code: str = "") -> tuple[Actor, str]:
    """Who it is, and the token for a browser's cookie."""
    account = _prove(space, name, password, code)
    if second_factor.is_on(account) and not code:
        message = Text("Enter the code from your authenticator app.", "请输入身份验证器应用中的验证码。")
        raise UnidentifiedError("CODE_NEEDED", message)
    return actor_of(account), begin_sign_in(space, account, SIGN_IN_LASTS_S)


def begin_sign_in(space: Workspace, account: Account, lasts_s: float) -> str:
    with space.store.write() as db:
        token = users.begin_sign_in(db, account.name, lasts_s)
    audit.record(space, account.id, "sign_in")
    return token


def _prove(space: Workspace, name: str, password: str, code: str = "") -> Account:
    """A code is checked if one is given."""
    name, request = spelled(name)[:100], audit.current_request.get()
    address = request and request.address
    limits = {
        f"sign-in {name} from {address}": ATTEMPTS_AT_NAME_FROM_ADDRESS,
        f"sign-in {name} ": ATTEMPTS_AT_NAME,
        f"sign-in-from {address}": ATTEMPTS_FROM_ADDRESS,
    }
    # Counted before the password is tried, or many guesses at once would all get through.
    with space.store.write() as db:
        for subject, limit in limits.items():
            if wait_s := rate_limits.count(space.store, db, subject, limit, ATTEMPT_WINDOW_S):
                raise LimitError("TOO_MANY_ATTEMPTS", Text("Too many wrong passwords.", "密码错误次数过多。"), wait_s)
    account = users.find(space.store, name)
    # An unknown name takes as long as a known one.
    is_right = _matches((account and account.password_hash) or _hash_of_nobody(), password)
    if not (account and account.password_hash and is_right) or account.is_disabled:
        # A name that nobody has may be a password typed into the wrong box.
        audit.record(space, account.id if account else "?", "sign_in", succeeded=False)
        raise UnidentifiedError("WRONG_PASSWORD", Text("The name or the password is wrong.", "用户名或密码不正确。"))
    if code and second_factor.is_on(account) and not second_factor.accepts(space, account, code):
        audit.record(space, account.id, "sign_in", succeeded=False)
        raise UnidentifiedError("WRONG_CODE", second_factor.WRONG_CODE)
    with space.store.write() as db:
        for subject in limits:
            rate_limits.take_back(db, subject)
    return account


def _no_password() -> RequestError:
    message = Text(
        "This account signs in through a provider, and has no password here.", "此账号通过单点登录，在这里没有密码。"
    )
    return RequestError("BAD_INPUT", message)


def proved_again(space: Workspace, actor: Actor, password: str) -> Account:
    """Before a change to how someone who is signed in signs in."""
    if actor == OWNER:
        raise RequestError("BAD_INPUT", Text("The owner has a token, not a password.", "所有者使用令牌，没有密码。"))
    if not account_of(space, actor.login).password_hash:
        raise _no_password()
    try:
        return _prove(space, actor.login, password)
    except UnidentifiedError:
        raise RequestError("WRONG_PASSWORD", Text("The current password is wrong.", "当前密码不正确。")) from None


def change_own_password(space: Workspace, actor: Actor, current: str, new: str) -> str:
    """Signs out every browser, and gives a new token for this one."""
    proved_again(space, actor, current)
    change(space, actor.login, password=new, actor=actor)
    with space.store.write() as db:
        return users.begin_sign_in(db, actor.login, SIGN_IN_LASTS_S)


def signed_in(space: Workspace, token: str) -> Actor | None:
    account = users.signed_in(space.store, token)
    return actor_of(account) if account else None


def sign_out(space: Workspace, token: str) -> None:
    users.end_sign_in(space.store, token)


def account_of(space: Workspace, name: str) -> Account:
    if (account := users.find(space.store, spelled(name).partition("#")[0])) is None:
        cause = Text(f'There is no user "{name}".', f"没有名为“{name}”的用户。")
        raise NotFoundError("NOT_FOUND", cause + suggest(name, (each.name for each in users.everyone(space.store))))
    return account


def refuse_own(actor: Actor, name: str) -> None:
    if actor.login == name:
        message = Text(
            "You cannot lock yourself out. Ask another admin to do this.", "不能取消自己的权限，请让另一位管理员操作。"
        )
        raise ForbiddenError("FORBIDDEN", message)


def group_names(given: Iterable[str]) -> list[str]:
    groups = sorted({spelled(group) for group in given} - {""})
    if len(groups) > MAX_GROUPS or any(len(group) > 80 for group in groups):
        message = Text(
            f"A user is in at most {MAX_GROUPS} groups, each with a name of up to 80 characters.",
            f"每位用户最多加入 {MAX_GROUPS} 个组，组名最多 80 个字符。",
        )
        raise RequestError("BAD_INPUT", message)
    return groups


def _bytes(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def _hash(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        message = Text(
            f"A password has {MIN_PASSWORD} to {MAX_PASSWORD:,} characters.",
            f"密码长度应为 {MIN_PASSWORD} 到 {MAX_PASSWORD:,} 个字符。",
        )
        raise RequestError("BAD_INPUT", message)
    with _hashing:
        return _hasher.hash(_bytes(password))


@cache
def _hash_of_nobody() -> str:
    return _hash("no account has this hash")


def _matches(hashed: str, password: str) -> bool:
    try:
        with _hashing:
            return _hasher.verify(hashed, _bytes(password))
    except VerificationError:
        return False
