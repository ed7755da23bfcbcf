"""The obvious method, kept to measure against: ask for the whole document as JSON, and send back its problems."""

from sayso.assistant.builder import MAX_REPAIRS
from sayso.assistant.desk import Hooks, desk_for
from sayso.assistant.inventory import compact
from sayso.assistant.outline import Raw
from sayso.errors import StepError
from sayso.flow.values import File
from sayso.service import checking
from sayso.service.workspace import Workspace

_TYPES = (
    "input output trigger_schedule excel_read excel_write table_filter table_compute table_group table_sort "
    "http_request condition foreach approval agent extract"
)
_REPLY_TOKENS = 400


async def one_shot(space: Workspace, request: str, attached: list[File], editing: Raw | None = None) -> Raw | None:
    types = "\n".join(f"{name} {compact(space.catalog[name].example)}" for name in _TYPES.split())
    if editing:
        request = f"Change this workflow: {compact(editing)}\n{request}"
    document, problems = None, ""
    async with desk_for(space, request, attached, Hooks()) as desk:
        for _ in range(1 + MAX_REPAIRS):
            try:
                slots = {"types": types, "attached": desk.attached, "request": request, "problems": problems}
                document = await desk.ask("one_shot", {"type": "object"}, max_tokens=_REPLY_TOKENS, repairs=0, **slots)
            except StepError as error:
                if error.code not in ("BAD_REPLY", "REPLY_CUT"):
                    raise
                problems += "Your last reply was too long, or not JSON. Keep it short.\n"
                continue
            if not (found := checking.check(space, document).problems):
                break
            problems = f"Your last workflow was {compact(document)}\nMend these:\n" + "\n".join(map(str, found[:6]))
    return document
