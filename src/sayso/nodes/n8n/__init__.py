"""What n8n's app nodes do. Each module declares the operations of a few apps."""

import importlib
import pkgutil
from functools import cache

from sayso.nodes.n8n.operation import APPS, App


@cache
def apps() -> dict[str, App]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return APPS
