"""The logins that browser profiles keep."""

import datetime as dt

from pydantic import BaseModel

from sayso.drivers.screens.browser.profiles import PROFILES
from sayso.service.workspace import Workspace


class BrowserProfile(BaseModel):
    name: str
    sites: list[str]
    saved_at: dt.datetime


def views(space: Workspace) -> list[BrowserProfile]:
    return [
        BrowserProfile.model_validate({"name": name, "sites": profile.sites, "saved_at": profile.saved_at})
        for name, profile in PROFILES.all(space.store).items()
    ]


def forget(space: Workspace, name: str) -> None:
    PROFILES.remove(space.store, name)
