"""Tools, their sources, and skills. A source can start a program, so only an admin sees or changes one."""

from typing import Any

from sayso.api.deps import Space
from sayso.api.routing import Body, api_router
from sayso.drivers.connections import ConnectionType, ConnectionView
from sayso.service.runs import uploads
from sayso.service.settings import skills, tools
from sayso.service.settings.skills import SkillView
from sayso.service.settings.tools import ToolView

building = api_router("tools", role="builder")
administering = api_router("tools", role="admin")
routers = [building, administering]


class ToolSourceBody(Body):
    type: str
    settings: dict[str, Any]
    # The id of an uploaded OpenAPI file.
    upload: str | None = None


class SkillText(Body):
    text: str


class SkillUpload(Body):
    upload: str
    replace: bool = True


@building.get("/tools")
def list_tools(space: Space) -> list[ToolView]:
    """Every tool, with the schema of its arguments. Starts no server."""
    return tools.tools(space)


@administering.get("/tool-source-types")
def list_tool_source_types() -> list[ConnectionType]:
    """The types of source, each with the schema of its settings."""
    return tools.source_types()


@administering.get("/tool-sources")
def list_tool_sources(space: Space) -> list[ConnectionView]:
    """The MCP servers and APIs, without their secrets."""
    return tools.sources(space)


@administering.put("/tool-sources/{name}")
def put_tool_source(name: str, body: ToolSourceBody, space: Space) -> list[ToolView]:
    """Add or change a source, and record its tools. A secret that is left out keeps its value."""
    document = uploads.file(space, body.upload).path if body.upload else None
    return tools.save_source(space, name, body.type, body.settings, document)


@administering.post("/tool-sources/{name}/refresh")
def refresh_tool_source(name: str, space: Space) -> list[ToolView]:
    """Ask a source for its tools again."""
    return tools.refresh_source(space, name)


@administering.delete("/tool-sources/{name}", status_code=204)
def delete_tool_source(name: str, space: Space) -> None:
    """Remove a source and its tools."""
    tools.remove_source(space, name)


@building.get("/skills")
def list_skills(space: Space) -> list[SkillView]:
    """The skills, by summary."""
    return skills.views(space)


@building.post("/skills")
def add_skill(body: SkillUpload | SkillText, space: Space) -> SkillView:
    """Add or replace a skill: from an uploaded ZIP file or SKILL.md, or from the text of its SKILL.md."""
    if isinstance(body, SkillText):
        return skills.write(space, body.text)
    return skills.add(space, uploads.file(space, body.upload).path, body.replace)


@building.get("/skills/{name}")
def get_skill(name: str, space: Space) -> SkillText:
    """A skill's SKILL.md."""
    return SkillText(text=skills.instructions(space, name))


@building.delete("/skills/{name}", status_code=204)
def delete_skill(name: str, space: Space) -> None:
    """Remove a skill."""
    skills.remove(space, name)
