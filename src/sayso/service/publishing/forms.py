"""The form of a published workflow: its inputs are the fields, and each submission is a run."""

import secrets
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from pydantic import BaseModel

from sayso.errors import ForbiddenError, InvalidError, Problem
from sayso.flow.values import File, digest
from sayso.service.actors import OWNER, Actor, spelled
from sayso.service.errors import UnidentifiedError
from sayso.service.publishing import calls, receipts
from sayso.service.publishing.calls import Caller
from sayso.service.publishing.options import PUBLICATIONS, Form, link_not_in_use, live
from sayso.service.runs.uploads import safe_name
from sayso.service.workspace import Workspace
from sayso.store import secrets as sealing
from sayso.text import Text

MAX_FORM_BYTES = 100_000_000
MAX_FILES = 50


class FormPage(BaseModel):
    title: str
    introduction: str
    fields: list[dict[str, Any]]
    sender: str | None
    max_bytes: int


class OfferedForm(BaseModel):
    title: str
    introduction: str
    path: str


def path_of(workflow: str, token: str) -> str:
    return f"/published/{quote(workflow, safe='')}/form/{token}"


def _admits(form: Form, actor: Actor) -> bool:
    return not form.groups or actor == OWNER or not actor.groups.isdisjoint(map(spelled, form.groups))


def offered_to(space: Workspace, actor: Actor) -> list[OfferedForm]:
    """A form that opens by its link alone is for those who were given the link, and is not listed."""
    return [
        OfferedForm(
            title=form.title or name,
            introduction=form.introduction,
            path=path_of(name, sealing.unseal(space.store, publication.sealed["form"])),
        )
        for name, publication in PUBLICATIONS.all(space.store).items()
        if publication.release and (form := publication.options.form) and form.needs_sign_in and _admits(form, actor)
    ]


@dataclass(frozen=True)
class OpenForm:
    space: Workspace
    caller: Caller
    form: Form

    @classmethod
    def behind(cls, space: Workspace, name: str, token: str, actor: Actor | None) -> "OpenForm":
        publication = PUBLICATIONS.find(space.store, name)
        if not (publication and publication.release and (form := publication.options.form)):
            raise link_not_in_use()
        if not (published := live(space, name)).has_token(space, "form", token):
            raise link_not_in_use()
        person = ""
        if form.needs_sign_in:
            if actor is None:
                raise UnidentifiedError("NOT_SIGNED_IN", Text("Sign in to fill in this form.", "请登录后填写此表单。"))
            if not _admits(form, actor):
                groups = ", ".join(form.groups)
                raise ForbiddenError(
                    "FORBIDDEN", Text(f"This form is for: {groups}.", f"此表单仅限这些分组：{groups}。")
                )
            person = actor.name
        return cls(space, Caller(published, f"form {name}", "form", form.per_minute, form.at_once, person), form)

    def page(self) -> FormPage:
        return FormPage(
            title=self.form.title or self.caller.live.workflow,
            introduction=self.form.introduction,
            fields=[field.model_dump(mode="json") for field in self.caller.fields(self.space)],
            sender=self.caller.person or None,
            max_bytes=MAX_FORM_BYTES,
        )

    def submit(self, key: str | None, typed: Mapping[str, Any], files: Iterable[tuple[str, str, BinaryIO]]) -> str:
        """Gives the receipt. Each file is an input's name, its own and its content. A repeated `key` runs once."""
        key, person = key or secrets.token_hex(16), self.caller.person
        secret = digest("receipt", self.caller.id, person, key)
        given = {name: value.replace("\r\n", "\n") for name, value in typed.items() if value.strip()}
        with tempfile.TemporaryDirectory(dir=self.space.settings.home, prefix=".call-") as folder:
            for name, file_name, content in files:
                path = Path(tempfile.mkdtemp(dir=folder), safe_name(file_name))
                with path.open("wb") as copy:
                    shutil.copyfileobj(content, copy)
                if not path.stat().st_size:
                    message = Text(f'"{path.name}" is empty. Choose it again.', f"“{path.name}”是空文件，请重新选择。")
                    raise InvalidError([Problem("BAD_INPUT", None, message, name)])
                earlier = given.get(name)
                given[name] = [*(earlier if isinstance(earlier, list) else []), File.at(path)]
            thread = receipts.thread_of_person(person) if person else receipts.thread_of_secret(secret)
            run_id = calls.start(self.space, self.caller, given, repeat_key=digest(person, key), thread=thread)
        return run_id if person else secret
