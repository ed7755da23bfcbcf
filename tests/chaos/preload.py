"""What each life would otherwise import for itself."""

import gc
from importlib import import_module

from sayso.nodes.registry import catalog

for name in ("sayso.engine.run.runner", "sayso.drivers.http", "httpcore2", "anyio._backends._asyncio", "psycopg"):
    import_module(name)
for type in catalog().values():
    _ = type.specs
gc.freeze()
