"""One Sayso home, opened by this process. The database and the engine start when first needed."""

import threading
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from sayso.flow.declaration import Catalog
from sayso.nodes.registry import catalog
from sayso.settings import Settings

if TYPE_CHECKING:
    from sayso.engine.run.runner import Runner
    from sayso.service.watching import Stamps, Watcher
    from sayso.store.database import Store


class Workspace:
    """A process has one at a time. One that `serves` runs the work of every command that shares its home."""

    def __init__(self, settings: Settings | None = None, *, serves: bool = False, labels: tuple[str, ...] = ()) -> None:
        self.settings = settings or Settings.from_environment()
        self.serves = serves
        self.labels = labels
        self.has_api = False
        # A server that has been told to stop lets go of whoever waits.
        self.is_stopping: Callable[[], bool] = lambda: False
        self._store: Store | None = None
        self.started_runner: Runner | None = None
        self._watchers: dict[Stamps, Watcher] = {}
        self._opening = threading.RLock()

    @property
    def catalog(self) -> Catalog:
        return catalog()

    @property
    def store(self) -> "Store":
        with self._opening:
            if self._store is None:
                from sayso.store import leftovers
                from sayso.store.database import Store

                self._store = Store(self.settings)
                leftovers.sweep(self.settings.home)
            return self._store

    @property
    def runner(self) -> "Runner":
        with self._opening:
            if self.started_runner is None:
                from sayso.engine.run.runner import Runner
                from sayso.store.executors import Executor

                self.started_runner = Runner(Executor(self.store, self.serves, self.labels, self.has_api), self.catalog)
            return self.started_runner

    def watcher(self, stamps: "Stamps") -> "Watcher":
        from sayso.service.watching import Watcher

        return self._watchers.get(stamps) or self._watchers.setdefault(stamps, Watcher(self.store, stamps))

    def known(self, kind: str) -> Mapping[str, Any]:
        """What is configured here, for the checker and the assistant."""
        from sayso.store import records, secrets

        if kind == "tool":
            from sayso.drivers.tools.catalog import installed

            return {name: tool.model_dump(mode="json") for name, tool in installed(self.store).items()}
        if kind == "workflow":
            return _SavedWorkflows(self.store)
        return dict.fromkeys(secrets.names(self.store)) if kind == "secret" else records.bodies(self.store, kind)

    def close(self) -> None:
        if self.started_runner:
            self.started_runner.close()
        if self._store:
            self._store.close()
        self.started_runner = self._store = None
        self._watchers.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _SavedWorkflows(Mapping[str, Any]):
    def __init__(self, store: "Store") -> None:
        from sayso.store import workflows

        self._store = store
        self._digests = {saved.workflow: saved.digest for saved in workflows.latest_versions(store)}

    def __getitem__(self, name: str) -> Any:
        from sayso.store import workflows

        return workflows.document(self._store, self._digests[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._digests)

    def __len__(self) -> int:
        return len(self._digests)
