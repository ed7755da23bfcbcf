"""All that is known before anything is proposed."""

from dataclasses import dataclass

from sayso.assistant.inspect.context import Context
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.request import Request, inspect_request
from sayso.flow.editing import Json, fields_of, nodes_of


@dataclass(frozen=True)
class Job:
    context: Context
    request: Request
    mentions: Mentions
    # The workflow that the request is a change to.
    before: Json | None


def inspect_job(context: Context, said: str, before: Json | None) -> Job:
    nodes = list(nodes_of(before or {}))
    names = [each["name"] for each in fields_of(nodes) if each.get("type") == "file"]
    for source, name in zip(context.sources, names, strict=False):
        source.input = name
    is_scheduled = any(node["type"] == "trigger_schedule" for node in nodes)
    request = inspect_request(said, context.inventory, has_tables=bool(context.samples), is_scheduled=is_scheduled)
    return Job(context, request, Mentions(request, context.samples), before)
