"""Texts as vectors. There is no fallback, since another model's vectors could not be compared with the stored ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayso.models import profiles, selection
from sayso.models.failures import BadReplyError
from sayso.models.profiles import Endpoint
from sayso.store.database import Store

# DashScope takes no more in one request.
_BATCH = {"qwen": 10}
_USUAL_BATCH = 32


@dataclass(frozen=True)
class Embedder:
    endpoint: Endpoint

    @property
    def name(self) -> str:
        """Changes when the vectors would, which the profile's name does not."""
        return f"{self.endpoint.profile.provider}:{self.endpoint.profile.model}"

    @property
    def is_local(self) -> bool:
        return self.endpoint.is_local

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        from sayso.models.providers import catalog

        size = _BATCH.get(self.endpoint.profile.provider, _USUAL_BATCH)
        vectors: list[list[float]] = []
        for start in range(0, len(texts), size):
            vectors += await catalog.embed(self.endpoint, list(texts[start : start + size]))
        if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) > 1 or not all(vectors):
            raise BadReplyError(self.endpoint.name, f"{len(texts)} vectors of one length were expected", "")
        return vectors


def embedder(store: Store, *, name: str | None = None, local_only: bool = False) -> Embedder | None:
    """The named model or that of the "embedding" role; None if there is neither."""
    if not (name := name or profiles.routing(store).roles.get("embedding")):
        return None
    endpoint = selection.named(name, selection.endpoints(store))
    if local_only and not endpoint.is_local:
        raise selection.not_local(name)
    return Embedder(endpoint)
