"""Commands on saved agents."""

from pathlib import Path
from typing import Annotated

from sayso.cli.app import AsJson, app, argument, workspace
from sayso.cli.given import ask_if_in_use, read_document
from sayso.cli.output import REMOVED, SAVED, see, show, show_each
from sayso.text import Text

agent = app.group("agent", "Keep agents that workflows use by name.", "保存智能体，供工作流按名称使用。")


@agent.command("save", "Save an agent, or replace it.", "保存或替换智能体。")
def save_agent(
    name: str,
    file: Annotated[
        Path, argument("JSON: the agent node's props, less its prompt.", "JSON 文件：agent 节点除 prompt 外的设置。")
    ],
    as_json: AsJson = False,
) -> None:
    from sayso.service.settings import agents

    show(as_json, agents.save(workspace(), name, agents.read(read_document(file))), SAVED)


@agent.command("list", "List the saved agents.", "列出已保存的智能体。")
def list_agents(as_json: AsJson = False) -> None:
    from sayso.service.settings import agents

    none = Text("No agents yet.", "还没有智能体。") + see("agent save")
    show_each(as_json, agents.views(workspace()), lambda view: [view.name, view.settings.description], none)


@agent.command("remove", "Remove a saved agent and its memory.", "删除智能体及其记忆。")
def remove_agent(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import agents

    ask_if_in_use("agent", name)
    agents.remove(workspace(), name)
    show(as_json, {"name": name}, REMOVED)


@agent.command("forget", "Clear what an agent kept across runs.", "清除智能体跨运行保留的记忆。")
def forget_memory(
    name: Annotated[str, argument("A saved agent, or WORKFLOW/NODE.", "已保存的智能体，或“工作流/节点”。")],
    as_json: AsJson = False,
) -> None:
    from sayso.service.settings import agents

    count = agents.forget(workspace(), name)
    show(as_json, {"forgotten": count}, Text(f"Exchanges forgotten: {count}.", f"已清除 {count} 轮对话。"))
