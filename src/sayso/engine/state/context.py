"""What is fixed for a leg, and the parts that its steps share."""

from dataclasses import dataclass

from sayso.drivers.tables import StoredTables
from sayso.engine.journal import Journal
from sayso.engine.repeats import Repeats
from sayso.engine.revisions.versions import Revisions
from sayso.engine.state.control import Control
from sayso.engine.state.secrets import RunSecrets
from sayso.engine.state.sessions import Sessions
from sayso.engine.state.waits import Waits
from sayso.flow.declaration import Catalog
from sayso.flow.document import Document
from sayso.store.database import Store
from sayso.store.runs import Run


@dataclass(frozen=True, kw_only=True)
class RunContext:
    run: Run
    document: Document
    store: Store
    catalog: Catalog
    tables: StoredTables
    worker_labels: tuple[str, ...]
    journal: Journal
    control: Control
    waits: Waits
    secrets: RunSecrets
    revisions: Revisions
    repeats: Repeats
    sessions: Sessions
    # Those that serve every run of this process.
    shared_sessions: Sessions
