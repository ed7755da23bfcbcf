"""A conversation as it is stored. What may happen next is decided by this, never by a prompt."""

import time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Stored(BaseModel):
    """Later releases read these, so a new field needs a default."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Attachment(Stored):
    id: str
    name: str
    size: int


class Finding(Stored):
    """A table that a run computed. `path` is its step in the trace."""

    title: str
    run_id: str
    path: str
    columns: list[str]
    rows: list[dict[str, Any]]
    count: int


class Message(Stored):
    role: Literal["person", "assistant"]
    text: str
    at: float = Field(default_factory=time.time)
    attachments: list[Attachment] = []
    plan: int | None = None
    patch: int | None = None
    run_id: str | None = None
    shows_draft: bool = False
    shows_offer: bool = False
    error: str | None = None
    findings: list[Finding] = []
    suggestions: list[str] = []


class PlanStep(Stored):
    text: str
    depth: int
    type: str


class Plan(Stored):
    """A version never changes, but for its status. So a confirmation binds exactly what was shown."""

    version: int
    status: Literal["proposed", "superseded", "confirmed", "rejected"] = "proposed"
    name: str
    goal: str
    inputs: list[str]
    outputs: list[str]
    steps: list[PlanStep]
    effects: list[str]
    assumptions: list[str]
    questions: list[str]
    checks: list[str]
    confirmed_by: str | None = None
    # What the builder starts from: the nodes as far as they are settled, and what the others should do.
    skeleton: dict[str, Any]
    tasks: dict[str, str]
    # All that the person said and attached for this plan.
    words: str
    attachments: list[Attachment]
    # The questions that do not come from gaps, and the clauses that got no step.
    asked: list[str] = []
    unread: list[str] = []


class DraftProblem(Stored):
    code: str
    node: str | None
    message: str


class Draft(Stored):
    document: dict[str, Any]
    workflow: str | None = None
    # None while the document differs from what is saved. `base` is the saved version that it started from.
    version: int | None = None
    base: int | None = None
    plan: int | None = None
    problems: list[DraftProblem] = []
    unverified: list[str] = []
    lowered: list[str] = []


class Patch(Stored):
    number: int
    status: Literal["proposed", "accepted", "rejected", "undone", "superseded"] = "proposed"
    request: str
    before: dict[str, Any]
    after: dict[str, Any]
    changes: list[str]
    problems: list[DraftProblem] = []
    lowered: list[str] = []
    # The saved workflow that accepting it adds a version to. None on the canvas, which saves for itself.
    workflow: str | None = None


class Offer(Stored):
    workflow: str
    description: str
    request: str


class Done(Stored):
    """The latest one-off job, from which "make that a workflow" starts."""

    request: str
    document: dict[str, Any]
    attachments: list[Attachment]


class ConversationSummary(Stored):
    id: str
    title: str
    updated_at: float


class Conversation(ConversationSummary):
    owner: str
    activity: str | None = None
    messages: list[Message] = []
    plans: list[Plan] = []
    patches: list[Patch] = []
    draft: Draft | None = None
    offer: Offer | None = None
    done: Done | None = None

    @property
    def open_plan(self) -> Plan | None:
        return next((plan for plan in self.plans if plan.status == "proposed"), None)

    @property
    def open_patch(self) -> Patch | None:
        return next((patch for patch in self.patches if patch.status == "proposed"), None)

    @property
    def attachments(self) -> list[Attachment]:
        """The files that were attached last."""
        return next((message.attachments for message in reversed(self.messages) if message.attachments), [])

    @property
    def last_run(self) -> str | None:
        return next((message.run_id for message in reversed(self.messages) if message.run_id), None)
