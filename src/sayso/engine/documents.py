"""Stored documents, parsed once per process. A digest always names the same one."""

from functools import lru_cache

from sayso.flow.document import Document
from sayso.flow.effort import leave_loop
from sayso.store import workflows
from sayso.store.database import Store


@lru_cache(maxsize=256)
def load_document(store: Store, digest: str) -> Document:
    leave_loop()
    return Document.model_validate(workflows.document(store, digest))
