"""Working out values: shared state, and a workflow's own code."""

import re
from typing import Any, Literal

from sayso.flow.declaration import Site
from sayso.flow.document import Identifier
from sayso.flow.props import Code, Passed
from sayso.flow.shapes import Shape
from sayso.nodes import Props, Step, Text, node, prop
from sayso.nodes.code import run_code

_USES_VARS = re.compile(r"\bctx\b(?!\.input\b)")


class SetVarProps(Props):
    values: dict[Identifier, Passed] = prop("Values", "变量")


def _shape_of_values(site: Site) -> Shape:
    return site.shape(site.node.props["values"])


@node(
    "set_var",
    label=Text("Set values", "设置变量"),
    summary=Text("Give names to values, for later nodes to use.", "给数据起名字，供后续节点使用。"),
    family="logic",
    keywords="variable assign calculate 赋值 计算",
    pure=True,
    reads_scope=lambda props: False,
    shape=_shape_of_values,
    example={"values": {"limit": 100}},
)
def set_var(props: SetVarProps, step: Step) -> Any:
    step.set_vars(props.values)
    return props.values


class FunctionProps(Props):
    language: Literal["javascript", "python"] = prop("Language", "语言", "javascript")
    input: Passed = prop("Input", "输入", None)
    code: Code = prop(
        "Code",
        "代码",
        help=Text("A function body. It sees ctx.input and ctx.vars.", "函数体，可使用 ctx.input 和 ctx.vars。"),
    )


@node(
    "function",
    label=Text("Code", "代码"),
    summary=Text(
        "Run a little JavaScript or Python, with no files or network.",
        "运行一小段 JavaScript 或 Python，不能访问文件和网络。",
    ),
    family="logic",
    keywords="script javascript python 脚本 函数",
    pure=True,
    reads_scope=lambda props: bool(_USES_VARS.search(str(props.get("code")))),
    timeout_s=30,
    example={"input": "{{ input.amount }}", "code": "return ctx.input * 2"},
)
async def function(props: FunctionProps, step: Step) -> Any:
    # Code that uses only ctx.input is spared the rows of every table that was published.
    variables = dict(step.lookup("vars")) if _USES_VARS.search(props.code) else {}
    return await run_code(step, props.language, props.code, {"input": props.input, "vars": variables})
