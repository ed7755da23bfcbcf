"""Errors that a person is meant to read. Each has a stable code, and names the cause and the remedy."""

import sys
from dataclasses import dataclass
from typing import Literal

from sayso.text import Text


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing wrong with a document or with a run's inputs."""

    code: str
    node: str | None
    message: Text
    prop: str | None = None
    # What to call the node in front of a person, if not by its id.
    name: str | None = None

    def to_json(self) -> dict[str, str | None]:
        return {"code": self.code, "node": self.node, "message": str(self.message), "prop": self.prop}

    def __str__(self) -> str:
        where = f' at "{self.name or self.node}"' if self.node else ""
        return f"{self.code}{where}: {self.message}"


class SaysoError(Exception):
    def __init__(self, code: str, message: Text) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class RequestError(SaysoError):
    """The request cannot be carried out as it was made. Nothing was changed."""


class NotFoundError(RequestError):
    pass


class ForbiddenError(RequestError):
    pass


class ConflictError(RequestError):
    """Someone else got there first."""


class InvalidError(RequestError):
    """A document or a run's inputs have problems."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems[0].code, problems[0].message)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class StorageError(SaysoError):
    """The database or the disk refused. What was recorded before is intact."""


class StartedError(StorageError):
    """A run has started, but cannot be followed for now. It must not be started again."""

    def __init__(self, code: str, message: Text, run_id: str) -> None:
        super().__init__(code, message)
        self.run_id = run_id


class StepError(SaysoError):
    """A step failed and its effect did not happen: it was never sent, or the target refused it.

    `transient` marks a passing fault, which `retry` may try again. `halts` stops the batch or the
    whole run, whatever `on_error` and `on_item_error` say.
    """

    def __init__(
        self,
        code: str,
        message: Text,
        *,
        transient: bool = False,
        retry_after_s: float | None = None,
        halts: Literal["batch", "run"] | None = None,
    ) -> None:
        super().__init__(code, message)
        self.transient = transient
        self.retry_after_s = retry_after_s
        self.halts = halts


class UnsettledError(StepError):
    """A step failed after it may have acted: no reply, or a 5xx. An irreversible one is not sent again."""


def missing_extra(extra: str) -> StepError:
    # This Python's pip finds Sayso installed, from a clone or a wheel, and fetches only what the extra adds.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    command = f'{python} -m pip install "sayso[{extra}]"'
    return StepError(
        "MISSING_EXTRA",
        Text(
            f'This needs the "{extra}" extra. Install it with: {command}',
            f"此功能需要可选组件“{extra}”。安装方法：{command}",
        ),
    )
