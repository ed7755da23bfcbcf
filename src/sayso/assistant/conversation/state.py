"""A conversation as it is stored. What may happen next is decided by this, never by a prompt."""

import time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sayso.assistant.readback.lines import PlanStep
from sayso.service.settings.glossary import Term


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
    # The read-back of a one-off job.
    steps: list[PlanStep] = []
    suggestions: list[str] = []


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
    skeleton: dict[str, Any]
    # Only in plans of the first release, which left some nodes to be configured later.
    tasks: dict[str, str] = {}
    # For each node, the phrases that it answers to.
    ties: dict[str, list[str]] = {}
    # All that the person said and attached for this plan.
    words: str
    attachments: list[Attachment]
    # The questions that a yes can settle, those that it cannot, and those that have been replied to.
    asked: list[str] = []
    unread: list[str] = []
    answered: list[str] = []
    # The team's word that its first question is about.
    term: str | None = None


class DraftProblem(Stored):
    code: str
    node: str | None
    message: str


class Draft(Stored):
    """One workflow in a conversation. Its changes and runs belong to it alone."""

    job: str = ""
    document: dict[str, Any]
    workflow: str | None = None
    # None while the document differs from what is saved. `base` is the saved version that it started from.
    version: int | None = None
    base: int | None = None
    plan: int | None = None
    problems: list[DraftProblem] = []
    unverified: list[str] = []
    lowered: list[str] = []
    # The files that it was planned on or last given, and its last run.
    attachments: list[Attachment] = []
    last_run: str | None = None
    # Typed for a run that still lacks other inputs.
    values: dict[str, Any] = {}

    @property
    def name(self) -> str | None:
        return self.workflow or self.document.get("name")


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
    # The draft that it belongs to.
    job: str | None = None
    is_on_canvas: bool = False
    steps: list[PlanStep] = []
    # Doubts that accepting it settles.
    questions: list[str] = []
    # The failed run that it repairs.
    run_id: str | None = None


class Offer(Stored):
    workflow: str
    description: str
    request: str


class Done(Stored):
    """The latest one-off job, from which "make that a workflow" starts."""

    request: str
    document: dict[str, Any]
    attachments: list[Attachment]
    ties: dict[str, list[str]] = {}
    assumptions: list[str] = []


class Pending(Done):
    """A one-off job that waits for an answer."""

    steps: list[PlanStep]
    questions: list[str]
    # Whether a yes settles them all.
    is_doubt: bool
    answered: list[str]
    term: str | None


class Unsettled(Stored):
    """A change that waits for an answer."""

    request: str
    answered: list[str]
    term: str | None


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
    # The other workflows that it has been about, saved or not.
    set_aside: list[Draft] = []
    offer: Offer | None = None
    done: Done | None = None
    pending: Pending | None = None
    unsettled: Unsettled | None = None
    # A meaning that the person gave, which could go into the glossary.
    new_term: Term | None = None
    # Set while a run waits to be told its inputs.
    wanted_run: Literal["run", "rehearse"] | None = None
    # No model outside the organisation is asked.
    local_only: bool = False

    @property
    def open_plan(self) -> Plan | None:
        return next((plan for plan in self.plans if plan.status == "proposed"), None)

    @property
    def open_patch(self) -> Patch | None:
        return next((patch for patch in self.patches if patch.status == "proposed"), None)

    @property
    def drafts(self) -> list[Draft]:
        """The latest first."""
        return [each for each in (self.draft, *reversed(self.set_aside)) if each]

    @property
    def in_hand(self) -> Done | Plan | Draft | None:
        """What a further message is about. A one-off job is, until a workflow is shown or run after it."""
        shown = (
            each for each in reversed(self.messages) if each.steps or each.shows_draft or each.patch or each.run_id
        )
        one_off = self.done if (latest := next(shown, None)) and latest.steps else None
        return self.pending or self.open_plan or one_off or self.draft or self.done

    @property
    def attachments(self) -> list[Attachment]:
        """The files that were attached last."""
        return next((message.attachments for message in reversed(self.messages) if message.attachments), [])

    @property
    def last_run(self) -> str | None:
        return next((message.run_id for message in reversed(self.messages) if message.run_id), None)
