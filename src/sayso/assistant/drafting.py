"""A request straight to a checked document. Nothing is saved, run or asked, and only the model is contacted."""

from dataclasses import dataclass

from sayso.assistant import builder, editor, planner
from sayso.assistant.desk import Hooks, desk_for, within_limits
from sayso.assistant.grounding import lowered
from sayso.assistant.outline import Raw
from sayso.errors import Problem, RequestError
from sayso.flow.values import File
from sayso.service.workspace import Workspace
from sayso.text import Text

NOT_UNDERSTOOD = Text(
    "I could not tell what to change. Name the step and its new value, or make the change on the canvas.",
    "没能理解要改什么。请说明是哪个步骤、改成什么，或直接在画布上修改。",
)


@dataclass(frozen=True)
class Drafted:
    document: Raw
    problems: list[Problem]
    # Assumptions, open questions and lowered effects.
    notes: list[Text]
    model_calls: int


async def draft(
    space: Workspace, request: str, attached: list[File], *, editing: Raw | None = None, hooks: Hooks | None = None
) -> Drafted:
    within_limits(request, len(attached) if request.strip() else 0)
    if editing is not None:
        editor.require_readable(editing)
    async with desk_for(
        space, request, attached, hooks or Hooks(), local_only=bool(editing and editing.get("local_only"))
    ) as desk:
        if editing is None:
            sketch = await planner.plan(desk, request)
            built = await builder.build(desk, sketch.document, sketch.tasks)
            document, problems = built.document, built.problems
        else:
            sketch, problems = await editor.edit_and_build(desk, editing, request)
            document = sketch.document
            if document == editing:
                raise RequestError("NOT_UNDERSTOOD", NOT_UNDERSTOOD)
        unread = [Text(f'Nothing was done about "{words}".', f"没有处理“{words}”。") for words in sketch.unread]
        notes = [*sketch.assumptions, *sketch.questions, *unread, *lowered(space.catalog, document, editing)]
        return Drafted(document, problems, list(dict.fromkeys(notes)), desk.calls)
