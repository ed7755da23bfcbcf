from urllib.parse import parse_qs

import pytest

from sayso.service.settings import connections
from tests.nodes.online.stand_ins import Routes
from tests.support.flows import gives, line, step
from tests.support.oauth import BACK
from tests.support.remote import Reply


@pytest.fixture
def do(run):
    """Run one node on the connection "it"."""
    return lambda type, **props: run(line(step("it", type, connection="it", **props), gives("{{ it }}")), consent=True)


@pytest.fixture
def report(folder):
    (folder / "三月 #1.csv").write_bytes(b"a,b\r\n1,2\r\n")
    return str(folder / "三月 #1.csv")


@pytest.fixture
def microsoft(space, remote):
    def token(call):
        form = parse_qs(call.content.decode())
        assert "client_secret" not in form
        if call.path.endswith("devicecode"):
            assert form["scope"] == [f"offline_access {remote.url}/Files.ReadWrite.All"]
            return {"device_code": "d", "user_code": "U", "verification_uri": remote.url, "interval": 0}
        return {"access_token": "graph-token", "expires_in": 3599}

    remote.routes = Routes(lambda call: call.headers["Authorization"] == "Bearer graph-token", Reply({}, 401))
    remote.routes["/corp/oauth2/v2.0/(devicecode|token)"] = token
    settings = {"url": f"{remote.url}/v1.0", "login_url": remote.url, "tenant": "corp", "client_id": "app"}
    connections.save(space, "it", "microsoft", settings | {"client_secret": "not-for-devices"})
    connections.begin_sign_in(space, "it", BACK)
    assert connections.has_signed_in(space, "it")
    return remote.routes


@pytest.fixture
def google(space, remote, authority):
    remote.routes = Routes(authority.accepts, Reply({}, 401))
    settings = authority.settings("oauth_browser", remote.url) | {"sheets_url": remote.url, "scope": None}
    connections.save(space, "it", "google", settings)
    url = connections.begin_sign_in(space, "it", BACK).url
    assert "access_type=offline" in url
    connections.finish_in_browser(space, authority.allow(url))
    return remote.routes


@pytest.fixture
def feishu(space, remote):
    """Its first token is stale, which it says with a 400."""
    tokens = ["stale-token", "fresh-token"]
    remote.routes = Routes(
        lambda call: call.headers["Authorization"] == "Bearer fresh-token", Reply({"code": 99991663}, 400)
    )
    remote.routes["/auth/v3/tenant_access_token/internal"] = lambda _: {
        "tenant_access_token": tokens.pop(0),
        "expire": 7200,
    }
    connections.save(space, "it", "feishu", {"url": remote.url, "app_id": "app", "app_secret": "app-secret"})
    return remote.routes


@pytest.fixture
def dingtalk(space, remote):
    def is_signed(call):
        operator = call.query.get("unionId" if "storage" in call.path else "operatorId")
        return (call.headers["x-acs-dingtalk-access-token"], operator) == ("ding-token", ["li"])

    remote.routes = Routes(is_signed, Reply({"code": "InvalidAuthentication"}, 400))
    remote.routes["/v1.0/oauth2/accessToken"] = {"accessToken": "ding-token", "expireIn": 7200}
    connections.save(
        space, "it", "dingtalk", {"url": remote.url, "app_id": "app", "app_secret": "app-secret", "operator": "li"}
    )
    return remote.routes
