"""The relying party's side of OpenID Connect: the authorisation code flow, with PKCE."""

import base64
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet

from sayso.drivers import http
from sayso.errors import StepError
from sayso.text import Text

_TIMEOUT_S = 20
_CLOCK_SKEW_S = 120
# Never "none", and none that is keyed by the client's own secret.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_NEEDED = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")


def _fault(en: str, zh: str) -> StepError:
    return StepError("SIGN_IN_FAILED", Text(en, zh))


async def _json(method: str, url: str, **content: Any) -> dict[str, Any]:
    parts = urlsplit(url)
    if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise _fault(f"{url} has to start with https://.", f"{url} 必须以 https:// 开头。")
    body = (await http.send(method, url, timeout_s=_TIMEOUT_S, **content)).parsed()
    if not isinstance(body, dict):
        raise _fault(f"{url} did not answer as an OpenID provider does.", f"{url} 的响应不符合 OpenID 规范。")
    return body


async def discover(issuer: str) -> dict[str, Any]:
    described = await _json("GET", f"{issuer.rstrip('/')}/.well-known/openid-configuration")
    if not all(isinstance(described.get(name), str) for name in _NEEDED):
        raise _fault(f"{issuer} is not an OpenID provider's issuer.", f"{issuer} 不是 OpenID 服务的 Issuer 地址。")
    if (own := described["issuer"]).rstrip("/") != issuer.rstrip("/"):
        raise _fault(
            f"The provider calls itself {own}. Give that as the issuer.", f"该服务的 Issuer 是 {own}，请填写这个地址。"
        )
    return described


@dataclass(frozen=True)
class Attempt:
    """What ties the provider's answer to the browser that set out."""

    state: str
    nonce: str
    verifier: str
    redirect_uri: str


def authorization_url(described: dict[str, Any], client_id: str, scopes: str, attempt: Attempt) -> str:
    url: str = prepare_grant_uri(
        described["authorization_endpoint"],
        client_id,
        "code",
        attempt.redirect_uri,
        " ".join(dict.fromkeys(["openid", *scopes.split()])),
        attempt.state,
        nonce=attempt.nonce,
        code_challenge=create_s256_code_challenge(attempt.verifier),
        code_challenge_method="S256",
    )
    return url


async def claims_for(
    described: dict[str, Any], client_id: str, secret: str, code: str, attempt: Attempt
) -> dict[str, Any]:
    """Those of the checked ID token, and of the provider's user info, where many keep the groups."""
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "redirect_uri": attempt.redirect_uri,
        "code_verifier": attempt.verifier,
    }
    headers = {}
    if "client_secret_basic" in described.get("token_endpoint_auth_methods_supported", ["client_secret_basic"]):
        pair = f"{quote(client_id, safe='')}:{quote(secret, safe='')}"
        headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
    else:
        form |= {"client_id": client_id, "client_secret": secret}
    tokens = await _json("POST", described["token_endpoint"], data=form, headers=headers)
    keys: Any = await _json("GET", described["jwks_uri"])
    expected: Any = {
        "iss": {"essential": True, "value": described["issuer"]},
        "aud": {"essential": True, "value": client_id},
    }
    asked = {"nonce": attempt.nonce, "client_id": client_id, "access_token": tokens.get("access_token")}
    try:
        token = jwt.decode(tokens["id_token"], KeySet.import_key_set(keys), _ALGORITHMS)
        CodeIDToken(token.claims, token.header, expected, asked).validate(leeway=_CLOCK_SKEW_S)
    except (JoseError, KeyError, ValueError) as error:
        raise _fault(
            f"The provider's ID token was refused: {error}", f"登录服务的 ID 令牌未通过校验：{error}"
        ) from None
    if not (address := described.get("userinfo_endpoint")):
        return token.claims
    info = await _json("GET", address, headers={"Authorization": f"Bearer {tokens.get('access_token')}"})
    return (info if info.get("sub") == token.claims["sub"] else {}) | token.claims
