"""Connections to Microsoft 365, Google, Feishu and DingTalk, and to an SFTP server."""

from typing import Any, Literal, Self

from pydantic import model_validator

from sayso.drivers import http
from sayso.drivers.connections import Connection, secret_prop
from sayso.drivers.signin.oauth import REQUEST_TIMEOUT_S, Client, Flow, GrantError, Token
from sayso.drivers.signin.sites import TokenSite
from sayso.flow.props import Url, prop
from sayso.text import Text

NOT_TRIED = Text("Not tried on the live service.", "尚未在真实服务上试过。")
_OUTLOOK = "https://outlook.office.com"


def _use_prop() -> Any:
    return prop(
        "For", "用途", "files", choices={"files": Text("Sheets and files", "表格和文件"), "mail": Text("Mail", "邮件")}
    )


class Microsoft(TokenSite):
    type = "microsoft"
    label = Text("Microsoft 365", "Microsoft 365")
    caveat = NOT_TRIED

    url: Url = prop("Address", "网址", "https://graph.microsoft.com/v1.0")
    # One token serves either Graph or Outlook, never both.
    use: Literal["files", "mail"] = _use_prop()
    tenant: str = prop("Directory (tenant) id", "目录（租户）ID", pattern=r"^[\w.-]+$")
    client_id: str = prop("Application (client) id", "应用程序（客户端）ID")
    client_secret: str | None = secret_prop("Client secret", "客户端密码", None)
    sign_in: Flow = prop(
        "Sign in",
        "登录方式",
        "device",
        choices={
            "device": Text("With a code", "用设备码"),
            "browser": Text("With the browser", "在浏览器中"),
            "client": Text("As the application", "以应用身份"),
        },
    )
    drive: str = prop(
        "Drive", "云盘", "me/drive", help=Text("Or sites/ID/drive, for SharePoint", "SharePoint 请填 sites/ID/drive")
    )
    login_url: Url = prop("Sign-in address", "登录地址", "https://login.microsoftonline.com")

    def client(self) -> Client:
        base, api = f"{self.login_url.rstrip('/')}/{self.tenant}/oauth2/v2.0", http.origin_of(self.url)
        if self.sign_in == "client":
            scope = f"{api if self.use == 'files' else 'https://outlook.office365.com'}/.default"
        elif self.use == "files":
            scope = f"offline_access {api}/Files.ReadWrite.All"
        else:
            scope = f"offline_access {_OUTLOOK}/IMAP.AccessAsUser.All {_OUTLOOK}/SMTP.Send"
        # The device flow is for public clients, which are refused if they send a secret.
        secret, start = (None, "devicecode") if self.sign_in == "device" else (self.client_secret, "authorize")
        return Client(self.sign_in, f"{base}/token", self.client_id, secret, scope, f"{base}/{start}")


class Google(TokenSite):
    type = "google"
    label = Text("Google", "Google")
    caveat = NOT_TRIED

    url: Url = prop("Address", "网址", "https://www.googleapis.com")
    use: Literal["files", "mail"] = _use_prop()
    client_id: str = prop("Client id", "Client ID")
    client_secret: str = secret_prop("Client secret", "Client Secret")
    sheets_url: Url = prop("Address of Sheets", "Sheets 接口地址", "https://sheets.googleapis.com")
    authorize_url: Url = prop("Authorization address", "授权地址", "https://accounts.google.com/o/oauth2/v2/auth")
    token_url: Url = prop("Token address", "令牌地址", "https://oauth2.googleapis.com/token")

    def addresses(self) -> list[str]:
        return [self.url, self.sheets_url]

    def client(self) -> Client:
        scope = "https://www.googleapis.com/auth/drive" if self.use == "files" else "https://mail.google.com/"
        # Without these Google gives no refresh token.
        offline = {"access_type": "offline", "prompt": "consent"}
        return Client(
            "browser", self.token_url, self.client_id, self.client_secret, scope, self.authorize_url, extras=offline
        )


class _App(TokenSite):
    """An organisation's own app, which trades its secret for a token."""

    caveat = NOT_TRIED

    app_id: str = prop("App id", "App ID")
    app_secret: str = secret_prop("App secret", "App Secret")

    @property
    def flow(self) -> Flow:
        return "client"

    async def _trade(self, path: str, sent: dict[str, str], token: str, life: str) -> Token:
        reply = await http.send(
            "POST", self.url.rstrip("/") + path, timeout_s=REQUEST_TIMEOUT_S, allowed=(400,), json=sent
        )
        given = body if isinstance(body := reply.parsed(), dict) else {}
        if not given.get(token):
            raise GrantError(str(given.get("code", reply.status)), str(given.get("msg") or given.get("message") or ""))
        return Token.lasting(given.get(life), given[token])


def code_in(reply: http.Reply) -> Any:
    return body.get("code") if isinstance(body := reply.parsed(), dict) else None


class Feishu(_App):
    type = "feishu"
    label = Text("Feishu or Lark", "飞书")

    url: Url = prop("Address", "网址", "https://open.feishu.cn/open-apis")

    async def app_token(self) -> Token:
        app = {"app_id": self.app_id, "app_secret": self.app_secret}
        return await self._trade("/auth/v3/tenant_access_token/internal", app, "tenant_access_token", "expire")

    def is_stale(self, reply: http.Reply) -> bool:
        return reply.status == 401 or code_in(reply) in (99991661, 99991663)


class DingTalk(_App):
    type = "dingtalk"
    label = Text("DingTalk", "钉钉")

    url: Url = prop("Address", "网址", "https://api.dingtalk.com")
    operator: str = prop(
        "Acts as",
        "操作人",
        help=Text("The union id of someone who may open the files", "有权打开这些文件的成员的 unionId"),
    )

    async def app_token(self) -> Token:
        app = {"appKey": self.app_id, "appSecret": self.app_secret}
        return await self._trade("/v1.0/oauth2/accessToken", app, "accessToken", "expireIn")

    def headers(self, token: str) -> dict[str, str]:
        return {"x-acs-dingtalk-access-token": token}

    def is_stale(self, reply: http.Reply) -> bool:
        return reply.status == 401 or code_in(reply) == "InvalidAuthentication"


class Sftp(Connection):
    type = "sftp"
    label = Text("SFTP", "SFTP")

    host: str = prop("Server", "服务器")
    port: int = prop("Port", "端口", 22, ge=1, le=65535)
    user: str = prop("User name", "用户名")
    password: str | None = secret_prop(
        "Password", "密码", None, Text("Or the private key's passphrase", "或私钥的口令")
    )
    private_key: str | None = secret_prop("Private key", "私钥", None)
    fingerprint: str = prop(
        "The server's fingerprint",
        "服务器指纹",
        "",
        help=Text(
            "Such as SHA256:…. Leave it empty at first, and Test shows it.",
            "形如 SHA256:…。可以先留空，点“测试”就会显示。",
        ),
    )

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if not (self.password or self.private_key):
            raise ValueError(Text("give a password or a private key", "请填写密码或私钥"))
        return self
