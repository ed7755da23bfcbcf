"""What is stored about a publication: the pinned version, and the settings of each way in."""

import hmac
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from sayso.errors import NotFoundError, StepError
from sayso.flow.props import Url
from sayso.flow.templates import as_template, references
from sayso.flow.values import digest
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store import secrets
from sayso.store.records import Records
from sayso.text import Text

# It goes into a Content-Security-Policy header, so nothing else may be in it.
_ORIGIN = re.compile(r"https?://(\*\.)?[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]{1,5})?")


def _origin(given: str) -> str:
    origin = given.strip().lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise ValueError(
            Text(
                "give a site without a path, such as https://portal.example.com",
                "请填写不带路径的站点，例如 https://portal.example.com",
            )
        )
    return origin


def _about_body(expression: str) -> str:
    try:
        roots = {reference.root for reference in references(as_template(expression))}
    except StepError as error:
        raise ValueError(error.message) from None
    if roots - {"body", "query", "headers"}:
        raise ValueError(
            Text("name a part of the body, such as body.order.id", "请指明 body 的某一部分，例如 body.order.id")
        )
    return expression


FromBody = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_about_body)]
PerMinute = Annotated[int, Field(ge=1, le=100_000)]
AtOnce = Annotated[int, Field(ge=1, le=10_000)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Webhook(Strict):
    scheme: Literal["sayso", "github", "token"] = "sayso"
    # Inputs that are not listed take the body's field of the same name.
    inputs: dict[str, FromBody] = {}
    event_id: FromBody | None = None
    per_minute: PerMinute = 600
    at_once: AtOnce = 200


class Callback(Strict):
    url: Url


class ChatPage(Strict):
    title: str = Field(default="", max_length=120)
    greeting: str = Field(default="", max_length=2000)
    origins: list[Annotated[str, AfterValidator(_origin)]] = Field(default=[], max_length=50)
    per_minute: PerMinute = 60
    at_once: AtOnce = 10


class Form(Strict):
    title: str = Field(default="", max_length=120)
    introduction: str = Field(default="", max_length=2000)
    needs_sign_in: bool = True
    # Of those who are signed in. Empty: all of them.
    groups: list[Annotated[str, Field(min_length=1, max_length=80)]] = Field(default=[], max_length=100)
    shows_output: bool = True
    per_minute: PerMinute = 60
    at_once: AtOnce = 50

    @model_validator(mode="after")
    def _knows_its_senders(self) -> "Form":
        if self.groups and not self.needs_sign_in:
            raise ValueError(Text("a form for certain groups needs signing in", "只对指定分组开放的表单必须登录后填写"))
        return self


class Gate(Strict):
    data_set: str = Field(min_length=1, max_length=120)
    min_pass_rate: float = Field(ge=0, le=1)


class Options(Strict):
    """What is null is off."""

    webhook: Webhook | None = None
    callback: Callback | None = None
    chat: ChatPage | None = None
    form: Form | None = None
    gate: Gate | None = None


class Release(BaseModel):
    version: int
    digest: str
    subflows: dict[str, str]
    consent: bool
    published_by: str
    published_at: float

    def pinned(self, workflow: str) -> Pinned:
        return Pinned(workflow, self.version, self.digest, self.subflows)


Credential = Literal["webhook", "callback", "chat", "form"]


class Publication(BaseModel):
    release: Release | None = None
    options: Options = Options()
    # The two signing secrets and the tokens of the chat page and the form, encrypted.
    sealed: dict[Credential, str] = {}


PUBLICATIONS = Records("publication", Publication, Text("publication", "发布"))


class Live(Publication):
    """A workflow that is published now."""

    workflow: str
    release: Release

    @property
    def pinned(self) -> Pinned:
        return self.release.pinned(self.workflow)

    def has_token(self, space: Workspace, way: Credential, token: str) -> bool:
        sealed = self.sealed.get(way)
        return sealed is not None and hmac.compare_digest(digest(token), digest(secrets.unseal(space.store, sealed)))


def link_not_in_use() -> NotFoundError:
    message = Text("This link is no longer in use. Ask for a new one.", "此链接已失效，请索取新的链接。")
    return NotFoundError("NOT_PUBLISHED", message)


def live(space: Workspace, name: str) -> Live:
    publication = PUBLICATIONS.find(space.store, name)
    if publication is None or publication.release is None:
        message = Text(
            f'"{name}" is not published. A builder can use its Publish page, or run: sayso publish "{name}"',
            f'“{name}”尚未发布。搭建者可以在它的“发布”页面发布，或运行：sayso publish "{name}"',
        )
        raise NotFoundError("NOT_PUBLISHED", message)
    return Live(workflow=name, **dict(publication))
