"""A request straight to a checked document. Nothing is saved, run or asked, and only the model is contacted."""

from dataclasses import dataclass

from sayso.assistant.effects import lowered_effects
from sayso.assistant.gaps import OPEN_QUESTIONS, marked
from sayso.assistant.inspect.context import Hooks, open_context, within_limits
from sayso.assistant.pipeline import work_out
from sayso.assistant.readback.lines import PlanStep
from sayso.assistant.trial.bench import Bench
from sayso.errors import InvalidError, Problem, RequestError
from sayso.flow.document import Document
from sayso.flow.editing import Json, nodes_of
from sayso.flow.reading import enforce_limits, read_graph
from sayso.flow.values import File
from sayso.service.workspace import Workspace
from sayso.text import Text


@dataclass(frozen=True)
class Drafted:
    document: Json
    # Each open question is one, so that a draft with any can be neither saved nor run.
    problems: list[Problem]
    steps: list[PlanStep]
    # Assumptions and lowered effects.
    notes: list[Text]
    model_calls: int


def require_readable(document: Json) -> None:
    """A document under edit may have problems, but it has to be a graph."""
    enforce_limits(document)
    problems: list[Problem] = []
    read_graph(Document, document, None, problems)
    for node in [] if problems else nodes_of(document):
        if node["type"] in ("foreach", "loop") and "body" in node.get("props", {}):
            read_graph(Document, node["props"]["body"], node["id"], problems)
    if problems:
        raise InvalidError(problems)


async def draft(
    space: Workspace,
    request: str,
    attached: list[File],
    *,
    editing: Json | None = None,
    hooks: Hooks | None = None,
    local_only: bool = False,
) -> Drafted:
    within_limits(request, len(attached) if request.strip() else 0)
    if editing is not None:
        require_readable(editing)
    local_only |= bool(editing and editing.get("local_only"))
    async with open_context(space, attached, hooks or Hooks(), local_only=local_only) as context:
        outcome = await work_out(context, request, editing)
        if outcome.document == editing:
            raise RequestError("NOT_UNDERSTOOD", outcome.questions[0])
        document = marked(outcome.document, (gap.text for gap in outcome.gaps))
        notes = [*outcome.assumptions, *lowered_effects(space.catalog, document, editing)]
        problems = [Problem("GAP", OPEN_QUESTIONS, gap.text) for gap in outcome.gaps]
        problems += [each for each in Bench(context, document).check().problems if each.node != OPEN_QUESTIONS]
        return Drafted(document, problems, outcome.steps, notes, context.calls)
