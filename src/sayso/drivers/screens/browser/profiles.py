"""Logins that outlast a run: a profile's cookies and site storage, encrypted in the database.

A browser's own profile folder would drop session cookies, lose recent ones in a crash, and stay on one machine.
"""

import json
import time
from typing import Any

from pydantic import BaseModel

from sayso.store.database import Store
from sayso.store.records import Records
from sayso.store.secrets import seal, unseal
from sayso.text import Text


class Profile(BaseModel):
    sealed: str
    sites: list[str]
    saved_at: float


PROFILES = Records("browser_profile", Profile, Text("browser profile", "浏览器配置"))


def resource(name: str) -> str:
    """What a run holds while it uses the profile."""
    return f"browser:{name}"


def load(store: Store, name: str) -> Any:
    profile = PROFILES.find(store, name)
    return profile and json.loads(unseal(store, profile.sealed))


def save(store: Store, name: str, state: Any) -> None:
    sites = {cookie["domain"].lstrip(".") for cookie in state["cookies"]}
    sites |= {each["origin"].partition("//")[2].partition(":")[0] for each in state["origins"]}
    PROFILES.put(store, name, Profile(sealed=seal(store, json.dumps(state)), sites=sorted(sites), saved_at=time.time()))
