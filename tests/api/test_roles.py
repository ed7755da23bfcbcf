"""Every route with every role. Routes are found in the app, and a new one is held to the strictest rule."""

import re

import fastapi.routing
import pytest
from fastapi import HTTPException

from tests.support.team import GREETER, browser_of, key_for, publish

REACHED = 418

# Reached without signing in. Most of them check a credential of their own.
OPEN = (
    r"GET /(api/health|connected)|(POST|DELETE) /api/session|GET /sign-in.*|\w+ /published/.*|POST /mcp"
    r"|\w+ /(answer|files|receipts)/.*"
)
FOR_RUNNERS = (
    r"\w+ /api/session.*|GET /api/(about|openapi.json|inbox|node-types|model-setup/(status|reachable|providers))"
    r"|GET /api/(forms|submissions|colleagues)|POST /api/inbox/answers|GET /api/runs/\{run_id\}/questions/.*"
    r"|GET /api/browsers/\{id\}|POST /api/browsers/\{id\}/gestures"
    r"|POST /api/(uploads|editor/schedule|editor/diff)"
    r"|GET /api/workflows(/\{name\})?|POST /api/workflows/\{name\}/runs|GET /api/runs|GET /api/runs/\{run_id\}"
    r"|\w+ /api/runs/\{run_id\}/(trace|document|file|table|events|answer|pause|stop|resume|resume/preview|undo|ask)"
)
ONLY_FOR_ADMINS = (
    r"\w+ /api/(users|audit|team).*"
    r"|(PUT|POST|PATCH|DELETE) /api/(secrets|folders|models|connections|channels|mailboxes|databases|tool-sources).*"
)


@pytest.fixture
def walk(api_app, monkeypatch):
    """Gives each route's status for a client. A request that gets past the guards stops short of the route's work."""
    routes = [
        f"{method} {route.path}"
        for route in fastapi.routing.iter_route_contexts(api_app.routes)
        for method in sorted(route.methods)
    ]
    assert {"GET /api/users", "PUT /api/workflows/{name}", "GET /sign-in"} <= set(routes)

    async def reached(**_):
        raise HTTPException(REACHED)

    def walk(client):
        with monkeypatch.context() as patched:
            patched.setattr(fastapi.routing, "run_endpoint_function", reached)
            asked = (re.sub(r"\{[^}]+\}", "1", route).split() for route in routes)
            return {
                route: client.request(*call, json={}).status_code for route, call in zip(routes, asked, strict=True)
            }

    return walk


def among(statuses, *patterns):
    return {route for route in statuses if any(re.fullmatch(pattern, route) for pattern in patterns)}


def refused(statuses, status):
    assert [route for route, given in statuses.items() if given >= 500] == []
    return {route for route, given in statuses.items() if given == status} - among(statuses, OPEN)


def test_a_stranger_is_asked_to_sign_in(walk, anonymous):
    statuses = walk(anonymous)
    assert refused(statuses, 401) == statuses.keys() - among(statuses, OPEN)


def test_a_published_key_opens_nothing_else(walk, anonymous, space):
    publish(space, GREETER)
    anonymous.headers.update(key_for(space))
    statuses = walk(anonymous)
    assert refused(statuses, 401) == statuses.keys() - among(statuses, OPEN)


def test_a_runner_only_runs_and_answers(walk, api_app):
    statuses = walk(browser_of(api_app, "runner", "runner"))
    assert refused(statuses, 401) == set()
    assert refused(statuses, 403) == statuses.keys() - among(statuses, OPEN, FOR_RUNNERS)


def test_a_builder_manages_neither_people_nor_credentials(walk, api_app):
    statuses = walk(browser_of(api_app, "builder", "builder"))
    assert refused(statuses, 401) == set()
    assert refused(statuses, 403) >= among(statuses, ONLY_FOR_ADMINS)
    assert not refused(statuses, 403) & among(statuses, FOR_RUNNERS, r"\w+ /api/(workflows|evaluations|editor).*")


def test_an_admin_and_the_owner_reach_everything(walk, api_app, client):
    for statuses in (walk(browser_of(api_app, "admin", "admin")), walk(client)):
        assert refused(statuses, 401) == refused(statuses, 403) == set()
