"""A model that answers a prompt, using tools, knowledge and memory."""

import asyncio
from collections.abc import Iterator
from typing import Annotated

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.props import Fixed
from sayso.nodes import Props, Step, StepError, Table, Text, node, prop
from sayso.nodes.agents.settings import AgentSettings
from sayso.nodes.modelling import MODEL_TIMEOUT_S, Pictures, load_pictures, pictures_prop


class _Task(Props):
    prompt: str = prop("Prompt", "提示词", widget="textarea", min_length=1)
    pictures: Pictures = pictures_prop()
    agent: Annotated[str | None, Fixed] = prop(
        "Saved agent",
        "已保存的智能体",
        None,
        names="agent",
        help=Text("What is set here goes over its settings.", "这里填写的设置优先于它自己的设置。"),
    )


# Pydantic lists the last base's fields first, and a form should start with the prompt.
class AgentProps(AgentSettings, _Task):
    tables: dict[str, Table] = prop(
        "Tables",
        "表格",
        {},
        help=Text("The agent can query these by name, with SQL.", "智能体可以用 SQL 按名称查询这些表格。"),
    )
    memory_key: str | None = prop(
        "Remember apart for each",
        "记忆的区分依据",
        None,
        help=Text(
            "Such as {{ input.customer }}, for one memory per customer.",
            "例如 {{ input.customer }}，每位客户各有一份记忆。",
        ),
    )


def _has_what_its_skills_need(site: Site) -> Iterator[Problem]:
    props = site.node.props
    settings = {**(site.known("agent") or {}).get(props["agent"], {}), **props} if props.get("agent") else props
    implied = {"table_query": settings.get("tables"), "knowledge_search": settings.get("knowledge"), "read_skill": True}
    tools = {*settings.get("tools", []), *filter(implied.get, implied)}
    for skill in settings.get("skills", []):
        for tool in (site.known("skill") or {}).get(skill, {}).get("tools", []):
            if tool not in tools:
                message = Text(
                    f'The skill "{skill}" needs the tool "{tool}", and a skill grants none. Add it to "tools".',
                    f"技能“{skill}”需要工具“{tool}”，而技能本身不授予工具。请把它加入“tools”。",
                )
                yield site.problem("MISSING_TOOL", message, "tools")


@node(
    "agent",
    label=Text("Agent", "智能体"),
    summary=Text(
        "Have a model write, summarise or answer, with tools and knowledge if it needs them.",
        "让模型撰写、总结或回答问题，可以使用工具和知识库。",
    ),
    family="models",
    keywords="AI LLM write summarize translate draft reply answer 大模型 生成 总结 摘要 翻译 撰写 回复",
    timeout_s=MODEL_TIMEOUT_S,
    check=_has_what_its_skills_need,
    example={"prompt": "Summarise this in one sentence: {{ input.text }}"},
)
async def agent(props: AgentProps, step: Step) -> str:
    from sayso.nodes.agents.memory import Memory
    from sayso.nodes.agents.turns import Agent, settings_of
    from sayso.store.calls import audience_of

    if step.node.props.get("memory_key") and not (props.memory_key or "").strip():
        message = Text(
            '"memory_key" is empty, so this memory cannot be told apart from others.',
            "“memory_key”为空，无法与其他记忆区分。",
        )
        raise StepError("BAD_PROP", message)
    settings = await settings_of(step, props, props.agent)
    if props.pictures and settings.guardrails.mask_personal_data:
        message = Text(
            "Personal data cannot be masked in a picture. Read it as text first, or turn the masking off.",
            "无法隐去图片中的个人信息。请先把图片识别成文字，或关闭“隐去个人信息”。",
        )
        raise StepError("GUARDRAIL", message)
    pictures = await load_pictures(step, props.pictures)
    audience = await asyncio.to_thread(audience_of, step.store, step.run_id) if settings.memory == "agent" else None
    owner = props.agent or f"{step.workflow}/{step.node.id}"
    memory = Memory(step, settings.memory, owner, props.memory_key or "", audience)
    return await Agent(step, settings, props.tables, memory).answer(props.prompt, pictures)
