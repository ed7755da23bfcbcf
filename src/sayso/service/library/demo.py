"""What the examples need in order to run on the demo back office."""

from sayso.examples.back_office import PASSWORD, BackOffice
from sayso.service.settings import channels
from sayso.service.workspace import Workspace
from sayso.store import secrets


def connect(space: Workspace, office: BackOffice) -> None:
    secrets.put(space.store, "demo_password", PASSWORD)
    channels.save(space, "channel", "demo_office", "wecom", {"webhook": f"{office.url}/robot/send?key=demo"})
