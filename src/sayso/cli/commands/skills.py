"""Commands on skills."""

from pathlib import Path

from sayso.cli.app import AsJson, app, workspace
from sayso.cli.given import ask_if_in_use
from sayso.cli.output import REMOVED, see, show, show_each
from sayso.text import Text

skill = app.group(
    "skill", "Keep instructions that agents read when they need them.", "管理技能：智能体按需阅读的说明。"
)


@skill.command(
    "add", "Copy in a folder that has a SKILL.md, or a ZIP file of one.", "导入含 SKILL.md 的文件夹或 ZIP 包。"
)
def add_skill(path: Path, as_json: AsJson = False) -> None:
    from sayso.service.settings import skills

    view = skills.add(workspace(), path)
    files = ", ".join(view.files)
    show(as_json, view, Text(f'Added "{view.name}": {files}', f"已添加“{view.name}”：{files}"))


@skill.command("list", "List the skills.", "列出技能。")
def list_skills(as_json: AsJson = False) -> None:
    from sayso.service.settings import skills

    none = Text("No skills yet.", "还没有技能。") + see("skill add")
    show_each(as_json, skills.views(workspace()), lambda view: [view.name, view.description], none)


@skill.command("remove", "Remove a skill.", "删除技能。")
def remove_skill(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import skills

    ask_if_in_use("skill", name)
    skills.remove(workspace(), name)
    show(as_json, {"name": name}, REMOVED)
