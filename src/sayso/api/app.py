"""Puts the API together from the modules in `routes`."""

import importlib
import pkgutil
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from sayso.api import routes
from sayso.api.callers import attend_to_callers
from sayso.api.errors import Refusal, explain_errors
from sayso.api.gate import Gate
from sayso.api.pages import serve_app
from sayso.service.workspace import Workspace

_SCHEMAS = "#/components/schemas/"


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        described = super().openapi()
        components, refusal = described["components"], Refusal.model_json_schema(ref_template=f"{_SCHEMAS}{{model}}")
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        components["schemas"] |= refusal.pop("$defs") | {"Refusal": refusal}
        return described | {"security": [{"token": []}]}


def create_app(
    space: Workspace, token: str, *, public_url: str | None = None, host_names: Collection[str] = ()
) -> FastAPI:
    """`host_names` are the names that the server answers to, beside its addresses and the public URL's."""
    app = _App(
        title="Sayso",
        version=version("sayso"),
        summary="Workflows, their runs, and the questions that wait for people.",
        # The description is served by a route that needs signing in, and FastAPI's viewers load from other hosts.
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.space, app.state.token, app.state.public_url = space, token, public_url
    # For each open event stream, a future that ends it.
    app.state.streams = set()
    # Routes are tried in order, and the one that starts a run is called most.
    for name in sorted((each.name for each in pkgutil.iter_modules(routes.__path__)), key="starting".__ne__):
        module = importlib.import_module(f"{routes.__name__}.{name}")
        for router in getattr(module, "routers", None) or [module.router]:
            # `include_router` would build every route a second time, which slows the start.
            app.router.routes.extend(router.routes)
    app.router.default = serve_app
    explain_errors(app)
    attend_to_callers(app)
    app.add_middleware(Gate, host_names=host_names, public_url=public_url)
    return app
