"""How a walk ends early."""

from typing import Any

from sayso.errors import SaysoError, StepError
from sayso.nodes.step import Interrupt
from sayso.text import Text


class Parked(Interrupt):
    """The step cannot go on for now. It starts again, from the journal, when the run is nudged."""


class Abandoned(Interrupt):
    """This process may no longer write for the run: it has a new owner, or the storage failed."""

    def __init__(self, cause: SaysoError | None = None) -> None:
        self.cause = cause


class NodeError(StepError):
    """A step's error on its way out through the containers around it."""

    def __init__(self, node: str | None, error: StepError) -> None:
        super().__init__(error.code, error.message, transient=error.transient, halts=error.halts)
        self.node: str | None = error.node if isinstance(error, NodeError) else node

    def to_json(self) -> dict[str, Any]:
        return error_json(self.code, self.node, self.message)


def error_json(code: str, node: str | None, message: Text) -> dict[str, Any]:
    return {"code": code, "node": node, "message": message.to_json()}
