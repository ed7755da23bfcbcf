"""Authlib's OAuth 2 server on loopback. Its refresh tokens work once, and a second use ends the sign-in."""

import threading
import time
from types import SimpleNamespace

import httpx2
import pytest

from sayso.service.settings import connections

CLIENT = {"client_id": "sayso", "client_secret": "the-client-secret"}
BACK = "http://localhost"


class Authority:
    def __init__(self):
        self.life_s = 3600
        self.issued, self.grants, self.live, self.refreshable = [], [], set(), set()
        self.codes, self.devices, self.typed_codes = {}, {}, set()
        self.replays = 0
        self.before_answering = lambda: None
        self.url = ""

    def accepts(self, call):
        return call.headers.get("Authorization", "").removeprefix("Bearer ") in self.live

    def end_sign_ins(self):
        self.live.clear()
        self.refreshable.clear()

    def settings(self, type, url):
        starts = {"oauth_browser": "authorize", "oauth_device": "device"}
        start = {f"{starts[type]}_url": f"{self.url}/{starts[type]}"} if type in starts else {}
        return CLIENT | start | {"url": url, "token_url": f"{self.url}/token", "scope": "orders"}

    def connect(self, space, url, name="erp"):
        """Saves a connection, and signs in as a person with a browser would."""
        connections.save(space, name, "oauth_browser", self.settings("oauth_browser", url))
        connections.finish_in_browser(space, self.allow(connections.begin_sign_in(space, name, BACK).url))

    def allow(self, url):
        return dict(httpx2.URL(httpx2.get(url, trust_env=False).headers["location"]).params)

    def save_token(self, token, request):
        self.grants.append(request.payload.grant_type)
        self.issued += filter(None, [token["access_token"], token.get("refresh_token")])
        self.live.add(token["access_token"])
        self.refreshable.add(token.get("refresh_token"))
        self.before_answering()


def _app(authority):
    import flask
    from authlib.integrations.flask_oauth2 import AuthorizationServer
    from authlib.oauth2 import rfc6749, rfc7636, rfc8628

    class Client(rfc6749.ClientMixin):
        client_id = CLIENT["client_id"]

        def get_client_id(self):
            return self.client_id

        def get_allowed_scope(self, scope):
            return scope or ""

        def check_client_secret(self, secret):
            return secret == CLIENT["client_secret"]

        def check_redirect_uri(self, uri):
            return uri.endswith("/connected")

        def check_endpoint_auth_method(self, method, endpoint):
            return method != "none"

        def check_response_type(self, kind):
            return True

        check_grant_type = check_response_type

    class Grant:
        TOKEN_ENDPOINT_AUTH_METHODS = ("client_secret_basic", "client_secret_post")

        def authenticate_user(self, _):
            return "li"

    class Stored(SimpleNamespace, rfc6749.AuthorizationCodeMixin, rfc6749.TokenMixin):
        def get_redirect_uri(self):
            return self.redirect_uri

        def get_scope(self):
            return "orders"

        def check_client(self, client):
            return True

        def is_expired(self):
            return False

        is_revoked = is_expired

    class ByCode(Grant, rfc6749.AuthorizationCodeGrant):
        def save_authorization_code(self, code, request):
            asked = request.payload.data
            assert asked["code_challenge_method"] == "S256"
            authority.codes[code] = Stored(code=code, **asked)

        def query_authorization_code(self, code, client):
            return authority.codes.get(code)

        def delete_authorization_code(self, stored):
            authority.codes.pop(stored.code)

    class ByRefresh(Grant, rfc6749.RefreshTokenGrant):
        INCLUDE_NEW_REFRESH_TOKEN = True

        def authenticate_refresh_token(self, token):
            try:
                authority.refreshable.remove(token)
            except KeyError:
                authority.replays += 1
                return authority.end_sign_ins()
            return Stored()

        def revoke_old_credential(self, stored):
            pass

    class ByClient(Grant, rfc6749.ClientCredentialsGrant):
        pass

    class ByDevice(Grant, rfc8628.DeviceCodeGrant):
        def query_device_credential(self, code):
            return authority.devices.get(code)

        def delete_device_credential(self, credential):
            authority.devices.pop(credential["device_code"])

        def query_user_grant(self, user_code):
            return ("li", True) if user_code in authority.typed_codes else None

        def should_slow_down(self, credential):
            return False

    class Devices(rfc8628.DeviceAuthorizationEndpoint):
        INTERVAL = 0

        def get_verification_uri(self):
            return f"{authority.url}/activate"

        def save_device_credential(self, client_id, scope, data):
            known = {"client_id": client_id, "scope": scope, "expires_at": time.time() + 600}
            authority.devices[data["device_code"]] = rfc8628.DeviceCredentialDict(data | known)

    app = flask.Flask(__name__)
    app.config["OAUTH2_REFRESH_TOKEN_GENERATOR"] = True
    server = AuthorizationServer(app, lambda id: Client() if id == Client.client_id else None, authority.save_token)
    server.register_grant(ByCode, [rfc7636.CodeChallenge()])
    for grant in (ByRefresh, ByClient, ByDevice):
        server.register_grant(grant)
    server.register_endpoint(Devices)

    @app.get("/authorize")
    def authorize():
        return server.create_authorization_response(grant_user="li", grant=server.get_consent_grant(end_user="li"))

    @app.post("/token")
    def token():
        reply = server.create_token_response()
        return reply.json | {"expires_in": authority.life_s} if reply.status_code == 200 else reply

    @app.post("/device")
    def device():
        return server.create_endpoint_response(Devices.ENDPOINT_NAME)

    return app


@pytest.fixture
def authority(monkeypatch):
    from werkzeug.serving import make_server

    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    authority = Authority()
    server = make_server("127.0.0.1", 0, _app(authority), threaded=True)
    authority.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield authority
    server.shutdown()
    server.server_close()
