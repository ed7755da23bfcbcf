"""Where tools come from, besides those that are built in."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from sayso.drivers.connections import Connection, Connections, Headers, Pairs, connection_prop, secret_prop
from sayso.flow.props import Url, prop
from sayso.text import Text

_HEADERS_HELP = Text("One on each line, such as Authorization=Bearer abc", "每行一个，例如 Authorization=Bearer abc")


def _lines(value: Any) -> Any:
    return value.splitlines() if isinstance(value, str) else value


class McpProgram(Connection):
    type = "mcp_stdio"
    label = Text("MCP server (program)", "MCP 服务（本机程序）")
    caveat = Text(
        "The program runs on the server with Sayso's own rights. Add only one that you trust.",
        "该程序会以 Sayso 的权限在服务器上运行，请只添加可信的程序。",
    )

    command: str = prop("Program", "程序", help=Text("Such as npx", "例如 npx"))
    arguments: Annotated[list[str], BeforeValidator(_lines)] = prop(
        "Arguments", "参数", [], help=Text("One on each line", "每行一个")
    )
    environment: Pairs = secret_prop(
        "Environment", "环境变量", {}, Text("One on each line, such as API_KEY=abc", "每行一个，例如 API_KEY=abc")
    )

    def credentials(self) -> list[str]:
        # The rest are settings, such as a folder, which the tools' results may well need to name.
        is_credential = re.compile("KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL|DSN|DATABASE_UR", re.IGNORECASE).search
        return [value for name, value in self.environment.items() if is_credential(name)]


class McpAddress(Connection):
    type = "mcp_http"
    label = Text("MCP server (address)", "MCP 服务（网址）")

    # Hosted servers often have their key in the address.
    url: Url = secret_prop("Address", "网址", help=Text("Its streamable HTTP endpoint", "其 Streamable HTTP 端点"))
    headers: Headers = secret_prop("Headers", "请求头", {}, _HEADERS_HELP)
    connection: str | None = connection_prop()


class OpenApi(Connection):
    type = "openapi"
    label = Text("OpenAPI", "OpenAPI")

    document_url: Url | None = prop(
        "Address of the OpenAPI file",
        "OpenAPI 文件的网址",
        None,
        help=Text("Or give the file itself.", "也可以直接提供文件。"),
    )
    url: Url | None = prop(
        "Address of the API",
        "接口地址",
        None,
        help=Text("If it is not the one in the file.", "与文件中的地址不同时填写。"),
    )
    headers: Headers = secret_prop("Headers", "请求头", {}, _HEADERS_HELP)
    query: Pairs = secret_prop(
        "Keys in the query", "查询参数中的密钥", {}, Text("Such as api_key=abc", "例如 api_key=abc")
    )
    connection: str | None = connection_prop()


SOURCES: Connections[Connection] = Connections(
    "tool_source", Text("tool source", "工具来源"), McpProgram, McpAddress, OpenApi
)
