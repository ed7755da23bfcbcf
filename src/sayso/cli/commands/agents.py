"""Commands on saved agents."""

from pathlib import Path

import typer

from sayso.cli.app import AsJson, app, read_document, show, workspace
from sayso.text import Text

agent = typer.Typer(help="Keep agents that workflows use by name.", rich_markup_mode=None)
app.add_typer(agent, name="agent")


@agent.command("save")
def save_agent(name: str, file: Path, as_json: AsJson = False) -> None:
    """Save the settings in a JSON file, which are the agent node's, less its prompt."""
    from sayso.service import agents

    view = agents.save(workspace(), name, agents.read(read_document(file)))
    show(as_json, view.model_dump(), Text("Saved.", "已保存。"))


@agent.command("list")
def list_agents(as_json: AsJson = False) -> None:
    """List the saved agents."""
    from sayso.service import agents

    views = agents.views(workspace())
    show(
        as_json, [view.model_dump() for view in views], "\n".join(f"{v.name}  {v.settings.description}" for v in views)
    )


@agent.command("remove")
def remove_agent(name: str, as_json: AsJson = False) -> None:
    """Remove a saved agent and its memory."""
    from sayso.service import agents

    agents.remove(workspace(), name)
    show(as_json, {"name": name}, Text("Removed.", "已移除。"))


@agent.command("forget")
def forget_memory(name: str, as_json: AsJson = False) -> None:
    """Clear what a saved agent, or WORKFLOW/NODE, kept across runs."""
    from sayso.service import agents

    count = agents.forget(workspace(), name)
    show(as_json, {"forgotten": count}, Text(f"Exchanges forgotten: {count}.", f"已清除 {count} 轮对话。"))
