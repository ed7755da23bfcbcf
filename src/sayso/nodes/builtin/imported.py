"""The nodes that only an import writes."""

from typing import Annotated, Any, TypedDict

from sayso.flow.props import Fixed
from sayso.nodes import Props, Step, StepError, Text, node, prop
from sayso.nodes.code import run_code


class GapProps(Props):
    original_type: Annotated[str, Fixed] = prop("It was", "原来的类型")
    reason: Annotated[str, Fixed] = prop("Why it is a gap", "未能转换的原因", "", widget="textarea")
    settings: Annotated[Any, Fixed] = prop("Its settings", "原来的设置", None)


def gap_remains(name: str) -> Text:
    return Text(
        f'"{name}" could not be imported. Replace it on the canvas, or delete it.',
        f"“{name}”未能导入。请在画布上替换或删除它。",
    )


@node(
    "gap",
    label=Text("Not imported", "未能导入"),
    summary=Text("Marks a step that an import could not translate.", "标出导入时未能转换的步骤。"),
    family="logic",
    is_offered=False,
    pure=True,
    caveat=Text("The workflow cannot run until this is replaced.", "替换掉它之后，工作流才能运行。"),
    example={"original_type": "n8n-nodes-base.notion"},
)
def gap(props: GapProps, step: Step) -> Any:
    raise StepError("NOT_IMPORTED", gap_remains(step.node.name or step.node.id), halts="run")


class N8nProps(Props):
    does: Annotated[str, Fixed] = prop("Does", "作用")
    version: Annotated[float, Fixed] = prop("Version in n8n", "在 n8n 中的版本", 1)
    called: Annotated[str, Fixed] = prop("Name in n8n", "在 n8n 中的名称", "")
    parameters: Annotated[dict[str, Any], Fixed] = prop(
        "Parameters", "参数", {}, help=Text("As in n8n, with its expressions", "与 n8n 中相同，可使用其表达式")
    )
    inputs: list[Any] = prop(
        "Items from",
        "数据来源",
        [],
        help=Text("Each has `node`, and may have `output` and `input`.", "每项有 node，还可以有 output 和 input。"),
    )
    nodes: dict[str, Any] = prop("Nodes that it names", "引用的节点", {})
    given: Any = prop("Values from other steps", "其他步骤给出的值", None)


class N8nOutput(TypedDict):
    # The JSON of each item on the first output.
    items: list[Any]
    # By run and output, each item with where it came from.
    runs: list[Any]
    # What the steps after it are to send or go through.
    calls: list[Any]
    result: Any


@node(
    "n8n_step",
    label=Text("Step from n8n", "来自 n8n 的步骤"),
    summary=Text("Work on a list of items as an n8n node did.", "像 n8n 节点那样逐项处理数据。"),
    family="logic",
    is_offered=False,
    pure=True,
    reads_scope=lambda props: False,
    timeout_s=60,
    example={"does": "start", "given": [{"name": "Li"}]},
)
async def n8n_step(props: N8nProps, step: Step) -> N8nOutput:
    from sayso.drivers.sandbox.n8n import program

    output: N8nOutput = await run_code(step, "javascript", program(), {"input": dict(props), "vars": {}})
    return output
