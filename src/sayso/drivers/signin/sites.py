"""The general types of connection."""

import base64
from typing import Literal

from sayso.drivers.connections import Connection, Pairs, secret_prop
from sayso.drivers.http import Reply
from sayso.drivers.signin.oauth import Client, Flow, Token
from sayso.flow.props import Url, prop
from sayso.text import Text


class Site(Connection):
    """Its credentials go to the host of `url`, and to no other."""

    url: Url = prop(
        "Address", "网址", help=Text("Such as https://erp.example.com/api", "例如 https://erp.example.com/api")
    )
    test_path: str = prop(
        "Path to test with", "测试用的路径", "", help=Text("Test reads it. Such as /me", "测试时会读取它，例如 /me")
    )

    def addresses(self) -> list[str]:
        return [self.url]

    def headers(self, token: str) -> dict[str, str]:
        return {"authorization": f"Bearer {token}"}

    def query(self) -> dict[str, str]:
        return {}

    def is_stale(self, reply: Reply) -> bool:
        """Whether a refusal is of the token."""
        return reply.status == 401


class Basic(Site):
    type = "basic"
    label = Text("User name and password", "用户名和密码")

    user: str = prop("User name", "用户名")
    password: str = secret_prop("Password", "密码")

    @property
    def _encoded(self) -> str:
        return base64.b64encode(f"{self.user}:{self.password}".encode()).decode()

    def credentials(self) -> list[str]:
        return [self.password, self._encoded]

    def headers(self, token: str) -> dict[str, str]:
        return {"authorization": f"Basic {self._encoded}"}


class Bearer(Site):
    type = "bearer"
    label = Text("Bearer token", "Bearer 令牌")

    token: str = secret_prop("Token", "令牌")

    def headers(self, token: str) -> dict[str, str]:
        return super().headers(self.token.removeprefix("Bearer "))


class Key(Site):
    type = "key"
    label = Text("API key", "API 密钥")

    key: str = secret_prop("Key", "密钥")
    key_name: str = prop("Sent under the name", "参数名", "X-Api-Key")
    key_in: Literal["header", "query"] = prop(
        "Sent in",
        "发送位置",
        "header",
        choices={"header": Text("A header", "请求头"), "query": Text("The query", "查询参数")},
    )

    def headers(self, token: str) -> dict[str, str]:
        return {self.key_name.lower(): self.key} if self.key_in == "header" else {}

    def query(self) -> dict[str, str]:
        return {self.key_name: self.key} if self.key_in == "query" else {}


class TokenSite(Site):
    """Gives out tokens that expire."""

    @property
    def flow(self) -> Flow:
        return self.client().flow

    def client(self) -> Client:
        raise NotImplementedError

    async def app_token(self) -> Token:
        """For the flow that needs no person."""
        return await self.client().token("client_credentials")


class _OAuth(TokenSite):
    token_url: Url = prop("Token address", "令牌地址")
    client_id: str = prop("Client id", "Client ID")
    client_secret: str | None = secret_prop("Client secret", "Client Secret", None)
    scope: str = prop("Scopes", "权限范围", "", help=Text("With spaces between them", "多个之间用空格分开"))
    secret_in: Literal["header", "body"] = prop(
        "Send the client secret in",
        "Client Secret 的发送位置",
        "header",
        choices={"header": Text("A header", "请求头"), "body": Text("The form", "表单")},
    )
    extras: Pairs = prop("More parameters", "其他参数", {}, help=Text("Such as audience=erp", "例如 audience=erp"))

    def _client(self, flow: Flow, start_url: str = "") -> Client:
        return Client(
            flow, self.token_url, self.client_id, self.client_secret, self.scope, start_url, self.secret_in, self.extras
        )


class OAuthClient(_OAuth):
    type = "oauth_client"
    label = Text("OAuth 2: client credentials", "OAuth 2：应用凭据")

    client_secret: str = secret_prop("Client secret", "Client Secret")

    def client(self) -> Client:
        return self._client("client")


class OAuthBrowser(_OAuth):
    type = "oauth_browser"
    label = Text("OAuth 2: sign in with the browser", "OAuth 2：在浏览器中登录")

    authorize_url: Url = prop("Authorization address", "授权地址")

    def client(self) -> Client:
        return self._client("browser", self.authorize_url)


class OAuthDevice(_OAuth):
    type = "oauth_device"
    label = Text("OAuth 2: sign in with a code", "OAuth 2：用设备码登录")

    device_url: Url = prop("Device authorization address", "设备授权地址")

    def client(self) -> Client:
        return self._client("device", self.device_url)
