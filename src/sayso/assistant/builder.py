"""The builder: completes the nodes of a confirmed plan. It adds and removes none, and calls a model only if it must."""

import copy

from sayso.assistant.effects import is_outward
from sayso.assistant.ground.invented import mark_invented
from sayso.assistant.inspect.context import Context
from sayso.assistant.propose.settings import TARGETS, filled
from sayso.assistant.trial.bench import Bench
from sayso.errors import Problem
from sayso.flow.editing import Json, find
from sayso.text import Text

MAX_REPAIRS = 3


async def build(context: Context, planned: Json, words: str) -> tuple[Json, list[Problem]]:
    """The document, and the problems that are left."""
    document = copy.deepcopy(planned)
    for _ in range(MAX_REPAIRS):
        problems = Bench(context, document).check().problems
        failing = {p.node for p in problems if p.node} - {p.node for p in problems if p.code == "GAP"}
        if not failing:
            break
        context.hooks.activity(Text("Building", "正在搭建"))
        for id in sorted(failing):
            await _complete(context, document, id, words, [problem for problem in problems if problem.node == id])
        mark_invented(context, words, document, planned)
    return document, Bench(context, document).check().problems


async def _complete(context: Context, document: Json, id: str, words: str, problems: list[Problem]) -> None:
    node, catalog = find(document, id)[0], context.space.catalog
    if node["type"] not in catalog:
        return
    said = "\n".join([words, *(f"Problem: {problem.message.en}" for problem in problems)])
    anew = [problem.prop for problem in problems if problem.prop and problem.prop not in TARGETS]
    completed = node | {"props": await filled(Bench(context, document), id, said, anew=anew)}
    # The person confirmed a list of outside effects, and a node that was not on it cannot join it.
    if is_outward(catalog, node) or not is_outward(catalog, completed):
        node.update(completed)
