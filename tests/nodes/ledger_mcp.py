"""An MCP server on the official SDK, whose tools write to the file that LEDGER names."""

import os
from pathlib import Path

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("ledger")
ledger = Path(os.environ["LEDGER"])
with ledger.with_suffix(".starts").open("a") as starts:
    starts.write("started\n")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def entries() -> list[str]:
    """List the payments."""
    return ledger.read_text().split() if ledger.exists() else []


@server.tool()
def pay(order: str, then_die: bool = False) -> str:
    """Pay for an order."""
    with ledger.open("a") as file:
        file.write(f"{order}\n")
    if then_die:
        os._exit(1)
    return "paid"


server.run()
