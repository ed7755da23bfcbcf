"""OAuth 2 requests. Authlib writes them, and they go out through the same guard as every other."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from sayso.drivers import http
from sayso.errors import StepError
from sayso.text import Text

REQUEST_TIMEOUT_S = 20
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
# For a server that does not say. A 401 renews the token sooner.
_USUAL_LIFE_S = 3600
_LONGEST_MARGIN_S = 60

Flow = Literal["client", "browser", "device"]


class Token(BaseModel):
    access: str
    refresh: str | None = None
    renew_at: float

    @classmethod
    def lasting(cls, seconds: Any, access: str, refresh: str | None = None) -> "Token":
        life_s = float(seconds) if str(seconds).replace(".", "", 1).isdecimal() else _USUAL_LIFE_S
        return cls(access=access, refresh=refresh, renew_at=time.time() + life_s - min(_LONGEST_MARGIN_S, life_s / 2))


class GrantError(StepError):
    """The server said no. `reason` is its error code, such as invalid_grant."""

    def __init__(self, reason: str, description: str = "") -> None:
        said = f"{reason} ({description})" if description else reason
        super().__init__("LOGIN_FAILED", Text(f"The sign-in was refused: {said}.", f"登录被拒绝：{said}。"))
        self.reason = reason


@dataclass(frozen=True)
class Client:
    flow: Flow
    token_url: str
    client_id: str
    client_secret: str | None
    scope: str
    # Where a person's sign-in begins: the authorization or the device endpoint.
    start_url: str = ""
    secret_in: Literal["header", "body"] = "body"
    # Sent along when a sign-in begins.
    extras: dict[str, str] = field(default_factory=dict)

    def authorization_url(self, redirect_uri: str, state: str, verifier: str) -> str:
        from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
        from authlib.oauth2.rfc7636 import create_s256_code_challenge

        proof = {"code_challenge": create_s256_code_challenge(verifier), "code_challenge_method": "S256"}
        return str(
            prepare_grant_uri(
                self.start_url, self.client_id, "code", redirect_uri, self.scope, state, **self.extras | proof
            )
        )

    async def device_code(self) -> dict[str, Any]:
        from authlib.common.urls import add_params_to_qs

        fields = self.extras | ({"scope": self.scope} if self.scope else {})
        return await self._post(self.start_url, add_params_to_qs("", fields), "device_code")

    async def token(self, grant_type: str, **fields: str) -> Token:
        from authlib.oauth2.rfc6749.parameters import prepare_token_request

        if grant_type == "client_credentials":
            fields |= self.extras | {"scope": self.scope}
        given = await self._post(self.token_url, prepare_token_request(grant_type, **fields), "access_token")
        # A server that does not rotate it leaves the refresh token out.
        refresh = given.get("refresh_token") or fields.get("refresh_token")
        return Token.lasting(given.get("expires_in"), str(given["access_token"]), refresh)

    async def _post(self, url: str, form: str, wanted: str) -> dict[str, Any]:
        from authlib.oauth2.auth import ClientAuth

        method = {"header": "client_secret_basic", "body": "client_secret_post"}[self.secret_in]
        auth = ClientAuth(self.client_id, self.client_secret, method if self.client_secret else "none")
        plain = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
        url, headers, form = auth.prepare("POST", url, plain, form)
        reply = await http.send(
            "POST",
            url,
            timeout_s=REQUEST_TIMEOUT_S,
            at_most_once=True,
            allowed=_REFUSALS,
            headers=headers,
            content=form,
        )
        given = reply.parsed()
        if isinstance(given, dict) and given.get(wanted):
            return given
        if isinstance(given, dict) and given.get("error"):
            raise GrantError(str(given["error"]), str(given.get("error_description") or ""))
        message = Text(
            f"The reply ({reply.status}) is not one that an OAuth server gives. Check the connection's addresses.",
            f"收到的响应（{reply.status}）不是 OAuth 服务的正常响应。请检查连接中的网址。",
        )
        raise StepError("BAD_REPLY", message)


# Google's device flow answers 403 and 428 where the standard has 400.
_REFUSALS = (400, 401, 403, 428)
