"""Choosing a way through the graph, and joining ways again."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from sayso.errors import Problem
from sayso.flow.declaration import Branches, Site
from sayso.flow.props import Expression
from sayso.flow.values import Stored, all_rows, to_text
from sayso.nodes import Props, Step, StepError, Table, Text, node, prop
from sayso.nodes.modelling import MODEL_TIMEOUT_S, Pictures, load_pictures, model_for, model_prop, pictures_prop
from sayso.text import suggest

_YES_OR_NO = 'Answer the question with "yes" or "no". Reply with JSON: {"answer": ...}'
_ONE_LABEL = 'Choose the one label that fits best. Reply with JSON: {"answer": LABEL}\n\nLabels:\n'


async def _decide(
    step: Step,
    props: "ConditionProps | RouterProps",
    instructions: str,
    prompt: str | None,
    labels: list[str],
    meanings: dict[str, str],
) -> str:
    from sayso.models import Message

    if not prompt or prompt.isspace():
        raise StepError("BAD_PROP", Text("There is nothing to ask the model about.", "没有可以交给模型判断的内容。"))
    step.note(instructions=instructions, prompt=prompt)
    # A small model follows worked examples far better than a list, so each meaning is also shown as one.
    turns = []
    for label in filter(meanings.get, labels):
        turns += [
            Message("user", meanings[label]),
            Message("assistant", json.dumps({"answer": label}, ensure_ascii=False)),
        ]
    turns.append(Message("user", prompt, images=await load_pictures(step, props.pictures)))
    # Recorded at once, since the model might decide otherwise after a crash.
    return await step.remember(
        "decision", lambda: model_for(step, props.model).choice(turns, labels, system=instructions)
    )


class ConditionProps(Props):
    exactly_one = ("expression", "question")

    expression: Expression | None = prop("Expression", "表达式", None)
    question: str | None = prop(
        "Or a question for a model",
        "或交给模型判断的问题",
        None,
        widget="textarea",
        help=Text(
            "Include what it is about: Is this urgent? {{ input.text }}",
            "请带上要判断的内容：这件事紧急吗？{{ input.text }}",
        ),
    )
    pictures: Pictures = pictures_prop()
    model: str | None = model_prop()


@node(
    "condition",
    label=Text("Condition", "条件"),
    summary=Text("Go one way if something is true, and another if not.", "条件成立走一条路，不成立走另一条。"),
    family="logic",
    keywords="if else when 如果 判断",
    pure=True,
    timeout_s=MODEL_TIMEOUT_S,
    branches=Branches(("yes", "no")),
    example={"expression": "input.amount > 100"},
)
async def condition(props: ConditionProps, step: Step) -> bool:
    if props.expression:
        value = await step.off_loop(step.evaluate, props.expression)
        holds = bool(value.count if isinstance(value, Table) else value)
    else:
        holds = await _decide(step, props, _YES_OR_NO, props.question, ["yes", "no"], {}) == "yes"
    step.choose("yes" if holds else "no")
    return holds


class RouterProps(Props):
    at_most_one = ("value", "prompt")

    value: Any = prop("Value", "取值", None)
    prompt: str | None = prop(
        "Or a prompt for a model",
        "或交给模型的提示",
        None,
        widget="textarea",
        help=Text("The model picks one of the branches' labels.", "模型会从各分支的标签中选出一个。"),
    )
    meanings: dict[str, str] = prop(
        "What each label means", "各标签的含义", {}, help=Text("Helps the model choose.", "帮助模型做出选择。")
    )
    pictures: Pictures = pictures_prop()
    model: str | None = model_prop()


def _is_asked(written: Mapping[str, Any]) -> bool:
    return written.get("prompt") is not None


def _has_one_subject(site: Site) -> Iterator[Problem]:
    props = site.node.props
    if "value" not in props and not _is_asked(props):
        yield site.problem("MISSING_PROP", Text('Give "value" or "prompt".', "请填写“value”或“prompt”。"), "value")
    meanings = props.get("meanings")
    for label in meanings if isinstance(meanings, dict) and site.labels else ():
        if label not in site.labels:
            cause = Text(f'No branch is labelled "{label}".', f"没有标签为“{label}”的分支。")
            yield site.problem("BAD_BRANCH", cause + suggest(label, site.labels), "meanings")


@node(
    "router",
    label=Text("Router", "分流"),
    summary=Text(
        "Take the branch whose label matches a value, or that a model picks.", "按取值或模型的判断，走对应标签的分支。"
    ),
    family="logic",
    keywords="switch classify route 分类 路由",
    pure=True,
    timeout_s=MODEL_TIMEOUT_S,
    branches=Branches(),
    check=_has_one_subject,
    example={"value": "{{ input.kind }}"},
)
async def router(props: RouterProps, step: Step) -> str:
    if _is_asked(step.node.props) and step.labels:
        meanings = {"default": "none of the others", **props.meanings}
        listed = "\n".join(
            f"- {label}: {meanings[label]}" if label in meanings else f"- {label}" for label in step.labels
        )
        value = await _decide(step, props, _ONE_LABEL + listed, props.prompt, list(step.labels), props.meanings)
    else:
        value = to_text(props.value, step.tables).strip()
    label = value if value in step.labels else "default"
    if label not in step.labels:
        cause = Text(
            f'No branch is labelled "{value}". Add one, or one labelled "default".',
            f"没有标签为“{value}”的分支。请添加该分支，或添加“default”分支。",
        )
        raise StepError("NO_BRANCH", cause + suggest(value, step.labels))
    step.choose(label)
    return label


class MergeProps(Props):
    mode: Literal["first", "array", "object", "concat"] = prop(
        "Mode",
        "方式",
        "first",
        choices={
            "first": Text("The first that ran", "取第一个运行的"),
            "array": Text("A list of all", "组成列表"),
            "object": Text("An object, by node id", "按节点 id 组成对象"),
            "concat": Text("Joined end to end", "首尾相接"),
        },
    )


@node(
    "merge",
    label=Text("Merge", "合并"),
    summary=Text("Join branches, and give what the live ones produced.", "汇合各分支，给出实际运行的分支的结果。"),
    family="logic",
    pure=True,
    example={"mode": "first"},
)
def merge(props: MergeProps, step: Step) -> Any:
    values = list(step.incoming.values())
    if props.mode == "first":
        return values[0] if values else None
    if props.mode == "array":
        return values
    if props.mode == "object":
        return step.incoming
    values = [step.tables.opened(value) if isinstance(value, Stored) else value for value in values]
    if not any(isinstance(value, list | Table) for value in values):
        return "".join(to_text(value, step.tables) for value in values)
    parts = (all_rows(value, step.tables) if isinstance(value, Table) else value for value in values)
    return [entry for part in parts for entry in (part if isinstance(part, list) else [part])]
