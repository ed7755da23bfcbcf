"""Choosing a way through the graph, and joining ways again."""

from collections.abc import Iterator
from typing import Any, Literal

from sayso.errors import Problem
from sayso.flow.declaration import Branches, Site
from sayso.flow.props import Expression
from sayso.flow.values import all_rows, to_text
from sayso.nodes import Props, Step, StepError, Table, Text, node, prop
from sayso.text import suggest


class ConditionProps(Props):
    exactly_one = ("expression", "question")

    expression: Expression | None = prop("Expression", "表达式", None)


@node(
    "condition",
    label=Text("Condition", "条件"),
    summary=Text("Go one way if something is true, and another if not.", "条件成立走一条路，不成立走另一条。"),
    family="logic",
    keywords="if else when 如果 判断",
    pure=True,
    branches=Branches(("yes", "no")),
    example={"expression": "input.amount > 100"},
)
async def condition(props: ConditionProps, step: Step) -> bool:
    holds = bool(step.evaluate(props.expression or ""))
    step.choose("yes" if holds else "no")
    return holds


class RouterProps(Props):
    value: Any = prop("Value", "取值", None)


def _has_one_subject(site: Site) -> Iterator[Problem]:
    if "value" not in site.node.props:
        yield site.problem("MISSING_PROP", Text('Give "value".', "请填写“value”。"), "value")


@node(
    "router",
    label=Text("Router", "分流"),
    summary=Text("Take the branch whose label matches a value.", "按取值走标签相同的那条分支。"),
    family="logic",
    keywords="switch classify route 分类 路由",
    pure=True,
    branches=Branches(),
    check=_has_one_subject,
    example={"value": "{{ input.kind }}"},
)
async def router(props: RouterProps, step: Step) -> str:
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
    if not any(isinstance(value, list | Table) for value in values):
        return "".join(to_text(value, step.tables) for value in values)
    parts = (all_rows(value, step.tables) if isinstance(value, Table) else value for value in values)
    return [entry for part in parts for entry in (part if isinstance(part, list) else [part])]
