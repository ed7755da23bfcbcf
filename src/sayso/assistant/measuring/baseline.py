"""The obvious method, kept to measure against: ask for the whole document as JSON, and send back its problems."""

from sayso.assistant.builder import MAX_REPAIRS
from sayso.assistant.inspect.context import Hooks, open_context
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.prompts import prompt
from sayso.errors import StepError
from sayso.flow.editing import Json
from sayso.flow.values import File
from sayso.service import checking
from sayso.service.workspace import Workspace

_TYPES = (
    "input output trigger_schedule excel_read excel_write table_filter table_compute table_group table_sort "
    "http_request condition foreach approval agent extract"
)


async def one_shot(space: Workspace, request: str, attached: list[File], editing: Json | None = None) -> Json | None:
    types = "\n".join(f"{name} {compact(space.catalog[name].example)}" for name in _TYPES.split())
    if editing:
        request = f"Change this workflow: {compact(editing)}\n{request}"
    document, problems = None, ""
    async with open_context(space, attached, Hooks()) as context:
        files = "\n".join(f"input.{source.input}: {source.in_words().en}" for source in context.sources) or "(nothing)"
        for _ in range(1 + MAX_REPAIRS):
            try:
                messages = prompt("one_shot", types=types, attached=files, request=request, problems=problems)
                document = await context.fill(messages, {"type": "object"})
            except StepError as error:
                if error.code not in ("BAD_REPLY", "REPLY_CUT"):
                    raise
                problems += "Your last reply was too long, or not JSON. Keep it short.\n"
                continue
            if not (found := checking.check(space, document).problems):
                break
            problems = f"Your last workflow was {compact(document)}\nMend these:\n" + "\n".join(map(str, found[:6]))
    return document
