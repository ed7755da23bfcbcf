"""An agent's settings, which are the same on a node and when saved under a name."""

from typing import Annotated, Literal

from sayso.flow.props import Fixed, Props, prop
from sayso.nodes.agents.guardrails import Guardrails
from sayso.nodes.modelling import model_prop
from sayso.text import Text

MAX_TOOL_CALLS = 200

# Never templates: data that passes through a run must not choose what an agent may reach.
Names = Annotated[list[str], Fixed]


class AgentSettings(Props):
    instructions: str = prop("Instructions", "指令", "", widget="textarea")
    model: str | None = model_prop()
    tools: Names = prop("Tools", "工具", [], names="tool", max_length=128)
    knowledge: Names = prop("Knowledge bases", "知识库", [], names="knowledge", max_length=50)
    skills: Names = prop("Skills", "技能", [], names="skill", max_length=200)
    max_tool_calls: int = prop(
        "Most tool calls",
        "工具调用次数上限",
        10,
        ge=0,
        le=MAX_TOOL_CALLS,
        help=Text("The step fails if the model asks for more.", "模型要求的次数超过上限时，该步骤失败。"),
    )
    memory: Literal["none", "run", "agent"] = prop(
        "Memory",
        "记忆",
        "none",
        choices={
            "none": Text("None", "不记忆"),
            "run": Text("Within a run", "本次运行内"),
            "agent": Text("Across runs", "跨运行保留"),
        },
    )
    guardrails: Annotated[Guardrails, Fixed] = prop("Guardrails", "护栏", Guardrails())
    stream: bool = prop("Show the text as it is written", "边生成边显示", True)
    temperature: float | None = prop("Temperature", "温度", None, ge=0, le=2)
    max_tokens: int | None = prop("Most tokens in a reply", "单次回答的 token 上限", None, ge=1, le=1_000_000)
