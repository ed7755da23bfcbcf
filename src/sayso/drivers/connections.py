"""Saved ways to reach an outside system. Their keys and passwords are sealed, and are never given back."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PrivateAttr, ValidationError
from pydantic_core import PydanticUndefined

from sayso.errors import InvalidError, Problem, RequestError, SaysoError
from sayso.flow.explain import explain
from sayso.flow.masking import Masker, long_ones
from sayso.flow.props import Props, prop
from sayso.store import secrets
from sayso.store.database import Store
from sayso.store.records import Records
from sayso.text import Text, suggest

MAX_NAME_CHARACTERS = 80


def check_name(name: str) -> None:
    """A name has to fit in a route and in a prop, where braces would make it a template."""
    is_plain = name.isprintable() and not set(name) & set("/\\{}") and name == name.strip() and name.strip(".")
    if not is_plain or len(name) > MAX_NAME_CHARACTERS:
        message = Text(
            f"A name has 1 to {MAX_NAME_CHARACTERS} characters, with no slashes, braces or spaces at its ends.",
            f"名称应为 1 到 {MAX_NAME_CHARACTERS} 个字符，不能包含斜杠或花括号，首尾不能有空格。",
        )
        raise RequestError("BAD_INPUT", message)


def secret_prop(en: str, zh: str, default: Any = PydanticUndefined, help: Text | None = None) -> Any:
    return prop(en, zh, default, help=help, widget="password")


def connection_prop() -> Any:
    help = Text("To sign in through one of Settings → Connections", "通过“设置 → 连接”中的某个连接登录")
    return prop("Connection", "连接", None, help=help, names="connection")


def _pairs(value: Any) -> Any:
    """Lines of NAME=VALUE, as they are typed in a form or a terminal."""
    if not isinstance(value, str):
        return value
    pairs = [line.partition("=") for line in value.splitlines() if line.strip()]
    if not all(name.strip() and sign for name, sign, _ in pairs):
        raise ValueError(Text("write one NAME=VALUE on each line", "请每行写一个“名称=值”"))
    return {name.strip(): given.strip() for name, _, given in pairs}


def _sendable(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (name + value).isascii() or not (name + value).isprintable() or set(name) & set(" :"):
            raise ValueError(
                Text("write a header in ASCII, as Authorization=Bearer abc", "请用 ASCII 写成 Authorization=Bearer abc")
            )
    return headers


def _names(value: Any) -> Any:
    return (
        [name.strip() for name in re.split("[,;，；、\n]", value) if name.strip()] if isinstance(value, str) else value
    )


Security = Literal["tls", "starttls", "none"]
SECURITIES = {"tls": Text("TLS", "SSL/TLS"), "starttls": Text("STARTTLS", "STARTTLS"), "none": Text("None", "不加密")}
Names = Annotated[list[str], BeforeValidator(_names)]
Pairs = Annotated[dict[str, str], BeforeValidator(_pairs)]
Headers = Annotated[Pairs, AfterValidator(_sendable)]


class Connection(Props):
    """The settings of one type of connection. Those declared with `secret_prop` are sealed."""

    # Pasted keys and addresses often bring a space along.
    model_config = ConfigDict(str_strip_whitespace=True)

    type: ClassVar[str]
    label: ClassVar[Text]
    caveat: ClassVar[Text | None] = None

    @classmethod
    def secret_names(cls) -> list[str]:
        fields = cls.model_json_schema()["properties"]
        return [name for name, field in fields.items() if field.get("x-widget") == "password"]

    def credentials(self) -> list[str]:
        """What must not show in an error or a result."""
        found: list[str] = []
        for value in (getattr(self, name) for name in self.secret_names()):
            found += value.values() if isinstance(value, dict) else [value or ""]
        # A header's last word may be echoed alone, whatever its scheme is called.
        return found + [each.rpartition(" ")[2] for each in found]

    def masker(self) -> Masker:
        return long_ones(self.credentials())

    @contextmanager
    def masking_errors(self) -> Iterator[None]:
        try:
            yield
        except SaysoError as error:
            error.message = Masker(self.credentials()).message(error.message)
            error.args = (error.code, error.message)
            raise


class MailServer(Connection):
    """Signs in with a password, or with the token of the connection that it names."""

    _token: str | None = PrivateAttr(None)

    def use_token(self, token: str) -> None:
        self._token = token

    def credentials(self) -> list[str]:
        return [*super().credentials(), self._token or ""]


class SavedConnection(BaseModel):
    type: str
    settings: dict[str, Any]
    sealed: str
    secrets_set: list[str]


class ConnectionView(BaseModel):
    name: str
    type: str
    settings: dict[str, Any]
    secrets_set: list[str]


class ConnectionType(BaseModel):
    """What a form needs. `settings` is a JSON schema, labelled as a node's props are."""

    type: str
    label: Text
    caveat: Text | None
    settings: dict[str, Any]


C = TypeVar("C", bound=Connection)


class Connections(Generic[C]):
    """All connections of one kind, such as "channel"."""

    def __init__(self, kind: str, noun: Text, *types: type[C]) -> None:
        self.records = Records(kind, SavedConnection, noun)
        self.types = {each.type: each for each in types}

    def forms(self) -> list[ConnectionType]:
        return [
            ConnectionType(type=name, label=each.label, caveat=each.caveat, settings=each.model_json_schema())
            for name, each in self.types.items()
        ]

    def views(self, store: Store) -> list[ConnectionView]:
        return [_view(name, saved) for name, saved in self.records.all(store).items()]

    def type_of(self, type: str) -> type[C]:
        if type not in self.types:
            cause = Text(f'There is no type "{type}".', f"没有“{type}”这种类型。")
            raise RequestError("BAD_INPUT", cause + suggest(type, self.types))
        return self.types[type]

    def build(self, store: Store, name: str, type: str, given: Mapping[str, Any]) -> C:
        """Checked settings. A secret that is not given keeps its saved value, and an empty one is cleared."""
        check_name(name)
        model, saved = self.type_of(type), self.records.find(store, name)
        kept = json.loads(secrets.unseal(store, saved.sealed)) if saved and saved.type == type else {}
        try:
            return model.model_validate({k: v for k, v in {**kept, **given}.items() if v not in ("", None)})
        except ValidationError as error:
            problems = [
                Problem("BAD_INPUT", None, explain(fault, model.model_fields), str((*fault["loc"], "")[0]) or None)
                for fault in error.errors()
            ]
            raise InvalidError(problems) from None

    def put(self, store: Store, name: str, connection: C) -> ConnectionView:
        settings = connection.model_dump(mode="json")
        hidden = {key: value for key in connection.secret_names() if (value := settings.pop(key))}
        sealed = secrets.seal(store, json.dumps(hidden))
        saved = SavedConnection(type=connection.type, settings=settings, sealed=sealed, secrets_set=list(hidden))
        self.records.put(store, name, saved)
        return _view(name, saved)

    def open(self, store: Store, name: str) -> C:
        saved = self.records.get(store, name)
        return self.types[saved.type].model_validate(saved.settings | json.loads(secrets.unseal(store, saved.sealed)))

    def remove(self, store: Store, name: str) -> None:
        self.records.get(store, name)
        self.records.delete(store, name)


def _view(name: str, saved: SavedConnection) -> ConnectionView:
    return ConnectionView(name=name, type=saved.type, settings=saved.settings, secrets_set=saved.secrets_set)
