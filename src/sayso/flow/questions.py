"""Every wait for a person is a question with choices."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from sayso.flow.inputs import ValueType
from sayso.text import Text


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    kind: Literal["approval", "confirmation", "unknown_outcome", "handover", "ask"]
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


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    choice: Any
    # Nobody, if the question timed out.
    by: str | None
    at: float
    note: str | None = None
