"""The nodes that only an import writes."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from pydantic import BaseModel

from sayso.errors import UnsettledError
from sayso.flow.document import Retry
from sayso.flow.props import Fixed
from sayso.flow.values import digest, to_json
from sayso.nodes import Effect, Props, Step, StepError, Text, node, prop
from sayso.nodes.builtin.agent import AgentProps
from sayso.nodes.code import run_code
from sayso.nodes.modelling import MODEL_TIMEOUT_S, load_pictures

if TYPE_CHECKING:
    from sayso.nodes.n8n.operation import Operation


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


async def _in_sandbox(given: dict[str, Any], step: Step) -> Any:
    from sayso.drivers.sandbox.n8n import run_step

    return await run_step(given, lambda code, ctx: run_code(step, "javascript", code, ctx, 60))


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
    files: dict[str, Any] = prop("Files from other steps", "其他步骤给出的文件", {})
    context: dict[str, Any] = prop("About the run", "关于本次运行", {})
    earlier: Any = prop("What it gave in the round before", "上一轮的结果", None)


class N8nOutput(TypedDict):
    # The JSON of each item on the first output.
    items: list[Any]
    # By run and output, each item with where it came from.
    runs: list[Any]
    # What the steps after it are to send or go through.
    calls: list[Any]
    result: Any
    # The first of `runs` that is from this round of a Repeat.
    fresh: int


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
    output: N8nOutput = await _in_sandbox(dict(props), step)
    return output


class Target(Props):
    does: Annotated[str, Fixed] = prop("Does", "作用")
    version: Annotated[float, Fixed] = prop("Version in n8n", "在 n8n 中的版本", 1)
    connection: Annotated[str | None, Fixed] = prop("Connection", "连接", None, names="connection")
    database: Annotated[str | None, Fixed] = prop("Database", "数据库", None, names="database")
    channel: Annotated[str | None, Fixed] = prop("Channel", "渠道", None, names="channel")
    workflow: Annotated[str | None, Fixed] = prop("Workflow", "工作流", None)


class ActionProps(Target):
    items: list[dict[str, Any]] = prop("Items, each with its parameters", "数据项及各自的参数", [])
    tool: dict[str, Any] | None = prop("Or the step that prepares them", "或用来准备它们的步骤", None)
    arguments: dict[str, Any] = prop("What the model gave", "模型给出的参数", {})


def _operation(does: object) -> "Operation | None":
    from sayso.nodes.n8n import apps

    kind, _, name = str(does).partition(".")
    return apps()[kind].operations.get(name) if kind in apps() else None


def _effect_of(props: Mapping[str, Any]) -> Effect:
    return operation.effect if (operation := _operation(props.get("does"))) else Effect.IRREVERSIBLE


@node(
    "n8n_action",
    label=Text("App step from n8n", "来自 n8n 的应用步骤"),
    summary=Text("Do for an item what an n8n app node did.", "像 n8n 的应用节点那样处理一个数据项。"),
    family="web",
    is_offered=False,
    effect=_effect_of,
    claims_late=True,
    retry_if_rate_limited=Retry(count=3, delay_s=2),
    timeout_s=1800,
    caveat=Text("Not tried on the live services.", "尚未在真实服务上试过。"),
    example={"does": "markdown..convert", "items": [{"json": {}, "parameters": {"html": "<b>Hi</b>"}}]},
)
async def n8n_action(props: ActionProps, step: Step) -> Any:
    from sayso.nodes.n8n.operation import Call, Item

    if (operation := _operation(props.does)) is None:
        raise StepError(
            "BAD_PROP", Text(f'"{props.does}" is not something that this step does.', f"该步骤不支持“{props.does}”。")
        )
    items = props.items
    if props.tool:
        items = (await _in_sandbox(props.tool | {"arguments": props.arguments}, step))["calls"][0]["items"]
    call = Call(step, props.version, props.connection or props.database or props.channel or props.workflow or "", items)
    try:
        made = await operation.run(call, items[0]["parameters"])
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        message = Text(
            f"A parameter or a reply is missing or misshapen ({error!r}). Check the step that prepares this one.",
            f"有参数或响应缺失，或格式不对（{error!r}）。请检查它前面的准备步骤。",
        )
        raise (UnsettledError if call.has_acted else StepError)("BAD_PROP", message) from None
    if isinstance(made, str):
        return made
    found = [each if isinstance(each, Item) else Item(each) for each in (made if isinstance(made, list) else [made])]
    return [each.json if props.tool else vars(each) for each in found]


class Action(Target):
    name: str = prop("Name", "名称", pattern=r"^[\w-]{1,64}$")
    description: str = prop("What it is for", "用途", "")
    parameters: dict[str, Any] = prop("What the model gives", "模型要给出的参数", {})


class ImportedAgentProps(AgentProps):
    actions: Annotated[list[Action], Fixed] = prop("App steps that it may use", "可使用的应用步骤", [])
    steps: list[dict[str, Any]] = prop("The step that prepares each", "各自的准备步骤", [])
    sources: Annotated[list[str], Fixed] = prop("Tool sources, with all their tools", "工具来源（使用其全部工具）", [])
    examples: list[tuple[Literal["user", "assistant"], str]] = prop("Turns before the prompt", "提示词之前的对话", [])
    window: int = prop("Exchanges that it recalls", "回忆的对话轮数", 50, ge=1, le=50)


@node(
    "imported_agent",
    label=Text("Imported agent", "导入的智能体"),
    summary=Text(
        "An agent with the tools and turns that it had in n8n or Dify.", "带有原 n8n 或 Dify 工具和对话的智能体。"
    ),
    family="models",
    is_offered=False,
    timeout_s=MODEL_TIMEOUT_S,
    example={"prompt": "Cold", "examples": [["user", "Up"], ["assistant", "Down"]]},
)
async def imported_agent(props: ImportedAgentProps, step: Step) -> str:
    from sayso.drivers.tools import catalog
    from sayso.models import ToolSpec
    from sayso.nodes.agents.memory import Memory
    from sayso.nodes.agents.turns import Agent, settings_of
    from sayso.store.calls import audience_of

    if props.memory_key is not None and not props.memory_key.strip():
        raise StepError("BAD_PROP", Text("The memory's session id is empty.", "记忆的会话 ID 为空。"))
    lists = [await asyncio.to_thread(catalog.lists().get, step.store, source) for source in props.sources]
    tools = [*props.tools, *(tool.name for each in lists for tool in each.tools)]
    settings = await settings_of(step, props.model_copy(update={"tools": tools}), props.agent)
    audience = await asyncio.to_thread(audience_of, step.store, step.run_id)
    # In n8n the agents of one workflow share the memory of a session.
    memory = Memory(step, settings.memory, step.workflow, props.memory_key or "", audience, props.window)
    agent = Agent(step, settings, props.tables, memory)
    for action, prepares in zip(props.actions, props.steps, strict=True):
        own = action.model_dump(include=set(Target.model_fields), exclude_none=True)
        spec = ToolSpec(name=action.name, description=action.description, parameters=action.parameters)
        agent.toolbox.offer(spec, _effect_of(own), "n8n_action", own | {"tool": prepares})
    return await agent.answer(props.prompt, await load_pictures(step, props.pictures), props.examples)


class ConversationProps(Props):
    values: dict[str, Any] = prop("Values", "变量")
    does: Annotated[Literal["recall", "keep"], Fixed] = prop(
        "Does", "作用", choices={"recall": Text("Recall them", "取出"), "keep": Text("Keep them", "保存")}
    )
    history: str = prop(
        "History", "对话记录", "", help=Text("Without any, the values start afresh.", "为空时变量恢复初始值。")
    )


class _Kept(BaseModel):
    values: dict[str, Any]


@node(
    "conversation_values",
    label=Text("Conversation variables", "会话变量"),
    summary=Text("Carry values from one message of a chat to the next.", "把变量从对话的一条消息带到下一条。"),
    family="logic",
    is_offered=False,
    example={"does": "recall", "values": {"topic": ""}},
)
def conversation_values(props: ConversationProps, step: Step) -> Any:
    from sayso.store.calls import audience_of
    from sayso.store.records import Records

    records = Records("conversation_values", _Kept, Text("conversation", "对话"))
    name = digest(step.workflow, audience_of(step.store, step.run_id))
    if props.does == "recall":
        kept = records.find(step.store, name) if props.history else None
        return props.values | (kept.values if kept else {})
    if not step.is_rehearsal:
        records.put(step.store, name, _Kept(values=to_json(props.values, step.tables)))
    return None
