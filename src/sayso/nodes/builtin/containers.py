"""Nodes that hold other nodes."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.document import RESERVED_NAMES, Graph, Identifier
from sayso.flow.inputs import input_fields
from sayso.flow.props import Body, Expression, Fixed
from sayso.flow.values import all_rows
from sayso.nodes import Props, Step, StepError, Table, Text, node, prop
from sayso.text import suggest

_ECHO = {"nodes": [{"id": "result_of_item", "type": "output", "props": {"value": "{{ index }}"}}], "edges": []}


def _listed(items: Any) -> Any:
    if not isinstance(items, list | Table):
        raise ValueError(Text("give a list or a table, such as {{ orders }}", "请给出列表或表格，如 {{ orders }}"))
    return items


def _free(name: str) -> str:
    if name != "item" and name in RESERVED_NAMES:
        raise ValueError(Text(f'"{name}" is reserved', f"“{name}”是保留名称"))
    return name


class ForeachProps(Props):
    items: Annotated[Any, AfterValidator(_listed)] = prop("Items", "列表")
    body: Body = prop("Steps", "循环体")
    name: Annotated[Identifier, AfterValidator(_free), Fixed] = prop(
        "Name of an item", "每一项的名称", "item", alias="as"
    )
    concurrency: int = prop("At the same time", "同时处理数", 1, ge=1, le=256)
    on_item_error: Literal["fail", "continue"] = prop(
        "If an item fails",
        "某一项失败时",
        "fail",
        choices={"fail": Text("Stop", "停止"), "continue": Text("Go on with the rest", "继续处理其余项")},
    )


@node(
    "foreach",
    label=Text("For each", "逐项处理"),
    summary=Text(
        "Do the same steps for each item of a list or row of a table.", "对列表的每一项或表格的每一行执行相同的步骤。"
    ),
    family="logic",
    keywords="every batch iterate 每个 批量 遍历",
    pure=True,
    timeout_s=None,
    example={"items": [1, 2, 3], "body": _ECHO},
)
async def foreach(props: ForeachProps, step: Step) -> list[Any]:
    items = await step.off_loop(all_rows, props.items, step.tables) if isinstance(props.items, Table) else props.items
    return await step.run_each(items, props.name, props.concurrency, props.on_item_error == "continue")


class LoopProps(Props):
    body: Body = prop("Steps", "循环体")
    until: Expression | None = prop(
        "Until", "结束条件", None, help=Text("The body's output is called result.", "循环体的输出名为 result。")
    )
    max_iterations: int = prop("At most", "最多次数", 100, ge=1, le=100_000)
    on_limit: Literal["continue", "fail"] = prop(
        "If it never holds",
        "条件始终不成立时",
        "continue",
        choices={"continue": Text("Go on, with a notice", "继续，并给出提示"), "fail": Text("Fail", "报错")},
    )


@node(
    "loop",
    label=Text("Repeat", "重复"),
    summary=Text("Repeat steps until a condition holds.", "重复执行步骤，直到条件成立。"),
    family="logic",
    keywords="while until poll pages 循环 直到 轮询 翻页",
    pure=True,
    timeout_s=None,
    example={"body": _ECHO, "until": "result >= 2", "max_iterations": 10},
)
async def loop(props: LoopProps, step: Step) -> Any:
    output, has_held = await step.run_until(props.until, props.max_iterations)
    if props.until and not has_held:
        rounds = props.max_iterations
        message = Text(
            f'"{props.until}" still did not hold after {rounds} rounds. Raise max_iterations, or mend "until".',
            f"循环 {rounds} 次后“{props.until}”仍不成立。请调高 max_iterations，或修改“until”。",
        )
        if props.on_limit == "fail":
            raise StepError("LOOP_LIMIT", message)
        step.note(notices=[message], stopped_at_limit=rounds)
    return output


class SubflowProps(Props):
    workflow: Annotated[str, Fixed] = prop("Workflow", "工作流", widget="workflow")
    inputs: dict[str, Any] = prop("Inputs", "输入", {})


def _fits_its_workflow(site: Site) -> Iterator[Problem]:
    saved, name = site.known("workflow"), site.node.props["workflow"]
    given = site.node.props.get("inputs", {})
    if saved is None:
        return
    if name not in saved:
        cause = Text(f'There is no saved workflow "{name}". Save it first.', f"没有名为“{name}”的工作流，请先保存它。")
        yield site.problem("UNKNOWN_WORKFLOW", cause + suggest(name, saved), "workflow")
    elif isinstance(given, dict):
        fields = {field.name: field for field in input_fields(Graph(nodes=saved[name]["nodes"]))}
        for extra in sorted(given.keys() - fields.keys()):
            cause = Text(f'"{name}" has no input "{extra}".', f"“{name}”没有输入“{extra}”。")
            yield site.problem("BAD_PROP", cause + suggest(extra, fields), "inputs")
        for field in fields.values():
            if field.required and field.default is None and field.name not in given:
                message = Text(f'"{name}" needs the input "{field.name}".', f"“{name}”需要输入“{field.name}”。")
                yield site.problem("MISSING_PROP", message, "inputs")


@node(
    "subflow",
    label=Text("Sub-flow", "子流程"),
    summary=Text("Run a saved workflow as one step.", "把已保存的工作流作为一个步骤来运行。"),
    family="logic",
    keywords="call reuse 调用 复用",
    pure=True,
    timeout_s=None,
    check=_fits_its_workflow,
    example={"workflow": "monthly-report"},
)
async def subflow(props: SubflowProps, step: Step) -> Any:
    return await step.run_workflow(props.workflow, props.inputs)
