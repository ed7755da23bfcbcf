"""The way back to a run's page after its browser was lost: an address, its logins, and the safe steps since."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sayso.drivers.screens.screen import Action
from sayso.nodes import Step
from sayso.store.secrets import seal, unseal

MAX_ACTIONS = 200
_KEY = "browser"
_FILLS_IN = ("type", "select", "check", "upload", "dialog")

Watch = Literal["every page", "the form's page", "nothing"]


@dataclass
class Trail:
    profile: str | None = None
    url: str | None = None
    # Cookies and storage as they were at `url`, so that the steps meet the page that they met before.
    state: dict[str, Any] | None = None
    actions: list[Action] = field(default_factory=list)
    # False if the page showed something that only an irreversible step could bring back.
    is_whole: bool = True
    is_too_long: bool = False
    # The irreversible step whose outcome is not in yet, and what the page said before it.
    in_flight: str | None = None
    text_before: str = ""
    # The id and type of the last node that acted. A reading step with that id is its `verify`.
    last_node: list[str] = field(default_factory=list)
    # A step that opened its page and then had to wait for a person, and so must not open it again.
    opened_by: str | None = None
    # The page on which the last action ended.
    place: str = ""
    # During a hand-over: from where a submission would be that of the workflow's own form.
    watch: Watch | None = None
    # A person submitted something, so the next irreversible step is verified or asked about, and not done.
    may_be_sent: bool = False
    # What was filled in is no longer on the page.
    is_form_lost: bool = False

    @classmethod
    def recall(cls, step: Step, key: str = _KEY) -> "Trail | None":
        if (kept := step.recall(key)) is None:
            return None
        fields = json.loads(unseal(step.store, kept))
        return cls(**fields | {"actions": [Action(**action) for action in fields["actions"]]})

    def keep(self, step: Step, key: str = _KEY) -> None:
        # Sealed, since it holds cookies and whatever was typed.
        step.keep(key, seal(step.store, json.dumps(asdict(self))))

    def add(self, action: Action) -> None:
        if len(self.actions) < MAX_ACTIONS:
            self.actions.append(action)
        else:
            self.is_too_long = True

    def restart(self, url: str | None, frame: str | None, is_whole: bool) -> None:
        self.url, self.is_whole, self.is_too_long, self.is_form_lost = url, is_whole, False, False
        self.actions = [Action("frame", frame, "attached")] if frame else []

    @property
    def form(self) -> list[Action]:
        """What has been filled in and not yet sent."""
        return self.actions[self.before_form :]

    @property
    def is_sign_in_form(self) -> bool:
        """A password, with at most a name and a company beside it."""
        return len(self.form) <= 3 and any(action.options.get("is_secret") for action in self.form)

    @property
    def before_form(self) -> int:
        """How many actions lead to the last form, without filling it in."""
        return max((at + 1 for at, action in enumerate(self.actions) if action.verb not in _FILLS_IN), default=0)
