"""What depends on a channel, a secret, a data set or the like, to be shown before it is deleted."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from sayso.drivers.tools.catalog import installed
from sayso.engine.documents import load_document
from sayso.flow.props import Props, specs_of
from sayso.nodes.agents.settings import AgentSettings
from sayso.service.accounts import team_settings
from sayso.service.publishing.options import PUBLICATIONS
from sayso.service.workspace import Workspace
from sayso.store import schedules, workflows
from sayso.store.runs import AGENT
from sayso.text import Text

Kind = Literal[
    "agent",
    "channel",
    "connection",
    "data_set",
    "database",
    "folder",
    "knowledge",
    "mailbox",
    "model",
    "secret",
    "skill",
    "tool_source",
]


def uses_of(space: Workspace, kind: Kind, name: str) -> list[Text]:
    """A data set's name is WORKFLOW/NAME."""
    store, published = space.store, PUBLICATIONS.all(space.store)
    if kind == "data_set":
        gates = {f"{of}/{each.options.gate.data_set}": of for of, each in published.items() if each.options.gate}
        return (
            [Text(f'The evaluation that "{of}" needs to be published', f"“{of}”的发布门槛")]
            if (of := gates.get(name))
            else []
        )
    sought = _Sought(space, kind, name)
    found = [
        Text(f'The workflow "{each.workflow}"', f"工作流“{each.workflow}”")
        for each in workflows.latest_versions(store, even_hidden=True)
        if sought.is_in_document(each.digest)
    ]
    for of, release in ((of, each.release) for of, each in published.items()):
        if release and sought.is_in_pinned(release.digest, release.subflows):
            found.append(Text(f'The published version of "{of}"', f"“{of}”的已发布版本"))
    for on in schedules.all_on(store):
        if sought.is_in_pinned(on.digest, on.subflows):
            found.append(Text(f'The schedule of "{on.workflow}"', f"“{on.workflow}”的定时任务"))
    for agent, settings in space.known("agent").items():
        if sought.is_in_props(AgentSettings, settings):
            found.append(Text(f'The agent "{agent}"', f"智能体“{agent}”"))
    if kind == "channel" and team_settings(space).notice_channel == name:
        found.append(Text("The notices to approvers", "待办通知"))
    return found


class _Sought:
    def __init__(self, space: Workspace, kind: str, name: str) -> None:
        self._space, self._kind, self._names = space, kind, [name]
        if kind == "tool_source":
            self._kind, self._names = (
                "tool",
                [tool for tool, its in installed(space.store).items() if its.source == name],
            )

    def is_in_pinned(self, digest: str, subflows: Mapping[str, str]) -> bool:
        return self.is_in_document(digest) or any(
            self.is_in_props(AgentSettings, workflows.document(self._space.store, each))
            if name.startswith(AGENT)
            else self.is_in_document(each)
            for name, each in subflows.items()
        )

    def is_in_document(self, digest: str) -> bool:
        if self._kind in ("secret", "folder"):
            text = json.dumps(workflows.document(self._space.store, digest), ensure_ascii=False)
            if self._kind == "folder":
                return json.dumps(self._names[0], ensure_ascii=False)[1:-1] in text
            return bool(re.search(rf"secrets(\.|\[\W+){re.escape(self._names[0])}\b", text))
        document, catalog = load_document(self._space.store, digest), self._space.catalog
        steps = (step for node in document.walk() for step in (node, node.verify, node.undo) if step)
        return (self._kind == "channel" and document.notify in self._names) or any(
            self.is_in_props(catalog[step.type].props, step.props) for step in steps if step.type in catalog
        )

    def is_in_props(self, declared: type[Props], props: Mapping[str, Any]) -> bool:
        return any(each in self._names for each in self._named(declared, props))

    def _named(self, declared: type[Props], props: Mapping[str, Any]) -> Iterator[Any]:
        for key, spec in specs_of(declared).items():
            if spec.names == self._kind and (value := props.get(key)):
                yield from value if isinstance(value, list) else [value]
