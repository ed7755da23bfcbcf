"""Every wait for a person is a question with choices."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from sayso.flow.inputs import ValueType
from sayso.text import Text


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    kind: Literal["approval", "confirmation", "unknown_outcome", "handover", "ask", "review"]
    message: Text
    # With no choices, the answer is a value of `value_type`.
    choices: tuple[str, ...] = ()
    value_type: ValueType = "text"
    # What the person is shown. The answer is bound to it: if it changes, the question is asked anew.
    details: Any = None
    # Also listed among the run's errors while the question is open, such as CAPTCHA_NEED_HUMAN.
    code: str | None = None
    approvers: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    timeout_s: float | None = None
    # Each approver has to approve, and one member of each group.
    needs_all: bool = False
    level: int = 1
    levels: int = 1
    bars_requester: bool = False
    bars_earlier_approvers: bool = False
    remind_after_s: float | None = None
    escalate_after_s: float | None = None
    # People or groups.
    escalate_to: tuple[str, ...] = ()
    # The files in `details`, each as its stored path and its name.
    files: tuple[tuple[str, str], ...] = ()


class Vote(BaseModel):
    """One person's part in an answer."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    by: str
    at: float
    note: str | None = None
    # Which of the question's approvers and groups they could speak for.
    seats: tuple[str, ...] = ()
    in_place_of: str | None = None


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    choice: Any
    # Nobody, if the question timed out.
    by: str | None
    at: float
    note: str | None = None
    votes: tuple[Vote, ...] = ()
    # For a review, as `flow.reviews.read_edits` gives them.
    edits: dict[str, Any] = {}
