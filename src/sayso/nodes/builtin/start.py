"""Where a workflow begins and ends."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.inputs import InputField
from sayso.flow.props import Fixed, Passed
from sayso.nodes import Props, Step, StepError, Text, node, prop


class InputProps(Props):
    fields: Annotated[list[InputField], Fixed] = prop("Fields", "字段", [])


def _repeated_names(site: Site) -> Iterator[Problem]:
    for name, count in Counter(field["name"] for field in site.node.props.get("fields", [])).items():
        if count > 1:
            message = Text(f'Two fields are called "{name}". Rename one.', f"有两个字段都叫“{name}”，请改掉一个。")
            yield site.problem("BAD_PROP", message, "fields")


@node(
    "input",
    label=Text("Input", "输入"),
    summary=Text("Ask for values or files when a run starts.", "运行开始时要求填写内容或提供文件。"),
    family="start",
    pure=True,
    shape=lambda site: site.shape("{{ input }}"),
    check=_repeated_names,
    example={"fields": [{"name": "file", "type": "file"}]},
)
def input_(props: InputProps, step: Step) -> Any:
    return step.lookup("input")


class OutputProps(Props):
    value: Passed = prop("Value", "结果")


@node(
    "output",
    label=Text("Output", "输出"),
    summary=Text("Give the result of the run.", "给出本次运行的结果。"),
    family="start",
    pure=True,
    shape=lambda site: site.shape(site.node.props["value"]),
    example={"value": "{{ totals.rows }}"},
)
def output(props: OutputProps, step: Step) -> Any:
    return props.value


class FailProps(Props):
    message: str = prop("Message", "失败原因", min_length=1, widget="textarea")


@node(
    "fail",
    label=Text("Fail", "报错终止"),
    summary=Text("Fail the run with a message of your own.", "让本次运行失败，并给出你写的原因。"),
    family="logic",
    keywords="error raise throw abort stop 失败 报错 中止 抛出",
    pure=True,
    example={"message": "The budget is used up."},
)
def fail(props: FailProps, step: Step) -> None:
    raise StepError("FAILED", Text.plain(props.message))
